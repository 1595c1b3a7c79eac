"""Takes the census in the background."""

import time
from collections import defaultdict
from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Exists, F, Max, Min, OuterRef, QuerySet, Sum
from django.utils import timezone

from annotator.annotation.models import Annotation, Assignment, AssignmentState
from annotator.dashboard.census import Census
from annotator.dashboard.measuring import queue_measurement
from annotator.jobs.models import ACTIVE, Job, JobKind, JobState, active_jobs
from annotator.jobs.running import Run
from annotator.papers.models import Paper, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Project

CHUNK = 200
ANNOTATED = [state for state in PaperState if state != PaperState.NEW]
MOST_AT_ONCE = 2
AWAITED = (JobKind.SUGGEST, JobKind.REFIT, JobKind.IMPORT, JobKind.EXPORT)
SHORTEST_REST = timedelta(seconds=15)
RESTS_PER_RUN = 10
# A paper is stamped before its transaction commits, so a census can miss one stamped earlier.
COMMIT_DELAY = timedelta(seconds=5)


def census_if_due(project: Project) -> None:
    """A project rests ten times as long as its last census took."""
    last = project.jobs.filter(kind=JobKind.AGREEMENT).defer("result").order_by("-pk").first()
    if last is None:
        due = project.papers.filter(state__in=ANNOTATED).exists()
    elif last.finished_at is None:
        return
    else:
        rest = max(SHORTEST_REST, RESTS_PER_RUN * (last.finished_at - last.delivered_at))
        due = timezone.now() >= last.finished_at + rest and _has_changed(project, last)
    if (
        due
        and not active_jobs(project, JobKind.IMPORT).exists()
        and Job.objects.filter(kind=JobKind.AGREEMENT, state__in=ACTIVE).count() < MOST_AT_ONCE
    ):
        queue_census(Seat(project))


def queue_census(seat: Seat) -> Job:
    return queue_measurement(seat, JobKind.AGREEMENT, workload=_workload(seat.project))


def run_census(run: Run) -> None:
    project, now = run.job.project, timezone.now()
    papers = project.papers.filter(used_as="")
    total = papers.count()
    current = Annotation.objects.filter(is_current=True)
    first = current.filter(paper__project=project).aggregate(at=Min("created_at"))["at"]
    census = Census(first or now, now)
    free = papers.filter(free_slots__gt=0).aggregate(slots=Sum("free_slots", default=0))["slots"]
    leased = Assignment.objects.filter(
        project=project, state=AssignmentState.OPEN, paper__used_as=""
    ).count()
    beside = Job.objects.filter(state=JobState.RUNNING, kind__in=AWAITED, foreground=False)
    for share, chunk in _chunks(papers.filter(Exists(current.filter(paper=OuterRef("pk"))))):
        started = time.monotonic()
        rows = defaultdict(list)
        for row in current.filter(paper__in=chunk).annotate(spent=F("assignment__seconds")):
            rows[row.paper_id].append(row)
        for paper in chunk:
            census.add(paper, rows[paper.pk])
        run.progress(share, "Comparing answers")
        # The short lane's jobs are threads, which share one interpreter with this one.
        if beside.exists():
            time.sleep(time.monotonic() - started)
    reviewed = census.reviewed.to_json()
    result = {
        "annotation": census.annotated.to_json() | {"left": free + leased},
        "review": reviewed | {"left": max(total - reviewed["done"], 0)},
        "questions": census.questions(),
        "workers": census.workers(),
    }
    run.finish(result=result)


def _chunks(papers: QuerySet[Paper]) -> Iterator[tuple[float, list[Paper]]]:
    """With the share read so far. No cursor stays open, so SQLite can checkpoint meanwhile."""
    total, read, after = papers.count(), 0, 0
    ordered = papers.only("project", "state", "abstract", "best").order_by("pk")
    while chunk := list(ordered.filter(pk__gt=after)[:CHUNK]):
        read, after = read + len(chunk), chunk[-1].pk
        yield read / max(total, read), chunk


def _has_changed(project: Project, last: Job) -> bool:
    return (
        last.state != JobState.DONE
        or project.papers.filter(settled_at__gt=last.created_at - COMMIT_DELAY).exists()
        or last.arguments["workload"] != _workload(project)
    )


def _workload(project: Project) -> list[int]:
    """Changes when the work to be done does, even though no answer has."""
    fits = project.jobs.filter(kind=JobKind.CONSENSUS, state=JobState.DONE)
    return [
        # With a cap, each new consensus may ask for more workers.
        project.most_annotations_per_paper and fits.aggregate(pk=Max("pk", default=0))["pk"],
        project.papers.aggregate(newest=Max("pk", default=0))["newest"],
        project.papers.exclude(used_as="").count(),
        project.annotations_per_paper,
    ]
