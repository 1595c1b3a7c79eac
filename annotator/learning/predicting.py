"""Runs a saved version. Only job workers and commands call this, as it loads torch."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

from annotator.learning.fitting import fit_to_questionnaire
from annotator.learning.loading import load_version
from annotator.learning.models import ModelVersion, serving_version
from annotator.papers.matching import record_to_paper
from annotator.projects.access import Seat
from annotator.projects.models import Role
from crawler.records import PaperRecord
from modeling.extractors import check_extractor_name, extractor_class
from modeling.extractors.base import Extractor

BATCH = 64


def load_extractor(version: ModelVersion) -> Extractor:
    return load_version(version, _load)


@lru_cache(maxsize=4)
def _load(name: str, folder: Path) -> Extractor:
    return extractor_class(name).load(folder)


def choose_version(seat: Seat, name: str | None) -> ModelVersion | None:
    """The named model's newest version, or the one that serves."""
    seat.require(Role.MANAGER)
    if not name:
        return serving_version(seat.project)
    check_extractor_name(name)
    return seat.project.versions.filter(name=name).first()


def predict_records(
    version: ModelVersion, records: Iterable[PaperRecord]
) -> Iterator[dict[str, Any]]:
    extractor, remaining = load_extractor(version), iter(records)
    while batch := list(islice(remaining, BATCH)):
        predictions = extractor.predict([record.abstract for record in batch])
        for record, prediction in zip(batch, predictions, strict=True):
            paper = record_to_paper(record, version.project)
            answers = prediction.to_json(paper.abstract)
            yield paper.to_json() | fit_to_questionnaire(answers, version.project.questionnaire)
