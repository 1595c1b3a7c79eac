"""Keeps what follows from a paper's annotations up to date: its best answers and its state."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from django.db.models import QuerySet
from django.utils import timezone

from annotator.annotation.models import Annotation, BestAnswer
from annotator.consensus.storing import merger_of
from annotator.papers.models import Paper, PaperState
from annotator.projects.models import Project
from modeling.contributions import Contribution
from modeling.crowd.merger import Merger
from modeling.crowd.redundancy import in_dispute
from modeling.resolution import Resolution, awaiting_review, resolve

SETTLED_FIELDS: tuple[str, ...] = ("best", "state", "doubt", "extra_slots", "settled_at")


class Settled(NamedTuple):
    paper: Paper
    before: Resolution
    after: Resolution


def lock_paper(papers: QuerySet[Paper], number: int) -> Paper:
    """Every change to a paper's assignments or annotations takes this lock first."""
    return papers.select_for_update(no_key=True).defer("details").get(pk=number)


def current_annotations(paper: Paper) -> list[Annotation]:
    return list(paper.annotations.filter(is_current=True))


def current_by_paper(papers: Sequence[Paper]) -> defaultdict[int, list[Annotation]]:
    rows = defaultdict(list)
    for row in Annotation.objects.filter(paper__in=papers, is_current=True):
        rows[row.paper_id].append(row)
    return rows


def current_contributions(paper: Paper) -> list[Contribution]:
    return [row.contribution() for row in current_annotations(paper)]


def settle_and_save(paper: Paper, project: Project) -> None:
    """Call it with the paper locked."""
    fields = SETTLED_FIELDS
    if project.most_annotations_per_paper or paper.extra_slots:
        paper.refresh_from_db(fields=["free_slots"])  # Leases change it in the row alone.
        fields += ("free_slots",)
    settled = settle(paper, current_contributions(paper), project, merger_of(project))
    paper.save(update_fields=fields)
    reindex([settled])


def settle(
    paper: Paper, contributions: Sequence[Contribution], project: Project, merger: Merger
) -> Settled:
    """Changes `paper` in memory. Save it, then pass the result to `reindex`."""
    paper.settled_at = timezone.now()
    best = resolve(contributions, paper.abstract, project.questionnaire, merger)
    return adopt(paper, contributions, project, best)


def adopt(
    paper: Paper, contributions: Sequence[Contribution], project: Project, best: Resolution
) -> Settled:
    before, paper.best = paper.resolution, best.to_json()
    counted = [each for each in contributions if not (each.set_aside or each.is_consensus)]
    _adapt_slots(paper, counted, project, best)
    paper.state = _state(counted, best, project.annotations_per_paper + paper.extra_slots)
    paper.doubt = round(sum(1 - confidence for confidence in best.unsettled().values()), 3)
    return Settled(paper, before, best)


def reindex(changes: Sequence[Settled]) -> None:
    """An answer keeps its row unless it changes, since a new row counts towards retraining."""
    known = [paper.pk for paper, before, after in changes if before.labels and before != after]
    rows = BestAnswer.objects.filter(paper__in=known).values_list("paper", "question", "pk")
    row_of = {(paper, key): pk for paper, key, pk in rows}
    fresh, by_confidence = [], defaultdict(list)
    for paper, before, after in changes:
        for key, answer in after.labels.answers.items():
            validated, confidence = after.is_validated(key), after.confidence(key)
            if (before.labels.answers.get(key), before.is_validated(key)) == (answer, validated):
                kept = row_of.pop((paper.pk, key), None)
                if kept and confidence != before.confidence(key):
                    by_confidence[confidence].append(kept)
                continue
            fresh.append(
                BestAnswer(
                    project_id=paper.project_id,
                    paper_id=paper.pk,
                    question=key,
                    status=answer.status.value,
                    validated=validated,
                    confidence=confidence,
                    spans=len(answer.spans),
                    words=sum(len(span.of(paper.abstract).split()) for span in answer.spans),
                )
            )
    if row_of:
        BestAnswer.objects.filter(pk__in=row_of.values()).delete()
    for confidence, kept_rows in by_confidence.items():
        BestAnswer.objects.filter(pk__in=kept_rows).update(confidence=confidence)
    BestAnswer.objects.bulk_create(fresh)


def _adapt_slots(
    paper: Paper, counted: Sequence[Contribution], project: Project, best: Resolution
) -> None:
    """Opens one slot at a time while the workers disagree, and takes back any not needed."""
    taken = project.annotations_per_paper + paper.extra_slots - paper.free_slots
    if taken < project.most_annotations_per_paper and in_dispute(counted, best):
        all_are_in = paper.free_slots <= 0 and len({each.worker for each in counted}) >= taken
        added = 1 - paper.free_slots if all_are_in else 0
    else:
        added = -min(paper.extra_slots, max(paper.free_slots, 0))
    paper.extra_slots += added
    paper.free_slots += added


def _state(contributions: Sequence[Contribution], best: Resolution, quota: int) -> PaperState:
    if not (contributions or best.labels):
        return PaperState.NEW
    if awaiting_review(contributions, best):
        workers = {contribution.worker for contribution in contributions}
        return PaperState.REVIEW if len(workers) >= quota else PaperState.PARTIAL
    if any(contribution.returned for contribution in contributions):
        return PaperState.RETURNED
    return PaperState.VALIDATED if best.labels.answers else PaperState.REJECTED
