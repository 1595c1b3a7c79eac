"""Stores papers' scores in the background, so that no request ever waits for a model."""

import time
from collections.abc import Callable
from typing import TypeVar

from django.db import transaction
from django.db.models import Model, QuerySet

from annotator.acceptance.examples import document_of
from annotator.acceptance.models import AcceptanceVersion, Score, ScoreRequest
from annotator.acceptance.predicting import load_trained, vector_cache
from annotator.jobs.models import JobKind
from annotator.jobs.queueing import queue_unless_under_way
from annotator.jobs.running import Run
from annotator.papers.models import Paper
from annotator.projects.models import Project

# A job then makes way for those of other projects.
JOB_SECONDS = 20

Row = TypeVar("Row", bound=Model)


def shown_version(project: Project) -> AcceptanceVersion | None:
    """The version in service, if it has beaten chance."""
    version = AcceptanceVersion.serving(project)
    return version if version and version.beats_chance else None


def ask_for_score(project: Project, paper: Paper) -> None:
    """Harmless to repeat."""
    ScoreRequest.objects.get_or_create(project=project, paper=paper)
    queue_unless_under_way(project, JobKind.SCORE)


def run_scoring(run: Run) -> None:
    """Newest first, so that a page does not wait for a program that asked for thousands."""
    work_off(run, run.job.project.score_requests.order_by("-pk"), _score)


def work_off(run: Run, waiting: QuerySet[Row], handle: Callable[[Row], None]) -> None:
    """Ends the job. `handle` moves a row on, and at last out of `waiting`."""
    project, started = run.job.project, time.monotonic()
    while time.monotonic() - started < JOB_SECONDS and (row := waiting.first()):
        run.progress(0, "")  # It stops here if the job is no longer ours.
        handle(row)
    with transaction.atomic():
        project.lock()
        run.finish()
        if waiting.exists():
            queue_unless_under_way(project, JobKind(run.job.kind))


def _score(request: ScoreRequest) -> None:
    project, paper = request.project, request.paper
    if (version := shown_version(project)) is None:
        project.score_requests.all().delete()
        return
    still_wanted = ScoreRequest.objects.filter(pk=request.pk)
    try:
        model, seen = load_trained(version)
        [forecast] = model.predict([document_of(paper)], vector_cache())
    except Exception:
        still_wanted.delete()  # Or it would fail every later job too.
        raise
    with transaction.atomic():
        project.lock()
        if still_wanted.delete()[0]:  # An import that changes the paper deletes the request.
            content, trained_on = forecast.to_json(), paper.text_hash in seen
            Score(paper=paper, version=version, content=content, trained_on=trained_on).save()
