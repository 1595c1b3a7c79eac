"""Takes all of one worker's answers out of the dataset, or puts them back. None is deleted."""

import time
from collections.abc import Sequence

from django.db import transaction
from django.db.models import QuerySet

from annotator.annotation.models import Annotation
from annotator.annotation.settling import SETTLED_FIELDS, current_by_paper, reindex, settle
from annotator.annotation.slots import count_free_slots
from annotator.consensus.storing import merger_of
from annotator.crowd.pausing import find_worker, pause_worker
from annotator.jobs.models import Job, JobKind, active_jobs
from annotator.jobs.queueing import cancel_jobs, queue_job
from annotator.jobs.running import Run, foreground_run
from annotator.learning.planning import unlearn
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from modeling.contributions import FINAL
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress

# On SQLite a submit waits for the batch under way, and looks for a gap every tenth of a second.
BATCH, REST_SECONDS = 50, 0.11
REASON = "A manager has set your answers aside."


def set_aside(seat: Seat, name: str, aside: bool) -> Job | None:
    """Does it now if that is quick, and else gives the job that will."""
    papers = _begin(seat, name, aside)
    if len(papers) > BATCH:
        return queue_job(seat, JobKind.SET_ASIDE, worker=name, aside=aside)
    _change(seat.project, papers, name, aside)
    unlearn(seat.project)
    return None


def set_aside_now(seat: Seat, name: str, aside: bool, watcher: Progress) -> int:
    """Gives the number of papers that changed."""
    _begin(seat, name, aside)
    with foreground_run(seat, JobKind.SET_ASIDE, watcher, worker=name, aside=aside) as run:
        return run_setting_aside(run)


def run_setting_aside(run: Run) -> int:
    project, name, aside = run.job.project, run.job.arguments["worker"], run.job.arguments["aside"]
    papers = _papers_to_change(project, name, aside)
    for done in range(0, len(papers), BATCH):
        run.progress(done / len(papers), "Merging the other answers again")
        with transaction.atomic():
            run.record(progress=done / len(papers))  # A manager may have changed their mind.
            _change(project, papers[done : done + BATCH], name, aside)
        time.sleep(REST_SECONDS)
    unlearn(project)
    run.finish(result={"papers": len(papers)})
    return len(papers)


def answers_of(project: Project, name: str) -> QuerySet[Annotation]:
    """With those to gold papers, which must not stand out in the worker's own pages."""
    return Annotation.objects.filter(paper__project=project, worker=name).exclude(worker=FINAL)


def _begin(seat: Seat, name: str, aside: bool) -> list[int]:
    seat.require(Role.MANAGER)
    project, member = seat.project, find_worker(seat, name)
    if not answers_of(project, name).exists():
        raise InvalidInput(f"This project has no answers by {name!r:.160}.")
    if aside and member and not member.pause_reason:
        pause_worker(seat, name, REASON)
    cancel_jobs(active_jobs(project, JobKind.SET_ASIDE).filter(arguments__worker=name))
    return _papers_to_change(project, name, aside)


def _papers_to_change(project: Project, name: str, aside: bool) -> list[int]:
    rows = answers_of(project, name).exclude(is_set_aside=aside)
    return sorted(set(rows.values_list("paper", flat=True)))


@transaction.atomic
def _change(project: Project, numbers: Sequence[int], name: str, aside: bool) -> None:
    chosen = Paper.objects.filter(pk__in=numbers).order_by("pk").defer("details")
    papers = list(chosen.select_for_update(no_key=True))
    project.refresh_from_db()  # The quota may have changed since a long job began.
    past = Annotation.objects.filter(paper__in=numbers, worker=name, is_current=False)
    past.update(is_set_aside=aside)
    rows, merger, settled = current_by_paper(papers), merger_of(project), []
    for paper in papers:
        contributions = [row.contribution() for row in rows[paper.pk]]
        for row, contribution in zip(rows[paper.pk], contributions, strict=True):
            if row.worker == name:
                contribution.set_aside = aside
                row.holding(contribution).save(update_fields=["is_set_aside", "is_unreviewed"])
        paper.free_slots = count_free_slots(paper, contributions, project)
        settled.append(settle(paper, contributions, project, merger))
        paper.save(update_fields=["free_slots", *SETTLED_FIELDS])
    reindex(settled)
