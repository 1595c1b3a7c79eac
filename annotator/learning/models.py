from pathlib import Path

from django.conf import settings
from django.db import models

from annotator.papers.models import Paper
from annotator.projects.models import Project


def models_folder(project_id: int) -> Path:
    return Path(settings.MEDIA_ROOT, "models", str(project_id))


class ModelVersion(models.Model):
    """A row exists only once its files are whole."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    name = models.CharField(max_length=64)
    folder_name = models.CharField(max_length=64)
    is_serving = models.BooleanField(default=False)
    seed = models.IntegerField()
    papers = models.PositiveIntegerField()
    answers = models.PositiveIntegerField()
    seconds = models.FloatField()
    scores = models.JSONField()  # On held-out papers, from `modeling.metrics.score_predictions`.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-number"]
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


class Suggestion(models.Model):
    """What the serving model says about a paper near the head of the queue."""

    paper = models.OneToOneField(Paper, models.CASCADE, primary_key=True, related_name="suggestion")
    version = models.ForeignKey(ModelVersion, models.CASCADE, related_name="+")
    content = models.JSONField()  # Empty where the model has nothing worth showing.

    def __str__(self) -> str:
        return f"Suggestions for paper {self.paper_id}"


def serving_version(project: Project) -> ModelVersion | None:
    return project.versions.filter(is_serving=True).first()
