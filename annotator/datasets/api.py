from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.datasets.exporting import ExportForm
from annotator.datasets.formats import FORMATS
from annotator.datasets.selection import Include
from annotator.datasets.statistics import dataset_statistics
from annotator.datasets.views import download
from annotator.projects.access import take_seat
from annotator.projects.models import Role
from annotator.web.forms import cleaned
from modeling.errors import InvalidInput

_COUNTABLE = Include.values[:2]


@extend_schema(
    operation_id="export",
    parameters=[
        OpenApiParameter("format", enum=list(FORMATS)),
        OpenApiParameter("include", enum=Include.values),
    ],
    responses=OpenApiTypes.BINARY,
)
@api_view(["GET"])
def export(request: Request, slug: str) -> StreamingHttpResponse:
    """The dataset. The header `X-Answers-Left-Out` counts those that are not yet validated."""
    seat = take_seat(request, slug, Role.MANAGER)
    return download(seat, cleaned(ExportForm(request.query_params)))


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
