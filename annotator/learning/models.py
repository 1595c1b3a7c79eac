from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from annotator.papers.models import Paper
from annotator.projects.models import Project
from modeling.extractors import TRANSFORMER
from modeling.questionnaire import Questionnaire


def models_folder(project_id: int) -> Path:
    return Path(settings.MEDIA_ROOT, "models", str(project_id))


class ScoredOn(models.TextChoices):
    BLIND = "blind", "Blind answers"
    HELD_OUT = "held_out", "Held-out answers"


class ModelVersion(models.Model):
    """A row exists only once its files are whole, and stays when they are pruned."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=64)
    folder_name = models.CharField(max_length=64)
    has_files = models.BooleanField(default=True)
    load_error = models.TextField(blank=True)  # Why it last failed to load for suggestions.
    created_at = models.DateTimeField(auto_now_add=True)

    # How it was made.
    base = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    reader = models.TextField(blank=True)  # On offer to it. Its settings say if it was used.
    settings = models.JSONField(default=dict)
    seed = models.IntegerField()
    started_at = models.DateTimeField(null=True)  # Before it read the answers. None if not known.
    seconds = models.FloatField()
    papers = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()
    data_hash = models.CharField(max_length=32, blank=True)
    questionnaire_hash = models.CharField(max_length=32, blank=True)
    question_keys = models.JSONField(default=list)
    # The text hashes of held-out papers that it or its base trained on. None if not known.
    held_out_seen = models.JSONField(null=True)

    # How well it does, and what came of that.
    scores = models.JSONField()  # See `judging.score_version`.
    scored_on = models.CharField(max_length=16, choices=ScoredOn, blank=True)
    served_when_new = models.BooleanField(default=True)
    reason = models.TextField(blank=True)  # Why, or why not.
    is_serving = models.BooleanField(default=False)
    served_at = models.DateTimeField(null=True)  # When it last went into service.
    pinned_at = models.DateTimeField(null=True)  # Set while it serves by a manager's choice.

    class Meta:
        ordering = ["-number"]
        indexes = [models.Index(fields=["project", "has_files"])]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_version_per_number"),
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(is_serving=True), name="one_version_serves"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} version {self.number}"

    @property
    def folder(self) -> Path:
        return models_folder(self.project_id) / self.folder_name

    @property
    def transformer_id(self) -> int | None:
        """The transformer that it is, or stands on."""
        return self.pk if self.name == TRANSFORMER else self.base_id

    def knows(self, questionnaire: Questionnaire) -> bool:
        return {question.key for question in questionnaire.in_use} <= set(self.question_keys)


class PaperScore(models.Model):
    """How a version did on one test paper, kept so that a slow model reads each only once."""

    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+", db_index=False)
    example_hash = models.CharField(max_length=32)
    total = models.FloatField()  # The sum of its `answer_scores`.

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["version", "example_hash"], name="scored_once")
        ]

    def __str__(self) -> str:
        return f"Score on {self.example_hash}"


class Pretrained(models.TextChoices):
    ENCODER = "encoder"
    READER = "reader"


class Outage(models.Model):
    """A pretrained model that could not be had. It is left alone until `retry_at`."""

    PAUSE = timedelta(minutes=15)

    project = models.ForeignKey(Project, models.CASCADE, related_name="outages", db_index=False)
    role = models.CharField(max_length=16, choices=Pretrained)
    name = models.TextField()
    error = models.TextField()
    retry_at = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "role"], name="one_outage_each")]

    def __str__(self) -> str:
        return self.error

    @property
    def is_worth_retrying(self) -> bool:
        return self.retry_at <= timezone.now()


class Suggestion(models.Model):
    """What the serving model says about a paper near the head of the queue."""

    paper = models.OneToOneField(Paper, models.CASCADE, primary_key=True, related_name="suggestion")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    content = models.JSONField()  # Empty where the model has nothing worth showing.
    questionnaire_hash = models.CharField(max_length=32, blank=True)  # That it was fitted to.

    def __str__(self) -> str:
        return f"Suggestions for paper {self.paper_id}"


def serving_version(project: Project) -> ModelVersion | None:
    return project.versions.filter(is_serving=True).first()
