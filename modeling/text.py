"""Spans, words and sentences. Offsets count Unicode code points, end excluded."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from typing import NamedTuple

import regex
import sentencex  # type: ignore[import-untyped]


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end


# Scripts written without spaces have no words to snap to, so each character stands alone.
_LETTER = r"[\w--[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]"
_TOKEN = regex.compile(
    rf"{_LETTER}+(?:(?:(?<=\d)[.,](?=\d)|['’](?=\p{{L}})){_LETTER}+)*|(?=[^\s\x1c-\x1f])\X",
    regex.V1,
)


def tokenize(text: str) -> list[Span]:
    """Words, numbers and single punctuation marks.

    The highlighter and the models both snap to these, so they agree on every edge.
    `BERT-based (91.2%)` gives `BERT`, `-`, `based`, `(`, `91.2`, `%`, `)`.
    """
    return [Span(*match.span()) for match in _TOKEN.finditer(text)]


def split_sentences(text: str, tokens: Sequence[Span]) -> list[range]:
    """Each sentence as a range of indexes into `tokens`. Every token is in exactly one."""
    starts = [token.start for token in tokens]
    boundaries = sentencex.get_sentence_boundaries("en", text)
    cuts = sorted({0, len(tokens), *(bisect_left(starts, b["start_index"]) for b in boundaries)})
    return [range(first, stop) for first, stop in zip(cuts, cuts[1:], strict=False)]


def tokens_within(span: Span, tokens: Sequence[Span]) -> range:
    """Indexes of the tokens that `span` touches, so a span cut mid-word takes the word."""
    first = bisect_right(tokens, span.start, key=lambda token: token.end)
    return range(first, bisect_left(tokens, span.end, key=lambda token: token.start))


def trim(span: Span, text: str) -> Span:
    """`span` without white space at its edges; empty if it held nothing else."""
    marked = span.of(text)
    start = span.end - len(marked.lstrip())
    return Span(start, start + len(marked.strip()))
