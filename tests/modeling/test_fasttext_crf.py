from concurrent.futures import ThreadPoolExecutor
from itertools import combinations, product
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torchcrf import CRF

from modeling.extractors import extractor_class
from modeling.extractors.base import Example
from modeling.extractors.documents import (
    MAX_SENTENCE_WORDS,
    LabelledPaper,
    read_sentences,
)
from modeling.extractors.fasttext_crf import FastTextCrf
from modeling.extractors.fasttext_crf.decoding import best_runs, span_scores
from modeling.extractors.fasttext_crf.sorter import SentenceSorter, sentence_labels
from modeling.extractors.fasttext_crf.tagger import Tag, runs_to_tags, tags_to_runs
from modeling.extractors.ticks import TickModel
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import Question, Questionnaire
from modeling.text import Span, tokenize

QUESTIONNAIRE = Questionnaire(
    (
        Question("aim", "What is the aim?", "purpose"),
        Question("funder", "Who paid?", "purpose"),
        Question("model", "What model?", "methods", when="model"),
        Question("model_basis", "What is the model based on?", "methods", when="model"),
        Question("dataset", "What dataset?", "methods", when="dataset"),
        Question("result", "What was found?", "experiments", max_spans=3),
    ),
    ("model", "dataset"),
)
NO_ANSWER = Answer(Status.NO_ANSWER)
seeded = settings(derandomize=True, deadline=None, database=None)


def marked(text, *quotes):
    starts = [text.index(quote) for quote in quotes]
    spans = [Span(at, at + len(quote)) for at, quote in zip(starts, quotes, strict=True)]
    return Answer(Status.ANSWERED, tuple(spans))


def paper(number):
    """A fully answered abstract. Even numbers propose a model and odd ones a dataset."""
    random = Random(number)

    def phrase():
        words = ["".join(random.choices("bdfgklmnpruvz", k=5)) for _ in range(random.randint(1, 3))]
        return " ".join(words)

    aim, basis = f"to read {phrase()}", phrase()
    results = [f"errors fall on {phrase()}", f"speed rises on {phrase()}"]
    kind = QUESTIONNAIRE.proposal_types[number % 2]
    proposal = f"a model based on {basis}" if kind == "model" else f"a dataset of {basis}"
    text = (
        f"Little is known of {phrase()}. Our aim is {aim}, as others have tried. "
        f"We propose {proposal}. Tests show that {results[0]}. We also find that {results[1]}."
    )
    answers = {
        "aim": marked(text, aim),
        "funder": NO_ANSWER,
        kind: marked(text, proposal),
        "result": marked(text, *results),
    }
    if kind == "model":
        answers["model_basis"] = marked(text, basis)
    ticks = {each: each == kind for each in QUESTIONNAIRE.proposal_types}
    return Example(text, Labels(ticks, answers))


def keeping(example, *keys):
    return Example(example.text, Labels(answers={key: example.labels.answers[key] for key in keys}))


def ignore(share, step):
    pass


def train(examples, questionnaire=QUESTIONNAIRE, seed=0, progress=ignore):
    return FastTextCrf.train(examples, questionnaire, seed=seed, progress=progress)


def labelled(example):
    return LabelledPaper.from_example(example, QUESTIONNAIRE)


UNSEEN = [paper(number) for number in range(100, 106)]
UNSEEN_TEXTS = [example.text for example in UNSEEN]


@pytest.fixture(scope="module")
def model():
    return train([paper(number) for number in range(25)])


def test_it_is_listed_under_the_papers_name():
    assert extractor_class("fasttext-crf") is FastTextCrf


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


def test_a_question_that_never_had_an_answer_is_guessed_but_not_suggested(model):
    guess = model.predict(UNSEEN_TEXTS)[0].guesses["funder"]
    assert (len(guess.spans), guess.confidence, guess.suggested) == (1, 0, False)


def test_an_unknown_answer_is_not_a_no():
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


def test_a_sentence_is_others_only_when_no_unknown_answer_could_be_in_it():
    purpose, methods, experiments, others = [0], [1], [2], [3]
    complete = paper(0)
    without_ticks = Example(complete.text, Labels(answers=complete.labels.answers))
    rest = [purpose, methods, experiments, experiments]
    assert sentence_labels(labelled(complete), QUESTIONNAIRE) == [others, *rest]
    assert sentence_labels(labelled(without_ticks), QUESTIONNAIRE) == [[], *rest]


def test_it_tags_several_spans_in_one_sentence_without_any_ticks():
    questionnaire = Questionnaire((Question("who", "Who took part?", max_spans=50),))

    def trial(number):
        groups = f"{number + 10} women", f"{number + 50} children"
        text = f"Sleep matters. We enrolled {groups[0]} and then {groups[1]} at home. All slept."
        return Example(text, Labels(answers={"who": marked(text, *groups)}))

    [prediction] = train([trial(n) for n in range(25)], questionnaire).predict([trial(30).text])
    assert tuple(sorted(prediction.guesses["who"].spans)) == trial(30).labels.answers["who"].spans
    assert prediction.ticks == {}


def ticks_learnt_from(ticks, kinds=QUESTIONNAIRE.proposal_types):
    """What is ticked on the unseen papers after training on one paper for each of `ticks`."""
    papers = [labelled(Example(paper(n).text, Labels(own))) for n, own in enumerate(ticks)]
    model = TickModel.fit(papers, kinds, ignore)
    chances = [model.probabilities(read_sentences(text)) for text in UNSEEN_TEXTS]
    return [[kind for kind in kinds if own[kind] >= 0.5] for own in chances]


def test_ticks_that_are_only_ever_yes_teach_it_which_type_and_not_to_tick_all():
    learnt = ticks_learnt_from([{"model": True}, {"dataset": True}] * 10)
    assert learnt == [example.labels.proposes for example in UNSEEN]


def test_it_ticks_several_types_or_none_once_it_has_seen_empty_boxes():
    both, neither = {"model": True, "dataset": True}, {"model": False, "dataset": False}
    assert ticks_learnt_from([both, neither] * 20) == [["model", "dataset"], []] * 3


def test_it_ticks_nothing_without_evidence():
    assert ticks_learnt_from([]) == [[]] * 6
    assert ticks_learnt_from([{"model": True}] * 10, kinds=["model"]) == [[]] * 6


@pytest.mark.parametrize(
    "examples",
    [
        [paper(0)],
        [keeping(paper(0), "funder")],
        [Example(paper(0).text, Labels({"model": True}))],
        [Example("Hi", Labels(answers={"aim": marked("Hi", "Hi")})), Example(" ", Labels())],
    ],
    ids=["one paper", "only no_answer", "only a tick", "one word"],
)
def test_it_trains_saves_and_guesses_on_next_to_nothing(examples, tmp_path):
    train(examples).save(tmp_path)
    [prediction] = FastTextCrf.load(tmp_path).predict(UNSEEN_TEXTS[:1])
    assert list(prediction.guesses) == list(QUESTIONNAIRE.by_key)
    assert all(guess.spans and 0 <= guess.confidence <= 1 for guess in prediction.guesses.values())
    assert not prediction.guesses["dataset"].suggested


def test_a_saved_model_is_small_and_predicts_the_same(model, tmp_path):
    model.save(tmp_path)
    assert FastTextCrf.load(tmp_path).predict(UNSEEN_TEXTS) == model.predict(UNSEEN_TEXTS)
    assert sum(path.stat().st_size for path in tmp_path.iterdir()) < 10_000_000


def test_the_seed_decides_the_model_even_when_trainings_share_a_process():
    examples = [paper(number) for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        models = pool.map(lambda seed: train(examples, seed=seed), [1, 1, 2])
    first, again, other = (model.predict(UNSEEN_TEXTS) for model in models)
    assert first == again != other


def test_threads_may_predict_at_once(model):
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(model.predict, [UNSEEN_TEXTS] * 8))
    assert results == [model.predict(UNSEEN_TEXTS)] * 8


def test_progress_rises_to_one():
    shares = []
    train([paper(0), paper(1)], progress=lambda share, step: shares.append(share))
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


def test_progress_may_stop_the_training():
    def stop_halfway(share, step):
        if share > 0.5:
            raise InterruptedError(step)

    with pytest.raises(InterruptedError, match="Tagging"):
        train([paper(0)], progress=stop_halfway)


def test_text_cannot_pass_for_a_fasttext_label():
    hostile = read_sentences("Red __label__1 rose\n__label__2 and \0__label__x </s> here.")
    plain = read_sentences("Blue sky there.")
    sorter = SentenceSorter.train([hostile, plain] * 20, [[[0]], [[1]]] * 20, classes=3, seed=0)
    assert sorter.probabilities(hostile)[0].tolist() == pytest.approx([1, 0, 0], abs=0.1)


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
        assert not any(one.overlaps(other) for one, other in combinations(guess.spans, 2))


def test_it_finds_an_answer_at_the_end_of_20000_characters(model):
    text = "Nothing of note here. " * 900 + UNSEEN[0].text
    [prediction] = model.predict([text])
    [expected] = UNSEEN[0].labels.answers["model"].spans
    assert prediction.guesses["model"].spans[0].of(text) == expected.of(UNSEEN[0].text)


def test_an_endless_sentence_is_cut_up_and_loses_no_word():
    text = "on and " * 2800
    sentences = read_sentences(text)
    assert max(len(sentence.words) for sentence in sentences) <= MAX_SENTENCE_WORDS
    assert [token for sentence in sentences for token in sentence.tokens] == tokenize(text)


@pytest.mark.parametrize(
    ("quotes", "expected"),
    [
        (["wo thr"], {0: [range(1, 3)]}),
        (["two three four. Five six seven"], {0: [range(1, 5)], 1: [range(3)]}),
        ([". Five six seven"], {1: [range(3)]}),
        (["two three", "One two", "four"], {0: [range(3), range(3, 4)]}),
    ],
    ids=["cut mid-word", "two sentences", "stray full stop", "overlapping"],
)
def test_spans_become_runs_of_whole_words(quotes, expected):
    text = "One two three four. Five six seven eight."
    assert labelled(Example(text, Labels(answers={"aim": marked(text, *quotes)}))).answers == {
        0: expected
    }


@seeded
@given(st.lists(st.tuples(st.integers(0, 2), st.integers(1, 4)), min_size=1), st.integers(0, 2))
def test_runs_survive_the_trip_through_tags(gaps_and_lengths, tail):
    runs, end = [], 0
    for gap, length in gaps_and_lengths:
        runs.append(range(end + gap, end := end + gap + length))
    tags = runs_to_tags(runs, end + tail)
    assert (tags_to_runs(tags), len(tags)) == (runs, end + tail)


def test_span_scores_agree_with_the_crf_itself():
    generator = torch.Generator().manual_seed(0)
    crf = CRF(len(Tag), batch_first=True).requires_grad_(False)
    for weights in crf.parameters():
        weights.normal_(generator=generator)
    emissions = torch.randn(1, 8, len(Tag), generator=generator)
    emissions[..., [Tag.BEFORE, Tag.AFTER]] = 0
    scores = span_scores(crf, emissions, torch.tensor([6]))[0]
    cells = [(first, last) for first, last in product(range(6), repeat=2) if first <= last]
    tags = torch.tensor([runs_to_tags([range(first, last + 1)], 6) for first, last in cells])
    expected = crf(emissions[:, :6].expand(len(cells), -1, -1), tags, tags >= 0, reduction="none")
    assert list(map(tuple, scores.isfinite().nonzero().tolist())) == cells
    torch.testing.assert_close(scores[scores.isfinite()].log_softmax(0), expected.log_softmax(0))


def test_it_prefers_the_span_that_covers_its_rivals_to_the_likeliest():
    crf = CRF(len(Tag), batch_first=True).requires_grad_(False)
    for weights in crf.parameters():
        weights.zero_()
    emissions = torch.full((1, 6, len(Tag)), -20.0)
    emissions[..., [Tag.BEFORE, Tag.INSIDE, Tag.AFTER]] = 0
    emissions[0, 0, Tag.FIRST] = 0
    emissions[0, [1, 4, 5], Tag.LAST] = torch.tensor([0.4, 0.3, 0.3]).log()
    runs, expected = best_runs(crf, emissions, read_sentences("a b c d e f"), torch.tensor([0]))
    assert runs == [range(5)]
    assert expected.item() == pytest.approx(0.4 * 4 / 7 + 0.3 + 0.3 * 10 / 11, abs=1e-3)
