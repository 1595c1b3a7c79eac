from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Event

import pytest
from django.core.management import CommandError
from django.db import connection
from django.utils import timezone

from annotator.jobs.heartbeat import heartbeat
from annotator.jobs.models import Job, Runner
from annotator.jobs.schedule import tick
from annotator.learning import suggesting
from annotator.learning.examples import labelled_examples
from annotator.learning.models import Suggestion, models_folder
from modeling.extractors import DEFAULT_EXTRACTOR, EXTRACTORS
from modeling.extractors.base import Guess, Prediction
from modeling.text import Span
from tests.annotator.cast import run_queued_jobs
from tests.samples import TEXT, answer, from_jsonl, papers, quoted, span, submission, to_jsonl


class Stub:
    """Stands in for a model, so that a test can choose what it says and when it fails."""

    quotes = {"problem": "Parsers fail", "result": "Lark is fast", "experiment": "three archives"}

    @classmethod
    def train(cls, examples, questionnaire, *, seed, progress):
        return cls()

    @classmethod
    def load(cls, folder):
        return cls()

    def save(self, folder):
        (folder / "weights").touch()

    def predict(self, texts):
        spans = {key: span(quote) for key, quote in self.quotes.items()}
        guesses = {k: Guess((Span(s["start"], s["end"]),), 0.9, True) for k, s in spans.items()}
        guesses["objective"] = Guess((Span(0, 7),), 0.1, False)
        return [Prediction({"model": 0.9, "dataset": 0.1}, guesses) for _ in texts]


class Killed(BaseException):
    """Passes every handler, as the death of the process would."""


@pytest.fixture
def stub(monkeypatch):
    monkeypatch.setitem(EXTRACTORS, DEFAULT_EXTRACTOR, f"{__name__}:Stub")
    return Stub


def let_the_background_work():
    for _ in range(2):  # Training, then suggestions.
        tick()
        run_queued_jobs()


@pytest.fixture
def trained(team, stub):
    team.set(retrain_after=5)
    team.load(papers(6))
    team.ann.annotate()
    let_the_background_work()
    return team


def serving(team):
    return [v["number"] for v in team.manager.get("models/").json() if v["is_serving"]]


def test_training_starts_once_enough_new_answers_have_come(team, stub):
    team.set(retrain_after=10)
    team.load(papers(5))
    for expected in ([], [1], [1], [2]):
        team.ann.annotate()
        let_the_background_work()
        assert serving(team) == expected


def test_only_the_head_of_the_queue_gets_suggestions_and_it_is_kept_filled(team, stub, monkeypatch):
    monkeypatch.setattr(suggesting, "LOW_WATER", 2)
    monkeypatch.setattr(suggesting, "HIGH_WATER", 3)
    team.set(retrain_after=5)
    team.load(papers(10))
    team.ann.annotate()
    let_the_background_work()
    assert Suggestion.objects.count() == 3
    team.set(retrain_after=0)
    for _ in range(9):
        assert team.ann.annotate()["suggestions"]
        let_the_background_work()


def test_a_worker_sees_only_what_is_worth_showing_and_it_is_no_label(trained):
    suggestions = trained.bob.next()["suggestions"]
    assert suggestions["proposes"] == ["model"]
    assert quoted(suggestions) == {key: [quote] for key, quote in Stub.quotes.items()}
    assert len(trained.export("consensus")) == 1


def test_an_exported_span_traces_back_to_its_suggestion(trained):
    task = trained.bob.next()
    body = submission(["model"], problem="Parsers fail", result="Lark is fast and it is small")
    trained.bob.submit(task, {**body, "seconds": {"problem": 4.25}})
    [paper] = [p for p in trained.export("consensus") if p["id"] == task["paper"]["id"]]
    sources = {key: origin["sources"][0] for key, origin in paper["provenance"].items()}
    assert {k: s["suggestion"]["outcome"] for k, s in sources.items() if "suggestion" in s} == {
        "proposes": "accepted",
        "problem": "accepted",
        "result": "edited",
        "experiment": "dismissed",
    }
    assert sources["problem"] == {
        "worker": "bob",
        "seconds": 4.2,
        "suggestion": {
            "spans": [{"start": 0, "end": 12}],
            "outcome": "accepted",
            "model_version": 1,
        },
    }


def test_a_model_that_hangs_and_crashes_holds_up_no_worker(team, stub, monkeypatch):
    team.load(papers(3))
    team.ann.annotate()
    team.manager.post("train/")
    run_queued_jobs()
    started, released = Event(), Event()

    def hang_then_crash(self, texts):
        started.set()
        released.wait(120)
        raise RuntimeError("out of memory")

    monkeypatch.setattr(stub, "predict", hang_then_crash)
    tick()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (run_queued_jobs(), connection.close()))
        assert started.wait(30)
        assert team.bob.annotate()["suggestions"] is None
        assert Job.objects.get(kind="suggest").state == "running"
        released.set()
    tick()
    assert "out of memory" in team.manager.page("models/")
    assert not Job.objects.filter(state="queued").exists()


def test_a_training_killed_while_it_writes_leaves_the_old_version_serving(trained, monkeypatch):
    def die_while_writing(self, folder):
        (folder / "weights").write_text("half")
        raise Killed

    drafted = trained.bob.next()
    trained.bob.draft(drafted, {"proposes": [], "revision": 1})
    job_id = trained.manager.post("train/").json()["id"]
    with monkeypatch.context() as patch:
        patch.setattr(Stub, "save", die_while_writing)
        with pytest.raises(Killed):
            run_queued_jobs()
    assert (serving(trained), trained.job(job_id)["state"]) == ([1], "running")
    assert trained.reviewer.next()["suggestions"]["model_version"] == 1

    monkeypatch.setattr(Stub, "quotes", {"problem": "long tables"})
    let_the_background_work()
    assert (serving(trained), trained.job(job_id)["state"]) == ([2], "done")
    assert quoted(trained.ann.next()["suggestions"]) == {"problem": ["long tables"]}
    assert trained.bob.next()["suggestions"] == drafted["suggestions"]
    assert len(list(models_folder(trained.project.pk).iterdir())) == 2


def test_a_job_that_keeps_killing_its_worker_fails_visibly(trained, monkeypatch):
    def die(*_, **__):
        raise Killed

    monkeypatch.setattr(Stub, "train", die)
    trained.manager.post("train/")
    for _ in range(3):
        with pytest.raises(Killed):
            run_queued_jobs()
        tick()
    assert "The last training failed" in trained.manager.page("models/")


def test_a_failed_training_is_not_repeated_on_the_same_answers(team, stub, monkeypatch):
    monkeypatch.setattr(stub, "train", lambda *_, **__: 1 / 0)
    team.set(retrain_after=5)
    team.load(papers(1))
    team.ann.annotate()
    let_the_background_work()
    assert list(Job.objects.filter(kind="train").values_list("state", flat=True)) == ["failed"]


def test_the_models_page_notices_a_silent_worker(team):
    with heartbeat("one", "short"), heartbeat("other", "long"):
        assert "No job worker is alive" not in team.manager.page("models/")
    for lane in ("short", "long"):
        Runner.objects.create(name=lane, lane=lane, seen_at=timezone.now() - timedelta(seconds=8))
    assert "No job worker is alive" in team.manager.page("models/")


def test_a_version_whose_files_are_gone_is_named(trained, command, monkeypatch, tmp_path):
    command("train", "--project", "lark")
    monkeypatch.setattr(Stub, "load", lambda folder: (folder / "gone").read_bytes())
    (tmp_path / "in.jsonl").write_bytes(to_jsonl(papers(1)))
    with pytest.raises(CommandError, match="version 2 cannot be loaded.*Train again"):
        command("predict", tmp_path / "in.jsonl", "--project", "lark", "-o", tmp_path / "out")
    assert not list(tmp_path.glob("*out*"))


def test_old_weights_are_pruned(trained, command):
    for _ in range(4):
        command("train", "--project", "lark")
    assert serving(trained) == [5]
    assert len(list(models_folder(trained.project.pk).iterdir())) == 3


def test_held_out_papers_stay_out_of_training_as_the_project_grows(team):
    def labelled(numbers):
        problem = answer("problem", "Parsers fail")
        return [{"abstract": f"{TEXT} Paper {n}.", "answers": [problem]} for n in numbers]

    team.load(labelled(range(60)))
    held_out = {example.text for example in labelled_examples(team.project).held_out}
    team.load(labelled(range(60, 120)))
    assert held_out
    assert not held_out & {example.text for example in labelled_examples(team.project).training}


def test_the_real_model_trains_and_predicts_from_the_command_line(team, command, tmp_path):
    unread, output = tmp_path / "unread.jsonl", tmp_path / "predicted.jsonl"
    unread.write_bytes(to_jsonl([{"id": "new", "abstract": TEXT}]))
    predict = ("predict", unread, "--project", "lark", "-o", output)
    for arguments, named in [
        (("train", "--project", "lark"), "no answers to learn from"),
        (("train", "--project", "lark", "--model", "oracle"), "Unknown model 'oracle'"),
        (predict, "No model is trained"),
    ]:
        with pytest.raises(CommandError, match=named):
            command(*arguments)
    labels = submission(["model"], model="Lark, a model", problem="Parsers fail on long tables")
    team.load([{**paper, **labels} for paper in papers(4)])
    assert "version 1 now serves" in command(
        "train", "--project", "lark", "--model", "fasttext-crf"
    )
    command(*predict)
    [paper] = from_jsonl(output.read_bytes())
    assert (paper["id"], paper["proposes"], len(quoted(paper))) == ("new", ["model"], 18)
    assert quoted(paper)["problem"] == ["Parsers fail on long tables"]
    assert all(0 <= each["confidence"] <= 1 for each in paper["answers"])
    assert {each["question"] for each in paper["answers"] if each["suggested"]} >= {"problem"}
