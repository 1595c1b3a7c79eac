from drf_spectacular.utils import extend_schema, inline_serializer
from rest_framework import serializers as fields
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotator.annotation.schema import ERROR
from annotator.projects.access import take_seat
from annotator.questionnaires.actions import change_questionnaire
from annotator.web.json import body
from modeling.questionnaire import Questionnaire

_QUESTIONS = inline_serializer(
    "Question",
    {
        "key": fields.CharField(required=False, help_text="Made from `text` if left out."),
        "text": fields.CharField(),
        **{
            name: fields.CharField(required=False, allow_blank=True)
            for name in ("category", "when", "guideline", "example")
        },
        "max_spans": fields.IntegerField(required=False, min_value=1),
        "retired": fields.BooleanField(required=False, help_text="No longer asked."),
    },
    many=True,
)
_QUESTIONNAIRE = inline_serializer(
    "Questionnaire",
    {
        "proposal_types": fields.ListField(child=fields.CharField(), required=False),
        "type_wording": fields.DictField(child=fields.CharField(), required=False),
        "retired_types": fields.ListField(child=fields.CharField(), required=False),
        "questions": _QUESTIONS,
        "revision": fields.CharField(
            required=False, help_text="Send it back to get 409 if someone has edited since."
        ),
    },
)


@extend_schema(methods=["GET"], operation_id="get_questionnaire", responses=_QUESTIONNAIRE)
@extend_schema(
    methods=["PUT"],
    operation_id="put_questionnaire",
    request=_QUESTIONNAIRE,
    responses={200: _QUESTIONNAIRE, 400: ERROR, 409: ERROR},
)
@api_view(["GET", "PUT"])
def questionnaire(request: Request, slug: str) -> Response:
    """Any member reads it, and a manager replaces it. What has answers can only be retired."""
    seat = take_seat(request, slug)
    if request.method == "PUT":
        data = body(request)
        change_questionnaire(
            seat, lambda current: Questionnaire.from_json(data, current), data.get("revision")
        )
    current = seat.project.questionnaire
    return Response(current.to_json() | {"revision": current.revision})
