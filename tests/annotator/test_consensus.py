from datetime import timedelta

import pytest

from annotator.consensus import refitting
from annotator.consensus.models import Fit, Reliability
from annotator.consensus.refitting import consensus_if_due
from annotator.jobs.models import JobKind
from tests.annotator.cast import Team, run_queued_jobs
from tests.samples import TEXT, answer, from_jsonl, papers, quoted

RIGHT = "Parsers fail on long tables"
WRONG = ["three archives", "sparse attention", "it is small", "We propose Lark"]


def paper(key, **quotes):
    workers = [{"worker": w, "answers": [answer("problem", q)]} for w, q in quotes.items()]
    return {"id": key, "abstract": TEXT, "annotations": workers}


@pytest.fixture
def crowd(team):
    """`good` and `fair` agree, `x` and `y` guess, and once their guesses happen to meet."""
    record = [
        paper(f"p{n}", good=RIGHT, fair=RIGHT, x=WRONG[n % 4], y=WRONG[(n + 1) % 4])
        for n in range(20)
    ]
    team.load([*record, paper("outvoted", good=RIGHT, x=WRONG[0], y=WRONG[0])])
    return team


def by_id(records):
    return {record["id"]: record for record in records}


def scores(team):
    return dict(Reliability.objects.filter(project=team.project).values_list("worker", "score"))


def fits(team):
    return team.project.jobs.filter(kind=JobKind.CONSENSUS).count()


def test_an_export_straight_after_an_import_weighs_the_workers(crowd, command, tmp_path):
    command("export", "--project", "lark", "--include", "consensus", "-o", tmp_path / "out")
    merged = by_id(from_jsonl((tmp_path / "out").read_text()))
    assert quoted(merged["outvoted"]) == {"problem": [RIGHT]}
    doubtful, sure = (merged[key]["provenance"]["problem"] for key in ("outvoted", "p0"))
    assert doubtful["sources"] == [{"worker": "good"}]
    assert 0 < doubtful["confidence"] < sure["confidence"] <= 1
    assert crowd.reviewer.next_to_review()["paper"]["id"] == "outvoted"


def test_the_scheduler_fits_once_for_each_change_and_rests_between(crowd):
    def tick():
        consensus_if_due(crowd.project)
        run_queued_jobs()
        return fits(crowd)

    def rest():
        fit = Fit.objects.get()
        fit.finished_at -= timedelta(hours=1)
        fit.save()

    assert tick() == 1
    rest()
    assert tick() == 1
    crowd.load([paper("new", good=RIGHT, z=RIGHT)])
    assert tick() == 2
    assert "z" in scores(crowd)
    crowd.load([paper("newer", good=RIGHT, z=RIGHT)])
    assert tick() == 2


def test_later_answers_are_merged_with_what_was_learned(crowd):
    crowd.export("consensus")
    crowd.load([paper("later", good=RIGHT, x=WRONG[1], y=WRONG[1])])
    number = crowd.project.papers.get(key="later").pk
    assert quoted(crowd.manager.get(f"papers/{number}/").json()) == {"problem": [RIGHT]}


def test_a_raw_export_does_not_freeze_its_consensus_on_the_way_back_in(crowd):
    raw = crowd.export("raw")
    copy = Team("copy")
    copy.load(raw)
    assert copy.export("raw") == raw


def test_reviewers_teach_reliability_where_papers_have_one_worker(team):
    team.load(papers(7))
    for _ in range(3):
        team.ann.annotate(problem=RIGHT)
        team.reviewer.judge(team.reviewer.next_to_review())
        team.bob.annotate(problem=WRONG[0])
        team.reviewer.judge(team.reviewer.next_to_review(), problem="rejected", result="rejected")
    consensus_if_due(team.project)
    run_queued_jobs()
    learned = scores(team)
    assert learned["ann"] > learned["bob"] + 0.2


def test_a_fit_leaves_alone_a_paper_that_is_reviewed_meanwhile(crowd, monkeypatch):
    number = crowd.project.papers.get(key="outvoted").pk
    review = crowd.reviewer.get(f"review/{number}/").json()
    verdict = {"annotation": review["annotations"][1]["id"], "question": "problem"}
    resolve = refitting.resolve

    def review_first(*arguments):
        monkeypatch.undo()
        crowd.reviewer.post(f"review/{number}/", {"verdicts": [{**verdict, "verdict": "accepted"}]})
        return resolve(*arguments)

    monkeypatch.setattr(refitting, "resolve", review_first)
    assert quoted(by_id(crowd.export("consensus"))["outvoted"]) == {"problem": [WRONG[0]]}
