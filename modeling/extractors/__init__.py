"""Extractors by name. Each is imported on first use, so that listing them loads no torch."""

import os
from pkgutil import resolve_name
from typing import cast

from modeling.errors import InvalidInput
from modeling.extractors.base import Extractor

# torch reads this when it is imported. By default its threads spin while they wait for each other,
# which makes a network three times slower as soon as another job takes a core.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")

QUICK = "quick"
TRANSFORMER = "transformer"
EXTRACTORS = {
    QUICK: "modeling.extractors.quick:QuickLearner",
    TRANSFORMER: "modeling.extractors.transformer:Transformer",
    "fasttext-crf": "modeling.extractors.fasttext_crf:FastTextCrf",
}
# With fewer answers, the transformer adds nothing to the quick learner that it includes.
ANSWERS_FOR_A_TRANSFORMER = 300


def check_extractor_name(name: str) -> None:
    if name not in EXTRACTORS:
        raise InvalidInput(f"Unknown model {name!r:.80}. Choose from: {', '.join(EXTRACTORS)}.")


def extractor_class(name: str) -> type[Extractor]:
    check_extractor_name(name)
    return cast(type[Extractor], resolve_name(EXTRACTORS[name]))
