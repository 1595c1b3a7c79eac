"""What every extractor must do."""

from concurrent.futures import ThreadPoolExecutor
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from modeling.extractors import EXTRACTORS, extractor_class
from modeling.extractors.base import Example, Options, no_progress
from modeling.labels import Labels
from modeling.questionnaire import Question, Questionnaire
from modeling.text import tokenize
from tests.modeling.invented import (
    NO_ANSWER,
    QUESTIONNAIRE,
    UNSEEN,
    UNSEEN_TEXTS,
    keeping,
    marked,
    paper,
    seeded,
)


@pytest.fixture(scope="module", params=EXTRACTORS)
def train(request, tiny_encoder):
    def train(examples, questionnaire=QUESTIONNAIRE, progress=no_progress):
        return extractor_class(request.param).train(
            examples, questionnaire, seed=0, progress=progress, options=Options(tiny_encoder)
        )

    return train


@pytest.fixture(scope="module")
def model(train):
    return train([paper(number) for number in range(25)])


def test_a_question_that_papers_do_not_answer_is_guessed_but_not_suggested(model):
    guess = model.predict(UNSEEN_TEXTS)[0].guesses["funder"]
    assert (len(guess.spans), guess.suggested) == (1, False)
    assert guess.confidence < 0.1


@pytest.mark.parametrize("key", ["aim", "model", "model_basis", "dataset", "result"])
def test_25_papers_teach_it_single_overlapping_and_repeated_answers(model, key):
    asked = [example for example in UNSEEN if key in example.labels.answers]
    guesses = [each.guesses[key] for each in model.predict([example.text for example in asked])]
    assert [(tuple(sorted(guess.spans)), guess.suggested) for guess in guesses] == [
        (example.labels.answers[key].spans, True) for example in asked
    ]


def test_it_predicts_the_ticks(model):
    for example, prediction in zip(UNSEEN, model.predict(UNSEEN_TEXTS), strict=True):
        assert {kind: p >= 0.5 for kind, p in prediction.ticks.items()} == example.labels.ticks


def test_an_unknown_answer_is_not_a_no(train):
    known = [keeping(paper(number), "aim") for number in range(5)]
    others = [keeping(paper(number), "result") for number in range(5, 25)]
    refusals = [
        Example(other.text, Labels(answers=other.labels.answers | {"aim": NO_ANSWER}))
        for other in others
    ]
    with_unknown = train(known + others).predict(UNSEEN_TEXTS)
    with_no = train(known + refusals).predict(UNSEEN_TEXTS)
    assert all(prediction.guesses["aim"].suggested for prediction in with_unknown)
    assert not any(prediction.guesses["aim"].suggested for prediction in with_no)


def test_it_tags_several_spans_in_one_sentence_without_any_ticks(train):
    questionnaire = Questionnaire((Question("who", "Who took part?", max_spans=50),))

    def trial(number):
        groups = f"{number + 10} women", f"{number + 50} children"
        text = f"Sleep matters. We enrolled {groups[0]} and then {groups[1]} at home. All slept."
        return Example(text, Labels(answers={"who": marked(text, *groups)}))

    [prediction] = train([trial(n) for n in range(25)], questionnaire).predict([trial(30).text])
    assert tuple(sorted(prediction.guesses["who"].spans)) == trial(30).labels.answers["who"].spans
    assert prediction.ticks == {}


def test_a_saved_model_is_small_holds_no_pickle_and_predicts_the_same(model, tmp_path):
    model.save(tmp_path)
    assert type(model).load(tmp_path).predict(UNSEEN_TEXTS) == model.predict(UNSEEN_TEXTS)
    assert sum(path.stat().st_size for path in tmp_path.rglob("*")) < 10_000_000
    kinds = {path.suffix for path in tmp_path.rglob("*") if path.is_file()}
    assert kinds <= {".json", ".safetensors", ".fasttext"}


def test_threads_may_predict_at_once(model):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model.predict, [UNSEEN_TEXTS] * 8))
    assert results == [model.predict(UNSEEN_TEXTS)] * 8


def test_progress_rises_to_one(train):
    shares = []
    train([paper(0), paper(1)], progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


PIECES = [*paper(0).text.split(), ". ", " ", "\n\n", "😀", "e\u0301", "字", "__label__0"]


@seeded
@given(st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=60).map(" ".join))
def test_every_guess_lies_on_token_edges(model, text):
    tokens = tokenize(text)
    [prediction] = model.predict([text])
    for question in QUESTIONNAIRE.questions:
        guess = prediction.guesses[question.key]
        assert bool(guess.spans) == bool(tokens)
        assert len(guess.spans) <= question.max_spans
        assert 0 <= guess.confidence <= 1
        assert all(span.start < span.end for span in guess.spans)
        assert {span.start for span in guess.spans} <= {token.start for token in tokens}
        assert {span.end for span in guess.spans} <= {token.end for token in tokens}
        assert len({*guess.spans, *guess.alternatives}) == len(guess.spans + guess.alternatives)
        assert 0 <= guess.uncertainty <= 1
        assert not any(one.overlaps(other) for one, other in combinations(guess.spans, 2))


def test_it_finds_an_answer_at_the_end_of_20000_characters(model):
    text = "Nothing of note here. " * 900 + UNSEEN[0].text
    [prediction] = model.predict([text])
    [expected] = UNSEEN[0].labels.answers["model"].spans
    assert prediction.guesses["model"].spans[0].of(text) == expected.of(UNSEEN[0].text)


@pytest.mark.parametrize(
    "examples",
    [
        [paper(0)],
        [keeping(paper(0), "funder")],
        [Example(paper(0).text, Labels({"model": True})), keeping(paper(1), "aim")],
        [Example("Hi", Labels(answers={"aim": marked("Hi", "Hi")})), Example(" ", Labels())],
    ],
    ids=["one paper", "only no_answer", "only a tick", "one word"],
)
def test_it_trains_saves_and_guesses_on_next_to_nothing(train, examples, tmp_path):
    model = train(examples)
    model.save(tmp_path)
    [prediction] = type(model).load(tmp_path).predict(UNSEEN_TEXTS[:1])
    assert list(prediction.guesses) == list(QUESTIONNAIRE.by_key)
    assert all(guess.spans and 0 <= guess.confidence <= 1 for guess in prediction.guesses.values())
    assert not prediction.guesses["dataset"].suggested
