"""What a manager can ask for: a training, its end, and which version serves."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.http import Http404

from annotator.errors import Conflict
from annotator.jobs.models import TRAININGS, Job, JobKind, JobState, active_jobs, visible_jobs
from annotator.jobs.queueing import cancel_jobs
from annotator.jobs.running import Run, foreground_run
from annotator.learning.examples import answers_in_use
from annotator.learning.models import AnyVersion, ModelVersion, Pretrained
from annotator.learning.planning import SUPERSEDED, best_model
from annotator.learning.pretrained import configured
from annotator.learning.recipes import SEED, Recipe, refit_recipe
from annotator.learning.serving import put_in_service
from annotator.learning.training import run_training
from annotator.projects.access import Seat
from annotator.projects.models import Role
from modeling.errors import InvalidInput
from modeling.extractors import QUICK, TRANSFORMER, check_extractor_name
from modeling.extractors.base import Progress

MAX_SEED = 2**31 - 1


@transaction.atomic
def queue_training(seat: Seat, name: str | None = None) -> Job:
    """Gives the job under way if that does the same. A refit takes the place of an older one."""
    project = seat.project
    project.lock()
    recipe = _recipe(seat, name)
    under_way = active_jobs(project, recipe.kind)
    if job := under_way.last():
        if recipe.kind != JobKind.REFIT:
            return same_training(job, recipe.model)
        if job.arguments == recipe.arguments(project):
            return job
        cancel_jobs(under_way, **{SUPERSEDED: True})
    return recipe.queue(seat)


def train_now(
    seat: Seat, name: str | None, watcher: Progress, *, encoder: str = "", seed: int = SEED
) -> tuple[ModelVersion, Job]:
    recipe = _recipe(seat, name, encoder, seed)
    arguments = recipe.arguments(seat.project)
    with training_in_place_of_others(seat, recipe.kind, watcher, arguments) as run:
        return run_training(run), run.job


def same_training(under_way: Job, model: str) -> Job:
    if under_way.arguments["model"] != model:
        raise Conflict(f"{under_way.arguments['model']} is training. Wait for it, or cancel it.")
    return under_way


@contextmanager
def training_in_place_of_others(
    seat: Seat, kind: JobKind, watcher: Progress, arguments: dict[str, Any]
) -> Iterator[Run]:
    """In the foreground. One of its kind that is under way could only know less."""
    with foreground_run(seat, kind, watcher, **arguments) as run:
        others = active_jobs(seat.project, kind).filter(pk__lt=run.job.pk)
        cancel_jobs(others, **{SUPERSEDED: True})
        yield run


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InvalidInput(f"The seed must be between 0 and {MAX_SEED}.")


def cancel_training(seat: Seat, job_id: int) -> Job:
    """Cancelling twice is harmless."""
    seat.require(Role.MANAGER)
    named = visible_jobs(seat.project).filter(pk=job_id)
    cancel_jobs(named.filter(kind__in=TRAININGS))
    if (job := named.first()) is None:
        raise Http404("No such job in this project.")
    if job.kind not in TRAININGS:
        raise InvalidInput("Only a training can be cancelled.")
    if job.state != JobState.CANCELLED:
        raise Conflict("This training has already ended.")
    return job


@transaction.atomic
def pin_version(seat: Seat, kind: type[AnyVersion], number: int) -> AnyVersion:
    """Puts a version in service, where nothing that trains by itself can replace it."""
    version = _lock_version(seat, kind, number)
    if not (version.has_files and version.folder.is_dir()):
        raise Conflict(f"The weights of version {number} have been pruned. Choose a later one.")
    put_in_service(version, pinned=True)
    return version


@transaction.atomic
def unpin_version(seat: Seat, kind: type[AnyVersion], number: int) -> AnyVersion:
    """It goes on serving until a new version does no worse."""
    version = _lock_version(seat, kind, number)
    version.pinned_at = None
    version.save(update_fields=["pinned_at"])
    return version


def _lock_version(seat: Seat, kind: type[AnyVersion], number: int) -> AnyVersion:
    seat.require(Role.MANAGER)
    seat.project.lock()
    if version := kind.of(seat.project).filter(number=number).first():
        return version
    raise Http404("No such version in this project.")


def _recipe(seat: Seat, name: str | None, encoder: str = "", seed: int = SEED) -> Recipe:
    """The quick learner by name stands alone, so that it is sure to be quick."""
    seat.require(Role.MANAGER)
    project = seat.project
    check_seed(seed)
    answers = answers_in_use(project)
    if name or encoder:
        recipe = Recipe(name or TRANSFORMER, encoder=encoder)
        check_extractor_name(recipe.model)
    elif (best := best_model(project, answers)) == QUICK:
        recipe = refit_recipe(project)
    else:
        recipe = Recipe(best, or_quick=True)
    if encoder and recipe.model != TRANSFORMER:
        raise InvalidInput(f"Only {TRANSFORMER} takes an encoder, and {recipe.model} does not.")
    if recipe.model == TRANSFORMER and not (encoder or configured(Pretrained.ENCODER)):
        raise InvalidInput("The transformer is turned off, as PAPERLIGHT_ENCODER is empty.")
    if recipe.model != QUICK and not answers:
        raise InvalidInput(
            f"{recipe.model} has no answers to learn from. Annotate or import some first,"
            f" or train {QUICK}, which needs none."
        )
    return replace(recipe, seed=seed, by_hand=True)
