"""Where things go in the dashboard's SVG charts. Percentages let a chart fill any width."""

import math
from datetime import datetime, timedelta
from typing import Any

MOST_GRID_LINES = 6
FEWEST_DOTS, MOST_DOTS = 10, 1000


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


def progress_chart(stage: dict[str, Any], now: datetime) -> dict[str, Any] | None:
    """The past takes at least half of the width, however far off the finish is."""
    history = [(datetime.fromisoformat(step["at"]), step["done"]) for step in stage["history"]]
    if not history:
        return None
    done, goal, start = stage["done"], stage["done"] + stage["left"], history[0][0]
    last = max(now if stage["left"] else history[-1][0], start + timedelta(seconds=1))
    end, ahead = last, []
    if stage["per_hour"]:
        end = min(stage["finish"] or last + (last - start), last + (last - start))
        ahead = [(last, done), (end, done + stage["per_hour"] * (end - last) / timedelta(hours=1))]

    def points(line: list[tuple[datetime, Any]]) -> str:
        return " ".join(f"{(t - start) / (end - start):.4f},{1 - n / goal:.4f}" for t, n in line)

    return {
        "past": points([(start, 0), *history, (last, done)]),
        "ahead": points(ahead),
        "goal": goal,
        "start": start,
        "end": end,
    }


def worker_chart(workers: list[dict[str, Any]]) -> dict[str, Any] | None:
    """Reliability against papers. Those are on a log scale, as a few workers do most of them."""
    rated = [worker for worker in workers if worker["reliability"] is not None][:MOST_DOTS]
    if len(rated) < FEWEST_DOTS:
        return None
    reach = math.log10(max(worker["papers"] for worker in rated)) + 0.1

    def across(papers: int) -> str:
        return _percent(math.log10(papers), -0.1, reach)

    return {
        "grid": [(score, _percent(score, 100, 0)) for score in range(0, 101, 25)],
        "ticks": [(10**power, across(10**power)) for power in range(int(reach) + 1)],
        "dots": [(w, across(w["papers"]), _percent(w["reliability"], 1, 0)) for w in rated],
    }


def _percent(value: float, start: float, end: float) -> str:
    return f"{100 * (value - start) / (end - start):.2f}%"
