from typing import Self

from django.db import models

from annotator.accounts.models import User
from annotator.papers.models import Check, Paper
from annotator.projects.models import Project
from modeling.contributions import Contribution, Verdict
from modeling.labels import Labels


class AssignmentState(models.TextChoices):
    OPEN = "open", "In progress"
    SUBMITTED = "submitted"
    RETURNED = "returned", "Sent back"
    SKIPPED = "skipped"
    EXPIRED = "expired", "Timed out"


# In every other state an ordinary assignment holds one of its paper's slots.
RELEASED = (AssignmentState.SKIPPED, AssignmentState.EXPIRED)
# The values of `used_as` that a worker cannot tell apart. Count them together.
WORK = ("", Check.GOLD)


class Assignment(models.Model):
    """One paper in one worker's hands. Nobody else sees its draft."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="assignments", db_index=False)
    worker = models.ForeignKey(User, models.PROTECT, related_name="assignments", db_index=False)
    state = models.CharField(max_length=16, choices=AssignmentState, default=AssignmentState.OPEN)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField()
    submitted_at = models.DateTimeField(null=True)
    seconds = models.FloatField(default=0)
    skip_reason = models.TextField(blank=True)
    # The newest write, and the browser tab that made it.
    revision = models.PositiveIntegerField(default=0)
    tab = models.CharField(max_length=64, blank=True)
    draft = models.JSONField(null=True)
    # A copy of what was shown, so that a new model changes nothing under a worker's hands.
    suggestions = models.JSONField(null=True)
    blind = models.BooleanField(default=False)  # Its worker is shown no suggestions.
    withheld = models.JSONField(null=True)  # What it would have shown. No route gives this out.
    # See `forecasts.offering`. It holds the model's answer on a blind paper too.
    offer = models.JSONField(null=True)
    at_random = models.BooleanField(default=True)  # No strategy had a say in its paper's turn.
    # As its paper was when leased. A check holds no slot, and its annotations are never current.
    used_as = models.CharField(max_length=16, choices=Check, blank=True)
    rushed = models.BooleanField(default=False)  # Submitted before its text could have been read.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "worker"], name="never_twice")]
        indexes = [
            models.Index(fields=["project", "worker", "state"]),
            models.Index(fields=["state", "expires_at"]),
        ]

    def __str__(self) -> str:
        return f"Assignment {self.pk}"

    @property
    def is_practice(self) -> bool:
        return self.used_as not in WORK

    def submitted(self) -> Contribution | None:
        row = self.annotations.last() if self.submitted_at else None
        return row.contribution() if row else None


class Trial(models.Model):
    """A randomly drawn assignment that had suggestions from its start, shown or withheld."""

    assignment = models.OneToOneField(
        Assignment, models.CASCADE, primary_key=True, related_name="+"
    )
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    seconds = models.FloatField(null=True)  # None until it is submitted.
    agreement = models.FloatField(null=True)  # With the model. None if that filled in nothing.

    class Meta:
        indexes = [models.Index(fields=["project", "assignment"])]

    def __str__(self) -> str:
        return f"Trial of assignment {self.pk}"


class Annotation(models.Model):
    """A stored Contribution. An amendment is a new row, and the old one stays."""

    paper = models.ForeignKey(Paper, models.CASCADE, related_name="annotations")
    # None if it was imported.
    assignment = models.ForeignKey(
        Assignment, models.CASCADE, null=True, related_name="annotations"
    )
    # A name and not a user, since imported workers have no account.
    worker = models.CharField(max_length=150, blank=True)
    is_current = models.BooleanField(default=True)
    is_unreviewed = models.BooleanField()
    is_set_aside = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    labels = models.JSONField()
    verdicts = models.JSONField()
    provenance = models.JSONField()
    forecast = models.JSONField(null=True)

    class Meta:
        ordering = ["pk"]
        indexes = [
            models.Index(
                fields=["paper"], condition=models.Q(forecast__isnull=False), name="forecasts"
            )
        ]

    def __str__(self) -> str:
        return f"Annotation {self.pk}"

    def contribution(self) -> Contribution:
        return Contribution(
            self.worker,
            Labels.from_json(self.labels),
            [Verdict.from_json(verdict) for verdict in self.verdicts],
            dict(self.provenance),
            submitted=self.assignment_id is not None,
            set_aside=self.is_set_aside,
            forecast=self.forecast or {},
        )

    def holding(self, contribution: Contribution) -> Self:
        self.worker = contribution.worker
        self.labels = contribution.labels.to_json()
        self.verdicts = [verdict.to_json() for verdict in contribution.verdicts]
        self.provenance = contribution.provenance
        self.forecast = contribution.forecast or None
        self.is_unreviewed = bool(contribution.unreviewed) and not contribution.set_aside
        self.is_set_aside = contribution.set_aside
        return self


class BestAnswer(models.Model):
    """An index of `Paper.best`, for filters and counts. A changed answer gets a new, higher id."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="+")
    question = models.CharField(max_length=64)
    status = models.CharField(max_length=16)
    validated = models.BooleanField()
    confidence = models.FloatField(null=True)  # Of consensus. None once a reviewer has decided.
    spans = models.PositiveIntegerField()
    words = models.PositiveIntegerField()

    class Meta:
        indexes = [
            models.Index(fields=["project", "id"]),
            models.Index(fields=["project", "question", "status", "paper"]),
        ]

    def __str__(self) -> str:
        return f"Best answer to {self.question}"
