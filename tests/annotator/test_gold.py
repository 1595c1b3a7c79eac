"""Gold papers: unseen, scored, and hard to game."""

import re
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.annotation.leasing import expire_leases
from annotator.annotation.models import Assignment
from annotator.crowd.attempts import count_attempts, scored_attempts
from annotator.papers.models import Paper
from modeling.extractors import EXTRACTORS, QUICK
from tests.annotator.cast import all_at_once
from tests.annotator.known import (
    RIGHT,
    WRONG,
    act,
    add_known,
    kind_of,
    mark,
    row_of,
    standing,
    work,
)
from tests.annotator.puzzles import Puzzled, let_the_background_work, puzzles
from tests.samples import answer, quoted, submission


@pytest.fixture
def gold(team, monkeypatch):
    """Every paper is gold while any is left, so that no test depends on the draw."""
    monkeypatch.setitem(EXTRACTORS, QUICK, f"{Puzzled.__module__}:Puzzled")
    team.set(gold_every=1, gold_minimum=3, blind_percent=0)
    add_known(team, "gold", 9)
    team.load(puzzles(2))


def skip(person, task):
    return person.post(f"assignments/{task['id']}/skip/", {"reason": "Hard"})


def all_that_is_seen(person):
    """On one paper, with whatever belongs to that paper alone left out."""
    task = person.next()
    seen = [
        task,
        person.draft(task, {**WRONG, "revision": 1}).json(),
        person.submit(task, WRONG).json(),
    ]
    seen += [person.submit(task, RIGHT).json(), person.reload(task), standing(person)]
    seen += [person.get("").json(), person.page(), person.page("work/")]
    seen += [person.page(f"work/{task['id']}/"), person.browser.get("/").text]
    own = rf'value="\w{{64}}"|\d+|\b{person.user.username}\b|(gold|easy)(?= ?\d)|now|a second ago'
    return kind_of(task), re.sub(
        own, "", str(seen).replace("\\xa0", " ").replace("seconds ago", "")
    )


@pytest.mark.parametrize("blind_percent", [0, 100])
def test_nothing_that_a_worker_sees_tells_gold_from_other_work(team, gold, blind_percent):
    """Case 23 of the faults that users of other tools report."""
    team.set(blind_percent=blind_percent)
    let_the_background_work()
    first, on_gold = all_that_is_seen(team.ann)
    mark(team, "tutorial", ids=[f"gold{n}" for n in range(9)])
    second, on_ordinary = all_that_is_seen(team.bob)
    assert (first, second) == ("gold", "easy")
    assert on_gold.replace("  ", " ").split() == on_ordinary.replace("  ", " ").split()
    assert ("model_version" in on_gold) == (blind_percent == 0)
    assert team.ann.get("").json()["papers"] == {"total": 11}
    assert "gold" not in team.ann.get("").text


def test_gold_is_mixed_in_at_its_rate_and_never_given_alone(team):
    team.set(gold_every=3)
    add_known(team, "gold", 30)
    assert team.ann.next() is None
    team.load(puzzles(20))
    kinds = "".join(kind_of(task)[0] for task in work(team.ann, RIGHT, 60))
    assert (kinds.count("e"), kinds[-1], "eeeee" in kinds) == (20, "e", False)
    assert 4 <= kinds.count("g") < 30


def test_answers_to_gold_stay_out_of_the_dataset_and_take_no_slot(team, gold):
    before = list(Paper.objects.order_by("pk").values_list("best", "state", "free_slots"))
    all_at_once([lambda p=person: work(p, WRONG, 1) for person in (team.ann, team.bob)])
    skip(team.ann, team.ann.next())
    team.ann.next()
    Assignment.objects.update(expires_at=timezone.now() - timedelta(days=1))
    assert expire_leases() == 1
    assert list(Paper.objects.order_by("pk").values_list("best", "state", "free_slots")) == before
    assert team.reviewer.next_to_review() is None
    assert not any("annotations" in record for record in team.export("raw"))
    attempts = list(scored_attempts(team.project))
    assert (sorted(each[0] for each in attempts), count_attempts(team.project)) == (
        ["ann", "bob"],
        2,
    )
    _, text, expected, given = attempts[0]
    assert [quoted(each.to_json(text))["problem"] for each in (expected, given)] == [
        ["Parsers fail"],
        ["three archives"],
    ]


def test_a_worker_under_the_bar_is_paused_and_told_why_until_a_manager_undoes_it(team, gold):
    assert len(work(team.bob, RIGHT, 4)) == 4
    assert len(work(team.ann, WRONG, 9)) == 3
    refusal = team.ann.post("next/")
    assert (refusal.status_code, refusal.json()["code"]) == (403, "paused")
    told = [refusal.text, team.ann.page(), team.ann.page("work/"), team.manager.page("checks/")]
    assert all("by 0%, and this project asks for 30%" in each for each in told)
    attempt = re.search(r"checks/attempts/\d+/", team.manager.page("checks/worker/", name="ann"))
    assert "three archives" in team.manager.page(attempt[0])
    assert act(team, "resume", "ann").status_code == 204
    assert len(work(team.ann, WRONG, 9)) == 3  # A fresh start, and no more than that.


def test_an_amendment_does_not_change_the_score_but_a_corrected_gold_answer_does(team, gold):
    [task] = work(team.ann, WRONG, 1)
    assert team.ann.submit(task, RIGHT).status_code == 200
    assert row_of(team, "ann")["gold_score"] == 0
    paper = Paper.objects.get(key=task["paper"]["id"])
    fix = {"answers": [answer("problem", "three archives")]}
    verdict = {"question": "problem", "verdict": "corrected", "correction": fix}
    verdict["annotation"] = paper.annotations.get(is_current=True).pk
    assert team.reviewer.post(f"review/{paper.pk}/", {"verdicts": [verdict]}).status_code == 200
    assert row_of(team, "ann")["gold_score"] == 1
    mark(team, "none", ids=[paper.key])
    assert row_of(team, "ann")["gold_score"] is None


def test_skipping_cannot_use_up_the_gold_or_pile_up_papers(team, gold):
    tasks = []
    while (response := team.ann.post("next/")).status_code == 200:
        tasks.append(response.json())
        skip(team.ann, tasks[-1])
    assert (len(tasks), "You skipped so many" in response.text) == (6, True)
    act(team, "resume", "ann")
    assert team.ann.submit(tasks[0], RIGHT).json()["code"] == "taken"


@pytest.mark.parametrize(("needs", "score", "stage"), [(0, None, "working"), (99, 0, "paused")])
def test_accepting_a_suggestion_earns_nothing_if_right_and_counts_if_wrong(
    team, gold, monkeypatch, needs, score, stage
):
    monkeypatch.setattr(Puzzled, "needs", needs)
    for _ in range(3):
        let_the_background_work()
        task = team.ann.next()
        team.ann.submit(task, submission(problem=quoted(task["suggestions"])["problem"]))
    assert (row_of(team, "ann")["gold_score"], standing(team.ann)["stage"]) == (score, stage)


def test_a_model_that_trained_on_a_gold_paper_does_not_give_its_answer_away(team, gold):
    mark(team, "none", ids=[f"gold{n}" for n in range(9)])
    let_the_background_work()
    mark(team, "gold", pick=9)
    assert team.project.jobs.filter(kind="refit", state="queued").count() == 1
    assert "may have trained on 9 gold papers" in team.manager.page("checks/")
    assert kind_of(team.bob.next()) == "easy"  # Gold waits for its suggestions.
    team.project.jobs.filter(state="queued").update(state="cancelled")
    let_the_background_work()
    task = team.ann.next()
    assert (kind_of(task), quoted(task["suggestions"])["problem"]) == ("gold", ["long tables"])
