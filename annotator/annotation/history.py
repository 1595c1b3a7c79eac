"""Past work, arranged for pages."""

from collections import Counter
from dataclasses import asdict
from typing import Any

from django.db.models import Count, Prefetch, QuerySet

from annotator.annotation.leasing import own_assignments, why_no_paper
from annotator.annotation.models import WORK, Annotation, Assignment, AssignmentState
from annotator.annotation.settling import current_contributions
from annotator.crowd.standing import Stage, standing_of
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from modeling.labels import Labels
from modeling.questionnaire import PROPOSES, Questionnaire

RECENT_PAPERS = 200


def work_summary(seat: Seat) -> dict[str, int]:
    found = dict(
        own_assignments(seat).filter(used_as__in=WORK).values_list("state").annotate(Count("pk"))
    )
    return {state: found.get(state, 0) for state in AssignmentState.values}


def own_progress(seat: Seat) -> dict[str, Any]:
    stop = why_no_paper(seat)
    return {
        "stage": standing_of(seat.member).stage if seat.member else Stage.WORKING,
        "stop": stop and asdict(stop),
        "papers": work_summary(seat),
    }


def own_verdicts(seat: Seat) -> dict[str, int]:
    """What reviewers made of the answers to their latest papers."""
    counts: Counter[str] = Counter()
    for assignment in own_work(seat)[:RECENT_PAPERS]:
        counts.update(verdict_counts(assignment))
    return dict(counts.most_common())


def own_work(seat: Seat) -> QuerySet[Assignment]:
    current = Prefetch("annotations", Annotation.objects.filter(is_current=True))
    return own_assignments(seat).prefetch_related(current).order_by("-pk")


def verdict_counts(assignment: Assignment) -> dict[str, int]:
    """Takes an assignment from `own_work`."""
    return dict(
        Counter(
            verdict.ruling.value
            for annotation in assignment.annotations.all()
            for verdict in annotation.contribution().standing_verdicts.values()
        )
    )


def answers_with_origins(paper: Paper, questionnaire: Questionnaire) -> list[dict[str, Any]]:
    """For each question that anyone answered: the best answer, and what each worker said."""
    best, text = paper.resolution, paper.abstract
    contributions = current_contributions(paper)
    rows = []
    for key, question in questionnaire.wording.items():
        voices = [
            {
                "worker": contribution.worker,
                "says": in_words(contribution.labels, key, text, questionnaire),
                "set_aside": contribution.set_aside,
                "verdict": contribution.standing_verdicts.get(key),
                "provenance": contribution.provenance.get(key, {}),
            }
            for contribution in contributions
            if key in contribution.labels.parts
        ]
        if voices or key in best.labels.parts:
            says = in_words(best.labels, key, text, questionnaire)
            standing = {"validated": best.is_validated(key), "bulk": best.is_bulk(key)}
            rows.append({"text": question, "says": says, "voices": voices, **standing})
    return rows


def in_words(labels: Labels, key: str, text: str, questionnaire: Questionnaire) -> list[str]:
    if key not in labels.parts:
        return []
    if key == PROPOSES:
        ticked = (box.text for box in questionnaire.boxes.values() if box.key in labels.proposes)
        return [", ".join(ticked) or "(none of the types)"]
    answer = labels.answers[key]
    return [span.of(text) for span in answer.spans] or [f"({answer.status.replace('_', ' ')})"]
