"""Trainings that a manager or an operator asks for. Only the operator may name an encoder."""

from typing import Any

from django.db import transaction

from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.planning import decisions_so_far, training_arguments
from annotator.acceptance.training import run_training
from annotator.jobs.models import Job, JobKind, active_jobs
from annotator.jobs.queueing import queue_job
from annotator.learning.actions import check_seed, same_training, training_in_place_of_others
from annotator.learning.models import Pretrained
from annotator.learning.pretrained import configured
from annotator.learning.recipes import SEED
from annotator.projects.access import Seat
from annotator.projects.models import Role
from modeling.acceptance import LEXICAL, check_model_name
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress


@transaction.atomic
def queue_training(seat: Seat, name: str | None = None) -> Job:
    """Gives the job under way if that trains the same model."""
    seat.project.lock()
    arguments = _arguments(seat, name or "")
    if job := active_jobs(seat.project, JobKind.ACCEPTANCE).last():
        return same_training(job, arguments["model"])
    return queue_job(seat, JobKind.ACCEPTANCE, **arguments)


def train_now(
    seat: Seat, name: str | None, watcher: Progress, *, encoder: str = "", seed: int = SEED
) -> AcceptanceVersion:
    arguments = _arguments(seat, name or "", encoder, seed)
    with training_in_place_of_others(seat, JobKind.ACCEPTANCE, watcher, arguments) as run:
        return run_training(run)


def _arguments(seat: Seat, name: str, encoder: str = "", seed: int = SEED) -> dict[str, Any]:
    seat.require(Role.MANAGER)
    check_seed(seed)
    if name:
        check_model_name(name)
    if name == LEXICAL and encoder:
        raise InvalidInput(f"{LEXICAL} takes no encoder.")
    if name not in ("", LEXICAL) and not (encoder or configured(Pretrained.MHM_ENCODER)):
        raise InvalidInput(
            f"{name} needs an encoder, and this server has none. Set PAPERLIGHT_MHM_ENCODER."
        )
    if not decisions_so_far(seat.project):
        raise InvalidInput(
            "No paper here is accepted or rejected, so there is nothing to learn from."
            " Crawl OpenReview, or import papers that have a decision."
        )
    return training_arguments(seat.project, name, encoder=encoder, seed=seed, by_hand=True)
