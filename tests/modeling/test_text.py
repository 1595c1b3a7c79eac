import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.text import Span, split_sentences, tokenize, tokens_within, trim

PIECES = [
    "We",
    "parse",
    "91.2",
    ". ",
    "? ",
    " ",
    "\n\n",
    "\r\n",
    "😀",
    "𝒳",
    "e\u0301",
    "字",
    "。",
    "(",
]
texts = st.lists(st.sampled_from(PIECES) | st.characters(codec="utf-8"), max_size=40).map("".join)
seeded = settings(derandomize=True, deadline=None, database=None)


@st.composite
def texts_with_a_span(draw):
    text = draw(texts.filter(bool))
    start = draw(st.integers(0, len(text) - 1))
    return text, Span(start, draw(st.integers(start + 1, len(text))))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("BERT-based (91.2%)", ["BERT", "-", "based", "(", "91.2", "%", ")"]),
        ("Nesterov’s 1,000 'runs'.", ["Nesterov’s", "1,000", "'", "runs", "'", "."]),
        ("cafe\u0301 👩\u200d🔬", ["cafe\u0301", "👩\u200d🔬"]),
        ("深度BERT模型", ["深", "度", "BERT", "模", "型"]),
        (" \n\u00a0", []),
    ],
)
def test_tokens_are_words_numbers_and_single_marks(text, expected):
    assert [token.of(text) for token in tokenize(text)] == expected


@seeded
@given(texts)
def test_tokens_come_in_order_and_leave_out_only_white_space(text):
    end = 0
    for token in tokenize(text):
        assert end <= token.start < token.end <= len(text)
        assert not text[end : token.start].strip()
        end = token.end
    assert not text[end:].strip()


@seeded
@given(texts)
def test_every_token_is_in_exactly_one_sentence(text):
    tokens = tokenize(text)
    sentences = split_sentences(text, tokens)
    assert all(sentences)
    assert [index for sentence in sentences for index in sentence] == list(range(len(tokens)))


@pytest.mark.parametrize(
    "sentences",
    [
        ["😀😀😀 Café 𝒳 is good.", "Next one.", "Last one."],
        ["We follow Lee et al. and gain 3.5 points, e.g. on MNIST.", "It is fast."],
    ],
)
def test_sentences_end_where_a_reader_would_end_them(sentences):
    text = " ".join(sentences)
    tokens = tokenize(text)
    found = split_sentences(text, tokens)
    assert [text[tokens[each[0]].start : tokens[each[-1]].end] for each in found] == sentences


@seeded
@given(texts_with_a_span())
def test_a_span_takes_exactly_the_tokens_that_it_touches(case):
    text, span = case
    tokens = tokenize(text)
    touched = [index for index, token in enumerate(tokens) if token.overlaps(span)]
    assert list(tokens_within(span, tokens)) == touched


@seeded
@given(texts_with_a_span())
def test_trimming_removes_the_white_space_at_the_edges_and_no_more(case):
    text, span = case
    trimmed = trim(span, text)
    assert trimmed.of(text) == span.of(text).strip()
    assert span.start <= trimmed.start <= trimmed.end <= span.end


def test_spans_that_only_meet_do_not_overlap():
    assert not Span(0, 3).overlaps(Span(3, 5))
    assert Span(0, 4).overlaps(Span(3, 5))
