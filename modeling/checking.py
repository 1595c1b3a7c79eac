"""Scores a worker against known answers, and says when scores or speed call for a pause."""

from collections.abc import Collection, Sequence
from statistics import fmean

from modeling.labels import Labels
from modeling.metrics import overlap
from modeling.questionnaire import Questionnaire

# Only the latest papers count, so that a good start does not excuse what follows.
RECENT_GOLD = 10
FREE_SKIPS = 2
# One quick paper may be an easy one.
RUSHED_TO_PAUSE, RECENT_TIMED = 3, 5
# Checking a suggestion takes less than finding the answer, but not nothing.
SHARE_READ_FOR_A_SUGGESTION = 0.25


def question_scores(
    text: str, given: Labels, expected: Labels, questionnaire: Questionnaire
) -> dict[str, float]:
    """The overlap, from 0 to 1, on each question whose answer is known.

    Where neither side marks anything there is no score, or "no answer" throughout would pass.
    If that leaves no question, those are all that there is to be right about.
    """
    scores, agreed_empty = {}, {}
    for question in questionnaire.in_use:
        known, answer = expected.answers.get(question.key), given.answers.get(question.key)
        if known is None and expected.ticks.get(question.when) is not False:
            continue
        ours, theirs = answer.spans if answer else (), known.spans if known else ()
        if ours or theirs:
            scores[question.key] = overlap(text, ours, theirs)
        elif known:
            agreed_empty[question.key] = 1.0
    return scores or agreed_empty


def paper_score(
    scores: dict[str, float], taken_over: Collection[str] = (), bar: float = 0
) -> float | None:
    """A suggestion that was `taken_over` earns nothing if it is right, and counts if it is wrong.

    Otherwise pressing Enter would pass wherever the model does. None if nothing is left.
    """
    own = [score for key, score in scores.items() if key not in taken_over or score < bar]
    return fmean(own) if own else None


def recent_gold_score(scores: Sequence[float], dodged: int, fewest: int) -> float | None:
    """The mean of the latest `scores`, given oldest first. None with fewer than `fewest`."""
    recent = [*scores, *[0.0] * dodged][-max(RECENT_GOLD, fewest) :]
    return fmean(recent) if len(recent) >= fewest else None


def count_dodged(answered: int, skipped: int) -> int:
    """The skips that count as wrong answers. Without them, skipping could use up all the gold."""
    return max(0, skipped - answered - FREE_SKIPS)


def fewest_seconds(text: str, words_a_minute: int, share_taken_over: float) -> float:
    to_read = 1 - (1 - SHARE_READ_FOR_A_SUGGESTION) * share_taken_over
    return 60 * len(text.split()) * to_read / words_a_minute
