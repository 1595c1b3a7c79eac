from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.projects.access import Seat, take_seat
from annotator.projects.models import Role
from annotator.studies import actions, views
from annotator.studies.models import Study
from annotator.studies.payment import payment_rows
from annotator.studies.prolific import entry_path, with_placeholders
from annotator.web.links import full_url


class StudySerializer(serializers.ModelSerializer[Study]):
    places_taken = serializers.IntegerField(read_only=True)
    url = serializers.SerializerMethodField(help_text="With Prolific's placeholders, to paste.")

    class Meta:
        model = Study
        fields = ["id", *actions.SETTINGS, "is_open", "places_taken", "url"]

    def get_url(self, study: Study) -> str:
        return with_placeholders(full_url(entry_path(study), self.context["request"]))


@extend_schema(operation_id="list_studies", methods=["GET"], responses=StudySerializer(many=True))
@extend_schema(
    operation_id="create_study",
    methods=["POST"],
    request=StudySerializer,
    responses={201: StudySerializer},
)
@api_view(["GET", "POST"])
def studies(request: Request, slug: str) -> Response:
    """The project's studies on Prolific, or a new one."""
    seat, context = take_seat(request, slug, Role.MANAGER), {"request": request}
    if request.method == "POST":
        return Response(StudySerializer(_save(request, seat, None), context=context).data, 201)
    return Response(StudySerializer(seat.project.studies.all(), many=True, context=context).data)


@extend_schema(operation_id="get_study", methods=["GET"], responses=StudySerializer)
@extend_schema(
    operation_id="change_study",
    methods=["PATCH"],
    request=StudySerializer,
    responses=StudySerializer,
)
@api_view(["GET", "PATCH"])
def study(request: Request, slug: str, study_id: int) -> Response:
    """One study. `is_open` closes it to newcomers, and reopens it."""
    seat = take_seat(request, slug)
    found = actions.find_study(seat, study_id)
    if request.method == "PATCH":
        found = _save(request, seat, study_id)
    return Response(StudySerializer(found, context={"request": request}).data)


@extend_schema(operation_id="list_participants", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def participants(request: Request, slug: str, study_id: int) -> Response:
    """Each participant's work and time, for payment."""
    rows = payment_rows(actions.find_study(take_seat(request, slug), study_id))
    return Response({"participants": [row._asdict() for row in rows]})


@extend_schema(
    operation_id="download_participants", responses={(200, "text/csv"): OpenApiTypes.STR}
)
@api_view(["GET"])
def payments(request: Request, slug: str, study_id: int) -> HttpResponse:
    """The same table as CSV."""
    return views.payments(request, slug, study_id)


@extend_schema(operation_id="get_participant", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def participant(request: Request, slug: str, study_id: int, participant_id: int) -> Response:
    """One row of the table, with the text that they agreed to."""
    found = actions.find_participant(take_seat(request, slug), study_id, participant_id)
    [row] = payment_rows(found.study, participant_id)
    return Response(row._asdict() | {"consent_text": found.consent_text})


@extend_schema(operation_id="reset_participant", request=None, responses=OpenApiTypes.OBJECT)
@api_view(["POST"])
def reset(request: Request, slug: str, study_id: int, participant_id: int) -> Response:
    """Signs the participant out everywhere, and gives a new private `link` to send them."""
    path = actions.reset_link(take_seat(request, slug), study_id, participant_id)
    return Response({"link": full_url(path, request)})


@extend_schema(operation_id="release_participant", request=None, responses={204: None})
@api_view(["POST"])
def release(request: Request, slug: str, study_id: int, participant_id: int) -> Response:
    """Removes the participant, and frees their place and their Prolific id."""
    actions.release(take_seat(request, slug), study_id, participant_id)
    return Response(status=204)


def _save(request: Request, seat: Seat, study_id: int | None) -> Study:
    given = StudySerializer(data=request.data, partial=study_id is not None)
    given.is_valid(raise_exception=True)
    return actions.save_study(seat, study_id, **given.validated_data)
