"""Puts papers into splits, and compares them with the release before."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

import orjson

from annotator.datasets.models import Release, ReleasedPaper
from annotator.papers.hashing import hash_text
from annotator.papers.models import Paper
from modeling.holdout import lot


class Splitter:
    def __init__(self, release: Release) -> None:
        self._release = release
        frozen = release.project.releases.exclude(frozen_at=None)
        self.previous = frozen.first()
        self._earlier = list(frozen.values_list("pk", flat=True))
        self._changes = Counter(added=0, changed=0, unchanged=0)

    def place(self, batch: Sequence[tuple[Paper, dict[str, Any]]]) -> list[ReleasedPaper]:
        """A text that any release has had stays where it was. Save what this gives."""
        released = ReleasedPaper.objects.filter(
            release__in=self._earlier, text_hash__in={paper.text_hash for paper, _ in batch}
        )
        splits = dict(released.values_list("text_hash", "split").distinct())
        before = dict(released.filter(release=self.previous).values_list("number", "answers_hash"))
        entries = [
            ReleasedPaper(
                release=self._release,
                number=paper.pk,
                text_hash=paper.text_hash,
                split=splits.get(paper.text_hash) or self._draw(paper.text_hash),
                answers_hash=_hash_answers(row),
            )
            for paper, row in batch
        ]
        for entry in entries:
            old = before.get(entry.number)
            same = "unchanged" if old == entry.answers_hash else "changed"
            self._changes[same if old else "added"] += 1
        return entries

    def changes(self) -> dict[str, Any] | None:
        """In papers, once all are placed. None for a first release."""
        if self.previous is None:
            return None
        before = self.previous.summary
        return {
            "since": self.previous.name,
            **self._changes,
            "removed": before["papers"] - self._changes["changed"] - self._changes["unchanged"],
            "before": {name: before[name] for name in ("papers", "answers", "basis", "include")},
            "questionnaire_changed": before["questionnaire_revision"]
            != self._release.project.questionnaire.revision,
        }

    def _draw(self, text_hash: str) -> str:
        """Test takes the lowest lots: the papers that our own models are held back from."""
        drawn, test = lot(text_hash), self._release.test_percent
        if drawn < test:
            return "test"
        return "dev" if drawn < test + self._release.dev_percent else "train"


def _hash_answers(row: dict[str, Any]) -> str:
    answers = sorted(
        (each["question"], each["status"], sorted((s["start"], s["end"]) for s in each["spans"]))
        for each in row["answers"]
    )
    return hash_text(orjson.dumps([sorted(row["proposes"]), answers]).decode())
