"""Makes questions of a file's labels, and boxes of its choices."""

from collections.abc import Sequence
from dataclasses import replace

from annotator.annotation.models import Annotation
from annotator.papers.mapping import NEW, Label
from annotator.projects.access import Seat
from annotator.projects.models import Project
from annotator.questionnaires.actions import change_questionnaire
from modeling.errors import InvalidInput
from modeling.questionnaire import (
    MOST_SPANS,
    PROPOSES,
    Box,
    Question,
    Questionnaire,
    fold,
    make_key,
)

# Neither tool limits the spans of a label, so workers get room even if the file needed little.
FEWEST_SPANS = 10


def may_replace_questions(project: Project) -> bool:
    return not Annotation.objects.filter(paper__project=project).exists()


def add_questions(seat: Seat, labels: Sequence[Label], *, instead: bool) -> None:
    """Gives each label whose target is `NEW` its key. Labels that differ in case share one."""

    def edit(old: Questionnaire) -> Questionnaire:
        if instead and not may_replace_questions(seat.project):
            raise InvalidInput("This project has answers, so its questions can only be added to.")
        questions = {} if instead else {fold(each.text): each for each in old.questions}
        boxes = {} if instead else {fold(each.text): each for each in old.boxes.values()}
        for label in (each for each in labels if each.target == NEW):
            if label.is_choice:
                wording = label.name.removeprefix(f"{PROPOSES}:")
                box = Box(make_key(wording, (each.key for each in boxes.values())), wording)
                label.target = boxes.setdefault(fold(wording), box).key
            else:
                key = make_key(
                    label.name, [*(each.key for each in questions.values()), *old.deleted]
                )
                spans = min(max(label.most_spans, FEWEST_SPANS), MOST_SPANS)
                question = Question(key, label.name, max_spans=spans)
                label.target = questions.setdefault(fold(label.name), question).key
        return replace(old, questions=tuple(questions.values())).with_boxes(boxes.values())

    change_questionnaire(seat, edit)
