import shutil
from dataclasses import replace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoConfig, AutoTokenizer

from modeling.errors import InvalidInput
from modeling.extractors import transformer
from modeling.extractors.base import Example, ModelUnavailable, Options, no_progress
from modeling.extractors.documents import read_sentences
from modeling.extractors.quick import QuickLearner
from modeling.extractors.spans import mixing, tuning
from modeling.extractors.spans.pretrained import Cutter
from modeling.extractors.transformer import Transformer
from modeling.labels import Labels
from modeling.questionnaire import Question, Questionnaire
from tests.modeling.invented import (
    QUESTIONNAIRE,
    UNSEEN,
    UNSEEN_TEXTS,
    keeping,
    marked,
    paper,
    seeded,
)

PAPERS = [paper(number) for number in range(25)]


def train(kind, examples, questionnaire=QUESTIONNAIRE, progress=no_progress, **options):
    return kind.train(
        examples, questionnaire, seed=0, progress=progress, options=Options(**options)
    )


@pytest.fixture(scope="module")
def saved(tiny_encoder, tmp_path_factory):
    """Long and fast enough for an untrained network to learn by itself."""
    folder = tmp_path_factory.mktemp("models") / "transformer"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tuning, "EPOCHS", 25)
        patch.setattr(tuning, "NETWORK_RATE", 1e-2)
        patch.setattr(tuning, "PROJECTION_RATE", 1e-2)
        train(Transformer, PAPERS, encoder=tiny_encoder).save(folder)
    return folder


def right(model, key):
    pairs = zip(UNSEEN, model.predict(UNSEEN_TEXTS), strict=True)
    return sum(p.guesses[key].spans == example.labels.answers[key].spans for example, p in pairs)


def test_the_encoder_learns_without_the_rankers_help(saved, monkeypatch):
    monkeypatch.setattr(mixing, "RANKER_WITH_ENCODER", 0)
    assert right(Transformer.load(saved), "aim") >= 5


def test_a_refit_knows_what_only_its_base_learnt_and_can_be_moved_with_it(saved, tmp_path):
    shutil.copytree(saved, tmp_path / "old" / "base")
    results = [keeping(example, "result") for example in PAPERS]
    train(QuickLearner, results, base=tmp_path / "old" / "base").save(tmp_path / "old" / "refit")
    (tmp_path / "old").rename(tmp_path / "new")
    assert not (tmp_path / "new" / "refit" / "encoder").exists()
    assert right(QuickLearner.load(tmp_path / "new" / "refit"), "aim") >= 5
    assert right(train(QuickLearner, results), "aim") == 0


def test_a_refit_learns_a_question_that_came_after_its_base(saved):
    edited = replace(
        QUESTIONNAIRE, questions=(Question("gap", "What is unknown?"), *QUESTIONNAIRE.questions[:1])
    )

    def with_gap(example):
        gap = marked(example.text, example.text.split(".")[0])
        return Example(example.text, Labels(answers={"gap": gap}))

    model = train(QuickLearner, [with_gap(example) for example in PAPERS], edited, base=saved)
    [prediction] = model.predict(UNSEEN_TEXTS[:1])
    assert prediction.guesses["gap"].spans == with_gap(UNSEEN[0]).labels.answers["gap"].spans
    assert right(model, "aim") >= 5


def test_the_teacher_answers_what_people_have_not(tiny_encoder, tiny_reader):
    partly = [keeping(example, "aim") for example in PAPERS[:2]]
    plain = Questionnaire(QUESTIONNAIRE.questions[:2])
    options = {"encoder": tiny_encoder, "reader": tiny_reader, "unlabelled": [*UNSEEN_TEXTS, " "]}
    model = train(Transformer, partly, plain, **options)
    assert model.settings["answers_from_teacher"] == len(partly) + 2 * len(UNSEEN_TEXTS)
    assert not model.reader


def test_a_question_that_it_never_met_is_left_to_the_reader(tiny_encoder, tiny_reader, tmp_path):
    aims = [keeping(example, "aim") for example in PAPERS]
    train(Transformer, aims, encoder=tiny_encoder).save(tmp_path)
    assert not Transformer.load(tmp_path).predict(UNSEEN_TEXTS)[0].guesses["funder"].suggested
    assert train(QuickLearner, aims, base=tmp_path, reader=tiny_reader).for_reader == [
        1,
        2,
        3,
        4,
        5,
    ]


def test_it_stops_early_and_says_so_when_its_time_is_up(tiny_encoder, monkeypatch):
    monkeypatch.setattr(transformer, "SECONDS", 1e-9)
    assert train(Transformer, PAPERS, encoder=tiny_encoder).settings["epochs"] < 1


def test_progress_may_stop_the_tuning(tiny_encoder):
    def stop(share, step):
        if share > 0.5:
            raise InterruptedError(step)

    with pytest.raises(InterruptedError, match="Tuning"):
        train(Transformer, PAPERS, progress=stop, encoder=tiny_encoder)


def test_it_needs_answers(tiny_encoder):
    with pytest.raises(InvalidInput, match="needs answers"):
        train(Transformer, [], encoder=tiny_encoder)


def test_a_model_that_cannot_be_had_is_named_with_the_cause(tiny_encoder, tmp_path):
    with pytest.raises(ModelUnavailable, match=f"{tmp_path} cannot be loaded: .*config"):
        train(Transformer, PAPERS, encoder=str(tmp_path))
    shutil.copytree(
        tiny_encoder, tmp_path / "bare", ignore=shutil.ignore_patterns("tok*", "vocab*")
    )
    with pytest.raises(ModelUnavailable, match="no tokenizer"):
        train(Transformer, PAPERS, encoder=str(tmp_path / "bare"))
    with pytest.raises(ModelUnavailable, match="not been trained to answer questions"):
        train(QuickLearner, [], reader=tiny_encoder)


WORDS = st.sampled_from(["we", "propose", "xyzzy", "q", "7", ".", "plugh" * 9])


@seeded
@given(st.lists(WORDS, min_size=1, max_size=150), st.integers(1, 90))
def test_windows_fit_and_find_every_word(tiny_encoder, words, prompt_words):
    tokenizer = AutoTokenizer.from_pretrained(tiny_encoder)
    text = " ".join(words)
    cutter = Cutter(tokenizer, AutoConfig.from_pretrained(tiny_encoder))
    windows = cutter.cut("we " * prompt_words, text, read_sentences(text))
    assert max(len(window["input_ids"]) for window in windows.inputs) <= 64
    pieces = torch.tensor([piece for window in windows.inputs for piece in window["input_ids"]])
    alone = tokenizer(words, add_special_tokens=False)["input_ids"]
    assert pieces[windows.first].tolist() == [own[0] for own in alone]
    assert pieces[windows.last].tolist() == [own[-1] for own in alone]


def test_a_real_reader_answers_a_managers_own_questions_with_no_answers():
    own = Questionnaire(
        (Question("who", "Who took part?"), Question("time", "How long did it last?"))
    )
    try:
        model = train(
            QuickLearner, [], own, reader="distilbert/distilbert-base-cased-distilled-squad"
        )
    except ModelUnavailable as error:
        pytest.skip(str(error))
    text = "Sleep is good for memory. " * 120 + (
        "Forty nurses from two hospitals took part in the trial. It lasted six weeks."
    )
    guesses = model.predict([text])[0].guesses
    assert "nurses" in guesses["who"].spans[0].of(text)
    assert "six weeks" in guesses["time"].spans[0].of(text)
    assert guesses["time"].suggested
