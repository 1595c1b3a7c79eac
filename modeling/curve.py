"""The learning curve, and whether more labels still pay."""

from collections.abc import Callable, Sequence
from enum import StrEnum
from typing import NamedTuple

from modeling.extractors.base import Example, Extractor, Progress
from modeling.intervals import Estimate, mean_of
from modeling.metrics import answer_scores

FEWEST_PAPERS = 10  # For a point of the curve.
MOST_POINTS = 7
# Doubling the labels has stopped paying once it surely gains fewer points than this, out of 100.
GAIN_WORTH_HAVING = 2.0
# Below either, a flat curve says more about the data at hand than about the task.
FEWEST_TRAINING_PAPERS_TO_JUDGE = 100
FEWEST_TEST_PAPERS_TO_JUDGE = 30


class Trend(StrEnum):
    TOO_EARLY = "too_early"
    UNCLEAR = "unclear"
    PAYING = "paying"
    LEVELLED_OFF = "levelled_off"
    OUTGROWN = "outgrown"  # The project has over twice the papers that the model can take in.


class Point(NamedTuple):
    papers: int
    score: Estimate  # From 0 to 100.


class Curve(NamedTuple):
    points: list[Point]  # Each has twice the papers of the one before.
    gain: Estimate  # From the last point but one to the last, paired by test answer.
    trend: Trend


def paper_scores(model: Extractor, test: Sequence[Example]) -> list[list[float]]:
    predictions = model.predict([example.text for example in test])
    return [list(scores.values()) for scores in map(answer_scores, test, predictions)]


def can_measure(training_papers: int, test_papers: int) -> bool:
    return training_papers >= 2 * FEWEST_PAPERS and test_papers >= 2


def learning_curve(
    train: Callable[[Sequence[Example]], Extractor],
    training: Sequence[Example],
    test: Sequence[Example],
    progress: Progress,
) -> Curve:
    """Trains on the first half of `training`, the first quarter and so on. See `can_measure`."""
    progress(0, f"Training on {len(training):,} papers")
    fullest = train(training)
    # Past the most that a model takes in, its curve would be flat whatever the labels are worth.
    most = max(fullest.settings.get("papers", len(training)), 2 * FEWEST_PAPERS)
    sizes = [size for n in reversed(range(MOST_POINTS)) if (size := most >> n) >= FEWEST_PAPERS]
    scores = []
    for size in sizes:
        progress((1 + size / most) / 2, f"Training on {size:,} papers")
        scored = paper_scores(fullest if size == len(training) else train(training[:size]), test)
        scores.append([[100 * score for score in paper] for paper in scored])
    gains = [
        [after - before for before, after in zip(half, whole, strict=True)]
        for half, whole in zip(*scores[-2:], strict=True)
    ]
    points = [Point(size, mean_of(score)) for size, score in zip(sizes, scores, strict=True)]
    gain = mean_of(gains)
    trend = _trend(gain, most, len(test))
    if len(training) > 2 * most and trend is not Trend.LEVELLED_OFF:
        trend = Trend.OUTGROWN
    return Curve(points, gain, trend)


def _trend(gain: Estimate, training_papers: int, test_papers: int) -> Trend:
    """Too little test data widens the interval, which makes it unclear and never level."""
    if test_papers < FEWEST_TEST_PAPERS_TO_JUDGE:
        return Trend.TOO_EARLY
    if gain.high < GAIN_WORTH_HAVING:
        is_early = training_papers < FEWEST_TRAINING_PAPERS_TO_JUDGE
        return Trend.TOO_EARLY if is_early else Trend.LEVELLED_OFF
    return Trend.PAYING if gain.low > 0 else Trend.UNCLEAR
