"""Measures the learning curve in the background."""

from collections.abc import Sequence
from typing import Any

from django.db.models import Max

from annotator.annotation.models import BestAnswer
from annotator.dashboard.measuring import queue_measurement
from annotator.jobs.models import ACTIVE, Job, JobKind, latest_job
from annotator.jobs.running import Run
from annotator.learning.examples import count_answers, labelled_sides
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.curve import Trend, can_measure, learning_curve
from modeling.extractors import QUICK, extractor_class
from modeling.extractors.base import Example, Extractor, no_progress

SEED = 0
FEWEST_NEW_ANSWERS, MOST_NEW_ANSWERS = 100, 20_000
GROWTH_WORTH_MEASURING = 0.2
MOST_TEST_PAPERS = 2000


def curve_if_due(project: Project) -> None:
    """It is a training too, so it obeys the setting that turns those off, and it goes last."""
    if not project.retrain_after:
        return
    last = latest_job(project, JobKind.CURVE)
    through, answers = (
        (last.arguments["through"], last.result.get("answers", 0)) if last else (0, 0)
    )
    needed = min(max(FEWEST_NEW_ANSWERS, int(answers * GROWTH_WORTH_MEASURING)), MOST_NEW_ANSWERS)
    if BestAnswer.objects.filter(project=project, pk__gt=through)[:needed].count() < needed:
        return
    if not project.jobs.filter(state__in=ACTIVE).exists():
        queue_curve(Seat(project))


def queue_curve(seat: Seat) -> Job:
    newest = BestAnswer.objects.filter(project=seat.project).aggregate(pk=Max("pk", default=0))
    return queue_measurement(seat, JobKind.CURVE, through=newest["pk"])


def run_curve(run: Run) -> None:
    project = run.job.project
    run.record(step="Reading the answers")
    sides = labelled_sides(project)
    training, test = sides.training, sides.test[:MOST_TEST_PAPERS]
    result: dict[str, Any] = {
        "answers": count_answers(training),
        "papers": len(training),
        "papers_left_out": 0,
        "test_papers": len(test),
        "test_is_blind": all(paper.is_blind for paper in test),
        "points": [],
        "gain": None,
        "trend": Trend.TOO_EARLY.value,
    }

    def train(examples: Sequence[Example]) -> Extractor:
        return extractor_class(QUICK).train(
            examples, project.questionnaire, seed=SEED, progress=no_progress
        )

    if can_measure(len(training), len(test)):
        examples = [paper.example for paper in training]
        curve = learning_curve(train, examples, [paper.example for paper in test], run.progress)
        plotted = curve.points[-1].papers
        result |= {
            "papers": plotted,
            "papers_left_out": len(training) - plotted,
            "points": [{"papers": size, "score": score._asdict()} for size, score in curve.points],
            "gain": curve.gain._asdict(),
            "trend": curve.trend.value,
        }
    run.finish(result=result)
