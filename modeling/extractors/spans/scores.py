"""From scores for words to probabilities for spans, and the loss that trains them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from modeling.extractors.documents import MAX_SENTENCE_WORDS, Sentence
from modeling.extractors.spans.targets import Targets

COUNT_WEIGHT = 0.1
USUAL_SCORE = -6.0  # Makes an abstract's few thousand spans add up to about one.
_KNOTS = (1, 2, 3, 5, 8, 12, 18, 27, 40, 60, MAX_SENTENCE_WORDS)


class Candidates(NamedTuple):
    """Every run of words within a sentence, by the place of its edges among the paper's words."""

    first: Tensor
    last: Tensor

    @classmethod
    def of(cls, paper: Sequence[Sentence]) -> "Candidates":
        sizes = [len(sentence.words) for sentence in paper]
        starts = np.cumsum([0, *sizes[:-1]]).tolist()
        return cls(*torch.cat([_runs(n) + s for n, s in zip(sizes, starts, strict=True)], 1))

    def among(self, paper: Sequence[Sentence], marked: dict[int, list[range]]) -> Tensor:
        """1 for each candidate that is one of the runs marked in these sentences, else 0."""
        starts = np.cumsum([0, *(len(sentence.words) for sentence in paper)]).tolist()
        found = torch.zeros(len(self.first))
        for index, runs in marked.items():
            for run in runs:
                first, last = starts[index] + run[0], starts[index] + run[-1]
                found[(self.first == first) & (self.last == last)] = 1
        return found


@cache
def _runs(words: int) -> Tensor:
    return torch.triu_indices(words, words)


class Belief(NamedTuple):
    """What a model makes of one paper, with a row for each question."""

    spans: Tensor  # The log-probability of each candidate, given that there is an answer.
    log_count: Tensor  # Of the spans to expect.
    answered: Tensor  # The log-odds that there is an answer.

    def rows(self, questions: Tensor | int) -> "Belief":
        return Belief(*(part[questions] for part in self))

    def put(self, questions: Tensor | int, other: "Belief") -> None:
        for part, new in zip(self, other, strict=True):
            part[questions] = new


class SpanHead(nn.Module):
    """A span's score is that of its first word, its last word, its insides and its length."""

    def __init__(self, questions: int) -> None:
        super().__init__()
        self.length_weights = nn.Parameter(torch.zeros(len(_KNOTS)))
        self.answered_bias = nn.Parameter(torch.zeros(questions))
        self.shared_bias = nn.Parameter(torch.zeros(1))

    def _lengths(self) -> Tensor:
        return _length_basis() @ self.length_weights

    def _answered(self) -> Tensor:
        return 2 + 2 * (self.shared_bias + self.answered_bias)

    def belief(self, scores: Tensor, candidates: Candidates) -> Belief:
        """`scores` is (3, words, questions)."""
        first, last, inside = scores.transpose(1, 2)
        so_far = inside.cumsum(1)
        spans = (
            (first - so_far + inside).index_select(1, candidates.first)
            + (last + so_far).index_select(1, candidates.last)
            + self._lengths()[candidates.last - candidates.first]
        )
        count = spans.logsumexp(1)
        return Belief(spans - count[:, None], count, count + self._answered())

    def loss(self, scores: Tensor, targets: Targets) -> Tensor:
        """The sum over answers. `scores` is (3, cells), for the cells of `targets`."""
        lengths = self._lengths()
        masses = torch.cat(
            [
                _log_mass(block.view(3, *real.shape), real, lengths)
                for block, real in zip(targets.by_block(scores), targets.is_real, strict=True)
            ]
        )
        answer = targets.answer_of_sentence
        peak = masses.new_full(targets.count.shape, -torch.inf)
        peak = peak.scatter_reduce(0, answer, masses.detach(), "amax")
        total = torch.zeros_like(peak).index_add(0, answer, (masses - peak[answer]).exp())
        log_count = peak + total.log()
        answered = log_count + self._answered()[targets.question]
        each = targets.count * log_count + presence_loss(log_count, answered, targets.count)
        marked = scores.flatten() @ targets.marks.flatten() + lengths @ targets.lengths
        return torch.sub(each @ targets.weight, marked)


def presence_loss(log_count: Tensor, answered: Tensor, count: Tensor) -> Tensor:
    """For each answer, the loss on whether it has spans and on how many."""
    whether = nn.functional.binary_cross_entropy_with_logits(
        answered, (count > 0).float(), reduction="none"
    )
    # Poisson, but linear where the count is far too high, so that no step can blow it up.
    capped = log_count.clamp(max=3)
    return whether + COUNT_WEIGHT * (capped.exp() * (1 + log_count - capped) - count * log_count)


def _log_mass(scores: Tensor, real: Tensor, lengths: Tensor) -> Tensor:
    """The log of the summed exponents of all spans of each sentence, without listing the spans."""
    first, last, inside = scores.double()
    so_far = inside.cumsum(1)
    opening = (first - so_far + inside).masked_fill(~real, -torch.inf)
    closing = (last + so_far).masked_fill(~real, -torch.inf)
    high, higher = opening.detach().amax(1), closing.detach().amax(1)
    place = torch.arange(real.shape[1])
    by_length = lengths.double().exp()[(place - place[:, None]).abs()].triu()
    mass = ((opening - high[:, None]).exp() @ by_length * (closing - higher[:, None]).exp()).sum(1)
    return torch.add(mass.clamp(min=1e-300).log(), high + higher).float()


@cache
def _length_basis() -> Tensor:
    """(lengths, knots): the score of a length is interpolated between those of a few."""
    lengths = np.arange(1, MAX_SENTENCE_WORDS + 1)
    columns = [np.interp(lengths, _KNOTS, column) for column in np.eye(len(_KNOTS))]
    return torch.tensor(np.stack(columns, 1), dtype=torch.float)
