"""One worker's labels on one paper, with the verdicts that reviewers put beside them."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, Self

from modeling.labels import Labels
from modeling.questionnaire import PROPOSES

# The "worker" of answers that are no one worker's: a file's final ones, or a frozen consensus.
FINAL = ""


class Ruling(StrEnum):
    ACCEPTED = "accepted"
    CORRECTED = "corrected"
    REJECTED = "rejected"
    RETURNED = "returned"
    # What became of a worker's answer when a reviewer validated the consensus in its place.
    MERGED = "merged"
    OVERRULED = "overruled"


GIVEN_BY_HAND = (Ruling.ACCEPTED, Ruling.CORRECTED, Ruling.REJECTED, Ruling.RETURNED)


@dataclass(frozen=True)
class Verdict:
    question: str
    ruling: Ruling
    reviewer: str = ""
    reason: str = ""
    at: str = ""
    correction: Labels | None = None

    @property
    def validates(self) -> bool:
        return self.ruling in (Ruling.ACCEPTED, Ruling.CORRECTED)

    @property
    def refuses(self) -> bool:
        return self.ruling in (Ruling.REJECTED, Ruling.RETURNED)

    def to_json(self, text: str | None = None) -> dict[str, Any]:
        data = {
            "question": self.question,
            "verdict": self.ruling.value,
            "reviewer": self.reviewer,
            "reason": self.reason,
            "at": self.at,
            "correction": self.correction and self.correction.to_json(text),
        }
        return {name: value for name, value in data.items() if value}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(
            data["question"],
            Ruling(data["verdict"]),
            data.get("reviewer", ""),
            data.get("reason", ""),
            data.get("at", ""),
            Labels.from_json(data["correction"]) if "correction" in data else None,
        )


@dataclass
class Contribution:
    worker: str
    labels: Labels
    verdicts: list[Verdict] = field(default_factory=list)  # Oldest first; the newest counts.
    # By question: the suggestion shown, what became of it, and the time spent.
    provenance: dict[str, dict[str, Any]] = field(default_factory=dict)
    submitted: bool = False  # Made here rather than imported, so no import may add to it.
    set_aside: bool = False  # Kept on record, with no say in any answer.
    # Their answer to “Would this be accepted?”, and the model's. No model trains on it.
    forecast: dict[str, Any] = field(default_factory=dict)

    @property
    def is_consensus(self) -> bool:
        """A consensus as it stood when it was judged. It speaks only where it has a verdict."""
        origins = self.provenance.values()
        return self.worker == FINAL and any(origin.get("consensus") is True for origin in origins)

    @property
    def standing_verdicts(self) -> dict[str, Verdict]:
        return {verdict.question: verdict for verdict in self.verdicts}

    @property
    def unreviewed(self) -> list[str]:
        judged = self.standing_verdicts
        return [] if self.is_consensus else [key for key in self.labels.parts if key not in judged]

    @property
    def returned(self) -> list[Verdict]:
        return [v for v in self.standing_verdicts.values() if v.ruling is Ruling.RETURNED]

    def without(self, parts: Collection[str]) -> "Contribution":
        labels = Labels(
            {} if PROPOSES in parts else self.labels.ticks,
            {key: answer for key, answer in self.labels.answers.items() if key not in parts},
        )
        return replace(self, labels=labels)

    def add_verdict(self, verdict: Verdict) -> None:
        """Repeating the one that stands adds nothing."""
        standing = self.standing_verdicts.get(verdict.question)
        if standing is None or replace(standing, at=verdict.at) != verdict:
            self.verdicts.append(verdict)

    def accept_unreviewed(self, reviewer: str = "", at: str = "") -> None:
        self.verdicts += [Verdict(key, Ruling.ACCEPTED, reviewer, at=at) for key in self.unreviewed]

    def to_json(self, text: str) -> dict[str, Any]:
        data = {"worker": self.worker, **self.labels.to_json(text)}
        if self.set_aside:
            data["set_aside"] = True
        if self.verdicts:
            data["verdicts"] = [
                verdict.to_json(text) for verdict in sorted(self.verdicts, key=lambda v: v.question)
            ]
        if self.provenance:
            data["provenance"] = self.provenance
        if self.forecast:
            data["forecast"] = self.forecast
        return data
