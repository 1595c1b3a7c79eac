from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.accounts.actions import signed_in_user
from annotator.crowd.secrecy import visible_counts
from annotator.projects.access import take_seat, visible_projects
from annotator.projects.forms import SETTINGS
from annotator.projects.models import Project


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["slug", *SETTINGS]


class ProjectDetailSerializer(ProjectSerializer):
    questionnaire = serializers.JSONField(source="questionnaire.to_json")
    papers = serializers.SerializerMethodField(help_text="How many are in each state.")

    class Meta(ProjectSerializer.Meta):
        fields = [*ProjectSerializer.Meta.fields, "questionnaire", "papers"]

    def get_papers(self, project: Project) -> dict[str, int]:
        return visible_counts(self.context["seat"])


@extend_schema(operation_id="list_projects", responses=ProjectSerializer(many=True))
@api_view(["GET"])
def projects(request: Request) -> Response:
    """The projects that you belong to."""
    return Response(ProjectSerializer(visible_projects(signed_in_user(request)), many=True).data)


@extend_schema(operation_id="get_project", responses=ProjectDetailSerializer)
@api_view(["GET"])
def project(request: Request, slug: str) -> Response:
    """A project's settings, questionnaire and progress."""
    seat = take_seat(request, slug)
    return Response(ProjectDetailSerializer(seat.project, context={"seat": seat}).data)
