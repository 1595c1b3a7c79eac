"""Stores papers' scores in the background, so that no request ever waits for a model."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from django.db import transaction
from django.db.models import Model, QuerySet

from annotator.acceptance.examples import document_of
from annotator.acceptance.models import AcceptanceVersion, Score, ScoreRequest
from annotator.acceptance.predicting import load_trained, vector_cache
from annotator.jobs.models import JobKind
from annotator.jobs.queueing import queue_unless_under_way
from annotator.jobs.running import Run
from annotator.projects.models import Project

BATCH = 8
# A job then makes way for those of other projects.
JOB_SECONDS = 20

Row = TypeVar("Row", bound=Model)


def shown_version(project: Project) -> AcceptanceVersion | None:
    """The version in service, if it has beaten chance."""
    version = AcceptanceVersion.serving(project)
    return version if version and version.beats_chance else None


def ask_for_scores(
    version: AcceptanceVersion, papers: Sequence[int], *, awaited: bool = False
) -> None:
    """Has those scored, in order, that lack this version's score. Ask again until they have it."""
    scored = Score.objects.filter(version=version, paper__in=papers)
    have = set(scored.values_list("paper", flat=True))
    if not (missing := [pk for pk in papers if pk not in have]):
        return
    project = version.project
    asked = project.score_requests.filter(paper__in=missing, awaited__gte=awaited)
    if asked.count() < len(set(missing)):
        ScoreRequest.objects.bulk_create(
            [ScoreRequest(project=project, paper_id=pk, awaited=awaited) for pk in missing],
            ignore_conflicts=True,
        )
        if awaited:
            project.score_requests.filter(paper__in=missing).update(awaited=True)
    queue_unless_under_way(project, JobKind.SCORE)


def run_scoring(run: Run) -> None:
    work_off(run, run.job.project.score_requests.order_by("-awaited", "pk"), BATCH, _score)


def work_off(
    run: Run, waiting: QuerySet[Row], batch: int, handle: Callable[[list[Row]], None]
) -> None:
    """Ends the job. `handle` moves rows on, and at last out of `waiting`."""
    project, started = run.job.project, time.monotonic()
    while time.monotonic() - started < JOB_SECONDS and (rows := list(waiting[:batch])):
        run.progress(0, "")  # It stops here if the job is no longer ours.
        handle(rows)
    with transaction.atomic():
        project.lock()
        run.finish()
        if waiting.exists():
            queue_unless_under_way(project, JobKind(run.job.kind))


def _score(requests: list[ScoreRequest]) -> None:
    project = requests[0].project
    if (version := shown_version(project)) is None:
        project.score_requests.all().delete()
        return
    requests = [each for each in requests if each.awaited] or requests
    model, seen = load_trained(version)
    documents = [document_of(request.paper) for request in requests]
    forecasts = model.predict(documents, vector_cache())
    with transaction.atomic():
        project.lock()
        unchanged = ScoreRequest.objects.filter(pk__in=[request.pk for request in requests])
        papers = set(unchanged.values_list("paper", flat=True))
        unchanged.delete()
        Score.objects.filter(paper__in=papers).delete()
        Score.objects.bulk_create(
            Score(
                paper_id=request.paper_id,
                version=version,
                content=forecast.to_json(),
                trained_on=request.paper.text_hash in seen,
            )
            for request, forecast in zip(requests, forecasts, strict=True)
            if request.paper_id in papers
        )
