"""Trains and runs the stand-ins. They read the title and the abstract only, as a worker does.

That also keeps the length of a camera-ready text, or its being there at all, out of their answers.
"""

import shutil
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import orjson
from django.db import transaction

from annotator.acceptance.examples import DecidedPaper, decided_sides, fingerprints
from annotator.acceptance.predicting import vector_cache
from annotator.forecasts.models import StandIns
from annotator.jobs.running import Run
from annotator.learning.loading import load_version
from annotator.papers.hashing import hash_text, hash_title
from modeling.acceptance import model_class
from modeling.acceptance.base import AcceptanceModel, Document, Forecast, Options
from modeling.acceptance.metrics import evaluate
from modeling.extractors.base import Progress, part_of

FOLDS = 3
_SEEN = "seen.json"


def run_training(run: Run) -> None:
    version = run.job.project.acceptance_versions.get(pk=run.job.arguments["version"])
    stand_ins = StandIns(version=version)
    training, test = (list(map(_abstract_only, side)) for side in decided_sides(version.project))
    options = Options(version.encoder, tune=False, cache=vector_cache(), seed=version.seed)
    labels: list[bool] = []
    forecasts: list[Forecast] = []
    seen = []
    for fold in range(FOLDS):
        left_out = [paper for paper in (*training, *test) if _fold_of(paper.document) == fold]
        barred = _fingerprints(left_out)
        learned = [paper for paper in training if barred.isdisjoint(fingerprints(paper.document))]
        progress = part_of(run.progress, fold / FOLDS, (fold + 1) / FOLDS)
        model = model_class(version.name).train(
            [paper.document for paper in learned],
            [paper.accepted for paper in learned],
            options,
            part_of(progress, 0, 0.8),
        )
        documents = [paper.document for paper in left_out]
        forecasts += model.predict(documents, vector_cache(), part_of(progress, 0.8, 1))
        labels += [paper.accepted for paper in left_out]
        seen.append(sorted(_fingerprints(learned)))
        run.record(step="Saving")  # It stops here if another attempt has taken the folder over.
        shutil.rmtree(folder := stand_ins.folder / str(fold), ignore_errors=True)
        folder.mkdir(parents=True)
        model.save(folder)
    (stand_ins.folder / _SEEN).write_bytes(orjson.dumps(seen))
    evaluation = evaluate(labels, forecasts)
    stand_ins.scores = evaluation.to_json() if evaluation else {}
    with transaction.atomic():
        run.finish()
        stand_ins.save()


def forecast_unseen(
    stand_ins: StandIns, documents: Sequence[Document], progress: Progress
) -> list[Forecast | None]:
    """None for a paper that every one of them has learned, under its title or its abstract."""
    version = stand_ins.version
    seen = load_version(version, lambda *_: _load_seen(stand_ins.folder))
    folds = [next(_unaware(document, seen), None) for document in documents]
    forecasts: dict[int, Forecast] = {}
    for fold in range(FOLDS):  # One in memory at a time, since each has its own encoder.
        if own := [index for index, each in enumerate(folds) if each == fold]:
            progress(fold / FOLDS, "Scoring the next papers")
            model = load_version(version, partial(_load, stand_ins.folder / str(fold)))
            scored = model.predict([documents[index] for index in own], vector_cache())
            forecasts.update(zip(own, scored, strict=True))
            del model
    return [forecasts.get(index) for index in range(len(documents))]


def _fold_of(document: Document) -> int:
    """By title where there is one, so that a paper and its resubmission are left out together."""
    return int(hash_title(document.title) or hash_text(document.abstract), 16) % FOLDS


def _unaware(document: Document, seen: list[set[str]]) -> Iterator[int]:
    """Its own fold first. That one has learned it only if its title has come or changed since."""
    folds = ((_fold_of(document) + step) % FOLDS for step in range(FOLDS))
    return (fold for fold in folds if seen[fold].isdisjoint(fingerprints(document)))


def _abstract_only(paper: DecidedPaper) -> DecidedPaper:
    whole = paper.document
    return paper._replace(document=Document(whole.title, whole.abstract, year=whole.year))


def _fingerprints(papers: list[DecidedPaper]) -> set[str]:
    return {each for paper in papers for each in fingerprints(paper.document)}


def _load_seen(folder: Path) -> list[set[str]]:
    return [set(own) for own in orjson.loads((folder / _SEEN).read_bytes())]


def _load(folder: Path, name: str, _: Path) -> AcceptanceModel:
    return model_class(name).load(folder)
