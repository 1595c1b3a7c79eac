"""A participant has no password. A private link takes them back to their account."""

from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from annotator.projects.models import Role
from annotator.studies.models import Participant


def resume_path(participant: Participant) -> str:
    # Even an unusable password is random, so resetting it makes another link.
    signed = f"{participant.pk}:{participant.user.password}"
    secret = salted_hmac("paperlight.resume", signed, algorithm="sha256").hexdigest()[:40]
    return reverse("resume_study", args=[participant.pk, secret])


def may_resume(participant: Participant) -> bool:
    """A manager can get the link, so it must never open more than a worker's seat here."""
    seats = list(participant.user.memberships.values_list("project", "role"))
    return seats == [(participant.project_id, Role.WORKER)]


def resumed_by(path: str, participant_id: int) -> Participant | None:
    participant = Participant.objects.filter(pk=participant_id).first()
    if participant and constant_time_compare(path, resume_path(participant)):
        return participant if may_resume(participant) else None
    return None
