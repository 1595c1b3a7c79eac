"""Letting people into a project, and out again."""

from datetime import timedelta

from django.db import transaction
from django.db.models import F, QuerySet
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from annotator.accounts.tokens import digest, new_secret
from annotator.crowd.models import KeptStanding
from annotator.projects.access import Seat
from annotator.projects.models import Invitation, Role
from modeling.errors import InvalidInput

INVITATION_LIFE = timedelta(days=14)


@transaction.atomic
def set_role(seat: Seat, user: User, role: str | None) -> None:
    """A role of None removes the member. Their answers stay, and so does a pause."""
    seat.require(Role.MANAGER)
    project = seat.project
    project.lock()
    if user == seat.user:
        raise InvalidInput("You cannot change your own role. Ask another manager.")
    if role != Role.MANAGER:
        # A link that they made would let them back in.
        project.invitations.filter(created_by=user).delete()
    kept = KeptStanding.objects.filter(project=project, user=user)
    if role is None:
        member = project.memberships.filter(user=user)
        for standing in member.values(*KeptStanding.FIELDS):
            kept.update_or_create(project=project, user=user, defaults=standing)
        member.delete()
        return
    if project.solo and project.memberships.exclude(user=user).exists():
        raise InvalidInput(f"{project} is set up for one person. Change that in its settings.")
    returning = {**(kept.values(*KeptStanding.FIELDS).first() or {}), "role": role}
    project.memberships.update_or_create(
        user=user, defaults={"role": role}, create_defaults=returning
    )


def invite(seat: Seat, role: str, places: int) -> str:
    """The path of a new link. It cannot be shown again."""
    seat.require(Role.MANAGER)
    if seat.project.solo:
        raise InvalidInput("This project is set up for one person. Change that in its settings.")
    secret = new_secret()
    seat.project.invitations.create(
        digest=digest(secret),
        role=role,
        places_left=places,
        created_by=seat.person,
        expires_at=timezone.now() + INVITATION_LIFE,
    )
    return reverse("join", args=[secret])


def revoke_invitation(seat: Seat, invitation_id: int) -> None:
    seat.require(Role.MANAGER)
    seat.project.invitations.filter(pk=invitation_id).delete()


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(places_left__gt=0, expires_at__gt=timezone.now())


@transaction.atomic
def accept_invitation(invitation: Invitation, user: User) -> None:
    """Never lowers a role, so a manager may safely try their own link."""
    project = invitation.project
    member = project.memberships.filter(user=user).first()
    if user.is_owner or (member and Seat(project, member.role).holds(invitation.role)):
        return
    if not open_invitations().filter(pk=invitation.pk).update(places_left=F("places_left") - 1):
        raise InvalidInput("This invitation has just been used up. Ask for a new link.")
    set_role(Seat(project), user, invitation.role)
