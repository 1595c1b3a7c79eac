"""What a training job is asked to make."""

from dataclasses import asdict, dataclass, fields
from typing import Any, Self

from django.db.models import Max

from annotator.annotation.models import BestAnswer
from annotator.jobs.models import Job, JobKind
from annotator.jobs.queueing import queue_job
from annotator.learning.examples import answers_in_use
from annotator.learning.models import serving_version
from annotator.projects.access import Seat
from annotator.projects.models import Project
from modeling.extractors import QUICK

SEED = 0


@dataclass(frozen=True)
class Recipe:
    model: str
    base: int | None = None  # The id of the version to build on.
    encoder: str = ""  # In place of the installation's.
    seed: int = SEED
    by_hand: bool = False  # Somebody asked for it.
    or_quick: bool = False  # If the encoder cannot be had, the quick learner will do.

    @property
    def kind(self) -> JobKind:
        return JobKind.REFIT if self.model == QUICK else JobKind.TRAIN

    @property
    def asks_for_quick_alone(self) -> bool:
        return self.model == QUICK and self.by_hand and self.base is None

    def arguments(self, project: Project) -> dict[str, Any]:
        """Also notes how far the project has come. The next training is due from there."""
        answers = BestAnswer.objects.filter(project=project)
        reached = answers.aggregate(through=Max("pk", default=0)) | {
            "answers": answers_in_use(project)
        }
        return asdict(self) | reached | {"questionnaire": project.questionnaire.revision}

    def queue(self, seat: Seat) -> Job:
        """Hold the project's lock, so that the base is not pruned before the job names it."""
        return queue_job(seat, self.kind, **self.arguments(seat.project))

    @classmethod
    def of(cls, job: Job) -> Self:
        names = {field.name for field in fields(cls)}
        return cls(**{name: value for name, value in job.arguments.items() if name in names})


def refit_recipe(project: Project) -> Recipe:
    """The quick learner, on top of the transformer in service if there is one."""
    serving = serving_version(project)
    if serving is None or serving.load_error or project.model_name == QUICK:
        return Recipe(QUICK)
    return Recipe(QUICK, base=serving.transformer_id)
