import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.errors import InvalidInput
from modeling.offsets import Ruler, Unit
from modeling.text import Span, trim

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=80)
WORDS = st.lists(
    st.sampled_from(["🙂", "𝒪", "a", "of", "BERT", "parser", "(", ".", "語", "\r\n", "\\nu"]),
    max_size=6,
).map(" ".join)


def units(text):
    return len(text.encode("utf-16-le")) // 2


@seeded
@given(WORDS, WORDS, WORDS, st.sampled_from([len, units]), st.sampled_from([None, *Unit]))
def test_whole_words_come_out_right_or_are_refused(before, middle, after, count, stated):
    before, marked = f"{before} ", f"{middle} Lark".lstrip()
    truth = Unit.CODE_POINTS if count is len else Unit.UTF_16
    ruler = Ruler(f"{before}{marked} {after}")
    try:
        span = ruler.unquoted(count(before), count(before + marked), stated and truth)
    except InvalidInput as error:
        if stated or "in UTF-16 units" not in str(error):
            raise
    else:
        assert trim(span, ruler.text) == Span(len(before), len(before + marked))


@seeded
@given(WORDS, WORDS, st.sampled_from([len, units]), st.sampled_from(["\r\n", "\n"]))
def test_a_quote_settles_the_unit_and_the_line_endings(before, middle, count, ending):
    marked = f"Wren {middle} Lark"
    start, end = (count(text.replace("\r\n", ending)) for text in (before, before + marked))
    quote = marked.replace("\r\n", "\\n" * len(ending))
    text = f"{before}{marked} and more"
    assert trim(Ruler(text).quoted(start, end, quote), text) == Span(
        len(before), len(before + marked)
    )


def test_a_quote_is_never_looked_for_elsewhere():
    with pytest.raises(InvalidInput, match="quotes 'Lark', but the text has 'Wren'"):
        Ruler("Wren and Lark").quoted(0, 4, "Lark")


def test_a_stated_unit_that_cuts_words_where_the_other_does_not_is_refused():
    with pytest.raises(InvalidInput, match="only the other reading is whole words"):
        Ruler("🙂 We use BERT today").unquoted(9, 13, Unit.UTF_16)
