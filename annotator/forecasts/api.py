from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.schema import ERROR
from annotator.forecasts.report import forecast_report
from annotator.projects.access import take_seat
from annotator.projects.actions import update_project
from annotator.projects.forms import FORECASTS
from annotator.projects.models import Project, Role
from annotator.web.json import body, changed_settings


class ForecastSettingsSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = FORECASTS


@extend_schema(methods=["GET"], operation_id="get_forecasts", responses=OpenApiTypes.OBJECT)
@extend_schema(
    methods=["POST"],
    operation_id="set_forecasts",
    request=ForecastSettingsSerializer,
    responses={200: OpenApiTypes.OBJECT, 400: ERROR},
)
@api_view(["GET", "POST"])
def forecasts(request: Request, slug: str) -> Response:
    """People and the model, scored against the true decisions. POST changes some `settings`."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        update_project(seat, **changed_settings(ForecastSettingsSerializer, body(request)))
    return Response(forecast_report(seat))
