"""Freezes a consensus so that it can take a verdict, and tells its workers how they did."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Any

from modeling.consensus import agreement
from modeling.contributions import FINAL, Contribution, Ruling, Verdict
from modeling.labels import Labels
from modeling.questionnaire import PROPOSES, Questionnaire
from modeling.resolution import Resolution, implied_ticks, sources_of


def confident_parts(
    best: Resolution, contributions: Sequence[Contribution], threshold: float
) -> list[str]:
    """What bulk accept takes of one paper.

    The checkbox goes with the last of the answers, if no worker saw it otherwise.
    """
    unvalidated = [key for key in best.labels.answers if not best.is_validated(key)]
    keys = [key for key in unvalidated if (best.confidence(key) or 0) >= threshold]
    is_unanimous = all(
        each.labels.ticks.items() <= best.labels.ticks.items()
        for each in contributions
        if not (each.set_aside or each.is_consensus)
    )
    is_open = PROPOSES in best.provenance and not best.is_validated(PROPOSES)
    return [PROPOSES, *keys] if keys == unvalidated and is_open and is_unanimous else keys


def freeze_in_bulk(
    best: Resolution, keys: Collection[str], questionnaire: Questionnaire, at: str
) -> Contribution:
    """The workers get no verdict, since nobody has looked at their answers."""
    verdicts = [Verdict(key, Ruling.ACCEPTED, at=at) for key in keys]
    origins = {key: {**best.provenance[key], "bulk": True} for key in keys}
    return _frozen(best.labels, verdicts, origins, questionnaire)


def freeze_for_reviewer(
    shown: Resolution,
    verdicts: Sequence[Verdict],
    workers: Sequence[Contribution],
    questionnaire: Questionnaire,
) -> Contribution:
    """Takes verdicts on the consensus that was `shown`, and adds what follows to `workers`."""
    origins = {}
    for verdict in verdicts:
        key, sources = verdict.question, []
        final = verdict.correction or shown.labels.part(key)
        for worker in workers:
            standing = worker.standing_verdicts.get(key)
            if key not in worker.labels.parts or (standing and standing.refuses):
                if standing and standing.validates:  # An earlier reviewer filled it in.
                    worker.add_verdict(replace(verdict, ruling=Ruling.OVERRULED, correction=None))
                continue
            feedback = _feedback(worker.labels, final, verdict) if verdict.validates else verdict
            worker.add_verdict(feedback)
            if feedback.ruling is Ruling.MERGED:
                sources += sources_of(worker, key)
        origins[key] = {"sources": sources, "confidence": shown.confidence(key)}
    return _frozen(shown.labels, verdicts, origins, questionnaire)


def _frozen(
    shown: Labels,
    verdicts: Sequence[Verdict],
    origins: dict[str, dict[str, Any]],
    questionnaire: Questionnaire,
) -> Contribution:
    labels = Labels()
    for verdict in verdicts:
        labels = labels.merged(shown.part(verdict.question) or verdict.correction or Labels())
    labels.ticks |= implied_ticks(labels.answers, questionnaire)  # As an import would read it.
    provenance = {
        key: {name: value for name, value in origin.items() if value not in (None, [])}
        for key, origin in origins.items()
    }
    for origin in provenance.values():
        origin.pop("validated", None)
        origin["consensus"] = True
    return Contribution(FINAL, labels, list(verdicts), provenance)


def _feedback(given: Labels, final: Labels, verdict: Verdict) -> Verdict:
    """How close they came, without the validated spans, which may be another worker's."""
    key = verdict.question
    if key == PROPOSES:
        wrong = sum(final.ticks.get(kind, ticked) != ticked for kind, ticked in given.ticks.items())
        is_used = not wrong or not set(given.proposes).isdisjoint(final.proposes)
        reason = f"The validated ticks differ in {wrong} of {len(given.ticks)} boxes."
        is_same = not wrong
    else:
        overlap = agreement(given.answers[key], final.answers[key])
        is_used, is_same = overlap > 0, overlap == 1
        reason = f"It overlaps the validated answer by {min(max(overlap, 0.01), 0.99):.0%}."
        if not is_used:
            reason = "The validated answer is a different one."
    if is_same:
        reason = "It matches what was validated."
    ruling = Ruling.MERGED if is_used else Ruling.OVERRULED
    return Verdict(key, ruling, verdict.reviewer, reason, verdict.at)
