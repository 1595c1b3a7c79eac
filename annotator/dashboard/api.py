from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.dashboard.counting import queue_census
from annotator.dashboard.curve import queue_curve
from annotator.dashboard.sections import dashboard_sections
from annotator.jobs.api import JobSerializer
from annotator.projects.access import take_seat
from annotator.projects.models import Role


@extend_schema(operation_id="dashboard", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def dashboard(request: Request, slug: str) -> Response:
    """Progress, agreement, workers, what suggestions change, the learning curve and the queue."""
    return Response(dashboard_sections(take_seat(request, slug, Role.MANAGER)))


@extend_schema(operation_id="take_census", request=None, responses={202: JobSerializer})
@api_view(["POST"])
def census(request: Request, slug: str) -> Response:
    """Queues a count of progress, agreement and workers' figures, or gives the one under way."""
    return Response(JobSerializer(queue_census(take_seat(request, slug, Role.MANAGER))).data, 202)


@extend_schema(operation_id="measure_curve", request=None, responses={202: JobSerializer})
@api_view(["POST"])
def curve(request: Request, slug: str) -> Response:
    """Queues a measurement of the learning curve, or gives the one under way."""
    return Response(JobSerializer(queue_curve(take_seat(request, slug, Role.MANAGER))).data, 202)
