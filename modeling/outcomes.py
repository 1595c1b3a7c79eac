"""What became of each suggestion that a worker saw."""

from enum import StrEnum
from typing import Any

from modeling.consensus import agreement
from modeling.labels import Labels
from modeling.questionnaire import PROPOSES


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    EDITED = "edited"
    DISMISSED = "dismissed"


def suggestion_outcomes(shown: Labels, submitted: Labels) -> dict[str, dict[str, Any]]:
    """By question, the suggestion and its outcome. One behind an empty box was never seen."""
    outcomes: dict[str, dict[str, Any]] = {}
    if shown.proposes:
        suggested, ticked = set(shown.proposes), set(submitted.proposes)
        outcome = _outcome(suggested == ticked, bool(suggested & ticked))
        outcomes[PROPOSES] = {"proposes": shown.proposes, "outcome": outcome}
    for key, suggestion in shown.answers.items():
        if answer := submitted.answers.get(key):
            same = set(answer.spans) == set(suggestion.spans)
            outcome = _outcome(same, agreement(answer, suggestion) > 0)
            outcomes[key] = {"spans": suggestion.to_json()["spans"], "outcome": outcome}
    return outcomes


def _outcome(same: bool, overlapping: bool) -> str:
    if same:
        return Outcome.ACCEPTED.value
    return (Outcome.EDITED if overlapping else Outcome.DISMISSED).value
