import json

import numpy as np
import pytest
from sklearn import metrics

from modeling.acceptance.base import Forecast
from modeling.acceptance.metrics import Evaluation, auc_gain, evaluate


def forecasts(chances):
    return [Forecast(chance, chance >= 0.5, -round(chance * 100)) for chance in chances]


def test_the_figures_agree_with_scikit_learn():
    generator = np.random.default_rng(0)
    chances = generator.random(500).round(1)  # With many ties.
    labels = generator.random(500) < chances
    found = evaluate(labels, forecasts(chances.tolist()))
    for estimate, expected in [
        (found.auc, metrics.roc_auc_score(labels, chances)),
        (found.length_auc, metrics.roc_auc_score(labels, -chances)),
        (found.accuracy, metrics.accuracy_score(labels, chances >= 0.5)),
        (found.macro_f1, metrics.f1_score(labels, chances >= 0.5, average="macro")),
        (found.brier, metrics.brier_score_loss(labels, chances)),
    ]:
        assert estimate.low < estimate.value == pytest.approx(expected)
        assert estimate.value < estimate.high < estimate.low + 0.1
    assert found.calibration_error.value < 0.05
    assert Evaluation.from_json(json.loads(json.dumps(found.to_json()))) == found


def test_overconfidence_shows_as_calibration_error():
    found = evaluate([True, False] * 10, forecasts([0.9] * 20))
    assert found.calibration_error.value == pytest.approx(0.4)
    assert not found.beats_chance


def test_a_few_lucky_papers_have_not_beaten_chance():
    assert not evaluate([True, False] * 3, forecasts([0.9, 0.1] * 3)).beats_chance
    assert evaluate([True, False] * 10, forecasts([0.9, 0.1] * 10)).beats_chance
    assert evaluate([True] * 10, forecasts([0.9] * 10)) is None


def test_a_gain_is_paired():
    labels, scores = [True, False] * 10, np.random.default_rng(0).random(20)
    assert auc_gain(labels, scores, scores * 2) == (0, 0, 0)
    assert auc_gain(labels, labels, scores).low > 0
