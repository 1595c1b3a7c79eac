"""What became of a model's suggestions. They come in the shape of `Prediction.to_json`."""

from enum import StrEnum
from statistics import fmean
from typing import Any

from modeling.consensus import agreement
from modeling.labels import Answer, Labels
from modeling.questionnaire import PROPOSES, Questionnaire
from modeling.text import Span


class Outcome(StrEnum):
    ACCEPTED = "accepted"
    CHOSEN = "chosen"  # From among the spans that were not filled in, which a key steps through.
    EDITED = "edited"
    DISMISSED = "dismissed"


def suggestion_outcomes(offered: dict[str, Any], submitted: Labels) -> dict[str, dict[str, Any]]:
    """By question, what the worker saw and its outcome. One behind an empty box was never seen."""
    outcomes: dict[str, dict[str, Any]] = {}
    if proposes := offered["proposes"]:
        suggested, ticked = set(proposes), set(submitted.proposes)
        outcome = _outcome(suggested == ticked, bool(suggested & ticked))
        outcomes[PROPOSES] = {"proposes": proposes, "outcome": outcome}
    for entry in offered["answers"]:
        answer = submitted.answers.get(entry["question"])
        if answer and (record := _answer_outcome(entry, answer)):
            outcomes[entry["question"]] = record
    return outcomes


def agreement_with_model(
    offered: dict[str, Any], submitted: Labels, questionnaire: Questionnaire
) -> float | None:
    """From 0 to 1, over the answers that the model fills in. None if it fills in none.

    The model's own ticks say which those are. The worker's would differ between the two arms.
    """
    asked = {question.key for question in questionnaire.asked(offered["proposes"])}
    scores = [
        agreement(Answer.from_json(entry), answer)
        if (answer := submitted.answers.get(entry["question"]))
        else 0.0
        for entry in offered["answers"]
        if entry["suggested"] and entry["question"] in asked
    ]
    return fmean(scores) if scores else None


def _answer_outcome(entry: dict[str, Any], answer: Answer) -> dict[str, Any] | None:
    """A span that was not filled in counts as seen only if the answer is made of such offers."""
    guess = Answer.from_json(entry)
    filled_in = guess.spans if entry["suggested"] else ()
    on_offer = {*guess.spans, *(Span(**span) for span in entry.get("alternatives", ()))}
    record = {"spans": [span._asdict() for span in filled_in]}
    chosen = [span._asdict() for span in answer.spans if span not in filled_in]
    if chosen and on_offer.issuperset(answer.spans):
        return {**record, "chosen": chosen, "outcome": Outcome.CHOSEN.value}
    if not filled_in:
        return None
    same = set(answer.spans) == set(filled_in)
    return {**record, "outcome": _outcome(same, agreement(answer, guess) > 0)}


def _outcome(same: bool, overlapping: bool) -> str:
    if same:
        return Outcome.ACCEPTED.value
    return (Outcome.EDITED if overlapping else Outcome.DISMISSED).value
