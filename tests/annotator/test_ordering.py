from datetime import timedelta

import pytest

from annotator.annotation.leasing import queue_for
from annotator.annotation.models import Assignment, Trial
from annotator.jobs.models import Job, JobKind
from annotator.jobs.schedule import tick
from annotator.learning import ordering, suggesting
from annotator.learning.models import Suggestion
from annotator.papers.models import Draw
from modeling import selection
from modeling.extractors import EXTRACTORS, QUICK
from modeling.selection import keeps_its_place
from tests.annotator.cast import run_queued_jobs
from tests.annotator.puzzles import Puzzled, let_the_background_work, puzzles, solved

PICKS, SETTLED = 8, 2


def moves(text_hash):
    return not keeps_its_place(text_hash)


@pytest.fixture
def pool(team, monkeypatch):
    """A trained model and a random order. Few of the papers are hard."""
    monkeypatch.setitem(EXTRACTORS, QUICK, f"{Puzzled.__module__}:Puzzled")
    monkeypatch.setattr(selection, "PICKS", PICKS)
    monkeypatch.setattr(selection, "SETTLED_HEAD", SETTLED)
    monkeypatch.setattr(ordering, "REST", timedelta(0))
    team.set(queue_order="random", retrain_after=1000)
    team.load(solved(12) + puzzles(200) + puzzles(20, "hard", moves))
    let_the_background_work()
    return team


def queue(team):
    return list(queue_for(team.project, None))


def picks(team):
    return [paper.key for paper in queue(team) if paper.draw == Draw.PICKED]


def reorder(team, order="uncertainty"):
    team.set(queue_order=order)
    let_the_background_work()


def last_ordering():
    return Job.objects.get(kind=JobKind.ORDER)


@pytest.mark.parametrize("order", ["uncertainty", "diverse"])
def test_unsure_papers_come_next_and_the_random_share_keeps_its_places(pool, order):
    before = queue(pool)
    reorder(pool, order)
    after = queue(pool)
    movable = [paper for paper in after if moves(paper.text_hash)]
    assert movable[:SETTLED] == [paper for paper in before if moves(paper.text_hash)][:SETTLED]
    assert all("hard" in paper.key for paper in movable[SETTLED : SETTLED + PICKS])
    assert all(
        now == then for now, then in zip(after, before, strict=True) if not moves(then.text_hash)
    )
    assert [paper.rank for paper in after] == [paper.rank for paper in before]


def test_workers_get_the_picks_with_suggestions_and_they_do_not_count_as_random(pool):
    reorder(pool)
    wanted, handed = picks(pool), {}
    while not handed.keys() >= set(wanted):
        task = pool.ann.annotate()
        handed[task["paper"]["id"]] = task
    assert all(handed[key]["suggestions"] for key in wanted)
    assert set(
        Assignment.objects.filter(at_random=False).values_list("paper__key", flat=True)
    ) == set(wanted)
    assert Trial.objects.count() == len(handed) - PICKS


def test_it_orders_again_only_once_the_picks_run_low(pool):
    reorder(pool)
    first = last_ordering()
    let_the_background_work()
    assert last_ordering() == first
    while len(picks(pool)) * 2 >= PICKS:
        pool.ann.annotate()
    let_the_background_work()
    assert len(picks(pool)) >= PICKS


def test_choosing_random_sends_the_picks_back_into_the_pool(pool):
    ranks = [paper.rank for paper in queue(pool)]
    reorder(pool)
    picked = set(picks(pool))
    places = [n for n, paper in enumerate(queue(pool)) if paper.key in picked]
    reorder(pool, "random")
    after = queue(pool)
    assert picks(pool) == []
    assert sum(after[n].key in picked for n in places) < PICKS / 2
    assert [paper.rank for paper in after] == ranks
    done = last_ordering()
    let_the_background_work()
    assert last_ordering() == done


def test_a_paper_that_wants_more_workers_is_not_pushed_back(pool):
    pool.set(annotations_per_paper=2)
    for _ in range(30):
        pool.ann.annotate()
    under_way = {n: paper for n, paper in enumerate(queue(pool)) if paper.free_slots == 1}
    reorder(pool)
    after = queue(pool)
    assert picks(pool)
    assert {n: after[n] for n in under_way} == under_way


def test_with_few_answers_the_order_stays_random(pool, monkeypatch):
    monkeypatch.setattr(selection, "FEWEST_ANSWERS", 61)
    before = queue(pool)
    reorder(pool)
    assert queue(pool) == before
    assert "stays random until" in pool.manager.page("dashboard/")


def test_each_ordering_scores_a_bounded_sample_and_the_samples_go_round(pool, monkeypatch):
    monkeypatch.setattr(selection, "SAMPLE", 50)
    reorder(pool)
    assert pool.project.papers.exclude(draw=Draw.RANDOM).count() <= 50
    for number in range(4):
        pool.load(puzzles(1, f"new{number}", keeps_its_place))
        let_the_background_work()
    unseen = [p for p in queue(pool) if moves(p.text_hash) and p.draw == Draw.RANDOM]
    assert len(unseen) <= SETTLED
    assert all("hard" in key for key in picks(pool))


def test_a_slow_model_scores_what_time_allows_and_picks_fewer(pool, monkeypatch):
    class Clock:
        now = 0

        def monotonic(self):
            return self.now

    clock, guesses = Clock(), Puzzled.guesses

    def take_a_second(self, text):
        clock.now += 1
        return guesses(self, text)

    monkeypatch.setattr(Puzzled, "guesses", take_a_second)
    monkeypatch.setattr(ordering, "time", clock)
    reorder(pool)
    assert pool.project.papers.exclude(draw=Draw.RANDOM).count() == ordering.SCORING_SECONDS
    assert len(picks(pool)) == ordering.SCORING_SECONDS // ordering.SCORED_FOR_EACH_PICK


def test_it_gives_way_to_a_refit_and_tries_again(pool, monkeypatch):
    reorder(pool)
    before, predict = queue(pool), Puzzled.predict

    def refit_arrives(self, texts):
        pool.project.jobs.create(kind=JobKind.REFIT, foreground=True, state="running")
        return predict(self, texts)

    pool.set(queue_order="diverse")
    tick()
    with monkeypatch.context() as patch:
        patch.setattr(Puzzled, "predict", refit_arrives)
        run_queued_jobs()
    assert (last_ordering().result["gave_way"], queue(pool)) == (True, before)
    Job.objects.get(foreground=True).delete()
    let_the_background_work()
    assert last_ordering().result["gave_way"] is False


def test_a_paper_that_is_leased_during_the_scoring_stays_where_it_was(pool, monkeypatch):
    ranks, choose = dict(pool.project.papers.values_list("key", "rank")), selection.choose
    taken = []

    def workers_go_on(*arguments):
        taken.extend(pool.ann.annotate()["paper"]["id"] for _ in range(6))
        return choose(*arguments)

    monkeypatch.setattr(selection, "choose", workers_go_on)
    pool.set(queue_order="uncertainty")
    tick()
    run_queued_jobs()
    now = dict(pool.project.papers.values_list("key", "rank"))
    assert picks(pool)
    assert [now[key] for key in taken] == [ranks[key] for key in taken]
    assert sorted(now.values()) == sorted(ranks.values())


def test_a_failure_is_shown_and_not_repeated_at_once(pool, monkeypatch):
    monkeypatch.setattr(selection, "choose", lambda *_: 1 / 0)
    reorder(pool)
    failed = last_ordering()
    let_the_background_work()
    assert last_ordering() == failed
    assert "Ordering the queue failed" in pool.manager.page("dashboard/")
    assert pool.ann.next()


def test_a_skipped_pick_is_not_picked_again(pool):
    reorder(pool)
    first = picks(pool)[0]
    while True:
        task = pool.ann.next()
        pool.ann.program.post(
            f"/api/v1/assignments/{task['id']}/skip/", {"reason": "Junk"}, "application/json"
        )
        if task["paper"]["id"] == first:
            break
    assert first not in ordering.waiting_picks(pool.project).values_list("key", flat=True)


def test_suggestions_reach_past_a_head_of_skipped_papers(pool, monkeypatch):
    monkeypatch.setattr(suggesting, "LOW_WATER", 2)
    monkeypatch.setattr(suggesting, "HIGH_WATER", 3)
    pool.set(blind_percent=0)
    for _ in range(5):
        url = f"/api/v1/assignments/{pool.ann.next()['id']}/skip/"
        pool.ann.program.post(url, {"reason": "Junk"}, "application/json")
    Suggestion.objects.all().delete()
    let_the_background_work()
    assert pool.ann.next()["suggestions"]
