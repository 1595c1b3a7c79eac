"""Keeps what follows from a paper's annotations up to date: its best answers and its state."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotation.models import Annotation, BestAnswer
from annotator.papers.models import Paper, PaperState
from annotator.projects.models import Project
from modeling.contributions import Contribution
from modeling.resolution import Resolution, awaiting_review, resolve

SETTLED_FIELDS = ("best", "state", "doubt", "settled_at")


class Settled(NamedTuple):
    paper: Paper
    before: Resolution
    after: Resolution


def lock_paper(papers: QuerySet[Paper], number: int) -> Paper:
    """Every change to a paper's assignments or annotations takes this lock first."""
    return papers.select_for_update(no_key=True).defer("details").get(pk=number)


def current_annotations(paper: Paper) -> list[Annotation]:
    return list(paper.annotations.filter(is_current=True))


def current_contributions(paper: Paper) -> list[Contribution]:
    return [row.contribution() for row in current_annotations(paper)]


def settle_and_save(paper: Paper, project: Project) -> None:
    settled = settle(paper, current_contributions(paper), project)
    paper.save(update_fields=SETTLED_FIELDS)
    reindex([settled])


def settle(paper: Paper, contributions: Sequence[Contribution], project: Project) -> Settled:
    """Changes `paper` in memory. Save it, then pass the result to `reindex`."""
    before, after = paper.resolution, resolve(contributions, paper.abstract, project.questionnaire)
    paper.best = after.to_json()
    paper.state = _state(contributions, after, project.annotations_per_paper)
    paper.doubt = sum(1 - c for key in after.provenance if (c := after.confidence(key)) is not None)
    paper.settled_at = timezone.now()
    return Settled(paper, before, after)


def reindex(changes: Sequence[Settled]) -> None:
    fresh = []
    for paper, before, after in changes:
        unchanged = {
            key
            for key, answer in before.labels.answers.items()
            if after.labels.answers.get(key) == answer
            and after.is_validated(key) == before.is_validated(key)
        }
        if stale := before.labels.answers.keys() - unchanged:
            BestAnswer.objects.filter(paper=paper, question__in=stale).delete()
        fresh += [
            BestAnswer(
                project_id=paper.project_id,
                paper_id=paper.pk,
                question=key,
                status=answer.status.value,
                validated=after.is_validated(key),
                confidence=after.confidence(key),
                spans=len(answer.spans),
                words=sum(len(span.of(paper.abstract).split()) for span in answer.spans),
            )
            for key, answer in after.labels.answers.items()
            if key not in unchanged
        ]
    BestAnswer.objects.bulk_create(fresh)


def _state(contributions: Sequence[Contribution], best: Resolution, quota: int) -> PaperState:
    contributions = [each for each in contributions if not (each.set_aside or each.is_consensus)]
    if not (contributions or best.labels):
        return PaperState.NEW
    if awaiting_review(contributions, best):
        workers = {contribution.worker for contribution in contributions}
        return PaperState.REVIEW if len(workers) >= quota else PaperState.PARTIAL
    if any(contribution.returned for contribution in contributions):
        return PaperState.RETURNED
    return PaperState.VALIDATED if best.labels.answers else PaperState.REJECTED
