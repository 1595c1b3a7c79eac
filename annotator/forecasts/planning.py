"""Keeps stand-ins and hints ahead of the workers, so that no request ever waits for a model."""

from django.db import transaction
from django.utils import timezone

from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.scoring import shown_version
from annotator.annotation.models import WORK, Assignment, AssignmentState
from annotator.forecasts.models import Hint, StandIns
from annotator.forecasts.offering import is_on, stand_ins_at_work
from annotator.forecasts.stand_ins import forecast_unseen
from annotator.jobs.models import JobKind, latest_job
from annotator.jobs.queueing import queue_job, queue_unless_under_way
from annotator.jobs.running import Run
from annotator.learning.models import Outage
from annotator.learning.suggesting import HIGH_WATER, LOW_WATER, papers_ahead
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.acceptance.base import Document, Forecast
from modeling.errors import InvalidInput
from modeling.extractors.base import ModelUnavailable
from modeling.forecasts import NO, YES

MOST_CUES = 2


def hints_if_due(project: Project) -> None:
    if not is_on(project) or (version := shown_version(project)) is None:
        return
    if _needs_stand_ins(version):
        with transaction.atomic():
            project.lock()
            if _needs_stand_ins(version):
                queue_job(Seat(project), JobKind.STAND_INS, version=version.pk)
    if (stand_ins := stand_ins_at_work(project)) and _papers_in_need(stand_ins, LOW_WATER):
        queue_unless_under_way(project, JobKind.HINTS)


def run_hinting(run: Run) -> None:
    """One batch. The scheduler starts another job if that was not enough."""
    if stand_ins := stand_ins_at_work(run.job.project):
        needy = Paper.objects.filter(pk__in=_papers_in_need(stand_ins, HIGH_WATER)[:HIGH_WATER])
        texts = needy.values_list("pk", "title", "abstract")
        papers = {pk: Document(title, abstract) for pk, title, abstract in texts}
        try:
            forecasts = forecast_unseen(stand_ins, list(papers.values()), run.progress)
        except InvalidInput as error:
            if not isinstance(error, ModelUnavailable):
                stand_ins.delete()  # Their files are damaged, so they are trained again.
            raise
        Hint.objects.bulk_create(
            [
                Hint(paper_id=pk, stand_ins=stand_ins, content=_content(each, stand_ins.version))
                for pk, each in zip(papers, forecasts, strict=True)
            ],
            update_conflicts=True,
            unique_fields=["paper"],
            update_fields=["stand_ins", "content"],
        )
    run.finish()


def _needs_stand_ins(version: AcceptanceVersion) -> bool:
    if StandIns.objects.filter(version=version).exists():
        return False
    last = latest_job(version.project, JobKind.STAND_INS)
    if last is None or last.finished_at is None:
        return last is None
    is_another = last.arguments["version"] != version.pk
    return is_another or timezone.now() - last.finished_at >= Outage.PAUSE


def _papers_in_need(stand_ins: StandIns, depth: int) -> list[int]:
    project = stand_ins.version.project
    untouched = Assignment.objects.filter(
        project=project, state=AssignmentState.OPEN, revision=0, used_as__in=WORK
    )
    wanted = [*untouched.values_list("paper", flat=True), *papers_ahead(project, depth)]
    fresh = Hint.objects.filter(stand_ins=stand_ins, paper__in=wanted)
    have = set(fresh.values_list("paper", flat=True))
    return [pk for pk in dict.fromkeys(wanted) if pk not in have]


def _content(forecast: Forecast | None, version: AcceptanceVersion) -> dict[str, object]:
    if forecast is None:
        return {}
    heaviest = sorted(forecast.sentences, key=lambda sentence: -sentence.weight)[:MOST_CUES]
    return {
        "model": {
            "answer": YES if forecast.accepted else NO,
            "probability": round(forecast.probability, 2),
            "version": version.number,
        },
        "cues": [
            {"start": start, "end": end}
            for start, end, weight in sorted(heaviest)
            if weight * len(forecast.sentences) > 1  # More than an even share.
        ],
    }
