"""Shapes for the OpenAPI schema. The checks themselves are in `modeling.parsing`."""

from copy import deepcopy
from typing import Any

from drf_spectacular.utils import inline_serializer
from rest_framework import serializers as fields

from modeling.forecasts import ANSWERS
from modeling.labels import Status

ERROR = inline_serializer("Error", {"detail": fields.CharField()})
_SPANS = inline_serializer(
    "Span",
    {
        "start": fields.IntegerField(min_value=0, help_text="In Unicode code points."),
        "end": fields.IntegerField(min_value=1, help_text="Excluded."),
        "text": fields.CharField(required=False),
    },
    many=True,
    required=False,
)
_ANSWER: dict[str, Any] = {
    "question": fields.CharField(),
    "status": fields.ChoiceField(list(Status)),
    "spans": _SPANS,
}
_ANSWERS = inline_serializer("Answer", _ANSWER.copy(), many=True)  # It empties what it is given.
_LABELS = {"proposes": fields.ListField(child=fields.CharField()), "answers": _ANSWERS}
_SECONDS = fields.DictField(child=fields.FloatField(), required=False, help_text="By question.")
_FORECAST = fields.ChoiceField(ANSWERS, required=False, help_text="Would this be accepted?")

SUBMISSION = inline_serializer(
    "Submission",
    {
        **_LABELS,
        "forecast": _FORECAST,
        "seconds": _SECONDS,
        "next": fields.BooleanField(required=False, help_text="Lease the next paper as well."),
    },
)
DRAFT = inline_serializer(
    "Draft",
    {
        **_LABELS,
        "forecast": _FORECAST,
        "seconds": _SECONDS,
        "unconfirmed": fields.ListField(child=fields.CharField(), required=False),
        "revision": fields.IntegerField(min_value=1),
        "base": fields.IntegerField(required=False, help_text="The revision that you loaded."),
        "tab": fields.CharField(required=False),
    },
)
SKIP = inline_serializer(
    "Skip", {"reason": fields.CharField(), "next": fields.BooleanField(required=False)}
)
_GUESSES = inline_serializer(
    "Guess",
    {
        **_ANSWER,
        "confidence": fields.FloatField(),
        "suggested": fields.BooleanField(help_text="Whether it is worth filling in."),
        "no_answer": fields.FloatField(help_text="The chance that the text has no answer."),
        "alternatives": deepcopy(_SPANS),  # One field cannot go by two names.
    },
    many=True,
)
SUGGESTIONS = inline_serializer(
    "Suggestions",
    {**_LABELS, "answers": _GUESSES, "model_version": fields.IntegerField()},
    allow_null=True,
)
_FEEDBACK = inline_serializer(
    "Feedback",
    {
        "score": fields.FloatField(allow_null=True, help_text="From 0 to 1."),
        "scores": fields.DictField(child=fields.FloatField(), help_text="By question."),
        "expected": fields.JSONField(help_text="`proposes` and `answers`."),
        "note": fields.CharField(),
    },
    required=False,
    allow_null=True,
    help_text="On a submitted tutorial paper.",
)
ASSIGNMENT = inline_serializer(
    "Assignment",
    {
        "id": fields.IntegerField(),
        "paper": inline_serializer(
            "PaperText", {name: fields.CharField() for name in ("id", "title", "abstract")}
        ),
        "suggestions": SUGGESTIONS,
        "forecast": fields.JSONField(
            required=False,
            help_text="There if it is asked. `suggestion`: null or `{answer, probability}`.",
        ),
        "cues": fields.ListField(
            required=False, help_text="The `{start, end}` of the sentences that MHM attends to."
        ),
        "blind": fields.BooleanField(help_text="It is to be answered without suggestions."),
        "words": fields.ListField(help_text="The `[start, end]` of each word."),
        "sentences": fields.ListField(help_text="The index of each sentence's first word."),
        "state": fields.CharField(),
        "revision": fields.IntegerField(),
        "draft": fields.JSONField(allow_null=True),
        "submitted": fields.JSONField(allow_null=True),
        "editable": fields.BooleanField(),
        "practice": fields.JSONField(
            allow_null=True, help_text="`{kind, number, of}` in the tutorial or the test."
        ),
        "feedback": _FEEDBACK,
    },
)
RECEIPT = inline_serializer(
    "Receipt",
    {
        "id": fields.IntegerField(),
        "state": fields.CharField(),
        "feedback": deepcopy(_FEEDBACK),
        "next": fields.JSONField(required=False, allow_null=True, help_text="An Assignment."),
    },
)
