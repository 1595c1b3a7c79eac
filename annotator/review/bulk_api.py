from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.review.auditing import error_left
from annotator.review.batches import list_batches
from annotator.review.bulk import find_batch, preview, queue_batch, queue_undo, widen_audit
from annotator.review.forms import AuditForm, BatchForm
from annotator.web.forms import cleaned
from annotator.web.json import body

_BATCH: dict[str, Any] = {
    "threshold": serializers.FloatField(help_text="The lowest confidence to accept, up to 1."),
    "audit_papers": serializers.IntegerField(required=False),
}


@extend_schema(
    methods=["GET"],
    operation_id="get_bulk_accept",
    parameters=[OpenApiParameter("threshold", float)],
    responses=OpenApiTypes.OBJECT,
)
@extend_schema(
    methods=["POST"],
    operation_id="accept_in_bulk",
    request=inline_serializer("Batch", _BATCH),
    responses={202: OpenApiTypes.OBJECT},
)
@api_view(["GET", "POST"])
def bulk(request: Request, slug: str) -> Response:
    """Gives what a threshold would accept, past batches and the error left, or queues a batch."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        batch = queue_batch(seat, **cleaned(BatchForm(body(request))))
        return Response(_batches(seat, pk=batch.pk)[0], 202)
    threshold = cleaned(BatchForm(request.query_params, is_preview=True))["threshold"]
    return Response(
        {
            "preview": preview(seat, threshold),
            "error_left": error_left(seat.project),
            "batches": _batches(seat),
        }
    )


@extend_schema(operation_id="undo_batch", request=None, responses={202: OpenApiTypes.OBJECT})
@api_view(["POST"])
def undo(request: Request, slug: str, batch_id: int) -> Response:
    """Queues the return of a batch's answers to review."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(_batches(seat, pk=queue_undo(seat, batch_id).pk)[0], 202)


@extend_schema(
    operation_id="widen_audit",
    request=inline_serializer("Audit", {"papers": serializers.IntegerField()}),
    responses=OpenApiTypes.OBJECT,
)
@api_view(["POST"])
def audit(request: Request, slug: str, batch_id: int) -> Response:
    """Draws more of a batch's papers for reviewers to audit."""
    seat = take_seat(request, slug, Role.MANAGER)
    batch = find_batch(seat, batch_id)
    widen_audit(seat, batch.pk, **cleaned(AuditForm(body(request))))
    return Response(_batches(seat, pk=batch.pk)[0])


def _batches(seat: Seat, **lookup: int) -> list[dict[str, Any]]:
    return [
        batch | {"job": batch["job"] and JobSerializer(batch["job"]).data}
        for batch in list_batches(seat, **lookup)
    ]
