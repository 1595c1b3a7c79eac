from typing import Any

from django.core.files.storage import default_storage
from django.db import models, transaction
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from annotator.accounts.models import User
from annotator.learning.models import Version
from annotator.papers.models import Paper
from annotator.projects.models import Membership, Project
from modeling.acceptance.base import Forecast
from modeling.acceptance.metrics import Evaluation
from modeling.intervals import Estimate

# The decisions that train. Withdrawn and desk-rejected papers were never judged on their text.
ACCEPT, REJECT = DECIDED = ("accept", "reject")
_MEASURES = {
    "auc": "AUC",
    "length_auc": "AUC of length alone",
    "accuracy": "Accuracy",
    "macro_f1": "Macro-F1",
    "brier": "Brier score",
    "calibration_error": "Calibration error",
}


class AcceptanceVersion(Version):
    """Its `scores` are an `Evaluation`, or empty if no papers of both decisions were held out."""

    LIST_PAGE = "acceptance"

    project = models.ForeignKey(Project, models.CASCADE, related_name="acceptance_versions")
    encoder = models.TextField(blank=True)
    accepted = models.PositiveIntegerField()  # Of its `papers`.
    full_texts = models.PositiveIntegerField()  # Likewise.
    warnings = models.JSONField(default=list)  # What its training had to do without.

    @classmethod
    def of(cls, project: Project) -> "models.QuerySet[AcceptanceVersion]":
        return project.acceptance_versions.all()

    @property
    def evaluation(self) -> Evaluation | None:
        return Evaluation.from_json(self.scores) if self.scores else None

    @property
    def measures(self) -> list[tuple[str, Estimate]]:
        test = self.evaluation
        return [(name, getattr(test, key)) for key, name in _MEASURES.items()] if test else []

    @property
    def beats_chance(self) -> bool:
        """Nobody is shown a score of a version that does not."""
        return bool((evaluation := self.evaluation) and evaluation.beats_chance)


class Tally(models.Model):
    """Kept by imports, so that the scheduler need not count papers to see that there is news."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    decisions = models.PositiveBigIntegerField(default=0)  # Each time that one came or changed.
    changed_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"{self.decisions} decisions"


class Score(models.Model):
    """What a version says about a paper. It is deleted when the paper's text changes."""

    paper = models.OneToOneField(Paper, models.CASCADE, primary_key=True, related_name="+")
    version = models.ForeignKey(AcceptanceVersion, models.CASCADE, related_name="+")
    content = models.JSONField()
    # The version learned this paper's decision, so the score flatters it and gives that away.
    trained_on = models.BooleanField()

    def __str__(self) -> str:
        return f"Score of paper {self.paper_id}"

    @property
    def forecast(self) -> Forecast:
        return Forecast.from_json(self.content)


class ScoreRequest(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="score_requests")
    paper = models.OneToOneField(Paper, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"Request for a score of paper {self.paper_id}"


class Step(models.IntegerChoices):
    READ = 0, "reading"
    SCORE = 1, "scoring"
    ANSWER = 2, "answering"
    DONE = 3, "done"


class Draft(models.Model):
    """Only its author ever sees it. It is no `Paper`, so nothing that reads papers can reach it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="drafts")
    author = models.ForeignKey(User, models.CASCADE, related_name="+")
    file_name = models.TextField()
    upload = models.CharField(max_length=64, blank=True)  # The PDF, which goes once it is read.
    created_at = models.DateTimeField(auto_now_add=True)

    step = models.PositiveSmallIntegerField(choices=Step, default=Step.READ)
    attempts = models.PositiveIntegerField(default=0)  # At that step.
    tried_at = models.DateTimeField(default=timezone.now)  # When a job last looked for models.
    error = models.TextField(blank=True)  # Why it cannot be read.

    title = models.TextField(blank=True)
    version = models.ForeignKey(AcceptanceVersion, models.SET_NULL, null=True, related_name="+")
    trained_on = models.BooleanField(default=False)  # As in `Score`, for a paper that it matches.
    forecast = models.JSONField(default=dict)
    answers = models.JSONField(null=True)  # A prediction, with its `model_version`.
    text = models.JSONField(default=dict)  # As a line of our JSONL, once it has been read.

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.title or self.file_name


@receiver(post_delete, sender=Draft)
def _delete_upload(instance: Draft, **signal: Any) -> None:
    if upload := instance.upload:
        transaction.on_commit(lambda: default_storage.delete(upload))


@receiver(post_delete, sender=Membership)
def _delete_drafts_of_former_member(instance: Membership, **signal: Any) -> None:
    """Nobody else could ever delete them."""
    Draft.objects.filter(project=instance.project_id, author=instance.user_id).delete()
