"""The modular hierarchical model of Deng et al., "A Modular Hierarchical Model for Paper Quality
Evaluation", from sentence vectors up. Equations have the paper's numbers.

A group of vectors, such as a paragraph's sentences, is kept packed as (vectors, width), with a mask
(groups, longest) of the places that they fill. Only attention sees padding.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import elu

from modeling.acceptance.base import COUNTS

HEADS = 2
PREDICTOR_WIDTH = 128


class Paper(NamedTuple):
    """What the word-to-sentence encoder made of one paper."""

    vectors: Tensor  # (sentences, width): the title, the abstract's sentences, then the body's.
    abstract: int  # How many sentences the abstract has.
    paragraphs: Sequence[int]  # How many each paragraph has.
    # Mended: scaled. Raw, 60 references would drown vectors whose entries are near 1.
    counts: Tensor


class Verdict(NamedTuple):
    logits: Tensor  # (papers,)
    sentences: Tensor  # (papers, longest abstract): alpha-1 of Eq. 9.
    paragraphs: Tensor  # (papers, longest body): alpha-2 of Eq. 11.


def places(sizes: Sequence[int], like: Tensor) -> Tensor:
    longest = torch.arange(max(sizes, default=0) or 1, device=like.device)
    return longest < torch.tensor(sizes, device=like.device).reshape(-1, 1)


def padded(packed: Tensor, real: Tensor) -> Tensor:
    return packed.new_zeros(*real.shape, packed.shape[-1]).index_put((real,), packed)


def masked_softmax(scores: Tensor, allowed: Tensor, dim: int = -1) -> Tensor:
    """Mended: the paper adds a mask of ones and zeros, which hides nothing; this is 0 or minus
    infinity. And a row with nothing allowed, as the first sentence has looking back, gives zeros
    where a softmax would give NaN."""
    hidden = ~allowed & allowed.any(dim, keepdim=True)
    return scores.masked_fill(hidden, -torch.inf).softmax(dim) * allowed


def attention(queries: Tensor, keys: Tensor, allowed: Tensor) -> Tensor:
    """The weights of Eq. 2."""
    return masked_softmax(queries @ keys.mT / keys.shape[-1] ** 0.5, allowed)


class Projections(nn.Module):
    """Eq. 1, 8 and 10."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value = (nn.Linear(width, width, bias=False) for _ in "qkv")

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor) -> tuple[Tensor, ...]:
        return self.query(queries), self.key(keys), self.value(values)


class MultiHead(nn.Module):
    """Eq. 3."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = Projections(width)
        self.output = nn.Linear(width, width, bias=False)

    def forward(self, inputs: Sequence[Tensor], real: Tensor, direction: Tensor) -> Tensor:
        queries, keys, values = (
            padded(each, real).view(*real.shape, HEADS, -1).transpose(1, 2)
            for each in self.project(*inputs)
        )  # (groups, heads, longest, width / heads)
        heads = attention(queries, keys, direction & real[:, None, None]) @ values
        output: Tensor = self.output(heads.transpose(1, 2)[real].flatten(1))
        return output


class BidirectionalSelfAttention(nn.Module):
    """Section 3.3.1. It doubles the width."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = Projections(width)
        self.forwards, self.backwards = MultiHead(width), MultiHead(width)

    def forward(self, packed: Tensor, real: Tensor) -> Tensor:
        inputs = self.project(packed, packed, packed)
        earlier = real.new_ones(real.shape[1], real.shape[1]).tril(-1)
        both = self.forwards(inputs, real, earlier), self.backwards(inputs, real, earlier.T)
        # Eq. 4, mended: V has half the width of the two directions, so it is added to each.
        return torch.cat([direction + inputs[2] for direction in both], -1)


class Source2Token(nn.Module):
    """Eq. 5 to 7: a weighted sum, with a weight for each dimension of each vector."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.score = nn.Sequential(nn.Linear(width, width), nn.ELU(), nn.Linear(width, width))

    def forward(self, packed: Tensor, real: Tensor) -> Tensor:
        weights = masked_softmax(padded(self.score(packed), real), real[..., None], dim=1)
        return (weights * padded(packed, real)).sum(1)


class BiDiSan(nn.Module):
    """Lets a group's vectors interact, and makes one of them. It is also the
    sentence-to-paragraph encoder (3.4.2)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.interact = BidirectionalSelfAttention(width)
        self.aggregate = Source2Token(2 * width)
        self.reduce = nn.Linear(2 * width, width)

    def forward(self, packed: Tensor, real: Tensor) -> Tensor:
        vectors: Tensor = self.reduce(self.aggregate(self.interact(packed, real), real))
        return vectors


class CrossAn(nn.Module):
    """Eq. 8 to 11: guides, each with its weight, attend to a group. T-CrossAN has one guide, the
    title. A-CrossAN has the abstract's sentences, weighed as T-CrossAN found them."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = Projections(width)

    def forward(
        self, guides: Tensor, guidance: Tensor, group: Tensor, real: Tensor
    ) -> tuple[Tensor, Tensor]:
        queries, keys, values = self.project(guides, group, group)
        weights = guidance[:, None] @ attention(queries, keys, real[:, None])
        return (weights @ values)[:, 0], weights[:, 0]


class PaperEncoder(nn.Module):
    """Section 3.4.3. Without a body, B is zero and C reads the title and the abstract."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.t_cross_an, self.a_cross_an = CrossAn(width), CrossAn(width)
        self.bi_di_san = BiDiSan(width)

    def forward(
        self, title: Tensor, abstract: Tensor, in_abstract: Tensor, body: Tensor, in_body: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        a, alpha_1 = self.t_cross_an(title, title.new_ones(len(title), 1), abstract, in_abstract)
        b, alpha_2 = self.a_cross_an(abstract, alpha_1, body, in_body)
        real = torch.cat([in_body.new_ones(len(title), 1), in_abstract, in_body], 1)
        c = self.bi_di_san(torch.cat([title, abstract, body], 1)[real], real)
        return torch.cat([a, b, c], -1), alpha_1, alpha_2


class Mhm(nn.Module):
    def __init__(self, encoder_width: int, width: int, dropout: float) -> None:
        """The paper's `width` is the encoder's own, and it has no dropout."""
        super().__init__()
        self.narrow = nn.Sequential(
            nn.LayerNorm(encoder_width, elementwise_affine=False),
            nn.Identity() if width == encoder_width else nn.Linear(encoder_width, width),
            nn.Dropout(dropout),
        )
        self.sentence_to_paragraph: nn.Module = BiDiSan(width)
        self.paper_encoder: nn.Module = PaperEncoder(width)
        self.hidden = nn.Linear(3 * width + len(COUNTS), PREDICTOR_WIDTH)
        self.output = nn.Linear(PREDICTOR_WIDTH, 1)

    def forward(self, papers: Sequence[Paper]) -> Verdict:
        vectors = torch.cat([paper.vectors for paper in papers]).to(self.output.weight)
        sizes = [size for paper in papers for size in (1, paper.abstract, sum(paper.paragraphs))]
        parts = self.narrow(vectors).split(sizes)
        titles, abstracts, bodies = (torch.cat(parts[module::3]) for module in range(3))

        in_paragraph = places([size for paper in papers for size in paper.paragraphs], vectors)
        paragraphs = self.sentence_to_paragraph(bodies, in_paragraph) if len(bodies) else bodies

        in_abstract = places([paper.abstract for paper in papers], vectors)
        in_body = places([len(paper.paragraphs) for paper in papers], vectors)
        abstract, body = padded(abstracts, in_abstract), padded(paragraphs, in_body)
        text, *weights = self.paper_encoder(titles[:, None], abstract, in_abstract, body, in_body)

        # Section 3.4.4, mended: no sigmoid, as the loss takes logits and applies its own.
        counts = torch.stack([paper.counts for paper in papers]).to(text)
        logits = self.output(elu(self.hidden(torch.cat([text, counts], -1))))
        return Verdict(logits[:, 0], *weights)
