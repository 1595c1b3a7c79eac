"""Which version serves, and whose weights stay on disk."""

import shutil
import uuid
from pathlib import Path

from django.db import transaction
from django.utils import timezone

from annotator.jobs.models import TRAININGS, Job, active_jobs
from annotator.learning.models import ModelVersion, PaperScore, models_folder
from annotator.projects.models import Project
from modeling.extractors import QUICK

# Each model's newest. Refits are small and come often, so a rollback needs more of them.
REFITS_KEPT = 10
LONG_RUNS_KEPT = 2
LAST_SERVED_KEPT = 3


def put_in_service(version: ModelVersion, *, pinned: bool = False) -> None:
    """Hold the project's lock."""
    version.project.versions.filter(is_serving=True).update(is_serving=False, pinned_at=None)
    version.is_serving, version.served_at = True, timezone.now()
    version.pinned_at = version.served_at if pinned else None
    version.save()


def listed_versions(project: Project, most: int, before: int | None = None) -> list[ModelVersion]:
    """Refits are many: the newest so many, and older ones that could still serve."""
    versions = project.versions.select_related("base")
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
        versions = list(project.versions.filter(has_files=True))
        kept = _worth_keeping(versions) | {job.arguments.get("base") for job in jobs}
        pruned = [version.pk for version in versions if version.pk not in kept]
        project.versions.filter(pk__in=pruned).update(has_files=False)
        PaperScore.objects.filter(version__in=pruned).delete()
    in_use = {version.folder for version in versions if version.pk in kept}
    for folder in folders:
        if folder not in in_use and not _is_being_written(folder, jobs):
            shutil.rmtree(folder, ignore_errors=True)


def _worth_keeping(newest_first: list[ModelVersion]) -> set[int | None]:
    kept = [version for version in newest_first if version.is_serving]
    for name in {version.name for version in newest_first}:
        of_model = [version for version in newest_first if version.name == name]
        kept += of_model[: REFITS_KEPT if name == QUICK else LONG_RUNS_KEPT]
    served = sorted((v.served_at, v.pk, v) for v in newest_first if v.served_at)
    kept += [version for *_, version in served[-LAST_SERVED_KEPT:]]
    return {pk for version in kept for pk in (version.pk, version.base_id)}


def _is_being_written(folder: Path, jobs: list[Job]) -> bool:
    return any(folder.name.startswith(f"{job.pk}-") for job in jobs)
