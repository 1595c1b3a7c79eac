"""For managers: what the model is giving workers, and how people and model have done."""

from enum import StrEnum
from typing import Any

from annotator.acceptance.models import ACCEPT, DECIDED, AcceptanceVersion
from annotator.annotation.models import Annotation
from annotator.forecasts.models import StandIns
from annotator.forecasts.offering import is_on, stand_ins_at_work
from annotator.jobs.models import JobKind, latest_job
from annotator.projects.access import Seat
from annotator.projects.forms import FORECASTS
from annotator.projects.models import Project, Role
from modeling.forecast_scores import Call, score_calls
from modeling.forecasts import PASS, YES

# The newest so many are scored, which bounds the time that a page takes.
MOST_ANSWERS = 5000


class State(StrEnum):
    OFF = "off"
    NO_MODEL = "no_model"
    NOT_ABOVE_CHANCE = "not_above_chance"
    TRAINING = "training"
    WEAK_STAND_INS = "weak_stand_ins"
    READY = "ready"


def forecast_report(seat: Seat) -> dict[str, Any]:
    seat.require(Role.MANAGER)
    project = seat.project
    settings = {name: getattr(project, name) for name in FORECASTS}
    return {"settings": settings, "model": _model(project), **_scores(project)}


def _model(project: Project) -> dict[str, Any]:
    version = AcceptanceVersion.serving(project)
    at_work = stand_ins_at_work(project)
    stand_ins = at_work or StandIns.objects.filter(version=version).first()
    if not is_on(project):
        state = State.OFF
    elif version is None or not version.beats_chance:
        state = State.NOT_ABOVE_CHANCE if version else State.NO_MODEL
    else:
        state = State.READY if at_work else State.WEAK_STAND_INS if stand_ins else State.TRAINING
    version = stand_ins.version if stand_ins else version
    jobs = (latest_job(project, kind) for kind in (JobKind.STAND_INS, JobKind.HINTS))
    return {
        "state": state,
        "version": version and version.number,
        "has_attention": bool(version and version.encoder),
        "test": (stand_ins and stand_ins.scores) or None,
        "error": next((job.error for job in jobs if job and job.error and is_on(project)), ""),
    }


def _scores(project: Project) -> dict[str, Any]:
    """Answers to gold papers are never current, so those papers do not count again and again."""
    answers = Annotation.objects.filter(
        paper__project=project, forecast__isnull=False, is_current=True, is_set_aside=False
    )
    decided = answers.filter(paper__decision__in=DECIDED)
    given = decided.exclude(forecast__answer=PASS)
    newest = given.order_by("-pk").values_list("paper", "paper__decision", "forecast")
    groups: dict[str, list[Call]] = {"blind": [], "assisted": [], "without_model": []}
    for paper, decision, forecast in newest[:MOST_ANSWERS]:
        assert forecast
        model = forecast.get("model")
        group = "without_model" if not model else "blind" if forecast["blind"] else "assisted"
        said = (forecast["answer"] == YES, model and model["answer"] == YES)
        groups[group].append(Call(paper, decision == ACCEPT, *said))
    total, on_decided, scorable = answers.count(), decided.count(), given.count()
    return {
        **{name: score_calls(calls) for name, calls in groups.items()},
        "unscored": {
            "undecided": total - on_decided,
            "passed": on_decided - scorable,
            "older": max(0, scorable - MOST_ANSWERS),
        },
    }
