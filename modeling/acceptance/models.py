"""The acceptance models: MHM, the lexical scorers, and both together.

A paper is seen in one of two views: its abstract, or its full text. Each view has a calibration of
its own with the same base rate, so that having a full text does not itself move a score.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from safetensors.numpy import load_file, save_file

from modeling.acceptance.base import FEWEST_OF_EACH, Document, Forecast, Options, check_enough
from modeling.acceptance.calibration import Calibration, best_threshold
from modeling.acceptance.cleaning import Cleaned, clean
from modeling.acceptance.lexical import Folds, Style, Words
from modeling.acceptance.metrics import Flags, Numbers
from modeling.acceptance.networks import NARROW, REFERENCE, Networks, Reading, Recipe
from modeling.acceptance.training import in_parts
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress, no_progress, part_of
from modeling.extractors.spans.pretrained import DEVICE
from modeling.extractors.threads import one_thread

FOLDS = 5
PAPERS_AT_ONCE = 32
ABSTRACT, BODY = "abstract", "body"
SCORERS: dict[str, type[Words | Style]] = {"words": Words, "style": Style}
Scores = dict[str, Numbers]


@dataclass
class Blend:
    is_lexical: ClassVar[bool] = True
    frozen_members: ClassVar[int] = FOLDS  # A tuned encoder is too large to keep several of.
    frozen_recipe: ClassVar[Recipe] = NARROW
    networks_class: ClassVar[type[Networks]] = Networks

    scorers: dict[str, Words | Style]  # By the part that each reads and its kind: `body.words`.
    networks: Networks | None
    views: dict[str, Calibration]
    threshold: float
    settings: dict[str, Any]

    @classmethod
    @one_thread()
    def train(
        cls,
        documents: Sequence[Document],
        labels: Sequence[bool],
        options: Options,
        progress: Progress = no_progress,
    ) -> Self:
        truth = np.array(labels, dtype=bool)
        check_enough(int(truth.sum()), int((~truth).sum()))
        if cls.frozen_members and not options.encoder:
            raise InvalidInput("MHM needs an encoder. Name one, or choose the lexical model.")
        papers = _training_papers(documents, truth, part_of(progress, 0, 0.1))
        full = np.array([bool(paper.body) for paper in papers])
        folds = _folds(truth, full, options.seed)
        rows = {ABSTRACT: np.ones_like(full)} | ({BODY: full} if full.any() else {})
        self = cls({}, None, {}, 0.5, {"seed": options.seed, "full_texts": int(full.sum())})

        unseen: dict[str, Scores] = {ABSTRACT: {}, BODY: {}}
        if cls.frozen_members:
            tune = DEVICE.type == "cuda" if options.tune is None else options.tune
            members, recipe = (1, REFERENCE) if tune else (cls.frozen_members, cls.frozen_recipe)
            options, own = replace(options, tune=tune), part_of(progress, 0.1, 0.9)
            self.networks, (unseen[ABSTRACT]["mhm"], unseen[BODY]["mhm"]) = (
                cls.networks_class.train(papers, truth, folds, members, recipe, options, own)
            )
            self.settings["mhm"] = self.networks.settings
            validation = folds < members
        else:
            validation = folds < FOLDS
        for part, own_rows in rows.items() if cls.is_lexical else ():
            texts = [_text(papers[index], part) for index in np.flatnonzero(own_rows)]
            for kind, scorer in SCORERS.items():
                progress(0.9, f"Weighing the {kind} of the {part}")
                name, scores = f"{part}.{kind}", np.zeros(len(papers))
                self.scorers[name], scores[own_rows] = scorer.train(
                    texts, truth[own_rows], folds[own_rows]
                )
                unseen[part][name] = unseen[BODY][name] = scores

        probabilities = np.zeros(len(papers))
        for view, own_rows in rows.items():
            checked = own_rows & validation
            seen = {name: scores[checked] for name, scores in unseen[view].items()}
            self.views[view] = Calibration.learn(seen, truth[checked], truth.mean())
            probabilities[checked] = self.views[view].probabilities(seen)
        self.threshold = best_threshold(probabilities[validation], truth[validation])
        self.settings |= {"validation_papers": int(validation.sum()), "threshold": self.threshold}
        return self

    @one_thread()
    def predict(
        self,
        documents: Sequence[Document],
        cache: Path | None = None,
        progress: Progress = no_progress,
    ) -> list[Forecast]:
        forecasts: list[Forecast] = []
        for batch in in_parts(range(len(documents)), PAPERS_AT_ONCE):
            progress(len(forecasts) / len(documents), "Scoring papers")
            forecasts += self._forecasts([clean(documents[index]) for index in batch], cache)
        return forecasts

    def _forecasts(self, whole: Sequence[Cleaned], cache: Path | None) -> list[Forecast]:
        papers = whole if BODY in self.views else [paper._replace(body=[]) for paper in whole]
        scores = {
            name: scorer.score([_text(paper, name.partition(".")[0]) for paper in papers])
            for name, scorer in self.scorers.items()
        }
        readings = [Reading(0, (), ())] * len(papers)
        if self.networks:
            readings = self.networks.read(papers, cache)
            scores["mhm"] = np.array([reading.logit for reading in readings])
        by_view = {view: own.probabilities(scores) for view, own in self.views.items()}
        forecasts = []
        for index, (paper, (_, *attention)) in enumerate(zip(papers, readings, strict=True)):
            chance = float(by_view[BODY if paper.body else ABSTRACT][index])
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
            cls.networks_class.load(folder, settings["mhm"]) if "mhm" in settings else None,
            {view: Calibration(*stored) for view, stored in record["views"].items()},
            settings["threshold"],
            settings,
        )


class MhmAlone(Blend):
    is_lexical = False
    frozen_members = 1


class Lexical(Blend):
    frozen_members = 0


def _training_papers(
    documents: Sequence[Document], labels: Flags, progress: Progress
) -> list[Cleaned]:
    """Bodies teach only if there are enough of them with each decision."""
    papers = []
    for done, document in enumerate(documents):
        progress(done / len(labels), "Removing giveaways")
        papers.append(clean(document))
    of_bodies = labels[[bool(paper.body) for paper in papers]]
    if min(of_bodies.sum(), (~of_bodies).sum()) < FEWEST_OF_EACH:
        return [paper._replace(body=[]) for paper in papers]
    return papers


def _folds(labels: Flags, full: Flags, seed: int) -> Folds:
    """Dealt in turn, so that every fold has both decisions in both views."""
    lots = np.random.default_rng(seed).random(len(labels))
    return np.lexsort((lots, full, labels)).argsort() % FOLDS


def _text(paper: Cleaned, part: str) -> list[str]:
    return paper.body_sentences if part == BODY else [paper.title, *paper.abstract]
