"""Runs a job once, however often it is delivered, and records how it ends."""

import logging
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pkgutil import resolve_name
from typing import Any

from django.db import IntegrityError, transaction
from django.db.models import F
from django.utils import timezone

from annotator.errors import Conflict
from annotator.jobs.heartbeat import heartbeat, runner_name
from annotator.jobs.models import Job, JobKind, JobState
from annotator.projects.access import Seat
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress

HANDLERS: dict[str, str] = {
    JobKind.IMPORT: "annotator.papers.importing:run_import",
    JobKind.CRAWL: "annotator.sources.turns:run_turn",
    JobKind.CRAWL_PDFS: "annotator.sources.turns:run_turn",
    JobKind.EXPORT: "annotator.datasets.exporting:run_export",
    JobKind.RELEASE: "annotator.datasets.releases.building:run_release",
    JobKind.SET_ASIDE: "annotator.crowd.setting_aside:run_setting_aside",
    JobKind.SUGGEST: "annotator.learning.suggesting:run_suggesting",
    JobKind.ORDER: "annotator.learning.ordering:run_ordering",
    JobKind.AGREEMENT: "annotator.dashboard.counting:run_census",
    JobKind.CURVE: "annotator.dashboard.curve:run_curve",
    JobKind.ACCEPT: "annotator.review.bulk:run_batch",
    JobKind.CONSENSUS: "annotator.consensus.refitting:run_consensus",
    JobKind.ACCEPTANCE: "annotator.acceptance.training:run_training",
    JobKind.DRAFTS: "annotator.acceptance.draft_job:run_drafts",
    JobKind.SCORE: "annotator.acceptance.scoring:run_scoring",
    JobKind.STAND_INS: "annotator.forecasts.stand_ins:run_training",
    JobKind.HINTS: "annotator.forecasts.planning:run_hinting",
    JobKind.REFIT: "annotator.learning.training:run_training",
    JobKind.TRAIN: "annotator.learning.training:run_training",
}
PROGRESS_SECONDS = 0.5

logger = logging.getLogger(__name__)


class JobLost(Conflict):
    def __init__(self) -> None:
        super().__init__("This job was cancelled, or another took its place.")


class Run:
    """One attempt at a job. Its writes fail once the job is no longer its own."""

    def __init__(self, job: Job, watcher: Progress | None = None) -> None:
        self.job = job
        self._watcher = watcher
        self._reported_at = 0.0

    def progress(self, share: float, step: str) -> None:
        if self._watcher:
            self._watcher(share, step)
        if time.monotonic() - self._reported_at >= PROGRESS_SECONDS:
            self._reported_at = time.monotonic()
            self.record(progress=share, step=step)

    def record(self, **fields: Any) -> None:
        """Call it in the transaction that does the work, so that both happen or neither."""
        job = self.job
        still_ours = Job.objects.filter(
            pk=job.pk, state=JobState.RUNNING, runner=job.runner, attempts=job.attempts
        )
        if not still_ours.update(**fields):
            raise JobLost
        for name, value in fields.items():
            setattr(job, name, value)

    def warn(self, warning: str) -> None:
        result = self.job.result
        self.record(result=result | {"warnings": [*result.get("warnings", ()), warning]})

    def finish(self, **fields: Any) -> None:
        self.record(state=JobState.DONE, progress=1, step="", finished_at=timezone.now(), **fields)

    def fail(self, error: BaseException) -> None:
        message = str(error) if isinstance(error, InvalidInput) else repr(error)
        if isinstance(error, KeyboardInterrupt):
            message = "Interrupted."
        with suppress(JobLost):
            self.record(state=JobState.FAILED, error=message, finished_at=timezone.now())


def run_job(job_id: int) -> None:
    """A handler ends with `run.finish`, or raises."""
    try:
        with transaction.atomic():
            won = Job.objects.filter(pk=job_id, state=JobState.QUEUED).update(
                state=JobState.RUNNING, runner=runner_name(), attempts=F("attempts") + 1
            )
    except IntegrityError:
        return  # The project is running another of this kind; this one is delivered again.
    if not won:
        return
    run = Run(Job.objects.select_related("project").get(pk=job_id))
    try:
        resolve_name(HANDLERS[run.job.kind])(run)
    except Exception as error:
        if not isinstance(error, InvalidInput | JobLost):
            logger.exception("%s failed", run.job)
        run.fail(error)


@contextmanager
def foreground_run(
    seat: Seat, kind: JobKind, watcher: Progress | None = None, **arguments: Any
) -> Iterator[Run]:
    """A job that the caller runs itself. Pages show its progress like any other's."""
    name = f"{runner_name()}:{uuid.uuid4().hex[:8]}"
    with heartbeat(name):
        job = seat.project.jobs.create(
            kind=kind,
            arguments=arguments,
            created_by=seat.user,
            foreground=True,
            state=JobState.RUNNING,
            runner=name,
        )
        run = Run(job, watcher)
        try:
            yield run
        except BaseException as error:
            run.fail(error)
            raise
