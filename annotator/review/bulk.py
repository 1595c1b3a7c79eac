"""Accepts confident consensus without a reviewer, in batches that can be undone."""

import time
from collections.abc import Iterator, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Avg, Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Floor
from django.http import Http404
from django.utils import timezone

from annotator.annotation.models import Annotation, Assignment, AssignmentState, BestAnswer
from annotator.annotation.settling import SETTLED_FIELDS, current_by_paper, reindex, settle
from annotator.consensus.models import Fit
from annotator.consensus.refitting import refresh_consensus
from annotator.consensus.storing import merger_of
from annotator.errors import Conflict
from annotator.jobs.models import Job, JobKind, active_jobs
from annotator.jobs.queueing import cancel_jobs, queue_job
from annotator.jobs.running import Run
from annotator.papers.models import Paper, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from annotator.review.auditing import draw_audit
from annotator.review.models import Batch, BulkAnswer
from annotator.review.queue import not_own_paper
from modeling.contributions import Contribution, Ruling, Verdict
from modeling.freezing import confident_parts, freeze_in_bulk
from modeling.questionnaire import PROPOSES

BINS = 20
CHUNK = 20
# SQLite makes a waiting submit poll for the lock, so it must find it free a good part of the time.
SHARE_OF_REST = 0.5


def candidates(seat: Seat) -> QuerySet[BestAnswer]:
    """Unvalidated consensus on papers that have all their annotations, none of them the seat's."""
    in_hand = Assignment.objects.filter(
        paper=OuterRef("paper"), state__in=(AssignmentState.OPEN, AssignmentState.RETURNED)
    )
    return BestAnswer.objects.filter(
        not_own_paper(seat),
        ~Exists(in_hand),
        project=seat.project,
        validated=False,
        confidence__isnull=False,
        paper__state=PaperState.REVIEW,
        paper__free_slots__lte=0,
        paper__used_as="",
    )


def preview(seat: Seat, threshold: float) -> dict[str, Any]:
    """What a batch would take now. The refit that a batch starts with may move it."""
    seat.require(Role.MANAGER)
    # The nudge keeps a confidence on a bin's edge from being rounded into the bin below.
    binned = candidates(seat).annotate(bin=Floor(F("confidence") * BINS + 1e-6))
    is_taken = Q(confidence__gte=threshold)
    bins = [{"from": n / BINS, "to": (n + 1) / BINS, "answers": 0, "taken": 0} for n in range(BINS)]
    counts = binned.values_list("bin").annotate(all=Count("pk"), taken=Count("pk", filter=is_taken))
    for index, answers, taken in counts:
        tally = bins[min(int(index), BINS - 1)]
        tally["answers"] += answers
        tally["taken"] += taken
    confident = candidates(seat).filter(is_taken)
    return {
        "threshold": threshold,
        "provisional": not Fit.objects.filter(project=seat.project)
        .exclude(finished_at=None)
        .exists(),
        **confident.aggregate(
            answers=Count("pk"),
            papers=Count("paper", distinct=True),
            mean_confidence=Avg("confidence"),
        ),
        "candidates": sum(tally["answers"] for tally in bins),
        "histogram": bins,
    }


@transaction.atomic
def queue_batch(seat: Seat, threshold: float, audit_papers: int) -> Batch:
    seat.require(Role.MANAGER)
    seat.project.lock()
    if active_jobs(seat.project, JobKind.ACCEPT).exists():
        raise Conflict("Another batch is being accepted or undone. Wait until it has finished.")
    return open_batch(queue_job(seat, JobKind.ACCEPT), threshold, audit_papers)


def open_batch(job: Job, threshold: float, audit_papers: int) -> Batch:
    return job.project.batches.create(
        job=job, threshold=threshold, audit_papers=audit_papers, created_by=job.created_by
    )


@transaction.atomic
def queue_undo(seat: Seat, batch_id: int) -> Batch:
    """Undoing twice is harmless."""
    return open_undo(find_batch(seat, batch_id), queue_job(seat, JobKind.ACCEPT))


@transaction.atomic
def open_undo(batch: Batch, job: Job) -> Batch:
    """Stops the batch if it is still running."""
    job.project.lock()
    batch.refresh_from_db()
    cancel_jobs(job.project.jobs.filter(pk=batch.job_id or 0))
    batch.job, batch.is_undone = job, True
    batch.save(update_fields=["job", "is_undone"])
    return batch


def widen_audit(seat: Seat, batch_id: int, papers: int) -> Batch:
    batch = find_batch(seat, batch_id)
    if batch.is_undone or (batch.job and batch.job.is_active):
        raise Conflict("Only a batch that has run, and is not undone, can be audited.")
    draw_audit(batch, papers)
    return batch


def find_batch(seat: Seat, batch_id: int) -> Batch:
    seat.require(Role.MANAGER)
    if batch := seat.project.batches.filter(pk=batch_id).first():
        return batch
    raise Http404(f"This project has no batch {batch_id}.")


def run_batch(run: Run) -> None:
    """What is done is no longer to do, so a second attempt goes on where the first stopped."""
    batch = Batch.objects.get(job=run.job)
    (_undo if batch.is_undone else _accept)(run, batch)
    batch.refresh_from_db()
    run.finish(result={"batch": batch.pk, "answers": batch.answers, "papers": batch.papers})


def _accept(run: Run, batch: Batch) -> None:
    project = run.job.project
    seat = Seat(project, user=batch.created_by)
    run.record(step="Bringing the consensus up to date")
    refresh_consensus(seat)
    confident = candidates(seat).filter(confidence__gte=batch.threshold)
    for numbers in _chunks(run, confident, "Accepting"):
        with transaction.atomic():
            papers = _lock(run, numbers)
            still = set(confident.filter(paper__in=numbers).values_list("paper", flat=True))
            _freeze(batch, project, [paper for paper in papers if paper.pk in still])
    if not batch.accepted.filter(audit_turn__isnull=False).exists():
        draw_audit(batch, batch.audit_papers)


def _freeze(batch: Batch, project: Project, papers: list[Paper]) -> None:
    now = timezone.now().isoformat(timespec="seconds")
    held, accepted, rows = _contributions(papers), [], []
    for paper in papers:
        best = paper.resolution
        if keys := confident_parts(best, held[paper.pk], batch.threshold):
            frozen = freeze_in_bulk(best, keys, project.questionnaire, now)
            held[paper.pk].append(frozen)
            rows.append(Annotation(paper=paper).holding(frozen))
            accepted += [
                BulkAnswer(project=project, batch=batch, paper=paper, question=key, frozen=rows[-1])
                for key in keys
            ]
    Annotation.objects.bulk_create(rows)
    BulkAnswer.objects.bulk_create(
        accepted,
        update_conflicts=True,  # With an earlier acceptance that has lapsed.
        unique_fields=["paper", "question"],
        update_fields=["batch", "frozen", "audit_turn", "overlap"],
    )
    _settle(project, papers, held)
    answers = sum(each.question != PROPOSES for each in accepted)
    project.batches.filter(pk=batch.pk).update(
        papers=F("papers") + len(rows), answers=F("answers") + answers
    )


def _undo(run: Run, batch: Batch) -> None:
    """The frozen answers stay on record as rejected. What reviewers have decided since stands."""
    for numbers in _chunks(run, batch.accepted.all(), "Undoing"):
        with transaction.atomic():
            papers = _lock(run, numbers)
            now = timezone.now().isoformat(timespec="seconds")
            accepted = batch.accepted.filter(paper__in=numbers)
            for row in Annotation.objects.filter(pk__in=accepted.values("frozen")):
                frozen = row.contribution()
                for key in frozen.standing_verdicts:
                    frozen.add_verdict(Verdict(key, Ruling.REJECTED, reason="Undone", at=now))
                row.holding(frozen).save(update_fields=["verdicts"])
            accepted.delete()
            _settle(run.job.project, papers, _contributions(papers))


def _chunks(run: Run, rows: QuerySet[Any], step: str) -> Iterator[list[int]]:
    numbers = list(rows.order_by("paper").values_list("paper", flat=True).distinct())
    for done in range(0, len(numbers), CHUNK):
        run.progress(done / len(numbers), f"{step}: {done:,} of {len(numbers):,} papers")
        started = time.monotonic()
        yield numbers[done : done + CHUNK]
        time.sleep(SHARE_OF_REST * (time.monotonic() - started))


def _lock(run: Run, numbers: Sequence[int]) -> list[Paper]:
    project = run.job.project
    run.record(step=run.job.step)  # Fails once the job is cancelled or taken over.
    chosen = project.papers.filter(pk__in=numbers).order_by("pk").defer("details")
    papers = list(chosen.select_for_update(no_key=True))
    project.refresh_from_db()
    return papers


def _contributions(papers: list[Paper]) -> dict[int, list[Contribution]]:
    rows = current_by_paper(papers)
    return {paper.pk: [row.contribution() for row in rows[paper.pk]] for paper in papers}


def _settle(project: Project, papers: list[Paper], held: dict[int, list[Contribution]]) -> None:
    merger = merger_of(project)
    settled = [settle(paper, held[paper.pk], project, merger) for paper in papers]
    for paper in papers:
        paper.save(update_fields=(*SETTLED_FIELDS, "free_slots"))
    reindex(settled)
