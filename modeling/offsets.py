"""Finds the span that another tool's offsets stand for, whatever unit that tool counted in.

The span may have white space at its edges, which `modeling.parsing` trims.
"""

import re
from bisect import bisect_left
from enum import StrEnum
from functools import cached_property
from itertools import accumulate

from modeling.errors import InvalidInput
from modeling.text import Span, tokenize, trim

ASTRAL = re.compile("[\U00010000-\U0010ffff]")  # One code point, but two UTF-16 units.
# Label Studio quotes a line break as a backslash and an n.
_SPACING = re.compile(r"\s|\\n")


class Unit(StrEnum):
    CODE_POINTS = "code-points"
    UTF_16 = "utf-16"


class Ruler:
    """Measures one text. It never searches for a quote, which could find another occurrence."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.judged_by_words = 0
        self._offsets: dict[tuple[Unit, bool], list[int]] = {}

    def quoted(self, start: int, end: int, quote: str) -> Span:
        wanted = _SPACING.sub("", quote)
        for folds_crlf in (False, True):
            for unit in Unit:
                span = self._read(start, end, unit, folds_crlf)
                if span and _SPACING.sub("", span.of(self.text)) == wanted:
                    return span
        raise InvalidInput(
            f"Span {start}-{end} quotes {quote!r:.60}, but the text has"
            f" {self.text[start:end]!r:.60} there, and counting UTF-16 units or CRLF as one"
            " character does not explain it."
        )

    def unquoted(self, start: int, end: int, stated: Unit | None = None) -> Span:
        """Where the units disagree, the one that gives whole words wins, else the `stated` one.

        Each span is judged alone, because one text may have spans in both units.
        """
        readings = {unit: span for unit in Unit if (span := self._read(start, end, unit))}
        if not readings:
            raise InvalidInput(
                f"Span {start}-{end} lies outside the text ({len(self.text)} characters)."
            )
        if len({trim(span, self.text) for span in readings.values()}) == 1:
            return readings.popitem()[1]
        whole = [unit for unit, span in readings.items() if self._is_whole_words(span)]
        if stated and (stated in whole or not whole):
            return readings[stated]
        if len(whole) == 1 and not stated:
            self.judged_by_words += 1
            return readings[whole[0]]
        points, units = (f"{readings[unit].of(self.text)!r:.60}" for unit in Unit)
        remedy = (
            f"You gave the offsets as {stated}, but only the other reading is whole words."
            if stated
            else "The file does not say which. Import it again with the unit of offsets"
            f" (--offsets) set to {Unit.UTF_16} if doccano's page made the span, or else to"
            f" {Unit.CODE_POINTS}."
        )
        raise InvalidInput(
            f"Span {start}-{end} follows an emoji or the like, so it is {points} in code points"
            f" and {units} in UTF-16 units. {remedy}"
        )

    def _read(self, start: int, end: int, unit: Unit, folds_crlf: bool = False) -> Span | None:
        """None if an edge lies outside the text, or inside a character."""
        if not folds_crlf and (unit == Unit.CODE_POINTS or not self._has_astral):
            return Span(start, end) if end <= len(self.text) else None
        if (unit, folds_crlf) not in self._offsets:
            # A CR that is folded away takes no room.
            text = self.text.replace("\r\n", "\0\n") if folds_crlf else self.text
            widths = ((c != "\0") + (unit == Unit.UTF_16 and c > "\uffff") for c in text)
            self._offsets[unit, folds_crlf] = list(accumulate(widths, initial=0))
        offsets = self._offsets[unit, folds_crlf]
        span = Span(bisect_left(offsets, start), bisect_left(offsets, end))
        fits = span.end < len(offsets) and (offsets[span.start], offsets[span.end]) == (start, end)
        return span if fits else None

    def _is_whole_words(self, span: Span) -> bool:
        span = trim(span, self.text)
        return span.start < span.end and self._word_edges.issuperset(span)

    @cached_property
    def _has_astral(self) -> bool:
        return bool(ASTRAL.search(self.text))

    @cached_property
    def _word_edges(self) -> set[int]:
        return {edge for token in tokenize(self.text) for edge in token}
