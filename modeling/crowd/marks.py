"""Workers' answers to one question as a table of who marked which token."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np
import regex
from numpy.typing import NDArray

from modeling.labels import Answer
from modeling.text import split_sentences, tokenize

Array = NDArray[Any]
_DIGITS = regex.compile(r"\d+")


class Reading(NamedTuple):
    """A text, with one entry for each token."""

    starts: Array
    ends: Array
    forms: Array  # A hash that ignores case, and is the same for all numbers.
    sentences: Array
    sizes: Array  # Overlap is counted in words, so punctuation weighs next to nothing.
    lot: int  # A hash of the whole text.

    def touched(self, answer: Answer) -> list[tuple[int, int]]:
        """Each span as a range of tokens."""
        starts, ends = self.starts.data, self.ends.data
        return [
            (bisect_right(ends, start), bisect_left(starts, end)) for start, end in answer.spans
        ]

    def marks(self, answers: Sequence[Answer]) -> Array:
        marked = np.zeros((len(answers), len(self.starts)), bool)  # (answers, tokens)
        for row, answer in zip(marked, answers, strict=True):
            for first, stop in self.touched(answer):
                row[first:stop] = True
        return marked

    def overlap(self, one: Array, other: Array) -> float:
        total = self.sizes @ one + self.sizes @ other
        return float(2 * (self.sizes @ (one & other)) / total) if total else 1.0


@lru_cache(maxsize=8)  # A paper's questions come one after the other.
def read(text: str) -> Reading:
    tokens = tokenize(text)
    words = [text[start:end] for start, end in tokens]
    lengths = [len(sentence) for sentence in split_sentences(text, tokens)]
    return Reading(
        np.array([token[0] for token in tokens], np.int32),
        np.array([token[1] for token in tokens], np.int32),
        np.array(list(map(_form, words)), np.uint32),
        np.repeat(np.arange(len(lengths), dtype=np.int32), lengths),
        np.array([1 if word[0].isalnum() else 0.05 for word in words], np.float32),
        crc32(text.encode()),
    )


@lru_cache(maxsize=1 << 15)
def _form(word: str) -> int:
    return crc32(_DIGITS.sub("0", word.lower()).encode())


class Stretches:
    """The text cut wherever some worker's mark begins or ends. A stretch is kept or left whole."""

    def __init__(self, reading: Reading, marked: Array) -> None:
        self.reading, self.token_marks = reading, marked
        changes = (marked[:, 1:] != marked[:, :-1]).any(axis=0)
        self.edges = np.flatnonzero(np.concatenate(([True], changes, [True])))
        self.firsts = self.edges[:-1]
        self.marked = marked[:, self.firsts].astype(float)  # (workers, stretches)
        self.sizes = np.add.reduceat(reading.sizes, self.firsts).astype(float)

    @cached_property
    def offered(self) -> Array:
        return np.asarray(self.marked.any(axis=0))

    def mean(self, by_token: Array) -> Array:
        totals = np.add.reduceat(by_token * self.reading.sizes, self.firsts, axis=-1)
        return np.asarray(totals / self.sizes)

    def spread(self, by_stretch: Array) -> Array:
        return np.repeat(by_stretch, self.edges[1:] - self.firsts)
