from django.db import models

from annotator.annotation.models import Annotation, Assignment
from annotator.papers.models import Paper
from annotator.projects.models import Project


class Marking(models.Model):
    """Exists while its paper's `used_as` is set."""

    paper = models.OneToOneField(Paper, models.CASCADE, primary_key=True, related_name="marking")
    note = models.TextField(blank=True)  # Shown with a tutorial paper's expected answers.
    since = models.DateTimeField(auto_now_add=True)  # No training that began later has seen it.

    def __str__(self) -> str:
        return f"Marking of paper {self.pk}"


class Attempt(models.Model):
    """A worker's first answers to a tutorial, qualification or gold paper."""

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="attempt"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    annotation = models.OneToOneField(Annotation, models.CASCADE, related_name="+")
    score = models.FloatField(null=True)  # From 0 to 1. None if it says nothing of the worker.
    scored_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Attempt at assignment {self.pk}"
