from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema, inline_serializer
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.datasets.selection import full_record
from annotator.jobs.api import JobSerializer
from annotator.papers.importing import queue_import
from annotator.papers.listing import PaperFilter
from annotator.papers.views import UploadForm
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.forms import cleaned
from annotator.web.json import body


class PaperPages(PageNumberPagination):
    page_size = 100


_UPLOAD = inline_serializer(
    "Upload",
    {"file": serializers.FileField(), "validated": serializers.BooleanField(default=False)},
)


@extend_schema(operation_id="import_papers", request=_UPLOAD, responses={202: JobSerializer})
@api_view(["POST"])
@parser_classes([MultiPartParser])
def import_papers(request: Request, slug: str) -> Response:
    """Queues the import of a file. The job's `result` becomes the report."""
    seat = take_seat(request, slug, Role.MANAGER)
    validated = serializers.BooleanField().run_validation(body(request).get("validated", False))
    upload = cleaned(UploadForm({}, request.FILES))["file"]
    return Response(JobSerializer(queue_import(seat, upload, validated=validated)).data, 202)


@extend_schema(
    operation_id="list_papers",
    parameters=[OpenApiParameter(name) for name in (*PaperFilter.base_fields, "page")],
    responses=OpenApiTypes.OBJECT,
)
@api_view(["GET"])
def papers(request: Request, slug: str) -> Response:
    """Papers, 100 a page, as `{count, next, previous, results}`."""
    form = PaperFilter(take_seat(request, slug, Role.REVIEWER), request.query_params)
    cleaned(form)
    pages = PaperPages()
    columns = ("pk", "key", "title", "year", "decision", "state")
    rows: list[Any] = pages.paginate_queryset(form.papers().values_list(*columns), request) or []
    names = ("number", "id", *columns[2:])
    return pages.get_paginated_response([dict(zip(names, row, strict=True)) for row in rows])


@extend_schema(operation_id="get_paper", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def paper(request: Request, slug: str, number: int) -> Response:
    """One paper as a line of our JSONL, with its best answers and every annotation."""
    found = get_object_or_404(take_seat(request, slug, Role.REVIEWER).project.papers, pk=number)
    return Response(full_record(found))
