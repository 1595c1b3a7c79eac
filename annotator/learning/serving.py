"""Which version serves, and whose weights stay on disk."""

import shutil
import uuid
from pathlib import Path

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.jobs.models import TRAININGS, Job, active_jobs
from annotator.learning.models import AnyVersion, ModelVersion, PaperScore, Version, models_folder
from annotator.projects.models import Project
from modeling.extractors import QUICK

# Each model's newest. Refits are small and come often, so a rollback needs more of them.
REFITS_KEPT = 10
LONG_RUNS_KEPT = 2
LAST_SERVED_KEPT = 3


def put_in_service(version: Version, *, pinned: bool = False) -> None:
    """Hold the project's lock."""
    version.of(version.project).filter(is_serving=True).update(is_serving=False, pinned_at=None)
    version.is_serving, version.served_at = True, timezone.now()
    version.pinned_at = version.served_at if pinned else None
    version.save()


def listed_versions(
    versions: QuerySet[AnyVersion], most: int, before: int | None = None
) -> list[AnyVersion]:
    """Refits are many: the newest so many, and older ones that could still serve."""
    if before:
        versions = versions.filter(number__lt=before)
    listed = {*versions[:most], *versions.filter(has_files=True)}
    return sorted(listed, key=lambda version: -version.number)


def new_folder_name(job: Job) -> str:
    """Names its job, so that pruning can tell a folder being written from one left behind."""
    return f"{job.pk}-{uuid.uuid4().hex}"


def prune_weights(project: Project) -> None:
    """Also clears away whatever a training that was stopped had half written."""
    # Listed first: a folder that appears later may belong to a job that is not seen below.
    folders = list(models_folder(project.pk).glob("*"))
    with transaction.atomic():
        project.lock()
        jobs = list(active_jobs(project, *TRAININGS))
        in_use = {
            version.folder
            for kind in Version.__subclasses__()
            for version in _prune(kind.of(project).filter(has_files=True), jobs)
        }
        PaperScore.objects.filter(version__project=project, version__has_files=False).delete()
    for folder in folders:
        if folder not in in_use and not _is_being_written(folder, jobs):
            shutil.rmtree(folder, ignore_errors=True)


def _prune(versions: QuerySet[Version], jobs: list[Job]) -> list[Version]:
    """Gives those that keep their weights."""
    kept = _worth_keeping(list(versions))
    ids: set[int | None] = {version.pk for version in kept}
    if versions.model is ModelVersion:  # A refit needs the transformer beneath it.
        ids.update(version.base_id for version in kept if isinstance(version, ModelVersion))
        ids.update(job.arguments.get("base") for job in jobs)
    versions.exclude(pk__in=ids - {None}).update(has_files=False)
    return list(versions.all())


def _worth_keeping(newest_first: list[Version]) -> list[Version]:
    kept = [version for version in newest_first if version.is_serving]
    for name in {version.name for version in newest_first}:
        of_model = [version for version in newest_first if version.name == name]
        kept += of_model[: REFITS_KEPT if name == QUICK else LONG_RUNS_KEPT]
    served = sorted((v.served_at, v.pk, v) for v in newest_first if v.served_at)
    return kept + [version for *_, version in served[-LAST_SERVED_KEPT:]]


def _is_being_written(folder: Path, jobs: list[Job]) -> bool:
    return any(folder.name.startswith(f"{job.pk}-") for job in jobs)
