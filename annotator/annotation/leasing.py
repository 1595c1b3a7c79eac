"""Hands out papers: so many annotations each, never more, and never twice to one worker."""

from datetime import datetime, timedelta
from typing import Any

from django.db import transaction
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.http import Http404
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotation.models import RELEASED, WORK, Annotation, Assignment, AssignmentState
from annotator.annotation.settling import lock_paper, settle_and_save
from annotator.annotation.stops import NO_PAPERS, Stop, closed_gate, reworded
from annotator.annotation.trials import enter_trial
from annotator.crowd.dealing import check_queue, gold_in_place_of, new_to
from annotator.crowd.standing import PRACTICE, barred, standing_of
from annotator.crowd.watching import mark_test
from annotator.errors import Conflict, PaperTaken, Stopped
from annotator.forecasts.offering import gold_must_wait, offer_for, renew_offer
from annotator.learning.models import Suggestion
from annotator.papers.models import Draw, Paper
from annotator.projects.access import Seat, find_seat
from annotator.projects.models import Project
from modeling.errors import InvalidInput
from modeling.holdout import is_blind

_RESUMED: list[str] = [AssignmentState.OPEN, AssignmentState.RETURNED, AssignmentState.EXPIRED]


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
    return new_to(project.papers.filter(free_slots__gt=0, used_as="").order_by("rank"), worker)


def never_skipped(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    skips = Assignment.objects.filter(paper=OuterRef("pk"), state=AssignmentState.SKIPPED)
    return papers.exclude(Exists(skips))


@transaction.atomic
def next_assignment(seat: Seat) -> Assignment | None:
    """The open assignment, else one sent back, else one that timed out, else a new one."""
    # One at a time for each worker, or two quick requests would lease two papers.
    User.objects.select_for_update(no_key=True).only("pk").get(pk=seat.person.pk)
    if _bar(seat):
        return None
    if assignment := _resume(seat):
        attach_suggestions(assignment)
        renew_offer(assignment, seat.project)
        return assignment
    if closed_gate(seat):
        return None
    if practice := _practice_paper(seat):
        return _assign(seat, practice)
    if member := seat.as_worker:
        mark_test(member)
    if _bar(seat):
        return None
    assignment = _lease(seat)
    if assignment is None and expire_leases():
        assignment = _lease(seat)
    return assignment


def why_no_paper(seat: Seat) -> Stop | None:
    """None if `next_assignment` would give one."""
    stop = _bar(seat)
    if not stop and not _resumable(seat).exists():
        stop = closed_gate(seat)
        if not (stop or _practice_paper(seat) or queue_for(seat.project, seat.person).exists()):
            stop = NO_PAPERS
    return stop and reworded(seat, stop)


def check_may_work(seat: Seat) -> None:
    if stop := _bar(seat):
        raise Stopped(stop.code, f"{stop.heading}. {stop.message}")


def attach_suggestions(assignment: Assignment) -> None:
    """Only to an assignment that has none, is not blind, and has not been written to."""
    if assignment.blind or assignment.suggestions is not None or assignment.revision:
        return
    if assignment.is_practice:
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


def hold_slot(assignment: Assignment, seat: Seat) -> None:
    """Renews the lease, or takes a lost one back if the paper still has room. Saves nothing."""
    if assignment.state in RELEASED:
        if closed_gate(seat):
            raise PaperTaken("You have had all your papers, so this one is no longer yours.")
        if not (assignment.used_as or _take_slot(assignment.paper_id)):
            raise PaperTaken
        assignment.state, assignment.skip_reason = AssignmentState.OPEN, ""
    assignment.expires_at = _lease_end(seat.project)


@transaction.atomic
def give_back(seat: Seat, assignment_id: int, reason: str) -> Assignment:
    assignment = lock_assignment(seat, assignment_id)
    check_may_work(seat)
    if assignment.is_practice:
        raise Conflict(f"A {assignment.used_as} paper cannot be skipped.")
    if not reason:
        raise InvalidInput('Give a "reason" for skipping this paper.')
    if assignment.submitted_at:
        raise Conflict("You have submitted this paper, so it cannot be skipped.")
    if assignment.state not in RELEASED and not assignment.used_as:
        _free_slot(assignment.paper)
    assignment.state, assignment.skip_reason = AssignmentState.SKIPPED, reason
    # An autosave that is still on its way must not open the assignment again.
    assignment.revision, assignment.tab = assignment.revision + 1, ""
    assignment.save()
    return assignment


def expire_leases() -> int:
    """Frees the papers of absent workers."""
    now = timezone.now()
    return release(Assignment.objects.filter(state=AssignmentState.OPEN, expires_at__lt=now))


def release(leases: QuerySet[Assignment]) -> int:
    """Takes open assignments, and gives how many it ended. Their drafts stay."""
    ended = 0
    for pk, paper_id, used_as in leases.order_by("paper").values_list("pk", "paper", "used_as"):
        with transaction.atomic():
            paper = lock_paper(Paper.objects.all(), paper_id)
            if leases.filter(pk=pk).update(state=AssignmentState.EXPIRED):
                ended += 1
                if not used_as:
                    _free_slot(paper)
    return ended


def _bar(seat: Seat) -> Stop | None:
    standing = barred(seat.member) if seat.member else None
    return standing.stop if standing else None


def _practice_paper(seat: Seat) -> Paper | None:
    kind = PRACTICE.get(standing_of(seat.member).stage) if seat.member else None
    return check_queue(seat.project, kind, seat.person).first() if kind else None


def _resumable(seat: Seat) -> QuerySet[Assignment]:
    has_room = Q(paper__free_slots__gt=0) | ~Q(used_as="")
    set_aside = Annotation.objects.filter(assignment=OuterRef("pk"), is_set_aside=True)
    return own_assignments(seat).filter(
        Q(state=AssignmentState.OPEN)
        | Q(~Exists(set_aside), state=AssignmentState.RETURNED)
        | Q(has_room, state=AssignmentState.EXPIRED, paper__used_as=F("used_as")),
        state__in=set(_RESUMED).difference(RELEASED) if closed_gate(seat) else _RESUMED,
    )


def _resume(seat: Seat) -> Assignment | None:
    found = _resumable(seat).values_list("state", "pk")
    for _, pk in sorted((_RESUMED.index(state), pk) for state, pk in found):
        assignment = lock_assignment(seat, pk)
        if assignment.state not in _RESUMED:
            continue
        try:
            hold_slot(assignment, seat)
        except PaperTaken:
            continue
        assignment.save(update_fields=["state", "expires_at"])
        return assignment
    return None


def _lease(seat: Seat) -> Assignment | None:
    queue = queue_for(seat.project, seat.person).defer("details", "best")
    while paper := queue.first():
        # Only in place of real work, or a worker's last papers would all be gold.
        gold = gold_in_place_of(paper, seat.as_worker) if seat.as_worker else None
        if gold and not gold_must_wait(seat.project, gold, paper):
            return _assign(seat, gold, in_place_of=paper.pk)
        if _take_slot(paper.pk):  # Otherwise another worker was quicker.
            return _assign(seat, paper)
    return None


def _assign(seat: Seat, paper: Paper, *, in_place_of: int | None = None) -> Assignment:
    is_work = paper.used_as in WORK
    has_suggestions = in_place_of is None or _stored_suggestions(in_place_of)
    blind = is_work and is_blind(paper.text_hash, seat.project.blind_percent)
    stored = _stored_suggestions(paper.pk) if is_work and has_suggestions else None
    assignment = Assignment.objects.create(
        project=seat.project,
        paper=paper,
        worker=seat.person,
        expires_at=_lease_end(seat.project),
        blind=blind,
        used_as=paper.used_as,
        at_random=paper.draw == Draw.RANDOM and not paper.used_as,
        suggestions=None if blind else stored,
        withheld=stored if blind else None,
        offer=offer_for(seat.project, paper.pk, in_place_of) if is_work else None,
    )
    enter_trial(assignment)
    return assignment


def _stored_suggestions(paper_id: int) -> dict[str, Any] | None:
    stored = Suggestion.objects.filter(paper=paper_id).first()
    return stored.content if stored and stored.content else None


def _take_slot(paper_id: int) -> bool:
    paper = Paper.objects.filter(pk=paper_id, free_slots__gt=0, used_as="")
    return bool(paper.update(free_slots=F("free_slots") - 1))


def _free_slot(paper: Paper) -> None:
    Paper.objects.filter(pk=paper.pk).update(free_slots=F("free_slots") + 1)
    if paper.extra_slots:  # The dispute may have ended while the place was taken.
        settle_and_save(paper, paper.project)


def _lease_end(project: Project) -> datetime:
    return timezone.now() + timedelta(minutes=project.lease_minutes)
