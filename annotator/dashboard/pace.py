"""Work over time, and when it will be done if it goes on like that."""

from collections import Counter
from datetime import datetime, timedelta
from itertools import accumulate
from typing import Any

STEPS = 120
RECENT = timedelta(days=7)
FEWEST_FOR_A_PACE = 5
FORESEEABLE = timedelta(days=365)


class Timeline:
    """Counts events in even steps from `start` to `end`, and keeps the times of recent ones."""

    def __init__(self, start: datetime, end: datetime) -> None:
        self._start, self._end = start, end
        self._step = max(end - start, timedelta(seconds=1)) / STEPS
        self._counts: Counter[int] = Counter()
        self._recent: list[datetime] = []

    def add(self, at: datetime, *, by_hand: bool) -> None:
        """Only work done by hand sets the pace: an import says nothing about tomorrow."""
        self._counts[min(max((at - self._start) // self._step, 0), STEPS - 1)] += 1
        if by_hand and self._end - RECENT < at <= self._end:
            self._recent.append(at)

    def to_json(self) -> dict[str, Any]:
        totals = accumulate(self._counts[step] for step in range(STEPS))
        # The later half, so that a pilot some days ago does not hide a crowd that is here now.
        paced = max(len(self._recent) // 2, FEWEST_FOR_A_PACE)
        since, *later = sorted(self._recent)[-paced - 1 :] or [self._end]
        return {
            "done": self._counts.total(),
            "recent": len(later),
            "since": since.isoformat(),
            "history": [
                {"at": (self._start + self._step * (step + 1)).isoformat(), "done": done}
                for step, done in enumerate(totals)
                if self._counts[step] or self._counts[step + 1]
            ],
        }


def forecast(stage: dict[str, Any], now: datetime) -> dict[str, Any]:
    """Takes a timeline with the number `left`. The pace falls for as long as nobody works."""
    elapsed = now - datetime.fromisoformat(stage["since"])
    per_hour = finish = None
    if (
        stage["left"]
        and stage["recent"] >= FEWEST_FOR_A_PACE
        and timedelta(0) < elapsed < 2 * RECENT
    ):
        per_hour = stage["recent"] / (elapsed / timedelta(hours=1))
        if (hours := stage["left"] / per_hour) < FORESEEABLE / timedelta(hours=1):
            finish = now + timedelta(hours=hours)
    return stage | {"per_hour": per_hour, "finish": finish}
