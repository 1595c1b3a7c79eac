"""What the acceptance model learns from, when, and which of its versions serves."""

from datetime import timedelta

import pytest
from django.core.management import CommandError

from annotator.acceptance import examples, planning, predicting
from annotator.jobs.models import Job
from annotator.jobs.running import run_job
from annotator.jobs.schedule import tick
from annotator.learning import serving as pruning
from annotator.learning.models import models_folder
from tests.annotator import stub_models
from tests.annotator.stub_acceptance import (
    decided,
    enough_to_beat_chance,
    train_acceptance,
    use_acceptance_stub,
)
from tests.annotator.stub_models import Killed, press, run_jobs
from tests.pdfs import paper_pdf, scanned_pdf
from tests.samples import TEXT, from_jsonl, papers, to_jsonl

TRAIN = ("acceptance", "train", "--project", "lark")


@pytest.fixture(autouse=True)
def script(monkeypatch, settings):
    return use_acceptance_stub(monkeypatch, settings)


def versions(team):
    return {each["number"]: each for each in team.manager.get("acceptance/models/").json()}


def serving(team):
    return next(number for number, each in versions(team).items() if each["is_serving"])


def trainings_after_a_tick():
    tick()
    run_jobs("acceptance")
    return Job.objects.filter(kind="acceptance").count()


def test_only_accepted_and_rejected_papers_train_and_none_that_is_held_out(team, script, command):
    others = [
        paper | {"id": decision or "open", "decision": decision}
        for decision, paper in zip(
            ("withdrawn", "desk_reject", "", ""), decided(2, start=50), strict=True
        )
    ]
    team.load(enough_to_beat_chance() + others[:3])
    output = command(*TRAIN, "--seed", 7)
    [(documents, labels, options)] = script.trainings
    assert {(d.title, label) for d, label in zip(documents, labels, strict=True)} == {
        (paper["id"], paper["decision"] == "accept") for paper in decided(5)
    }
    assert (options.encoder, options.seed) == ("own-encoder", 7)
    assert "blend version 1 now serves" in output
    version = versions(team)[1]
    assert (version["papers"], version["seed"], version["settings"]) == (10, 7, {"width": 3})
    assert (version["scores"]["papers"], version["scores"]["auc"]) == (20, [1, 1, 1])
    for page in ("acceptance/", "acceptance/1/"):
        assert all(name in team.manager.page(page) for name in ("Macro-F1", "AUC of length alone"))


def test_it_trains_by_itself_once_enough_decisions_have_stopped_arriving(team, monkeypatch):
    team.load(decided(9))
    assert trainings_after_a_tick() == 0
    assert "after 2 more decisions" in team.manager.page("acceptance/")
    team.load(decided(10))
    upload = team.upload(papers(1))
    assert trainings_after_a_tick() == 0
    run_job(upload)
    crawl = team.project.crawls.create(years=[2024])
    assert trainings_after_a_tick() == 0
    crawl.job = team.project.jobs.create(kind="crawl_pdfs", state="done")
    crawl.save()
    with monkeypatch.context() as patch:
        patch.setattr(planning, "QUIET", timedelta(hours=1))
        assert trainings_after_a_tick() == 0
    assert trainings_after_a_tick() == 1
    team.load(decided(13))  # Six are new.
    assert trainings_after_a_tick() == 1
    team.load([paper | {"sections": [{"paragraphs": ["More."]}]} for paper in decided(1)])
    assert trainings_after_a_tick() == 2
    assert versions(team)[2]["full_texts"] == 2
    team.set(retrain_after=0)
    team.load(decided(30))
    assert trainings_after_a_tick() == 2


def test_the_scheduler_reads_no_papers_to_see_what_is_due(team, django_assert_max_num_queries):
    team.load(papers(3))
    with django_assert_max_num_queries(1):
        planning.acceptance_if_due(team.project)
    team.load(decided(10))
    trainings_after_a_tick()
    with django_assert_max_num_queries(2) as queries:
        planning.acceptance_if_due(team.project)
    assert not any("papers_paper" in query["sql"] for query in queries)


def test_a_worse_version_does_not_serve_until_a_manager_pins_it(team, script):
    team.load(enough_to_beat_chance())
    train_acceptance(team)
    script.word = "frail"
    result = train_acceptance(team)["result"]
    assert (serving(team), result["serves"]) == (1, False)
    assert "0.000 against 1.000 for version 1, on the same 20 held-out" in result["reason"]
    assert "Version 2 is pinned" in press(team, "acceptance/2/pin/")
    team.load(decided(20))
    assert (trainings_after_a_tick(), serving(team)) == (2, 2)
    assert team.manager.post("acceptance/models/2/unpin/").json()["pinned_at"] is None
    assert (trainings_after_a_tick(), serving(team)) == (3, 3)


def test_a_version_that_keeps_its_place_is_measured_again_on_the_larger_test(team, script):
    team.load(decided(5) + decided(2, held_out=True))
    train_acceptance(team)
    assert "Has not beaten chance" in team.manager.page("acceptance/")
    team.load(enough_to_beat_chance())
    script.word = "frail"
    train_acceptance(team)
    assert (serving(team), versions(team)[1]["beats_chance"]) == (1, True)


def test_versions_are_never_compared_on_papers_that_one_of_them_learned(team, script):
    team.load(decided(10, held_out=True))
    train_acceptance(team)
    assert (versions(team)[1]["papers"], versions(team)[1]["scores"]) == (20, {})
    team.load(decided(5))
    script.word = "frail"
    assert "The newest serves" in train_acceptance(team)["result"]["reason"]


def test_a_large_project_trains_on_a_sample(team, monkeypatch):
    monkeypatch.setattr(examples, "MOST_PAPERS", 30)
    team.load(decided(25))
    train_acceptance(team)
    monkeypatch.setattr(examples, "BATCH", 20)
    monkeypatch.setattr(examples, "MOST_CHARACTERS", 1000)
    train_acceptance(team)
    assert [each["papers"] for each in versions(team).values()] == [20, 30]


def test_it_falls_back_to_the_spare_encoder_and_then_to_none(team, script, settings, command):
    settings.SPARE_ENCODER, script.missing = "spare-encoder", {"own-encoder"}
    team.load(enough_to_beat_chance())
    trainings_after_a_tick()
    assert (versions(team)[1]["name"], versions(team)[1]["encoder"]) == ("blend", "spare-encoder")
    assert "own-encoder could not be downloaded" in team.manager.page("acceptance/")
    team.load(decided(10))
    trainings_after_a_tick()  # Within the pause, it does not wait for the network again.
    tried = [options.encoder for *_, options in script.trainings]
    assert tried == ["own-encoder", "spare-encoder", "spare-encoder"]
    script.missing |= {"spare-encoder", "typo"}
    assert "The lexical model was trained instead" in command(*TRAIN)
    with pytest.raises(CommandError, match="own-encoder could not .* spare-encoder could not"):
        command(*TRAIN, "--model", "mhm")
    script.missing = {"typo"}
    with pytest.raises(CommandError, match="^typo could not be downloaded.$"):
        command(*TRAIN, "--encoder", "typo")
    train_acceptance(team)
    assert (serving(team), versions(team)[4]["encoder"]) == (4, "own-encoder")
    assert "could not be downloaded" not in team.manager.page("acceptance/")


def test_bad_requests_are_refused_and_no_user_can_name_an_encoder(team, script, settings):
    assert "nothing to learn from" in team.manager.post("acceptance/train/").json()["detail"]
    team.load(decided(4))
    assert "at least 5 accepted and 5 rejected" in train_acceptance(team)["error"]
    team.load(decided(5))
    assert team.manager.post("acceptance/train/", {"model": "evil/model"}).status_code == 400
    job = team.manager.post("acceptance/train/", {"encoder": "evil/model"}).json()
    assert team.manager.post("acceptance/train/").json()["id"] == job["id"]
    assert team.manager.post("acceptance/train/", {"model": "mhm"}).status_code == 409
    run_job(job["id"])
    assert [options.encoder for *_, options in script.trainings] == ["own-encoder"]
    settings.MHM_ENCODER = ""
    assert "mhm needs an encoder" in press(team, "acceptance/", model="mhm")
    train_acceptance(team)
    assert versions(team)[2]["name"] == "lexical"


def test_a_cancelled_or_killed_training_leaves_nothing_behind(team, script, monkeypatch):
    team.load(decided(10))
    tick()
    job = Job.objects.get(kind="acceptance")
    pages = []
    script.meanwhile.append(lambda: pages.append(press(team, f"jobs/{job.pk}/cancel/")))
    run_job(job.pk)
    assert "<h1>Acceptance model</h1>" in pages[0]
    assert (trainings_after_a_tick(), versions(team)) == (1, {})

    def die(*_):
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):  # noqa: PT012
        patch.setattr(predicting.Trained, "save", die)
        train_acceptance(team)
    trainings_after_a_tick()
    assert len(versions(team)) == len(list(models_folder(team.project.pk).iterdir())) == 1


def test_the_two_kinds_of_model_keep_their_own_versions_and_turns(team, monkeypatch, settings):
    stub_models.use_stubs(monkeypatch)
    monkeypatch.setattr(pruning, "LAST_SERVED_KEPT", 1)
    team.set(model_name="fasttext-crf")
    team.load(stub_models.labelled(8) + decided(10))
    tick()
    waiting = Job.objects.filter(state="queued").order_by("pk")
    assert [job.kind for job in waiting if job.lane == "long"] == ["train", "acceptance"]
    run_jobs("train", "acceptance")
    team.manager.post("models/1/pin/")
    team.load(decided(20))
    trainings_after_a_tick()
    train_acceptance(team)
    assert [each["has_files"] for each in versions(team).values()] == [True, True, False]
    assert (stub_models.serving(team), serving(team)) == (1, 3)
    assert team.project.versions.get().folder.is_dir()
    assert len(list(models_folder(team.project.pk).iterdir())) == 3


def test_predict_writes_a_probability_for_each_paper_of_each_file(team, script, command, tmp_path):
    files = {
        "a.jsonl": to_jsonl([{"id": "a", "abstract": "It is sturdy. Yes."}, {"id": "no-abstract"}]),
        "b.csv": f'id,abstract\nb,"{TEXT}"\n'.encode(),
        "c.pdf": paper_pdf(),
        "scan.pdf": scanned_pdf(),
    }
    for name, content in files.items():
        (tmp_path / name).write_bytes(content)
    *good, scan = (tmp_path / name for name in files)
    predict = ("acceptance", "predict", "--project", "lark", "-o", tmp_path / "out.jsonl")
    with pytest.raises(CommandError, match="Run: paperlight acceptance train --project lark"):
        command(*predict, *good)
    team.load(decided(5))
    command(*TRAIN)
    output = command(*predict, *good)
    assert "has not beaten chance" in output
    assert "line 2: refused" in output
    assert [cache for _, cache in script.read] == [None] * 3
    with pytest.raises(CommandError, match="scan.pdf: "):
        command(*predict, good[1], scan)
    assert from_jsonl((tmp_path / "out.jsonl").read_bytes()) == [
        {"id": key, "probability": chance}
        for key, chance in (("a", 0.83), ("b", 0.17), ("c", 0.17))
    ]
