"""Makes one belief of several, as a weighted sum of log-probabilities.

The weights add up to less than 1 where the parts are overconfident.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn

from modeling.extractors.base import no_progress
from modeling.extractors.linear import fit_linear
from modeling.extractors.spans.scores import Belief

RANKER_ALONE = 0.9
RANKER_WITH_READER, READER_WITH_RANKER, READER_ALONE = 0.55, 0.35, 0.55
RANKER_WITH_ENCODER, ENCODER = 0.3, 0.6
HALF_TRUST = 8  # The answers at which the ranker has half its weight beside the reader.
PENALTY = 8.0


class Evidence(NamedTuple):
    """One known answer, with a number for each candidate."""

    ranker: Tensor
    encoder: Tensor
    marked: Tensor


class Mixer(nn.Module):
    """How far to trust the encoder. Learnt, since any encoder may be chosen for any data."""

    def __init__(self) -> None:
        super().__init__()
        self.change = nn.Parameter(torch.zeros(2))

    def weights(self) -> Tensor:
        return torch.tensor([RANKER_WITH_ENCODER, ENCODER]) * self.change.exp()

    def mix(self, ranker: Belief, encoder: Belief) -> Belief:
        ours, theirs = self.weights()
        share = theirs / (ours + theirs)
        return Belief(
            ours * ranker.spans + theirs * encoder.spans,
            ranker.log_count,
            ranker.answered.lerp(encoder.answered, share),
        )

    def fit(self, answers: Sequence[Evidence]) -> None:
        """Neither part may have learnt these answers."""

        def loss() -> Tensor:
            ours, theirs = self.weights()
            likelihoods = [
                (ours * ranker + theirs * encoder).log_softmax(0) @ marked
                for ranker, encoder, marked in answers
            ]
            return -torch.stack(likelihoods).sum()

        if answers:
            fit_linear(self, loss, PENALTY, no_progress, "", iterations=8)


def alone(ranker: Belief) -> Belief:
    return Belief(RANKER_ALONE * ranker.spans, ranker.log_count.clone(), ranker.answered.clone())


def with_reader(ranker: Belief, reader: Belief, answers_seen: int) -> Belief:
    """For one question. The ranker gains weight as it sees answers."""
    trust = answers_seen / (answers_seen + HALF_TRUST)
    weight = trust * READER_WITH_RANKER + (1 - trust) * READER_ALONE
    return Belief(
        trust * RANKER_WITH_READER * ranker.spans + weight * reader.spans,
        reader.log_count.lerp(ranker.log_count, trust),
        reader.answered.lerp(ranker.answered, trust),
    )
