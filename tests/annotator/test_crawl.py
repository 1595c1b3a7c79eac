"""What a crawl of OpenReview stores."""

import json
from pathlib import Path

import pytest

from tests.annotator.crawls import crawl, decisions, stored
from tests.openreview import (
    REVIEWED_AT,
    decision,
    error,
    note,
    review,
    revision,
    submission,
    venue_id,
)
from tests.pdfs import paper_pdf, scanned_pdf

RECORDINGS = Path(__file__).parents[3] / "shared/data/services/openreview"
WITHDRAWN, DESK = "Withdrawn_Submission", "Desk_Rejected_Submission"
ETHICS = note(2021, "e", "Paper7/-/Ethics_Meta_Review", {"decision": "Reject"}, tcdate=9**9)
# Each submission, with the class and the wording that it is to be stored under.
CASES = [
    (submission(2017, "a", venue="ICLR 2017 Oral"), "accept", "ICLR 2017 Oral"),
    (submission(2017, "b", venue="Submitted to ICLR 2017"), "reject", "Submitted to ICLR 2017"),
    (
        submission(2017, "c", venue="ICLR 2017 Invite to Workshop"),
        "reject",
        "ICLR 2017 Invite to Workshop",
    ),
    (submission(2017, "d", "Accept (Poster)"), "accept", "Accept (Poster)"),
    (submission(2018, "e", "Invite to Workshop Track"), "reject", "Invite to Workshop Track"),
    (submission(2018, "f", listing=WITHDRAWN), "withdrawn", WITHDRAWN),
    (submission(2019, "g", "Accept (Oral)"), "accept", "Accept (Oral)"),
    (submission(2019, "h"), None, None),
    (submission(2020, "i", "Accept (Talk)"), "accept", "Accept (Talk)"),
    (submission(2020, "j", listing=DESK), "desk_reject", DESK),
    (submission(2021, "k", "Accept (Spotlight)", replies=[ETHICS]), "accept", "Accept (Spotlight)"),
    (submission(2021, "l", replies=[ETHICS]), None, None),
    (submission(2021, "m", listing=WITHDRAWN, venue="ICLR 2021 Poster"), "withdrawn", WITHDRAWN),
    (
        submission(2021, "n", "Reject", replies=[decision(2021, "Accept", tcdate=1)]),
        "reject",
        "Reject",
    ),
    (submission(2022, "o", venue="ICLR 2022 Submitted"), "reject", "ICLR 2022 Submitted"),
    (submission(2022, "p", "Deferred"), None, "Deferred"),
    (submission(2023, "q", "Accept: notable-top-5%"), "accept", "Accept: notable-top-5%"),
    (
        submission(2023, "r", venue="ICLR 2023 notable top 25%"),
        "accept",
        "ICLR 2023 notable top 25%",
    ),
    (submission(2024, "s", "Accept (oral)"), "accept", "Accept (oral)"),
    (submission(2024, "t", "Reject"), "reject", "Reject"),
    (submission(2024, "u", "Reject", status=f"/{WITHDRAWN}", venue="Gone"), "withdrawn", "Gone"),
    (submission(2025, "v", status=f"/{DESK}"), "desk_reject", f"{venue_id(2025)}/{DESK}"),
    (
        submission(
            2025, "w", "Accept (conditional oral)", status="/Rejected_Submission", venue="No"
        ),
        "reject",
        "No",
    ),
    (submission(2026, "x", status="", venue="ICLR 2026 Poster"), "accept", "ICLR 2026 Poster"),
    (submission(2026, "y", venue="ICLR 2026 Conference Submission"), None, None),
]


def test_every_year_gives_its_decisions(team, openreview):
    openreview.add(*(case[0] for case in CASES))
    done = crawl(team, "2017-2026")
    assert (done["state"], done["progress"], done["report"]["added"]) == ("done", 1, len(CASES))
    assert decisions(team) == {case[0]["id"]: case[1:] for case in CASES}
    assert done["report"]["warnings"] == [
        *(
            f"ICLR {y} is over, but some of its papers came without a decision."
            for y in (2019, 2021)
        ),
        "ICLR 2022 has a decision of no known class: Deferred",
    ]
    assert {paper["venue"] for paper in stored(team).values()} == {"ICLR"}
    assert stored(team)["s"]["year"] == 2024


def test_only_what_the_public_can_read_is_stored(team, openreview):
    chairs = ["ICLR.cc/2025/Conference/Program_Chairs"]
    openreview.add(
        *(submission(2025, key) | {"readers": chairs} for key in "abc"),  # A whole page.
        submission(2025, "d") | {"ddate": 5},
        submission(2025, "e", replies=[decision(2025, "Reject", readers=chairs)]),
        submission(2025, "f", authors={"value": ["Ada Finch"], "readers": chairs}),
    )
    assert crawl(team, [2025])["report"]["not_public"] == 4
    assert decisions(team) == {"e": (None, None), "f": (None, None)}
    assert "authors" not in stored(team)["f"]


def test_dirty_data_costs_at_most_its_own_paper(team, openreview):
    openreview.add(
        submission(2017, "a", authors="Ada Finch, Bo Wren and Cy Lark", title=" Two\n lines "),
        submission(2017, "b", abstract="1"),
        submission(2017, "c", abstract="This paper has been withdrawn."),
        submission(2017, "d", abstract="Half \ud83d a sign, and \0 more.", title=None, keywords=3),
        submission(2017, "e", authors=["Anonymous", "ada@example.org", None]),
        submission(2017, "f") | {"content": None, "details": []},
        submission(2017, "g", abstract="Long. " * 4000),
        submission(2017, "h/<i>"),
    )
    done = crawl(team, 2017)
    papers = stored(team)
    assert [each["id"] for each in done["report"]["notes"]] == ["b", "c", "f", "g", "h/<i>"]
    assert papers["a"]["authors"] == ["Ada Finch", "Bo Wren", "Cy Lark"]
    assert papers["a"]["title"] == "Two lines"
    assert papers["d"]["abstract"] == "Half \ufffd a sign, and \ufffd more."
    assert "@" not in json.dumps(papers)
    assert "authors" not in papers["e"]
    assert "h/&lt;i&gt;" in team.manager.page(f"crawls/{done['id']}/")


def test_a_later_crawl_brings_decisions_and_moves_no_span(team, openreview):
    openreview.add(submission(2025, "a"))
    crawl(team, 2025)
    team.ann.annotate(["model"], model="Lark, a parser")
    openreview.add(*(submission(2025, key, "Reject") for key in "bcd"))
    crawl(team, 2025)
    before = stored(team)["a"]
    openreview.add(
        submission(2025, "a", "Accept (Oral)", abstract="Now revised: we propose Lark, a parser."),
        submission(2025, "b", "Accept (Poster)"),
        submission(2025, "c", status=f"/{WITHDRAWN}", venue="Withdrawn", abstract="-"),
        submission(2025, "d"),
    )
    report = crawl(team, 2025)["report"]
    assert (report["added"], report["decisions_added"], report["decisions_changed"]) == (0, 1, 2)
    assert stored(team)["a"] == before | {"decision": "accept", "decision_raw": "Accept (Oral)"}
    assert [each[0] for each in decisions(team).values()] == [
        "accept",
        "accept",
        "withdrawn",
        "reject",
    ]


def test_a_resubmission_keeps_apart_from_a_stored_paper_without_an_id(team, openreview):
    text = "The same abstract was sent in twice."
    team.load([{"abstract": text, "year": 2021, "decision": "Reject"}])
    openreview.add(submission(2022, "a", "Accept (Oral)", abstract=text))
    for _ in range(2):
        crawl(team, 2022)
    both = [(paper["year"], paper["decision"]) for paper in stored(team).values()]
    assert both == [(2021, "reject"), (2022, "accept")]


def test_a_withdrawal_between_two_pages_skips_no_paper(team, openreview):
    openreview.add(*(submission(2023, key) for key in "abcdefg"))
    openreview.fail(
        "/notes", None, lambda: openreview.add(submission(2023, "a", listing=WITHDRAWN))
    )
    crawl(team, 2023)
    assert list(stored(team)) == list("abcdefg")
    assert decisions(team)["a"][0] == "withdrawn"


@pytest.fixture
def quick_reader(monkeypatch):
    """Reads a file's bytes as its only paragraph, to spare a process for each."""

    def read(data):
        details = {"sections": [{"heading": "", "paragraphs": [data.decode()]}]}
        return type("Record", (), {"details": details})

    monkeypatch.setattr("annotator.sources.openreview.read_paper", read)


def texts(team):
    return {
        key: (paper["text_version"], paper["sections"][0]["paragraphs"][0])
        for key, paper in stored(team).items()
        if "sections" in paper
    }


def with_invitation(paper, name):
    return paper | {
        "invitations": [*paper["invitations"], f"{venue_id(2025)}/Submission7/-/{name}"]
    }


def test_the_pdf_as_submitted_is_preferred_and_each_text_names_its_version(
    team, openreview, quick_reader
):
    final = "Camera_Ready_Revision"
    openreview.add(
        submission(2020, "a", "Reject", original_pdf="/attachment/first.pdf"),
        *(submission(2023, key, "Accept: poster", replies=[review(2023)]) for key in "bcd"),
        submission(2023, "e", listing=WITHDRAWN),
        submission(2025, "f"),
        with_invitation(submission(2025, "g", "Reject"), "Rebuttal_Revision"),
        with_invitation(submission(2025, "h", "Accept (Oral)"), final),
        with_invitation(submission(2025, "i", "Accept (Oral)", replies=[review(2025)]), final),
        submission(2025, "j", "Accept (Oral)"),
    )
    rebuttal = revision(2023, "rebuttal", REVIEWED_AT + 1)
    private = revision(2023, "private", 7, readers=["Authors"])
    openreview.revisions = {
        "b": [revision(2023, "sent", 5), rebuttal, private, revision(2023, "placeholder", 1)],
        "c": [rebuttal],
        "d": [revision(2023, "lost", 5)],
        "i": [revision(2025, "edit", 5)],
    }
    names = [*"abcdefghij", "sent", "rebuttal", "private", "placeholder", "edit"]
    openreview.files = {(name, "pdf"): name.encode() for name in names}
    openreview.files["a", "original_pdf"] = b"first"
    done = crawl(team, "2020, 2023 2025", pdfs=True)
    assert texts(team) == {
        "a": ("submitted", "first"),
        "b": ("submitted", "sent"),
        "c": ("latest", "c"),
        "d": ("latest", "d"),
        "f": ("submitted", "f"),
        "g": ("latest", "g"),
        "h": ("camera_ready", "h"),
        "i": ("submitted", "edit"),
        "j": ("latest", "j"),
    }
    assert done["report"]["texts"] == {"submitted": 4, "latest": 4, "camera_ready": 1}
    assert crawl(team, "2020, 2023 2025", pdfs=True)["report"]["pdfs_wanted"] == 0


def test_a_pdf_revised_since_the_listing_is_not_called_submitted(team, openreview, quick_reader):
    openreview.add(submission(2025, "a"))
    openreview.files["a", "pdf"] = b"revised"
    revised = with_invitation(submission(2025, "a"), "Rebuttal_Revision")
    openreview.fail("/notes", None, lambda: openreview.add(revised))
    crawl(team, 2025, pdfs=True)
    assert texts(team) == {"a": ("latest", "revised")}


def test_a_bad_pdf_costs_only_its_own_full_text(team, openreview, monkeypatch):
    monkeypatch.setattr("annotator.sources.openreview.MAX_BYTES", 200_000)
    openreview.add(*(submission(2025, key) for key in "abcde"), submission(2025, "f", pdf=None))
    openreview.fail("/attachment", *[error(500, "Error")] * 4)
    good = paper_pdf(sections=[("1 Introduction", ["Parsers are slow, and ours is not."])])
    openreview.files = {
        ("b", "pdf"): scanned_pdf(),
        ("c", "pdf"): b"%" * 200_001,
        ("e", "pdf"): good,
    }
    done = crawl(team, 2025, pdfs=True)
    assert [each["id"] for each in done["report"]["notes"]] == list("abcdf")
    assert texts(team) == {"e": ("submitted", "Parsers are slow, and ours is not.")}
    assert stored(team)["e"]["abstract"].endswith("It is study e.")
    assert "figures" in stored(team)["e"]["counts"]


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="The recordings are not part of the project.")
def test_recorded_notes_give_their_decisions(team, openreview):
    for path in RECORDINGS.glob("v?/iclr-*/*.json"):
        notes = json.loads(path.read_text())["response"]["json"].get("notes", [])
        for paper in (each for each in notes if each["id"] == each["forum"]):
            replies = [each for each in notes if each.get("replyto") == paper["id"]]
            openreview.add(paper | {"details": {"directReplies": replies}})
    crawl(team, "2017-2026")
    by_year = {paper["year"]: paper["decision"] for paper in stored(team).values()}
    rejected = dict.fromkeys((2017, 2018, 2019, 2023, 2024), "reject")
    assert by_year == rejected | {2020: "accept", 2026: "accept"}


@pytest.mark.skipif(not RECORDINGS.is_dir(), reason="The recordings are not part of the project.")
@pytest.mark.parametrize(
    ("name", "state"),
    [
        ("anonymous-challenge", "needs_login"),
        ("limit-over-1000", "failed"),
        ("rate-limit-attachment", "waiting"),
    ],
)
def test_recorded_refusals_are_understood(team, openreview, name, state):
    recorded = json.loads((RECORDINGS / f"v2/errors/{name}.json").read_text())
    reply = recorded.get("response", {"status": 429, "headers": {}, "json": recorded})
    body = reply.get("json") or reply["text"].encode()
    openreview.fail("/notes", *[(reply["status"], reply["headers"], body)] * 4)
    assert crawl(team, 2024)["state"] == state
