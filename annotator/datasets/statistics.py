"""Counts for each question, as in Table 2 of the PaperQA paper."""

from typing import Any

from django.db.models import Count, Q, Sum

from annotator.annotation.models import BestAnswer
from annotator.projects.access import Seat
from annotator.projects.models import Role
from modeling.labels import Status

_COUNTS = {
    "pairs": Sum("spans", default=0),
    "total_words": Sum("words", default=0),
    **{status.value: Count("pk", filter=Q(status=status.value)) for status in Status},
}


def dataset_statistics(seat: Seat, *, validated_only: bool) -> dict[str, Any]:
    seat.require(Role.REVIEWER)
    answers = BestAnswer.objects.filter(project=seat.project)
    if validated_only:
        answers = answers.filter(validated=True)
    found = {row["question"]: row for row in answers.values("question").annotate(**_COUNTS)}
    questions: list[dict[str, Any]] = [
        {
            **dict.fromkeys(_COUNTS, 0),
            **found.get(question.key, {"question": question.key}),
            "text": question.text,
            "category": question.category,
        }
        for question in seat.project.questionnaire.questions
    ]
    total: dict[str, Any] = {name: sum(row[name] for row in questions) for name in _COUNTS}
    for row in (*questions, total):
        words = row.pop("total_words")
        row["mean_words"] = round(words / row["pairs"], 1) if row["pairs"] else None
    return {"papers": answers.values("paper").distinct().count(), **total, "questions": questions}
