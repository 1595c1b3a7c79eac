"""Scores people's forecasts and a model's against the true decisions, on the same papers."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from modeling.intervals import Estimate, difference_of, mean_of

# With fewer papers a run of luck is common, and the bootstrap cannot show it.
FEWEST_FOR_INTERVAL = 10


class Call(NamedTuple):
    """One person's answer on one paper. True is for accepted."""

    paper: int
    truth: bool
    person: bool
    model: bool | None


Value = Callable[[Call], float]
Figure = dict[str, float | None]


def score_calls(calls: Sequence[Call]) -> dict[str, Any]:
    """The model's answer counts once for each person's, and whole papers are resampled."""
    by_paper = defaultdict(list)
    for call in calls:
        by_paper[call.paper].append(call)
    papers = list(by_paper.values())
    has_model = bool(calls) and all(call.model is not None for call in calls)

    def person(call: Call) -> float:
        return call.person == call.truth

    def model(call: Call) -> float:
        return call.model == call.truth

    return {
        "answers": len(calls),
        "papers": len(papers),
        "accepted": sum(own[0].truth for own in papers),
        "people": _measures(papers, person) if calls else None,
        "model": _measures(papers, model) if has_model else None,
        "difference": _measures(papers, lambda c: person(c) - model(c)) if has_model else None,
        "agreement": _mean(papers, lambda c: c.person == c.model) if has_model else None,
    }


def _measures(papers: list[list[Call]], right: Value) -> dict[str, Figure | None]:
    return {"accuracy": _mean(papers, right), "balanced_accuracy": _balanced(papers, right)}


def _mean(papers: list[list[Call]], value: Value) -> Figure:
    return _figure(mean_of([list(map(value, own)) for own in papers]), len(papers))


def _balanced(papers: list[list[Call]], right: Value) -> Figure | None:
    """The two decisions weigh the same. Their sum is put as a difference, to resample it."""
    accepted = [[right(call) / 2 for call in own] for own in papers if own[0].truth]
    rejected = [[-right(call) / 2 for call in own] for own in papers if not own[0].truth]
    fewest = min(len(accepted), len(rejected))
    return _figure(difference_of(accepted, rejected), fewest) if fewest else None


def _figure(estimate: Estimate, papers: int) -> Figure:
    figure: Figure = {name: round(value, 4) for name, value in estimate._asdict().items()}
    return figure if papers >= FEWEST_FOR_INTERVAL else figure | {"low": None, "high": None}
