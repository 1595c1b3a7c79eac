"""Scores for extracted answers, by the rules of SQuAD (Rajpurkar et al., 2016)."""

import re
import string
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from modeling.extractors.base import Example, Prediction
from modeling.labels import Status
from modeling.text import Span

_WITHOUT_PUNCTUATION = str.maketrans("", "", string.punctuation)
_WORD = re.compile(r"\w+")
_ARTICLE = re.compile(r"\b(?:a|an|the)\b")


def normalize(answer: str) -> str:
    """Lower case, without ASCII punctuation or articles: `The F1-score` gives `f1score`."""
    return " ".join(_ARTICLE.sub(" ", answer.lower().translate(_WITHOUT_PUNCTUATION)).split())


def exact_match(predicted: str, gold: str) -> float:
    return float(normalize(predicted) == normalize(gold))


def f1(predicted: str, gold: str) -> float:
    """Overlap of words from 0 to 1, counting repeats."""
    ours, theirs = Counter(normalize(predicted).split()), Counter(normalize(gold).split())
    if not ours and not theirs:
        return 1.0
    return 2 * (ours & theirs).total() / (ours.total() + theirs.total())


def score_answer(predicted: str, golds: Sequence[str]) -> tuple[float, float]:
    """F1 and exact match, each against the gold answer that suits it best."""
    usable = [gold for gold in golds if normalize(gold)] or [""]
    return (
        max(f1(predicted, gold) for gold in usable),
        max(exact_match(predicted, gold) for gold in usable),
    )


def score_predictions(
    examples: Sequence[Example], predictions: Sequence[Prediction]
) -> dict[str, Any]:
    """Scores from 0 to 100 for the first span of each answered question, and for known ticks."""
    by_question: dict[str, list[tuple[float, float]]] = defaultdict(list)
    ticks_right: list[bool] = []
    for example, prediction in zip(examples, predictions, strict=True):
        for key, answer in example.labels.answers.items():
            if answer.status == Status.ANSWERED:
                guess = prediction.guesses.get(key)
                predicted = guess.spans[0].of(example.text) if guess and guess.spans else ""
                golds = [span.of(example.text) for span in answer.spans]
                by_question[key].append(score_answer(predicted, golds))
        for kind, ticked in example.labels.ticks.items():
            ticks_right.append((prediction.ticks.get(kind, 0.0) >= 0.5) == ticked)
    return {
        **_summarize([score for scores in by_question.values() for score in scores]),
        "questions": {key: _summarize(scores) for key, scores in by_question.items()},
        "ticks": {"accuracy": _percent(ticks_right), "known": len(ticks_right)},
    }


def _summarize(scores: Sequence[tuple[float, float]]) -> dict[str, Any]:
    return {
        "f1": _percent([overlap for overlap, _ in scores]),
        "exact": _percent([exact for _, exact in scores]),
        "answers": len(scores),
    }


def _percent(values: Sequence[float]) -> float | None:
    return 100 * fmean(values) if values else None


def overlap(text: str, predicted: Sequence[Span], gold: Sequence[Span]) -> float:
    """F1 from 0 to 1 over the words that either side marks, each at its place in `text`."""
    ours, theirs = marked_words(text, predicted), marked_words(text, gold)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours or theirs else 1.0


def answer_scores(example: Example, prediction: Prediction) -> dict[str, float]:
    """How right the model is on each known answer, from 0 to 1. Versions compete on this.

    All spans count. Where there is nothing to mark, the model is right if it suggests nothing.
    """
    scores = {}
    for key, answer in example.labels.answers.items():
        guess = prediction.guesses.get(key)
        spans = guess.spans if guess and (answer.spans or guess.suggested) else ()
        scores[key] = overlap(example.text, spans, answer.spans)
    return scores


def marked_words(text: str, spans: Sequence[Span]) -> set[int]:
    return {word.start() for span in spans for word in _WORD.finditer(text, *span)}
