import hashlib
import json
import os
import subprocess
import sys
from io import BytesIO
from zipfile import ZipFile

import pytest
import yaml
from django.core.files.storage import default_storage
from django.core.management import CommandError

from annotator.datasets.formats import FORMATS
from annotator.datasets.releases import building
from annotator.jobs.queueing import recover_jobs
from annotator.jobs.running import run_job
from annotator.papers.hashing import hash_text
from modeling.holdout import is_held_out
from modeling.questionnaire import Question, Questionnaire, read_questionnaire
from tests.annotator.cast import Team, all_at_once, run_queued_jobs
from tests.samples import TEXT, answer, correction, from_jsonl, quoted, span

NAMES = ("zora", "ravi", "wilma", "walter")
PARSERS = [answer("problem", "Parsers fail")]


class Archive:
    def __init__(self, content):
        self.content, self.zip = content, ZipFile(BytesIO(content))
        self.files = {name.partition("/")[2]: self.zip.read(name) for name in self.zip.namelist()}
        self.summary = json.loads(self.files["release.json"])
        self.card = self.files["README.md"].decode()
        self.data = {name[5:-6]: data for name, data in self.files.items() if "data/" in name}
        rows = [(split, row) for split, data in self.data.items() for row in from_jsonl(data)]
        self.rows = {row["id"]: row for _, row in rows}
        self.splits = {row["id"]: split for split, row in rows}


def release(team, name, **choices):
    response = team.manager.post("releases/", {"name": name, **choices})
    assert response.status_code == 202, response.text
    run_job(response.json()["job"]["id"])
    return Archive(team.manager.get(f"releases/{name}/file/").getvalue())


def answered(numbers, **fields):
    return [
        {"id": f"p{n}", "abstract": f"{TEXT} Number {n}.", "answers": PARSERS, **fields}
        for n in numbers
    ]


def suggested(quote, outcome):
    suggestion = {"spans": [span(quote)], "outcome": outcome, "model_version": 3}
    return {"problem": {"suggestion": suggestion, "seconds": 4}}


@pytest.fixture
def mixed(team):
    """A paper of each basis, with names wherever people or files can put them."""
    team.load([{"id": "reviewed", "abstract": TEXT, "title": "Lark\u2028🤗", "year": 2022}])
    team.add("zora").annotate(["model"], model="Lark", result=["Lark is fast", "it is small"])
    team.reviewer.judge(
        team.reviewer.next_to_review(),
        model={"verdict": "corrected", "correction": {"answers": [answer("model", "a model")]}},
        objective={"verdict": "rejected", "reason": "Zora, ask Ravi."},
    )
    wilma = {"worker": "wilma", "answers": PARSERS}
    walter = {"worker": "walter", "answers": PARSERS}
    prying = {"problem": {"by": "wilma", "seconds": "wilma", "suggestion": {"outcome": "wilma"}}}
    sources = [{"worker": "wilma"}, {"worker": "walter"}]
    origin = {"problem": {"consensus": True, "bulk": True, "confidence": 0.9, "sources": sources}}
    accepted = [{"question": "problem", "verdict": "accepted", "at": "by ravi"}]
    crowds = {
        "consensus": [wilma | {"provenance": suggested("Parsers fail", "accepted")}, walter],
        "single": [wilma | {"provenance": suggested("Parsers", "edited")}],
        "bulk": [wilma | {"provenance": prying | {"wilma": {}}}, walter],
    }
    records = [{"id": k, "abstract": TEXT, "annotations": v} for k, v in crowds.items()]
    frozen = {"answers": PARSERS, "verdicts": accepted, "provenance": origin}
    records[2] |= {"imported_answers": [frozen], "annotator": "wilma"}
    assert team.load(records)["added"] == 3
    team.load([{"id": "imported", "abstract": TEXT, "answers": PARSERS}], validated=True)
    return team


def test_a_release_says_where_each_answer_came_from(mixed):
    archive = release(mixed, "v1", include="consensus", description="About *parsers*.")
    for name, row in archive.rows.items():
        assert {each["basis"] for each in row["answers"]} == {name}
    helped = {name: row["answers"][0]["suggestion"] for name, row in archive.rows.items()}
    assert helped == dict.fromkeys(helped, "none") | {"consensus": "unchanged", "single": "edited"}
    summary = archive.summary
    assert [summary[name] for name in ("papers", "answers", "workers", "reviewers")] == [
        5,
        11,
        3,
        1,
    ]
    assert summary["agreement"] == {"problem": {"papers": 2, "answers": 4, "f1": 1, "alpha": 1}}
    assert sum(summary["basis"]["reviewed"].values()) == 7
    for words in ("About *parsers*.", "63.6%", "no shared papers", "Too few like them have been"):
        assert words in archive.card
    assert set(release(mixed, "v2", include="validated").rows) == {"reviewed", "bulk", "imported"}


@pytest.mark.parametrize(
    ("suggestion", "expected"),
    [
        ({"outcome": "accepted", "spans": [span("Parsers")]}, "edited"),  # Then changed by others.
        ({"outcome": "chosen", "spans": [], "chosen": [span("Parsers fail")]}, "unchanged"),
        ({"outcome": "dismissed", "spans": [span("Lark")]}, "dismissed"),
        ({"outcome": "accepted"}, "unchanged"),
        ({"outcome": "edited"}, "edited"),
    ],
)
def test_the_final_spans_decide_whether_a_suggestion_was_kept(team, suggestion, expected):
    work = {"answers": PARSERS, "provenance": {"problem": {"suggestion": suggestion}}}
    team.load([{"id": "p", "abstract": TEXT, "annotations": [work]}], validated=True)
    assert release(team, "v1").rows["p"]["answers"][0]["suggestion"] == expected


def test_the_card_gives_the_audits_estimate():
    team = Team("lark", questionnaire=Questionnaire((Question("problem", "What fails?"),)))
    crowd = [{"worker": name, "answers": PARSERS} for name in ("wilma", "walter")]
    team.load(answered(range(25), answers=[], annotations=crowd))
    team.manager.post("review/bulk/", {"threshold": 0.01, "audit_papers": 20})
    run_queued_jobs()
    for done in range(20):
        review = team.reviewer.next_to_review()
        if done < 5:
            team.reviewer.judge_consensus(review, correction("problem", "long tables"))
        else:
            team.reviewer.accept(review)
    archive = release(team, "v1")
    basis = {name: sum(splits.values()) for name, splits in archive.summary["basis"].items()}
    assert basis == dict.fromkeys(basis, 0) | {"reviewed": 20, "bulk": 5}
    assert "audit of 20 such answers, reviewers changed 5" in archive.card
    assert "would change 25% (95% interval: " in archive.card
    assert not any(name.encode() in b"".join(archive.files.values()) for name in NAMES)


def test_an_answer_that_its_author_validated_is_not_called_reviewed():
    solo = Team("solo", solo=True)
    solo.load([{"id": "p", "abstract": TEXT}])
    solo.manager.annotate(problem="Parsers")
    assert {each["basis"] for each in release(solo, "v1").rows["p"]["answers"]} == {"own"}


def test_no_name_is_in_a_release_or_in_an_export_with_pseudonyms(mixed):
    def names_in(content):
        return {name for name in NAMES if name.encode() in content.lower()}

    assert names_in(mixed.download(include="raw")) == set(NAMES)
    assert not names_in(b"".join(release(mixed, "v1", include="consensus").files.values()))
    for format in FORMATS:
        assert not names_in(mixed.download(include="raw", format=format, pseudonyms=True)), format


def test_pseudonyms_last_within_a_project_and_differ_between_projects(mixed):
    def workers(row):
        return [annotation["worker"] for annotation in row["annotations"]]

    first = workers(release(mixed, "v1", include="consensus").rows["consensus"])
    mixed.load(answered([1], annotations=[{"worker": "aaron", "answers": PARSERS}]))
    exported = {row["id"]: row for row in from_jsonl(mixed.download(include="raw", pseudonyms=1))}
    assert len(set(first)) == 2
    assert workers(release(mixed, "v2").rows["bulk"]) == workers(exported["consensus"]) == first
    twin = Team("twin")
    twin.load(mixed.download(include="raw"))
    assert set(first).isdisjoint(workers(release(twin, "v1", include="consensus").rows["bulk"]))


@pytest.mark.parametrize("include", ["validated", "consensus"])
def test_a_release_imports_again(mixed, include):
    archive = release(mixed, "v1", include=include)
    questionnaire = read_questionnaire(BytesIO(archive.files["questionnaire.json"]))
    copy = Team("copy", questionnaire=questionnaire)
    for content in archive.data.values():
        assert copy.load(content)["refused"] == 0
    again = release(copy, "v1", include=include)
    for name, row in archive.rows.items():
        for field in ("title", "year", "abstract", "proposes", "not_proposed", "answers"):
            assert again.rows[name][field] == row[field], (name, field)
        assert list(map(quoted, again.rows[name]["annotations"])) == list(
            map(quoted, row["annotations"])
        )


def test_a_releases_consensus_is_not_merged_anew_when_it_is_imported(team):
    marks = {"wilma": "Parsers fail", "walter": "Parsers fail", "zora": "long tables"}
    crowd = [{"worker": name, "answers": [answer("problem", q)]} for name, q in marks.items()]
    team.load([{"id": "p", "abstract": TEXT, "annotations": crowd}])
    row = release(team, "v1", include="consensus").rows["p"]
    row["answers"][0]["spans"] = [span("long tables")]  # As if its project had trusted Zora most.
    copy = Team("copy")
    copy.load([row])
    assert release(copy, "v1", include="consensus").rows["p"]["answers"] == row["answers"]


def test_nobody_votes_twice_when_a_release_comes_back_to_its_own_project(mixed):
    [content] = release(mixed, "v1", include="consensus").data.values()
    before = mixed.export("papers")
    for file in (content, mixed.download(include="consensus", pseudonyms=True)):
        report = mixed.load(file)
        assert (report["refused"], report["merged"]) == (4, 1)
        assert "under people's own names" in report["refusals"][0]["reason"]
    assert mixed.export("papers") == before


def test_a_text_keeps_its_split_whatever_changes(team):
    nameless = {"abstract": f"{TEXT} No id yet.", "answers": PARSERS}
    team.load([*answered(range(60)), nameless], validated=True)
    first = release(team, "v1")
    [stand_in] = (key for key in first.splits if key.startswith("auto-"))
    held_out = {key for key, row in first.rows.items() if is_held_out(hash_text(row["abstract"]))}
    assert set(first.splits.values()) == {"train", "dev", "test"}
    assert {key for key, split in first.splits.items() if split == "test"} == held_out

    team.project.papers.filter(key="p0").update(used_as="gold")
    more = [answer("result", "Lark is fast")]
    team.load([nameless | {"id": "named"}, *answered([1], answers=more)], validated=True)
    twins = [row | {"id": f"twin-{row['id']}"} for row in answered(range(10))]
    team.load(twins + answered(range(60, 70)), validated=True)
    second = release(team, "v2", dev_percent=100, test_percent=0)
    assert second.splits["named"] == first.splits[stand_in]
    assert all(second.splits[f"p{n}"] == first.splits[f"p{n}"] for n in range(1, 60))
    assert all(second.splits[f"twin-p{n}"] == first.splits[f"p{n}"] for n in range(10))
    assert {second.splits[f"p{n}"] for n in range(60, 70)} == {"dev"}
    changes = "20 added, 1 removed, 1 with other answers, and 59 with the same"
    assert changes in team.manager.page("releases/v2/")

    team.project.papers.update(used_as="")
    assert release(team, "v3").splits == second.splits | {"p0": first.splits["p0"]}
    assert team.manager.get("releases/v1/file/").getvalue() == first.content


def test_a_release_that_failed_holds_neither_its_name_nor_its_splits(team, monkeypatch):
    team.load(answered(range(5)), validated=True)
    with monkeypatch.context() as patch:
        patch.setattr(building, "_pack", lambda *arguments: 1 / 0)
        team.manager.post("releases/", {"name": "v1", "dev_percent": 0, "test_percent": 100})
        run_queued_jobs()
    assert "ZeroDivisionError" in team.manager.page("releases/v1/")
    assert team.manager.get("releases/v1/file/").status_code == 409
    assert set(release(team, "v1", dev_percent=0, test_percent=0).data) == {"train"}


def test_a_release_whose_worker_died_is_made_by_the_next(team, monkeypatch):
    team.load(answered(range(5)), validated=True)
    team.manager.post("releases/", {"name": "v1"})
    with monkeypatch.context() as patch:
        patch.setattr(building, "_pack", lambda *arguments: sys.exit())
        with pytest.raises(SystemExit):
            run_queued_jobs()
    recover_jobs()
    run_queued_jobs()
    assert len(Archive(team.manager.get("releases/v1/file/").getvalue()).rows) == 5


def test_a_release_cannot_be_overwritten_or_cancelled(team):
    team.load(answered([1]), validated=True)
    replies = all_at_once([lambda: team.manager.post("releases/", {"name": "v1"})] * 3)
    assert sorted(reply.status_code for reply in replies) == [202, 409, 409]
    assert "No job worker is alive" in team.manager.page("releases/v1/")
    assert team.manager.post("releases/v1/cancel/").status_code == 204
    frozen = release(team, "v1")
    assert "cannot be changed" in team.manager.post("releases/", {"name": "V1"}).json()["detail"]
    assert team.manager.post("releases/v1/cancel/").status_code == 409
    run_queued_jobs()
    [listed] = team.manager.get("releases/").json()
    assert listed["sha256"] == hashlib.sha256(frozen.content).hexdigest()


def test_bad_choices_are_refused_at_once(team):
    team.load(answered([1]))
    for fault, body in {
        "name": {"name": "../v1"},
        "more than 100": {"name": "v1", "dev_percent": 60, "test_percent": 50},
        "include": {"name": "v1", "include": "raw"},
        "description": {"name": "v1", "description": "\0"},
        "code block": {"name": "v1", "description": "```\nunclosed"},
        "Review some": {"name": "v1"},
    }.items():
        response = team.manager.post("releases/", body)
        assert (response.status_code, fault in response.json()["detail"]) == (400, True), fault
    assert team.manager.get("releases/").json() == []


def test_the_command_needs_no_worker_and_notices_a_damaged_archive(team, command, tmp_path):
    team.load(answered(range(3)), validated=True)
    target = tmp_path / "out.zip"
    command("release", "create", "v1", "--project", "lark", "--license", "CC BY 4.0")
    command("release", "create", "v2", "--project", "lark")
    command("release", "download", "v2", "--project", "lark", "-o", target)
    assert "license: cc-by-4.0" in Archive(target.read_bytes()).card
    listing = command("release", "list", "--project", "lark")
    assert listing.split()[-1] == hashlib.sha256(target.read_bytes()).hexdigest()
    assert command("release", "verify", "--project", "lark").count("matches") == 2
    with default_storage.open(team.project.releases.get(name="v2").file, "ab") as stored:
        stored.write(b"\0")
    with pytest.raises(CommandError, match="v2 does not match its checksum"):
        command("release", "verify", "--project", "lark")
    assert team.manager.post("releases/v1/verify/").status_code == 204
    assert team.manager.post("releases/v2/verify/").status_code == 409
    assert team.manager.get("releases/v2/file/").status_code == 409


def test_peoples_words_stay_text_on_the_card(team):
    team.set(name="A: b | <i>\n---")
    team.load(answered([1]), validated=True)
    choices = {"name": "v1", "include": "validated", "dev_percent": 10, "test_percent": 10}
    words = {"license": "Ask [us](x)", "description": "<b>A</b> [b](javascript:c()) **d**"}
    address = team.manager.browser.post("/projects/lark/releases/", choices | words).url
    run_queued_jobs()
    page = team.manager.browser.get(address).text
    assert "&lt;b&gt;A&lt;/b&gt; [b](javascript:c()) <strong>d</strong>" in page
    assert "Licence: Ask [us](x)." in page
    card = Archive(team.manager.browser.get(f"{address}file/").getvalue()).card
    front = yaml.safe_load(card.split("\n---\n")[0])
    assert (front["pretty_name"], front["license"]) == ("A: b | <i>\n--- v1", "other")


LOAD = """
import json, sys
from datasets import load_dataset
# Small chunks, so that fields first appear in a later one, as they do in a large release.
for folder in sys.argv[1:]:
    for options in ({}, {"chunksize": 1}):
        print(json.dumps({k: v.to_list() for k, v in load_dataset(folder, **options).items()}))
"""


def test_a_release_passes_sha256sum_and_loads_with_hugging_face(mixed, tmp_path):
    bare = Team("bare")
    bare.load(answered(range(40)), validated=True)
    archives = [release(mixed, "v1.0", include="consensus"), release(bare, "v1")]
    assert [len(archive.data) for archive in archives] == [1, 3]
    for archive in archives:
        archive.zip.extractall(tmp_path)
    checked = subprocess.check_output(["sha256sum", "-c", "SHA256SUMS"], cwd=tmp_path / "bare-v1")
    assert checked.count(b": OK") == len(archives[1].files) - 1
    offline = {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "cache")}
    loaded = subprocess.check_output(
        [sys.executable, "-c", LOAD, "lark-v1.0", "bare-v1"], cwd=tmp_path, env=offline
    )
    expected = [{k: from_jsonl(data) for k, data in each.data.items()} for each in archives]
    assert from_jsonl(loaded) == [expected[0], expected[0], expected[1], expected[1]]
