"""Between the stages: which sentence of a category answers which of its questions.

Each question is trained only on the papers where its answer is known, against the other sentences
of the same paper. That is what lets the model learn from partly answered papers.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper, Sentence
from modeling.extractors.fasttext_crf.sorter import Probabilities
from modeling.extractors.linear import Bags, Vocabulary, fit_linear
from modeling.extractors.sharing import question_groups
from modeling.questionnaire import Questionnaire

PENALTY = 4.0
MAX_WEIGHTS = 1_000_000
# A feature's value sets how far it may stray under the penalty: words are many and each is rare.
WORD = 0.35
PAIR = 0.2
PLACE = 0.3
CATEGORY = 0.5
BIAS = 3.0
_AUTHORS = frozenset({"we", "our", "paper"})
_STEP = "Ranking sentences"


class SentenceRanker(nn.Module):
    def __init__(self, vocabulary: Vocabulary, questionnaire: Questionnaire) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.kinds = [question.when.lower() for question in questionnaire.questions]
        self.groups = question_groups(questionnaire)
        self.weights = nn.Parameter(torch.zeros(len(vocabulary), len(self.groups)))
        self.mention_weights = nn.Parameter(torch.zeros(len(self.groups)))

    def forward(self, bags: Bags, mentions: Tensor) -> Tensor:
        """The log-odds that a sentence holds an answer, as (sentences, questions)."""
        scores = bags.times(self.weights) @ self.groups
        return scores + mentions * (self.mention_weights @ self.groups)

    def log_odds(self, paper: Sequence[Sentence], sorted_as: Probabilities) -> Tensor:
        return self.forward(
            self.vocabulary.bags(_describe(paper, sorted_as)), self._mentions(paper)
        )

    def _mentions(self, sentences: Sequence[Sentence]) -> Tensor:
        """Whether each sentence names the tick that opens each question, such as "framework"."""
        texts = [" ".join(sentence.words).lower() for sentence in sentences]
        named = [[bool(kind) and kind in text for kind in self.kinds] for text in texts]
        return torch.tensor(named, dtype=torch.float).reshape(len(texts), len(self.kinds))

    @classmethod
    def fit(
        cls,
        papers: Sequence[LabelledPaper],
        sorted_as: Sequence[Probabilities],
        questionnaire: Questionnaire,
        progress: Progress,
    ) -> Self:
        def rows() -> Iterator[dict[str, float]]:
            for paper, probabilities in zip(papers, sorted_as, strict=True):
                progress(0.0, _STEP)
                yield from _describe(paper.sentences, probabilities)

        limit = MAX_WEIGHTS // len(question_groups(questionnaire))
        vocabulary = Vocabulary.of_commonest(chain.from_iterable(rows()), limit=limit)
        ranker = cls(vocabulary, questionnaire)
        bags = vocabulary.bags(rows())
        mentions = ranker._mentions([sentence for paper in papers for sentence in paper.sentences])
        known = np.zeros(mentions.shape, dtype=np.float32)  # (sentences, questions)
        holds = np.zeros_like(known)
        first = 0
        for paper in papers:
            for question, marked in paper.answers.items():
                known[first : first + len(paper.sentences), question] = 1
                holds[[first + index for index in marked], question] = 1
            first += len(paper.sentences)

        def loss() -> Tensor:
            return nn.functional.binary_cross_entropy_with_logits(
                ranker.forward(bags, mentions),
                torch.from_numpy(holds),
                weight=torch.from_numpy(known),
                reduction="sum",
            )

        if known.any():
            fit_linear(ranker, loss, PENALTY, progress, _STEP)
        return ranker


def _describe(paper: Sequence[Sentence], sorted_as: Probabilities) -> Iterator[dict[str, float]]:
    # Abstracts turn from background to the authors' own work at the first "we".
    own_so_far = 0
    for index, sentence in enumerate(paper):
        stems = [word[:6].lower() for word in sentence.words]
        own = not _AUTHORS.isdisjoint(stems)
        places = [
            f"first {min(index, 6)}",
            f"last {min(len(paper) - 1 - index, 6)}",
            f"fifth {5 * index // len(paper)}",
            f"length {min(len(stems) // 8, 6)}",
            f"own {own} after {min(own_so_far, 3)}",
            f"after own {own_so_far > 0}",
        ]
        own_so_far += own
        yield {
            "bias": BIAS,
            "place": PLACE * (2 * index / len(paper) - 1),
            "sentences": PLACE * min(len(paper) / 7 - 1, 2),
            **dict.fromkeys(places, PLACE),
            **{f"category {n}": CATEGORY * p for n, p in enumerate(sorted_as[index].tolist())},
            **{f"word {stem}": WORD for stem in stems},
            **{f"pair {one} {two}": PAIR for one, two in pairwise(["", *stems])},
        }
