"""From scores to a probability and a decision, learnt on papers that the scorers never saw."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit
from sklearn.linear_model import LogisticRegression, Ridge

from modeling.acceptance.metrics import Flags, Numbers

# In papers. With fewer, a scorer counts for about what it measured alone.
MIXING_PENALTY = 500
LEAST_WEIGHT = 1e-3  # A scorer that measured below chance is not turned round.
LEAST_DEVIATION = 1e-4  # Less is rounding, and must not be blown up.
THRESHOLDS = np.arange(1, 100) / 100


class Calibration(NamedTuple):
    weights: dict[str, float]
    bias: float

    @classmethod
    def learn(cls, scores: Mapping[str, Numbers], labels: Flags, rate: float) -> Self:
        """A paper of middling scores gets `rate`, whatever share of these papers was accepted."""
        table = np.column_stack(list(scores.values()))
        deviation = table.std(0) + LEAST_DEVIATION
        mixing = Ridge(MIXING_PENALTY, positive=True).fit(table / deviation, labels.astype(float))
        weights = np.maximum(mixing.coef_, LEAST_WEIGHT / len(labels)) / deviation
        weights /= (table @ weights).std() + LEAST_DEVIATION
        mixed = table @ weights
        balance = np.where(labels, rate / labels.mean(), (1 - rate) / (1 - labels.mean()))
        platt = LogisticRegression().fit((mixed - mixed.mean())[:, None], labels, balance)
        slope = max(platt.coef_.item(), LEAST_WEIGHT)
        bias = platt.intercept_.item() - slope * mixed.mean()
        return cls(dict(zip(scores, (slope * weights).tolist(), strict=True)), float(bias))

    def probabilities(self, scores: Mapping[str, Numbers]) -> Numbers:
        logits = sum(weight * scores[name] for name, weight in self.weights.items())
        return np.asarray(expit(logits + self.bias))


def best_threshold(probabilities: Numbers, labels: Flags) -> float:
    """The most accurate, as in section 4.3, and of equals the nearest to a half.

    Mended: the paper does not keep this choice away from the papers that it reports on.
    """
    right = ((probabilities >= THRESHOLDS[:, None]) == labels).sum(1)
    return float(THRESHOLDS[np.argmax(right - np.abs(THRESHOLDS - 0.5))])
