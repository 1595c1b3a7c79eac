"""“Would this be accepted?” and the cue on sentences, from a worker's and a manager's side."""

import json
import shutil
from dataclasses import replace
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from annotator.forecasts.models import Hint, StandIns
from annotator.jobs.schedule import tick
from annotator.learning.models import Outage
from annotator.projects.models import Project
from modeling import intervals
from modeling.acceptance import MODELS
from tests.annotator.cast import Team, run_queued_jobs
from tests.annotator.known import RIGHT, add_known, kind_of
from tests.annotator.puzzles import puzzles
from tests.annotator.stub_acceptance import (
    GOOD_WORD,
    SECTIONS,
    Stub,
    decided,
    train_acceptance,
    use_acceptance_stub,
)
from tests.samples import TEXT, from_jsonl, papers, submission

ON = {"ask_forecast": True, "cue_sentences": True}
FIRST_SENTENCE = [{"start": 0, "end": TEXT.index(".") + 1}]


class Memoriser(Stub):
    """It is certain of a paper whose title or abstract it has learned."""

    @classmethod
    def train(cls, documents, labels, options, progress=None):
        model = super().train(documents, labels, options)
        model.known = [text for each in documents for text in (each.title, each.abstract) if text]
        return model

    def save(self, folder):
        (folder / "weights").write_text(json.dumps([self.word, self.known]))

    @classmethod
    def load(cls, folder):
        word, known = json.loads((folder / "weights").read_text())
        model = cls(word)
        model.known = known
        return model

    def _forecast(self, document):
        forecast = super()._forecast(document)
        is_known = document.title in self.known or document.abstract in self.known
        return replace(forecast, probability=float(forecast.accepted)) if is_known else forecast


@pytest.fixture
def script(monkeypatch, settings):
    script = use_acceptance_stub(monkeypatch, settings)
    for name in MODELS:
        monkeypatch.setitem(MODELS, name, f"{__name__}:Memoriser")
    monkeypatch.setattr(intervals, "RESAMPLES", 200)
    return script


@pytest.fixture
def team():
    return Team("lark", retrain_after=0, blind_percent=0, **ON)


def prepare():
    for _ in range(2):  # The stand-ins, and then the hints.
        tick()
        run_queued_jobs()


@pytest.fixture
def trained(team, script):
    team.load([paper | {"sections": SECTIONS} for paper in decided(6) + decided(10, held_out=True)])
    assert train_acceptance(team)["state"] == "done"
    return team


def only_queue(team, *keys):
    team.project.papers.exclude(key__in=keys).update(free_slots=0)


def say(person, task, forecast, **extra):
    return person.submit(task, submission() | {"forecast": forecast, **extra})


def report(team):
    return team.manager.get("forecasts/").json()


def answered(key, decision, *forecasts):
    annotations = [
        {"worker": f"w{number}", **submission(), "forecast": forecast}
        for number, forecast in enumerate(forecasts)
    ]
    return {
        "id": key,
        "abstract": f"{TEXT} {key}",
        "decision": decision,
        "annotations": annotations,
    }


def record(answer, model, blind=False):
    said = {"answer": model, "probability": 0.5, "version": 1}
    return {"answer": answer, "blind": blind, "model": said}


def test_every_paper_is_scored_by_a_model_that_never_learned_it(trained, script):
    others = [{"id": "new", "abstract": f"{TEXT} New."}]
    trained.load([*others, {"id": "gone", "abstract": f"{TEXT} Gone.", "decision": "withdrawn"}])
    prepare()
    assert not any(each.sections for documents, *_ in script.trainings[1:] for each in documents)
    seen = 0
    while task := trained.ann.next():
        is_good = GOOD_WORD in task["paper"]["abstract"]
        guess = {"answer": "accept", "probability": 0.83}
        if not is_good:
            guess = {"answer": "reject", "probability": 0.17}
        assert (task["forecast"], task["cues"]) == ({"suggestion": guess}, FIRST_SENTENCE)
        assert "decision" not in json.dumps(task)
        assert say(trained.ann, task, "accept").status_code == 200
        seen += 1
    assert seen == 34
    scores = report(trained)
    assert (scores["model"]["state"], scores["unscored"]["undecided"]) == ("ready", 2)
    assert scores["assisted"]["people"]["accuracy"]["value"] == 0.5
    assert scores["assisted"]["model"]["accuracy"]["value"] == 1


def test_a_title_that_comes_later_does_not_move_a_paper_to_a_model_that_knows_it(team, script):
    whole = decided(8) + decided(10, held_out=True)
    team.load([paper | {"title": ""} for paper in whole])
    train_acceptance(team)
    tick()
    run_queued_jobs()
    team.load(whole)
    prepare()
    assert {hint.content["model"]["probability"] for hint in Hint.objects.all()} == {0.17, 0.83}
    assert Hint.objects.count() == len(whole)


def test_a_blind_paper_shows_neither_even_afterwards_but_the_model_is_scored_on_it(trained):
    trained.set(blind_percent=100)
    prepare()
    task = trained.ann.next()
    assert say(trained.ann, task, "reject").status_code == 200
    page = trained.ann.page(f"work/{task['id']}/")
    for seen in (task, again := trained.ann.reload(task)):
        assert seen["forecast"] == {"suggestion": None}
        assert not any(word in json.dumps(seen) + page for word in ('"cues"', '"probability"'))
    assert again["submitted"]["forecast"] == {"answer": "reject"}
    scores = report(trained)
    assert (scores["blind"]["answers"], scores["assisted"]["answers"]) == (1, 0)
    assert scores["blind"]["model"]["accuracy"] == {"value": 1, "low": None, "high": None}


@pytest.mark.parametrize("state", ["not_above_chance", "weak_stand_ins"])
def test_a_model_that_has_not_beaten_chance_shows_nothing(trained, script, state):
    if state == "weak_stand_ins":
        script.word = "absent"
    prepare()
    if state == "not_above_chance":
        assert Hint.objects.exists()
        trained.project.acceptance_versions.update(scores={})
    task = trained.ann.next()
    assert (task["forecast"], task.get("cues")) == ({"suggestion": None}, None)
    assert report(trained)["model"]["state"] == state
    assert "not beaten chance" in trained.manager.page("forecasts/")


def test_an_untouched_paper_takes_a_late_hint_and_one_in_progress_does_not(trained):
    first, second = trained.ann.next(), trained.bob.next()
    assert first["forecast"] == {"suggestion": None}
    assert trained.bob.draft(second, submission() | {"revision": 1}).status_code == 200
    prepare()
    assert trained.ann.next()["forecast"]["suggestion"]
    assert trained.bob.next()["forecast"] == {"suggestion": None}
    say(trained.bob, second, "accept")
    scores = report(trained)["without_model"]
    assert (scores["answers"], scores["model"]) == (1, None)


def test_the_old_stand_ins_work_on_until_a_new_version_has_its_own(trained):
    prepare()
    assert train_acceptance(trained)["result"]["serves"]
    say(trained.ann, trained.ann.next(), "pass")
    prepare()
    say(trained.ann, trained.ann.next(), "pass")
    forecasts = (paper["annotations"][0]["forecast"] for paper in trained.export("raw"))
    assert sorted(forecast["model"]["version"] for forecast in forecasts) == [1, 2]


def test_damaged_stand_ins_are_trained_again(trained, monkeypatch):
    tick()
    run_queued_jobs()
    shutil.rmtree(StandIns.objects.get().folder)
    prepare()
    assert "cannot be loaded" in trained.manager.page("forecasts/")
    monkeypatch.setattr(Outage, "PAUSE", timedelta())
    monkeypatch.setattr("annotator.jobs.models.RETRY_AFTER", timedelta())
    prepare()
    assert trained.ann.next()["forecast"]["suggestion"]
    assert report(trained)["model"]["error"] == ""


def test_a_suggestion_is_no_answer_and_an_answer_can_be_drafted_and_amended(trained):
    only_queue(trained, "train-accept-0")
    prepare()
    ann = trained.ann
    task = ann.next()
    assert 'Missing "forecast"' in ann.submit(task, submission()).json()["detail"]
    for bad in ("maybe", True, ["accept"]):
        assert "accept, reject, pass" in say(ann, task, bad).json()["detail"]
    ann.draft(task, submission() | {"forecast": "pass", "revision": 1})
    assert ann.next()["draft"]["forecast"] == "pass"
    for forecast in ("accept", "accept", "reject", None):
        assert say(ann, task, forecast, seconds={":forecast": 2.5}).status_code == 200
    rows = trained.project.papers.get(key="train-accept-0").annotations.all()
    assert [row.forecast["answer"] for row in rows] == ["accept", "reject"]
    model = {"answer": "accept", "probability": 0.83, "version": 1}
    kept = {"answer": "reject", "blind": False, "seconds": 2.5, "model": model}
    trained.set(ask_forecast=False)
    assert ann.submit(task, RIGHT).status_code == 200
    [paper] = trained.export("raw")
    assert (paper["decision"], paper["annotations"][0]["forecast"]) == ("accept", kept)
    assert trained.reviewer.accept(trained.reviewer.next_to_review()).status_code == 200
    assert "forecast" not in json.dumps(trained.export())


def test_turning_the_question_on_does_not_hold_up_a_paper_in_progress(team):
    team.set(ask_forecast=False)
    team.load(papers(1))
    task = team.ann.next()
    team.set(ask_forecast=True)
    assert team.ann.submit(task, submission()).status_code == 200


def test_gold_looks_like_other_papers_and_practice_is_not_asked(trained):
    for kind in ("tutorial", "qualification", "gold"):
        add_known(trained, kind, 2)
    trained.set(tutorial_papers=1, qualification_papers=1, gold_every=1)
    prepare()
    for _ in range(2):
        task = trained.ann.next()
        assert task["practice"]
        assert not task.keys() & {"forecast", "cues"}
        assert trained.ann.submit(task, RIGHT).status_code == 200
    trained.project.papers.filter(used_as="gold").update(decision="accept")
    Hint.objects.filter(paper__used_as="gold").delete()
    waited = trained.ann.next()
    assert trained.ann.submit(waited, RIGHT | {"forecast": "reject"}).status_code == 200
    prepare()
    gold = trained.ann.next()
    assert trained.ann.submit(gold, RIGHT | {"forecast": "reject"}).status_code == 200
    assert (kind_of(waited) != "gold", kind_of(gold)) == (True, "gold")
    assert (gold.keys(), gold["cues"]) == (waited.keys(), waited["cues"])
    assert gold["forecast"]["suggestion"].keys() == waited["forecast"]["suggestion"].keys()
    Hint.objects.filter(paper__used_as="").delete()
    bare = trained.ann.next()
    assert (kind_of(bare), bare["forecast"]) == ("gold", {"suggestion": None})
    assert report(trained)["assisted"]["answers"] == 1


def test_people_and_model_are_scored_on_the_same_papers_without_those_set_aside(team, script):
    right, wrong = record("accept", "reject", blind=True), record("reject", "reject", blind=True)
    team.load(
        [answered(f"a{n}", "accept", right if n < 8 else wrong) for n in range(10)]
        + [answered(f"r{n}", "reject", wrong if n < 15 else right) for n in range(30)]
        + [answered("helped", "reject", record("reject", "reject"), record("accept", "reject"))]
        + [answered("passed", "reject", "pass"), answered("open", "withdrawn", "accept")]
    )
    scores = report(team)
    blind = scores["blind"]
    assert (blind["answers"], blind["accepted"], blind["agreement"]["value"]) == (40, 10, 0.425)
    for who, values in {
        "people": [0.575, 0.65],
        "model": [0.75, 0.5],
        "difference": [-0.175, 0.15],
    }.items():
        assert [figure["value"] for figure in blind[who].values()] == values
    accuracy = blind["people"]["accuracy"]
    assert 0.35 < accuracy["low"] < 0.5 < 0.65 < accuracy["high"] < 0.8
    assert scores["unscored"] == {"undecided": 1, "passed": 1, "older": 0}
    assert (scores["assisted"]["answers"], scores["assisted"]["papers"]) == (2, 1)
    assert "65%" in team.manager.page("forecasts/")
    team.set_aside("w1")
    assert report(team)["assisted"]["people"]["accuracy"]["value"] == 1


@pytest.mark.parametrize("options", [{}, {"pseudonyms": "true"}])
def test_the_answers_come_back_from_a_raw_export(team, options):
    forecast = record("accept", "reject", blind=True) | {"seconds": 3}
    team.load([answered("one", "accept", forecast | {"note": "By Ann"})])
    exported = team.download(include="raw", **options)
    [annotation] = from_jsonl(exported)[0]["annotations"]
    assert (annotation["forecast"], annotation["worker"] == "w0") == (forecast, not options)
    other = Team("wren", **ON)
    for _ in range(2):
        other.load(exported)
    assert report(other)["blind"] == report(team)["blind"]
    assert report(other)["blind"]["answers"] == 1


@pytest.mark.parametrize("forecast", ["maybe", {}, {"answer": "accept", "model": {"answer": 1}}])
def test_an_import_refuses_a_broken_forecast(team, forecast):
    result = team.load([answered("one", "accept", forecast)])
    assert (result["added"], "forecast" in json.dumps(result)) == (0, True)


def test_a_project_can_be_created_with_them(command):
    command("project", "create", "wren", "--ask-forecast")
    assert list(Project.objects.values_list(*ON)) == [(True, False)]


def test_a_manager_turns_them_on_and_off_they_cost_nothing():
    team = Team("wren", retrain_after=0)
    team.load(puzzles(3))
    assert report(team)["settings"] == dict.fromkeys(ON, False)
    with CaptureQueriesContext(connection) as queries:
        task, again = team.ann.next(), team.ann.next()
        say(team.ann, task, "accept", next=True)
    assert not (task.keys() | again.keys()) & {"forecast", "cues"}
    assert not any(
        app in query["sql"] for query in queries for app in ("forecasts_", "acceptance_")
    )
    assert "accepted" not in team.ann.page("annotate/")
    assert "forecast" not in team.export("raw")[0]["annotations"][0]

    assert team.manager.post("forecasts/", {"ask": True}).status_code == 400
    assert team.manager.post("forecasts/", {"ask_forecast": True}).json()["settings"][
        "ask_forecast"
    ]
    assert team.ann.next()["forecast"] == {"suggestion": None}
    team.manager.browser.post("/projects/wren/forecasts/", {"cue_sentences": "on"})
    assert report(team)["settings"] == {"ask_forecast": False, "cue_sentences": True}
    assert "forecast" not in team.ann.next()
