"""The fixed questions of a project, and the checkbox that opens some of them."""

import json
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from importlib.resources import files
from typing import Any, Self

from modeling.errors import InvalidInput

# Stands for the checkbox wherever verdicts, times and provenance are keyed by question.
PROPOSES = "proposes"
MAX_QUESTIONS = 200
_KEY = re.compile(r"[\w][\w .-]{0,63}")


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    category: str = "general"
    max_spans: int = 1
    when: str = ""  # The proposal type that opens it; empty if it is always asked.
    guideline: str = ""
    example: str = ""  # A sentence with the answer in [square brackets].


@dataclass(frozen=True)
class Questionnaire:
    questions: tuple[Question, ...]
    proposal_types: tuple[str, ...] = ()

    @cached_property
    def by_key(self) -> dict[str, Question]:
        return {question.key: question for question in self.questions}

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        by_wording = {_fold(question.text): question for question in self.questions}
        return by_wording | {_fold(question.key): question for question in self.questions}

    def find(self, name: object) -> Question:
        """The question with this key or, as in SQuAD files, this wording."""
        if isinstance(name, str) and (
            found := self.by_key.get(name) or self._by_name.get(_fold(name))
        ):
            return found
        raise InvalidInput(
            f"Unknown question {name!r:.120}. This project asks: {', '.join(self.by_key)}."
        )

    def asked(self, proposes: Collection[str]) -> list[Question]:
        return [q for q in self.questions if not q.when or q.when in proposes]

    def to_json(self) -> dict[str, Any]:
        return {
            "proposal_types": list(self.proposal_types),
            "questions": [asdict(question) for question in self.questions],
        }

    @classmethod
    def from_json(cls, data: object) -> Self:
        if not isinstance(data, dict) or not isinstance(data.get("questions"), list):
            raise InvalidInput('A questionnaire is a JSON object with a list of "questions".')
        if not 1 <= len(data["questions"]) <= MAX_QUESTIONS:
            raise InvalidInput(f"A questionnaire has between 1 and {MAX_QUESTIONS} questions.")
        types = data.get("proposal_types") or []
        if not isinstance(types, list):
            raise InvalidInput('"proposal_types" must be a list of names.')
        _check_names(types, "Proposal type")
        questions = tuple(_parse_question(entry, types) for entry in data["questions"])
        _check_names([question.key for question in questions], "Question key")
        return cls(questions, tuple(types))


def paperqa_questionnaire() -> Questionnaire:
    source = files("modeling").joinpath("paperqa_questionnaire.json")
    return Questionnaire.from_json(json.loads(source.read_bytes()))


def _fold(name: str) -> str:
    return " ".join(name.casefold().split()).rstrip("? ")


def _check_names(names: list[Any], what: str) -> None:
    seen = set()
    for name in names:
        if not isinstance(name, str) or not _KEY.fullmatch(name):
            raise InvalidInput(f"{what} {name!r:.80} must be 1 to 64 letters, digits or _.")
        if name == PROPOSES:
            raise InvalidInput(f"{what} {name!r} is reserved for the checkbox. Choose another.")
        if _fold(name) in seen:
            raise InvalidInput(f"{what} {name!r} is used twice.")
        seen.add(_fold(name))


def _parse_question(entry: object, proposal_types: list[str]) -> Question:
    if not isinstance(entry, dict) or not entry.get("key") or not entry.get("text"):
        raise InvalidInput(f'Each question needs a "key" and a "text"; got {entry!r:.120}.')
    kinds = {field.name: field.type for field in fields(Question)}
    given = {name: value for name, value in entry.items() if value is not None}
    where = f"Question {entry['key']!r:.80}"
    for name, value in given.items():
        if name not in kinds:
            raise InvalidInput(f"{where} has an unknown field {name!r}. Use: {', '.join(kinds)}.")
        if type(value) is not kinds[name] or "\0" in str(value):
            expected = "a whole number" if kinds[name] is int else "plain text"
            raise InvalidInput(f'{where}: "{name}" must be {expected}.')
    question = Question(**given)
    if not 1 <= question.max_spans <= 1000:
        raise InvalidInput(f'{where}: "max_spans" must be between 1 and 1000.')
    if question.when and question.when not in proposal_types:
        raise InvalidInput(f'{where} is asked when {question.when!r}, not in "proposal_types".')
    return question
