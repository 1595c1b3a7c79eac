from django.db import models

from annotator.accounts.models import User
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


class KeptStanding(models.Model):
    """What a removed member's Membership said of them, should they come back."""

    FIELDS = ("qualified", "pause_reason", "checked_since")

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    qualified = models.BooleanField(null=True)
    pause_reason = models.TextField(blank=True)
    checked_since = models.DateTimeField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="kept_once")]

    def __str__(self) -> str:
        return f"Standing of {self.user}"
