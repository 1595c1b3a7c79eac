from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.review.actions import accept_consensus, record_verdicts
from annotator.review.payloads import review_payload
from annotator.review.queue import next_to_review
from annotator.web.json import body
from modeling.contributions import GIVEN_BY_HAND


class ReviewNextSerializer(serializers.Serializer[None]):
    passed_over = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62), max_length=900, default=list
    )


_TOKEN = "The `token` of the consensus that you were shown."
_VERDICT: dict[str, Any] = {
    "annotation": serializers.IntegerField(required=False, help_text="None for the consensus."),
    "question": serializers.CharField(help_text="A question's key, or `proposes`."),
    "verdict": serializers.ChoiceField(GIVEN_BY_HAND),
    "reason": serializers.CharField(required=False),
    "correction": serializers.JSONField(required=False, help_text="`{proposes}` or `{answers}`."),
}


@extend_schema(
    operation_id="next_to_review",
    request=ReviewNextSerializer,
    responses={200: OpenApiTypes.OBJECT, 204: None},
)
@api_view(["POST"])
def next_paper(request: Request, slug: str) -> Response:
    """The next paper to review, with its consensus and every annotation. 204 when none waits."""
    seat = take_seat(request, slug, Role.REVIEWER)
    wanted = ReviewNextSerializer(data=body(request))
    wanted.is_valid(raise_exception=True)
    paper = next_to_review(seat, wanted.validated_data["passed_over"])
    return Response(review_payload(seat, paper)) if paper else Response(status=204)


@extend_schema(methods=["GET"], operation_id="get_review", responses=OpenApiTypes.OBJECT)
@extend_schema(
    methods=["POST"],
    operation_id="review",
    request=inline_serializer(
        "Verdicts",
        {
            "verdicts": inline_serializer("Verdict", _VERDICT, many=True),
            "consensus": serializers.CharField(required=False, help_text=_TOKEN),
        },
    ),
    responses=OpenApiTypes.OBJECT,
)
@api_view(["GET", "POST"])
def review(request: Request, slug: str, number: int) -> Response:
    """Reads a paper's annotations, or adds verdicts to them."""
    seat = take_seat(request, slug, Role.REVIEWER)
    if request.method == "POST":
        return Response({"state": record_verdicts(seat, number, body(request)).state})
    return Response(review_payload(seat, get_object_or_404(seat.project.papers, pk=number)))


@extend_schema(
    operation_id="accept_consensus",
    request=inline_serializer("Consensus", {"consensus": serializers.CharField(help_text=_TOKEN)}),
    responses=OpenApiTypes.OBJECT,
)
@api_view(["POST"])
def accept(request: Request, slug: str, number: int) -> Response:
    """Validates a paper's consensus, exactly as it was shown."""
    seat = take_seat(request, slug, Role.REVIEWER)
    return Response({"state": accept_consensus(seat, number, body(request).get("consensus")).state})
