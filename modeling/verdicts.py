"""Checks a verdict that comes from a reviewer or from a file."""

from typing import Any

from modeling.contributions import GIVEN_BY_HAND, Ruling, Verdict
from modeling.errors import InvalidInput
from modeling.labels import Labels
from modeling.parsing import objects, parse_answer, parse_labels, parse_limited_answer, parse_ticks
from modeling.questionnaire import PROPOSES, Questionnaire

MAX_REASON = 1000


def parse_verdict(
    entry: dict[str, Any],
    judged: Labels,
    text: str,
    questionnaire: Questionnaire,
    *,
    imported: bool = False,
) -> Verdict:
    """A verdict on one part of `judged`. Only a correction may fill in a part that it lacks."""
    name = entry.get("question")
    key = PROPOSES if name == PROPOSES else questionnaire.find(name).key
    known = tuple(Ruling) if imported else GIVEN_BY_HAND
    if entry.get("verdict") not in known:
        raise InvalidInput(
            f"Unknown verdict {entry.get('verdict')!r:.40} on {key!r}. Use: {', '.join(known)}."
        )
    ruling = Ruling(entry["verdict"])
    reviewer, reason, at = (plain_text(entry, name) for name in ("reviewer", "reason", "at"))
    if ruling in (Ruling.REJECTED, Ruling.RETURNED) and not reason:
        raise InvalidInput(f"Give a reason why {key!r} is {ruling}.")
    if ruling is Ruling.CORRECTED:
        correction = _parse_correction(entry.get("correction"), key, text, questionnaire, imported)
        return Verdict(key, ruling, reviewer, reason, at, correction)
    if key not in judged.parts and ruling is not Ruling.OVERRULED:
        raise InvalidInput(f"There is no answer to {key!r} to give a verdict on.")
    return Verdict(key, ruling, reviewer, reason, at)


def plain_text(entry: dict[str, Any], name: str, limit: int = MAX_REASON) -> str:
    value = entry.get(name) or ""
    if not isinstance(value, str) or len(value) > limit or "\0" in value:
        raise InvalidInput(f'"{name}" must be text of at most {limit:,} characters.')
    return value.strip()


def _parse_correction(
    data: object, key: str, text: str, questionnaire: Questionnaire, imported: bool
) -> Labels:
    """One from a file may predate a box, or a lower limit on spans, so those do not bind it."""
    if isinstance(data, dict) and key == PROPOSES and questionnaire.proposal_types:
        listed = parse_labels(data, text, questionnaire).ticks if imported else {}
        if ticks := listed or parse_ticks(data, questionnaire):
            return Labels(ticks=ticks)
    entries = objects(data, "answers") if isinstance(data, dict) else []
    if len(entries) != 1 or entries[0].get("question") != key:
        raise InvalidInput(f'The "correction" of {key!r} must hold its new answer and no other.')
    parse = parse_answer if imported else parse_limited_answer
    return Labels(answers={key: parse(entries[0], text, questionnaire.find(key))})
