"""A questionnaire's two lists, its questions and its proposal types, which are edited alike."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from typing import Any, Generic, TypeVar

from annotator.errors import Conflict
from annotator.projects.models import Project
from annotator.questionnaires import usage
from annotator.questionnaires.forms import EntryForm, QuestionForm, TypeForm
from modeling.errors import InvalidInput
from modeling.questionnaire import Box, Question, Questionnaire, fingerprint, make_key

Entry = TypeVar("Entry", Question, Box)


class EntryList(ABC, Generic[Entry]):
    name: str
    noun: str
    form: type[EntryForm]

    @abstractmethod
    def entries(self, questionnaire: Questionnaire) -> Mapping[str, Entry]: ...

    @abstractmethod
    def holding(self, questionnaire: Questionnaire, entries: Sequence[Entry]) -> Questionnaire: ...

    @abstractmethod
    def create(self, questionnaire: Questionnaire, text: str) -> Entry: ...

    @abstractmethod
    def is_answered(self, project: Project, key: str) -> bool: ...

    def state(self, questionnaire: Questionnaire, key: str) -> str:
        """What a form remembers of an entry, to notice another manager's change to it."""
        entry = self.entries(questionnaire).get(key)
        return fingerprint(asdict(entry)) if entry else ""

    def saved(
        self, questionnaire: Questionnaire, key: str, seen: str, values: dict[str, Any]
    ) -> Questionnaire:
        """With `values` in the entry that has this key, or in a new one at the end."""
        self._check_unchanged(questionnaire, key, seen)
        entries = dict(self.entries(questionnaire))
        entry = entries.get(key) or self.create(questionnaire, values["text"])
        entries[entry.key] = replace(entry, **values)
        return self.holding(questionnaire, list(entries.values()))

    def without(self, questionnaire: Questionnaire, key: str, seen: str) -> Questionnaire:
        if key in self.entries(questionnaire):
            self._check_unchanged(questionnaire, key, seen)
        others = [entry for entry in self.entries(questionnaire).values() if entry.key != key]
        return self.holding(questionnaire, others)

    def moved(self, questionnaire: Questionnaire, key: str, step: int) -> Questionnaire:
        """Past the next entry that the page lists with it: retired ones are listed apart."""
        entries = list(self.entries(questionnaire).values())
        listed = [place for place, entry in enumerate(entries) if not entry.retired]
        for here, there in zip(listed[::step], listed[::step][1:], strict=False):
            if entries[here].key == key:
                entries[here], entries[there] = entries[there], entries[here]
                break
        return self.holding(questionnaire, entries)

    def _check_unchanged(self, questionnaire: Questionnaire, key: str, seen: str) -> None:
        if seen == self.state(questionnaire, key):
            return
        if key in self.entries(questionnaire):
            raise Conflict(
                f"Someone else changed this {self.noun} while you had it open."
                " Save again to put your version in place of theirs."
            )
        raise Conflict(
            f"Someone else deleted this {self.noun} while you had it open."
            " Save again to add it as a new one."
        )


class Questions(EntryList[Question]):
    name, noun, form = "question", "question", QuestionForm

    def entries(self, questionnaire: Questionnaire) -> Mapping[str, Question]:
        return questionnaire.by_key

    def holding(self, questionnaire: Questionnaire, entries: Sequence[Question]) -> Questionnaire:
        if not entries:
            raise InvalidInput("This is the only question. Add another first.")
        return replace(questionnaire, questions=tuple(entries))

    def create(self, questionnaire: Questionnaire, text: str) -> Question:
        return Question(make_key(text, [*questionnaire.by_key, *questionnaire.deleted]), text)

    def is_answered(self, project: Project, key: str) -> bool:
        return usage.has_answers(project, key)


class Types(EntryList[Box]):
    name, noun, form = "type", "proposal type", TypeForm

    def entries(self, questionnaire: Questionnaire) -> Mapping[str, Box]:
        return questionnaire.boxes

    def holding(self, questionnaire: Questionnaire, entries: Sequence[Box]) -> Questionnaire:
        kept = {"", *(box.key for box in entries)}
        if stranded := [f"“{q.text}”" for q in questionnaire.questions if q.when not in kept]:
            raise InvalidInput(
                f"This type opens {', '.join(stranded)}. Delete or change what it opens first,"
                " or retire the type."
            )
        return questionnaire.with_boxes(entries)

    def create(self, questionnaire: Questionnaire, text: str) -> Box:
        return Box(make_key(text, questionnaire.proposal_types), text)

    def is_answered(self, project: Project, key: str) -> bool:
        return usage.has_ticks(project, key)


QUESTIONS, TYPES = Questions(), Types()
LISTS: dict[str, EntryList[Any]] = {each.name: each for each in (QUESTIONS, TYPES)}
