"""Where decisions are shown and exported, and where they are not."""

import csv
import html
import io
import re
import zipfile

import pytest

from annotator.datasets.formats import FORMATS
from tests.annotator.cast import Team, run_queued_jobs
from tests.annotator.crawls import crawl, decisions
from tests.annotator.test_access import OWN_WORK, ROUTES
from tests.openreview import submission
from tests.samples import TEXT, answer, from_jsonl
from tests.samples import submission as answers

DECIDED = {"venue": "ICLR", "year": 2022, "decision": "accept", "decision_raw": "Accept (Oral)"}
TOKENS_AND_AGES = re.compile(r"\b[A-Za-z0-9]{64}\b|\bnow\b|\w+\s(?:second|minute)s? ago")


def test_the_table_counts_each_year_and_each_count_opens_its_papers(team):
    kinds = [(2021, "Oral"), (2021, "Reject"), (2021, "Workshop"), (2021, "Withdrawn")]
    kinds += [(2021, "Reject"), (2020, "Desk reject"), (2020, ""), (None, "Poster")]
    papers = [
        {"abstract": f"Study {n}.", "year": y, "decision": d} for n, (y, d) in enumerate(kinds)
    ]
    Team("elsewhere").load(papers)
    assert "No decisions yet" in team.reviewer.page("decisions/")
    team.load(papers)
    table = team.reviewer.get("decisions/").json()
    assert [list(row.values()) for row in (*table["years"], table["total"])] == [
        [2020, 2, 0, 0, None, 0, 1, 1],
        [2021, 5, 1, 3, 0.25, 1, 0, 0],
        [None, 1, 1, 0, 1, 0, 0, 0],
        [None, 8, 2, 3, 0.4, 1, 1, 1],
    ]
    links = re.findall(
        r'href="/projects/lark/(papers/[^"]*)">(\d+)<', team.reviewer.page("decisions/")
    )
    assert len(links) == 13
    for address, count in links:
        page = team.reviewer.browser.get(f"/projects/lark/{html.unescape(address)}").text
        assert page.count('class="paper-link"') == int(count)
        listed = team.reviewer.program.get(f"/api/v1/projects/lark/{html.unescape(address)}")
        assert listed.json()["count"] == int(count)


@pytest.fixture
def decided(team):
    papers = [{"id": "a", "abstract": TEXT, **DECIDED}, {"id": "b", "abstract": f"{TEXT} More."}]
    team.load([paper | {"answers": [answer("model", "Lark")]} for paper in papers], validated=True)
    return team


@pytest.mark.parametrize("name", FORMATS)
def test_decisions_travel_in_every_format(decided, name):
    exported = decided.download(format=name)
    if name == "csv":
        first, second = csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))
        assert [first[field] for field in DECIDED] == list(map(str, DECIDED.values()))
        assert second["decision"] == ""
    elif name == "conll":
        assert exported.count(b"# decision = ") == 1
        assert b'# year = 2022\n# decision = "accept"\n# decision_raw = "Accept (Oral)"' in exported
    else:
        other = Team("other")
        other.load(exported, f"papers.{FORMATS[name].extension}")
        first, second = other.export("papers")
        assert {field: first[field] for field in DECIDED} == DECIDED
        assert not second.keys() & DECIDED.keys()


def test_a_release_holds_decisions(decided):
    decided.manager.post("releases/", {"name": "v1"})
    run_queued_jobs()
    content = b"".join(decided.manager.get("releases/v1/file/").streaming_content)
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        files = [archive.read(name) for name in archive.namelist() if name.endswith(".jsonl")]
    rows = {row["id"]: row for each in files for row in from_jsonl(each)}
    assert {field: rows["a"][field] for field in DECIDED} == DECIDED
    assert rows["b"]["decision"] is None


def test_an_export_under_pseudonyms_says_which_version_a_text_is(team):
    team.load([{"abstract": TEXT, "sections": [], "text_version": "submitted"}])
    [paper] = from_jsonl(team.download(include="papers", pseudonyms="true"))
    assert paper["text_version"] == "submitted"


def everything_a_worker_sees(team, task):
    """Every page and call that lets a worker in. A call that needs a body is refused."""
    routes = {route: [method] for route, method in OWN_WORK.items()}
    for route, rule in ROUTES.items():
        least, *methods = rule.split()
        if least in ("outsider", "worker"):
            routes[route] = methods if "api/" in route else set(methods) & {"GET"}
    values, seen = {"slug": "lark", "assignment_id": task["id"]}, {}
    for route, methods in routes.items():
        url = "/" + re.sub(r"<\w+:(\w+)>", lambda found: str(values.get(found[1], 1)), route)
        client = team.ann.program if "api/" in url else team.ann.browser
        for method in methods:
            text = client.generic(method, url, "{}", "application/json").text
            seen[method, route] = TOKENS_AND_AGES.sub("", text)
    return seen


def test_nothing_that_a_worker_can_reach_depends_on_the_decision(team, openreview):
    openreview.add(submission(2025, "a", "Accept (Spotlight)", venue="ICLR 2025 Spotlight"))
    crawl(team, 2025)
    assert decisions(team) == {"a": ("accept", "Accept (Spotlight)")}
    # A file may also put the decision in `venue`, or in a field of its own.
    accepted = {"decision": "accept", "decision_raw": "Spotlight", "venue": "ICLR 2025 Spotlight"}
    accepted |= {"details": {"text_version": "camera_ready"}, "authors": ["Ada Finch"]}
    rejected = {"decision": "reject", "decision_raw": "Reject", "venue": "Submitted to ICLR 2025"}
    rejected |= {"details": {}, "authors": []}

    def compared(look):
        seen = []
        for facts in (accepted, rejected):
            team.project.papers.update(**facts)
            seen.append(look())
        assert seen[0] == seen[1]
        return seen[0]

    team.set(ask_forecast=True, cue_sentences=True)
    task = team.ann.next()
    at_work = compared(lambda: everything_a_worker_sees(team, task))
    assert sum("It is study a." in text for text in at_work.values()) >= 2
    body = answers([], task["paper"]["abstract"]) | {"forecast": "accept"}
    assert team.ann.submit(task, body).status_code == 200
    compared(lambda: team.ann.submit(task, body).text)
    compared(lambda: everything_a_worker_sees(team, task))
    team.reviewer.judge(team.reviewer.next_to_review())
    assert any(
        "Paper a" in text
        for text in compared(lambda: everything_a_worker_sees(team, task)).values()
    )
    with pytest.raises(AssertionError):
        compared(lambda: team.reviewer.get("papers/").text)
