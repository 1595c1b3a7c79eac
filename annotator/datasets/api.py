import json

from django.http import FileResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.datasets.exporting import ExportForm, open_export, queue_export
from annotator.datasets.files import scratch_file
from annotator.datasets.formats import FORMATS
from annotator.datasets.selection import Include
from annotator.datasets.statistics import dataset_statistics
from annotator.datasets.views import find_export, send_export
from annotator.jobs.api import JobSerializer
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.forms import cleaned
from annotator.web.json import body
from modeling.errors import InvalidInput

_COUNTABLE = Include.values[:2]
_CHOICES = inline_serializer(
    "Export",
    {
        "format": serializers.ChoiceField(list(FORMATS), required=False),
        "include": serializers.ChoiceField(Include.values, required=False),
        "pseudonyms": serializers.BooleanField(required=False),
    },
)


@extend_schema(
    operation_id="export",
    parameters=[
        OpenApiParameter("format", enum=list(FORMATS)),
        OpenApiParameter("include", enum=Include.values),
        OpenApiParameter("pseudonyms", bool),
    ],
    responses=OpenApiTypes.BINARY,
)
@api_view(["GET"])
def export(request: Request, slug: str) -> FileResponse:
    """The dataset in one call, which lasts until it is written. It needs no job worker.

    The header `X-Answers-Left-Out` counts the answers that are not yet validated, and
    `X-Export-Notes` is a JSON list of what else the file leaves out or changes.
    """
    seat = take_seat(request, slug, Role.MANAGER)
    choices = cleaned(ExportForm(request.query_params))
    # Sent only when whole, so that a slow client cannot hold the snapshot open.
    content = scratch_file()
    with open_export(seat, **choices) as (chunks, report):
        content.writelines(chunks)
    content.seek(0)
    return FileResponse(
        content,
        as_attachment=True,
        filename=report.filename,
        content_type=FORMATS[choices["format"]].media_type,
        headers={
            "X-Answers-Left-Out": str(report.left_out),
            "X-Export-Notes": json.dumps(report.notes),
        },
    )


@extend_schema(operation_id="queue_export", request=_CHOICES, responses={202: JobSerializer})
@api_view(["POST"])
def exports(request: Request, slug: str) -> Response:
    """Queues an export. The job's `result` gets its `papers`, `size`, `left_out` and `notes`."""
    seat = take_seat(request, slug, Role.MANAGER)
    job = queue_export(seat, **cleaned(ExportForm(body(request))))
    return Response(JobSerializer(job).data, 202)


@extend_schema(operation_id="download_export", responses=OpenApiTypes.BINARY)
@api_view(["GET"])
def export_file(request: Request, slug: str, export_id: int) -> FileResponse:
    """The file that an export job wrote. 409 until it is done, and once it is pruned."""
    return send_export(find_export(take_seat(request, slug, Role.MANAGER), export_id))


@extend_schema(
    operation_id="get_statistics",
    parameters=[OpenApiParameter("include", enum=_COUNTABLE)],
    responses=OpenApiTypes.OBJECT,
)
@api_view(["GET"])
def statistics(request: Request, slug: str) -> Response:
    """How many answers each question has."""
    seat = take_seat(request, slug, Role.REVIEWER)
    include = request.query_params.get("include", Include.VALIDATED)
    if include not in _COUNTABLE:
        raise InvalidInput(f"include: choose {' or '.join(_COUNTABLE)}.")
    return Response(dataset_statistics(seat, validated_only=include == Include.VALIDATED))
