"""The arithmetic behind the queue's order, the dashboard and the simulation."""

import math
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.arms import Observation, drift, time_saved
from modeling.curve import Trend, learning_curve
from modeling.extractors.base import Example, Guess, Prediction, no_progress
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import paperqa_questionnaire
from modeling.selection import Candidate, Strategy, choose, swaps
from modeling.simulation import Step, compare
from modeling.text import Span

QUESTIONNAIRE = paperqa_questionnaire()
EXAMPLE = Example("a b", Labels(answers={"problem": Answer(Status.ANSWERED, (Span(0, 1),))}))


def candidate(text, ticks=None, **uncertainties):
    first_sentence = (Span(0, len(text.partition(".")[0])),)
    guesses = {key: Guess(first_sentence, 0.5, False, (), u) for key, u in uncertainties.items()}
    return Candidate(text, Prediction(ticks or {}, guesses))


@pytest.mark.parametrize("strategy", Strategy)
@pytest.mark.parametrize(("pool", "count"), [(9, 4), (4, 4), (2, 4), (0, 4), (4, 0)])
def test_every_strategy_picks_as_many_different_papers_as_it_can(strategy, pool, count):
    picks = choose(strategy, [candidate("Same", problem=0)] * pool, count, QUESTIONNAIRE)
    assert len(set(picks)) == len(picks) == min(pool, count)


def test_uncertainty_is_weighed_against_reading_and_against_being_asked():
    candidates = [
        candidate("short", {"model": 0.01}, problem=0.1, model=1),
        candidate("long " * 400, problem=0.6),
        candidate("short", problem=0.5),
        candidate("short", {"model": 0.99}, problem=0.1, model=1),
    ]
    assert choose(Strategy.UNCERTAINTY, candidates, 2, QUESTIONNAIRE) == [3, 2]


def test_diversity_passes_over_a_paper_with_much_the_same_answer():
    texts = ("Parsers fail. We fix that", "Parsers fail. So do people", "Cats sleep. We fix that")
    candidates = [candidate(text, problem=0.9 - n / 10) for n, text in enumerate(texts)]
    assert choose(Strategy.UNCERTAINTY, candidates, 2, QUESTIONNAIRE) == [0, 1]
    assert choose(Strategy.DIVERSE, candidates, 2, QUESTIONNAIRE) == [0, 2]


@given(st.permutations(range(12)), st.integers(0, 6))
def test_swaps_put_the_picks_first_and_lose_no_place(papers, count):
    picks, taken = papers[:count], swaps(range(6), papers[:count])
    assert [taken[pick] for pick in picks] == list(range(count))
    assert sorted(taken) == sorted(taken.values())


def timed(seed, factor, papers=300, blind_shares=(0.5, 0.1), voices=1):
    """The second worker is four times as fast, and both speed up."""
    random, observations = Random(seed), []
    for paper in range(papers):
        team = paper % 2
        blind, length = random.random() < blind_shares[team], random.gauss(0, 0.3)
        for voice in range(voices):
            seconds = (200, 50)[team] * math.exp(length + random.gauss(0, 0.2) - paper / papers)
            spent = seconds if blind else seconds * factor
            observations.append(Observation(2 * voice + team, paper, blind, spent))
    return observations


@pytest.mark.parametrize("voices", [1, 4])
@pytest.mark.parametrize("saved", [0, 30])
def test_the_interval_of_time_saved_holds_the_truth_though_workers_differ(saved, voices):
    found = [time_saved(timed(seed, 1 - saved / 100, voices=voices)) for seed in range(100)]
    assert 88 <= sum(each.effect.low < saved < each.effect.high for each in found) <= 99
    assert sum(each.finding == ("positive" if saved else "none_shown") for each in found) >= 88


def test_workers_who_were_in_one_arm_only_prove_nothing():
    assert drift(timed(0, 1, blind_shares=(1, 0))).finding == "too_little_data"


class Lucky:
    """Right on a share of the papers, and on others after each training."""

    def __init__(self, share, seed):
        self.share, self.random, self.settings = share, Random(seed), {}

    def predict(self, texts):
        spans = (Span(0, 1) if self.random.random() < self.share else Span(2, 3) for _ in texts)
        return [Prediction({}, {"problem": Guess((span,), 0.5, True)}) for span in spans]


@pytest.mark.parametrize(
    ("training", "test", "shares", "trend"),
    [
        (200, 40, (0.5, 0.5), Trend.UNCLEAR),
        (200, 400, (0.5, 0.8), Trend.PAYING),
        (200, 3000, (0.99, 0.99), Trend.LEVELLED_OFF),
        (200, 10, (1, 1), Trend.TOO_EARLY),
        (40, 400, (0, 0), Trend.TOO_EARLY),
    ],
)
def test_a_flat_curve_is_called_level_only_on_enough_data(training, test, shares, trend):
    def train(examples):
        return Lucky(shares[len(examples) == training], seed=len(examples))

    curve = learning_curve(train, [EXAMPLE] * training, [EXAMPLE] * test, no_progress)
    assert curve.trend == trend


@pytest.mark.parametrize(("training", "trend"), [(300, Trend.PAYING), (900, Trend.OUTGROWN)])
def test_a_model_that_can_take_in_no_more_does_not_pass_for_a_plateau(training, trend):
    def train(examples):
        taken = min(len(examples), 200)
        model = Lucky(taken / 200, seed=0)
        model.settings = {"papers": taken}
        return model

    curve = learning_curve(train, [EXAMPLE] * training, [EXAMPLE] * 100, no_progress)
    assert (curve.points[-1].papers, curve.trend) == (200, trend)


def test_words_needed_are_read_off_the_line_between_two_rounds():
    def replay(*scores):
        return [[Step(n, 100 * n, [[score]]) for n, score in enumerate(scores, 1)]]

    results = compare(
        {
            Strategy.RANDOM: replay(0.1, 0.2, 0.3, 0.4),
            Strategy.UNCERTAINTY: replay(0.1, 0.3, 0.5, 0.6),
            Strategy.DIVERSE: replay(0.1, 0.2, 0.3, 0.35),
        }
    )
    needed = [result.words_needed.value for result in results.values()]
    assert needed == pytest.approx([1, 250 / 400, math.inf])
    assert results[Strategy.UNCERTAINTY].lead.value == pytest.approx(12.5)
