"""Adds up a project's annotations, one paper at a time, into what the dashboard shows."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from statistics import median
from typing import Any

from annotator.annotation.models import Annotation
from annotator.annotation.submitting import MAX_SECONDS
from annotator.dashboard.pace import Timeline
from annotator.papers.models import Paper, PaperState
from modeling.agreement import Tally
from modeling.contributions import FINAL, Contribution

DISPUTED_BELOW = 0.5
DISPUTES_KEPT = 5
REVIEWED = (PaperState.VALIDATED, PaperState.REJECTED)


@dataclass
class _Disputes:
    count: int = 0
    # A heap of (-F1, workers, paper): of two papers with one F1, more workers is worse.
    worst: list[tuple[float, int, int]] = field(default_factory=list)

    def add(self, paper: int, f1: float, workers: int) -> None:
        self.count += f1 < DISPUTED_BELOW
        if f1 < 1:
            push = heapq.heappush if len(self.worst) < DISPUTES_KEPT else heapq.heappushpop
            push(self.worst, (-f1, workers, paper))

    def to_json(self) -> dict[str, Any]:
        worst = sorted(self.worst, reverse=True)
        papers = [{"number": pk, "f1": -score, "workers": workers} for score, workers, pk in worst]
        return {"disputed": self.count, "most_disputed": papers}


class Census:
    def __init__(self, start: datetime, end: datetime) -> None:
        self.annotated, self.reviewed = Timeline(start, end), Timeline(start, end)
        self._tally = Tally()
        self._disputes: defaultdict[str, _Disputes] = defaultdict(_Disputes)
        self._papers: Counter[str] = Counter()
        self._seconds: defaultdict[str, list[float]] = defaultdict(list)

    def add(self, paper: Paper, rows: Sequence[Annotation]) -> None:
        """Each row comes with `spent`, the seconds of its assignment if it has one."""
        contributions = [row.contribution() for row in rows]
        # Imports can leave one worker several rows. A file's final answer is not one more worker.
        by_worker = {row.worker: row for row in rows if row.worker != FINAL}
        for worker, row in by_worker.items():
            self._papers[worker] += 1
            if seconds := vars(row)["spent"] or _imported_seconds(row):
                self._seconds[worker].append(seconds)
        for row in by_worker.values() or rows[:1]:
            if not row.is_set_aside:
                self.annotated.add(row.created_at, by_hand=row.assignment_id is not None)
        if rows and paper.state in REVIEWED:
            # A verdict that is older than the paper's answers came with them, in a file.
            arrived = min(row.created_at for row in rows).replace(microsecond=0)
            judged = [time for time in _verdict_times(contributions) if time >= arrived]
            in_bulk = any(origin.get("bulk") for origin in paper.resolution.provenance.values())
            self.reviewed.add(max(judged, default=arrived), by_hand=bool(judged) and not in_bulk)
        for key, f1 in self._tally.add(paper.abstract, contributions).items():
            heard = {c.worker for c in contributions if key in c.labels.parts and not c.set_aside}
            self._disputes[key].add(paper.pk, f1, len(heard - {FINAL}))

    def questions(self) -> dict[str, dict[str, Any]]:
        return {
            key: agreement._asdict() | self._disputes[key].to_json()
            for key, agreement in self._tally.results().items()
        }

    def workers(self) -> list[dict[str, Any]]:
        typical = {name: round(median(seconds), 1) for name, seconds in self._seconds.items()}
        return [
            {"name": name, "papers": papers, "seconds": typical.get(name)}
            for name, papers in self._papers.items()
        ]


def _imported_seconds(row: Annotation) -> float:
    """A file may say anything here."""
    stated = (origin.get("seconds") for origin in row.provenance.values())
    return sum(each for each in stated if isinstance(each, int | float) and 0 < each < MAX_SECONDS)


def _verdict_times(contributions: Sequence[Contribution]) -> list[datetime]:
    times = []
    for verdict in (verdict for each in contributions for verdict in each.verdicts):
        with suppress(ValueError):  # An imported verdict has any text for a time, or none.
            times.append(datetime.fromisoformat(verdict.at))
    return [time for time in times if time.tzinfo]
