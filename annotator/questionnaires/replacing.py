"""Puts a whole new questionnaire in place of the old, and says beforehand what that will do."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import NamedTuple

from annotator.projects.models import Project
from annotator.questionnaires.lists import LISTS, QUESTIONS
from annotator.questionnaires.rules import check_change
from annotator.questionnaires.usage import has_answers, has_ticks
from modeling.questionnaire import Questionnaire

_FIELD_NAMES = {"when": "condition", "max_spans": "number of spans"}
# The kinds of change, in the order that they are listed, each with the class that colours it.
_TONES = {
    "Added": "success",
    "Reworded": "corrected",
    "Changed": "corrected",
    "Asked again": "success",
    "Retired": "warn",
    "Deleted": "error",
}


class Change(NamedTuple):
    verb: str
    text: str
    note: str = ""

    @property
    def tone(self) -> str:
        return _TONES[self.verb]


def from_lines(lines: str, old: Questionnaire) -> Questionnaire:
    """A line that repeats a question keeps it as it is, but for its condition."""
    entries = [{"text": line.strip()} for line in lines.splitlines() if line.strip()]
    typed = Questionnaire.from_json({"questions": entries}, old).questions
    return Questionnaire(
        tuple(replace(old.by_key.get(q.key, q), text=q.text, when="", retired=False) for q in typed)
    )


def keeping_answers(project: Project, wanted: Questionnaire) -> Questionnaire:
    """`wanted`, and then, retired, whatever it leaves out that has answers."""
    old = project.questionnaire
    questions = [
        replace(question, retired=True)
        for question in old.questions
        if question.key not in wanted.by_key and has_answers(project, question.key)
    ]
    conditions = {question.when for question in questions}
    boxes = [
        replace(box, retired=True)
        for box in old.boxes.values()
        if box.key not in wanted.boxes and (box.key in conditions or has_ticks(project, box.key))
    ]
    whole = Questionnaire((*wanted.questions, *questions))
    new = Questionnaire.from_json(whole.with_boxes([*wanted.boxes.values(), *boxes]).to_json())
    check_change(project, new)
    return new


def list_changes(old: Questionnaire, new: Questionnaire) -> list[Change]:
    changes = sorted(_changes(old, new), key=lambda change: list(_TONES).index(change.verb))
    if not changes and old != new:
        return [Change("Changed", "The order")]
    return changes


def _changes(old: Questionnaire, new: Questionnaire) -> Iterator[Change]:
    for entries in LISTS.values():
        earlier, later = entries.entries(old), entries.entries(new)
        for key, entry in {**earlier, **later}.items():
            text = entry.text if entries is QUESTIONS else f"The type “{entry.text}”"
            if key not in earlier or key not in later:
                yield Change("Added" if key in later else "Deleted", text)
                continue
            before, after = asdict(earlier[key]), asdict(entry)
            differing = [name for name in after if before[name] != after[name]]
            if "text" in differing:
                yield Change("Reworded", text, f"Keeps any answers to “{before['text']}”")
            if "retired" in differing:
                yield Change("Retired" if entry.retired else "Asked again", text, "Answers stay")
            if rest := [_FIELD_NAMES.get(n, n) for n in differing if n not in ("text", "retired")]:
                yield Change("Changed", text, f"Its {', '.join(rest)}")
