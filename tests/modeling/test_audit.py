import numpy as np
import pytest
from scipy.stats import binomtest

from modeling.audit import Stratum, mean_error_left

MANY = 10**9


@pytest.mark.parametrize("wrong", [0, 7, 50])
@pytest.mark.parametrize("answers", [1, 8])
def test_it_is_the_exact_binomial_interval_over_papers(wrong, answers):
    errors = [[float(paper < wrong)] * answers for paper in range(50)]
    exact = binomtest(wrong, 50).proportion_ci()
    expected = (wrong / 50, exact.low, exact.high)
    assert mean_error_left([Stratum(errors, MANY)]) == pytest.approx(expected, abs=1e-5)


def test_batches_weigh_by_what_they_have_left_and_each_needs_its_audit():
    good, bad = [[0.0]] * 20, [[1.0]] * 100
    assert mean_error_left([Stratum(good, 900), Stratum(bad, 100)]).value == pytest.approx(0.1)
    assert mean_error_left([Stratum(good, 900), Stratum(bad[:19], 100)]) is None
    assert mean_error_left([Stratum(good, 900), Stratum(bad[:19], 0)]).value == 0


@pytest.mark.parametrize("papers", [70, 1000])
@pytest.mark.parametrize(("wholly_wrong", "stray"), [(0.02, 0.01), (0.3, 0)])
def test_in_a_simulation_it_holds_the_error_left_19_times_in_20(papers, wholly_wrong, stray):
    random, held = np.random.default_rng(0), 0
    for _ in range(300):
        errors = (random.random((papers, 1)) < wholly_wrong) | (random.random((papers, 8)) < stray)
        _, low, high = mean_error_left([Stratum(errors[:50].tolist(), errors[50:].size)])
        held += low <= errors[50:].mean() <= high
    assert held >= 0.95 * 300
