"""A log-linear model of spans on sparse features. It fits in seconds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper, Sentence
from modeling.extractors.linear import Bags, fit_linear
from modeling.extractors.sharing import question_groups
from modeling.extractors.spans.features import Words
from modeling.extractors.spans.lexicon import STEM_LETTERS, code
from modeling.extractors.spans.scores import USUAL_SCORE, SpanHead, Targets
from modeling.questionnaire import Questionnaire

PENALTY = 2.5
MIN_COUNT = 5
MAX_WEIGHTS = 1_500_000


class Design:
    """The features of some papers as a sparse matrix, with a column for each known key."""

    def __init__(self, words: Words, keys: Tensor) -> None:
        rows, found, values = map(torch.from_numpy, words.features)
        columns = torch.searchsorted(keys, found).clamp(max=len(keys) - 1)
        known = keys[columns] == found
        self.words, self.width = words, len(keys)
        self.rows, self.columns, self.values = rows[known], columns[known], values[known]
        self.by_row = self._bags(self.rows, self.columns, words.rows)

    @cached_property
    def by_column(self) -> Bags:
        return self._bags(self.columns, self.rows, self.width)

    def _bags(self, bag: Tensor, member: Tensor, count: int) -> Bags:
        order, sizes = bag.int().argsort(stable=True), bag.bincount(minlength=count)
        return Bags(member[order].int(), (sizes.cumsum(0) - sizes).int(), self.values[order])


class _Product(torch.autograd.Function):
    """Weights times a design. torch's own would sort the matrix again for every gradient."""

    @staticmethod
    def forward(context: Any, weights: Tensor, design: Design) -> Tensor:
        context.design = design
        return design.by_row.times(weights.detach())

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None]:
        return context.design.by_column.times(gradient.contiguous()), None


class SpanRanker(nn.Module):
    keys: Tensor
    weights: Tensor
    mention_weights: Tensor

    def __init__(self, keys: Tensor, questionnaire: Questionnaire) -> None:
        super().__init__()
        questions = questionnaire.questions
        self.kinds = np.array([code(q.when.lower()[:STEM_LETTERS]) for q in questions])
        self.register_buffer("keys", keys)
        self.register_buffer("weights", torch.zeros(len(keys), len(questions)))
        # For a sentence and a word that name the tick which opens a question, such as "model".
        self.register_buffer("mention_weights", torch.zeros(2, len(questions)))
        self.head = SpanHead(len(questions))

    def forward(self, design: Design) -> Tensor:
        """Scores as (3, words, questions). A sentence's own score goes to its first words."""
        words = design.words
        rows = _Product.apply(self.weights, design)  # type: ignore[no-untyped-call]
        first, last, inside, sentences = rows.split([words.count] * 3 + [len(words.sizes)])
        word, question = map(torch.from_numpy, words.places_of(self.kinds))
        of = torch.from_numpy(words.sentence)
        named = torch.zeros_like(sentences).index_put((of[word], question), torch.tensor(1.0))
        sentences = sentences + named * self.mention_weights[0] + USUAL_SCORE
        mentions = self.mention_weights[1, question] / 2
        inside = inside.index_put((word, question), mentions, accumulate=True)
        return torch.stack([first + sentences.index_select(0, of), last, inside])

    def score(self, papers: Sequence[Sequence[Sentence]]) -> Sequence[Tensor]:
        scores = self.forward(Design(Words(papers), self.keys))
        sizes = [sum(len(sentence.words) for sentence in paper) for paper in papers]
        return torch.split(scores, sizes, 1)


class RankerFit:
    """Fits a ranker to these papers, as often as needed: each fit goes on from the one before."""

    def __init__(self, papers: Sequence[LabelledPaper], questionnaire: Questionnaire) -> None:
        self._papers, self._groups = papers, question_groups(questionnaire)
        words = Words([paper.sentences for paper in papers])
        keys, counts = np.unique(words.features.keys, return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[: MAX_WEIGHTS // len(self._groups)]
        kept = np.sort(commonest[counts[commonest] >= min(MIN_COUNT, counts.max())])
        self.ranker = SpanRanker(torch.from_numpy(keys[kept]), questionnaire)
        self._design = Design(words, self.ranker.keys)
        self._steps = self._step_sizes()
        self._free = nn.ParameterList(
            [torch.zeros_like(self._steps), torch.zeros(2, len(self._groups))]
        )

    def _step_sizes(self) -> Tensor:
        """Common features curve the loss most. Scaling them down saves most of the iterations."""
        design = self._design
        chances = torch.from_numpy(design.words.chances())[design.rows]
        curvature = torch.zeros(design.width).index_add(
            0, design.columns, chances * design.values**2
        )
        asked = torch.tensor([q for paper in self._papers for q in paper.answers], dtype=torch.long)
        share = (
            self._groups
            @ asked.bincount(minlength=self._groups.shape[1]).float()
            / len(self._papers)
        )
        return (1 + curvature[:, None] * share / PENALTY).rsqrt()

    def run(self, weights: Sequence[float], iterations: int, progress: Progress) -> None:
        """`weights` says how much each paper counts."""
        ranker, targets = self.ranker, Targets(self._papers, weights)

        def loss() -> Tensor:
            penalty = self._spread()
            return ranker.head.loss(ranker.forward(self._design), targets) + penalty

        if targets.weight.any():
            learnt = nn.ModuleList([self._free, ranker.head])
            fit_linear(learnt, loss, 0, progress, "Ranking spans", iterations)
            with torch.no_grad():
                self._spread()

    def _spread(self) -> Tensor:
        """Gives each question the sum of its groups' weights, and returns their penalty."""
        weights, mentions = self._free[0] * self._steps, self._free[1] * 0.5
        self.ranker.weights = weights @ self._groups
        self.ranker.mention_weights = mentions @ self._groups
        parts = [weights, mentions, *self.ranker.head.parameters()]
        return PENALTY / 2 * torch.stack([part.square().sum() for part in parts]).sum()
