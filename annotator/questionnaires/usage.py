"""Whether people have answered a question or ticked a type, and so whether it may change."""

import json
from collections.abc import Iterator

from django.db.models import Count, Max, Q, TextField
from django.db.models.functions import Cast

from annotator.annotation.models import Annotation, Assignment, AssignmentState, BestAnswer
from annotator.projects.models import Project
from modeling.labels import Labels
from modeling.questionnaire import PROPOSES

CHUNK = 200


def papers_answered(project: Project) -> dict[str, int]:
    """By question, the papers that have a best answer to it."""
    best = BestAnswer.objects.filter(project=project)
    return dict(best.values_list("question").annotate(Count("paper")))


def most_spans(project: Project, key: str) -> int:
    best = BestAnswer.objects.filter(project=project, question=key)
    return int(best.aggregate(most=Max("spans", default=0))["most"])


def has_answers(project: Project, key: str) -> bool:
    """Also amended, rejected and outvoted answers, corrections, and what drafts have confirmed."""
    return BestAnswer.objects.filter(project=project, question=key).exists() or any(
        key in labels.answers for labels in _labels_naming(project, key)
    )


def has_ticks(project: Project, kind: str) -> bool:
    """An empty box is an answer too."""
    return any(kind in labels.ticks for labels in _labels_naming(project, kind))


def _labels_naming(project: Project, key: str) -> Iterator[Labels]:
    """The database searches the JSON as text, so that only rows with a chance are read here."""
    annotations = Annotation.objects.filter(paper__project=project).order_by()
    texts = {f"{name}_text": Cast(name, TextField()) for name in ("labels", "verdicts")}
    naming = _holds("labels_text", key) | _holds("verdicts_text", key)
    for row in annotations.alias(**texts).filter(naming).iterator(CHUNK):
        contribution = row.contribution()
        yield contribution.labels
        yield from (verdict.correction for verdict in contribution.verdicts if verdict.correction)
    drafted = Assignment.objects.filter(project=project, draft__isnull=False)
    drafts = drafted.exclude(state=AssignmentState.SKIPPED).alias(text=Cast("draft", TextField()))
    for assignment in drafts.filter(_holds("text", key)).only("draft").iterator(CHUNK):
        draft = assignment.draft or {}
        labels, unconfirmed = Labels.from_json(draft), draft["unconfirmed"]
        yield Labels(
            {} if PROPOSES in unconfirmed else dict.fromkeys(labels.proposes, True),
            {name: answer for name, answer in labels.answers.items() if name not in unconfirmed},
        )


def _holds(column: str, key: str) -> Q:
    """SQLite keeps JSON's escapes for letters beyond ASCII, and PostgreSQL does not."""
    spellings = {json.dumps(key), json.dumps(key, ensure_ascii=False)}
    return Q(*((f"{column}__contains", spelling) for spelling in spellings), _connector=Q.OR)
