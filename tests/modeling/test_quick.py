from dataclasses import replace
from random import Random
from statistics import fmean

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.extractors.base import Example, Options, no_progress
from modeling.extractors.documents import LabelledPaper, read_sentences
from modeling.extractors.quick import QuickLearner
from modeling.extractors.sharing import families
from modeling.extractors.spans import fitting
from modeling.extractors.spans.primer import primer_examples, primer_for
from modeling.extractors.spans.scores import Candidates, SpanHead, presence_loss
from modeling.extractors.spans.targets import Targets
from modeling.labels import Labels
from modeling.metrics import overlap
from modeling.questionnaire import Question, Questionnaire, paperqa_questionnaire
from tests.modeling.invented import (
    QUESTIONNAIRE,
    UNSEEN,
    UNSEEN_TEXTS,
    marked,
    paper,
    seeded,
)

ABSTRACT = (
    "Tide tables matter to every harbour. However, existing forecasts ignore the wind. In this"
    " paper, we propose a novel framework for forecasting tides. Experiments on two coasts show"
    " that it outperforms the state of the art."
)


def train(examples, questionnaire=QUESTIONNAIRE, **options):
    return QuickLearner.train(
        examples, questionnaire, seed=0, progress=no_progress, options=Options(**options)
    )


def test_the_paperqa_questions_have_suggestions_with_no_answers_and_no_download():
    [prediction] = train([], paperqa_questionnaire()).predict([ABSTRACT])
    assert prediction.to_json(ABSTRACT)["proposes"] == ["framework"]
    for key, words in {"problem": "ignore the wind", "framework": "a novel framework"}.items():
        assert prediction.guesses[key].suggested
        assert words in prediction.guesses[key].spans[0].of(ABSTRACT)


def test_the_primer_keeps_out_of_a_question_that_only_shares_a_key():
    assert primer_for(Questionnaire((Question("result", "Which team won the match?"),))) == []


def test_each_quote_of_the_primer_has_one_place():
    for example in primer_examples():
        spans = [span for answer in example.labels.answers.values() for span in answer.spans]
        assert {example.text.count(span.of(example.text)) for span in spans} == {1}


def test_without_answers_primer_or_reader_it_suggests_nothing():
    [prediction] = train([]).predict(UNSEEN_TEXTS[:1])
    assert all(guess.spans and not guess.suggested for guess in prediction.guesses.values())


def test_the_newest_answers_are_learnt_however_many_came_before(monkeypatch):
    monkeypatch.setattr(fitting, "MAX_WORK", 2400)
    older = [
        Example(paper(n).text, Labels(answers={"aim": paper(n).labels.answers["aim"]}))
        for n in range(300)
    ]
    model = train([*older, *(paper(n) for n in range(300, 308))])
    assert model.settings["papers"] < 12
    guess = model.predict(UNSEEN_TEXTS)[0].guesses["model"]
    assert guess.spans == UNSEEN[0].labels.answers["model"].spans


def either_result(number):
    """People mark the first result seven times in ten, and nothing in the text says when."""
    example = paper(number)
    first, second = (span.of(example.text) for span in example.labels.answers["result"].spans)
    chosen = first if Random(-number).random() < 0.7 else second
    return Example(example.text, Labels(answers={"aim": marked(example.text, chosen)}))


@pytest.fixture(scope="module")
def coin_tossing():
    unseen = [either_result(number) for number in range(1000, 1200)]
    model = train([either_result(number) for number in range(1, 200)])
    return unseen, [each.guesses["aim"] for each in model.predict([e.text for e in unseen])]


def test_confidence_is_the_f1_that_suggestions_turn_out_to_have(coin_tossing):
    real = fmean(
        overlap(example.text, guess.spans, example.labels.answers["aim"].spans)
        for example, guess in zip(*coin_tossing, strict=True)
    )
    assert 0.6 < real < 0.8
    assert fmean(guess.confidence for guess in coin_tossing[1]) == pytest.approx(real, abs=0.1)


def test_the_next_best_span_is_the_real_rival(coin_tossing):
    found = [
        example.labels.answers["aim"].spans[0] in (*guess.spans, guess.alternatives[0])
        for example, guess in zip(*coin_tossing, strict=True)
    ]
    assert fmean(found) > 0.95


def test_it_says_when_a_paper_has_no_answer():
    def funded(number):
        example = paper(number)
        if number % 2:
            return example
        text = f"{example.text} The work was paid for by fund {number}."
        return Example(text, Labels(answers={"funder": marked(text, f"fund {number}")}))

    model = train([funded(number) for number in range(30)])
    paid, unpaid = (p.guesses["funder"] for p in model.predict([funded(40).text, funded(41).text]))
    assert (paid.suggested, unpaid.suggested) == (True, False)
    assert paid.no_answer < 0.5 < unpaid.no_answer


def test_the_reader_is_only_asked_while_answers_are_few(tiny_reader):
    assert train([paper(n) for n in range(5)], reader=tiny_reader).reader
    without_funder = replace(QUESTIONNAIRE, questions=QUESTIONNAIRE.questions[2:])
    many = [paper(n) for n in range(80)]
    assert not train(many, without_funder, reader=tiny_reader).reader
    grown = replace(without_funder, questions=(*without_funder.questions, Question("new", "Why?")))
    assert train(many, grown, reader=tiny_reader).for_reader == [4]


@settings(seeded, max_examples=25)
@given(st.lists(st.integers(1, 70), min_size=1, max_size=4), st.integers(0, 1000))
def test_the_fast_loss_agrees_with_listing_every_span(sizes, seed):
    random, generator = Random(seed), torch.Generator().manual_seed(seed)
    sentences = [read_sentences("word " * size)[0] for size in sizes]
    where = random.randrange(len(sizes))
    first = random.randrange(sizes[where])
    answers = {0: {}, 1: {where: [range(first, random.randint(first + 1, sizes[where]))]}}
    head = SpanHead(2).requires_grad_(False)
    head.length_weights.normal_(generator=generator)
    scores = torch.randn(3, sum(sizes), 2, generator=generator)

    candidates = Candidates.of(sentences)
    belief = head.belief(scores, candidates)
    listed = presence_loss(belief.log_count, belief.answered, torch.tensor([0.0, 1.0])).sum()
    listed -= belief.spans[1] @ candidates.among(sentences, answers[1])
    targets = Targets([LabelledPaper("", sentences, {}, answers)], [1.0])
    fast = head.loss(scores[:, targets.word_of_cell, targets.question_of_cell], targets)
    assert float(fast) == pytest.approx(float(listed), rel=1e-3, abs=1e-3)


def test_siblings_are_worded_alike_under_different_ticks_in_any_order():
    paperqa = paperqa_questionnaire()
    assert families(paperqa)[2:15] == (2, 3, 4) * 4 + (2,)
    assert len(set(families(replace(paperqa, questions=paperqa.questions[::-1])))) == 8
    dose = Question("dose", "What dose was given?", when="drug")
    organ = Question("organ", "Which organ was operated on?", when="surgery")
    assert families(Questionnaire((dose, organ), ("drug", "surgery"))) == (0, 1)
