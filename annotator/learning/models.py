from collections import ChainMap
from datetime import timedelta
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from django.conf import settings
from django.db import models
from django.urls import reverse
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


class Version(models.Model):
    """A trained model of any kind. Each kind counts its own versions, and one of them serves.

    A row exists only once its files are whole, and stays when they are pruned.
    """

    LIST_PAGE: ClassVar[str]  # The name of the route that lists versions of this kind.

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=64)
    folder_name = models.CharField(max_length=64)
    has_files = models.BooleanField(default=True)
    load_error = models.TextField(blank=True)  # Why a job last failed to load it.
    created_at = models.DateTimeField(auto_now_add=True)

    # How it was made.
    settings = models.JSONField(default=dict)
    seed = models.IntegerField()
    seconds = models.FloatField()
    papers = models.PositiveIntegerField()
    data_hash = models.CharField(max_length=32, blank=True)

    # How well it does, and what came of that.
    scores = models.JSONField()  # See its kind's `judging`.
    served_when_new = models.BooleanField(default=True)
    reason = models.TextField(blank=True)  # Why, or why not.
    is_serving = models.BooleanField(default=False)
    served_at = models.DateTimeField(null=True)  # When it last went into service.
    pinned_at = models.DateTimeField(null=True)  # Set while it serves by a manager's choice.

    class Meta:
        abstract = True
        ordering = ["-number"]
        indexes = [models.Index(fields=["project", "has_files"])]
        constraints = [
            models.UniqueConstraint(fields=["project", "number"], name="one_%(class)s_per_number"),
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(is_serving=True), name="one_%(class)s_serves"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.name} version {self.number}"

    def get_absolute_url(self) -> str:
        return f"{reverse(self.LIST_PAGE, args=[self.project.slug])}{self.number}/"

    @classmethod
    def of(cls, project: Project) -> "models.QuerySet[Self]":
        """Newest first."""
        raise NotImplementedError

    @classmethod
    def serving(cls, project: Project) -> Self | None:
        return cls.of(project).filter(is_serving=True).first()

    @property
    def folder(self) -> Path:
        return models_folder(self.project_id) / self.folder_name

    @property
    def listed_settings(self) -> list[tuple[str, object]]:
        """Flat, and without the seed, which has a field of its own."""
        parts = [value for value in self.settings.values() if isinstance(value, dict)]
        every = ChainMap(self.settings, *parts).items()
        return sorted((k, v) for k, v in every if k != "seed" and not isinstance(v, dict))

    @property
    def outcome(self) -> str:
        """What came of its training, as a command says it."""
        return f"{self} {'now serves' if self.is_serving else 'does not serve'}. {self.reason}"


AnyVersion = TypeVar("AnyVersion", bound=Version)


class ModelVersion(Version):
    """A version of the extractor."""

    LIST_PAGE = "models"

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    base = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    reader = models.TextField(blank=True)  # On offer to it. Its settings say if it was used.
    started_at = models.DateTimeField(null=True)  # Before it read the answers. None if not known.
    answers = models.PositiveIntegerField()
    questionnaire_hash = models.CharField(max_length=32, blank=True)
    question_keys = models.JSONField(default=list)
    # The text hashes of held-out papers that it or its base trained on. None if not known.
    held_out_seen = models.JSONField(null=True)
    scored_on = models.CharField(max_length=16, choices=ScoredOn, blank=True)

    @classmethod
    def of(cls, project: Project) -> "models.QuerySet[ModelVersion]":
        return project.versions.all()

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
    MHM_ENCODER = "mhm_encoder"
    SPARE_ENCODER = "spare_encoder"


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
    return ModelVersion.serving(project)
