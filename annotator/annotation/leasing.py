"""Hands out papers: so many annotations each, never more, and never twice to one worker."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotation.models import RELEASED, Annotation, Assignment, AssignmentState
from annotator.annotation.settling import lock_paper
from annotator.annotation.trials import enter_trial
from annotator.errors import Conflict, PaperTaken
from annotator.learning.models import Suggestion
from annotator.papers.models import Draw, Paper
from annotator.projects.access import Seat, find_seat
from annotator.projects.models import Project
from modeling.errors import InvalidInput
from modeling.holdout import is_blind


def own_assignments(seat: Seat) -> QuerySet[Assignment]:
    mine = Assignment.objects.filter(project=seat.project, worker=seat.person)
    return mine.select_related("paper").defer("paper__details", "paper__best")


def seat_of_assignment(user: User, assignment_id: int) -> Seat:
    """Someone else's assignment looks like one that does not exist."""
    found = Assignment.objects.filter(pk=assignment_id, worker=user).values_list("project")
    if not found:
        raise Http404("No such assignment among yours.")
    return find_seat(user, pk=found[0][0])


def queue_for(project: Project, worker: User | None) -> QuerySet[Paper]:
    """The papers that `worker`, or a newcomer, would get, in order."""
    papers = project.papers.filter(free_slots__gt=0).order_by("rank")
    if worker is None:
        return papers
    return papers.exclude(
        Exists(Assignment.objects.filter(paper=OuterRef("pk"), worker=worker))
    ).exclude(
        Exists(Annotation.objects.filter(paper=OuterRef("pk"), worker__iexact=worker.username))
    )


def never_skipped(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    skips = Assignment.objects.filter(paper=OuterRef("pk"), state=AssignmentState.SKIPPED)
    return papers.exclude(Exists(skips))


@transaction.atomic
def next_assignment(seat: Seat) -> Assignment | None:
    """The open assignment, else one sent back, else one that timed out, else a new one."""
    # One at a time for each worker, or two quick requests would lease two papers.
    User.objects.select_for_update(no_key=True).only("pk").get(pk=seat.person.pk)
    if assignment := _resume(seat):
        attach_suggestions(assignment)
        return assignment
    assignment = _lease(seat)
    if assignment is None and expire_leases():
        assignment = _lease(seat)
    return assignment


def attach_suggestions(assignment: Assignment) -> None:
    """Only to an assignment that has none, is not blind, and has not been written to."""
    if assignment.blind or assignment.suggestions is not None or assignment.revision:
        return
    if stored := _stored_suggestions(assignment.paper_id):
        untouched = Assignment.objects.filter(
            pk=assignment.pk, revision=0, suggestions__isnull=True
        )
        untouched.update(suggestions=stored)
        assignment.refresh_from_db(fields=["suggestions"])


def lock_assignment(seat: Seat, assignment_id: int) -> Assignment:
    found = own_assignments(seat).filter(pk=assignment_id).values_list("paper")
    if not found:
        raise Http404("No such assignment among yours.")
    paper = lock_paper(Paper.objects.all(), found[0][0])
    assignment = Assignment.objects.get(pk=assignment_id)
    assignment.paper = paper
    return assignment


def hold_slot(assignment: Assignment, project: Project) -> None:
    """Renews the lease, or takes a lost one back if the paper still has room. Saves nothing."""
    if assignment.state in RELEASED:
        if not _take_slot(assignment.paper_id):
            raise PaperTaken
        assignment.state, assignment.skip_reason = AssignmentState.OPEN, ""
    assignment.expires_at = _lease_end(project)


@transaction.atomic
def skip(seat: Seat, assignment_id: int, reason: str) -> Assignment:
    assignment = lock_assignment(seat, assignment_id)
    if not reason:
        raise InvalidInput('Give a "reason" for skipping this paper.')
    if assignment.submitted_at:
        raise Conflict("You have submitted this paper, so it cannot be skipped.")
    if assignment.state not in RELEASED:
        _free_slot(assignment.paper_id)
    assignment.state, assignment.skip_reason = AssignmentState.SKIPPED, reason
    # An autosave that is still on its way must not open the assignment again.
    assignment.revision, assignment.tab = assignment.revision + 1, ""
    assignment.save()
    return assignment


def expire_leases() -> int:
    """Frees the papers of absent workers. Their drafts stay."""
    overdue = Assignment.objects.filter(state=AssignmentState.OPEN, expires_at__lt=timezone.now())
    expired = 0
    for assignment_id, paper_id in overdue.order_by("paper").values_list("pk", "paper"):
        with transaction.atomic():
            lock_paper(Paper.objects.all(), paper_id)
            if overdue.filter(pk=assignment_id).update(state=AssignmentState.EXPIRED):
                _free_slot(paper_id)
                expired += 1
    return expired


def _resume(seat: Seat) -> Assignment | None:
    order: list[str] = [AssignmentState.OPEN, AssignmentState.RETURNED, AssignmentState.EXPIRED]
    unfinished = own_assignments(seat).filter(state__in=order)
    resumable = unfinished.exclude(state=AssignmentState.EXPIRED, paper__free_slots__lte=0)
    for _, pk in sorted((order.index(s), pk) for s, pk in resumable.values_list("state", "pk")):
        assignment = lock_assignment(seat, pk)
        if assignment.state not in order:
            continue
        try:
            hold_slot(assignment, seat.project)
        except PaperTaken:
            continue
        assignment.save(update_fields=["state", "expires_at"])
        return assignment
    return None


def _lease(seat: Seat) -> Assignment | None:
    queue = queue_for(seat.project, seat.person).defer("details", "best")
    while paper := queue.first():
        if _take_slot(paper.pk):  # Otherwise another worker was quicker.
            return _assign(seat, paper)
    return None


def _assign(seat: Seat, paper: Paper) -> Assignment:
    blind = is_blind(paper.text_hash, seat.project.blind_percent)
    stored = _stored_suggestions(paper.pk)
    assignment = Assignment.objects.create(
        project=seat.project,
        paper=paper,
        worker=seat.person,
        expires_at=_lease_end(seat.project),
        blind=blind,
        at_random=paper.draw == Draw.RANDOM,
        suggestions=None if blind else stored,
        withheld=stored if blind else None,
    )
    enter_trial(assignment)
    return assignment


def _stored_suggestions(paper_id: int) -> dict[str, Any] | None:
    stored = Suggestion.objects.filter(paper=paper_id).first()
    return stored.content if stored and stored.content else None


def _take_slot(paper_id: int) -> bool:
    paper = Paper.objects.filter(pk=paper_id, free_slots__gt=0)
    return bool(paper.update(free_slots=F("free_slots") - 1))


def _free_slot(paper_id: int) -> None:
    Paper.objects.filter(pk=paper_id).update(free_slots=F("free_slots") + 1)


def _lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.lease_minutes)
