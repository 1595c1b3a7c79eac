"""Where exports and releases are stored, and for how long."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from tempfile import TemporaryFile
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.utils import timezone

from annotator.jobs.models import JobKind, JobState, active_jobs
from annotator.projects.models import Project

EXPORTS, RELEASES = "exports", "releases"
EXPORTS_KEPT = 10
EXPORT_DAYS = 7


def scratch_file() -> IO[bytes]:
    """It has no name, so a crash leaves nothing. The system's folder for them may be memory."""
    return TemporaryFile(dir=settings.DATA_FOLDER)


@contextmanager
def storing(kind: str, project: Project, name: str, content: IO[bytes]) -> Iterator[str]:
    """Never overwrites: it gives the name that was free. The file goes if the block fails."""
    stored = default_storage.save(f"{kind}/{project.pk}/{name}", File(content))
    try:
        yield stored
    except BaseException:
        default_storage.delete(stored)
        raise


def prune_exports(project: Project) -> None:
    """A file's name starts with its job's number. One that came after the listing is safe."""
    if not (stored := _stored(EXPORTS, project.pk)):
        return
    writing = {str(pk) for pk in active_jobs(project, JobKind.EXPORT).values_list("pk", flat=True)}
    recent = project.jobs.filter(
        kind=JobKind.EXPORT,
        state=JobState.DONE,
        finished_at__gt=timezone.now() - timedelta(days=EXPORT_DAYS),
    )
    kept = {job.result["file"] for job in recent.order_by("-pk")[:EXPORTS_KEPT]}
    for name in stored:
        if name not in kept and re.split("[/_]", name)[2] not in writing:
            default_storage.delete(name)


def delete_files(project_id: int) -> None:
    for kind in (EXPORTS, RELEASES):
        for name in _stored(kind, project_id):
            default_storage.delete(name)


def _stored(kind: str, project_id: int) -> list[str]:
    folder = f"{kind}/{project_id}"
    with suppress(FileNotFoundError):
        return [f"{folder}/{name}" for name in default_storage.listdir(folder)[1]]
    return []
