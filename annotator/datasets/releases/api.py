from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.datasets.models import Release
from annotator.datasets.releases.actions import (
    ReleaseForm,
    cancel_release,
    open_verified,
    queue_release,
    release_defaults,
)
from annotator.datasets.releases.views import find_release, send_release
from annotator.jobs.api import JobSerializer
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.forms import cleaned
from annotator.web.json import body


class ReleaseSerializer(serializers.ModelSerializer[Release]):
    job = JobSerializer(read_only=True)

    class Meta:
        model = Release
        read_only_fields = ["frozen_at", "size", "sha256", "summary"]
        fields = [*ReleaseForm.base_fields, "job", *read_only_fields]
        extra_kwargs = {n: {"required": n == "name"} for n in ReleaseForm.base_fields}


@extend_schema(
    methods=["GET"], operation_id="list_releases", responses=ReleaseSerializer(many=True)
)
@extend_schema(
    methods=["POST"],
    operation_id="queue_release",
    request=ReleaseSerializer,
    responses={202: ReleaseSerializer},
)
@api_view(["GET", "POST"])
def releases(request: Request, slug: str) -> Response:
    """The releases, newest first. A new one takes what it is not given from the one before."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        choices = cleaned(ReleaseForm(release_defaults(seat.project) | body(request)))
        return Response(ReleaseSerializer(queue_release(seat, **choices)).data, 202)
    return Response(ReleaseSerializer(seat.project.releases.select_related("job"), many=True).data)


@extend_schema(operation_id="get_release", responses=ReleaseSerializer)
@api_view(["GET"])
def release(request: Request, slug: str, release_name: str) -> Response:
    """It is finished once `frozen_at` is set. Until then, `job` has its progress or its error."""
    return Response(ReleaseSerializer(find_release(request, slug, release_name)[1]).data)


@extend_schema(operation_id="download_release", responses=OpenApiTypes.BINARY)
@api_view(["GET"])
def release_file(request: Request, slug: str, release_name: str) -> FileResponse:
    """The zip archive. 409 until it is finished, and if it no longer matches its checksum."""
    return send_release(*find_release(request, slug, release_name))


@extend_schema(operation_id="verify_release", request=None, responses={204: None})
@api_view(["POST"])
def verify(request: Request, slug: str, release_name: str) -> Response:
    """409 unless the stored archive matches its checksum."""
    open_verified(*find_release(request, slug, release_name)).close()
    return Response(status=204)


@extend_schema(operation_id="cancel_release", request=None, responses={204: None})
@api_view(["POST"])
def cancel(request: Request, slug: str, release_name: str) -> Response:
    """Gives up a release that is not finished. 409 if it is."""
    cancel_release(*find_release(request, slug, release_name))
    return Response(status=204)
