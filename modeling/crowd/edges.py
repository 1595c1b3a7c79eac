"""Turns the stretches that consensus keeps into spans, with edges that workers chose."""

from collections import Counter, defaultdict

import numpy as np

from modeling.crowd.marks import Array, Stretches
from modeling.labels import Answer
from modeling.text import Span


def kept_to_spans(
    stretches: Stretches,
    kept: Array,
    chances: Array,
    given: list[Answer],
    weights: Array,
    max_spans: int,
) -> tuple[Span, ...]:
    reading = stretches.reading
    starts: defaultdict[int, Counter[int]] = defaultdict(Counter)
    ends: defaultdict[int, Counter[int]] = defaultdict(Counter)
    # By token: the weight of those who run on into it, less that of those who start anew.
    joined = np.zeros(len(reading.starts))
    for answer, weight in zip(given, weights, strict=True):
        ranges = reading.touched(answer)
        own_stops = {stop for _, stop in ranges}
        for span, (first, stop) in zip(answer.spans, ranges, strict=True):
            starts[first][span.start] += weight
            ends[stop][span.end] += weight
            joined[first + 1 : stop] += weight
            if first in own_stops:
                joined[first] -= weight
    tokens = stretches.spread(kept)
    runs_on = np.concatenate(([False], tokens[:-1] & tokens[1:] & (joined[1:] > 0), [False]))
    firsts = np.flatnonzero(tokens & ~runs_on[:-1]).tolist()
    stops = (np.flatnonzero(tokens & ~runs_on[1:]) + 1).tolist()
    worth = stretches.spread(chances) * reading.sizes
    runs = list(zip(firsts, stops, strict=True))
    with_words = [run for run in runs if reading.sizes[slice(*run)].max() == 1]
    best = sorted(with_words or runs, key=lambda run: -worth[slice(*run)].sum())[:max_spans]
    spans = []
    for first, stop in sorted(best):
        whole = Span(int(reading.starts[first]), int(reading.ends[stop - 1]))
        span = Span(_favourite(starts[first], whole.start), _favourite(ends[stop], whole.end))
        spans.append(span if span.start < span.end else whole)
    return tuple(spans)


def _favourite(votes: Counter[int], otherwise: int) -> int:
    """Workers may differ within one token. On a tie, the token stays whole."""
    return max(votes, key=lambda edge: (votes[edge], edge == otherwise), default=otherwise)
