from collections import Counter
from datetime import timedelta

import pytest
from django.utils import timezone

from annotator.annotation.models import Annotation, Assignment
from annotator.jobs.schedule import tick
from tests.annotator.cast import all_at_once
from tests.samples import TEXT, answer, papers, submission


@pytest.fixture
def an_hour_passes(monkeypatch):
    def advance():
        later = timezone.now() + timedelta(hours=1)
        monkeypatch.setattr(timezone, "now", lambda: later)

    return advance


def test_asking_twice_gives_the_same_assignment(team):
    team.load(papers(3))
    first, second = all_at_once([team.ann.next, team.ann.next])
    assert first["id"] == second["id"] == team.ann.next()["id"]
    assert Assignment.objects.count() == 1


def test_papers_come_in_random_order_until_none_is_left(team):
    team.load(papers(20))
    order = [team.ann.annotate()["paper"]["id"] for _ in range(20)]
    in_file = [paper["id"] for paper in papers(20)]
    assert order != in_file
    assert sorted(order) == sorted(in_file)
    assert team.ann.post("next/").status_code == 204


def test_twenty_workers_at_once_get_exactly_ten_leases(team):
    team.set(annotations_per_paper=2)
    team.load(papers(5))
    crowd = [team.add(f"worker{number}") for number in range(20)]
    tasks = [task for task in all_at_once([worker.next for worker in crowd]) if task]
    assert Counter(task["paper"]["id"] for task in tasks) == {f"p{n}": 2 for n in range(5)}
    assert Assignment.objects.count() == 10


def test_a_worker_never_gets_a_paper_twice(team):
    team.set(annotations_per_paper=3)
    team.load(papers(1))
    team.ann.annotate()
    assert team.ann.next() is None
    assert team.bob.next()


def test_absent_workers_do_not_hold_the_queue(team, an_hour_passes):
    team.load(papers(3))
    third = team.add("cy")  # Bob never signs in.
    abandoned = team.ann.next()
    done = {third.annotate()["paper"]["id"] for _ in range(2)}
    assert third.next() is None
    an_hour_passes()
    assert done | {third.annotate()["paper"]["id"]} == {"p0", "p1", "p2"}
    assert team.ann.reload(abandoned)["state"] == "expired"


def test_sweeping_leaves_finished_work_alone(team, an_hour_passes):
    team.load(papers(1))
    task = team.ann.annotate(problem="Parsers fail")
    before = team.export("raw")
    an_hour_passes()
    tick()
    tick()
    assert team.ann.reload(task)["state"] == "submitted"
    assert team.export("raw") == before
    assert team.bob.next() is None


def test_a_late_submit_on_a_reassigned_paper_never_exceeds_the_quota(team, an_hour_passes):
    team.load(papers(1))
    late = team.ann.next()
    an_hour_passes()
    tick()
    taken = team.bob.next()
    refused = team.ann.submit(late, submission())
    assert refused.status_code == 409
    assert "another worker" in refused.json()["detail"]
    assert team.bob.submit(taken, submission()).status_code == 200
    assert list(Annotation.objects.values_list("worker", flat=True)) == ["bob"]


def test_a_late_submit_counts_if_nobody_took_the_paper(team, an_hour_passes):
    team.load(papers(1))
    late = team.ann.next()
    an_hour_passes()
    tick()
    assert team.ann.submit(late, submission()).status_code == 200
    assert team.bob.next() is None


def test_a_worker_who_comes_back_finds_their_draft(team, an_hour_passes):
    team.load(papers(5))
    task = team.ann.next()
    team.ann.draft(task, {"proposes": ["model"], "revision": 1})
    an_hour_passes()
    tick()
    resumed = team.ann.next()
    assert (resumed["id"], resumed["draft"]["proposes"]) == (task["id"], ["model"])


def test_saving_a_draft_renews_the_lease(team, an_hour_passes):
    team.set(lease_minutes=90)
    team.load(papers(1))
    task = team.ann.next()
    an_hour_passes()
    team.ann.draft(task, {"proposes": [], "revision": 1})
    an_hour_passes()
    assert team.bob.next() is None
    an_hour_passes()
    assert team.bob.next()


def test_a_skipped_paper_goes_to_someone_else_and_shows_the_reason(team):
    team.load(papers(1))
    path = f"assignments/{team.ann.next()['id']}/skip/"
    assert team.ann.post(path).status_code == 400
    for _ in range(2):
        assert team.ann.post(path, {"reason": "Not <b>my</b> field"}).status_code == 200
    assert team.ann.next() is None
    assert team.bob.next()
    assert team.reviewer.next() is None
    [skipped] = team.manager.get("papers/", state="skipped").json()["results"]
    assert "Not &lt;b&gt;my" in team.manager.page(f"papers/{skipped['number']}/")


def test_raising_the_quota_reopens_finished_papers(team):
    team.load(papers(1))
    team.ann.annotate()
    assert team.bob.next() is None
    team.set(annotations_per_paper=2)
    assert team.bob.next()
    assert team.reviewer.next() is None


def test_only_a_complete_imported_annotation_fills_a_slot(team):
    partial = {"id": "partial", "abstract": TEXT, "answers": [answer("problem", "Parsers fail")]}
    team.load([partial, {"id": "complete", "abstract": TEXT, **submission()}])
    assert team.ann.annotate()["paper"]["id"] == "partial"
    assert team.ann.next() is None
