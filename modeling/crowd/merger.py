"""Makes one answer of several, and says how good it is likely to be."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from modeling.crowd.edges import kept_to_spans
from modeling.crowd.marks import Array, Reading, Stretches, read
from modeling.crowd.signs import (
    ANSWER_PRIOR,
    STRETCH_PRIOR,
    Skill,
    answer_signs,
    chance,
    shares_of,
    stretch_signs,
)
from modeling.crowd.wording import Wording
from modeling.labels import Answer, Status
from modeling.questionnaire import Question

# A stretch raises F1 if its chance is above half of that F1 (Lipton et al., 2014).
KEEP_FROM = 0.4


class Merged(NamedTuple):
    answer: Answer
    confidence: float  # The word F1 that it is expected to have with a careful reader's answer.


@dataclass(frozen=True)
class Merger:
    """As it comes, it trusts all workers alike. `fit_merger` gives one that knows a project."""

    skills: Mapping[str, Skill] = field(default_factory=dict)
    newcomer: Skill = Skill()
    wording: Wording | None = None
    stretch_weights: Mapping[str, float] = field(default_factory=STRETCH_PRIOR.copy)
    answer_weights: Mapping[str, float] = field(default_factory=ANSWER_PRIOR.copy)
    readings: Mapping[str, Reading] = field(default_factory=dict)  # Texts that fitting has read.

    def skill(self, worker: str) -> Skill:
        return self.skills.get(worker, self.newcomer)

    def merge(self, answers: Mapping[str, Answer], text: str, question: Question) -> Merged:
        """A lone or unanimous answer is never changed, and no word is added that nobody marked."""
        workers = sorted(answers, key=lambda worker: (answers[worker], self.skill(worker)))
        given, skills = [answers[w] for w in workers], [self.skill(w) for w in workers]
        if len(given) == 1:
            return Merged(given[0], round(skills[0].score, 2))
        reading = self.readings.get(text) or read(text)
        stretches = Stretches(reading, reading.marks(given))
        odds = self.odds(reading, question.key)
        chances = self.chances(stretches, stretch_signs(stretches, skills, odds))
        kept = choose(stretches, skills, chances)
        answer = _as_answer(stretches, kept, chances, given, shares_of(skills), question)
        kept = reading.marks([answer])[0, stretches.firsts]
        signs = answer_signs(stretches, skills, odds, chances, kept)
        return Merged(answer, float(chance(signs @ _ordered(self.answer_weights, ANSWER_PRIOR))))

    def odds(self, reading: Reading, question: str) -> Array:
        return self.wording.odds(reading, question) if self.wording else 0 * reading.sizes

    def chances(self, stretches: Stretches, signs: Array) -> Array:
        weights = _ordered(self.stretch_weights, STRETCH_PRIOR)
        return np.asarray(chance(signs @ weights) * stretches.offered)


def choose(stretches: Stretches, skills: list[Skill], chances: Array) -> Array:
    """The stretches to keep. None, if most of the weight is with those who marked nothing."""
    if shares_of(skills) @ stretches.marked.any(axis=1) < 0.5 - 1e-9:
        return np.zeros(len(chances), bool)
    kept = (chances >= KEEP_FROM) | stretches.marked.all(axis=0)
    if stretches.sizes @ kept >= 1:
        return np.asarray(kept)
    # Nothing stands out, so the likeliest of the workers' own answers stands.
    marked, sizes = stretches.marked, stretches.sizes
    expected = marked @ (sizes * chances) / (marked @ sizes + sizes @ chances + 1e-9)
    return np.asarray(marked[expected.argmax()] > 0)


def _as_answer(
    stretches: Stretches,
    kept: Array,
    chances: Array,
    given: list[Answer],
    weights: Array,
    question: Question,
) -> Answer:
    if len(set(given)) == 1:
        return given[0]
    alike: Counter[Answer] = Counter()
    for answer, marks, weight in zip(given, stretches.marked, weights, strict=True):
        if np.array_equal(marks, kept) and len(answer.spans) <= question.max_spans:
            alike[answer] += weight
    if alike:
        return alike.most_common(1)[0][0]
    spans = kept_to_spans(stretches, kept, chances, given, weights, question.max_spans)
    return Answer(Status.ANSWERED, spans)


def _ordered(weights: Mapping[str, float], prior: Mapping[str, float]) -> Array:
    return np.array([weights.get(name, default) for name, default in prior.items()])
