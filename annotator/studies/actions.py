"""What a manager does to a study and its participants."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone

from annotator.projects.access import Seat
from annotator.projects.members import set_role
from annotator.projects.models import Role
from annotator.studies.models import Participant, Study
from annotator.studies.resuming import may_resume, resume_path
from modeling.errors import InvalidInput

SETTINGS = [
    "name",
    "consent_text",
    "places",
    "papers_each",
    "completion_code",
    "no_consent_code",
    "screened_out_code",
    "paused_code",
    "hourly_rate",
]


def find_study(seat: Seat, study_id: int) -> Study:
    seat.require(Role.MANAGER)
    return get_object_or_404(seat.project.studies, pk=study_id)


def find_participant(seat: Seat, study_id: int, participant_id: int) -> Participant:
    return get_object_or_404(find_study(seat, study_id).participants, pk=participant_id)


@transaction.atomic
def save_study(seat: Seat, study_id: int | None, **changes: Any) -> Study:
    """Without an id, it makes one. The form or the serializer has checked each field."""
    seat.require(Role.MANAGER)
    seat.project.lock()
    if study_id is None and seat.project.solo:
        raise InvalidInput("This project is set up for one person. Change that in its settings.")
    study = Study(project=seat.project) if study_id is None else find_study(seat, study_id)
    for name, value in changes.items():
        setattr(study, name, value)
    others = (study.no_consent_code, study.screened_out_code, study.paused_code)
    if study.completion_code.casefold() in map(str.casefold, others):
        raise InvalidInput(
            "The other codes must differ from the completion code, or they give it away."
        )
    study.save()
    return study


@transaction.atomic
def reset_link(seat: Seat, study_id: int, participant_id: int) -> str:
    """The path of a new private link. Every other way into the account ends."""
    participant = find_participant(seat, study_id, participant_id)
    if not may_resume(participant):
        raise InvalidInput(
            f"{participant} is no longer just a worker here, so no link opens the account."
        )
    _sign_out_everywhere(participant)
    return resume_path(participant)


@transaction.atomic
def release(seat: Seat, study_id: int, participant_id: int) -> None:
    """Frees the place and the Prolific id. The answers and the row in the table stay."""
    participant = find_participant(seat, study_id, participant_id)
    set_role(seat, participant.user, None)
    unreleased = Participant.objects.filter(pk=participant.pk, released_at=None)
    unreleased.update(released_at=timezone.now())


def _sign_out_everywhere(participant: Participant) -> None:
    """Sessions and the private link are signed with the password field, which this redraws."""
    user = participant.user
    user.set_unusable_password()
    user.save(update_fields=["password"])
    user.tokens.all().delete()
    Participant.objects.filter(pk=participant.pk).update(ticket="")
