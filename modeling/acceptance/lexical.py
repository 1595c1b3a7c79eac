"""Ridge regressions on the words of a text, and on its style."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from modeling.acceptance.metrics import Flags, Numbers
from modeling.acceptance.style import style_of

Texts = Sequence[Sequence[str]]  # Each as its sentences.

# The ridge penalty, in units of the features' total variance. It is high because wording explains
# only a few hundredths of the variance of decisions.
PENALTY = 15
FEWEST_TEXTS = 3  # That a word or a pair must occur in.
MOST_DEVIATIONS = 3

# Hashed, so that memory is bounded and a saved model holds no text.
_HASHER = HashingVectorizer(
    token_pattern=r"[^\W\d]+|[^\w\s]",
    ngram_range=(1, 2),
    n_features=2**22,
    binary=True,
    alternate_sign=False,
    norm=None,
    dtype=np.float32,
)


class Lesson(NamedTuple):
    labels: Flags
    importance: Numbers
    folds: Flags  # (folds, papers)


class Words(NamedTuple):
    """Which words, marks and pairs of them occur, weighed by their rarity."""

    columns: NDArray[np.int64]
    rarity: Numbers
    weights: Numbers

    @classmethod
    def train(cls, texts: Texts, lesson: Lesson) -> tuple[Self, Numbers]:
        found = _HASHER.transform(map(". ".join, texts))
        holders = np.bincount(found.indices, minlength=1)
        columns = np.union1d(np.flatnonzero(holders >= FEWEST_TEXTS), [0])  # Never none.
        rarity = 1 + np.log((1 + len(texts)) / (1 + holders[columns]))
        features = normalize(found[:, columns].multiply(rarity).tocsr())
        weights, unseen = _ridge(features, PENALTY, lesson)
        return cls(columns, rarity, weights), unseen

    def score(self, texts: Texts) -> Numbers:
        found = _HASHER.transform(map(". ".join, texts))[:, self.columns]
        return np.asarray(normalize(found.multiply(self.rarity).tocsr()) @ self.weights)


class Style(NamedTuple):
    mean: Numbers
    deviation: Numbers
    weights: Numbers

    @classmethod
    def train(cls, texts: Texts, lesson: Lesson) -> tuple[Self, Numbers]:
        figures = np.array([style_of(text) for text in texts])
        mean, deviation = figures.mean(0), figures.std(0) + 1e-6
        features = standardized(figures, mean, deviation)
        weights, unseen = _ridge(features, PENALTY * len(mean), lesson)
        return cls(mean, deviation, weights), unseen

    def score(self, texts: Texts) -> Numbers:
        figures = np.array([style_of(text) for text in texts])
        return standardized(figures, self.mean, self.deviation) @ self.weights


def standardized(values: Numbers, mean: Numbers, deviation: Numbers) -> Numbers:
    """Bounded, so that one odd figure cannot decide a paper."""
    return np.clip((values - mean) / deviation, -MOST_DEVIATIONS, MOST_DEVIATIONS)


def _ridge(features: Any, penalty: float, lesson: Lesson) -> tuple[Numbers, Numbers]:
    """The weights from all papers, and each paper's score by weights that never saw it."""
    labels, importance, folds = lesson
    centre = np.asarray(features.mean(0)).ravel()

    def weights_from(own: Flags) -> Numbers:
        ridge = Ridge(penalty).fit(features[own], labels[own].astype(float), importance[own])
        return np.asarray(ridge.coef_)

    weights, unseen = weights_from(np.ones_like(labels)), np.zeros(len(labels))
    for fold in folds:
        others = weights_from(~fold)
        # Moved to the level of the final scores, which the calibration will be applied to.
        unseen[fold] = features[fold] @ others + centre @ (weights - others)
    return weights, unseen
