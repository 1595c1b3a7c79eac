"""What trains by itself, and when. The scheduler asks every few seconds, so each check is cheap."""

import math
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotation.models import BestAnswer
from annotator.jobs.models import ARRIVALS, Job, JobKind, JobState, active_jobs, latest_job
from annotator.jobs.queueing import cancel_jobs
from annotator.learning.models import ModelVersion, Pretrained, Version
from annotator.learning.pretrained import configured, find_outage, usable
from annotator.learning.recipes import Recipe, refit_recipe
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.extractors import ANSWERS_FOR_A_TRANSFORMER, QUICK, TRANSFORMER

# Long runs wait for this many times the answers of the last, as less would gain too little.
GROWTH_FOR_A_TRANSFORMER = 1.5
GROWTH_FOR_OTHER_MODELS = 1.05
# A busy project refits at most half of the time, which leaves room for its suggestions.
REST_PER_SECOND_TRAINED = 1
# In the result of a job that never got its chance, and so does not put off the next.
UNAVAILABLE, SUPERSEDED = "unavailable", "superseded"


def trains_by_itself(project: Project, kind: type[Version] = ModelVersion) -> bool:
    pinned = kind.of(project).filter(is_serving=True, pinned_at__isnull=False)
    return bool(project.retrain_after) and not pinned.exists()


def last_attempt(trainings: QuerySet[Job]) -> Job | None:
    return trainings.exclude(result__has_any_keys=[UNAVAILABLE, SUPERSEDED]).order_by("-pk").first()


def refits(project: Project) -> bool:
    return project.model_name in ("", QUICK, TRANSFORMER)


def long_model(project: Project) -> str:
    """The model that trains by itself in the long lane. Empty if there is none."""
    name = project.model_name or TRANSFORMER
    is_off = name == QUICK or (name == TRANSFORMER and not configured(Pretrained.ENCODER))
    return "" if is_off else name


def best_model(project: Project, answers: int) -> str:
    name = long_model(project)
    return name if name and answers >= _fewest_answers(project) else QUICK


def train_if_due(project: Project) -> None:
    if not _due(project):
        return
    with transaction.atomic():
        project.lock()
        for recipe in _due(project):
            recipe.queue(Seat(project))


def answers_until_refit(project: Project) -> int:
    """New, changed or newly validated. A failed or cancelled refit also waits for them."""
    last = _last_look(project)
    if last is None or last.arguments.get("questionnaire") != project.questionnaire.revision:
        return 0
    return _still_to_come(project, last, project.retrain_after)


def answers_until_long_run(project: Project) -> int:
    name = long_model(project)
    last = last_attempt(project.jobs.filter(kind=JobKind.TRAIN, arguments__model=name))
    before = last.arguments.get("answers", 0) if last else 0
    if name != TRANSFORMER:
        if last and last.arguments.get("questionnaire") != project.questionnaire.revision:
            return 0
        grown = int(before * GROWTH_FOR_OTHER_MODELS) - before
        return _still_to_come(project, last, max(project.retrain_after, grown))
    wanted = max(_fewest_answers(project), math.ceil(before * GROWTH_FOR_A_TRANSFORMER))
    # Each refit has counted the answers, which in a large project is too slow to do here.
    counted = _last_look(project)
    return max(0, wanted - (counted.arguments.get("answers", 0) if counted else 0))


def follow_transformer(version: ModelVersion, job: Job) -> None:
    """Call it under the project's lock, once a new transformer has been judged.

    One that lost may only have lacked the latest answers, so it too gets a refit with them.
    """
    project = version.project
    if version.is_serving:  # A refit on the old base would put that back in service.
        under_way = active_jobs(project, JobKind.REFIT)
        outdated = [refit.pk for refit in under_way if not Recipe.of(refit).asks_for_quick_alone]
        cancel_jobs(under_way.filter(pk__in=outdated), **{SUPERSEDED: True})
    is_behind = (
        version.questionnaire_hash != project.questionnaire.revision
        or _still_to_come(project, job, 1) == 0
    )
    if is_behind and trains_by_itself(project) and long_model(project) == TRANSFORMER:
        Recipe(QUICK, base=version.pk).queue(Seat(project))


@transaction.atomic
def replace_unloadable(project: Project) -> None:
    project.lock()
    if trains_by_itself(project) and refits(project) and not active_jobs(project, JobKind.REFIT):
        refit_recipe(project).queue(Seat(project))


@transaction.atomic
def unlearn(project: Project) -> None:
    """Answers that leave the training set count as nothing new, so no refit would follow."""
    project.lock()
    waiting = active_jobs(project, JobKind.REFIT).filter(state=JobState.QUEUED)
    has_trained = project.jobs.filter(kind__in=(JobKind.REFIT, JobKind.TRAIN)).exists()
    if has_trained and trains_by_itself(project) and refits(project) and not waiting:
        refit_recipe(project).queue(Seat(project))


def _due(project: Project) -> list[Recipe]:
    if not trains_by_itself(project):
        return []
    busy = active_jobs(project, *ARRIVALS, JobKind.REFIT, JobKind.TRAIN)
    kinds = set(busy.order_by().values_list("kind", flat=True))
    if kinds.intersection(ARRIVALS) or not project.papers.exists():
        return []
    recipes = []
    if JobKind.REFIT not in kinds and refits(project) and _refit_is_due(project):
        recipes.append(refit_recipe(project))
    if JobKind.TRAIN not in kinds and _long_run_is_due(project):
        recipes.append(Recipe(long_model(project)))
    return recipes


def _refit_is_due(project: Project) -> bool:
    if answers_until_refit(project) == 0:
        return _has_rested(latest_job(project, JobKind.REFIT))
    outage = find_outage(project, Pretrained.READER)
    if outage is None or not outage.is_worth_retrying:
        return False
    last = latest_job(project, JobKind.REFIT)
    return last is None or timezone.now() - last.created_at > outage.PAUSE


def _has_rested(last: Job | None) -> bool:
    if last is None or last.finished_at is None:
        return True
    rest = timedelta(seconds=REST_PER_SECOND_TRAINED * last.result.get("seconds", 0))
    return timezone.now() - last.finished_at >= rest


def _long_run_is_due(project: Project) -> bool:
    name = long_model(project)
    if not name or answers_until_long_run(project):
        return False
    return name != TRANSFORMER or bool(usable(project, Pretrained.ENCODER))


def _fewest_answers(project: Project) -> int:
    """A manager who names a model need not wait until it is likely to pay."""
    return 1 if project.model_name else ANSWERS_FOR_A_TRANSFORMER


def _last_look(project: Project) -> Job | None:
    """The last refit, or a long run that began later and has finished."""
    finished = project.jobs.filter(kind=JobKind.TRAIN, state=JobState.DONE).order_by("-pk").first()
    jobs = filter(None, (latest_job(project, JobKind.REFIT), finished))
    return max(jobs, key=lambda job: job.pk, default=None)


def _still_to_come(project: Project, since: Job | None, wanted: int) -> int:
    seen = since.arguments["through"] if since else 0
    return wanted - BestAnswer.objects.filter(project=project, pk__gt=seen)[:wanted].count()
