"""How good forecasts are, with 95% intervals by the bootstrap. Importing this loads no torch."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from modeling.acceptance.base import Forecast
from modeling.intervals import RESAMPLES, Estimate, percentiles

BANDS = 5
# With fewer of either decision, a lucky order is common and the bootstrap cannot show it.
FEWEST_TO_BEAT_CHANCE = 10

Flags = NDArray[np.bool_]
Numbers = NDArray[np.float64]
# A measure of papers that are each counted so many times, as in a resample.
Measure = Callable[[Numbers], float]


class Band(NamedTuple):
    """Papers of like probability."""

    papers: int
    predicted: float
    observed: float


@dataclass(frozen=True)
class Evaluation:
    papers: int
    accepted: int
    auc: Estimate
    accuracy: Estimate
    macro_f1: Estimate
    brier: Estimate
    calibration_error: Estimate  # The mean gap between `predicted` and `observed` in the bands.
    length_auc: Estimate  # What calling the longer paper the better one would score.
    bands: tuple[Band, ...]

    @property
    def beats_chance(self) -> bool:
        fewest = min(self.accepted, self.papers - self.accepted)
        return fewest >= FEWEST_TO_BEAT_CHANCE and self.auc.low > 0.5

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> Self:
        names = ("auc", "accuracy", "macro_f1", "brier", "calibration_error", "length_auc")
        return cls(
            papers=stored["papers"],
            accepted=stored["accepted"],
            bands=tuple(Band(*band) for band in stored["bands"]),
            **{name: Estimate(*stored[name]) for name in names},
        )


def evaluate(labels: Sequence[bool], forecasts: Sequence[Forecast]) -> Evaluation | None:
    """None unless there are papers of both decisions."""
    truth = np.array(labels, dtype=bool)
    if truth.all() or not truth.any():
        return None
    chances = np.array([forecast.probability for forecast in forecasts])
    said = np.array([forecast.accepted for forecast in forecasts])
    cuts = np.quantile(chances, np.arange(1, BANDS) / BANDS)
    band = np.searchsorted(cuts, chances)

    def calibration_error(times: Numbers) -> float:
        return float(np.abs(np.bincount(band, times * (chances - truth))).sum() / times.sum())

    measures = {
        "auc": _auc(truth, chances),
        "accuracy": _mean(said == truth),
        "macro_f1": _macro_f1(truth, said),
        "brier": _mean((chances - truth) ** 2),
        "calibration_error": calibration_error,
        "length_auc": _auc(truth, [forecast.length for forecast in forecasts]),
    }
    return Evaluation(
        papers=len(truth),
        accepted=int(truth.sum()),
        bands=tuple(
            Band(int(own.sum()), float(chances[own].mean()), float(truth[own].mean()))
            for own in (band == number for number in np.unique(band))
        ),
        **dict(zip(measures, _bootstrap(truth, *measures.values()), strict=True)),
    )


def auc_gain(labels: Sequence[bool], scores: ArrayLike, others: ArrayLike) -> Estimate:
    """The AUC of `scores` less that of `others`, on the same papers."""
    truth = np.array(labels, dtype=bool)
    first, second = _auc(truth, scores), _auc(truth, others)
    return _bootstrap(truth, lambda times: first(times) - second(times))[0]


def _auc(truth: Flags, scores: ArrayLike) -> Measure:
    """The share of pairs of an accepted and a rejected paper that are in order. A tie is half."""
    rank = np.unique(scores, return_inverse=True)[1]

    def measure(times: Numbers) -> float:
        accepted, rejected = (np.bincount(rank, times * own) for own in (truth, ~truth))
        in_order = accepted @ (rejected.cumsum() - rejected / 2)
        return float(in_order / accepted.sum() / rejected.sum())

    return measure


def _mean(values: Flags | Numbers) -> Measure:
    return lambda times: float(np.average(values, weights=times))


def _macro_f1(truth: Flags, said: Flags) -> Measure:
    def measure(times: Numbers) -> float:
        right = np.array([times @ (truth & said), times @ (~truth & ~said)])
        return float(np.mean(2 * right / (2 * right + times @ (truth != said))))

    return measure


def _bootstrap(truth: Flags, *measures: Measure) -> list[Estimate]:
    generator, papers = np.random.default_rng(0), len(truth)
    resampled: list[list[float]] = []
    while len(resampled) < RESAMPLES:
        times = np.bincount(generator.integers(papers, size=papers), minlength=papers)
        if 0 < times @ truth < papers:  # One decision alone has no AUC.
            resampled.append([measure(times.astype(float)) for measure in measures])
    return [
        percentiles(measure(np.ones(papers)), own)
        for measure, own in zip(measures, np.array(resampled).T, strict=True)
    ]
