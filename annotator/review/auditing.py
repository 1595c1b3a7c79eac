"""Sends a random sample of each batch to reviewers, and reads the error left off their verdicts."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet

from annotator.annotation.models import Annotation, BestAnswer
from annotator.papers.models import Paper
from annotator.projects.models import Project
from annotator.review.models import Batch, BulkAnswer
from modeling.audit import Stratum, mean_error_left
from modeling.labels import Answer
from modeling.metrics import overlap
from modeling.questionnaire import PROPOSES
from modeling.resolution import Resolution

# Of validated answers, only those accepted in bulk keep a confidence.
_IN_BULK = Q(validated=True, confidence__isnull=False)


def unseen_answers(project: Project) -> QuerySet[BulkAnswer]:
    """Those that still stand, and that no reviewer has judged."""
    best = BestAnswer.objects.filter(paper=OuterRef("paper"), question=OuterRef("question"))
    accepted = BulkAnswer.objects.filter(project=project, overlap=None, paper__used_as="")
    return accepted.filter(Exists(best.filter(_IN_BULK)))


def awaiting_audit(project: Project) -> QuerySet[BulkAnswer]:
    """In a random order, so that those audited so far are a random sample too."""
    return unseen_answers(project).filter(audit_turn__isnull=False).order_by("audit_turn")


def draw_audit(batch: Batch, papers: int) -> None:
    """Adds so many papers to the batch's audit, or all that it has left."""
    undrawn = unseen_answers(batch.project).filter(batch=batch, audit_turn=None)
    numbers = list(undrawn.order_by("paper").values_list("paper", flat=True).distinct())
    with transaction.atomic():
        for number in sorted(random.sample(numbers, min(papers, len(numbers)))):
            undrawn.filter(paper=number).update(audit_turn=random.random())


def note_review(paper: Paper, before: Resolution) -> None:
    """Call it once verdicts have settled a paper, with what the paper had before them."""
    after = paper.resolution
    for accepted in paper.bulk_answers.exclude(question=PROPOSES).select_related("frozen"):
        key = accepted.question
        if (before.is_bulk(key) or accepted.overlap is not None) and not after.is_bulk(key):
            frozen = accepted.frozen.contribution().labels.answers[key]
            accepted.overlap = _overlap(paper.abstract, frozen, after.labels.answers.get(key))
            accepted.save(update_fields=["overlap"])


def _overlap(text: str, frozen: Answer, final: Answer | None) -> float:
    if final and frozen.spans and final.spans:
        return overlap(text, frozen.spans, final.spans)
    return float(frozen == final)


def error_left(project: Project) -> dict[str, Any]:
    """What the audits of all batches say about the answers that no reviewer has seen."""
    strata = list(audit_strata(project).values())
    marked = BestAnswer.objects.filter(_IN_BULK, project=project, paper__used_as="").count()
    # Answers that a file marks as accepted in bulk came without their audit.
    imported = max(0, marked - sum(stratum.unseen for stratum in strata))
    return describe_audit([*strata, Stratum([], imported)])


def audit_strata(project: Project) -> dict[int, Stratum]:
    """By batch. A paper counts once all of its answers in the batch have been judged."""
    drawn = BulkAnswer.objects.filter(project=project, audit_turn__isnull=False)
    unfinished = set(awaiting_audit(project).values_list("batch", "paper"))
    aside = Annotation.objects.filter(paper__in=drawn.values("paper"), is_set_aside=True)
    set_aside = set(aside.values_list("paper", "worker"))
    errors: dict[int, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    judged = drawn.values_list("batch", "paper", "question", "overlap", "frozen__provenance")
    for batch, paper, key, kept, origins in judged:
        # Answers like it have lapsed, so it says nothing about those that are left.
        lapsed = any((paper, s.get("worker")) in set_aside for s in origins[key].get("sources", ()))
        if kept is not None and not lapsed and (batch, paper) not in unfinished:
            errors[batch][paper].append(1 - kept)
    unseen = dict(unseen_answers(project).values_list("batch").annotate(Count("pk")))
    return {
        batch: Stratum(list(errors[batch].values()), unseen.get(batch, 0))
        for batch in {*errors, *unseen}
    }


def describe_audit(strata: Sequence[Stratum]) -> dict[str, Any]:
    def estimate(measure: Callable[[float], float]) -> dict[str, float] | None:
        found = mean_error_left(
            [s._replace(errors=[list(map(measure, paper)) for paper in s.errors]) for s in strata]
        )
        return found._asdict() if found else None

    papers = [paper for stratum in strata for paper in stratum.errors]
    changed = estimate(bool)
    return {
        "bulk_answers": sum(stratum.unseen for stratum in strata),
        "audited_papers": len(papers),
        "audited_answers": sum(map(len, papers)),
        "changed_answers": sum(error > 0 for paper in papers for error in paper),
        "enough": changed is not None,
        "changed": changed,
        "lost_overlap": estimate(float),
    }
