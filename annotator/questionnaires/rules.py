"""Refuses the changes to a questionnaire that would lose, hide or confuse answers."""

from annotator.projects.models import Project
from annotator.questionnaires.usage import has_answers, has_ticks, most_spans
from modeling.errors import InvalidInput
from modeling.questionnaire import MAX_FILE_BYTES, Question, Questionnaire, fold


def check_change(project: Project, new: Questionnaire) -> None:
    old = project.questionnaire
    if not new.in_use:
        raise InvalidInput("That would leave no question to ask. Add another first.")
    if len(new.to_file()) > MAX_FILE_BYTES:
        raise InvalidInput("A questionnaire may be at most 1 MB. Shorten its texts.")
    if clashes := _ambiguous(new) - _ambiguous(old):
        raise InvalidInput(f"“{min(clashes)}” is there already. Use other words.")
    for question in new.questions:
        _check_key_is_free(question, old)
    for before in old.questions:
        _check_question(project, before, new.by_key.get(before.key))
    for box in old.boxes.values():
        if box.key not in new.boxes and has_ticks(project, box.key):
            raise InvalidInput(
                f"The type “{box.text}” has answers, so it cannot be deleted. Retire it instead."
            )


def _ambiguous(questionnaire: Questionnaire) -> set[str]:
    """People could not tell these apart, nor could the import of a SQuAD file."""
    boxes = {fold(box.text): box for box in questionnaire.boxes.values()}
    return {q.text for q in questionnaire.questions if questionnaire.find(q.text) != q} | {
        box.text for box in questionnaire.boxes.values() if boxes[fold(box.text)] != box
    }


def _check_key_is_free(question: Question, old: Questionnaire) -> None:
    wording = old.deleted.get(question.key)
    if wording and fold(wording) != fold(question.text):
        raise InvalidInput(
            f"The key {question.key!r} belonged to the deleted question “{wording}”, which"
            f" models may remember. Give “{question.text}” another key, or none."
        )


def _check_question(project: Project, before: Question, after: Question | None) -> None:
    if after is None:
        if has_answers(project, before.key):
            raise InvalidInput(
                f"“{before.text}” has answers, so it cannot be deleted. Retire it instead."
            )
        return
    if after.when not in ("", before.when) and has_answers(project, before.key):
        raise InvalidInput(
            f"“{before.text}” has answers that a new condition would hide. Keep its condition"
            " or ask it always. Or retire it, and add a question that has the new condition."
        )
    if after.max_spans < before.max_spans:
        needed = min(most_spans(project, before.key), before.max_spans)
        if after.max_spans < needed:
            raise InvalidInput(
                f"“{before.text}” has an answer with more spans than {after.max_spans}."
                f" Allow at least {needed}."
            )
