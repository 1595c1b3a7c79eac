"""A paper's or a draft's score, as the person who asks may see it, for pages and the API."""

from enum import StrEnum
from typing import Any

from annotator.acceptance.drafts import open_draft
from annotator.acceptance.models import AcceptanceVersion, Draft, Score, Step
from annotator.acceptance.scoring import ask_for_score
from annotator.jobs.models import JobKind, latest_job
from annotator.learning.fitting import fit_to_questionnaire
from annotator.papers.models import Paper
from annotator.projects.access import Seat
from annotator.projects.models import Role


class State(StrEnum):
    SCORED = "scored"
    WAITING = "waiting"
    FAILED = "failed"
    NO_MODEL = "no_model"
    NOT_ABOVE_CHANCE = "not_above_chance"
    WITHHELD = "withheld"  # It would tell a worker a stored paper's decision.


def paper_score(seat: Seat, paper: Paper) -> dict[str, Any]:
    """Asks for it if it is missing."""
    seat.require(Role.REVIEWER)
    version = AcceptanceVersion.serving(seat.project)
    if version is None or not version.beats_chance:
        return _unscored(version)
    if score := Score.objects.filter(paper=paper, version=version).first():
        return _scored(version, score.content, score.trained_on)
    ask_for_score(seat.project, paper)
    job = latest_job(seat.project, JobKind.SCORE)
    return _unscored(version, State.FAILED if job and job.failed_just_now else State.WAITING)


def draft_payload(seat: Seat, draft_id: int) -> dict[str, Any]:
    version = AcceptanceVersion.serving(seat.project)
    shown = version if version and version.beats_chance else None
    draft = open_draft(seat, draft_id, shown)
    answers = draft.answers and fit_to_questionnaire(draft.answers, seat.project.questionnaire)
    return draft_summary(draft) | {
        "paper": draft.text or None,
        "score": _draft_score(seat, draft, shown) if shown else _unscored(version),
        "extracted": answers,
    }


def draft_summary(draft: Draft) -> dict[str, Any]:
    return {
        "id": draft.pk,
        "file_name": draft.file_name,
        "title": draft.title,
        "created_at": draft.created_at,
        "state": "failed" if draft.error else Step(draft.step).label,
        "error": draft.error,
    }


def _draft_score(seat: Seat, draft: Draft, version: AcceptanceVersion) -> dict[str, Any]:
    if draft.version_id != version.pk:
        return _unscored(version, State.FAILED if draft.step == Step.DONE else State.WAITING)
    if draft.trained_on and not seat.can_review:
        return _unscored(version, State.WITHHELD)
    return _scored(version, draft.forecast, draft.trained_on)


def _unscored(version: AcceptanceVersion | None, state: State | None = None) -> dict[str, Any]:
    if version is None:
        return {"state": State.NO_MODEL, "model": None}
    model = {"version": version.number, "name": version.name, "test": version.scores or None}
    return {"state": state or State.NOT_ABOVE_CHANCE, "model": model}


def _scored(
    version: AcceptanceVersion, forecast: dict[str, Any], trained_on: bool
) -> dict[str, Any]:
    return _unscored(version, State.SCORED) | forecast | {"trained_on": trained_on}
