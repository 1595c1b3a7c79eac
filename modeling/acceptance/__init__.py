"""Acceptance models by name. Each is imported on first use, so that listing them loads no torch."""

from pkgutil import resolve_name
from typing import cast

from modeling.acceptance.base import AcceptanceModel
from modeling.errors import InvalidInput

BLEND, MHM, LEXICAL = "blend", "mhm", "lexical"
MODELS = {
    BLEND: "modeling.acceptance.models:Blend",
    MHM: "modeling.acceptance.models:MhmAlone",
    LEXICAL: "modeling.acceptance.models:Lexical",
}


def best_model(encoder: str) -> str:
    """The name of the model to train when none is asked for."""
    return BLEND if encoder else LEXICAL


def check_model_name(name: str) -> None:
    if name not in MODELS:
        raise InvalidInput(f"Unknown model {name!r:.80}. Choose from: {', '.join(MODELS)}.")


def model_class(name: str) -> type[AcceptanceModel]:
    check_model_name(name)
    return cast(type[AcceptanceModel], resolve_name(MODELS[name]))
