"""The one way to change a project's questionnaire."""

import json
from collections.abc import Callable

from django.db import transaction

from annotator.annotation.models import Assignment, AssignmentState
from annotator.errors import Conflict
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from annotator.questionnaires.rules import check_change
from modeling.questionnaire import Questionnaire

Edit = Callable[[Questionnaire], Questionnaire]


@transaction.atomic
def change_questionnaire(seat: Seat, edit: Edit, revision: object = None) -> None:
    """`edit` gets the newest questionnaire, so two managers' edits add up.

    With a `revision`, nothing happens unless the questionnaire is still at that one.
    """
    seat.require(Role.MANAGER)
    project = seat.project
    project.lock()
    old = project.questionnaire
    if revision not in (None, old.revision):
        raise Conflict("Someone else changed the questionnaire in the meantime.")
    new = Questionnaire.from_json(edit(old).to_json())
    if new == old:
        return
    _wait_for_workers(project)
    check_change(project, new)
    known = old.deleted | {question.key: question.text for question in old.questions}
    deleted = {key: text for key, text in known.items() if key not in new.by_key}
    project.questionnaire_json = json.dumps(new.to_json() | {"deleted": deleted})
    project.save(update_fields=["questionnaire_json"])


def _wait_for_workers(project: Project) -> None:
    """Locks the papers in hand, so that an answer on its way is either checked or sees the edit."""
    in_hand = Assignment.objects.filter(project=project, state=AssignmentState.OPEN)
    papers = project.papers.filter(pk__in=in_hand.values("paper")).order_by("pk")
    list(papers.select_for_update(no_key=True).values_list("pk"))
