"""Where things go in the dashboard's SVG charts. Percentages let a chart fill any width."""

import math
from typing import Any

MOST_GRID_LINES = 6


def curve_chart(points: list[dict[str, Any]]) -> dict[str, Any]:
    """The points stand evenly apart, since each has twice the papers of the one before."""
    lowest = min(point["score"]["low"] for point in points)
    highest = max(point["score"]["high"] for point in points)
    step = next(s for s in (2, 5, 10, 20, 25) if (highest - lowest) / s <= MOST_GRID_LINES - 2)
    bottom = min(math.floor(lowest / step) * step, 100 - step)
    top = max(math.ceil(highest / step) * step, bottom + step)
    marks = [
        {
            **point,
            "x": _percent(n + 0.5, 0, len(points)),
            "y": {name: _percent(score, top, bottom) for name, score in point["score"].items()},
        }
        for n, point in enumerate(points)
    ]
    return {
        "grid": [(score, _percent(score, top, bottom)) for score in range(bottom, top + 1, step)],
        "marks": marks,
        "segments": list(zip(marks, marks[1:], strict=False)),
    }


def interval_chart(effect: dict[str, float]) -> dict[str, str]:
    """Shows whether an interval is clear of zero, which is in the middle."""
    reach = 1.1 * max(map(abs, effect.values())) or 1
    return {name: _percent(value, -reach, reach) for name, value in effect.items()}


def _percent(value: float, start: float, end: float) -> str:
    return f"{100 * (value - start) / (end - start):.2f}%"
