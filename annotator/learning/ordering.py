"""Scores a sample of the pool in the background, and moves the best papers up the queue."""

import time
from collections.abc import Iterator
from datetime import timedelta
from itertools import chain, islice
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils import timezone

from annotator.annotation.leasing import never_skipped
from annotator.jobs.models import ACTIVE, Job, JobKind, JobState, latest_job
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import Run
from annotator.learning.models import ModelVersion, serving_version
from annotator.learning.predicting import load_extractor
from annotator.papers.models import Draw, Paper, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling import selection
from modeling.selection import Candidate, Strategy

# Between two orderings, so that a run of quick refits does not keep the lane busy.
REST = timedelta(seconds=30)
REST_AFTER_FAILURE = timedelta(minutes=5)
SCORING_SECONDS = 20
# Workers wait for these, and nobody for an ordering, so it gives way after the batch under way.
URGENT = (JobKind.SUGGEST, JobKind.REFIT)
BATCH_SECONDS = 1
LARGEST_BATCH = 256
# A slow model scores few papers, and picking all of those would be no choice.
SCORED_FOR_EACH_PICK = 4


class _Plan(NamedTuple):
    head: list[int]  # The papers whose places are given away, in the order of the queue.
    picks: list[int]  # Those that take them.
    weighed: list[int]  # Those that can no longer count as drawn at random.
    last_seen: str  # The hash after which the next sample starts.
    gave_way: bool = False


def order_if_due(project: Project) -> None:
    if _arguments_if_due(project) is None:
        return
    with transaction.atomic():
        project.lock()
        if arguments := _arguments_if_due(project):
            project.jobs.filter(kind=JobKind.ORDER).delete()  # Only the newest is ever read.
            queue_job(Seat(project), JobKind.ORDER, **arguments)


def run_ordering(run: Run) -> None:
    project, after = run.job.project, run.job.arguments["after"]
    version = version_that_orders(project)
    run.record(arguments=_basis(project, version) | {"after": after})
    plan = _plan_picks(run, version, after) if version else _plan_shuffle(project, after)
    with transaction.atomic():
        project.lock()
        placed = _rearrange(project, plan)
        if version:
            Paper.objects.filter(pk__in=placed).update(draw=Draw.PICKED)
        waiting = waiting_picks(project).count()
        run.finish(result={"waiting": waiting, "after": plan.last_seen, "gave_way": plan.gave_way})


def waiting_picks(project: Project) -> QuerySet[Paper]:
    return _untouched(project).filter(draw=Draw.PICKED)


def version_that_orders(project: Project) -> ModelVersion | None:
    """None while the order is random, by choice or for want of answers."""
    version = serving_version(project) if project.queue_order != Strategy.RANDOM else None
    return version if version and version.answers >= selection.FEWEST_ANSWERS else None


def _arguments_if_due(project: Project) -> dict[str, Any] | None:
    last, version = latest_job(project, JobKind.ORDER), version_that_orders(project)
    if (last is None and version is None) or (last and last.is_active):
        return None
    basis = _basis(project, version)
    if last and not _is_out_of_date(last, basis, project):
        return None
    if project.jobs.filter(kind__in=(*URGENT, JobKind.IMPORT), state__in=ACTIVE).exists():
        return None
    return basis | {"after": (last.arguments | last.result)["after"] if last else ""}


def _basis(project: Project, version: ModelVersion | None) -> dict[str, Any]:
    """When any of this changes, the order is out of date."""
    return {
        "strategy": project.queue_order if version else Strategy.RANDOM.value,
        "version": version and version.pk,
        "newest_paper": version and project.papers.aggregate(pk=Max("pk"))["pk"],
    }


def _is_out_of_date(last: Job, basis: dict[str, Any], project: Project) -> bool:
    if last.arguments["strategy"] != basis["strategy"]:
        return True
    rested = timezone.now() - (last.finished_at or last.created_at)
    if last.state != JobState.DONE:
        return rested >= REST_AFTER_FAILURE
    return rested >= REST and (
        last.result["gave_way"]
        or any(last.arguments[name] != value for name, value in basis.items())
        or waiting_picks(project).count() * 2 < last.result["waiting"]
    )


def _plan_picks(run: Run, version: ModelVersion, after: str) -> _Plan:
    project = run.job.project
    first = dict(_movable(project, "rank", selection.SETTLED_HEAD + selection.PICKS))
    settled, head = selection.split_head(list(first))
    sample = _sample(project, after, selection.SAMPLE)
    # The earlier picks compete again, so that the best of several samples add up.
    earlier = list(waiting_picks(project).exclude(pk__in=settled).values_list("pk", flat=True))
    wanted = [pk for pk in dict.fromkeys([*earlier, *sample]) if pk not in settled]
    candidates, gave_way = _score(run, version, wanted)
    scored, count = wanted[: len(candidates)], len(head)
    if len(scored) < len(wanted):
        count = min(count, len(scored) // SCORED_FOR_EACH_PICK)
    if gave_way and count < len(earlier):
        return _Plan([], [], [], after, gave_way)
    best = selection.choose(Strategy(project.queue_order), candidates, count, project.questionnaire)
    last_seen = next((sample[pk] for pk in reversed(scored) if pk in sample), after)
    return _Plan(head, [scored[index] for index in best], earlier + scored, last_seen, gave_way)


def _plan_shuffle(project: Project, after: str) -> _Plan:
    """Sends the picks back into the pool, in exchange for as many papers drawn at random."""
    picked = [pk for _, pk in sorted(waiting_picks(project).values_list("rank", "pk"))]
    return _Plan(picked, list(_sample(project, after, len(picked))), picked, after)


def _untouched(project: Project) -> QuerySet[Paper]:
    """A paper that is under way never moves, so it gets its other workers as soon as before."""
    unclaimed = project.papers.filter(
        free_slots__gt=0, free_slots__gte=project.annotations_per_paper
    )
    # Put as an exclusion, or SQLite would take the index of states and sort the whole pool.
    new = unclaimed.exclude(state__in=set(PaperState.values) - {PaperState.NEW})
    # Junk is both puzzling and skipped, and would otherwise fill the picks for good.
    return never_skipped(new)


def _movable(project: Project, order: str, most: int, **where: str) -> Iterator[tuple[int, str]]:
    """The id and hash of each. Twice as many are read, since about a fifth keep their places."""
    rows = _untouched(project).filter(**where).order_by(order).values_list("pk", "text_hash")
    read = rows[: 2 * most + selection.PICKS]
    return islice((row for row in read if not selection.keeps_its_place(row[1])), most)


def _sample(project: Project, after: str, size: int) -> dict[int, str]:
    """Going round the pool by hash is as good as random, and misses no paper."""
    rest = _movable(project, "text_hash", size, text_hash__gt=after)
    from_the_start = _movable(project, "text_hash", size, text_hash__lte=after)
    return dict(islice(chain(rest, from_the_start), size))


def _score(run: Run, version: ModelVersion, wanted: list[int]) -> tuple[list[Candidate], bool]:
    """Scores as many of `wanted` as time allows, and says whether it stopped for another job."""
    extractor = load_extractor(version)
    candidates: list[Candidate] = []
    started, spent, batch = time.monotonic(), 0.0, 1
    while len(candidates) < len(wanted) and spent < SCORING_SECONDS:
        if run.job.project.jobs.filter(kind__in=URGENT, state__in=ACTIVE).exists():
            return candidates, True
        run.progress(len(candidates) / len(wanted), "Scoring papers")
        ids = wanted[len(candidates) : len(candidates) + batch]
        abstracts = dict(Paper.objects.filter(pk__in=ids).values_list("pk", "abstract"))
        texts = [abstracts[pk] for pk in ids]
        candidates += map(Candidate, texts, extractor.predict(texts))
        spent = max(time.monotonic() - started, 1e-6)
        affordable = int(BATCH_SECONDS * len(candidates) / spent)
        batch = max(1, min(affordable, 4 * batch, LARGEST_BATCH))
    return candidates, False


def _rearrange(project: Project, plan: _Plan) -> list[int]:
    """Gives the picks that it placed. Papers that were leased meanwhile are left out."""
    involved = _untouched(project).filter(pk__in={*plan.head, *plan.picks, *plan.weighed})
    locked = involved.select_for_update(no_key=True, skip_locked=True)
    ranks = dict(locked.values_list("pk", "rank"))
    head = [pk for pk in plan.head if pk in ranks]
    picks = [pk for pk in plan.picks if pk in ranks][: len(head)]
    moved = [Paper(pk=pk, rank=ranks[other]) for pk, other in selection.swaps(head, picks).items()]
    Paper.objects.bulk_update(moved, ["rank"])
    weighed = Paper.objects.filter(pk__in=ranks.keys() & plan.weighed)
    weighed.exclude(draw=Draw.PASSED_OVER).update(draw=Draw.PASSED_OVER)
    return picks
