"""Which question each label of another tool stands for, and which box each of its choices."""

import shlex
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

from crawler.markup import Choice, Work
from modeling.errors import InvalidInput
from modeling.labels import Status
from modeling.offsets import ASTRAL, Unit
from modeling.parsing import NOT_PROPOSED
from modeling.questionnaire import PROPOSES, Questionnaire, fold

MAX_LABELS = 500
# Targets that no key can be. `EVERY_OTHER` stands for each label that matches nothing.
IGNORE, NEW, EVERY_OTHER = "-", "+", "*"
QUESTION_OPTIONS = ("add", "replace")
_LABELS_NAMED = 30


@dataclass(frozen=True)
class MovingIn:
    """How to read the annotations of another tool. A job keeps it among its arguments."""

    targets: dict[str, str] = field(default_factory=dict)  # By label.
    replace_questions: bool = False
    exhaustive: bool = False  # A label that an annotator did not use means "no answer".
    offsets: Unit | None = None

    def with_options(self, options: dict[str, Any], questionnaire: Questionnaire) -> Self:
        """Adds those that the `import` command and the API share."""
        targets = dict.fromkeys(options.get("ignore") or (), IGNORE)
        for pair in options.get("map") or ():
            label, _, target = (part.strip() for part in pair.rpartition("="))
            if not label or not target:
                raise InvalidInput(f"map: write LABEL=question, not {pair!r:.80}.")
            if targets.setdefault(label, target) != target:
                raise InvalidInput(f"The label {label!r:.80} is given two meanings.")
            if target != NEW and not _find_box(questionnaire, target):
                questionnaire.find(target)
        if options.get("questions") == "add":
            targets.setdefault(EVERY_OTHER, NEW)
        return replace(
            self,
            targets=self.targets | targets,
            replace_questions=options.get("questions") == "replace",
            exhaustive=self.exhaustive or bool(options.get("exhaustive")),
            offsets=options.get("offsets") or self.offsets,
        )


@dataclass
class Label:
    """One that a file uses."""

    name: str
    wording: str  # For a choice, without its group.
    is_choice: bool
    uses: int = 0
    most_spans: int = 1  # In one annotation.
    example: str = ""
    target: str | None = None  # A key, `IGNORE` or `NEW`.


def label_of(choice: Choice) -> Label:
    """Our own exports list the questions that have no span as choices too."""
    if choice.group in (Status.NO_ANSWER, Status.NONSENSICAL):
        return Label(choice.value, choice.value, is_choice=False)
    group = PROPOSES if choice.group == NOT_PROPOSED else choice.group
    return Label(f"{group}:{choice.value}", choice.value, is_choice=True)


def find_labels(works: Iterable[tuple[str, Work]]) -> list[Label]:
    """Takes each annotation with its text."""
    found: dict[tuple[str, bool], Label] = {}
    for text, work in works:
        for label in _labels_in(work, text):
            known = found.setdefault((label.name, label.is_choice), label)
            if known is not label:
                known.uses += label.uses
                known.most_spans = max(known.most_spans, label.most_spans)
                known.example = known.example or label.example
        if len(found) > MAX_LABELS:
            raise InvalidInput(
                f"The file has more than {MAX_LABELS} different labels. If it is Label Studio's"
                " JSON-MIN, where free text looks like a choice, import the JSON export instead."
            )
    return sorted(found.values(), key=lambda label: label.is_choice)


def _labels_in(work: Work, text: str) -> Iterator[Label]:
    plain = ASTRAL.split(text, maxsplit=1)[0]  # Beyond it, a slice may be shifted.
    quotes = {
        mark.label: mark.quote or text[mark.start : mark.end]
        for mark in reversed(work.marks)
        if mark.quote or mark.end <= len(plain)
    }
    for name, uses in Counter(mark.label for mark in work.marks).items():
        yield Label(name, name, False, uses, uses, " ".join(quotes.get(name, "")[:80].split()))
    for label in map(label_of, work.choices):
        label.uses = 1
        yield label


def choose_targets(labels: Sequence[Label], how: MovingIn, questionnaire: Questionnaire) -> None:
    """The user's word decides, else a key or wording that is the label in any case."""
    stated = {fold(name): target for name, target in how.targets.items()}
    span_labels = {fold(label.name) for label in labels if not label.is_choice}
    for label in labels:
        target = how.targets.get(label.name) or stated.get(fold(label.name))
        if not target and label.is_choice and fold(label.wording) not in span_labels:
            target = stated.get(fold(label.wording))
        find = _find_box if label.is_choice else _find_question
        if target == IGNORE:
            label.target = IGNORE
        elif target == NEW or how.replace_questions:
            label.target = NEW
        elif target:
            label.target = find(questionnaire, target)
        else:
            other = how.targets.get(EVERY_OTHER, "")
            matches = (find(questionnaire, name) for name in (label.name, label.wording, other))
            label.target = next(filter(None, matches), other if other in (IGNORE, NEW) else None)


def _find_question(questionnaire: Questionnaire, name: str) -> str | None:
    try:
        return questionnaire.find(name).key
    except InvalidInput:
        return None


def _find_box(questionnaire: Questionnaire, name: str) -> str | None:
    boxes = questionnaire.boxes.values()
    by_name = {fold(box.text): box.key for box in boxes} | {fold(box.key): box.key for box in boxes}
    return by_name.get(fold(name))


def explain_unmapped(labels: Sequence[Label], questionnaire: Questionnaire) -> str:
    unmapped = [label for label in labels if label.target is None]
    named = ", ".join(f"{label.name!r:.80} ({label.uses:,})" for label in unmapped[:_LABELS_NAMED])
    if len(unmapped) > _LABELS_NAMED:
        named += f" and {len(unmapped) - _LABELS_NAMED} more"
    known = f"This project asks: {', '.join(questionnaire.by_key)}."
    if any(label.is_choice for label in unmapped):
        known += f" A choice can tick: {', '.join(questionnaire.boxes) or 'nothing yet'}."
    first = unmapped[0]
    pair = shlex.quote(f"{first.name}={'TYPE' if first.is_choice else 'QUESTION'}")
    return (
        f"These labels match no question, so no annotation was imported: {named}. {known}"
        f" Map each (--map {pair}), leave it out (--ignore {shlex.quote(first.name)}), or make"
        " questions of them (--questions add, or --questions replace in a new project)."
    )
