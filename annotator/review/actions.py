"""Puts a reviewer's verdicts beside workers' answers."""

from dataclasses import replace
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404
from django.utils import timezone

from annotator.annotation.models import Annotation, Assignment, AssignmentState
from annotator.annotation.settling import lock_paper, settle_and_save
from annotator.errors import Conflict
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from annotator.projects.models import Role
from annotator.review.queue import is_own_work
from modeling.contributions import Contribution, Ruling
from modeling.errors import InvalidInput
from modeling.parsing import objects
from modeling.verdicts import parse_verdict


@transaction.atomic
def record_verdicts(seat: Seat, number: int, data: dict[str, Any]) -> Paper:
    """All of the verdicts are stored, or none. A later verdict outranks an earlier one."""
    seat.require(Role.REVIEWER)
    try:
        paper = lock_paper(seat.project.papers.all(), number)
    except Paper.DoesNotExist:
        raise Http404("No such paper in this project.") from None
    seat.project.refresh_from_db(fields=["questionnaire_json"])  # An edit may have held the lock.
    entries = objects(data, "verdicts")
    if not entries:
        raise InvalidInput('Give at least one verdict in "verdicts".')
    rows = {row.pk: row for row in paper.annotations.all()}
    judged: dict[int, Contribution] = {}
    now = timezone.now().isoformat(timespec="seconds")
    for entry in entries:
        row = _judgeable(seat, rows, entry.get("annotation"))
        if row.pk not in judged:
            judged[row.pk] = row.contribution()
        contribution = judged[row.pk]
        verdict = parse_verdict(
            entry, contribution.labels, paper.abstract, seat.project.questionnaire
        )
        if verdict.ruling is Ruling.RETURNED and not contribution.submitted:
            raise InvalidInput("An imported answer has no worker here to send it back to.")
        verdict = replace(verdict, reviewer=seat.person.username, at=now)
        standing = contribution.standing_verdicts.get(verdict.question)
        if standing is None or replace(standing, at=now) != verdict:
            contribution.verdicts.append(verdict)
    for pk, contribution in judged.items():
        rows[pk].holding(contribution).save()
        state = AssignmentState.RETURNED if contribution.returned else AssignmentState.SUBMITTED
        Assignment.objects.filter(annotations=pk).update(state=state)
    settle_and_save(paper, seat.project)
    return paper


def _judgeable(seat: Seat, rows: dict[int, Annotation], annotation_id: object) -> Annotation:
    row = rows.get(annotation_id) if type(annotation_id) is int else None
    if row is None:
        raise InvalidInput(f"This paper has no annotation {annotation_id!r:.40}.")
    if is_own_work(seat, row):
        raise PermissionDenied("Nobody validates their own work. Leave it to another reviewer.")
    if not row.is_current:
        raise Conflict(f"{row.worker} changed their answers while you were reviewing them.")
    return row
