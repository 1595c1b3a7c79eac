"""Queues jobs, and sees that each is delivered until a worker takes it."""

import logging
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.jobs.models import ACTIVE, Job, JobKind, JobState, Runner, lane_is_alive, latest_job
from annotator.projects.access import Seat
from annotator.projects.models import Project

REDELIVER_AFTER = timedelta(seconds=4)
# Far longer than the pages wait, since taking a job from a live worker wastes its work.
ABANDON_AFTER = timedelta(seconds=30)
MAX_ATTEMPTS = 3

logger = logging.getLogger(__name__)


def queue_job(seat: Seat, kind: JobKind, **arguments: Any) -> Job:
    job = seat.project.jobs.create(kind=kind, arguments=arguments, created_by=seat.user)
    transaction.on_commit(lambda: _deliver(job))
    return job


def queue_unless_under_way(project: Project, kind: JobKind) -> None:
    """For a job that works off whatever waits. It is nobody's, and only the newest is kept."""

    def is_needed() -> bool:
        last = latest_job(project, kind)
        return last is None or not (last.is_active or last.failed_just_now)

    if is_needed():
        with transaction.atomic():
            project.lock()
            if is_needed():
                project.jobs.filter(kind=kind).delete()
                queue_job(Seat(project), kind)


def cancel_jobs(jobs: QuerySet[Job], **result: Any) -> int:
    """A running job stops at its next report, and nothing that it writes from now on counts."""
    active = jobs.filter(state__in=ACTIVE)
    return active.update(state=JobState.CANCELLED, result=result, finished_at=timezone.now())


def recover_jobs() -> None:
    """Takes back the jobs of dead runners, and sends again those that nobody took."""
    now = timezone.now()
    Runner.objects.filter(seen_at__lt=now - ABANDON_AFTER).delete()
    running = Job.objects.filter(state=JobState.RUNNING)
    _take_back(running.exclude(runner__in=Runner.objects.values("name")))
    waiting = Job.objects.filter(state=JobState.QUEUED, delivered_at__lt=now - REDELIVER_AFTER)
    for job in waiting.order_by("pk"):
        if lane_is_alive(job.lane):
            Job.objects.filter(pk=job.pk).update(delivered_at=now)
            _deliver(job)


@transaction.atomic
def retire_runner(name: str, *, crashed: bool) -> None:
    jobs = Job.objects.filter(state=JobState.RUNNING, runner=name)
    if not crashed:
        jobs.update(attempts=F("attempts") - 1)  # Being stopped is no fault of the job.
    _take_back(jobs)
    Runner.objects.filter(name=name).delete()


def _take_back(jobs: QuerySet[Job]) -> None:
    for job in jobs:
        unchanged = jobs.filter(pk=job.pk, runner=job.runner)
        if job.foreground or job.attempts >= MAX_ATTEMPTS:
            error = "The process that ran this job stopped. It may have run out of memory."
            unchanged.update(state=JobState.FAILED, error=error, finished_at=timezone.now())
        else:
            unchanged.update(state=JobState.QUEUED, runner="", step="")


def _deliver(job: Job) -> None:
    from annotator.jobs.celery import run_job  # Commands that queue nothing start faster.

    try:
        run_job.apply_async((job.pk,), queue=job.lane.value)
    except Exception as error:
        logger.warning("Could not deliver %s, and will try again: %s", job, error)
