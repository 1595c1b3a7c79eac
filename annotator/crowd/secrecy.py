"""Keeps gold papers from showing through a model's suggestions or a project's counts."""

from django.db.models import Min, QuerySet

from annotator.crowd.attempts import expected_labels
from annotator.crowd.dealing import marked_papers
from annotator.learning.models import ModelVersion
from annotator.papers.listing import count_by_state
from annotator.papers.models import Check, Paper
from annotator.projects.access import Seat
from modeling.labels import Labels


def gold_known_to(version: ModelVersion) -> QuerySet[Paper]:
    """The gold papers that had answers, and were not yet marked, while it or its base trained."""
    gold = marked_papers(version.project).filter(used_as=Check.GOLD)
    gold = gold.alias(answered_at=Min("annotations__created_at"))
    known = gold.none()
    for each in filter(None, (version, version.base)):
        started = each.started_at or each.created_at
        known |= gold.filter(answered_at__lt=each.created_at, marking__since__gt=started)
    return known


def answers_known_to(version: ModelVersion, papers: list[int]) -> dict[int, Labels]:
    known = gold_known_to(version).filter(pk__in=papers).only("best")
    return {paper.pk: expected_labels(paper, version.project) for paper in known}


def visible_counts(seat: Seat) -> dict[str, int]:
    """A count that did not move after a submission would tell a worker that it was gold."""
    counts = count_by_state(seat.project)
    return {"total": counts["total"]} if seat.project.gold_every and not seat.can_review else counts
