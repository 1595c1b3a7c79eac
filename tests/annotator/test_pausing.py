"""Pauses for speed and by hand, and setting a worker's answers aside."""

import re
from datetime import timedelta

import pytest
from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from annotator.annotation.models import Assignment
from annotator.crowd import setting_aside
from annotator.learning.examples import labelled_examples
from annotator.papers.models import Paper
from tests.annotator.cast import all_at_once, run_queued_jobs
from tests.annotator.known import RIGHT, WRONG, act, row_of, standing
from tests.annotator.puzzles import puzzles
from tests.samples import answer, quoted


def snapshot():
    return list(Paper.objects.order_by("pk").values_list("key", "state", "free_slots", "best"))


@pytest.mark.parametrize(
    ("minutes", "suggested", "stage"),
    [(10, False, "paused"), (30, False, "working"), (10, True, "working"), (0, True, "paused")],
)
def test_speed_is_by_the_servers_clock_and_allows_for_suggestions(team, minutes, suggested, stage):
    team.set(fastest_reading=1)  # A paper has 28 words.
    team.load(puzzles(4))
    offer = answer("problem", "Parsers fail") | {"suggested": True}
    shown = {"proposes": [], "answers": [offer], "model_version": 1} if suggested else None
    for _ in range(3):
        task = team.ann.next()
        Assignment.objects.filter(pk=task["id"]).update(
            created_at=F("created_at") - timedelta(minutes=minutes), suggestions=shown
        )
        team.project.memberships.update(checked_since=F("checked_since") - timedelta(hours=1))
        receipt = team.ann.submit(task, {**RIGHT, "seconds": {"problem": 9000}, "next": True})
    assert (standing(team.ann)["stage"], receipt.json()["next"] is None) == (
        stage,
        stage == "paused",
    )
    assert ("faster than they can be read" in team.ann.page()) == (stage == "paused")


def test_a_pause_by_hand_frees_the_open_paper_and_refuses_answers(team, command):
    team.load(puzzles(1))
    task = team.ann.next()
    assert act(team, "pause", "ann").status_code == 400
    assert act(team, "pause", "ravi", reason="No").status_code == 400
    command("checks", "pause", "ann", "--project", "lark", "--reason", "Please <write> to us.")
    assert "Please &lt;write&gt; to us." in team.ann.page()
    assert team.ann.submit(task, RIGHT).json()["code"] == "paused"
    assert team.bob.next()["paper"] == task["paper"]
    assert "ann: paused" in command("checks", "show", "--project", "lark")


def test_checks_that_are_off_read_no_more_than_for_a_reviewer(team):
    team.load(puzzles(4))
    counts = []
    for person in (team.ann, team.reviewer):
        with CaptureQueriesContext(connection) as queries:
            person.annotate()
        counts.append(len(queries))
    assert counts[0] == counts[1]


def test_answers_set_aside_leave_everything_but_the_raw_export_until_restored(team):
    team.load(puzzles(2))
    task = team.ann.annotate(problem="three archives")
    before = snapshot()
    team.manager.browser.post(
        "/projects/lark/checks/worker/", {"worker": "ann", "action": "set_aside"}
    )
    assert (team.export("consensus"), labelled_examples(team.project).training) == ([], [])
    assert team.reviewer.next_to_review() is None
    assert team.export("raw")[0]["annotations"][0]["set_aside"]
    assert [free for _, _, free, _ in snapshot()] == [1, 1]
    assert standing(team.ann)["stage"] == "paused"
    act(team, "resume", "ann")
    assert team.ann.submit(task, RIGHT).status_code == 409
    act(team, "restore", "ann")
    assert snapshot() == before


def test_many_answers_of_an_imported_name_are_set_aside_by_a_job(team, monkeypatch, command):
    monkeypatch.setattr(setting_aside, "BATCH", 2)
    team.set(annotations_per_paper=2)
    crowd = [{"worker": "w/1 é", **WRONG}, {"worker": "w2", **RIGHT}]
    team.load(puzzles(5, annotations=crowd))
    before = snapshot()
    assert "no answers by 'w3'" in act(team, "set_aside", "w3").json()["detail"]
    overtaken = act(team, "set_aside", "w/1 é").json()
    assert "Setting aside" in team.manager.page("checks/worker/", name="w/1 é")
    act(team, "restore", "w/1 é")
    assert team.job(overtaken["id"])["state"] == "cancelled"
    act(team, "set_aside", "w/1 é")
    run_queued_jobs()
    assert row_of(team, "w/1 é")["set_aside"] == 5
    assert [quoted(each) for each in team.export("consensus")] == [quoted(RIGHT)] * 5
    assert [free for _, _, free, _ in snapshot()] == [1] * 5
    assert "5 papers" in command("checks", "restore", "w/1 é", "--project", "lark")
    assert snapshot() == before


def test_setting_aside_during_a_submission_leaves_no_answer_and_no_slot_behind(team):
    team.load(puzzles(2))
    team.ann.annotate()
    task = team.ann.next()
    all_at_once([lambda: team.ann.submit(task, RIGHT), lambda: act(team, "set_aside", "ann")])
    assert [(state, free) for _, state, free, _ in snapshot()] == [("new", 1)] * 2


@pytest.mark.parametrize("workers", [1, 2])
def test_a_correction_is_shown_only_if_it_cannot_be_anothers_answer(team, workers):
    team.set(annotations_per_paper=workers)
    team.load(puzzles(1))
    task = team.ann.annotate(problem="three archives")
    if workers == 2:
        team.bob.annotate(problem="Parsers fail")
    fix = {"answers": [answer("problem", "Parsers fail")]}
    verdict = {"verdict": "corrected", "correction": fix, "reason": "Too late in the text"}
    team.reviewer.judge(team.reviewer.next_to_review(), problem=verdict)
    seen = str(team.ann.reload(task)["submitted"])
    assert ("Too late in the text" in seen, "Parsers fail" in seen) == (True, workers == 1)
    assert "Recent answers corrected" in team.ann.page("work/")


def test_a_pause_outlasts_removal_and_so_does_undoing_it(team):
    def leave_and_come_back():
        team.manager.browser.post("/projects/lark/people/change/", {"user": team.ann.user.pk})
        assert team.ann.post("next/").status_code == 404
        invitation = {"role": "worker", "places": 1}
        page = team.manager.browser.post("/projects/lark/people/", invitation).text
        team.ann.browser.post(re.search(r'/join/[^"]+', page)[0])

    team.load(puzzles(1))
    act(team, "pause", "ann", reason="Please write to us.")
    leave_and_come_back()
    assert "Please write to us." in team.ann.post("next/").text
    act(team, "resume", "ann")
    leave_and_come_back()
    assert team.ann.next()
