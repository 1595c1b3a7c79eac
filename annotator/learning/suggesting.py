"""Stores suggestions ahead of the workers, so that no request ever waits for a model."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator.annotation.leasing import queue_for
from annotator.annotation.models import Assignment, AssignmentState
from annotator.jobs.models import Job, JobKind, JobState, latest_job
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import Run
from annotator.learning.models import ModelVersion, Suggestion, serving_version
from annotator.learning.predicting import load_extractor
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.extractors.base import Prediction

# A job starts when one of the next LOW_WATER papers lacks suggestions, and fills HIGH_WATER.
LOW_WATER = 100
HIGH_WATER = 300
BATCH = 50
RETRY_AFTER = timedelta(minutes=2)


def suggest_if_due(project: Project) -> None:
    version = serving_version(project)
    if version is None or not _papers_in_need(version, LOW_WATER):
        return
    with transaction.atomic():
        project.lock()
        last = latest_job(project, JobKind.SUGGEST)
        if last and (last.is_active or _failed_just_now(last, version)):
            return
        project.jobs.filter(kind=JobKind.SUGGEST).delete()  # Only the newest is ever shown.
        queue_job(Seat(project), JobKind.SUGGEST, version=version.pk)


def run_suggesting(run: Run) -> None:
    version = run.job.project.versions.get(pk=run.job.arguments["version"])
    run.progress(0, "Loading the model")
    extractor = load_extractor(version)
    needy = _papers_in_need(version, HIGH_WATER)
    for done in range(0, len(needy), BATCH):
        run.progress(done / len(needy), "Writing suggestions")
        texts = dict(
            Paper.objects.filter(pk__in=needy[done : done + BATCH]).values_list("pk", "abstract")
        )
        predictions = extractor.predict(list(texts.values()))
        Suggestion.objects.bulk_create(
            [
                Suggestion(paper_id=pk, version=version, content=_content(guess, text, version))
                for (pk, text), guess in zip(texts.items(), predictions, strict=True)
            ],
            update_conflicts=True,
            unique_fields=["paper"],
            update_fields=["version", "content"],
        )
    run.finish(result={"papers": len(needy)})


def _failed_just_now(job: Job, version: ModelVersion) -> bool:
    return (
        job.state == JobState.FAILED
        and job.arguments["version"] == version.pk
        and job.finished_at is not None
        and timezone.now() - job.finished_at < RETRY_AFTER
    )


def _papers_in_need(version: ModelVersion, depth: int) -> list[int]:
    """Soonest needed first: open papers that have none, then the head of each worker's queue."""
    project = version.project
    at_work = Assignment.objects.filter(project=project, state=AssignmentState.OPEN)
    wanted = list(at_work.filter(suggestions__isnull=True, revision=0).values_list("paper"))
    # With several annotations a paper, a quick worker runs ahead of the shared head.
    workers = [] if project.annotations_per_paper == 1 else at_work.select_related("worker")
    for worker in (None, *(assignment.worker for assignment in workers)):
        wanted += queue_for(project, worker).values_list("pk")[:depth]
    ids = list(dict.fromkeys(pk for (pk,) in wanted))
    fresh = Suggestion.objects.filter(version=version, paper__in=ids)
    have = set(fresh.values_list("paper", flat=True))
    return [pk for pk in ids if pk not in have]


def _content(prediction: Prediction, text: str, version: ModelVersion) -> dict[str, Any]:
    content = prediction.to_json(text)
    content["answers"] = [a for a in content["answers"] if a["spans"]]
    return content | {"model_version": version.number} if any(content.values()) else {}
