"""Puts a reviewer's verdicts beside workers' answers, and beside their consensus."""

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
from annotator.review.auditing import note_review
from annotator.review.offers import Offer
from annotator.review.queue import is_own_work
from modeling.contributions import Contribution, Ruling, Verdict
from modeling.errors import InvalidInput
from modeling.freezing import freeze_for_reviewer
from modeling.labels import Labels
from modeling.parsing import objects
from modeling.resolution import types_struck_out
from modeling.verdicts import parse_verdict


@transaction.atomic
def record_verdicts(seat: Seat, number: int, data: dict[str, Any]) -> Paper:
    """All of the verdicts are stored, or none. A later verdict outranks an earlier one.

    One that names no annotation is on the consensus whose token is `data["consensus"]`.
    """
    review = _Review(seat, number)
    entries = objects(data, "verdicts")
    if not entries:
        raise InvalidInput('Give at least one verdict in "verdicts".')
    has_token = data.get("consensus") is not None
    on_consensus = []
    for entry in entries:
        if has_token and entry.get("annotation") is None:
            on_consensus.append(entry)
        else:
            review.judge_worker(entry)
    if on_consensus:
        review.judge_consensus(Offer.from_token(data["consensus"], review.paper), on_consensus)
    return review.save()


@transaction.atomic
def accept_consensus(seat: Seat, number: int, token: object) -> Paper:
    """Accepts, as it was shown, the consensus on every question that waited for a verdict."""
    review = _Review(seat, number)
    offer = Offer.from_token(token, review.paper)
    keys = [key for key in offer.shown.labels.parts if key in offer.undecided]
    review.judge_consensus(offer, [{"question": key, "verdict": Ruling.ACCEPTED} for key in keys])
    return review.save()


class _Review:
    """One reviewer's change to one paper, which it locks."""

    def __init__(self, seat: Seat, number: int) -> None:
        seat.require(Role.REVIEWER)
        try:
            self.paper = lock_paper(seat.project.papers.all(), number)
        except Paper.DoesNotExist:
            raise Http404("No such paper in this project.") from None
        seat.project.refresh_from_db(
            fields=["questionnaire_json"]
        )  # An edit may have held the lock.
        self.seat, self.questionnaire = seat, seat.project.questionnaire
        self.reviewer = seat.person.username
        self.now = timezone.now().isoformat(timespec="seconds")
        self.rows = {row.pk: row for row in self.paper.annotations.all()}
        self.held = {pk: row.contribution() for pk, row in self.rows.items() if row.is_current}
        self.frozen: list[Contribution] = []

    def judge_worker(self, entry: dict[str, Any]) -> None:
        contribution = self._judgeable(entry.get("annotation"))
        verdict = self._parse(entry, contribution.labels)
        if verdict.ruling is Ruling.RETURNED and not contribution.submitted:
            raise InvalidInput("An imported answer has no worker here to send it back to.")
        contribution.add_verdict(verdict)

    def judge_consensus(self, offer: Offer, entries: list[dict[str, Any]]) -> None:
        """Answers that came after the offer was made get no verdict, and wait for one."""
        workers = [self._judgeable(pk) for pk in offer.annotations]
        for pk, other in self.held.items():
            if pk not in offer.annotations and other.verdicts and _is_a_workers(other):
                raise Conflict("This paper got more answers and verdicts while you had it open.")
        parsed = (self._parse(entry, offer.shown.labels) for entry in entries)
        verdicts = list({verdict.question: verdict for verdict in parsed}.values())
        if any(verdict.ruling is Ruling.RETURNED for verdict in verdicts):
            raise InvalidInput("A consensus cannot be sent back. Name one worker's annotation.")
        frozen = freeze_for_reviewer(offer.shown, verdicts, workers, self.questionnaire)
        newest = next((each for each in reversed(self.held.values()) if each.is_consensus), None)
        if verdicts and not (newest and _undated(newest) == _undated(frozen)):
            self.frozen.append(frozen)

    def save(self) -> Paper:
        self._reject_behind_empty_boxes()
        for pk, contribution in self.held.items():
            if len(contribution.verdicts) != len(self.rows[pk].verdicts):
                self.rows[pk].holding(contribution).save()
                returned = contribution.returned
                state = AssignmentState.RETURNED if returned else AssignmentState.SUBMITTED
                Assignment.objects.filter(pk=self.rows[pk].assignment_id or 0).update(state=state)
        for frozen in self.frozen:
            Annotation(paper=self.paper).holding(frozen).save()
        before = self.paper.resolution
        settle_and_save(self.paper, self.seat.project)
        note_review(self.paper, before)
        return self.paper

    def _reject_behind_empty_boxes(self) -> None:
        """They are out of the dataset as it is. This tells their workers, and ends their wait."""
        struck_out = types_struck_out([*self.held.values(), *self.frozen])
        for contribution in filter(_is_a_workers, self.held.values()):
            for key in contribution.labels.answers:
                kind = self.questionnaire.by_key[key].when
                standing = contribution.standing_verdicts.get(key)
                if kind in struck_out and not (standing and standing.ruling is Ruling.REJECTED):
                    reason = f"The paper proposes no {self.questionnaire.boxes[kind].text}"
                    verdict = Verdict(key, Ruling.REJECTED, self.reviewer, reason, self.now)
                    contribution.add_verdict(verdict)

    def _parse(self, entry: dict[str, Any], judged: Labels) -> Verdict:
        verdict = parse_verdict(entry, judged, self.paper.abstract, self.questionnaire)
        return replace(verdict, reviewer=self.reviewer, at=self.now)

    def _judgeable(self, annotation_id: object) -> Contribution:
        row = self.rows.get(annotation_id) if type(annotation_id) is int else None
        if row is None or (row.is_current and self.held[row.pk].is_consensus):
            raise InvalidInput(f"This paper has no annotation {annotation_id!r:.40}.")
        if is_own_work(self.seat, row):
            raise PermissionDenied("Nobody validates their own work. Leave it to another reviewer.")
        if not row.is_current:
            raise Conflict(f"{row.worker} changed their answers while you were reviewing them.")
        if row.is_set_aside:
            raise Conflict(f"The answers of {row.worker} have been set aside.")
        return self.held[row.pk]


def _is_a_workers(contribution: Contribution) -> bool:
    return not (contribution.is_consensus or contribution.set_aside)


def _undated(frozen: Contribution) -> Contribution:
    return replace(frozen, verdicts=[replace(verdict, at="") for verdict in frozen.verdicts])
