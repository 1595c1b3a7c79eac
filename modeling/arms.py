"""Compares work done blind with work done from suggestions.

People differ in speed and in how they mark, and both they and the model improve. So a paper is only
compared with those that the same person answered at about the same time.
"""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from modeling.intervals import Estimate

FEWEST_PAPERS = 20  # In each arm.
STRETCH = 50  # So many of one person's papers count as answered at about the same time.


class Observation(NamedTuple):
    worker: int
    paper: int
    blind: bool
    value: float


class Contrast(NamedTuple):
    blind_papers: int  # Those that could be compared.
    suggested_papers: int
    # None while an arm has too few papers.
    blind: float | None = None
    suggested: float | None = None
    effect: Estimate | None = None

    @property
    def finding(self) -> str:
        if self.effect is None:
            return "too_little_data"
        if self.effect.low > 0:
            return "positive"
        return "negative" if self.effect.high < 0 else "none_shown"


def time_saved(seconds: Sequence[Observation]) -> Contrast:
    """Typical seconds a paper, and the percent saved. Logarithms keep a long break from ruling."""
    found = _contrast([each._replace(value=math.log(max(each.value, 1))) for each in seconds])
    if found.blind is None or found.suggested is None or found.effect is None:
        return found
    saved, most, least = (100 * (1 - math.exp(value)) for value in found.effect)
    return found._replace(
        blind=math.exp(found.blind),
        suggested=math.exp(found.suggested),
        effect=Estimate(saved, least, most),
    )


def drift(agreements: Sequence[Observation]) -> Contrast:
    """Agreement with the model from 0 to 100, and the points that seeing its answer adds."""
    return _contrast([each._replace(value=100 * each.value) for each in agreements])


def _contrast(observations: Sequence[Observation]) -> Contrast:
    """Least squares with a level for each stretch. Takes the observations in order of time."""
    stretches = _stretches(observations)
    compared = [each for stretch in stretches for each in stretch]
    blind, suggested = (len({o.paper for o in compared if o.blind == arm}) for arm in (True, False))
    if min(blind, suggested) < FEWEST_PAPERS:
        return Contrast(blind, suggested)
    _, papers, is_blind, values = np.array(compared, dtype=float).T
    stretch = np.repeat(range(len(stretches)), list(map(len, stretches)))
    sizes = np.bincount(stretch)
    shown, centred = (
        column - (np.bincount(stretch, column) / sizes)[stretch]
        for column in (1 - is_blind, values)
    )
    spread = shown @ shown
    effect = float(shown @ centred / spread)
    # Everyone gets a paper in the same arm, so papers are the units of the error. Dividing by
    # what leverage leaves keeps the interval from being too narrow for a small arm.
    leverage = 1 / sizes[stretch] + shown**2 / spread
    residuals = (centred - effect * shown) / np.sqrt(1 - leverage)
    by_paper = np.bincount(np.unique(papers, return_inverse=True)[1], shown * residuals)
    margin = _critical_value(min(blind, suggested)) * float(np.linalg.norm(by_paper) / spread)
    without = float(values.mean() - effect * (1 - is_blind.mean()))
    interval = Estimate(effect, effect - margin, effect + margin)
    return Contrast(blind, suggested, without, without + effect, interval)


def _stretches(observations: Sequence[Observation]) -> list[list[Observation]]:
    """Those that hold both arms, as no other says anything about the difference."""
    by_worker = defaultdict(list)
    for observation in observations:
        by_worker[observation.worker].append(observation)
    stretches = (
        own[start : start + STRETCH]
        for own in by_worker.values()
        for start in range(0, len(own), STRETCH)
    )
    return [stretch for stretch in stretches if len({each.blind for each in stretch}) == 2]


def _critical_value(papers: int) -> float:
    """Student's t for a 95% interval, to within 0.01 from 20 papers on."""
    return 1.96 + 2.5 / (papers - 1)
