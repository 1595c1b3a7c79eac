import json
import subprocess
import sys

import pytest

from modeling.extractors.base import Example, Guess, Prediction
from modeling.labels import Answer, Labels, Status
from modeling.metrics import exact_match, f1, normalize, score_answer, score_predictions
from modeling.text import Span

TEXT = "one two three four five six"


def span(words):
    return Span(TEXT.index(words), TEXT.index(words) + len(words))


def answered(*golds):
    return Answer(Status.ANSWERED, tuple(map(span, golds)))


def guess(*spans):
    return Guess(tuple(map(span, spans)), 0.0, False)


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("The  State-of-the-Art\nparser.", "stateoftheart parser"),
        ("an anthem, a theory", "anthem theory"),
        ("“quoted” – kept", "“quoted” – kept"),
        ("t.h.e end", "end"),
    ],
)
def test_it_normalises_as_squad_does(given, expected):
    assert normalize(given) == expected


@pytest.mark.parametrize(
    ("predicted", "gold", "expected"),
    [
        ("fast parser", "the fast neural chart parser", 2 / 3),
        ("very very good", "very good good", 2 / 3),
        ("parser", "tagger", 0),
        ("the", "", 1),
        ("", "parser", 0),
        ("parser", "a", 0),
    ],
)
def test_f1_is_the_overlap_of_words_counting_repeats(predicted, gold, expected):
    assert f1(predicted, gold) == pytest.approx(expected)


def test_exact_match_ignores_case_but_not_order():
    assert exact_match("The fast Parser!", "fast parser") == 1
    assert exact_match("parser fast", "fast parser") == 0


def test_a_gold_answer_without_words_counts_only_when_it_is_alone():
    assert score_answer("", ["the", "parser"]) == (0, 0)
    assert score_answer("", ["the"]) == (1, 1)


def test_it_scores_the_first_span_against_the_best_gold_span():
    examples = [
        Example(TEXT, Labels(answers={"aim": answered("one", "five six"), "use": answered("two")})),
        Example(TEXT, Labels(answers={"aim": answered("one two three")})),
    ]
    predictions = [
        Prediction({}, {"aim": guess("five six"), "use": guess("four", "two")}),
        Prediction({}, {"aim": guess("one")}),
    ]
    scores = json.loads(json.dumps(score_predictions(examples, predictions)))
    assert (scores["f1"], scores["exact"], scores["answers"]) == pytest.approx((50, 100 / 3, 3))
    assert scores["questions"] == {
        "aim": {"f1": 75, "exact": 50, "answers": 2},
        "use": {"f1": 0, "exact": 0, "answers": 1},
    }


def test_only_answered_questions_are_scored():
    labels = Labels(answers={"aim": Answer(Status.NO_ANSWER), "use": Answer(Status.NONSENSICAL)})
    prediction = Prediction({"model": 0.9}, dict.fromkeys(("aim", "use", "other"), guess("one")))
    assert score_predictions([Example(TEXT, labels)], [prediction]) == {
        "f1": None,
        "exact": None,
        "answers": 0,
        "questions": {},
        "ticks": {"accuracy": None, "known": 0},
    }


def test_a_question_that_the_model_does_not_know_scores_zero():
    example = Example(TEXT, Labels(answers={"new": answered("one")}))
    assert score_predictions([example], [Prediction({}, {})])["f1"] == 0


def test_only_known_ticks_are_scored():
    example = Example(TEXT, Labels(ticks={"model": True, "dataset": False}))
    prediction = Prediction({"model": 0.5, "dataset": 0.7, "method": 0.9}, {})
    assert score_predictions([example], [prediction])["ticks"] == {"accuracy": 50, "known": 2}


def test_scoring_loads_no_torch(pytestconfig):
    check = "import sys, modeling.metrics; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], cwd=pytestconfig.rootpath).returncode == 0
