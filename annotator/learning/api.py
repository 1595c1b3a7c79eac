from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.api import JobSerializer
from annotator.learning.models import ModelVersion
from annotator.learning.training import queue_training
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.json import body
from modeling.verdicts import plain_text


class VersionSerializer(serializers.ModelSerializer[ModelVersion]):
    class Meta:
        model = ModelVersion
        fields = ["number", "name", "is_serving", "papers", "answers", "seconds", "scores"]


@extend_schema(operation_id="list_models", responses=VersionSerializer(many=True))
@api_view(["GET"])
def versions(request: Request, slug: str) -> Response:
    """The project's model versions, newest first."""
    project = take_seat(request, slug, Role.MANAGER).project
    return Response(VersionSerializer(project.versions.all(), many=True).data)


@extend_schema(
    operation_id="train",
    request=inline_serializer("Training", {"model": serializers.CharField(required=False)}),
    responses={202: JobSerializer},
)
@api_view(["POST"])
def train(request: Request, slug: str) -> Response:
    """Queues a training, or gives the one under way."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(
        JobSerializer(queue_training(seat, plain_text(body(request), "model"))).data, 202
    )
