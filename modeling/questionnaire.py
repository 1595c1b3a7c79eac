"""The questions of a project, and the checkbox that opens some of them.

Answers and ticks are stored by key, so a key never changes, and whatever has answers is retired
rather than deleted: it is no longer asked, but files, reviews and exports still know it.
"""

import hashlib
import json
import re
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from importlib.resources import files
from itertools import count
from typing import IO, Any, Self

from modeling.errors import InvalidInput

# Stands for the checkbox wherever verdicts, times and provenance are keyed by question.
PROPOSES = "proposes"
MAX_QUESTIONS = 200
MAX_TYPES = 50
MOST_SPANS = 1000
MAX_FILE_BYTES = 1024**2
_KEY = re.compile(r"[\w][\w .-]{0,63}")
# PostgreSQL cannot store a NUL, nor UTF-8 half of a surrogate pair.
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_FILLER = re.compile(
    "wh(at|ich|o|om|ere|en|y)|how|many|much|is|are|was|were|do|does|did|has|have|"
    "an?|the|this|that|its?|s|of|in|on|to|for|by|with|and|or|paper"
)


@dataclass(frozen=True)
class Question:
    key: str
    text: str
    category: str = "general"
    max_spans: int = 1
    when: str = ""  # The proposal type that opens it; empty if it is always asked.
    guideline: str = ""
    example: str = ""  # A sentence with the answer in [square brackets].
    retired: bool = False


@dataclass(frozen=True)
class Box:
    """A proposal type, as the checkbox shows it."""

    key: str
    text: str
    retired: bool = False


@dataclass(frozen=True)
class Questionnaire:
    questions: tuple[Question, ...]
    proposal_types: tuple[str, ...] = ()
    type_wording: dict[str, str] = field(default_factory=dict, hash=False)  # Where not the key.
    retired_types: tuple[str, ...] = ()
    # The last wording of each deleted question, by key. Old models may still know these keys.
    deleted: dict[str, str] = field(default_factory=dict, compare=False)

    @cached_property
    def by_key(self) -> dict[str, Question]:
        return {question.key: question for question in self.questions}

    @cached_property
    def wording(self) -> dict[str, str]:
        """By key, with the checkbox first."""
        asked = {question.key: question.text for question in self.questions}
        return {PROPOSES: "What is proposed in this paper?", **asked}

    @cached_property
    def boxes(self) -> dict[str, Box]:
        return {
            key: Box(key, self.type_wording.get(key, key), key in self.retired_types)
            for key in self.proposal_types
        }

    @cached_property
    def offered_types(self) -> list[str]:
        return [kind for kind in self.proposal_types if kind not in self.retired_types]

    @cached_property
    def in_use(self) -> list[Question]:
        """The questions that a new paper can be asked."""
        return self.asked(self.offered_types)

    @cached_property
    def revision(self) -> str:
        """Changes whenever anything that people see of it does."""
        return fingerprint(self.to_json())

    @cached_property
    def _by_name(self) -> dict[str, Question]:
        by_wording = {fold(question.text): question for question in self.questions}
        return by_wording | {fold(question.key): question for question in self.questions}

    def find(self, name: object) -> Question:
        """The question with this key or, as in SQuAD files, this wording."""
        if isinstance(name, str) and (
            found := self.by_key.get(name) or self._by_name.get(fold(name))
        ):
            return found
        raise InvalidInput(
            f"Unknown question {name!r:.120}. This project asks: {', '.join(self.by_key)}."
        )

    def asked(self, proposes: Collection[str]) -> list[Question]:
        return [q for q in self.questions if not q.retired and (not q.when or q.when in proposes)]

    def with_boxes(self, boxes: Collection[Box]) -> Self:
        return replace(
            self,
            proposal_types=tuple(box.key for box in boxes),
            type_wording={box.key: box.text for box in boxes if box.text != box.key},
            retired_types=tuple(box.key for box in boxes if box.retired),
        )

    def to_json(self) -> dict[str, Any]:
        """Without `deleted`, which concerns only the project that it was deleted from."""
        return {
            "proposal_types": list(self.proposal_types),
            "type_wording": dict(self.type_wording),
            "retired_types": list(self.retired_types),
            "questions": [asdict(question) for question in self.questions],
        }

    def to_file(self) -> bytes:
        return json.dumps(self.to_json(), indent=2, ensure_ascii=False).encode()

    @classmethod
    def from_json(cls, data: object, earlier: "Questionnaire | None" = None) -> Self:
        """A question with no key takes that of its namesake in `earlier`, or else a new one."""
        if not isinstance(data, dict) or not isinstance(data.get("questions"), list):
            raise InvalidInput('A questionnaire is a JSON object with a list of "questions".')
        if not 1 <= len(data["questions"]) <= MAX_QUESTIONS:
            raise InvalidInput(f"A questionnaire has between 1 and {MAX_QUESTIONS} questions.")
        boxes = _parse_boxes(data)
        types = [box.key for box in boxes]
        questions = _with_keys([_parse_question(q, types) for q in data["questions"]], earlier)
        _check_names([question.key for question in questions], "Question key")
        return cls(questions, deleted=_parse_texts(data, "deleted")).with_boxes(boxes)


def paperqa_questionnaire() -> Questionnaire:
    source = files("modeling").joinpath("paperqa_questionnaire.json")
    return Questionnaire.from_json(json.loads(source.read_bytes()))


def read_questionnaire(stream: IO[bytes], earlier: Questionnaire | None = None) -> Questionnaire:
    source = stream.read(MAX_FILE_BYTES + 1)
    if len(source) > MAX_FILE_BYTES:
        raise InvalidInput("A questionnaire may be at most 1 MB.")
    try:
        data = json.loads(source)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"The questionnaire is not valid JSON: {error}.") from None
    return Questionnaire.from_json(data, earlier)


def make_key(wording: str, taken: Iterable[str]) -> str:
    """`What is the sample size?` gives `sample_size`, or `sample_size_2` if that is taken."""
    words = re.findall(r"[^\W_]+", wording.lower())
    telling = [word for word in words if not _FILLER.fullmatch(word)] or words or ["question"]
    stem, used = "_".join(telling[:3])[:40], {PROPOSES, *map(fold, taken)}
    keys = (f"{stem}_{number}" if number > 1 else stem for number in count(1))
    return next(key for key in keys if fold(key) not in used)


def fold(name: str) -> str:
    """What two names share if they count as the same."""
    return " ".join(name.casefold().split()).rstrip("? ")


def fingerprint(data: dict[str, Any]) -> str:
    return hashlib.blake2b(json.dumps(data).encode(), digest_size=8).hexdigest()


def _check_names(names: list[Any], what: str) -> None:
    seen = set()
    for name in names:
        if not isinstance(name, str) or not _KEY.fullmatch(name):
            raise InvalidInput(f"{what} {name!r:.80} must be 1 to 64 letters, digits or _.")
        if name == PROPOSES:
            raise InvalidInput(f"{what} {name!r} is reserved for the checkbox. Choose another.")
        if fold(name) in seen:
            raise InvalidInput(f"{what} {name!r} is used twice.")
        seen.add(fold(name))


def _parse_boxes(data: dict[str, Any]) -> list[Box]:
    types, retired = data.get("proposal_types") or [], data.get("retired_types") or []
    if not isinstance(types, list) or not isinstance(retired, list):
        raise InvalidInput('"proposal_types" and "retired_types" must be lists of names.')
    if len(types) > MAX_TYPES:
        raise InvalidInput(f"A questionnaire has at most {MAX_TYPES} proposal types.")
    _check_names(types, "Proposal type")
    wording = _parse_texts(data, "type_wording")
    for kind in (*wording, *retired):
        if kind not in types:
            raise InvalidInput(f'{kind!r:.80} is reworded or retired, but not in "proposal_types".')
    return [Box(kind, wording.get(kind, "").strip() or kind, kind in retired) for kind in types]


def _parse_texts(data: dict[str, Any], name: str) -> dict[str, str]:
    texts = data.get(name) or {}
    if not isinstance(texts, dict) or not all(
        isinstance(text, str) and not _UNSTORABLE.search(text) for text in texts.values()
    ):
        raise InvalidInput(f'"{name}" must be an object that gives plain text for each key.')
    return texts


def _parse_question(entry: object, proposal_types: list[str]) -> Question:
    if not isinstance(entry, dict) or not str(entry.get("text") or "").strip():
        raise InvalidInput(
            'Each question needs a "key" and a "text", or a "text" to make its key from;'
            f" got {entry!r:.120}."
        )
    kinds = {each.name: each.type for each in fields(Question)}
    given = {name: value for name, value in entry.items() if value is not None}
    where = f"Question {entry.get('key') or entry['text']!r:.80}"
    for name, value in given.items():
        if name not in kinds:
            raise InvalidInput(f"{where} has an unknown field {name!r}. Use: {', '.join(kinds)}.")
        if type(value) is not kinds[name] or _UNSTORABLE.search(str(value)):
            expected: dict[object, str] = {int: "a whole number", bool: "true or false"}
            raise InvalidInput(
                f'{where}: "{name}" must be {expected.get(kinds[name], "plain text")}.'
            )
    question = Question(**{"key": "", **given})
    if not 1 <= question.max_spans <= MOST_SPANS:
        raise InvalidInput(f'{where}: "max_spans" must be between 1 and {MOST_SPANS}.')
    if question.when and question.when not in proposal_types:
        raise InvalidInput(f'{where} is asked when {question.when!r}, not in "proposal_types".')
    return question


def _with_keys(questions: list[Question], earlier: Questionnaire | None) -> tuple[Question, ...]:
    known = {q.key: q.text for q in earlier.questions} | earlier.deleted if earlier else {}
    used = {question.key for question in questions}
    namesakes = {fold(text): key for key, text in reversed(known.items()) if key not in used}
    keyed = []
    for question in questions:
        key = (
            question.key
            or namesakes.pop(fold(question.text), "")
            or make_key(question.text, [*used, *known])
        )
        used.add(key)
        keyed.append(replace(question, key=key))
    return tuple(keyed)
