"""MHM over an encoder, frozen or tuned: from cleaned papers to logits and attention."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, Self

import numpy as np
import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn

from modeling.acceptance import training
from modeling.acceptance.base import COUNTS, Options, ParagraphWeight, SentenceWeight
from modeling.acceptance.cleaning import Cleaned
from modeling.acceptance.lexical import standardized
from modeling.acceptance.metrics import Flags, Numbers
from modeling.acceptance.mhm import Mhm, Paper
from modeling.acceptance.vectors import SentenceEncoder, frozen_vectors
from modeling.extractors.base import ModelUnavailable, Progress, no_progress, part_of
from modeling.extractors.spans.pretrained import DEVICE

# In training a full text now and then loses its body, so that MHM can score an abstract alone.
BODIES_HIDDEN = 0.2
MOST_EPOCHS = 40
WEIGHTS_FILE = "mhm.safetensors"


class Recipe(NamedTuple):
    width: int | None  # None for the encoder's own.
    dropout: float
    epochs: int
    keep_best: bool
    fewest_updates: int = 0  # With few papers, epochs are added to reach this many.


REFERENCE = Recipe(width=None, dropout=0, epochs=20, keep_best=True)
NARROW = Recipe(width=32, dropout=0.3, epochs=4, keep_best=False, fewest_updates=700)


class Reading(NamedTuple):
    logit: float
    sentences: tuple[SentenceWeight, ...]
    paragraphs: tuple[ParagraphWeight, ...]


class Unseen(NamedTuple):
    """Each paper's logit from a network that did not learn from it, or NaN if there is none."""

    without_body: Numbers
    with_body: Numbers


@dataclass
class Networks:
    """One MHM for each validation set. Their answers are averaged."""

    encoder: SentenceEncoder
    members: nn.ModuleList
    count_scale: Numbers  # The mean and the deviation of each count's logarithm.
    settings: dict[str, Any]

    @classmethod
    def train(
        cls,
        papers: Sequence[Cleaned],
        labels: Flags,
        validation_sets: Flags,
        recipe: Recipe,
        options: Options,
        progress: Progress,
    ) -> tuple[Self, Unseen]:
        members = len(validation_sets)
        progress(0, f"Loading {options.encoder}")
        encoder = cls.make_encoder(options.encoder, bool(options.tune))
        source = Path(options.encoder)
        settings = recipe._asdict() | {
            "encoder": str(source.resolve()) if source.is_dir() else options.encoder,
            "fingerprint": encoder.fingerprint,
            "tuned": encoder.tuned,
            "width": recipe.width or encoder.width,
            "networks": members,
            "device": DEVICE.type,
        }
        counts = _filled(_log_counts(papers), options.seed)
        scale = np.array([counts.mean(0), np.where(counts.std(0) > 1e-6, counts.std(0), np.inf)])
        self = cls(encoder, nn.ModuleList(), scale, settings)
        read = self._reader(papers, counts, options.cache, part_of(progress, 0, 0.5))

        unseen = Unseen(*np.full((2, len(papers)), np.nan))
        for fold, validation in enumerate(validation_sets):
            own = part_of(progress, 0.5 + fold / members / 2, 0.5 + (fold + 1) / members / 2)
            with torch.random.fork_rng():
                torch.manual_seed(options.seed + fold)
                self._add_member(read, labels, validation, recipe, options.seed + fold, own)
            for logits, with_body in zip(unseen, (False, True), strict=True):
                with torch.no_grad():
                    for batch in training.in_parts(np.flatnonzero(validation).tolist(), 8):
                        verdict = self.members[-1]([read(index, with_body) for index in batch])
                        logits[batch] = verdict.logits.tolist()
        return self, unseen

    @staticmethod
    def make_encoder(name: str, tune: bool) -> SentenceEncoder:
        return SentenceEncoder(name, tune=tune)

    def make_member(self) -> Mhm:
        return Mhm(self.encoder.width, self.settings["width"], self.settings["dropout"])

    def _add_member(
        self,
        read: Callable[[int, bool], Paper],
        labels: Flags,
        validation: Flags,
        recipe: Recipe,
        seed: int,
        progress: Progress,
    ) -> None:
        network, random, tuned = self.make_member().to(DEVICE), Random(seed), self.encoder.tuned
        self.members.append(network)

        def logits_of(batch: Sequence[int]) -> Tensor:
            hidden = BODIES_HIDDEN if network.training else 0
            logits: Tensor = network([read(n, random.random() >= hidden) for n in batch]).logits
            return logits

        rates: dict[nn.Module, float] = {network: training.RATE}
        if tuned:
            rates[self.encoder] = training.ENCODER_RATE
        needed = recipe.fewest_updates * training.PAPERS_AN_UPDATE // int((~validation).sum())
        schedule = training.Schedule(
            max(recipe.epochs, min(needed, MOST_EPOCHS)),
            1 if tuned else training.PAPERS_AN_UPDATE,
            recipe.keep_best,
        )
        training.fit(rates, logits_of, labels, validation, schedule, seed, progress)

    def _reader(
        self, papers: Sequence[Cleaned], counts: Numbers, cache: Path | None, progress: Progress
    ) -> Callable[[int, bool], Paper]:
        """Gives a paper by its index, with or without its body and counts."""
        scaled = torch.from_numpy(np.nan_to_num(standardized(counts, *self.count_scale)))
        frozen: Sequence[Tensor] = ()
        if not self.encoder.tuned:
            sentences = [sentence for paper in papers for sentence in paper.sentences]
            vectors = frozen_vectors(self.encoder, sentences, cache, progress)
            frozen = torch.split(vectors, [len(paper.sentences) for paper in papers])

        def read(index: int, with_body: bool) -> Paper:
            paper = papers[index]
            sizes = [len(paragraph.sentences) for paragraph in paper.body] if with_body else []
            end = 1 + len(paper.abstract) + sum(sizes)
            own = frozen[index][:end] if frozen else self.encoder(paper.sentences[:end])
            return Paper(own, len(paper.abstract), sizes, scaled[index] * bool(sizes))

        return read

    @torch.no_grad()
    def read(self, papers: Sequence[Cleaned], cache: Path | None) -> list[Reading]:
        read = self._reader(papers, _log_counts(papers), cache, no_progress)
        readings: list[Reading] = []
        for batch in training.in_parts(range(len(papers)), training.PAPERS_AN_UPDATE):
            inputs = [read(index, True) for index in batch]
            verdicts = zip(*(member(inputs) for member in self.members), strict=True)
            means = (torch.stack(each).mean(0).tolist() for each in verdicts)
            readings += map(_reading, (papers[index] for index in batch), *means)
        return readings

    def save(self, folder: Path) -> None:
        """Of the encoder, only the layers that were tuned."""
        weights = {name: each.detach().cpu() for name, each in self._learnt().items()}
        save_file(weights | {"counts": torch.from_numpy(self.count_scale)}, folder / WEIGHTS_FILE)

    @classmethod
    def load(cls, folder: Path, settings: dict[str, Any]) -> Self:
        encoder = cls.make_encoder(settings["encoder"], settings["tuned"])
        if encoder.fingerprint != settings["fingerprint"]:
            raise ModelUnavailable(
                f"The model {settings['encoder']} has changed since this version learned from it. "
                "Train a new version."
            )
        saved = load_file(folder / WEIGHTS_FILE)
        self = cls(encoder, nn.ModuleList(), saved["counts"].numpy(), settings)
        self.members.extend(self.make_member() for _ in range(settings["networks"]))
        self.members.to(DEVICE).eval()
        for name, weights in self._learnt().items():
            weights.data.copy_(saved[name])
        return self

    def _learnt(self) -> dict[str, nn.Parameter]:
        both = nn.ModuleDict({"encoder": self.encoder, "members": self.members})
        return {name: each for name, each in both.named_parameters() if each.requires_grad}


def _log_counts(papers: Sequence[Cleaned]) -> Numbers:
    """NaN for one that is unknown. Counts describe a body, so they go with one."""
    known = [paper.counts if paper.body else {} for paper in papers]
    return np.log1p(
        [[float(np.clip(own.get(name, np.nan), 0, 1e6)) for name in COUNTS] for own in known]
    )


def _filled(counts: Numbers, seed: int) -> Numbers:
    """An unknown count borrows another paper's, so that having one tells nothing."""
    generator, filled = np.random.default_rng(seed), counts.copy()
    for column, unknown in zip(filled.T, np.isnan(counts).T, strict=True):
        column[unknown] = 0 if unknown.all() else generator.choice(column[~unknown], unknown.sum())
    return filled


def _reading(
    paper: Cleaned, logit: float, of_sentences: list[float], of_paragraphs: list[float]
) -> Reading:
    by_place: dict[tuple[int, int], float] = defaultdict(float)
    for paragraph, weight in zip(paper.body, of_paragraphs, strict=False):
        by_place[paragraph.place] += weight
    sentences = zip(paper.spans, of_sentences, strict=False)  # The weights are padded.
    return Reading(
        logit,
        tuple(SentenceWeight(*span, weight) for span, weight in sentences),
        tuple(ParagraphWeight(*place, weight) for place, weight in by_place.items() if weight),
    )
