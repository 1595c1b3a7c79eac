"""What the ranker sees of words and sentences, computed for many papers at once."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from modeling.extractors.documents import Sentence
from modeling.extractors.spans.lexicon import code, describe
from modeling.extractors.spans.targets import FIRST, INSIDE, LAST

Codes = NDArray[np.int64]
# The value of a feature, then arrays whose combination is its key. For sentences, the rows first.
Template = tuple[float, *tuple[NDArray[Any], ...]]
SENTENCE = 3

# A feature's value sets how far it may stray under the penalty: words are many and each is rare.
EDGE_WORD, EDGE_CLASS, EDGE_PAIR = 0.5, 0.6, 0.4
INSIDE_WORD, INSIDE_CLASS, JOINT = 0.04, 0.035, 0.2
WORD, PAIR, CLASS, CUE_PAIR, NEIGHBOUR, PLACE, BIAS = 0.2, 0.12, 0.25, 0.15, 0.12, 0.3, 3.0
# Words at which an answer is apt to stop, so that one inside a span counts for more.
_JOINTS = [code(name) for name in [",", ";", ":", "and", "but", "that", "which", "we", "by", "be"]]
_AUTHORS = [code("we"), code("our")]


class Features(NamedTuple):
    """The entries of a sparse matrix."""

    rows: Codes
    keys: Codes
    values: NDArray[np.float32]


class Words:
    """The words of some papers in one array. Rows are: firsts, lasts, insides, then sentences."""

    def __init__(self, papers: Sequence[Sequence[Sentence]]) -> None:
        sentences = [sentence for paper in papers for sentence in paper]
        described = [describe(word) for sentence in sentences for word in sentence.words]
        self.stem, self.kind, self.form, self.cue = np.array(described, dtype=np.int64).T.copy()
        self.sizes = np.array([len(sentence.words) for sentence in sentences])
        self.sentence, self.before, self.after = _places(self.sizes)
        self.paper, self.earlier, self.later = _places(np.array([len(p) for p in papers]))
        self.count = len(described)
        self.rows = SENTENCE * self.count + len(sentences)

    @cached_property
    def features(self) -> Features:
        rows, keys, values = zip(*self._templates(), strict=True)
        repeated = np.repeat(np.array(values, dtype=np.float32), list(map(len, rows)))
        return Features(np.concatenate(rows), np.concatenate(keys), repeated)

    def chances(self) -> NDArray[np.float32]:
        """For each row, roughly how much of an answer's weight falls on it."""
        papers, sentences = self.paper[-1] + 1, len(self.sizes)
        edge = papers / self.count
        rates = np.array([edge, edge, 60 * edge, papers / sentences], dtype=np.float32)
        return np.repeat(rates, [self.count] * SENTENCE + [sentences])

    def _templates(self) -> Iterator[tuple[Codes, Codes, float]]:
        every = np.arange(self.count)
        for channel, templates in (
            (FIRST, self._edge(-1)),
            (LAST, self._edge(1)),
            (INSIDE, self._inside()),
        ):
            for number, (value, *parts) in enumerate(templates):
                keys = _mix(100 * channel + number, *parts)
                yield channel * self.count + every, keys, value
        for number, (value, *parts) in enumerate(self._sentence()):
            rows, keys = _distinct(parts[0], _mix(100 * SENTENCE + number, *parts[1:]))
            yield SENTENCE * self.count + rows, keys, value

    def _at(self, codes: Codes, step: int) -> Codes:
        """Each word's neighbour, or 0 beyond its sentence."""
        room = self.after if step > 0 else self.before
        return np.where(room >= abs(step), np.roll(codes, -step), 0)

    def _last_cue(self) -> tuple[Codes, Codes]:
        """The nearest cue before each word in its sentence, and how far back it is."""
        every = np.arange(self.count)
        place = np.maximum.accumulate(np.where(self._at(self.cue, -1) > 0, every - 1, -1))
        found = (place >= 0) & (every - place <= self.before)
        return np.where(found, self.cue[place], 0), np.where(found, every - place, 0)

    def _so_far(self, marks: NDArray[np.bool_]) -> Codes:
        """How many marked words come before each word in its sentence."""
        total: Codes = marks.cumsum() - marks
        return total - total.take(np.arange(self.count) - self.before)

    def _edge(self, out: int) -> list[Template]:
        """`out` is the step that leaves the span."""
        stem, kind, form, at = self.stem, self.kind, self.form, self._at
        room, depth = (self.after, self.before) if out > 0 else (self.before, self.after)
        cue, distance = self._last_cue()
        return [
            (EDGE_WORD, stem),
            (EDGE_WORD, at(stem, out)),
            (EDGE_PAIR, at(stem, 2 * out)),
            (EDGE_PAIR, stem, at(stem, out)),
            (EDGE_PAIR, at(stem, out), at(stem, 2 * out)),
            (EDGE_CLASS, kind),
            (EDGE_CLASS, at(kind, out)),
            (EDGE_CLASS, at(form, out)),
            (EDGE_PAIR, at(kind, -out)),
            (EDGE_PAIR, form, at(kind, out)),
            (EDGE_PAIR, form, at(form, -out)),
            (EDGE_PAIR, at(kind, out), at(kind, 2 * out)),
            (EDGE_PAIR, form, at(form, out), at(form, 2 * out)),
            (EDGE_CLASS, _band(room)),
            (EDGE_PAIR, _band(depth)),
            (EDGE_PAIR, cue, _band(distance)),
            (EDGE_PAIR, at(form, out), _band(room)),
        ]

    def _inside(self) -> list[Template]:
        cue, _ = self._last_cue()
        opened = self._so_far(self.form == code("(")) > self._so_far(self.form == code(")"))
        return [
            (INSIDE_WORD, self.stem),
            (
                JOINT,
                np.where(np.isin(self.form, _JOINTS) | (self.cue > 0), self.kind, 0),
            ),
            (INSIDE_CLASS, self.kind),
            (INSIDE_CLASS, cue),
            (INSIDE_CLASS, opened),
            (
                INSIDE_CLASS,
                self._so_far(np.isin(self.form, _AUTHORS)) > 0,
                self._so_far(self.form == code("that")) > 0,
            ),
            (INSIDE_CLASS, np.minimum(self._so_far(self.form == code(",")), 3)),
        ]

    def _sentence(self) -> list[Template]:
        of, every = self.sentence, np.arange(len(self.sizes))
        cued = self.cue > 0
        # Abstracts turn from background to the authors' own work at the first "we".
        own = np.bincount(of, np.isin(self.form, _AUTHORS) | (self.cue == code("paper"))) > 0
        total = own.cumsum() - own
        own_so_far = total - total[every - self.earlier]
        follows, precedes = cued & (self.later[of] > 0), cued & (self.earlier[of] > 0)
        _, firsts = np.unique(_mix(0, self.paper[of], self.cue), return_index=True)
        return [
            (BIAS, every, 0 * every),
            (PLACE, every, np.minimum(self.earlier, 6)),
            (PLACE, every, np.minimum(self.later, 6)),
            (PLACE, every, 5 * self.earlier // (self.earlier + self.later + 1)),
            (PLACE, every, 2 * self.earlier // (self.earlier + self.later + 1)),
            (PLACE, every, np.minimum(self.sizes // 8, 6)),
            (PLACE, every, own, np.minimum(own_so_far, 3)),
            (PLACE, every, own_so_far > 0),
            (WORD, of, self.stem),
            (PAIR, of, self.stem, self._at(self.stem, -1)),
            (CLASS, of, self.kind),
            (CUE_PAIR, of[cued], self.cue[cued], self._at(self.kind, -1)[cued]),
            (CLASS, of[firsts], self.cue[firsts]),
            (NEIGHBOUR, of[follows] + 1, self.cue[follows]),
            (NEIGHBOUR, of[precedes] - 1, self.cue[precedes]),
        ]


def _places(sizes: Codes) -> tuple[Codes, Codes, Codes]:
    """For each member of groups of these sizes: its group, and the members before and after it."""
    group = np.repeat(np.arange(len(sizes)), sizes)
    before = np.arange(len(group)) - (sizes.cumsum() - sizes)[group]
    return group, before, sizes[group] - 1 - before


def _band(counts: Codes) -> Codes:
    return np.searchsorted([1, 2, 3, 5, 8, 13, 21], counts, side="right")


def _mix(template: int, *parts: Codes) -> Codes:
    """One 64-bit key for a combination. The products overflow on purpose."""
    keys = np.full(len(parts[0]), template + 1, dtype=np.int64)
    for part in parts:
        keys = keys * 0x5851F42D4C957F2D + part
    return keys


def _distinct(rows: Codes, keys: Codes) -> tuple[Codes, Codes]:
    _, kept = np.unique(_mix(0, rows, keys), return_index=True)
    return rows[kept], keys[kept]
