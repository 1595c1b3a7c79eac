"""What someone says about one paper: ticks and answers. Whatever is absent is unknown."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, NamedTuple, Self

from modeling.questionnaire import PROPOSES
from modeling.text import Span


class Status(StrEnum):
    ANSWERED = "answered"
    NO_ANSWER = "no_answer"
    NONSENSICAL = "nonsensical"


class Answer(NamedTuple):
    status: Status
    spans: tuple[Span, ...] = ()

    def merged(self, other: "Answer") -> "Answer":
        """Repeated answers add spans, so marked text outweighs "no answer"."""
        spans = tuple(dict.fromkeys(self.spans + other.spans))
        return Answer(Status.ANSWERED, spans) if spans else self

    def to_json(self, text: str | None = None) -> dict[str, Any]:
        spans: list[dict[str, Any]] = [{"start": start, "end": end} for start, end in self.spans]
        if text is not None:
            for span in spans:
                span["text"] = text[span["start"] : span["end"]]
        return {"status": self.status.value, "spans": spans}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(Status(data["status"]), tuple(Span(s["start"], s["end"]) for s in data["spans"]))


@dataclass
class Labels:
    ticks: dict[str, bool] = field(default_factory=dict)
    answers: dict[str, Answer] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.ticks or self.answers)

    @property
    def proposes(self) -> list[str]:
        return [kind for kind, ticked in self.ticks.items() if ticked]

    @property
    def parts(self) -> list[str]:
        """What can be judged on its own: the checkbox, and each question."""
        return [PROPOSES, *self.answers] if self.ticks else list(self.answers)

    def part(self, key: str) -> "Labels":
        if key == PROPOSES:
            return Labels(ticks=dict(self.ticks))
        return Labels(answers={key: self.answers[key]} if key in self.answers else {})

    def merged(self, other: "Labels") -> "Labels":
        ticks = {k: self.ticks.get(k, False) or v for k, v in other.ticks.items()}
        answers = {
            key: self.answers[key].merged(answer) if key in self.answers else answer
            for key, answer in other.answers.items()
        }
        return Labels(self.ticks | ticks, self.answers | answers)

    def to_json(self, text: str | None = None) -> dict[str, Any]:
        """The shape that files, the API and the database share. With `text`, spans quote it."""
        data: dict[str, Any] = {"proposes": self.proposes}
        if unticked := [kind for kind, ticked in self.ticks.items() if not ticked]:
            data["not_proposed"] = unticked
        data["answers"] = [
            {"question": key, **answer.to_json(text)} for key, answer in self.answers.items()
        ]
        return data

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        """Reads what `to_json` wrote. Input from outside goes through `modeling.parsing`."""
        return cls(
            dict.fromkeys(data.get("proposes", ()), True)
            | dict.fromkeys(data.get("not_proposed", ()), False),
            {entry["question"]: Answer.from_json(entry) for entry in data.get("answers", ())},
        )
