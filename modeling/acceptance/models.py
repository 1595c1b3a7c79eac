"""The acceptance models: MHM, the lexical scorers, and both together.

A paper is seen in one of two views: its abstract, or its full text. Each view has a calibration of
its own with the same base rate, so that having a full text does not itself move a score.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress, product
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from modeling.acceptance import MHM
from modeling.acceptance.base import FEWEST_OF_EACH, Document, Forecast, Options, check_enough
from modeling.acceptance.calibration import Calibration, best_threshold
from modeling.acceptance.cleaning import Cleaned, clean
from modeling.acceptance.lexical import Lesson, Style, Words
from modeling.acceptance.metrics import Flags, Numbers
from modeling.acceptance.networks import NARROW, REFERENCE, Networks, Reading, Recipe
from modeling.acceptance.training import in_parts
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress, no_progress, part_of
from modeling.extractors.spans.pretrained import DEVICE
from modeling.extractors.threads import one_thread

FOLDS = 5
PAPERS_AT_ONCE = 32
# Of each decision. A view calibrated on fewer would lose what all the abstracts taught.
FEWEST_BODIES_AMONG_ABSTRACTS = 100
WORTH_A_YEAR_LATER = 0.7  # Topics go out of fashion.
ABSTRACT, BODY = "abstract", "body"
SCORERS: dict[str, type[Words | Style]] = {"words": Words, "style": Style}
Scores = dict[str, Numbers]


@dataclass
class Blend:
    is_lexical: ClassVar[bool] = True
    frozen_members: ClassVar[int] = FOLDS  # A tuned encoder is too large to keep several of.
    frozen_recipe: ClassVar[Recipe] = NARROW
    tuned_recipe: ClassVar[Recipe] = REFERENCE
    networks_class: ClassVar[type[Networks]] = Networks

    scorers: dict[str, Words | Style]  # By the part that each reads and its kind: `body.words`.
    networks: Networks | None
    views: dict[str, Calibration]
    threshold: float
    settings: dict[str, Any]

    @classmethod
    def train(
        cls,
        documents: Sequence[Document],
        labels: Sequence[bool],
        options: Options,
        progress: Progress = no_progress,
    ) -> Self:
        check_enough(sum(labels), len(labels) - sum(labels))
        if cls.frozen_members and not options.encoder:
            raise InvalidInput("MHM needs an encoder. Name one, or choose the lexical model.")
        papers = []
        for done, document in enumerate(documents):
            progress(0.1 * done / len(labels), "Removing giveaways")
            papers.append(clean(document))
        return cls.learn(papers, np.array(labels, dtype=bool), options, part_of(progress, 0.1, 1))

    @classmethod
    @one_thread()
    def learn(
        cls,
        papers: Sequence[Cleaned],
        labels: Flags,
        options: Options,
        progress: Progress = no_progress,
    ) -> Self:
        full = np.array([bool(paper.body) for paper in papers])
        needed = FEWEST_OF_EACH if full.mean() >= 0.5 else FEWEST_BODIES_AMONG_ABSTRACTS
        if min(labels[full].sum(), (~labels[full]).sum()) < needed:
            papers, full = [paper._replace(body=[]) for paper in papers], np.zeros_like(full)
        rows = {ABSTRACT: np.ones_like(full)} | ({BODY: full} if full.any() else {})
        self = cls({}, None, {}, 0.5, {"seed": options.seed, "full_texts": int(full.sum())})
        # By view and by scorer: each paper's score from a fit that did not learn from it.
        unseen: dict[str, Scores] = {ABSTRACT: {}, BODY: {}}
        folds = checks = validation_sets(labels, full, options.seed, FOLDS)

        if cls.frozen_members:
            tune = DEVICE.type == "cuda" if options.tune is None else options.tune
            members, recipe = (
                (1, cls.tuned_recipe) if tune else (cls.frozen_members, cls.frozen_recipe)
            )
            checks = validation_sets(labels, full, options.seed, members)
            self.networks, (unseen[ABSTRACT][MHM], unseen[BODY][MHM]) = cls.networks_class.train(
                papers,
                labels,
                checks,
                recipe,
                replace(options, tune=tune),
                part_of(progress, 0, 0.9),
            )
            self.settings[MHM] = self.networks.settings

        for part, kind in product(rows, SCORERS if cls.is_lexical else ()):
            progress(0.9, f"Weighing the {kind} of the {part}")
            name, own, scores = f"{part}.{kind}", rows[part], np.zeros(len(papers))
            learnt = list(compress(papers, own))
            self.scorers[name], scores[own] = SCORERS[kind].train(
                [_text(paper, part) for paper in learnt],
                Lesson(labels[own], _recency(learnt), folds[:, own]),
            )
            unseen[part][name] = unseen[BODY][name] = scores

        validation, probabilities = checks.any(0), np.zeros(len(papers))
        for view, own in rows.items():
            checked = own & validation
            table = {name: scores[checked] for name, scores in unseen[view].items()}
            self.views[view] = Calibration.learn(table, labels[checked], labels.mean())
            probabilities[checked] = self.views[view].probabilities(table)
        self.threshold = best_threshold(probabilities[validation], labels[validation])
        self.settings |= {"validation_papers": int(validation.sum()), "threshold": self.threshold}
        return self

    def predict(
        self,
        documents: Sequence[Document],
        cache: Path | None = None,
        progress: Progress = no_progress,
    ) -> list[Forecast]:
        forecasts: list[Forecast] = []
        for batch in in_parts(range(len(documents)), PAPERS_AT_ONCE):
            progress(len(forecasts) / len(documents), "Scoring papers")
            forecasts += self.forecast([clean(documents[index]) for index in batch], cache)
        return forecasts

    @one_thread()
    def forecast(self, whole: Sequence[Cleaned], cache: Path | None) -> list[Forecast]:
        papers = whole if BODY in self.views else [paper._replace(body=[]) for paper in whole]
        scores = {
            name: scorer.score([_text(paper, name.partition(".")[0]) for paper in papers])
            for name, scorer in self.scorers.items()
        }
        readings = [Reading(0, (), ())] * len(papers)
        if self.networks:
            readings = self.networks.read(papers, cache)
            scores[MHM] = np.array([reading.logit for reading in readings])
        by_view = {view: own.probabilities(scores) for view, own in self.views.items()}
        forecasts = []
        for index, (paper, reading) in enumerate(zip(papers, readings, strict=True)):
            chance = float(by_view[BODY if paper.body else ABSTRACT][index])
            attention = reading.sentences, reading.paragraphs
            forecasts.append(Forecast(chance, chance >= self.threshold, paper.length, *attention))
        return forecasts

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, scorer in self.scorers.items():
            save_file(scorer._asdict(), folder / f"{name}.safetensors")
        if self.networks:
            self.networks.save(folder)
        record = {"scorers": list(self.scorers), "views": self.views, "settings": self.settings}
        (folder / "model.json").write_text(json.dumps(record))

    @classmethod
    def load(cls, folder: Path) -> Self:
        record = json.loads((folder / "model.json").read_text())
        settings = record["settings"]
        return cls(
            {
                name: SCORERS[name.partition(".")[2]](**load_file(folder / f"{name}.safetensors"))
                for name in record["scorers"]
            },
            cls.networks_class.load(folder, settings[MHM]) if MHM in settings else None,
            {view: Calibration(*stored) for view, stored in record["views"].items()},
            settings["threshold"],
            settings,
        )


class MhmAlone(Blend):
    is_lexical = False
    frozen_members = 1


class Lexical(Blend):
    frozen_members = 0


def validation_sets(labels: Flags, full: Flags, seed: int, sets: int) -> Flags:
    """(sets, papers). Papers are dealt in turn, so that each set has both decisions in both views.

    Several sets share all papers out. A single one takes two in nine, as in the paper's 7:2:1.
    """
    lots = np.random.default_rng(seed).random(len(labels))
    turn = np.lexsort((lots, full, labels)).argsort()
    if sets == 1:
        return np.isin(turn % 9, (0, 4))[None]
    return np.equal(turn % sets, np.arange(sets)[:, None])


def _recency(papers: Sequence[Cleaned]) -> Numbers:
    """Weights with a mean of 1. They are bounded, so that a stray year cannot silence the rest."""
    usual = np.median([paper.year for paper in papers if paper.year] or [0])
    weights = WORTH_A_YEAR_LATER ** np.clip(
        [usual - (paper.year or usual) for paper in papers], -3, 3
    )
    return np.asarray(weights / weights.mean())


def _text(paper: Cleaned, part: str) -> list[str]:
    return paper.body_sentences if part == BODY else [paper.title, *paper.abstract]
