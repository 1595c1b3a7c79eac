"""Collects from a project what its Merger learns from."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

from django.db.models import Count, Q, QuerySet

from annotator.annotation.models import Annotation
from annotator.crowd.attempts import scored_attempts
from annotator.papers.models import Paper
from annotator.projects.models import Project
from modeling.contributions import Contribution
from modeling.crowd.evidence import Evidence
from modeling.extractors.base import Progress

BATCH = 200
MOST_CASES = 30_000


def gather_evidence(project: Project, progress: Progress) -> Evidence:
    """The papers that changed last come first, since their workers are still at work."""
    evidence = Evidence()
    for attempt in islice(scored_attempts(project), MOST_CASES):
        evidence.add_attempt(*attempt)
    annotations = Annotation.objects.filter(paper__project=project, is_current=True)
    counts = annotations.values("paper").annotate(
        all=Count("pk"), judged=Count("pk", filter=Q(is_unreviewed=False))
    )
    telling = counts.filter(Q(all__gt=1) | Q(judged__gt=0)).order_by("-paper__settled_at")
    numbers = list(telling.values_list("paper", flat=True)[:MOST_CASES])
    room = len(evidence.cases) + MOST_CASES
    for share, batch in in_batches(project.papers.all(), numbers):
        progress(share, "Reading the answers")
        for paper, contributions in batch:
            evidence.add_paper(paper.abstract, contributions, paper.resolution)
        if len(evidence.cases) >= room:
            break
    return evidence


def in_batches(
    papers: QuerySet[Paper], numbers: list[int]
) -> Iterator[tuple[float, list[tuple[Paper, list[Contribution]]]]]:
    """Papers with their annotations, after the share of `numbers` that is done."""
    for start in range(0, len(numbers), BATCH):
        chosen = numbers[start : start + BATCH]
        # Papers before annotations, so that a change in between shows in `settled_at`.
        batch = list(papers.filter(pk__in=chosen).only("abstract", "best", "settled_at", "project"))
        contributions = defaultdict(list)
        for row in Annotation.objects.filter(paper__in=chosen, is_current=True):
            contributions[row.paper_id].append(row.contribution())
        yield start / len(numbers), [(paper, contributions[paper.pk]) for paper in batch]
