"""Which papers and answers an export holds, as records of our JSONL."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Count, Prefetch, Q

from annotator.annotation.models import Annotation, BestAnswer
from annotator.annotation.settling import current_annotations
from annotator.papers.models import Paper, PaperState
from annotator.projects.models import Project
from modeling.contributions import FINAL

CHUNK = 200


class Include(models.TextChoices):
    VALIDATED = "validated", "Validated answers"
    CONSENSUS = "consensus", "The best answer that each paper has"
    RAW = "raw", "Every worker’s answers"
    PAPERS = "papers", "Every paper, answered or not"


@dataclass(frozen=True)
class AnswerCounts:
    validated: int
    unvalidated: int


def count_answers(project: Project) -> AnswerCounts:
    counts = BestAnswer.objects.filter(project=project).aggregate(
        yes=Count("pk", filter=Q(validated=True)), no=Count("pk", filter=Q(validated=False))
    )
    return AnswerCounts(counts["yes"], counts["no"])


def select_records(project: Project, include: Include) -> Iterator[dict[str, Any]]:
    papers = project.papers.order_by("pk")
    if include != Include.PAPERS:
        papers = papers.exclude(state=PaperState.NEW)
    if include in (Include.RAW, Include.PAPERS):
        current = Prefetch("annotations", Annotation.objects.filter(is_current=True))
        for paper in papers.prefetch_related(current).iterator(CHUNK):
            yield _record_with(paper, list(paper.annotations.all()))
        return
    for paper in papers.iterator(CHUNK):
        best = paper.resolution
        if include == Include.VALIDATED:
            best = best.validated_only(project.questionnaire)
        if best.labels.answers:
            yield paper.to_json() | best.to_json(paper.abstract)


def full_record(paper: Paper) -> dict[str, Any]:
    return _record_with(paper, current_annotations(paper))


def _record_with(paper: Paper, rows: list[Annotation]) -> dict[str, Any]:
    record = paper.to_json() | paper.resolution.to_json(paper.abstract)
    for row in sorted(rows, key=lambda row: row.worker == FINAL):
        entry = row.contribution().to_json(paper.abstract)
        if row.worker == FINAL:
            del entry["worker"]
        record.setdefault("annotations" if row.worker else "imported_answers", []).append(entry)
    return record
