"""Chooses the next paper for a reviewer: audits first, then what is most likely wrong."""

from collections.abc import Collection, Iterator
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.annotation.models import Annotation
from annotator.papers.models import UNREVIEWED, Paper
from annotator.projects.access import Seat
from annotator.projects.models import Role
from annotator.review.auditing import awaiting_audit

CLAIM = timedelta(minutes=10)


def reviewable(seat: Seat) -> QuerySet[Paper]:
    """Papers on which somebody else's answer has no verdict."""
    seat.require(Role.REVIEWER)
    waiting = Annotation.objects.filter(paper=OuterRef("pk"), is_current=True, is_unreviewed=True)
    if not seat.project.solo:
        waiting = waiting.exclude(worker__iexact=seat.person.username)
    return seat.project.papers.filter(Exists(waiting), state__in=UNREVIEWED, used_as="")


def count_waiting(seat: Seat) -> int:
    audits = set(_audits(seat))
    return len(audits) + reviewable(seat).exclude(pk__in=audits).count()


def next_to_review(seat: Seat, passed_over: Collection[int] = ()) -> Paper | None:
    seat.require(Role.REVIEWER)
    for numbers in _queues(seat, passed_over):
        for number in numbers[:1]:
            chosen = seat.project.papers.filter(pk=number)
            chosen.update(reviewer=seat.person, reviewer_until=timezone.now() + CLAIM)
            return chosen.defer("details").first()
    return None


def _queues(seat: Seat, passed_over: Collection[int]) -> Iterator[QuerySet[Any, int]]:
    """Each is in the order of an index. Papers that another reviewer has open come last."""
    free = Q(reviewer=None) | Q(reviewer=seat.person) | Q(reviewer_until__lt=timezone.now())
    for wanted in (free, Q()):
        allowed = Paper.objects.filter(wanted, pk=OuterRef("paper")).exclude(pk__in=passed_over)
        yield _audits(seat).filter(Exists(allowed))
        papers = reviewable(seat).filter(wanted).exclude(pk__in=passed_over)
        for state in UNREVIEWED:
            yield papers.filter(state=state).order_by("-doubt", "pk").values_list("pk", flat=True)


def _audits(seat: Seat) -> QuerySet[Any, int]:
    return awaiting_audit(seat.project).filter(not_own_paper(seat)).values_list("paper", flat=True)


def is_own_work(seat: Seat, annotation: Annotation) -> bool:
    """In a project for one person there is nobody else to ask."""
    return not seat.project.solo and annotation.worker.casefold() == seat.person.username.casefold()


def not_own_paper(seat: Seat) -> Q:
    """For rows that have a `paper`: the seat's own answers have no part in its consensus."""
    if seat.project.solo or seat.user is None:
        return Q()
    counted = Annotation.objects.filter(
        paper=OuterRef("paper"), is_current=True, is_set_aside=False
    )
    return ~Q(Exists(counted.filter(worker__iexact=seat.user.username)))
