"""When the acceptance model trains by itself. It is asked often, so no check reads papers."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator.acceptance.models import AcceptanceVersion, Tally
from annotator.jobs.models import ARRIVALS, Job, JobKind, active_jobs
from annotator.jobs.queueing import queue_job
from annotator.learning.models import Outage, Pretrained
from annotator.learning.planning import GROWTH_FOR_OTHER_MODELS, last_attempt, trains_by_itself
from annotator.learning.pretrained import configured
from annotator.learning.recipes import SEED
from annotator.projects.access import Seat
from annotator.projects.models import Project
from annotator.sources.models import UNDER_WAY
from modeling.acceptance import best_model

FEWEST_DECISIONS = 20
# An import of several files is several jobs, with a moment between them.
QUIET = timedelta(seconds=5)


def training_arguments(
    project: Project, name: str = "", *, encoder: str = "", seed: int = SEED, by_hand: bool = False
) -> dict[str, Any]:
    return {
        "model": name or best_model(encoder or configured(Pretrained.MHM_ENCODER)),
        "is_named": bool(name),  # Otherwise a model that needs no encoder will do.
        "encoder": encoder,  # In place of the installation's.
        "seed": seed,
        "by_hand": by_hand,
        "through": decisions_so_far(project),  # The next training is due from there.
    }


def decisions_so_far(project: Project) -> int:
    tally = Tally.objects.filter(project=project).first()
    return tally.decisions if tally else 0


def decisions_until_training(project: Project) -> int:
    """New or changed. A failed or cancelled training also waits for them."""
    return _still_to_come(project, _last(project), decisions_so_far(project))


def is_arriving(project: Project) -> bool:
    """Also between a crawl's turns, until only PDFs are left. Those can take weeks."""
    listing = project.crawls.filter(state__in=UNDER_WAY).exclude(job__kind=JobKind.CRAWL_PDFS)
    return active_jobs(project, *ARRIVALS).exists() or listing.exists()


def acceptance_if_due(project: Project) -> None:
    if not _is_due(project):
        return
    with transaction.atomic():
        project.lock()
        if _is_due(project):
            queue_job(Seat(project), JobKind.ACCEPTANCE, **training_arguments(project))


def _is_due(project: Project) -> bool:
    if not project.retrain_after:
        return False
    now = timezone.now()
    tally = Tally.objects.filter(project=project, changed_at__lte=now - QUIET).first()
    if tally is None:
        return False
    last = _last(project)
    if _still_to_come(project, last, tally.decisions):
        unloadable = project.acceptance_versions.filter(is_serving=True).exclude(load_error="")
        if last is None or now - last.created_at < Outage.PAUSE or not unloadable.exists():
            return False
    is_busy = active_jobs(project, JobKind.ACCEPTANCE).exists() or is_arriving(project)
    return not is_busy and trains_by_itself(project, AcceptanceVersion)


def _last(project: Project) -> Job | None:
    return last_attempt(project.jobs.filter(kind=JobKind.ACCEPTANCE))


def _still_to_come(project: Project, last: Job | None, decisions: int) -> int:
    if last is None:
        return max(0, FEWEST_DECISIONS - decisions)
    grown = int(last.arguments.get("papers", 0) * (GROWTH_FOR_OTHER_MODELS - 1))
    return max(0, int(last.arguments["through"]) + max(project.retrain_after, grown) - decisions)
