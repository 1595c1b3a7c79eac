"""Chooses which papers to label next. The queue and the simulation both go through this.

The pool stands in a random order. Held-out papers and a random share keep their places in it, so
they stay a true random sample and come at their natural rate. A strategy's picks swap places with
the other papers near the head.
"""

import zlib
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling.extractors.base import Prediction
from modeling.holdout import is_held_out
from modeling.questionnaire import Questionnaire
from modeling.text import tokenize

RANDOM_PERCENT = 10
# A model that has seen fewer answers is unsure of everything, so the order stays random.
FEWEST_ANSWERS = 50
SAMPLE = 2000  # The most papers that one ordering scores.
PICKS = 100
# The next few papers are left alone, as their suggestions are written and about to be needed.
SETTLED_HEAD = 10
# Reading is the cost, but a paper also costs something however short it is.
WORDS_OF_OVERHEAD = 50
TOPIC_DIMENSIONS = 4096


class Strategy(StrEnum):
    RANDOM = "random"
    UNCERTAINTY = "uncertainty"
    DIVERSE = "diverse"


class Candidate(NamedTuple):
    text: str
    prediction: Prediction


def keeps_its_place(text_hash: str) -> bool:
    """The random share's lot comes from other digits of the hash than the held-out one's."""
    return is_held_out(text_hash) or int(text_hash, 16) // 100 % 100 < RANDOM_PERCENT


def split_head(movable: Sequence[int]) -> tuple[list[int], list[int]]:
    """Takes papers in the order of the queue. Gives those to leave alone, and those after them."""
    return list(movable[:SETTLED_HEAD]), list(movable[SETTLED_HEAD:])


def count_words(text: str) -> int:
    return len(text.split())


def choose(
    strategy: Strategy, candidates: Sequence[Candidate], count: int, questionnaire: Questionnaire
) -> list[int]:
    """The indexes of the best `count` candidates, best first. They must come in random order."""
    count = min(count, len(candidates))
    if strategy is Strategy.RANDOM or not count:
        return list(range(count))
    worth = np.array([_worth(candidate, questionnaire) for candidate in candidates])
    if strategy is Strategy.UNCERTAINTY:
        return [int(index) for index in np.argsort(-worth, kind="stable")[:count]]
    return _spread(worth, _topics(list(map(_likely_answers, candidates))), count)


def swaps(head: Sequence[int], picks: Sequence[int]) -> dict[int, int]:
    """Whose place each paper takes, so that `picks` fill the places of `head` in their order.

    The papers that they displace go to where the picks came from. No other paper moves.
    """
    taken = dict(zip(picks, head, strict=False))
    filled = set(taken.values())
    displaced = [paper for paper in taken.values() if paper not in taken]
    vacated = [paper for paper in taken if paper not in filled]
    return taken | dict(zip(displaced, vacated, strict=True))


def _worth(candidate: Candidate, questionnaire: Questionnaire) -> float:
    """Uncertainty for each word to be read. A question counts as far as it is likely asked."""
    ticks, guesses = candidate.prediction.ticks, candidate.prediction.guesses
    uncertainty = sum(
        guesses[question.key].uncertainty * (ticks.get(question.when, 0) if question.when else 1)
        for question in questionnaire.in_use
        if question.key in guesses
    )
    return uncertainty / (count_words(candidate.text) + WORDS_OF_OVERHEAD)


def _spread(worth: NDArray[np.float64], topics: NDArray[np.float32], count: int) -> list[int]:
    """Picks one at a time. A paper loses as much of its worth as it resembles an earlier pick."""
    picks: list[int] = []
    resemblance = np.zeros(len(worth))
    for _ in range(count):
        gain = worth * (1 - resemblance)
        gain[picks] = -np.inf
        picks.append(int(gain.argmax()))
        resemblance = np.maximum(resemblance, topics @ topics[picks[-1]])
    return picks


def _likely_answers(candidate: Candidate) -> str:
    """What a model learns from a paper lies in these words, more than in the rest of its text."""
    guesses = candidate.prediction.guesses.values()
    spans = (span for guess in guesses for span in guess.spans + guess.alternatives)
    return " ".join(span.of(candidate.text) for span in dict.fromkeys(spans))


def _topics(texts: Sequence[str]) -> NDArray[np.float32]:
    """A unit vector for each text: its hashed words, the rare ones weighing most."""
    present = np.zeros((len(texts), TOPIC_DIMENSIONS), np.float32)
    for row, text in zip(present, texts, strict=True):
        words = {token.of(text).casefold() for token in tokenize(text)}
        row[[zlib.crc32(word.encode()) % TOPIC_DIMENSIONS for word in words]] = 1
    present *= np.log((len(texts) + 2) / (present.sum(0) + 1))
    present /= np.maximum(np.linalg.norm(present, axis=1, keepdims=True), 1e-9)
    return present
