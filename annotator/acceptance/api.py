from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.acceptance.actions import queue_training
from annotator.acceptance.drafts import delete_draft, own_drafts, upload_draft
from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.payloads import State, draft_payload, draft_summary, paper_score
from annotator.jobs.api import JobSerializer
from annotator.learning.actions import pin_version, unpin_version
from annotator.learning.api import VERSION_FIELDS, VersionsQuery, versions_asked_for
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.json import body
from modeling.verdicts import plain_text


class AcceptanceVersionSerializer(serializers.ModelSerializer[AcceptanceVersion]):
    beats_chance = serializers.BooleanField(help_text="Otherwise nobody is shown its scores.")

    class Meta:
        model = AcceptanceVersion
        fields = [*VERSION_FIELDS, "encoder", "accepted", "full_texts", "warnings", "beats_chance"]


class DraftUploadSerializer(serializers.Serializer[Any]):
    file = serializers.FileField()


@extend_schema(
    operation_id="list_acceptance_models",
    parameters=[VersionsQuery],
    responses=AcceptanceVersionSerializer(many=True),
)
@api_view(["GET"])
def versions(request: Request, slug: str) -> Response:
    """The acceptance model's versions, as `models/` lists the extractor's."""
    project = take_seat(request, slug, Role.MANAGER).project
    listed = versions_asked_for(request, AcceptanceVersion.of(project))
    return Response(AcceptanceVersionSerializer(listed, many=True).data)


@extend_schema(
    operation_id="train_acceptance",
    request=inline_serializer(
        "AcceptanceTraining", {"model": serializers.CharField(required=False)}
    ),
    responses={202: JobSerializer},
)
@api_view(["POST"])
def train(request: Request, slug: str) -> Response:
    """Queues a training on the project's decisions, or gives the one under way."""
    job = queue_training(take_seat(request, slug, Role.MANAGER), plain_text(body(request), "model"))
    return Response(JobSerializer(job).data, 202)


@extend_schema(operation_id="pin_acceptance", request=None, responses=AcceptanceVersionSerializer)
@api_view(["POST"])
def pin(request: Request, slug: str, version: int) -> Response:
    """Puts a version in service, and pauses the acceptance model's automatic training."""
    pinned = pin_version(take_seat(request, slug, Role.MANAGER), AcceptanceVersion, version)
    return Response(AcceptanceVersionSerializer(pinned).data)


@extend_schema(operation_id="unpin_acceptance", request=None, responses=AcceptanceVersionSerializer)
@api_view(["POST"])
def unpin(request: Request, slug: str, version: int) -> Response:
    """Lets its automatic training go on."""
    freed = unpin_version(take_seat(request, slug, Role.MANAGER), AcceptanceVersion, version)
    return Response(AcceptanceVersionSerializer(freed).data)


@extend_schema(
    operation_id="get_paper_score", responses={200: OpenApiTypes.OBJECT, 202: OpenApiTypes.OBJECT}
)
@api_view(["GET"])
def score(request: Request, slug: str, number: int) -> Response:
    """A paper's probability of acceptance, and attention. 202 while a job works it out."""
    seat = take_seat(request, slug, Role.REVIEWER)
    found = paper_score(seat, get_object_or_404(seat.project.papers.only("project"), pk=number))
    return Response(found, 202 if found["state"] == State.WAITING else 200)


@extend_schema(methods=["GET"], operation_id="list_drafts", responses=OpenApiTypes.OBJECT)
@extend_schema(
    methods=["POST"],
    operation_id="upload_draft",
    request=DraftUploadSerializer,
    responses={202: OpenApiTypes.OBJECT},
)
@api_view(["GET", "POST"])
@parser_classes([MultiPartParser])
def drafts(request: Request, slug: str) -> Response:
    """Your own drafts, newest first, or a new one from a PDF. Nobody else can see them."""
    seat = take_seat(request, slug)
    if request.method != "POST":
        own = own_drafts(seat).defer("text", "forecast", "answers")
        return Response([draft_summary(each) for each in own])
    upload = DraftUploadSerializer(data=request.data)
    upload.is_valid(raise_exception=True)
    return Response(draft_summary(upload_draft(seat, upload.validated_data["file"])), 202)


@extend_schema(methods=["GET"], operation_id="get_draft", responses=OpenApiTypes.OBJECT)
@extend_schema(methods=["DELETE"], operation_id="delete_draft", responses={204: None})
@api_view(["GET", "DELETE"])
def draft(request: Request, slug: str, draft_id: int) -> Response:
    """One of your drafts. Its `state` ends as `done` or `failed`; `score` comes before that."""
    seat = take_seat(request, slug)
    if request.method == "DELETE":
        delete_draft(seat, draft_id)
        return Response(status=204)
    return Response(draft_payload(seat, draft_id))
