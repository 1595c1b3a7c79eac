"""Saving a draft, and submitting or amending an answer."""

from contextlib import suppress
from typing import Any

from django.db import transaction
from django.utils import timezone

from annotator.annotation.leasing import check_may_work, give_back, hold_slot, lock_assignment
from annotator.annotation.models import RELEASED, Annotation, Assignment, AssignmentState
from annotator.annotation.settling import current_contributions, settle_and_save
from annotator.annotation.slots import count_free_slots
from annotator.annotation.trials import close_trial
from annotator.crowd.attempts import record_attempt
from annotator.crowd.pausing import pause_if_due
from annotator.crowd.watching import is_rushed, is_watched, mark_test
from annotator.errors import Conflict, PaperTaken
from annotator.forecasts.answering import submitted_forecast
from annotator.projects.access import Seat
from modeling.contributions import Contribution, Ruling
from modeling.errors import InvalidInput
from modeling.forecasts import STEP, parse_forecast
from modeling.labels import Labels
from modeling.outcomes import suggestion_outcomes
from modeling.parsing import parse_labels, parse_submission, parse_ticks
from modeling.questionnaire import PROPOSES, Questionnaire
from modeling.verdicts import plain_text

MAX_REVISION = 10**9
MAX_SECONDS = 86_400


def is_editable(assignment: Assignment, submitted: Contribution | None) -> bool:
    """Until someone else has reviewed it, and again if they send it back."""
    if submitted is None:
        return True
    if submitted.set_aside or assignment.is_practice:
        return False
    return assignment.state == AssignmentState.RETURNED or all(
        verdict.reviewer == submitted.worker for verdict in submitted.verdicts
    )


@transaction.atomic
def save_draft(seat: Seat, assignment_id: int, data: dict[str, Any]) -> Assignment:
    """A draft may be partial, and keeps the answers behind a box that is unticked for now."""
    assignment = _lock_for_writing(seat, assignment_id)
    questionnaire = seat.project.questionnaire
    unconfirmed = data.get("unconfirmed") or []
    if not isinstance(unconfirmed, list):
        raise InvalidInput('"unconfirmed" must be a list of question keys.')
    labels = parse_labels(data, assignment.paper.abstract, questionnaire)
    draft: dict[str, Any] = {
        **Labels(parse_ticks(data, questionnaire), labels.answers).to_json(),
        "unconfirmed": [key for key in (PROPOSES, *labels.answers) if key in unconfirmed],
        "seconds": _parse_seconds(data, questionnaire),
    }
    if forecast := parse_forecast(data):
        draft["forecast"] = forecast
    if "revision" not in data:
        raise InvalidInput('A draft needs a "revision" above that of the assignment.')
    _advance_revision(assignment, data)
    _check_editable(seat, assignment, assignment.submitted())
    with suppress(PaperTaken):  # The draft is worth keeping even when the paper has gone.
        hold_slot(assignment, seat)
    assignment.draft = draft
    assignment.save()
    return assignment


def submit(seat: Seat, assignment_id: int, data: dict[str, Any]) -> Assignment:
    """Sending the same answers again changes nothing; sending others amends them."""
    assignment = _store(seat, assignment_id, data)
    if not assignment.is_practice:
        pause_if_due(seat)
    elif seat.as_worker:
        mark_test(seat.as_worker)
    return assignment


def skip(seat: Seat, assignment_id: int, reason: str) -> Assignment:
    assignment = give_back(seat, assignment_id, reason)
    pause_if_due(seat)
    return assignment


@transaction.atomic
def _store(seat: Seat, assignment_id: int, data: dict[str, Any]) -> Assignment:
    project, worker = seat.project, seat.person.username
    assignment = _lock_for_writing(seat, assignment_id)
    labels = parse_submission(data, assignment.paper.abstract, project.questionnaire)
    seconds = _parse_seconds(data, project.questionnaire)
    previous = assignment.submitted()
    forecast = submitted_forecast(assignment, project, data, previous, seconds.get(STEP))
    is_repeat = previous and (previous.labels, previous.forecast) == (labels, forecast)
    if is_repeat and assignment.state == AssignmentState.SUBMITTED:
        if assignment.draft:  # The worker changed their mind, and changed it back.
            _advance_revision(assignment, data)
            assignment.draft = None
            assignment.save()
        return assignment
    _check_editable(seat, assignment, previous)
    _advance_revision(assignment, data)
    hold_slot(assignment, seat)

    now = timezone.now()
    provenance = _provenance(assignment, labels, seconds)
    contribution = Contribution(worker, labels, provenance=provenance, forecast=forecast)
    if previous:
        _keep_what_is_unchanged(previous, contribution)
    if project.solo:
        contribution.accept_unreviewed(worker, now.isoformat(timespec="seconds"))
    annotation, replaced = _add_annotation(assignment, contribution)
    if previous is None:  # Only first answers are judged, so that trying again gains nothing.
        assignment.rushed = is_rushed(assignment, annotation, project)
        if assignment.used_as:
            record_attempt(assignment, annotation, project)
    on_the_clock = assignment.seconds or (now - assignment.created_at).total_seconds()
    assignment.seconds = round(sum(seconds.values()) or on_the_clock, 1)
    assignment.state, assignment.submitted_at = AssignmentState.SUBMITTED, now
    assignment.draft = None
    assignment.save()
    if not assignment.used_as:
        close_trial(assignment, labels, project.questionnaire)
        if replaced and previous is None:  # Their import and their lease each held a place.
            paper = assignment.paper
            paper.free_slots = count_free_slots(paper, current_contributions(paper), project)
            paper.save(update_fields=["free_slots"])
        settle_and_save(assignment.paper, project)
    return assignment


def _add_annotation(assignment: Assignment, contribution: Contribution) -> tuple[Annotation, int]:
    """Also gives how many it replaces."""
    annotation = Annotation(paper=assignment.paper, assignment=assignment).holding(contribution)
    replaced = 0
    if assignment.used_as:
        annotation.is_current = annotation.is_unreviewed = False
    else:  # This also retires an annotation of theirs that was imported while they held the paper.
        earlier = assignment.paper.annotations.filter(worker__iexact=contribution.worker)
        replaced = earlier.update(is_current=False)
    annotation.save()
    return annotation, replaced


def _lock_for_writing(seat: Seat, assignment_id: int) -> Assignment:
    assignment = lock_assignment(seat, assignment_id)
    # A question may have been deleted while this request waited for the lock.
    seat.project.refresh_from_db(fields=["questionnaire_json"])
    return assignment


def _check_editable(seat: Seat, assignment: Assignment, submitted: Contribution | None) -> None:
    member = seat.as_worker
    if member and assignment.state in RELEASED:  # Perhaps by a pause, since this request began.
        member.refresh_from_db(fields=["pause_reason"])
    check_may_work(seat)
    if member and assignment.state == AssignmentState.SKIPPED and is_watched(seat.project):
        # Otherwise a worker could pile up papers, and submit them past gold and the clock.
        raise PaperTaken("You skipped this paper, so it is no longer yours.")
    if not is_editable(assignment, submitted):
        raise Conflict("This paper has been reviewed, so your answers can no longer change.")


def _advance_revision(assignment: Assignment, data: dict[str, Any]) -> None:
    """Refuses a write that arrives late, or from a tab that has missed another's writes.

    A tab numbers its writes from the revision that it loaded, `base`. It need not wait for
    one reply before it sends the next.
    """
    tab = plain_text(data, "tab", 64)
    revision = data.get("revision", assignment.revision + 1)
    if type(revision) is not int or not 0 < revision < MAX_REVISION:
        raise InvalidInput('"revision" must be a positive whole number.')
    up_to_date = data.get("base", assignment.revision) == assignment.revision
    if revision <= assignment.revision or not (up_to_date or (tab and tab == assignment.tab)):
        raise Conflict("A newer version of this paper was saved, perhaps from another tab.")
    assignment.revision, assignment.tab = revision, tab


def _parse_seconds(data: dict[str, Any], questionnaire: Questionnaire) -> dict[str, float]:
    seconds = data.get("seconds") or {}
    if not isinstance(seconds, dict) or not all(
        (key in (PROPOSES, STEP) or key in questionnaire.by_key) and type(spent) in (int, float)
        for key, spent in seconds.items()
    ):
        raise InvalidInput('"seconds" must give a number of seconds for each question key.')
    return {key: round(min(max(spent, 0), MAX_SECONDS), 1) for key, spent in seconds.items()}


def _provenance(
    assignment: Assignment, labels: Labels, seconds: dict[str, float]
) -> dict[str, dict[str, Any]]:
    provenance: dict[str, dict[str, Any]] = {
        key: {"seconds": seconds[key]} for key in labels.parts if key in seconds
    }
    if assignment.blind:
        return {key: {**provenance.get(key, {}), "blind": True} for key in labels.parts}
    if shown := assignment.suggestions:
        for key, outcome in suggestion_outcomes(shown, labels).items():
            suggestion = {**outcome, "model_version": shown["model_version"]}
            provenance.setdefault(key, {})["suggestion"] = suggestion
    return provenance


def _keep_what_is_unchanged(previous: Contribution, amended: Contribution) -> None:
    """An answer keeps its verdict if it did not change, or changed to the reviewer's version."""
    amended.verdicts = [
        verdict
        for key, verdict in previous.standing_verdicts.items()
        if verdict.ruling is not Ruling.RETURNED
        and amended.labels.part(key) in (previous.labels.part(key), verdict.correction)
    ]
