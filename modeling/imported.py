"""Reads the labels of an imported record, and merges them with those that its paper has."""

from typing import Any

from modeling.contributions import FINAL, Contribution, Ruling, Verdict
from modeling.errors import InvalidInput
from modeling.parsing import objects, parse_labels
from modeling.questionnaire import Questionnaire
from modeling.resolution import resolve
from modeling.verdicts import parse_verdict, plain_text

MAX_WORKER_NAME = 150
MAX_ANNOTATIONS = 1000


def parse_contributions(
    data: dict[str, Any], text: str, questionnaire: Questionnaire
) -> list[Contribution]:
    """The record's final answers, then each worker's annotation."""
    entries = objects(data, "annotations")
    if len(entries) > MAX_ANNOTATIONS:
        raise InvalidInput(f"A paper may have at most {MAX_ANNOTATIONS:,} annotations.")
    workers = [
        _parse_annotation(entry, position, text, questionnaire)
        for position, entry in enumerate(entries, 1)
    ]
    final = Contribution(FINAL, parse_labels(data, text, questionnaire))
    final.provenance = _parse_provenance(data)
    final.verdicts = [
        Verdict(key, Ruling.ACCEPTED)
        for key in final.labels.parts
        if final.provenance.get(key, {}).get("validated") is True
    ]
    return [contribution for contribution in (final, *workers) if contribution.labels]


def holds_predictions(data: dict[str, Any]) -> bool:
    """Whether `predict` wrote these answers. No person confirmed them, so they are no labels."""
    return any("suggested" in entry for entry in objects(data, "answers"))


def absorb(
    known: list[Contribution], incoming: list[Contribution], text: str, questionnaire: Questionnaire
) -> None:
    """Adds to `known` what `incoming` has beyond it, so a second import changes nothing."""
    for contribution in sorted(incoming, key=lambda c: c.worker == FINAL):
        parts = [*contribution.labels.parts, *contribution.standing_verdicts]
        if contribution.worker == FINAL and known:
            parts = _underived_parts(contribution, known, text, questionnaire)
        for key in dict.fromkeys(parts):
            _absorb_part(known, contribution, key)


def _underived_parts(
    final: Contribution, known: list[Contribution], text: str, questionnaire: Questionnaire
) -> list[str]:
    """Our exports repeat in `answers` what follows from the workers' annotations.

    Stored as a final answer, that would outrank the workers who come later.
    """
    derived = resolve(known, text, questionnaire)
    judged = final.standing_verdicts
    return [
        key
        for key in final.labels.parts
        if not final.provenance.get(key, {}).get("sources")
        or derived.labels.part(key) != final.labels.part(key)
        or (key in judged and not derived.is_validated(key))
    ]


def _absorb_part(known: list[Contribution], incoming: Contribution, key: str) -> None:
    part = incoming.labels.part(key)
    verdicts = [verdict for verdict in incoming.verdicts if verdict.question == key]
    own = [other for other in known if other.worker == incoming.worker]
    for other in own:
        held = other.labels.part(key)
        if held.merged(part) != held:
            continue
        if not verdicts or key in other.standing_verdicts:
            return
        if held == part:
            other.verdicts += verdicts
            return
    target = next((other for other in own if _may_extend(other, key, verdicts)), None)
    if target is None:
        target = Contribution(incoming.worker, part)
        known.append(target)
    target.labels = target.labels.merged(part)
    if key not in target.standing_verdicts:
        target.verdicts += verdicts
    if key in incoming.provenance:
        target.provenance.setdefault(key, incoming.provenance[key])


def _may_extend(target: Contribution, key: str, verdicts: list[Verdict]) -> bool:
    """A verdict must never come to cover a span that it was not given on."""
    if target.submitted:
        return False
    held = [verdict for verdict in target.verdicts if verdict.question == key]
    return held == verdicts or not (held or target.labels.part(key))


def _parse_annotation(
    entry: dict[str, Any], position: int, text: str, questionnaire: Questionnaire
) -> Contribution:
    if type(entry.get("worker")) is int:
        entry = entry | {"worker": str(entry["worker"])}
    worker = plain_text(entry, "worker", MAX_WORKER_NAME) or f"unnamed {position}"
    try:
        labels = parse_labels(entry, text, questionnaire)
        verdicts = [
            parse_verdict(verdict, labels, text, questionnaire)
            for verdict in objects(entry, "verdicts")
        ]
        return Contribution(worker, labels, verdicts, _parse_provenance(entry))
    except InvalidInput as error:
        raise InvalidInput(f"Worker {worker!r}: {error}") from None


def _parse_provenance(data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    provenance = data.get("provenance") or {}
    if not isinstance(provenance, dict) or not all(
        isinstance(origin, dict) for origin in provenance.values()
    ):
        raise InvalidInput('"provenance" must hold one object for each question.')
    for origin in provenance.values():
        objects(origin, "sources")
    return provenance
