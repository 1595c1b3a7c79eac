"""Which proposal types a paper would have ticked.

Imports tell us some ticks and never that a box is empty, and a yes-or-no classifier would learn
from them to tick everything. So the model has two parts. The first learns which type a known tick
is: its shares add up to 1, so alone it ticks one type at most. The second shifts those odds, and
learns only from papers where a box is known to be empty.
"""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from math import log1p
from typing import Self

import torch
from torch import Tensor, nn

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper, Sentence
from modeling.extractors.linear import Bags, Vocabulary, fit_linear

PENALTY = 1.0
WORD = 0.1
_STEP = "Learning the ticks"
_ANNOUNCING = ("propos", "presen", "introd", "develo", "novel", "new")
_CUES = 3


class TickModel(nn.Module):
    def __init__(self, vocabulary: Vocabulary, kinds: Sequence[str]) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.kinds = kinds
        # The first of each pair is for the shares and the second for the shift.
        self.word_weights = nn.Parameter(torch.zeros(len(vocabulary), 2 * len(kinds)))
        self.cue_weights = nn.Parameter(torch.zeros(_CUES, 2))

    def forward(self, bags: Bags, cues: Tensor) -> tuple[Tensor, Tensor]:
        """Each type's log share of the ticks, and its log-odds; both (papers, types)."""
        scores = bags.times(self.word_weights).view(len(cues), -1, 2) + cues @ self.cue_weights
        log_shares = scores[..., 0].log_softmax(1)
        # Without evidence nothing is ticked: not a lone type, whose share is always the whole,
        # nor two that have half each.
        ceiling = 0.99 if len(self.kinds) > 1 else 0.45
        return log_shares, (ceiling * log_shares.exp()).logit(eps=1e-6) + scores[..., 1]

    def probabilities(self, paper: Sequence[Sentence]) -> dict[str, float]:
        if not self.kinds:
            return {}
        _, log_odds = self.forward(
            self.vocabulary.bags([_describe(paper)]), self._cues(paper)[None]
        )
        return dict(zip(self.kinds, log_odds[0].sigmoid().tolist(), strict=True))

    def _cues(self, paper: Sequence[Sentence]) -> Tensor:
        """How the paper uses each type's own name. All types share the weights for these."""
        words = [word.lower() for sentence in paper for word in sentence.words]
        cues = []
        for kind in map(str.lower, self.kinds):
            places = [index for index, word in enumerate(words) if word.startswith(kind)]
            announced = any(
                word.startswith(_ANNOUNCING)
                for place in places
                for word in words[max(place - 8, 0) : place]
            )
            cues.append([bool(places), log1p(len(places)), announced])
        return torch.tensor(cues, dtype=torch.float)

    @classmethod
    def fit(cls, papers: Sequence[LabelledPaper], kinds: Sequence[str], progress: Progress) -> Self:
        papers = [paper for paper in papers if any(kind in paper.ticks for kind in kinds)]

        def rows() -> Iterator[dict[str, float]]:
            for paper in papers:
                progress(0.0, _STEP)
                yield _describe(paper.sentences)

        model = cls(Vocabulary.of_commonest(chain.from_iterable(rows()), limit=10_000), kinds)
        if not papers:
            return model
        bags = model.vocabulary.bags(rows())
        cues = torch.zeros(len(papers), len(kinds), _CUES)
        for index, paper in enumerate(papers):
            progress(0.0, _STEP)
            cues[index] = model._cues(paper.sentences)
        ticked = torch.tensor([[p.ticks.get(kind) is True for kind in kinds] for p in papers])
        empty = torch.tensor([[p.ticks.get(kind) is False for kind in kinds] for p in papers])
        known = ticked | empty
        # Papers that show only their ticks would tilt the yes-or-no part towards yes.
        judged = known & (empty.any(1, keepdim=True) | known.all(1, keepdim=True)) & empty.any()

        def loss() -> Tensor:
            log_shares, log_odds = model.forward(bags, cues)
            yes_or_no = nn.functional.binary_cross_entropy_with_logits(
                log_odds[judged], ticked[judged].float(), reduction="sum"
            )
            return yes_or_no - log_shares[ticked].sum()

        fit_linear(model, loss, PENALTY, progress, _STEP)
        return model


def _describe(paper: Sequence[Sentence]) -> dict[str, float]:
    words = [word.lower() for sentence in paper for word in sentence.words]
    row = {"bias": 1.0} | {f"word {word}": WORD for word in words}
    return row | {f"pair {one} {two}": WORD for one, two in pairwise(words)}
