"""The simulated worker's routes, against ones counted by hand."""

import pytest

from benchmarks.effort import CLOSE, DRAG, KEY, READ, SKIM, THINK, Routes, Text, Worker
from modeling.extractors.base import Guess
from modeling.text import Span

WORDS = [f"w{number}" for number in range(60)]
TEXT = " ".join(WORDS)


def words(first, stop):
    start = len(" ".join([*WORDS[:first], ""]))
    return Span(start, len(" ".join(WORDS[:stop])))


def cost(golds, shown=(), others=(), max_spans=1, **worker):
    golds, shown, others = (tuple(words(*s) for s in each) for each in (golds, shown, others))
    guess = Guess(shown, 0.5, bool(shown), others)
    return Routes(Text(TEXT), Worker(**worker)).quickest(golds, guess, max_spans)


@pytest.mark.parametrize(
    ("golds", "offer", "keys_and_drags"),
    [
        ([(20, 30)], {}, (0, 1)),
        ([(1, 60)], {}, (3, 0)),  # S, Enter, W.
        ([(20, 30)], {"shown": [(20, 30)]}, (1, 0)),
        ([(20, 30)], {"shown": [(19, 32)]}, (4, 0)),  # W, O, O, Enter.
        ([(20, 30)], {"shown": [(19, 32)], "tolerance": CLOSE}, (1, 0)),
        ([(20, 30)], {"shown": [(40, 45)]}, (0, 1)),
        ([(20, 30)], {"shown": [(40, 45)], "others": [(20, 30)]}, (2, 0)),
        ([], {"shown": [(40, 45)]}, (1, 0)),
        ([(10, 15), (20, 30)], {"max_spans": 5}, (1, 2)),
        ([(10, 15), (20, 30)], {"max_spans": 5, "shown": [(10, 15), (40, 45)]}, (3, 1)),
    ],
)
def test_the_worker_takes_the_quickest_route(golds, offer, keys_and_drags):
    route = cost(golds, **offer)
    assert (route.keys, route.drags) == keys_and_drags


def test_a_wrong_suggestion_costs_its_reading_and_a_right_one_spares_the_search():
    def saved(shown):
        return cost([(20, 30)], skim=SKIM).seconds - cost([(20, 30)], [shown], skim=SKIM).seconds

    assert saved((40, 45)) == pytest.approx(-THINK - 5 * READ)
    assert saved((20, 30)) == pytest.approx(DRAG - KEY + 20 * SKIM)
