"""Jobs whose result lives in their row, and is shown until the next one is done."""

from typing import Any

from django.db import transaction

from annotator.jobs.models import Job, JobKind, JobState, active_jobs
from annotator.jobs.queueing import queue_job
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role


@transaction.atomic
def queue_measurement(seat: Seat, kind: JobKind, **arguments: Any) -> Job:
    """Gives the job under way, if there is one."""
    seat.require(Role.MANAGER)
    project = seat.project
    project.lock()
    if active := active_jobs(project, kind).first():
        return active
    shown = latest_measurement(project, kind)
    project.jobs.filter(kind=kind).exclude(pk=shown.pk if shown else 0).delete()
    return queue_job(seat, kind, **arguments)


def latest_measurement(project: Project, kind: JobKind) -> Job | None:
    return project.jobs.filter(kind=kind, state=JobState.DONE).order_by("-pk").first()
