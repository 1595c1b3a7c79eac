from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view, parser_classes
from rest_framework.pagination import PageNumberPagination
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.datasets.selection import full_record
from annotator.jobs.api import JobSerializer
from annotator.jobs.models import JobKind
from annotator.papers import views
from annotator.papers.importing import how_of, queue_import, resume_import
from annotator.papers.listing import PaperFilter
from annotator.papers.mapping import QUESTION_OPTIONS, MovingIn
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.forms import cleaned
from modeling.offsets import Unit


class PaperPages(PageNumberPagination):
    page_size = 100


class MappingSerializer(serializers.Serializer[Any]):
    map = serializers.ListField(
        child=serializers.CharField(), required=False, help_text="Each is LABEL=question."
    )
    ignore = serializers.ListField(child=serializers.CharField(), required=False)
    questions = serializers.ChoiceField(QUESTION_OPTIONS, required=False)
    exhaustive = serializers.BooleanField(default=False)
    offsets = serializers.ChoiceField([unit.value for unit in Unit], required=False)


class UploadSerializer(MappingSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        allow_empty=False,
        help_text="One file, or up to 100 that are PDF or TEI.",
    )
    validated = serializers.BooleanField(default=False)


def _checked(serializer: MappingSerializer) -> dict[str, Any]:
    serializer.is_valid(raise_exception=True)
    return dict(serializer.validated_data)


@extend_schema(
    operation_id="import_papers", request=UploadSerializer, responses={202: JobSerializer}
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def import_papers(request: Request, slug: str) -> Response:
    """Queues the import of one or several files. The job's `result` becomes the report."""
    seat = take_seat(request, slug, Role.MANAGER)
    options = _checked(UploadSerializer(data=request.data))
    how = MovingIn().with_options(options, seat.project.questionnaire)
    job = queue_import(seat, *options["file"], validated=options["validated"], how=how)
    return Response(JobSerializer(job).data, 202)


@extend_schema(operation_id="map_labels", request=MappingSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def map_labels(request: Request, slug: str, job_id: int) -> Response:
    """Goes on with an import that stopped with `awaits_mapping` in its `result`."""
    seat = take_seat(request, slug, Role.MANAGER)
    job = get_object_or_404(seat.project.jobs, pk=job_id, kind=JobKind.IMPORT)
    options = _checked(MappingSerializer(data=request.data))
    resume_import(seat, job, how_of(job).with_options(options, seat.project.questionnaire))
    return Response(JobSerializer(job).data, 202)


@extend_schema(operation_id="get_label_studio_config", responses=OpenApiTypes.STR)
@api_view(["GET"])
def label_studio_config(request: Request, slug: str) -> HttpResponse:
    """The labelling config, in XML, that goes with the `label-studio` export."""
    return views.label_studio_config(request, slug)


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
