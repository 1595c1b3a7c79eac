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
    if isinstance(shape, dict):
        if not isinstance(value, dict):
            return None
        fields = {name: conform(value.get(name), part, fill=fill) for name, part in shape.items()}
        return fields if fill else {name: v for name, v in fields.items() if v is not None}
    if isinstance(shape, list):
        if not isinstance(value, list):
            return [] if fill else None
        items = (conform(item, shape[0], fill=fill) for item in value)
        return [item for item in items if item is not None]
    if shape is bool and fill:
        return value is True
    if isinstance(shape, EnumType):
        return value if value in list(shape) else None
    if type(value) is int and shape in (int, float):
        return shape(value) if abs(value) <= _LARGEST_INT else None
    return value if isinstance(value, shape) else None
