"""Each participant's work and time, to pay them by."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from decimal import ROUND_UP, Decimal
from typing import NamedTuple

from django.db.models import Q, QuerySet

from annotator.annotation.models import WORK, Assignment, AssignmentState
from annotator.crowd.attempts import gold_scores
from annotator.crowd.standing import standings
from annotator.studies.finishing import FINISHED, code_for
from annotator.studies.models import Study

CENT = Decimal("0.01")


class Row(NamedTuple):
    id: int
    prolific_pid: str
    study_id: str
    session_id: str
    worker: str
    status: str  # `finished`, `released`, `removed`, or else as `standing`.
    standing: str  # A Stage. Empty once they are no member.
    code: str  # The one that they are shown, if any.
    papers: int
    quota: int
    practice_papers: int
    skipped: int
    gold_score: float | None
    minutes_worked: float
    minutes_elapsed: float
    pay: Decimal | None
    consented_at: datetime
    last_submitted_at: datetime | None


@dataclass
class _Work:
    papers: int = 0
    practice_papers: int = 0
    skipped: int = 0
    seconds: float = 0
    last: datetime | None = None


def payment_rows(study: Study, participant_id: int | None = None) -> list[Row]:
    participants = study.participants.filter(Q(pk=participant_id) if participant_id else Q())
    stages, gold = standings(study.project), gold_scores(study.project)
    work = _work_by_user(
        Assignment.objects.filter(project=study.project_id, worker__in=participants.values("user"))
    )
    rows = []
    for each in participants.select_related("user").defer("consent_text"):
        done, name = work[each.user_id], each.user.username
        stage = stages[each.user_id].stage.value if each.user_id in stages else ""
        finished = each.finished_at is not None or done.papers >= each.quota
        outcome = FINISHED.code if finished else stage or "removed"
        elapsed = (done.last - each.consented_at).total_seconds() if done.last else 0
        seconds = min(done.seconds, elapsed)
        rate = study.hourly_rate
        rows.append(
            Row(
                id=each.pk,
                prolific_pid=each.prolific_pid,
                study_id=each.prolific_study,
                session_id=each.prolific_session,
                worker=name,
                status="released" if each.released_at else outcome,
                standing=stage,
                code=code_for(study, outcome),
                papers=done.papers,
                quota=each.quota,
                practice_papers=done.practice_papers,
                skipped=done.skipped,
                gold_score=round(gold[name].score, 3) if name in gold else None,
                minutes_worked=round(seconds / 60, 1),
                minutes_elapsed=round(elapsed / 60, 1),
                pay=rate and (rate * round(seconds) / 3600).quantize(CENT, ROUND_UP),
                consented_at=each.consented_at,
                last_submitted_at=done.last,
            )
        )
    return rows


def _work_by_user(assignments: QuerySet[Assignment]) -> defaultdict[int, _Work]:
    work: defaultdict[int, _Work] = defaultdict(_Work)
    rows = assignments.values_list(
        "worker", "state", "used_as", "seconds", "created_at", "submitted_at"
    )
    for worker, state, used_as, seconds, leased_at, submitted_at in rows.iterator():
        own = work[worker]
        own.skipped += state == AssignmentState.SKIPPED
        if submitted_at:
            own.papers += used_as in WORK
            own.practice_papers += used_as not in WORK
            # The browser reports the seconds, so the server's own clock bounds them.
            own.seconds += min(seconds, (submitted_at - leased_at).total_seconds())
            own.last = max(own.last or submitted_at, submitted_at)
    return work
