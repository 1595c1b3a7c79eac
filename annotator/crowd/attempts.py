"""Scoring workers' answers to papers whose answers are known."""

from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Avg, Count, F, QuerySet
from django.utils import timezone

from annotator.annotation.models import Annotation, Assignment
from annotator.crowd.models import Attempt
from annotator.papers.models import Check, Paper
from annotator.projects.models import Project
from modeling.checking import paper_score, question_scores
from modeling.labels import Labels
from modeling.outcomes import Outcome
from modeling.resolution import Resolution


class GoldScore(NamedTuple):
    score: float  # From 0 to 1.
    papers: int


def expected_labels(paper: Paper, project: Project) -> Labels:
    """What a person has validated. An answer accepted in bulk is too unsure to judge anyone by."""
    best = paper.resolution
    vouched = {key: origin for key, origin in best.provenance.items() if not best.is_bulk(key)}
    return Resolution(best.labels, vouched).validated_only(project.questionnaire).labels


def taken_over(annotation: Annotation) -> set[str]:
    """The questions that it answers with a model's spans, unchanged."""
    return {
        key
        for key, origin in annotation.provenance.items()
        if origin.get("suggestion", {}).get("outcome") in (Outcome.ACCEPTED, Outcome.CHOSEN)
    }


def record_attempt(assignment: Assignment, annotation: Annotation, project: Project) -> None:
    attempt = Attempt(assignment=assignment, project=project, annotation=annotation)
    _score(attempt, project)
    attempt.save(force_insert=True)


def standing_attempts(project: Project, *kinds: Check) -> QuerySet[Attempt]:
    """Those on papers that are still used so. Un-marking a bad paper takes back its scores."""
    return Attempt.objects.filter(
        project=project,
        assignment__used_as__in=kinds,
        assignment__paper__used_as=F("assignment__used_as"),
    ).order_by("pk")


def rescore(attempts: QuerySet[Attempt], project: Project) -> None:
    """Follows a reviewer who has corrected the expected answers since."""
    stale = attempts.filter(scored_at__lt=F("assignment__paper__settled_at"))
    changed = list(_with_answers(stale))
    for attempt in changed:
        _score(attempt, project)
    Attempt.objects.bulk_update(changed, ["score", "scored_at"], batch_size=200)


def scored_attempts(project: Project) -> Iterator[tuple[str, str, Labels, Labels]]:
    """On gold and qualification papers: the worker, the text, the expected labels and theirs."""
    for attempt in _with_answers(_tests(project)).iterator(200):
        paper, given = attempt.assignment.paper, attempt.annotation
        expected = expected_labels(paper, project)
        yield given.worker, paper.abstract, expected, Labels.from_json(given.labels)


def count_attempts(project: Project) -> int:
    return _tests(project).count()


def gold_scores(project: Project, kind: Check = Check.GOLD) -> dict[str, GoldScore]:
    """By worker's name, the mean over all their scored papers of that kind."""
    attempts = standing_attempts(project, kind)
    rescore(attempts, project)
    by_worker = attempts.filter(score__isnull=False).order_by().values_list("annotation__worker")
    rows = by_worker.annotate(Avg("score"), Count("pk"))
    return {worker: GoldScore(score, papers) for worker, score, papers in rows}


def _tests(project: Project) -> QuerySet[Attempt]:
    attempts = standing_attempts(project, Check.GOLD, Check.QUALIFICATION)
    return attempts.filter(score__isnull=False)


def _with_answers(attempts: QuerySet[Attempt]) -> QuerySet[Attempt]:
    related = attempts.select_related("assignment__paper", "annotation")
    return related.defer("assignment__paper__details", "assignment__suggestions")


def _score(attempt: Attempt, project: Project) -> None:
    paper, given = attempt.assignment.paper, attempt.annotation
    scores = question_scores(
        paper.abstract,
        Labels.from_json(given.labels),
        expected_labels(paper, project),
        project.questionnaire,
    )
    attempt.score = paper_score(scores, taken_over(given), project.gold_bar / 100)
    attempt.scored_at = timezone.now()
