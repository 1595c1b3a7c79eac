from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.jobs.models import Job, visible_jobs
from annotator.projects.access import take_seat
from annotator.projects.models import Role


class JobSerializer(serializers.ModelSerializer[Job]):
    stalled = serializers.BooleanField(source="is_stalled", help_text="No job worker is alive.")

    class Meta:
        model = Job
        fields = ["id", "kind", "state", "stalled", "progress", "step", "error", "result"]


@extend_schema(operation_id="get_job", responses=JobSerializer)
@api_view(["GET"])
def job(request: Request, slug: str, job_id: int) -> Response:
    """The progress of an import or a training, and its result."""
    seat = take_seat(request, slug, Role.MANAGER)
    return Response(JobSerializer(get_object_or_404(visible_jobs(seat.project), pk=job_id)).data)
