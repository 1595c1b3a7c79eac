import pytest

from modeling.checking import question_scores, recent_gold_score
from modeling.decoys import without_answers
from modeling.extractors.base import Guess, Prediction
from modeling.labels import Labels
from modeling.parsing import parse_submission
from modeling.questionnaire import paperqa_questionnaire
from tests.samples import TEXT, submission

QUESTIONNAIRE = paperqa_questionnaire()


def labels(*proposes, **quotes):
    return parse_submission(submission(proposes, **quotes), TEXT, QUESTIONNAIRE)


@pytest.mark.parametrize(
    ("given", "expected", "scores"),
    [
        (labels(), labels(problem="Parsers"), {"problem": 0}),
        (labels(problem="Parsers fail on"), labels(problem="Parsers"), {"problem": 0.5}),
        (labels(), labels("model", model="Lark"), {"model": 0}),
        (labels("model", model="Lark"), labels(), {"model": 0}),
        (labels(result="fast"), labels(problem="Parsers").part("problem"), {"problem": 0}),
        (labels(), labels().part("problem"), {"problem": 1}),
        (labels(problem="Parsers"), Labels(), {}),
    ],
)
def test_empty_answers_earn_nothing_and_unknown_ones_cost_nothing(given, expected, scores):
    assert question_scores(TEXT, given, expected, QUESTIONNAIRE) == scores


def test_a_good_start_does_not_excuse_what_follows():
    assert recent_gold_score([1.0] * 50 + [0.0] * 8, 0, 5) == pytest.approx(0.2)


def test_a_model_with_nothing_but_the_answer_suggests_another_sentence():
    known = labels(problem="Parsers fail")
    guess = Guess(known.answers["problem"].spans, 0.9, True)
    hidden = without_answers(Prediction({}, {"problem": guess}), TEXT, known).guesses["problem"]
    assert [span.of(TEXT) for span in hidden.spans] == [
        "We propose Lark, a model with sparse attention."
    ]
