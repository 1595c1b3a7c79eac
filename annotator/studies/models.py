from decimal import Decimal
from typing import Any

from django.core.validators import (
    MaxLengthValidator,
    MaxValueValidator,
    MinValueValidator,
    RegexValidator,
)
from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from annotator.accounts.models import User
from annotator.accounts.tokens import new_secret
from annotator.projects.models import Project

_CODE = RegexValidator(r"\A[A-Za-z0-9_-]+\Z", "Give the code alone, such as C1A2B3D4.")


def _code(label: str, **options: Any) -> "models.CharField[str, str]":
    return models.CharField(label, max_length=64, validators=[_CODE], **options)


class Study(models.Model):
    """The counterpart of one study on Prolific. Nothing here contacts Prolific."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    # Not a digest, since the manager pastes the link again and every participant sees it.
    secret = models.CharField(max_length=64, unique=True, default=new_secret)
    name = models.CharField(max_length=100, help_text="Participants see it.")
    consent_text = models.TextField(
        validators=[MaxLengthValidator(20_000)],
        help_text="Say who you are, what is recorded, and that answers may be published.",
    )
    places = models.PositiveIntegerField(
        validators=[MinValueValidator(1), MaxValueValidator(10_000)],
        help_text="Allow more than on Prolific, which sends someone new for each who drops out.",
    )
    papers_each = models.PositiveIntegerField(
        "Papers per participant",
        validators=[MinValueValidator(1), MaxValueValidator(1000)],
        help_text="Gold papers count. The tutorial and the qualification test come on top.",
    )
    completion_code = _code("Completion code", help_text="From the study’s page on Prolific.")
    no_consent_code = _code(
        "Code for no consent", blank=True, help_text="Optional. For those who do not agree."
    )
    screened_out_code = _code(
        "Code for screened out", blank=True, help_text="Optional. For those who fail the test."
    )
    paused_code = _code(
        "Code for paused",
        blank=True,
        help_text="Optional. Without it, those who are paused get the code for screened out.",
    )
    hourly_rate = models.DecimalField(
        max_digits=8,
        decimal_places=2,
        null=True,
        blank=True,
        validators=[MinValueValidator(Decimal(0))],
        help_text="Optional, in any currency. It only prices the time in your table.",
    )
    is_open = models.BooleanField(default=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.project.slug, self.pk])

    @property
    def places_taken(self) -> int:
        return self.participants.filter(released_at=None).count()


class Participant(models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="participants")
    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    user = models.OneToOneField(User, models.PROTECT, related_name="+")
    # What the address said, which proves nothing.
    prolific_pid = models.CharField(max_length=64)
    prolific_study = models.CharField(max_length=64, blank=True)
    prolific_session = models.CharField(max_length=64, blank=True)
    # The terms as they were agreed to. Editing the study does not change them.
    consent_text = models.TextField()
    quota = models.PositiveIntegerField()
    consented_at = models.DateTimeField(auto_now_add=True)
    ticket = models.CharField(max_length=64, blank=True)  # The digest of their form's own secret.
    finished_at = models.DateTimeField(null=True)  # When they were first shown the completion code.
    released_at = models.DateTimeField(null=True)  # When a manager freed their place and their id.

    class Meta:
        ordering = ["pk"]
        constraints = [
            # With two accounts, one person could answer a paper twice or escape a pause.
            models.UniqueConstraint(
                "project",
                Lower("prolific_pid"),
                condition=models.Q(released_at=None),
                name="one_account_per_prolific_id",
            )
        ]

    def __str__(self) -> str:
        return str(self.user)

    def get_absolute_url(self) -> str:
        return reverse("participant", args=[self.project.slug, self.study_id, self.pk])
