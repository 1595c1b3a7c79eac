"""What a format could not hold as it is, so that whoever exports is told."""

from collections import Counter
from enum import StrEnum


class Loss(StrEnum):
    WIDENED = "Spans widened to whole tokens"
    JOINED = "Spans joined to an overlapping span of the same answer"
    SHIFTED = (
        "Spans after an emoji or the like, which are right in the file but which doccano draws"
        " too far left"
    )


class Losses:
    """A writer adds to it as it goes, so it is complete only once the last byte is written."""

    def __init__(self) -> None:
        self.counts: Counter[Loss] = Counter()
        self._first: dict[Loss, str] = {}

    def add(self, loss: Loss, paper: str, quote: str) -> None:
        self.counts[loss] += 1
        self._first.setdefault(loss, f"{quote!r:.80} in {paper}")

    def notes(self) -> list[str]:
        """One sentence for each kind of loss; none if the file holds everything exactly."""
        return [
            f"{loss}: {count:,}. The first: {self._first[loss]}."
            for loss, count in self.counts.items()
        ]
