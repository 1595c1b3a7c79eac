"""A paper as its reviewer gets it: the consensus, and every worker's answers."""

from typing import Any

from annotator.annotation.models import Annotation
from annotator.annotation.payloads import text_payload
from annotator.annotation.settling import current_annotations
from annotator.consensus.models import Reliability
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from annotator.projects.models import Role
from annotator.review.auditing import awaiting_audit
from annotator.review.offers import Offer
from annotator.review.queue import is_own_work
from modeling.contributions import Contribution
from modeling.flags import flag_answer
from modeling.questionnaire import PROPOSES
from modeling.resolution import awaiting_review


def review_payload(seat: Seat, paper: Paper) -> dict[str, Any]:
    """`consensus` is None where the reviewer's own answers are part of it."""
    seat.require(Role.REVIEWER)
    held = {row: row.contribution() for row in current_annotations(paper) if not row.is_set_aside}
    workers = {row: each for row, each in held.items() if not each.is_consensus}
    known = Reliability.objects.filter(project=seat.project, worker__in=[r.worker for r in workers])
    reliability = {
        worker: {"score": score, "papers": papers}
        for worker, score, papers in known.values_list("worker", "score", "papers")
    }
    annotations = [
        {
            "id": row.pk,
            **contribution.to_json(paper.abstract),
            "own": is_own_work(seat, row),
            "imported": not contribution.submitted,
            "reliability": reliability.get(row.worker),
            "flags": _flags(seat, paper, contribution, list(workers.values())),
        }
        for row, contribution in workers.items()
    ]
    is_involved = any(is_own_work(seat, row) for row in workers)
    return {
        "number": paper.pk,
        **text_payload(paper),
        "consensus": None if is_involved else _consensus(seat, paper, workers),
        "annotations": annotations,
    }


def _consensus(seat: Seat, paper: Paper, workers: dict[Annotation, Contribution]) -> dict[str, Any]:
    best, questions = paper.resolution, seat.project.questionnaire.by_key
    undecided = awaiting_review(list(workers.values()), best)
    # An answer behind an empty box is settled by a verdict on the boxes.
    if any(best.labels.ticks.get(questions[key].when) is False for key in undecided - {PROPOSES}):
        undecided.add(PROPOSES)
    in_bulk = {key for key in best.provenance if best.is_bulk(key)}
    is_audit = bool(in_bulk) and awaiting_audit(seat.project).filter(paper=paper).exists()
    offer = Offer(
        best, [row.pk for row in workers], sorted(undecided | in_bulk if is_audit else undecided)
    )
    return {
        **best.labels.to_json(paper.abstract),
        "provenance": best.provenance,
        "undecided": offer.undecided,
        "audit": is_audit,
        "token": offer.to_token(paper),
    }


def _flags(
    seat: Seat, paper: Paper, contribution: Contribution, everyone: list[Contribution]
) -> dict[str, list[str]]:
    questions, labels = seat.project.questionnaire.by_key, contribution.labels
    others = [other.labels for other in everyone if other.worker != contribution.worker]
    flags = {k: flag_answer(questions[k], labels, others, paper.abstract) for k in labels.answers}
    return {key: raised for key, raised in flags.items() if raised}
