"""A log-linear model of spans on sparse features. It fits in seconds."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from scipy.sparse import csr_array
from torch import Tensor, nn

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper, Sentence
from modeling.extractors.linear import Bags, fit_linear
from modeling.extractors.sharing import question_groups
from modeling.extractors.spans.features import Words
from modeling.extractors.spans.lexicon import STEM_LETTERS, code
from modeling.extractors.spans.scores import USUAL_SCORE, SpanHead
from modeling.extractors.spans.targets import Targets
from modeling.questionnaire import Questionnaire

PENALTY = 1.8
MIN_COUNT = 5
MAX_WEIGHTS = 1_500_000


class Design:
    """The features of some papers as a sparse matrix, with a column for each known key."""

    def __init__(self, words: Words, keys: Tensor) -> None:
        rows, found, values = words.features
        columns = np.searchsorted(keys.numpy(), found).clip(max=len(keys) - 1)
        known = keys.numpy()[columns] == found
        places = rows[known].astype(np.int32), columns[known].astype(np.int32)
        self.words = words
        self.matrix = csr_array((values[known], places), shape=(words.rows, len(keys)))
        self.by_row = _bags(self.matrix)

    @cached_property
    def by_column(self) -> Bags:
        return _bags(self.matrix.tocsc())


def _bags(matrix: Any) -> Bags:
    """torch multiplies these several times faster than SciPy does."""
    return Bags(*map(torch.from_numpy, (matrix.indices, matrix.indptr[:-1], matrix.data)))


class Cells(NamedTuple):
    """The pairs of a word and a question that are to be scored."""

    places: Tensor  # Of their first, last, inside and sentence scores, in a flattened product.
    question: Tensor
    mentions: Tensor  # Whether the sentence, and the word, name the tick that opens the question.

    @classmethod
    def of(cls, words: Words, kinds: Tensor, word: Tensor, question: Tensor) -> "Cells":
        sentences, stems = torch.from_numpy(words.sentence), torch.from_numpy(words.stem)
        named = torch.zeros(len(words.sizes), len(kinds))
        naming = torch.isin(stems, kinds)
        named.index_add_(0, sentences[naming], (stems[naming, None] == kinds).float())
        sentence = sentences[word]
        mentions = [named[sentence, question].sign(), (stems[word] == kinds[question]) / 2]
        rows = torch.stack([word, word, word, sentence]) + words.count * torch.arange(4)[:, None]
        return cls((rows * len(kinds) + question).flatten(), question, torch.stack(mentions))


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
        self.kinds = torch.tensor([code(q.when.lower()[:STEM_LETTERS]) for q in questions])
        self.register_buffer("keys", keys)
        self.register_buffer("weights", torch.zeros(len(keys), len(questions)))
        # For a sentence and a word that name the tick which opens a question, such as "model".
        self.register_buffer("mention_weights", torch.zeros(2, len(questions)))
        self.head = SpanHead(len(questions))

    def forward(self, design: Design, cells: Cells) -> Tensor:
        """Scores as (3, cells). A sentence's own score goes to its words' as first words."""
        rows = _Product.apply(self.weights, design)  # type: ignore[no-untyped-call]
        first, last, inside, sentence = rows.flatten().index_select(0, cells.places).view(4, -1)
        mention = self.mention_weights.index_select(1, cells.question) * cells.mentions
        return torch.stack([first + sentence + mention[0] + USUAL_SCORE, last, inside + mention[1]])

    def score(self, papers: Sequence[Sequence[Sentence]]) -> Sequence[Tensor]:
        """Scores as (3, words, questions), for each paper."""
        words = Words(papers)
        word, question = torch.cartesian_prod(
            torch.arange(words.count), torch.arange(len(self.kinds))
        ).T
        scores = self.forward(Design(words, self.keys), Cells.of(words, self.kinds, word, question))
        sizes = [sum(len(sentence.words) for sentence in paper) for paper in papers]
        return torch.split(scores.view(3, words.count, -1), sizes, 1)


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
        curvature = torch.from_numpy(design.words.chances() @ design.matrix.power(2))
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

        cells = Cells.of(
            self._design.words, ranker.kinds, targets.word_of_cell, targets.question_of_cell
        )

        def loss() -> Tensor:
            penalty = self._spread()
            return ranker.head.loss(ranker.forward(self._design, cells), targets) + penalty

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
