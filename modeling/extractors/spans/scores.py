"""From scores for words to probabilities for spans, and the loss that trains them."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from modeling.extractors.documents import MAX_SENTENCE_WORDS, LabelledPaper, Sentence

FIRST, LAST, INSIDE = range(3)
COUNT_WEIGHT = 0.1
USUAL_SCORE = -6.0  # Makes an abstract's few thousand spans add up to about one.
_WIDTHS = (16, 24, 32, 48, MAX_SENTENCE_WORDS)  # Sentences are padded to the next of these.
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


class Targets:
    """Known answers, laid out for the loss. A row is one answer with all the words of its paper."""

    def __init__(self, papers: Sequence[LabelledPaper], weights: Sequence[float]) -> None:
        rows: list[tuple[int, int, float]] = []  # Question, number of spans, weight.
        sentences: list[tuple[int, ...]] = []  # Row, first word, size.
        golds: list[tuple[int, int, int]] = []  # Sentence, first and last word within it.
        offset = 0
        for paper, weight in zip(papers, weights, strict=True):
            sizes = [len(sentence.words) for sentence in paper.sentences]
            starts = (offset + np.cumsum([0, *sizes[:-1]])).tolist()
            for question, marked in paper.answers.items() if weight else ():
                row = len(rows)
                rows.append((question, sum(map(len, marked.values())), weight))
                first_sentence = len(sentences)
                sentences += [(row, *place) for place in zip(starts, sizes, strict=True)]
                golds += [
                    (first_sentence + index, run[0], run[-1])
                    for index, runs in marked.items()
                    for run in runs
                ]
            offset += sum(sizes)
        table = torch.tensor(rows, dtype=torch.float).reshape(-1, 3)
        self.question, self.count, self.weight = table[:, 0].long(), table[:, 1], table[:, 2]
        row_of, start, size = torch.tensor(sentences, dtype=torch.long).reshape(-1, 3).T
        gold_sentence, first, last = torch.tensor(golds, dtype=torch.long).reshape(-1, 3).T

        # Sentences of like length form a block: (words, their question, whether each is real).
        self.blocks = []
        width_of = torch.bucketize(size.contiguous(), torch.tensor(_WIDTHS))
        for number, width in enumerate(_WIDTHS):
            members, place = (width_of == number).nonzero(), torch.arange(width)
            if len(members):
                words = start[members] + place.minimum(size[members] - 1)
                self.blocks.append((words, self.question[row_of[members]], place < size[members]))
        self.row_of_sentence = row_of[width_of.argsort(stable=True)]

        self.gold_row = row_of[gold_sentence]
        self.gold_question = self.question[self.gold_row]
        self.gold_first, self.gold_last = start[gold_sentence] + first, start[gold_sentence] + last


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
        """The sum over answers. `scores` is (3, words, questions), paper after paper."""
        lengths = self._lengths()
        questions = scores.shape[2]
        cells = [words * questions + question for words, question, _ in targets.blocks]
        picked = scores.flatten(1).index_select(1, torch.cat([c.flatten() for c in cells]))
        masses = torch.cat(
            [
                _log_mass(block.view(3, *real.shape), real, lengths)
                for block, (_, _, real) in zip(
                    torch.split(picked, [c.numel() for c in cells], 1), targets.blocks, strict=True
                )
            ]
        )
        rows = targets.row_of_sentence
        peak = masses.new_full(targets.count.shape, -torch.inf)
        peak = peak.scatter_reduce(0, rows, masses.detach(), "amax")
        count = peak + torch.zeros_like(peak).index_add(0, rows, (masses - peak[rows]).exp()).log()

        first, last, question = targets.gold_first, targets.gold_last, targets.gold_question
        sizes = last - first + 1
        owner = torch.repeat_interleave(sizes)
        within = torch.arange(len(owner)) - (sizes.cumsum(0) - sizes - first)[owner]
        words = scores.shape[1]
        parts = torch.cat([first, words + last, 2 * words + within]) * questions
        parts += torch.cat([question, question, question[owner]])
        part_row = torch.cat([targets.gold_row, targets.gold_row, targets.gold_row[owner]])
        gold = (scores.flatten()[parts] * targets.weight[part_row]).sum()
        gold = gold + (lengths[sizes - 1] * targets.weight[targets.gold_row]).sum()

        presence = presence_loss(count, count + self._answered()[targets.question], targets.count)
        return ((targets.count * count + presence) * targets.weight).sum() - gold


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
