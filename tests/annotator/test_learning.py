"""Suggestions, and what becomes of them when a model or its process fails."""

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
from annotator.learning.models import Suggestion, models_folder
from tests.annotator.stub_models import (
    QUOTES,
    Killed,
    Stub,
    edit_questions,
    let_the_background_work,
    run_jobs,
    serving,
    train,
    use_stubs,
)
from tests.samples import TEXT, from_jsonl, papers, quoted, submission, to_jsonl


@pytest.fixture
def script(team, monkeypatch):
    team.set(retrain_after=5, blind_percent=0, queue_order="random")
    return use_stubs(monkeypatch)


@pytest.fixture
def trained(team, script):
    team.load(papers(6))
    team.ann.annotate()
    let_the_background_work()
    return team


def filled_in(suggestions):
    return quoted({"answers": [each for each in suggestions["answers"] if each["suggested"]]})


def test_only_the_head_of_the_queue_gets_suggestions_and_it_is_kept_filled(
    team, script, monkeypatch
):
    monkeypatch.setattr(suggesting, "LOW_WATER", 2)
    monkeypatch.setattr(suggesting, "HIGH_WATER", 3)
    team.load(papers(10))
    let_the_background_work()
    assert Suggestion.objects.count() == 3
    team.set(retrain_after=0)
    for _ in range(10):
        assert team.ann.annotate()["suggestions"]
        let_the_background_work()


def test_a_model_that_learned_one_workers_answer_does_not_suggest_it_to_the_next(team, script):
    team.set(annotations_per_paper=2)
    team.load(papers(6))
    let_the_background_work()
    first = team.ann.annotate()
    let_the_background_work()
    second, elsewhere = team.bob.next(), team.ann.next()
    assert second["paper"] == first["paper"]
    assert second["suggestions"] == first["suggestions"]
    assert elsewhere["suggestions"]["model_version"] > first["suggestions"]["model_version"]


def test_the_first_batch_is_small_and_begins_with_a_paper_that_somebody_holds(team, script):
    team.load([{"abstract": f"{TEXT} Paper {number}."} for number in range(40)])
    waiting = team.ann.next()
    let_the_background_work()
    batches = [texts for _, texts in script.read]
    assert len(batches[0]) == 2
    assert waiting["paper"]["abstract"] in batches[0]
    assert sum(map(len, batches)) == Suggestion.objects.count() == 40


@pytest.mark.parametrize("takes_over", ["a new version", "a rollback"])
def test_a_job_for_a_superseded_version_stores_nothing_more(
    trained, script, monkeypatch, takes_over
):
    train(trained)
    predict = Stub.predict

    def be_superseded(self, texts):
        monkeypatch.setattr(Stub, "predict", predict)
        train(trained) if takes_over == "a new version" else trained.manager.post("models/1/pin/")
        return predict(self, texts)

    monkeypatch.setattr(Stub, "predict", be_superseded)
    script.read.clear()
    run_jobs("suggest")
    assert serving(trained) != 2
    assert not Suggestion.objects.filter(version__number=2).exists()
    assert trained.bob.next()["suggestions"]["model_version"] == serving(trained)


def test_unsure_answers_come_along_unmarked_and_no_suggestion_is_a_label(trained):
    suggestions = trained.bob.next()["suggestions"]
    assert suggestions["proposes"] == ["model"]
    assert filled_in(suggestions) == {key: [quote] for key, quote in QUOTES.items()}
    [unsure] = [each for each in suggestions["answers"] if not each["suggested"]]
    assert (unsure["question"], unsure["alternatives"]) == ("objective", [{"start": 8, "end": 12}])
    assert len(trained.export("consensus")) == 1


def test_a_question_that_is_gone_is_neither_suggested_nor_predicted(
    team, script, command, tmp_path
):
    team.load(papers(2))
    let_the_background_work()
    team.set(retrain_after=0)
    edit_questions(team, lambda questions: [q for q in questions if q["key"] != "result"])
    let_the_background_work()
    assert set(filled_in(team.ann.next()["suggestions"])) == {"problem", "experiment"}
    (tmp_path / "in.jsonl").write_bytes(to_jsonl(papers(1)))
    command("predict", tmp_path / "in.jsonl", "--project", "lark", "-o", tmp_path / "out")
    [paper] = from_jsonl((tmp_path / "out").read_bytes())
    assert set(quoted(paper)) == {"problem", "experiment", "objective"}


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


def test_a_model_that_hangs_and_crashes_holds_up_no_worker(team, script, monkeypatch):
    team.load(papers(3))
    team.ann.annotate()
    train(team)
    started, released = Event(), Event()

    def hang_then_crash(self, texts):
        started.set()
        released.wait(120)
        raise RuntimeError("out of memory")

    monkeypatch.setattr(Stub, "predict", hang_then_crash)
    tick()
    with ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: (run_jobs("suggest"), connection.close()))
        assert started.wait(30)
        assert team.bob.annotate()["suggestions"] is None
        assert Job.objects.get(kind="suggest").state == "running"
        released.set()
    tick()
    assert "out of memory" in team.manager.page("models/")
    assert not Job.objects.filter(kind="suggest", state="queued").exists()


def test_a_training_killed_while_it_writes_leaves_the_old_version_serving(
    trained, script, monkeypatch
):
    def die_while_writing(self, folder):
        (folder / "weights").write_text("half")
        raise Killed

    drafted = trained.bob.next()
    trained.bob.draft(drafted, {"proposes": [], "revision": 1})
    job_id = trained.manager.post("train/").json()["id"]
    with monkeypatch.context() as patch:
        patch.setattr(Stub, "save", die_while_writing)
        with pytest.raises(Killed):
            run_jobs("refit")
    assert (serving(trained), trained.job(job_id)["state"]) == (1, "running")
    assert trained.reviewer.next()["suggestions"]["model_version"] == 1

    script.quotes = {"problem": "long tables"}
    let_the_background_work()
    assert (serving(trained), trained.job(job_id)["state"]) == (2, "done")
    assert filled_in(trained.ann.next()["suggestions"]) == {"problem": ["long tables"]}
    assert trained.bob.next()["suggestions"] == drafted["suggestions"]
    assert len(list(models_folder(trained.project.pk).iterdir())) == 2


def test_a_job_that_keeps_killing_its_worker_fails_visibly(trained, monkeypatch):
    def die(*_, **__):
        raise Killed

    monkeypatch.setattr(Stub, "train", die)
    trained.manager.post("train/")
    for _ in range(3):
        with pytest.raises(Killed):
            run_jobs("refit")
        tick()
    assert "The last refit failed" in trained.manager.page("models/")


def test_a_failed_training_is_not_repeated_on_the_same_answers(team, script, monkeypatch):
    monkeypatch.setattr(Stub, "train", lambda *_, **__: 1 / 0)
    team.load(papers(1))
    team.ann.annotate()
    let_the_background_work()
    assert list(Job.objects.filter(kind="refit").values_list("state", flat=True)) == ["failed"]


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


def test_a_version_that_fails_to_load_once_keeps_its_place(trained, monkeypatch):
    train(trained)
    load = Stub.load

    def fail_once(folder):
        monkeypatch.setattr(Stub, "load", load)
        raise MemoryError

    monkeypatch.setattr(Stub, "load", fail_once)
    let_the_background_work()
    assert trained.bob.next()["suggestions"]["model_version"] == serving(trained) == 2


def test_a_version_that_cannot_be_loaded_is_replaced(trained):
    train(trained)
    (trained.project.versions.get(number=2).folder / "weights").unlink()
    run_jobs("suggest")
    assert "version 2 cannot be loaded" in trained.manager.page("models/")
    let_the_background_work()
    assert trained.bob.next()["suggestions"]["model_version"] == 3


@pytest.mark.parametrize("model", ["quick", "fasttext-crf"])
def test_a_real_model_trains_and_predicts_from_the_command_line(team, command, tmp_path, model):
    unread, output = tmp_path / "unread.jsonl", tmp_path / "predicted.jsonl"
    unread.write_bytes(to_jsonl([{"id": "new", "abstract": TEXT}]))
    predict = ("predict", unread, "--project", "lark", "--model", model, "-o", output)
    labels = submission(["model"], model="Lark, a model", problem="Parsers fail on long tables")
    team.load([{**paper, **labels} for paper in papers(4)])
    with pytest.raises(CommandError, match=f"No model is trained.*--model {model}"):
        command(*predict)
    assert "version 1 now serves" in command("train", "--project", "lark", "--model", model)
    command(*predict)
    [paper] = from_jsonl(output.read_bytes())
    assert (paper["id"], paper["proposes"], len(quoted(paper))) == ("new", ["model"], 18)
    assert quoted(paper)["problem"] == ["Parsers fail on long tables"]
    assert all(0 <= each["confidence"] <= 1 for each in paper["answers"])
    assert {each["question"] for each in paper["answers"] if each["suggested"]} >= {"problem"}


@pytest.mark.parametrize("trains_first", [True, False])
def test_the_real_cold_start_needs_no_answers(team, command, tmp_path, trains_first):
    (tmp_path / "in.jsonl").write_bytes(to_jsonl(papers(1)))
    if trains_first:
        assert "It is a cold start" in command("train", "--project", "lark")
    command("predict", tmp_path / "in.jsonl", "--project", "lark", "-o", tmp_path / "out")
    assert len(quoted(from_jsonl((tmp_path / "out").read_bytes())[0])) == 18
    assert serving(team) == 1
