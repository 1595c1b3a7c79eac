"""A paper's free places stay right, whatever else happens to it."""

from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.annotation.leasing import expire_leases
from annotator.annotation.models import Assignment
from tests.annotator.known import RIGHT
from tests.samples import ALWAYS_ASKED, papers

QUOTES = ["Parsers fail", "three archives", "sparse attention", "it is small"]


@pytest.fixture
def workers(team):
    return [team.add(f"w{number}") for number in range(6)]


@pytest.fixture
def disputed(team):
    team.set(annotations_per_paper=2, most_annotations_per_paper=4)
    team.load(papers(1))
    team.ann.annotate(**dict.fromkeys(ALWAYS_ASKED, QUOTES[0]))
    team.bob.annotate(**dict.fromkeys(ALWAYS_ASKED, QUOTES[1]))


def takers(workers):
    return sum(worker.next() is not None for worker in workers)


@pytest.mark.parametrize("ending", ["skip", "expiry"])
def test_an_extra_place_that_comes_back_after_review_is_withdrawn(team, disputed, workers, ending):
    task = workers[0].next()
    team.reviewer.accept(team.reviewer.next_to_review())
    if ending == "skip":
        workers[0].post(f"assignments/{task['id']}/skip/", {"reason": "Too long"})
    else:
        Assignment.objects.update(expires_at=timezone.now() - timedelta(minutes=1))
        expire_leases()
    assert takers(workers[1:]) == 0


def test_an_extra_place_that_comes_back_in_a_dispute_is_offered_again(team, disputed, workers):
    workers[0].post(f"assignments/{workers[0].next()['id']}/skip/", {"reason": "Too long"})
    assert takers(workers[1:]) == 1


def test_a_higher_quota_counts_the_extra_workers_already_asked(team, disputed, workers):
    workers[0].annotate(**dict.fromkeys(ALWAYS_ASKED, QUOTES[2]))
    team.set(annotations_per_paper=4)
    assert takers(workers[1:]) == 1


def test_an_import_that_its_own_worker_replaces_gives_its_place_back(team, workers):
    team.set(annotations_per_paper=2)
    team.load(papers(1))
    task = team.ann.next()
    team.load([papers(1)[0] | {"annotations": [{"worker": "ann", **RIGHT}]}])
    team.ann.submit(task, RIGHT)
    assert takers(workers) == 1


def test_setting_aside_frees_a_place_even_after_a_question_was_added(team, workers):
    team.load([papers(1)[0] | {"annotations": [{"worker": "old", **RIGHT}]}])
    asked = team.project.questionnaire.to_json()
    asked["questions"].append({"key": "limit", "text": "What is left?", "category": "purpose"})
    reply = team.manager.program.put(team.manager._url("questionnaire/"), asked, "application/json")
    assert reply.status_code == 200
    team.set_aside("old")
    assert takers(workers) == 1
