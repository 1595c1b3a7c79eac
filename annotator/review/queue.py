"""Chooses the next paper for a reviewer, and shows them every worker's answers to it."""

from collections.abc import Collection
from datetime import timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.annotation.models import Annotation
from annotator.annotation.payloads import text_payload
from annotator.annotation.settling import current_annotations
from annotator.papers.models import UNREVIEWED, Paper
from annotator.projects.access import Seat
from annotator.projects.models import Role
from modeling.flags import flag_answer

CLAIM = timedelta(minutes=10)


def reviewable(seat: Seat) -> QuerySet[Paper]:
    """Papers on which somebody else's answer has no verdict."""
    seat.require(Role.REVIEWER)
    waiting = Annotation.objects.filter(paper=OuterRef("pk"), is_current=True, is_unreviewed=True)
    if not seat.project.solo:
        waiting = waiting.exclude(worker__iexact=seat.person.username)
    return seat.project.papers.filter(Exists(waiting), state__in=UNREVIEWED)


def next_to_review(seat: Seat, passed_over: Collection[int] = ()) -> Paper | None:
    """Papers that another reviewer has open come last."""
    now = timezone.now()
    papers = reviewable(seat).exclude(pk__in=passed_over).defer("details").order_by("pk")
    free = papers.filter(Q(reviewer=None) | Q(reviewer=seat.person) | Q(reviewer_until__lt=now))
    for candidates in (*(free.filter(state=state) for state in UNREVIEWED), papers):
        if paper := candidates.first():
            paper.reviewer, paper.reviewer_until = seat.person, now + CLAIM
            paper.save(update_fields=["reviewer", "reviewer_until"])
            return paper
    return None


def is_own_work(seat: Seat, annotation: Annotation) -> bool:
    """In a project for one person there is nobody else to ask."""
    return not seat.project.solo and annotation.worker.casefold() == seat.person.username.casefold()


def review_payload(seat: Seat, paper: Paper) -> dict[str, Any]:
    seat.require(Role.REVIEWER)
    rows = current_annotations(paper)
    contributions = [row.contribution() for row in rows]
    questions = seat.project.questionnaire.by_key
    annotations = []
    for row, contribution in zip(rows, contributions, strict=True):
        others = [other.labels for other in contributions if other.worker != row.worker]
        flags = {
            key: flag_answer(questions[key], contribution.labels, others, paper.abstract)
            for key in contribution.labels.answers
        }
        annotations.append(
            {
                "id": row.pk,
                **contribution.to_json(paper.abstract),
                "own": is_own_work(seat, row),
                "imported": not contribution.submitted,
                "flags": {key: raised for key, raised in flags.items() if raised},
            }
        )
    return {"number": paper.pk, **text_payload(paper), "annotations": annotations}
