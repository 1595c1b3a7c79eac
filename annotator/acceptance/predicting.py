"""Runs a saved version. Only job workers and commands call this, as it loads torch."""

from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import orjson
from django.conf import settings

from annotator.acceptance.models import AcceptanceVersion
from annotator.learning.loading import load_to_serve, load_version
from modeling.acceptance import model_class
from modeling.acceptance.base import AcceptanceModel

MODELS_IN_MEMORY = 2
_TRAINED_ON = "trained_on.json"


class Trained(NamedTuple):
    model: AcceptanceModel
    # The hashes of the abstracts and titles that it learned from. Too many for the version's row.
    seen: frozenset[str]

    def save(self, folder: Path) -> None:
        self.model.save(folder)
        (folder / _TRAINED_ON).write_bytes(orjson.dumps(sorted(self.seen)))


def vector_cache() -> Path:
    return Path(settings.MEDIA_ROOT, "cache", "sentences")


def load_trained(version: AcceptanceVersion) -> Trained:
    return load_to_serve(version, lambda: load_version(version, _load))


@lru_cache(maxsize=MODELS_IN_MEMORY)
def _load(name: str, folder: Path) -> Trained:
    seen = frozenset(orjson.loads((folder / _TRAINED_ON).read_bytes()))
    return Trained(model_class(name).load(folder), seen)
