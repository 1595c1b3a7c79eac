from dataclasses import asdict
from typing import Any

from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers as fields
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.history import own_progress
from annotator.annotation.schema import ERROR
from annotator.crowd.forms import USES, MarkForm, WorkerForm
from annotator.crowd.report import check_papers, shortcomings, worker_rows
from annotator.jobs.api import JobSerializer
from annotator.projects.access import Seat, take_seat
from annotator.projects.actions import update_project
from annotator.projects.forms import CHECKS
from annotator.projects.models import Project, Role
from annotator.projects.presets import PRESETS
from annotator.web.forms import cleaned
from annotator.web.json import body, changed_settings


class CheckSettingsSerializer(fields.ModelSerializer[Project]):
    preset = fields.ChoiceField(list(PRESETS), required=False, write_only=True)

    class Meta:
        model = Project
        fields = ["preset", *CHECKS]


_MARKING = inline_serializer(
    "Marking",
    {
        "used_as": fields.ChoiceField(USES),
        "ids": fields.ListField(child=fields.CharField(), required=False),
        "pick": fields.IntegerField(required=False, help_text="How many, in place of `ids`."),
        "note": fields.CharField(required=False, help_text="Shown in the tutorial."),
    },
)
_ACTION = inline_serializer(
    "WorkerAction",
    {
        "worker": fields.CharField(),
        "action": fields.CharField(help_text="`pause`, `resume`, `set_aside` or `restore`."),
        "reason": fields.CharField(required=False, help_text="A pause needs one."),
    },
)
_REPLIES = {200: OpenApiTypes.OBJECT, 400: ERROR}


@extend_schema(operation_id="get_standing", responses=OpenApiTypes.OBJECT)
@api_view(["GET"])
def standing(request: Request, slug: str) -> Response:
    """Your `stage` and progress, and in `stop` why there is no paper for you, if there is none."""
    return Response(own_progress(take_seat(request, slug)))


@extend_schema(methods=["GET"], operation_id="get_checks", responses=OpenApiTypes.OBJECT)
@extend_schema(
    methods=["POST"], operation_id="set_checks", request=CheckSettingsSerializer, responses=_REPLIES
)
@api_view(["GET", "POST"])
def checks(request: Request, slug: str) -> Response:
    """The checks' `settings` and `papers`, and what is `missing`. POST changes some settings."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "POST":
        _change_settings(seat, body(request))
    papers = check_papers(seat)
    settings = CheckSettingsSerializer(seat.project).data
    missing = shortcomings(seat.project, papers)
    return Response({"settings": settings, "missing": missing, "papers": papers})


@extend_schema(operation_id="mark_papers", request=_MARKING, responses=_REPLIES)
@api_view(["POST"])
def mark(request: Request, slug: str) -> Response:
    """Uses validated papers for a check, or with `none` no longer. Gives how many `papers`."""
    seat, form = take_seat(request, slug, Role.MANAGER), MarkForm(body(request))
    cleaned(form)
    return Response({"papers": form.apply(seat)})


@extend_schema(methods=["GET"], operation_id="list_checked_workers", responses=OpenApiTypes.OBJECT)
@extend_schema(
    methods=["POST"],
    operation_id="act_on_worker",
    request=_ACTION,
    responses={202: JobSerializer, 204: None, 400: ERROR},
)
@api_view(["GET", "POST"])
def workers(request: Request, slug: str) -> Response:
    """Each worker's standing and scores. POST acts on one, as a job if they have many answers."""
    seat = take_seat(request, slug, Role.MANAGER)
    if request.method == "GET":
        return Response({"workers": [asdict(row) for row in worker_rows(seat)]})
    form = WorkerForm(body(request))
    cleaned(form)
    job = form.apply(seat)
    return Response(JobSerializer(job).data, 202) if job else Response(status=204)


def _change_settings(seat: Seat, data: dict[str, Any]) -> None:
    changes = changed_settings(CheckSettingsSerializer, data)
    update_project(seat, **PRESETS.get(changes.pop("preset", ""), {}) | changes)
