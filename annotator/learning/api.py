from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.learning.actions import cancel_training, pin_version, queue_training, unpin_version
from annotator.learning.models import AnyVersion, ModelVersion
from annotator.learning.serving import listed_versions
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.json import body
from modeling.verdicts import plain_text

VERSIONS_LISTED = 100
VERSION_FIELDS = (
    *("number", "name", "created_at", "is_serving", "pinned_at", "has_files", "settings", "seed"),
    *("seconds", "papers", "data_hash", "scores", "served_when_new", "reason"),
)


class VersionSerializer(serializers.ModelSerializer[ModelVersion]):
    base = serializers.IntegerField(
        source="base.number", allow_null=True, help_text="The version that it was refitted on."
    )

    class Meta:
        model = ModelVersion
        fields = [*VERSION_FIELDS, "base", "answers", "questionnaire_hash", "scored_on"]


class VersionsQuery(serializers.Serializer[None]):
    before = serializers.IntegerField(
        required=False, min_value=1, max_value=2**31 - 1, help_text="Only lower numbers."
    )


def versions_asked_for(request: Request, versions: QuerySet[AnyVersion]) -> list[AnyVersion]:
    query = VersionsQuery(data=request.query_params)
    query.is_valid(raise_exception=True)
    return listed_versions(versions, VERSIONS_LISTED, query.validated_data.get("before"))


@extend_schema(
    operation_id="list_models", parameters=[VersionsQuery], responses=VersionSerializer(many=True)
)
@api_view(["GET"])
def versions(request: Request, slug: str) -> Response:
    """The newest 100 versions, and older ones that still have their weights. Newest first."""
    project = take_seat(request, slug, Role.MANAGER).project
    listed = versions_asked_for(request, project.versions.select_related("base"))
    return Response(VersionSerializer(listed, many=True).data)


@extend_schema(
    operation_id="train",
    request=inline_serializer("Training", {"model": serializers.CharField(required=False)}),
    responses={202: JobSerializer},
)
@api_view(["POST"])
def train(request: Request, slug: str) -> Response:
    """Queues a training, or gives the one under way. No model means the best for the answers."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(
        JobSerializer(queue_training(seat, plain_text(body(request), "model"))).data, 202
    )


@extend_schema(operation_id="cancel_training", request=None, responses=JobSerializer)
@api_view(["POST"])
def cancel(request: Request, slug: str, job_id: int) -> Response:
    """Stops a training. It does not start again by itself until more answers have come."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(JobSerializer(cancel_training(seat, job_id)).data)


@extend_schema(operation_id="pin_model", request=None, responses=VersionSerializer)
@api_view(["POST"])
def pin(request: Request, slug: str, version: int) -> Response:
    """Puts a version in service, and pauses automatic training while it is pinned."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(VersionSerializer(pin_version(seat, ModelVersion, version)).data)


@extend_schema(operation_id="unpin_model", request=None, responses=VersionSerializer)
@api_view(["POST"])
def unpin(request: Request, slug: str, version: int) -> Response:
    """Lets automatic training go on."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(VersionSerializer(unpin_version(seat, ModelVersion, version)).data)
