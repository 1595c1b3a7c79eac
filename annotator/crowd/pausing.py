"""Stopping a worker, and letting them go on."""

from django.utils import timezone

from annotator.annotation.leasing import release
from annotator.annotation.models import AssignmentState
from annotator.crowd.dealing import work_of
from annotator.crowd.standing import Stage, barred
from annotator.crowd.watching import is_watched, reason_to_pause
from annotator.projects.access import Seat
from annotator.projects.models import Membership, Role
from modeling.errors import InvalidInput


def pause_worker(seat: Seat, name: str, reason: str) -> None:
    member = _worker_named(seat, name)
    if not reason:
        raise InvalidInput('Give a "reason" for the pause. The worker is shown it.')
    _pause(member, reason)


def resume_worker(seat: Seat, name: str) -> None:
    """Undoes a pause or a failed test. What they did until now cannot pause them again."""
    member = _worker_named(seat, name)
    if member.pause_reason:
        member.pause_reason, member.checked_since = "", timezone.now()
    elif (standing := barred(member)) and standing.stage == Stage.FAILED:
        member.qualified = True
    member.save(update_fields=["pause_reason", "checked_since", "qualified"])


def pause_if_due(seat: Seat) -> None:
    """Call it outside any paper's lock, since it locks another."""
    member = seat.as_worker
    if member and is_watched(seat.project) and not member.pause_reason:
        member.refresh_from_db(fields=["pause_reason", "checked_since"])
        if not member.pause_reason and (reason := reason_to_pause(member)):
            _pause(member, reason)


def find_worker(seat: Seat, name: str) -> Membership | None:
    seat.require(Role.MANAGER)
    workers = seat.project.memberships.filter(role=Role.WORKER).select_related("user")
    return workers.filter(user__username=name).first()


def _worker_named(seat: Seat, name: str) -> Membership:
    if member := find_worker(seat, name):
        return member
    raise InvalidInput(f"This project has no member {name!r:.160} with the role of worker.")


def _pause(member: Membership, reason: str) -> None:
    member.pause_reason = reason
    Membership.objects.filter(pk=member.pk).update(pause_reason=reason)
    release(work_of(member).filter(state=AssignmentState.OPEN))
