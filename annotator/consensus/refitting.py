"""Learns a project's Merger anew, and merges with it every answer that nobody has validated."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotation.settling import adopt, reindex
from annotator.consensus.gathering import gather_evidence, in_batches
from annotator.consensus.models import Fit
from annotator.consensus.storing import save_merger
from annotator.crowd.attempts import count_attempts
from annotator.jobs.models import JobKind, JobState, active_jobs, latest_job
from annotator.jobs.queueing import cancel_jobs, queue_job
from annotator.jobs.running import Run, foreground_run
from annotator.papers.models import UNREVIEWED, Paper, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.crowd.merger import Merger
from modeling.extractors.base import Progress
from modeling.resolution import resolve

# A fit shares the short lane with suggestions, so it rests far longer than it ran.
REST_PER_SECOND = 20
SHORTEST_REST = timedelta(seconds=20)
REST_AFTER_FAILURE = timedelta(minutes=10)
# Changed papers are merged with the last fit, which so small a share of them would hardly move.
TOO_FEW_TO_WAIT_FOR = 0.02
_REMERGED = ("best", "state", "doubt", "free_slots", "extra_slots")


def refresh_consensus(seat: Seat, watcher: Progress | None = None) -> None:
    """Brings merged answers up to date, here and now. Call it outside any transaction."""
    if _is_stale(seat.project, _last_fit(seat.project), TOO_FEW_TO_WAIT_FOR):
        cancel_jobs(active_jobs(seat.project, JobKind.CONSENSUS).filter(foreground=False))
        with foreground_run(seat, JobKind.CONSENSUS, watcher) as run:
            _refit(run)
            run.finish()


def consensus_if_due(project: Project) -> None:
    now = timezone.now()
    job, fit = latest_job(project, JobKind.CONSENSUS), _last_fit(project)
    if job and job.is_active:
        return
    if job and job.state == JobState.FAILED and now - job.created_at < REST_AFTER_FAILURE:
        return
    if fit and fit.finished_at:
        rest = max(SHORTEST_REST, (fit.finished_at - fit.read_at) * REST_PER_SECOND)
        if now - fit.finished_at < rest:
            return
    if _is_stale(project, fit):
        queue_job(Seat(project), JobKind.CONSENSUS)


def run_consensus(run: Run) -> None:
    if _is_stale(run.job.project, _last_fit(run.job.project)):  # An export may have been first.
        _refit(run)
    run.finish()


def _last_fit(project: Project) -> Fit | None:
    return Fit.objects.filter(project=project).defer("wording", "parameters").first()


def _is_stale(project: Project, fit: Fit | None, tolerated: float = 0) -> bool:
    if project.solo and not _unsettled(project).exists():
        return False
    if fit is None:
        return project.papers.filter(state__in=set(PaperState.values) - {PaperState.NEW}).exists()
    if fit.finished_at is None or fit.premises != _premises(project):
        return True
    settled = project.papers.filter(settled_at__isnull=False)
    changed = settled.filter(settled_at__gte=fit.read_at)
    return changed.count() > tolerated * settled.count() if tolerated else changed.exists()


def _premises(project: Project) -> dict[str, Any]:
    return {
        "attempts": count_attempts(project),
        "quota": project.annotations_per_paper,
        "cap": project.most_annotations_per_paper,
    }


def _unsettled(project: Project) -> QuerySet[Paper]:
    return project.papers.filter(state__in=(*UNREVIEWED, PaperState.RETURNED))


def _refit(run: Run) -> None:
    from modeling.crowd.fitting import fit_merger  # It needs SciPy, which pages do without.

    project = run.job.project
    read_at, premises = timezone.now(), _premises(project)
    evidence = gather_evidence(project, lambda share, step: run.progress(share * 0.3, step))
    run.progress(0.3, "Learning how reliable each worker is")
    merger = fit_merger(evidence)
    fit = save_merger(project, merger, evidence.papers_by, read_at=read_at, premises=premises)
    _merge_again(run, merger)
    Fit.objects.filter(pk=fit.pk, read_at=read_at).update(finished_at=timezone.now())


def _merge_again(run: Run, merger: Merger) -> None:
    """Merges outside the lock, and leaves alone a paper that someone has changed meanwhile."""
    project = run.job.project
    numbers = list(_unsettled(project).order_by("pk").values_list("pk", flat=True))
    for share, batch in in_batches(project.papers.all(), numbers):
        run.progress(0.6 + share * 0.4, "Merging the answers")
        merged = {
            paper.pk: (paper, given, resolve(given, paper.abstract, project.questionnaire, merger))
            for paper, given in batch
        }
        with transaction.atomic():
            project.lock()
            changes = []
            locked = project.papers.select_for_update(no_key=True).filter(pk__in=merged)
            for paper in locked.defer("details").order_by("pk"):
                seen, given, best = merged[paper.pk]
                if (paper.settled_at, paper.best) != (seen.settled_at, seen.best):
                    continue
                before = {name: getattr(paper, name) for name in _REMERGED}
                changes.append(adopt(paper, given, project, best))
                if changed := [n for n, value in before.items() if getattr(paper, n) != value]:
                    paper.save(update_fields=changed)
            reindex(changes)
