"""Setting the checks up, and the tutorial and the qualification test."""

import pytest
from django.core.management import CommandError

from annotator.learning.examples import labelled_examples
from annotator.projects.models import Project
from annotator.projects.presets import CROWD, PRESETS
from tests.annotator.known import RIGHT, WRONG, act, add_known, kind_of, mark, standing, work
from tests.annotator.puzzles import puzzles
from tests.samples import quoted, submission, to_jsonl

SWITCHES = ("tutorial_papers", "qualification_papers", "gold_every", "fastest_reading")


def test_the_checks_are_off_until_the_preset_turns_them_all_on(team, command):
    assert not any(team.manager.get("checks/").json()["settings"][name] for name in SWITCHES)
    command("project", "create", "typed", "--preset", "crowd")
    for name in ("made", "pressed"):
        team.manager.browser.post(
            "/new/", {"name": name, "team": CROWD if name == "made" else "solo"}
        )
    team.manager.browser.post("/projects/pressed/checks/")
    team.manager.post("checks/", {"preset": "crowd"})
    assert list(Project.objects.values(*PRESETS[CROWD])) == [PRESETS[CROWD]] * 4
    assert all(PRESETS[CROWD][name] for name in SWITCHES)


def test_a_bad_setting_is_named_and_changes_nothing(team):
    for name, value in [("gold_bar", 101), ("gold_evry", 3), ("preset", "mob")]:
        refusal = team.manager.post("checks/", {"tutorial_papers": 1, name: value})
        assert (refusal.status_code, name in refusal.json()["detail"]) == (400, True)
    assert team.manager.get("checks/").json()["settings"]["tutorial_papers"] == 0


def test_missing_papers_are_told_to_the_manager_and_stop_no_worker(team):
    team.set(**PRESETS[CROWD])
    team.load(puzzles(2))
    assert "no gold papers yet" in team.manager.page("checks/")
    assert len(team.manager.get("checks/").json()["missing"]) == 3
    assert [kind_of(task) for task in work(team.ann, RIGHT, 9)] == ["easy"] * 2
    assert standing(team.ann)["stop"]["code"] == "no_papers"


def test_a_marked_paper_leaves_the_queue_and_training_until_it_is_unmarked(team):
    team.set(annotations_per_paper=2)
    add_known(team, "gold", 1)
    assert (team.ann.next(), labelled_examples(team.project).training) == (None, [])
    page = f"/projects/lark/checks/papers/{team.project.papers.get().pk}/"
    team.manager.browser.post(page, {"used_as": "none"})
    assert len(labelled_examples(team.project).training) == 1
    assert kind_of(team.ann.annotate()) == "gold"
    assert team.bob.next() is None


@pytest.mark.parametrize(
    ("which", "named"),
    [
        ({"ids": ["known0", "easy0"]}, "'easy0' has no answer that a person has validated"),
        ({"ids": ["known0", "lost"]}, "no paper with the id 'lost'"),
        ({"ids": ["known0"], "pick": 1}, "either"),
        ({"pick": 1001}, "1000"),
    ],
)
def test_a_bad_marking_marks_nothing(team, which, named):
    team.load(puzzles(1, "known", **RIGHT), validated=True)
    team.load(puzzles(1, **RIGHT))
    assert named in mark(team, "gold", **which).json()["detail"]
    assert team.manager.get("checks/").json()["papers"] == []


def test_an_experts_file_is_shared_out_by_picking_and_by_the_command(team, command, tmp_path):
    path = tmp_path / "expert.jsonl"
    path.write_bytes(to_jsonl(puzzles(3, **RIGHT)))
    marking = ("checks", "mark", "--project", "lark", "--as", "gold", "--file", path)
    with pytest.raises(CommandError, match="--validated first"):
        command(*marking)
    command("import", path, "--project", "lark", "--validated")
    team.load(puzzles(2, "unreviewed", **RIGHT))
    team.manager.browser.post("/projects/lark/checks/papers/", {"used_as": "tutorial", "pick": 1})
    command(*marking)
    papers = team.manager.get("checks/").json()["papers"]
    assert [paper["used_as"] for paper in papers] == ["tutorial", "gold", "gold"]
    assert "No validated paper is left" in mark(team, "gold", pick=1).json()["detail"]


def test_the_tutorial_shows_the_expected_answers_only_after_the_workers_own(team):
    team.set(tutorial_papers=2)
    add_known(team, "tutorial", 3, note="Mark the verb too.")
    team.load(puzzles(1))
    task = team.ann.next()
    assert (task["practice"], task["feedback"]) == (
        {"kind": "tutorial", "number": 1, "of": 2},
        None,
    )
    assert team.ann.post(f"assignments/{task['id']}/skip/", {"reason": "No"}).status_code == 409
    feedback = team.ann.submit(task, submission(problem="Parsers")).json()["feedback"]
    assert (round(feedback["score"], 2), feedback["note"]) == (0.67, "Mark the verb too.")
    assert quoted(feedback["expected"]) == {"problem": ["Parsers fail"]}
    assert team.ann.submit(task, RIGHT).status_code == 409
    assert [kind_of(each) for each in work(team.ann, WRONG, 9)] == ["tutorial", "easy"]
    assert standing(team.ann)["papers"]["submitted"] == 1
    mark(team, "gold", ids=[task["paper"]["id"]])
    assert team.ann.reload(task)["feedback"] is None


def test_only_those_who_pass_the_test_or_are_let_in_go_on_to_work(team):
    team.set(qualification_papers=2, annotations_per_paper=3)
    add_known(team, "qualification", 3)
    team.load(puzzles(1))
    assert standing(team.ann)["stage"] == "qualifying"
    passed, failed = work(team.ann, RIGHT, 9), work(team.bob, WRONG, 9)
    assert [kind_of(task) for task in passed] == ["qualification", "qualification", "easy"]
    assert [team.bob.reload(task)["feedback"] for task in failed] == [None, None]
    refusal = team.bob.post("next/")
    assert (refusal.status_code, refusal.json()["code"]) == (403, "failed")
    assert "did not pass" in team.bob.page()
    assert kind_of(team.reviewer.next()) == "easy"
    act(team, "resume", "bob")
    assert kind_of(team.bob.next()) == "easy"


def test_a_test_that_loses_its_last_papers_is_marked_on_the_rest(team):
    team.set(qualification_papers=2)
    add_known(team, "qualification", 2)
    team.load(puzzles(1))
    [done] = work(team.ann, WRONG, 1)
    mark(team, "none", ids=list({"qualification0", "qualification1"} - {done["paper"]["id"]}))
    assert team.ann.post("next/").json()["code"] == "failed"
