"""95% intervals by the bootstrap. Whole groups are resampled, as a paper's answers go together."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

RESAMPLES = 2000
Groups = Sequence[Sequence[float]]


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def mean_of(groups: Groups, seed: int = 0) -> Estimate:
    """The mean of all values. At least one group must have one."""
    mean, resampled = _resample(groups, np.random.default_rng(seed))
    return percentiles(mean, resampled)


def difference_of(groups: Groups, others: Groups, seed: int = 0) -> Estimate:
    """The mean of `groups` less that of `others`, for two independent samples."""
    generator = np.random.default_rng(seed)
    mean, resampled = _resample(groups, generator)
    other_mean, other_resampled = _resample(others, generator)
    return percentiles(mean - other_mean, resampled - other_resampled)


def _resample(groups: Groups, generator: np.random.Generator) -> tuple[float, NDArray[np.float64]]:
    totals, counts = np.array([(sum(group), len(group)) for group in groups if len(group)]).T
    draws = (generator.integers(len(counts), size=len(counts)) for _ in range(RESAMPLES))
    means = np.array([totals[draw].sum() / counts[draw].sum() for draw in draws])
    return float(totals.sum() / counts.sum()), means


def percentiles(value: float, resampled: NDArray[np.float64]) -> Estimate:
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Estimate(value, float(low), float(high))
