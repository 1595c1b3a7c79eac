"""MHM at the paper's sizes, and the four variants of its Table 3.

The paper does not say what stands in for a part that is removed. Here it is a plain mean.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from modeling.acceptance.mhm import Mhm, padded
from modeling.acceptance.models import MhmAlone
from modeling.acceptance.networks import REFERENCE, Networks
from modeling.acceptance.vectors import SentenceEncoder
from modeling.extractors.spans.pretrained import DEVICE


class MeanOfWords(SentenceEncoder):
    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.fingerprint += "-words"

    def read(self, pieces: Sequence[list[int]], places: int) -> Tensor:
        words = self.network.get_input_embeddings()
        return torch.stack([words(torch.tensor(own, device=DEVICE)).mean(0) for own in pieces])


class MeanOfSentences(nn.Module):
    def forward(self, packed: Tensor, real: Tensor) -> Tensor:
        return _mean(padded(packed, real), real)


class MeanOfEachModule(nn.Module):
    def forward(
        self, title: Tensor, abstract: Tensor, in_abstract: Tensor, body: Tensor, in_body: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        means = title[:, 0], _mean(abstract, in_abstract), _mean(body, in_body)
        return torch.cat(means, -1), in_abstract.float(), in_body.float()


def _mean(groups: Tensor, real: Tensor) -> Tensor:
    return groups.sum(1) / real.sum(1, keepdim=True).clamp(min=1)


class _NoWordToSentence(Networks):
    @staticmethod
    def make_encoder(name: str, tune: bool) -> SentenceEncoder:
        return MeanOfWords(name)


class _NoSentenceToParagraph(Networks):
    def make_member(self) -> Mhm:
        network = super().make_member()
        network.sentence_to_paragraph = MeanOfSentences()
        return network


class _NoPaperEncoder(Networks):
    def make_member(self) -> Mhm:
        network = super().make_member()
        network.paper_encoder = MeanOfEachModule()
        return network


@dataclass
class _NoCounts(Networks):
    def __post_init__(self) -> None:
        self.count_scale[1] = torch.inf  # Every count is then scaled to zero.


def _mhm(**changes: object) -> type[MhmAlone]:
    return type("Variant", (MhmAlone,), changes)


ABLATIONS = {
    "mhm-paper-sizes": _mhm(frozen_recipe=REFERENCE),
    "mhm-no-wtos": _mhm(networks_class=_NoWordToSentence),
    "mhm-no-stop": _mhm(networks_class=_NoSentenceToParagraph),
    "mhm-no-paper-encoder": _mhm(networks_class=_NoPaperEncoder),
    "mhm-no-counts": _mhm(networks_class=_NoCounts),
}
