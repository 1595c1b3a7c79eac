"""Which papers and answers an export holds, as records of our JSONL."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from django.db import models
from django.db.models import Count, Exists, OuterRef, Prefetch, Q, QuerySet

from annotator.annotation.models import Annotation, BestAnswer
from annotator.annotation.settling import current_contributions
from annotator.papers.models import Paper, PaperState
from annotator.projects.models import Project
from modeling.contributions import FINAL, Contribution
from modeling.questionnaire import Questionnaire
from modeling.resolution import Resolution


class Include(models.TextChoices):
    VALIDATED = "validated", "Validated answers"
    CONSENSUS = "consensus", "The best answer that each paper has"
    RAW = "raw", "Every worker’s answers"
    PAPERS = "papers", "Every paper, answered or not"


BEST_ONLY = (Include.VALIDATED, Include.CONSENSUS)


@dataclass(frozen=True)
class AnswerCounts:
    validated: int
    unvalidated: int


def count_answers(project: Project) -> AnswerCounts:
    answers = BestAnswer.objects.filter(project=project).exclude(paper__in=check_papers(project))
    counts = answers.aggregate(
        yes=Count("pk", filter=Q(validated=True)), no=Count("pk", filter=Q(validated=False))
    )
    return AnswerCounts(counts["yes"], counts["no"])


def check_papers(project: Project) -> QuerySet[Paper]:
    """They teach or test workers, who could otherwise look their answers up in a dataset."""
    return project.papers.exclude(used_as="")


def select_papers(project: Project, include: Include) -> QuerySet[Paper]:
    papers = project.papers.all()
    if include == Include.PAPERS:
        return with_annotations(papers)
    if include == Include.RAW:
        # A paper whose only answers are set aside is new again.
        annotated = Annotation.objects.filter(paper=OuterRef("pk"), is_current=True)
        return with_annotations(papers.filter(Exists(annotated)))
    return papers.exclude(state=PaperState.NEW).filter(used_as="")


def with_annotations(papers: QuerySet[Paper]) -> QuerySet[Paper]:
    current = Annotation.objects.filter(is_current=True)
    return papers.prefetch_related(Prefetch("annotations", current))


def best_answers(paper: Paper, questionnaire: Questionnaire, include: Include) -> Resolution:
    best = paper.resolution
    return best.validated_only(questionnaire) if include == Include.VALIDATED else best


def to_records(
    papers: Iterable[Paper], questionnaire: Questionnaire, include: Include
) -> Iterator[dict[str, Any]]:
    """Takes what `select_papers` gave, and makes no query."""
    for paper in papers:
        if include not in BEST_ONLY:
            contributions = [row.contribution() for row in paper.annotations.all()]
            yield record_of(paper, paper.resolution, contributions)
        elif (best := best_answers(paper, questionnaire, include)).labels.answers:
            yield record_of(paper, best, [])


def full_record(paper: Paper) -> dict[str, Any]:
    return record_of(paper, paper.resolution, current_contributions(paper))


def record_of(paper: Paper, best: Resolution, contributions: list[Contribution]) -> dict[str, Any]:
    record = paper.to_json() | best.to_json(paper.abstract)
    for contribution in sorted(contributions, key=lambda each: each.worker == FINAL):
        entry = contribution.to_json(paper.abstract)
        if contribution.worker == FINAL:
            del entry["worker"]
        name = "imported_answers" if contribution.worker == FINAL else "annotations"
        record.setdefault(name, []).append(entry)
    return record
