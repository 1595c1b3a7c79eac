import pytest

from tests.annotator.cast import all_at_once
from tests.samples import ALWAYS_ASKED, papers

QUOTES = ["Parsers fail", "three archives", "sparse attention", "it is small", "We propose"]


@pytest.fixture
def workers(team):
    team.set(annotations_per_paper=2, most_annotations_per_paper=4)
    team.load(papers(1))
    return [team.ann, team.bob, *(team.add(f"w{number}") for number in range(3))]


def say(worker, quote):
    worker.annotate(**dict.fromkeys(ALWAYS_ASKED, quote))


def state(team):
    return team.project.papers.get().state


def test_nobody_more_is_asked_where_workers_agree(team, workers):
    for worker in workers[:2]:
        say(worker, QUOTES[0])
    assert workers[2].next() is None
    assert state(team) == "review"


def test_one_more_is_asked_at_a_time_until_the_cap(team, workers):
    for worker, quote in zip(workers[:2], QUOTES, strict=False):
        say(worker, quote)
    assert state(team) == "partial"
    tasks = all_at_once([worker.next for worker in workers[2:]])
    (third,) = (worker for worker, task in zip(workers[2:], tasks, strict=True) if task)
    fourth, fifth = (worker for worker in workers[2:] if worker is not third)
    say(third, QUOTES[2])
    say(fourth, QUOTES[3])
    assert fifth.next() is None
    assert state(team) == "review"


def test_a_third_worker_who_takes_a_side_ends_the_dispute(team, workers):
    for worker, side in zip(workers, [0, 1, 0], strict=False):
        say(worker, QUOTES[side])
    assert workers[3].next() is None


@pytest.mark.parametrize("ending", ["review", "lower cap"])
def test_an_extra_place_is_taken_back_when_no_longer_needed(team, workers, ending):
    for worker, quote in zip(workers[:2], QUOTES, strict=False):
        say(worker, quote)
    assert team.project.papers.get().free_slots == 1
    if ending == "review":
        team.reviewer.judge(team.reviewer.next_to_review())
    else:
        team.set(most_annotations_per_paper=0)
        team.export("consensus")
    assert workers[2].next() is None


def test_it_is_off_in_a_new_project(team):
    team.set(annotations_per_paper=2)
    team.load(papers(1))
    say(team.ann, QUOTES[0])
    say(team.bob, QUOTES[1])
    assert team.add("cy").next() is None
