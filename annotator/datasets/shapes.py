"""Declares which fields a record may have, so that nothing else gets out.

A shape is a dict of shapes, a list of one shape, or the type of a value.
"""

from enum import EnumType
from typing import Any

from modeling.contributions import Ruling
from modeling.outcomes import Outcome

_RANGES = [{"start": int, "end": int}]
# How one worker came to one answer.
WORK = {
    "seconds": float,
    "blind": bool,
    "suggestion": {
        "outcome": Outcome,
        "model_version": int,
        "proposes": [str],
        "spans": _RANGES,
        "chosen": _RANGES,
    },
}
# How a paper came to one best answer.
ORIGIN = {
    "validated": bool,
    "consensus": bool,
    "bulk": bool,
    "confidence": float,
    "sources": [{"worker": str, "reviewer": str, "verdict": Ruling, **WORK}],
}
_LARGEST_INT = 2**31 - 1


def conform(value: Any, shape: Any, *, fill: bool) -> Any:
    """Drops what `shape` lacks, or has another type for. `fill` gives every field a value."""
    if type(value) is shape:
        return None if shape is int and abs(value) > _LARGEST_INT else value
    if isinstance(shape, dict) and isinstance(value, dict):
        fields = {name: conform(value.get(name), part, fill=fill) for name, part in shape.items()}
        return fields if fill else {name: v for name, v in fields.items() if v is not None}
    if isinstance(shape, list):
        if not isinstance(value, list):
            return [] if fill else None
        return [kept for item in value if (kept := conform(item, shape[0], fill=fill)) is not None]
    if shape is bool and fill:
        return False
    if shape is float and type(value) is int and abs(value) <= _LARGEST_INT:
        return float(value)
    return value if isinstance(shape, EnumType) and value in list(shape) else None
