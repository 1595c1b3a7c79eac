"""Letting a participant in. An id only ever makes a new account: it never opens one."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models.functions import Lower
from django.utils import timezone

from annotator.accounts.actions import create_user
from annotator.accounts.tokens import digest
from annotator.annotation.leasing import queue_for
from annotator.projects.access import Seat
from annotator.projects.members import set_role
from annotator.projects.models import Role
from annotator.studies.models import Participant, Study
from annotator.studies.prolific import Arrival
from modeling.errors import InvalidInput
from modeling.questionnaire import fingerprint

SECOND_CLICK = timedelta(minutes=2)
RETURN_IT = "Please return your submission on Prolific."


class TurnedAway(Exception):
    def __init__(self, heading: str, message: str, status: int = 409) -> None:
        self.heading, self.message, self.status = heading, message, status


def terms(study: Study) -> str:
    """Changes whenever what a participant agrees to does."""
    return fingerprint({"text": study.consent_text, "papers": study.papers_each})


def check_entry(study: Study, arrival: Arrival) -> None:
    if not arrival.pid:
        raise TurnedAway(
            "This link lacks your Prolific ID",
            "Open the study from Prolific, which puts your ID into the link.",
            400,
        )
    if holder := _holder(study, arrival):
        if holder.study_id != study.pk:
            raise TurnedAway("This Prolific ID took part in an earlier round", RETURN_IT)
        raise TurnedAway(
            "This Prolific ID has already started",
            "Go on in the browser where you started, or open your private link. If you have"
            " neither, or it was not you, message the researcher on Prolific, who can let you in.",
        )
    if reason := why_no_newcomers(study):
        raise TurnedAway(reason, RETURN_IT)


def why_no_newcomers(study: Study) -> str:
    """Empty if they may join."""
    if not study.is_open or study.project.solo:
        return "This study is closed"
    if study.places_taken >= study.places:
        return "This study is full"
    return "" if queue_for(study.project, None).exists() else "This study has no papers left"


@transaction.atomic
def join(study: Study, arrival: Arrival, agreed_terms: str, ticket: str) -> Participant:
    """`ticket` is a secret that only one copy of the consent form holds.

    After a double click the browser drops the first reply, and the session with it. The ticket
    tells the second request from a stranger's.
    """
    project = study.project
    project.lock()  # So the last place, and each id, goes to one request.
    study.refresh_from_db()
    holder = _holder(study, arrival)
    if (
        holder
        and holder.ticket == digest(ticket)
        and timezone.now() - holder.consented_at < SECOND_CLICK
    ):
        return holder
    check_entry(study, arrival)
    if agreed_terms != terms(study):
        raise InvalidInput(
            "The study has changed since you opened this page. Please read it again."
        )
    user = create_user(f"participant-{secrets.token_hex(4)}", is_participant=True)
    set_role(Seat(project), user, Role.WORKER)
    return study.participants.create(
        project=project,
        user=user,
        prolific_pid=arrival.pid,
        prolific_study=arrival.study,
        prolific_session=arrival.session,
        consent_text=study.consent_text,
        quota=study.papers_each,
        ticket=digest(ticket),
    )


def _holder(study: Study, arrival: Arrival) -> Participant | None:
    holders = Participant.objects.filter(project=study.project_id, released_at=None)
    return holders.alias(pid=Lower("prolific_pid")).filter(pid=arrival.pid.lower()).first()
