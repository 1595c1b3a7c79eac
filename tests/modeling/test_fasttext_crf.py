from concurrent.futures import ThreadPoolExecutor
from itertools import product

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from torchcrf import CRF

from modeling.extractors import extractor_class
from modeling.extractors.base import Example, no_progress
from modeling.extractors.documents import (
    MAX_SENTENCE_WORDS,
    read_sentences,
)
from modeling.extractors.fasttext_crf import FastTextCrf
from modeling.extractors.fasttext_crf.decoding import best_runs, span_scores
from modeling.extractors.fasttext_crf.sorter import SentenceSorter, sentence_labels
from modeling.extractors.fasttext_crf.tagger import Tag, runs_to_tags, tags_to_runs
from modeling.labels import Labels
from modeling.text import tokenize
from tests.modeling.invented import (
    QUESTIONNAIRE,
    UNSEEN_TEXTS,
    labelled,
    marked,
    paper,
    seeded,
)


def train(examples, questionnaire=QUESTIONNAIRE, seed=0, progress=no_progress):
    return FastTextCrf.train(examples, questionnaire, seed=seed, progress=progress)


@pytest.fixture(scope="module")
def model():
    return train([paper(number) for number in range(25)])


def test_it_is_listed_under_the_papers_name():
    assert extractor_class("fasttext-crf") is FastTextCrf


def test_a_sentence_is_others_only_when_no_unknown_answer_could_be_in_it():
    purpose, methods, experiments, others = [0], [1], [2], [3]
    complete = paper(0)
    without_ticks = Example(complete.text, Labels(answers=complete.labels.answers))
    rest = [purpose, methods, experiments, experiments]
    assert sentence_labels(labelled(complete), QUESTIONNAIRE) == [others, *rest]
    assert sentence_labels(labelled(without_ticks), QUESTIONNAIRE) == [[], *rest]


def test_the_seed_decides_the_model_even_when_trainings_share_a_process():
    examples = [paper(number) for number in range(3)]
    with ThreadPoolExecutor(3) as pool:
        models = pool.map(lambda seed: train(examples, seed=seed), [1, 1, 2])
    first, again, other = (model.predict(UNSEEN_TEXTS) for model in models)
    assert first == again != other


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
