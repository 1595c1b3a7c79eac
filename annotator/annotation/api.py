from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.actions import signed_in_user
from annotator.annotation import leasing, schema, submitting
from annotator.annotation.models import Assignment
from annotator.annotation.payloads import assignment_payload, suggestions_payload
from annotator.crowd.progress import feedback_on
from annotator.projects.access import Seat, take_seat
from annotator.web.json import body
from modeling.verdicts import plain_text

_WRITTEN = {200: schema.RECEIPT, 400: schema.ERROR, 403: schema.ERROR, 409: schema.ERROR}


@extend_schema(
    operation_id="next",
    request=None,
    responses={200: schema.ASSIGNMENT, 204: None, 403: schema.ERROR},
)
@api_view(["POST"])
def next_assignment(request: Request, slug: str) -> Response:
    """Your open assignment, or a new one. 204 when none is left for you, 403 if you are paused."""
    seat = take_seat(request, slug)
    assignment = leasing.next_assignment(seat)
    leasing.check_may_work(seat)
    return Response(assignment_payload(seat, assignment)) if assignment else Response(status=204)


@extend_schema(operation_id="get_assignment", responses=schema.ASSIGNMENT)
@api_view(["GET"])
def assignment(request: Request, assignment_id: int) -> Response:
    """One of your assignments, with its draft, your answers and any verdicts on them."""
    seat = _seat(request, assignment_id)
    return Response(assignment_payload(seat, leasing.own_assignments(seat).get(pk=assignment_id)))


@extend_schema(
    operation_id="ask_for_suggestions", request=None, responses={200: schema.SUGGESTIONS, 204: None}
)
@api_view(["POST"])
def suggestions(request: Request, assignment_id: int) -> Response:
    """Suggestions that became ready after the paper was leased. 204 if none or blind."""
    seat = _seat(request, assignment_id)
    found = leasing.own_assignments(seat).get(pk=assignment_id)
    leasing.attach_suggestions(found)
    return Response(suggestions_payload(seat, found), 200 if found.suggestions else 204)


@extend_schema(operation_id="save_draft", request=schema.DRAFT, responses=_WRITTEN)
@api_view(["PUT"])
def draft(request: Request, assignment_id: int) -> Response:
    """Saves unfinished work and renews the lease."""
    seat = _seat(request, assignment_id)
    return _receipt(request, seat, submitting.save_draft(seat, assignment_id, body(request)))


@extend_schema(operation_id="submit", request=schema.SUBMISSION, responses=_WRITTEN)
@api_view(["POST"])
def submit(request: Request, assignment_id: int) -> Response:
    """Harmless to repeat. Different answers amend the earlier ones until those are reviewed."""
    seat = _seat(request, assignment_id)
    return _receipt(request, seat, submitting.submit(seat, assignment_id, body(request)))


@extend_schema(operation_id="skip", request=schema.SKIP, responses=_WRITTEN)
@api_view(["POST"])
def skip(request: Request, assignment_id: int) -> Response:
    """Gives the paper back. You will not be handed it again."""
    seat, reason = _seat(request, assignment_id), plain_text(body(request), "reason")
    return _receipt(request, seat, submitting.skip(seat, assignment_id, reason))


def _seat(request: Request, assignment_id: int) -> Seat:
    return leasing.seat_of_assignment(signed_in_user(request), assignment_id)


def _receipt(request: Request, seat: Seat, written: Assignment) -> Response:
    receipt: dict[str, object] = {"id": written.pk, "state": written.state}
    if feedback := feedback_on(written, seat.project):
        receipt["feedback"] = feedback
    if body(request).get("next") is True:
        following = leasing.next_assignment(seat)
        receipt["next"] = assignment_payload(seat, following) if following else None
    return Response(receipt)
