"""What trains when, on what, and what a manager can start and stop."""

from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotator.jobs.heartbeat import heartbeat, runner_name
from annotator.jobs.models import Job
from annotator.jobs.schedule import tick
from annotator.learning import planning
from annotator.learning.models import Outage, Suggestion, models_folder
from modeling.extractors import ANSWERS_FOR_A_TRANSFORMER
from tests.annotator.stub_models import (
    QUOTES,
    WRONG,
    Stub,
    StubTransformer,
    edit_questions,
    labelled,
    let_the_background_work,
    let_the_short_lane_work,
    press,
    run_jobs,
    serving,
    train,
    use_stubs,
    versions,
)
from tests.samples import papers

ENCODER, READER = "some/encoder", "some/reader"


@pytest.fixture(autouse=True)
def script(team, monkeypatch, settings):
    settings.ENCODER, settings.READER = ENCODER, READER
    monkeypatch.setattr(planning, "ANSWERS_FOR_A_TRANSFORMER", 20)
    team.set(retrain_after=1, blind_percent=0, queue_order="random")
    return use_stubs(monkeypatch)


def add_answers(team, count):
    team.load(labelled(count, start=100 * team.project.papers.count()))


def history(team):
    """Each version's model and base, oldest first."""
    return [(version["name"], version["base"]) for version in reversed(versions(team).values())]


def long_runs():
    return list(Job.objects.filter(kind="train").order_by("pk").values_list("state", flat=True))


def let_the_pause_pass():
    past = timezone.now() - Outage.PAUSE - timedelta(seconds=1)
    Outage.objects.update(retry_at=timezone.now())
    Job.objects.update(created_at=past)


def test_a_cold_start_follows_the_first_papers_and_refits_follow_the_answers(team, script):
    team.set(retrain_after=10)
    let_the_background_work()
    assert serving(team) is None
    team.load(papers(5))
    let_the_background_work()
    [(_, examples, options)] = script.trainings
    assert (examples, options.reader) == ([], READER)
    for expected in (1, 2, 2):
        assert team.ann.annotate()["suggestions"]
        let_the_background_work()
        assert serving(team) == expected
    assert "The next starts after 5 more answers" in team.manager.page("models/")


def test_the_sample_suggests_at_once_and_downloads_nothing(team, script, monkeypatch):
    monkeypatch.setattr(planning, "ANSWERS_FOR_A_TRANSFORMER", ANSWERS_FOR_A_TRANSFORMER)
    script.missing = {ENCODER, READER}
    team.manager.browser.post("/sample/")
    run_jobs("refit", "suggest")
    assert Suggestion.objects.filter(paper__project__is_sample=True).exists()
    let_the_background_work()
    assert not Outage.objects.exists()


def test_nothing_trains_by_itself_when_that_is_off(team):
    team.set(retrain_after=0)
    add_answers(team, 20)
    let_the_background_work()
    assert versions(team) == {}


def test_refits_rest_for_as_long_as_they_took(team, monkeypatch):
    monkeypatch.setattr(planning, "REST_PER_SECOND_TRAINED", 1)
    add_answers(team, 1)
    let_the_background_work()
    add_answers(team, 1)
    for minutes_ago, expected in ((59, 1), (61, 2)):
        finished = timezone.now() - timedelta(minutes=minutes_ago)
        Job.objects.filter(kind="refit").update(result={"seconds": 3600}, finished_at=finished)
        let_the_background_work()
        assert serving(team) == expected


def test_answers_that_teach_nothing_new_make_no_version(team, settings):
    settings.ENCODER = ""
    add_answers(team, 20)
    let_the_background_work()
    team.load(labelled(3, held_out=True))
    let_the_background_work()
    assert (len(versions(team)), Job.objects.filter(kind="refit", state="done").count()) == (1, 2)
    assert long_runs() == []


def test_the_transformer_comes_with_enough_answers_and_again_after_half_as_many_more(team, script):
    for added, runs in ((19, 0), (1, 1), (9, 1), (1, 2)):
        add_answers(team, added)
        let_the_background_work()
        assert long_runs() == ["done"] * runs
    quick, transformer = ("quick", None), ("transformer", None)
    assert history(team) == [quick, quick, transformer, ("quick", 3), ("quick", 3), transformer]
    assert script.trainings[3][2].base == team.project.versions.get(number=3).folder
    assert script.trainings[2][2].encoder == ENCODER


@pytest.mark.parametrize(
    ("model", "trained"),
    [
        ("quick", ["quick", "quick"]),
        ("transformer", ["quick", "transformer", "quick", "transformer"]),
        ("fasttext-crf", ["fasttext-crf", "fasttext-crf"]),
    ],
)
def test_the_settings_can_name_the_model(team, model, trained):
    team.set(model_name=model)
    for added in (1, 20):
        add_answers(team, added)
        let_the_background_work()
    assert [name for name, _ in history(team)] == trained


def test_refits_go_on_during_a_long_run_which_is_followed_by_one(team, script):
    def work_meanwhile():
        add_answers(team, 1)
        let_the_short_lane_work()
        assert (serving(team), long_runs()) == (2, ["running"])

    add_answers(team, 20)
    let_the_short_lane_work()
    script.meanwhile.append(work_meanwhile)
    with heartbeat(runner_name(), "long"):
        let_the_background_work()
    assert history(team)[2:] == [("transformer", None), ("quick", 3)]
    assert (serving(team), versions(team)[4]["answers"]) == (4, 21)


def test_a_refit_on_the_old_base_does_not_displace_a_new_transformer(team, script):
    add_answers(team, 20)
    let_the_background_work()
    add_answers(team, 1)
    script.meanwhile.append(lambda: train(team, "transformer"))
    let_the_background_work()
    assert (serving(team), history(team)[2:]) == (3, [("transformer", None)])
    add_answers(team, 1)
    let_the_background_work()
    assert history(team)[3:] == [("quick", 3)]
    assert "cancelled" not in team.manager.page("models/")


@pytest.mark.parametrize(("refit_quotes", "next_base"), [(QUOTES, 2), (WRONG, None)])
def test_a_transformer_that_lost_gets_a_chance_with_the_answers_that_it_missed(
    team, script, refit_quotes, next_base
):
    team.load(labelled(20) + labelled(50, held_out=True))
    let_the_short_lane_work()
    script.quotes = WRONG
    script.meanwhile.append(lambda: add_answers(team, 1))
    run_jobs("train")
    assert serving(team) == 1
    script.quotes = refit_quotes
    let_the_short_lane_work()
    add_answers(team, 1)
    let_the_short_lane_work()
    assert history(team)[2:] == [("quick", 2), ("quick", next_base)]


def test_a_changed_questionnaire_brings_one_refit(team):
    team.load(papers(1))
    let_the_background_work()
    edit_questions(team, lambda questions: [*questions, {"text": "Who paid?"}])
    let_the_background_work()
    assert (serving(team), Job.objects.filter(kind="refit").count()) == (2, 2)


def test_quick_by_name_touches_no_transformer(team, script, command):
    team.load(labelled(20) + labelled(50, held_out=True))
    assert "transformer version 1 now serves" in command("train", "--project", "lark")
    script.read.clear()
    assert "100.0 against 100.0" in command("train", "--project", "lark", "--model", "quick")
    assert script.trainings[-1][2].base is None
    assert {model for model, _ in script.read} == {Stub}


def test_a_cancelled_training_leaves_nothing_and_waits_for_more_answers(team, script):
    add_answers(team, 20)
    let_the_short_lane_work()
    job_id = Job.objects.get(kind="train").pk
    assert f"jobs/{job_id}/cancel/" in team.manager.page("models/")
    script.meanwhile.append(lambda: press(team, f"jobs/{job_id}/cancel/"))
    let_the_background_work()
    add_answers(team, 9)
    let_the_background_work()
    assert long_runs() == ["cancelled"]
    assert len(list(models_folder(team.project.pk).iterdir())) == len(versions(team)) == 2
    assert "The last was cancelled" in team.manager.page("models/")
    add_answers(team, 1)
    let_the_background_work()
    assert long_runs() == ["cancelled", "done"]


def test_only_a_training_under_way_can_be_cancelled(team):
    upload = team.upload(papers(1))
    queued = team.manager.post("train/").json()["id"]
    for _ in range(2):
        assert team.manager.post(f"jobs/{queued}/cancel/").json()["state"] == "cancelled"
    refusals = {upload: 400, train(team)["id"]: 409, 10**6: 404}
    assert {
        job: team.manager.post(f"jobs/{job}/cancel/").status_code for job in refusals
    } == refusals
    assert team.job(upload)["state"] == "queued"


def test_one_long_training_runs_at_a_time(team, command):
    add_answers(team, 20)
    first = team.manager.post("train/").json()["id"]
    assert team.manager.post("train/", {"model": "transformer"}).json()["id"] == first
    assert "transformer is training" in press(team, "models/", model="fasttext-crf")
    command("train", "--project", "lark", "--model", "quick")
    tick()
    assert long_runs() == ["queued"]
    command("train", "--project", "lark", "--model", "fasttext-crf")
    assert long_runs() == ["cancelled", "done"]


def test_without_the_encoder_refits_go_on_and_it_is_tried_again_now_and_then(team, script):
    script.missing = {ENCODER}
    for added in (20, 20):
        add_answers(team, added)
        let_the_background_work()
    assert (history(team), long_runs()) == ([("quick", None)] * 2, ["failed"])
    assert "some/encoder could not be downloaded: no network." in team.manager.page("models/")
    let_the_pause_pass()
    for _ in range(2):
        let_the_background_work()
    assert long_runs() == ["failed"] * 2
    script.missing = set()
    let_the_pause_pass()
    let_the_background_work()
    assert history(team)[-1] == ("transformer", None)
    assert "no network" not in team.manager.page("models/")


def test_without_the_reader_the_cold_start_serves_and_gets_it_later(team, script):
    script.missing = {READER}
    team.load(papers(3))
    let_the_background_work()
    assert "some/reader could not be downloaded" in team.manager.page("models/")
    assert team.ann.annotate()["suggestions"]
    let_the_background_work()
    let_the_pause_pass()
    for _ in range(2):
        let_the_background_work()
    assert [options.reader for *_, options in script.trainings] == [READER, "", "", READER]
    script.missing = set()
    let_the_pause_pass()
    let_the_background_work()
    assert (serving(team), script.trainings[-1][2].reader) == (3, READER)
    assert "could not be downloaded" not in team.manager.page("models/")


def test_the_transformer_does_without_a_reader_whose_name_holds_the_encoders(
    team, script, settings
):
    settings.READER = f"{ENCODER}-squad"
    script.missing = {settings.READER}
    add_answers(team, 20)
    assert "does without a reader" in train(team)["result"]["warnings"][0]
    assert history(team) == [("transformer", None)]


def test_a_version_whose_reader_has_gone_gives_way_to_one_without(team, script):
    team.load(papers(2))
    train(team)
    script.missing = {READER}
    let_the_background_work()
    assert team.ann.next()["suggestions"]["model_version"] == 2
    assert "some/reader could not be downloaded" in team.manager.page("models/")


def test_the_command_falls_back_only_if_no_model_was_named(team, script, command):
    add_answers(team, 20)
    script.missing = {ENCODER, "typo"}
    for naming in (("--model", "transformer"), ("--encoder", "typo")):
        with pytest.raises(CommandError, match="could not be downloaded"):
            command("train", "--project", "lark", *naming)
    assert "typo" not in team.manager.page("models/")
    output = command("train", "--project", "lark")
    assert "no network. The quick learner was trained instead.\nquick version 1 now" in output
    command("train", "--project", "lark", "--encoder", "my/own")
    model, _, options = script.trainings[-1]
    assert (model, options.encoder) == (StubTransformer, "my/own")


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (("--model", "oracle"), "Unknown model 'oracle'"),
        (("--model", "fasttext-crf"), "no answers to learn from"),
        (("--model", "transformer"), "PAPERLIGHT_ENCODER is empty"),
        (("--model", "quick", "--encoder", "my/own"), "Only transformer takes an encoder"),
        (("--seed", "-1"), "seed must be between"),
    ],
)
def test_bad_requests_are_named_and_start_nothing(command, settings, arguments, named):
    settings.ENCODER = ""
    with pytest.raises(CommandError, match=named):
        command("train", "--project", "lark", *arguments)
    assert not Job.objects.exists()
