import pytest

from annotator.annotation.models import Trial
from annotator.jobs.models import Job, JobKind
from modeling import arms
from modeling.extractors import EXTRACTORS, QUICK
from modeling.holdout import is_blind, is_held_out
from tests.annotator.cast import run_queued_jobs
from tests.annotator.puzzles import Puzzled, let_the_background_work, puzzles, solved
from tests.samples import submission


@pytest.fixture(autouse=True)
def _model(monkeypatch):
    monkeypatch.setitem(EXTRACTORS, QUICK, f"{Puzzled.__module__}:Puzzled")


def dashboard(team):
    return team.manager.get("dashboard/").json()


def answer(worker, task, quote, seconds):
    body = {**submission(problem=quote), "seconds": {"problem": seconds}}
    assert worker.submit(task, body).status_code == 200


def load_labels(team, training, test):
    papers = solved(training, where=lambda text_hash: not is_held_out(text_hash))
    team.load(papers + solved(test, "test", where=is_held_out))


def test_an_empty_project_says_that_there_is_too_little_data(team):
    page = team.manager.page("dashboard/")
    assert (page.count("Too little data"), "Not measured yet" in page) == (2, True)
    team.manager.browser.post("/projects/lark/dashboard/")
    run_queued_jobs()
    assert "There were 0 and 0" in team.manager.page("dashboard/")


@pytest.mark.parametrize(
    ("quote", "seconds", "saved", "drift", "said"),
    [
        ("Parsers fail", 30, 50, 100, ["save 50% of the time", "drift towards the model"]),
        ("long tables", 120, -100, 0, ["slow people down", "No difference shown"]),
    ],
)
def test_it_compares_the_two_arms(team, monkeypatch, quote, seconds, saved, drift, said):
    monkeypatch.setattr(arms, "FEWEST_PAPERS", 5)
    team.set(blind_percent=50, retrain_after=1000)
    team.load(puzzles(5, "blind", lambda text_hash: is_blind(text_hash, 50)))
    team.load(puzzles(5, "shown", lambda text_hash: not is_blind(text_hash, 50)))
    let_the_background_work()
    while task := team.ann.next():
        assert dashboard(team)["arms"]["drift"]["finding"] == "too_little_data"
        answer(team.ann, task, *(("long tables", 60) if task["blind"] else (quote, seconds)))
    found = dashboard(team)["arms"]
    assert found["time_saved"]["effect"]["value"] == pytest.approx(saved)
    assert found["time_saved"]["blind"] == pytest.approx(60)
    assert found["drift"]["effect"]["value"] == pytest.approx(drift)
    assert all(words in team.manager.page("dashboard/") for words in said)


def test_only_a_first_answer_that_had_suggestions_from_the_start_is_compared(team):
    team.set(blind_percent=0, retrain_after=1000)
    team.load(puzzles(2))
    team.ann.next()
    let_the_background_work()
    late, in_time = team.ann.next(), team.bob.next()
    assert late["suggestions"]
    answer(team.ann, late, "Parsers fail", 5)
    answer(team.bob, in_time, "long tables", 20)
    answer(team.bob, in_time, "Parsers fail", 99)
    assert list(Trial.objects.values_list("pk", "seconds", "agreement")) == [(in_time["id"], 20, 0)]


@pytest.mark.parametrize(
    ("needs", "test", "said"),
    [
        (100, 30, "More labels still pay"),
        (20, 30, "More labels have stopped paying"),
        (20, 5, "There were 120 and 5"),
    ],
)
def test_the_curve_is_measured_by_itself(team, monkeypatch, needs, test, said):
    monkeypatch.setattr(Puzzled, "needs", needs)
    load_labels(team, 120, test)
    let_the_background_work()
    points = dashboard(team)["curve"]["measured"]["points"]
    # Four of a paper's five questions have no answer, which the model gets right from the start.
    assert {point["papers"]: point["score"]["value"] for point in points} == {
        size: 100 if size >= needs else 80 for size in (15, 30, 60, 120)
    }
    page = team.manager.page("dashboard/")
    assert said in page
    assert "100.0 at 120" in page


def test_it_is_measured_again_after_enough_growth_and_a_failure_keeps_the_last(team, monkeypatch):
    load_labels(team, 120, 5)
    let_the_background_work()
    team.load(solved(20, "few"))
    let_the_background_work()
    assert dashboard(team)["curve"]["measured"]["papers"] == 120
    team.load(solved(10, "more"))
    let_the_background_work()
    measured = dashboard(team)["curve"]["measured"]
    assert measured["papers"] > 120

    monkeypatch.setattr(Puzzled, "train", lambda *_, **__: 1 / 0)
    job_id = team.manager.post("dashboard/curve/").json()["id"]
    assert team.manager.post("dashboard/curve/").json()["id"] == job_id
    run_queued_jobs()
    assert dashboard(team)["curve"]["measured"] == measured
    assert "The last measurement failed" in team.manager.page("dashboard/")
    assert Job.objects.filter(kind=JobKind.CURVE).count() == 2


def test_it_is_not_measured_by_itself_while_automatic_training_is_off(team):
    team.set(retrain_after=0)
    load_labels(team, 40, 5)
    let_the_background_work()
    assert dashboard(team)["curve"]["job"] is None
