"""What the text alone says: how much each token, among its neighbours, looks like an answer."""

from typing import NamedTuple
from zlib import crc32

import numpy as np

from modeling.crowd.marks import Array, Reading

BITS = 17
REACH = 3
HALVES = 2


class Wording(NamedTuple):
    """A linear model for each half of the papers. A paper is read by the one that never saw it."""

    weights: Array  # (HALVES, 2 ** BITS)

    def odds(self, reading: Reading, question: str) -> Array:
        """Log odds for each token, beyond those of the average token."""
        return np.asarray(self.weights[half_of(reading)][cues(reading, question)].sum(axis=0))

    def to_bytes(self) -> bytes:
        return self.weights.astype("<f4").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Wording":
        return cls(np.frombuffer(data, "<f4").reshape(HALVES, -1))


def half_of(reading: Reading) -> int:
    return reading.lot % HALVES


def cues(reading: Reading, question: str) -> Array:
    """Indexes into the weights, as (cues, tokens). Stored weights depend on this hashing."""
    count = len(reading.forms)
    padded = np.zeros(count + 2 * REACH, np.uint32)
    padded[REACH : REACH + count] = reading.forms
    window = [padded[shift : shift + count] for shift in range(2 * REACH + 1)]
    before, own, after = window[REACH - 1 : REACH + 2]
    places = [np.arange(count) * 10 // count, np.minimum(reading.sentences, 12)]
    raw = np.array([*window, before * 31 + own, own * 31 + after, *places], np.uint32)
    kinds = np.arange(len(raw), dtype=np.uint32)[:, None] * 40_503 + crc32(question.encode())
    return ((raw ^ kinds) * np.uint32(2_654_435_761) >> (32 - BITS)).astype(np.int32)
