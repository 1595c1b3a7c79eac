"""Loads a saved version of any kind. Only job workers and commands do, as it loads torch."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from annotator.learning.models import Version
from modeling.errors import InvalidInput
from modeling.extractors.base import ModelUnavailable

Model = TypeVar("Model")


def load_version(version: Version, load: Callable[[str, Path], Model]) -> Model:
    """`load` takes the model's name and its folder."""
    try:
        return load(version.name, version.folder)
    except ModelUnavailable:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InvalidInput(f"{version} cannot be loaded: {error!r:.200}. Train again.") from error


def load_to_serve(version: Version, load: Callable[[], Model]) -> Model:
    """Keeps `load_error` up to date, which lets any new version take its place."""
    row = version.of(version.project).filter(pk=version.pk)
    try:
        model = _with_a_second_try(load)
    except InvalidInput as error:
        row.update(load_error=str(error))
        raise
    if version.load_error:
        row.update(load_error="")
    return model


def _with_a_second_try(load: Callable[[], Model]) -> Model:
    """A passing fault must not cost a good version its place."""
    with suppress(InvalidInput):
        return load()
    return load()
