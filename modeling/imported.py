"""Reads the labels of an imported record."""

import hashlib
from dataclasses import replace
from typing import Any

from modeling.contributions import FINAL, Contribution, Ruling, Verdict
from modeling.errors import InvalidInput
from modeling.forecasts import parse_record
from modeling.parsing import objects, parse_labels
from modeling.questionnaire import PROPOSES, Questionnaire
from modeling.resolution import resolve
from modeling.verdicts import parse_verdict, plain_text

MAX_WORKER_NAME = 150
MAX_ANNOTATIONS = 1000


def parse_contributions(
    data: dict[str, Any], text: str, questionnaire: Questionnaire
) -> list[Contribution]:
    """Each worker's annotation, then the record's final answers."""
    entries, earlier = objects(data, "annotations"), objects(data, "imported_answers")
    if len(entries) + len(earlier) > MAX_ANNOTATIONS:
        raise InvalidInput(f"A paper may have at most {MAX_ANNOTATIONS:,} annotations.")
    contributions = [
        _parse_annotation(entry, _worker_name(entry, position), text, questionnaire)
        for position, entry in enumerate(entries, 1)
    ]
    contributions += [_parse_annotation(entry, FINAL, text, questionnaire) for entry in earlier]
    final = Contribution(FINAL, parse_labels(data, text, questionnaire))
    if provenance := _parse_provenance(data):
        final = replace(final, provenance=provenance)
        is_release = isinstance(data["provenance"], list)
        final = _as_exported(final, contributions, text, questionnaire, is_release)
    return [contribution for contribution in (*contributions, final) if contribution.labels]


def holds_predictions(data: dict[str, Any]) -> bool:
    """Whether `predict` wrote these answers. No person confirmed them, so they are no labels."""
    return any("suggested" in entry for entry in objects(data, "answers"))


def _as_exported(
    final: Contribution,
    others: list[Contribution],
    text: str,
    questionnaire: Questionnaire,
    is_release: bool,
) -> Contribution:
    """Takes out of one of our exports whatever follows from the rest of its record.

    Stored as a final answer, that would outrank the workers and reviewers who come later.
    """
    derived = resolve(others, text, questionnaire).labels
    follows = {key for key in final.labels.parts if final.labels.part(key) == derived.part(key)}
    merged = {key for key in final.labels.answers if _is_merged(key, final, others)}
    # A release is frozen, and a new fit would move its consensus.
    follows = follows - merged if is_release else follows | merged
    implied = {questionnaire.by_key[key].when for key in final.labels.answers}
    if PROPOSES not in final.provenance and final.labels.ticks.keys() <= implied:
        follows.add(PROPOSES)
    final = final.without(follows)
    final.verdicts = [
        Verdict(key, Ruling.ACCEPTED)
        for key in final.labels.parts
        if final.provenance.get(key, {}).get("validated") is True
    ]
    return final


def _is_merged(key: str, final: Contribution, others: list[Contribution]) -> bool:
    """A project merges by what it knows of its workers, which one record cannot repeat."""
    origin, answer = final.provenance.get(key, {}), final.labels.answers[key]
    given = [each.labels.answers[key] for each in others if key in each.labels.answers]
    if origin.get("validated") or "confidence" not in origin or len(set(given)) < 2:
        return False
    marked = [span for each in given for span in each.spans]
    return answer in given or (
        bool(answer.spans) and all(any(map(span.overlaps, marked)) for span in answer.spans)
    )


def _worker_name(entry: dict[str, Any], position: int) -> str:
    if type(entry.get("worker")) is int:
        return str(entry["worker"])
    # Two records' first annotations are one worker's only if they say the same.
    return plain_text(entry, "worker", MAX_WORKER_NAME) or (
        f"unnamed-{hashlib.blake2b(ascii((position, entry)).encode(), digest_size=3).hexdigest()}"
    )


def _parse_annotation(
    entry: dict[str, Any], worker: str, text: str, questionnaire: Questionnaire
) -> Contribution:
    try:
        labels = parse_labels(entry, text, questionnaire)
        verdicts = [
            parse_verdict(verdict, labels, text, questionnaire, imported=True)
            for verdict in objects(entry, "verdicts")
        ]
        set_aside = entry.get("set_aside") is True
        provenance, forecast = _parse_provenance(entry), parse_record(entry)
        return Contribution(
            worker, labels, verdicts, provenance, set_aside=set_aside, forecast=forecast
        )
    except InvalidInput as error:
        whose = f"Worker {worker!r}" if worker else '"imported_answers"'
        raise InvalidInput(f"{whose}: {error}") from None


def _parse_provenance(data: dict[str, Any]) -> dict[str, dict[str, Any]]:
    provenance = data.get("provenance") or {}
    if isinstance(provenance, list):  # A release lists them, with every field present.
        listed = map(_without_blanks, objects(data, "provenance"))
        provenance = {str(origin.pop("question", "")): origin for origin in listed}
    if not isinstance(provenance, dict) or not all(
        isinstance(origin, dict) for origin in provenance.values()
    ):
        raise InvalidInput('"provenance" must hold one object for each question.')
    for origin in provenance.values():
        objects(origin, "sources")
    return provenance


def _without_blanks(value: Any) -> Any:
    if isinstance(value, dict):
        return {k: _without_blanks(v) for k, v in value.items() if v is not None and v is not False}
    return list(map(_without_blanks, value)) if isinstance(value, list) else value
