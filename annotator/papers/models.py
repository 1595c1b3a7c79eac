import random
from typing import Any

from django.db import models

from annotator.accounts.models import User
from annotator.projects.models import Project
from modeling.resolution import Resolution


class PaperState(models.TextChoices):
    NEW = "new", "Not annotated"
    PARTIAL = "partial", "Wants more workers"
    REVIEW = "review", "To review"
    RETURNED = "returned", "Sent back"
    VALIDATED = "validated", "Validated"
    REJECTED = "rejected", "Answers rejected"


class Draw(models.TextChoices):
    """What active learning has made of a paper. Those that it never weighed are a random sample."""

    RANDOM = "random"
    PICKED = "picked"
    PASSED_OVER = "passed_over"


class Check(models.TextChoices):
    """How a paper with validated answers is used to teach or to test workers."""

    TUTORIAL = "tutorial"
    QUALIFICATION = "qualification"
    GOLD = "gold"


# In the order that reviewers get them: papers that have all their annotations come first.
UNREVIEWED = (PaperState.REVIEW, PaperState.PARTIAL)
# What a file says about a paper. A later import fills in those that are empty.
METADATA = ("title", "authors", "doi", "arxiv_id", "venue", "year", "decision", "decision_raw")


def random_rank() -> float:
    return random.random()


class Paper(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="papers", db_index=False)
    key = models.CharField(max_length=255)  # The `id` of files and of the API.
    text_hash = models.CharField(max_length=32)
    title_hash = models.CharField(max_length=32, blank=True)  # Finds the paper of a PDF.
    doi = models.CharField(max_length=255, blank=True)
    arxiv_id = models.CharField(max_length=64, blank=True)

    state = models.CharField(max_length=16, choices=PaperState, default=PaperState.NEW)
    # The quota and `extra_slots`, less leases, submissions and complete imported annotations.
    free_slots = models.IntegerField()
    extra_slots = models.PositiveIntegerField(default=0)  # Added because its workers disagree.
    doubt = models.FloatField(default=0)  # How wrong its unvalidated answers are likely to be.
    settled_at = models.DateTimeField(null=True)  # When its annotations or verdicts last changed.
    used_as = models.CharField(max_length=16, choices=Check, blank=True)
    rank = models.FloatField(default=random_rank)  # Workers get the lowest first.
    draw = models.CharField(max_length=16, choices=Draw, default=Draw.RANDOM)
    # Keeps two reviewers from being handed the same paper. It forbids nothing.
    reviewer = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+", db_index=False)
    reviewer_until = models.DateTimeField(null=True)

    year = models.IntegerField(null=True)
    decision = models.CharField(max_length=16, blank=True)
    decision_raw = models.TextField(blank=True)
    venue = models.TextField(blank=True)
    title = models.TextField(blank=True)
    abstract = models.TextField()  # Never changes, since spans point into it.
    authors = models.JSONField(default=list)
    best = models.JSONField(default=dict)  # A Resolution, kept up to date by `settle`.
    details = models.JSONField(default=dict)  # Last, as it can hold a whole paper's text.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_paper_per_id")]
        indexes = [
            models.Index(fields=["project", "id"]),
            models.Index(fields=["project", "text_hash"]),
            models.Index(fields=["project", "title_hash"]),
            models.Index(fields=["project", "doi"]),
            models.Index(fields=["project", "arxiv_id"]),
            models.Index(fields=["project", "state", "id"]),
            models.Index(fields=["project", "decision", "year"], name="decisions"),
            models.Index(
                fields=["project", "state", "-doubt", "id"],
                # SQLite matches a query's parameters against an OR here, but not against an IN.
                condition=models.Q(state=PaperState.REVIEW) | models.Q(state=PaperState.PARTIAL),
                name="review_queue",
            ),
            models.Index(
                fields=["project", "settled_at"],
                condition=models.Q(settled_at__isnull=False),
                name="settled",
            ),
            models.Index(
                fields=["project", "used_as"], condition=~models.Q(used_as=""), name="checks"
            ),
            models.Index(
                fields=["project", "rank"], condition=models.Q(free_slots__gt=0), name="queue"
            ),
            models.Index(
                fields=["project", "draw"],
                condition=models.Q(free_slots__gt=0, draw=Draw.PICKED),
                name="waiting_picks",
            ),
        ]

    def __str__(self) -> str:
        return self.title or self.key

    @property
    def resolution(self) -> Resolution:
        return Resolution.from_json(self.best)

    def to_json(self) -> dict[str, Any]:
        """The paper as our JSONL has it, without labels."""
        known = {name: value for name in METADATA if (value := getattr(self, name))}
        return {"id": self.key, **known, "abstract": self.abstract, **self.details}
