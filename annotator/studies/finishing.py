"""A participant's quota, and the code that they take back to Prolific."""

from dataclasses import replace

from django.db.models import QuerySet
from django.utils import timezone

from annotator.accounts.models import User
from annotator.annotation.models import RELEASED, WORK, Assignment
from annotator.annotation.stops import NO_PAPERS, Stop
from annotator.crowd.standing import Stage
from annotator.projects.access import Seat
from annotator.studies.models import Participant, Study
from annotator.studies.prolific import completion_url

FINISHED = Stop("finished", "Thank you, you have finished", "Your answers are saved.")
RAN_OUT = replace(FINISHED, message="No papers are left for you, and your answers are saved.")


def participation(user: User) -> Participant | None:
    """Makes no query for anyone else."""
    if not user.is_participant:
        return None
    return Participant.objects.select_related("study").filter(user=user).first()


def papers_done(participant: Participant) -> int:
    return _work(participant).filter(submitted_at__isnull=False).count()


def quota_gate(seat: Seat) -> Stop | None:
    """A paper in hand counts, or one that timed out could be taken back beside the last."""
    if (participant := _participant_in(seat)) is None:
        return None
    held = _work(participant).exclude(state__in=RELEASED)
    return FINISHED if participant.finished_at or held.count() >= participant.quota else None


def with_code(seat: Seat, stop: Stop) -> Stop:
    participant = _participant_in(seat)
    return ending(participant, stop) if participant else stop


def ending(participant: Participant, stop: Stop) -> Stop:
    """The completion code is final: papers that come free later would be unpaid work.

    Whoever has done all their papers gets it, even if the last one paused them.
    """
    if stop.code == NO_PAPERS.code or has_finished(participant):
        stop = FINISHED if papers_done(participant) >= participant.quota else RAN_OUT
        if participant.finished_at is None:
            first_time = Participant.objects.filter(pk=participant.pk, finished_at=None)
            first_time.update(finished_at=timezone.now())
    if not (code := code_for(participant.study, stop.code)):
        advice = "Please message the researcher on Prolific. Your work and time are on record."
        return replace(stop, message=f"{stop.message} {advice}")
    return replace(
        stop,
        message=f"{stop.message} Your code for Prolific is {code}.",
        link=completion_url(code),
        link_text="Return to Prolific",
    )


def code_for(study: Study, outcome: str) -> str:
    codes: dict[str, str] = {
        FINISHED.code: study.completion_code,
        Stage.FAILED: study.screened_out_code,
        Stage.PAUSED: study.paused_code or study.screened_out_code,
    }
    return codes.get(outcome, "")


def has_finished(participant: Participant) -> bool:
    return participant.finished_at is not None or papers_done(participant) >= participant.quota


def _work(participant: Participant) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        project=participant.project_id, worker=participant.user_id, used_as__in=WORK
    )


def _participant_in(seat: Seat) -> Participant | None:
    participant = participation(seat.person) if seat.as_worker else None
    return participant if participant and participant.project_id == seat.project.pk else None
