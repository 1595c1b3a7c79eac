"""How far workers agree, tallied one paper at a time in constant memory.

Each word is a unit that a worker marked or did not, and so is each box of the checkbox.
Only workers who answered the same question on the same paper are compared.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from modeling.contributions import FINAL, Contribution
from modeling.labels import Answer, Labels
from modeling.questionnaire import PROPOSES
from modeling.text import Span, tokenize, tokens_within


class Agreement(NamedTuple):
    papers: int  # That two or more workers answered.
    answers: int  # Given on those papers.
    f1: float  # Between two workers, averaged within each paper and then over papers.
    alpha: float | None  # Krippendorff's. None if every unit got the same value from everyone.


class _Marks(NamedTuple):
    """One worker's values, one bit a unit."""

    known: int
    marked: int


@dataclass
class _Sums:
    papers: int = 0
    answers: int = 0
    f1: float = 0
    # The cells of the coincidence matrix that alpha needs (Krippendorff, 2011).
    values: int = 0
    marked: int = 0
    mismatches: float = 0

    def add_units(self, marks: Sequence[int], units: int) -> None:
        """Units that the same workers all gave a value to."""
        if len(marks) > 1:
            self.values += units * len(marks)
            self.marked += sum(map(int.bit_count, marks))
            differing = sum((one ^ other).bit_count() for one, other in combinations(marks, 2))
            self.mismatches += differing / (len(marks) - 1)

    def agreement(self) -> Agreement:
        by_chance = self.marked * (self.values - self.marked)
        alpha = 1 - (self.values - 1) * self.mismatches / by_chance if by_chance else None
        return Agreement(self.papers, self.answers, self.f1 / self.papers, alpha)


@dataclass
class Tally:
    _sums: defaultdict[str, _Sums] = field(default_factory=lambda: defaultdict(_Sums))

    def add(self, text: str, contributions: Iterable[Contribution]) -> dict[str, float]:
        """Counts one paper, and gives its own F1 on each question that workers share.

        It takes what workers wrote, not what reviewers made of it. Answers that were set aside
        and a file's final answers are nobody's opinion, so they are left out.
        """
        workers = _labels_by_worker(contributions)
        if len(workers) < 2:
            return {}
        marks = {PROPOSES: self._add_ticks([labels.ticks for labels in workers if labels.ticks])}
        words = [token for token in tokenize(text) if any(map(str.isalnum, token.of(text)))]
        for key in dict.fromkeys(key for labels in workers for key in labels.answers):
            marked = [_marked(each.answers[key], words) for each in workers if key in each.answers]
            self._sums[key].add_units(marked, len(words))
            marks[key] = [_Marks(known=-1, marked=bits) for bits in marked]
        scores = {}
        for key, given in marks.items():
            pairs = [_f1(a, b) for a, b in combinations(given, 2) if a.known & b.known]
            if pairs:
                scores[key] = fmean(pairs)
                sums = self._sums[key]
                sums.papers += 1
                sums.answers += len(given)
                sums.f1 += scores[key]
        return scores

    def results(self) -> dict[str, Agreement]:
        """By question, and the checkbox as `PROPOSES`. Without shared papers there is no entry."""
        return {key: sums.agreement() for key, sums in self._sums.items() if sums.papers}

    def _add_ticks(self, ballots: Sequence[dict[str, bool]]) -> list[_Marks]:
        bits = {box: 1 << n for n, box in enumerate({box for each in ballots for box in each})}
        for box in bits:
            self._sums[PROPOSES].add_units([each[box] for each in ballots if box in each], 1)
        return [
            _Marks(sum(bits[box] for box in each), sum(bits[box] for box in each if each[box]))
            for each in ballots
        ]


def _labels_by_worker(contributions: Iterable[Contribution]) -> list[Labels]:
    """Imports can leave one worker several contributions, who must not agree with themselves."""
    workers: defaultdict[str, Labels] = defaultdict(Labels)
    for each in contributions:
        if each.worker != FINAL and not each.set_aside:
            workers[each.worker] = workers[each.worker].merged(each.labels)
    return list(workers.values())


def _marked(answer: Answer, words: Sequence[Span]) -> int:
    bits = 0
    for span in answer.spans:
        touched = tokens_within(span, words)
        bits |= ((1 << len(touched)) - 1) << touched.start
    return bits


def _f1(one: _Marks, other: _Marks) -> float:
    """Two workers who both found nothing to mark agree."""
    ours, theirs = one.marked & other.known, other.marked & one.known
    total = ours.bit_count() + theirs.bit_count()
    return 2 * (ours & theirs).bit_count() / total if total else 1.0
