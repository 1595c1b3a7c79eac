"""Decides when to train, trains, and puts the new version in service."""

import shutil
import time
import uuid
from typing import Any

from django.db import transaction
from django.db.models import Max
from django.utils import timezone

from annotator.annotation.models import BestAnswer
from annotator.jobs.models import ACTIVE, Job, JobKind, JobState, latest_job
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import Run, foreground_run
from annotator.learning.examples import labelled_examples
from annotator.learning.models import ModelVersion, models_folder, serving_version
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from modeling.errors import InvalidInput
from modeling.extractors import DEFAULT_EXTRACTOR, check_extractor_name, extractor_class
from modeling.extractors.base import Progress
from modeling.metrics import score_predictions

SEED = 0
VERSIONS_KEPT_ON_DISK = 3
# A large project would otherwise train without pause, for gains too small to measure.
GROWTH_WORTH_TRAINING = 0.05


def answers_until_training(project: Project) -> int | None:
    """None if automatic training is off. A failed training also waits for new answers."""
    if not project.retrain_after:
        return None
    last, version = latest_job(project, JobKind.TRAIN), serving_version(project)
    grown = int(version.answers * GROWTH_WORTH_TRAINING) if version else 0
    needed = max(project.retrain_after, grown)
    seen = last.arguments["through"] if last else 0
    return needed - BestAnswer.objects.filter(project=project, pk__gt=seen)[:needed].count()


def train_if_due(project: Project) -> None:
    busy = project.jobs.filter(kind__in=(JobKind.TRAIN, JobKind.IMPORT), state__in=ACTIVE)
    if answers_until_training(project) == 0 and not busy.exists():
        queue_training(Seat(project))


@transaction.atomic
def queue_training(seat: Seat, name: str | None = None) -> Job:
    """Gives the job under way, if there is one."""
    arguments = _arguments(seat, name)
    seat.project.lock()
    under_way = seat.project.jobs.filter(kind=JobKind.TRAIN, state__in=ACTIVE).first()
    return under_way or queue_job(seat, JobKind.TRAIN, **arguments)


def train_now(seat: Seat, name: str | None, watcher: Progress) -> ModelVersion:
    """Takes the place of any training under way, which could only know less."""
    with foreground_run(seat, JobKind.TRAIN, watcher, **_arguments(seat, name)) as run:
        seat.project.jobs.filter(kind=JobKind.TRAIN, state__in=ACTIVE).exclude(
            pk=run.job.pk
        ).update(state=JobState.CANCELLED, finished_at=timezone.now())
        return run_training(run)


def run_training(run: Run) -> ModelVersion:
    project, name = run.job.project, run.job.arguments["model"]
    run.record(step="Reading the answers", arguments=_arguments(Seat(project), name))
    training, held_out = labelled_examples(project)
    started = time.monotonic()
    extractor = extractor_class(name).train(
        training, project.questionnaire, seed=SEED, progress=run.progress
    )
    version = ModelVersion(
        project=project,
        name=name,
        folder_name=uuid.uuid4().hex,
        seed=SEED,
        papers=len(training),
        answers=sum(len(example.labels.answers) for example in training),
        seconds=time.monotonic() - started,
    )
    run.record(step="Scoring on held-out papers")
    version.scores = score_predictions(held_out, extractor.predict([e.text for e in held_out]))
    version.folder.mkdir(parents=True)
    extractor.save(version.folder)
    _put_in_service(version, run)
    _prune_files(project)
    return version


def _arguments(seat: Seat, name: str | None) -> dict[str, Any]:
    seat.require(Role.MANAGER)
    name = name or DEFAULT_EXTRACTOR
    check_extractor_name(name)
    newest = BestAnswer.objects.filter(project=seat.project).aggregate(id=Max("pk"))["id"]
    if newest is None:
        raise InvalidInput("There are no answers to learn from. Annotate or import some first.")
    return {"model": name, "through": newest}


@transaction.atomic
def _put_in_service(version: ModelVersion, run: Run) -> None:
    project = version.project
    project.lock()
    newest = project.versions.first()
    version.number, version.is_serving = newest.number + 1 if newest else 1, True
    project.versions.update(is_serving=False)
    version.save()
    run.finish(result={"version": version.number})


def _prune_files(project: Project) -> None:
    """Also clears away whatever a training that was stopped had half written."""
    kept = {version.folder for version in project.versions.all()[:VERSIONS_KEPT_ON_DISK]}
    for folder in set(models_folder(project.pk).iterdir()) - kept:
        shutil.rmtree(folder, ignore_errors=True)
