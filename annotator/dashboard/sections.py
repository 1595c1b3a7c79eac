"""What the dashboard says, as plain data for its page and its API. One function a section."""

from typing import Any

from annotator.annotation.models import Trial
from annotator.dashboard.crowd import crowd_sections
from annotator.dashboard.measuring import latest_measurement
from annotator.jobs.models import JobKind, latest_job
from annotator.learning.ordering import version_that_orders, waiting_picks
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from modeling import arms, curve, selection

RECENT_TRIALS = 10_000


def dashboard_sections(seat: Seat) -> dict[str, Any]:
    seat.require(Role.MANAGER)
    project = seat.project
    return {
        **crowd_sections(project),
        "census": _job(project, JobKind.AGREEMENT),
        "arms": _arms(project),
        "curve": _curve(project),
        "queue": _queue(project),
    }


def _arms(project: Project) -> dict[str, Any]:
    submitted = Trial.objects.filter(project=project, seconds__isnull=False).order_by("-pk")
    rows = submitted.values_list(
        "assignment__worker", "assignment__paper", "assignment__blind", "seconds", "agreement"
    )
    seconds: list[arms.Observation] = []
    agreements: list[arms.Observation] = []
    for worker, paper, blind, spent, agreement in list(rows[:RECENT_TRIALS])[::-1]:
        for observations, value in ((seconds, spent), (agreements, agreement)):
            if value is not None:
                observations.append(arms.Observation(worker, paper, blind, value))
    return {
        "blind_percent": project.blind_percent,
        "papers_needed": arms.FEWEST_PAPERS,
        "time_saved": _contrast(arms.time_saved(seconds)),
        "drift": _contrast(arms.drift(agreements)),
    }


def _contrast(contrast: arms.Contrast) -> dict[str, Any]:
    effect = contrast.effect and contrast.effect._asdict()
    return {**contrast._asdict(), "effect": effect, "finding": contrast.finding}


def _curve(project: Project) -> dict[str, Any]:
    done = latest_measurement(project, JobKind.CURVE)
    return {
        "measured": done and {**done.result, "at": done.finished_at},
        "job": _job(project, JobKind.CURVE),
        "gain_worth_having": curve.GAIN_WORTH_HAVING,
        "papers_needed": curve.FEWEST_TRAINING_PAPERS_TO_JUDGE,
        "test_papers_needed": curve.FEWEST_TEST_PAPERS_TO_JUDGE,
    }


def _queue(project: Project) -> dict[str, Any]:
    version = version_that_orders(project)
    return {
        "order": project.queue_order,
        "model_version": version and version.number,
        "picks_waiting": waiting_picks(project).count(),
        "answers_needed": selection.FEWEST_ANSWERS,
        "job": _job(project, JobKind.ORDER),
    }


def _job(project: Project, kind: JobKind) -> dict[str, Any] | None:
    job = latest_job(project, kind)
    fields = ("state", "is_active", "is_stalled", "progress", "step", "error")
    return {name: getattr(job, name) for name in fields} if job else None
