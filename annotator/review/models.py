from django.db import models

from annotator.accounts.models import User
from annotator.annotation.models import Annotation
from annotator.jobs.models import Job
from annotator.papers.models import Paper
from annotator.projects.models import Project


class Batch(models.Model):
    """One run of bulk accept."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="batches")
    threshold = models.FloatField()
    audit_papers = models.PositiveIntegerField()  # How many to draw once it has run.
    papers = models.PositiveIntegerField(default=0)  # These two count what it took at the time.
    answers = models.PositiveIntegerField(default=0)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # Its latest.
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    is_undone = models.BooleanField(default=False)

    def __str__(self) -> str:
        return f"Batch {self.pk}"


class BulkAnswer(models.Model):
    """Which batch last accepted an answer, and what a reviewer has made of it since."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    batch = models.ForeignKey(Batch, models.CASCADE, related_name="accepted", db_index=False)
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="bulk_answers", db_index=False)
    question = models.CharField(max_length=64)
    frozen = models.ForeignKey(Annotation, models.CASCADE, related_name="+")
    audit_turn = models.FloatField(null=True)  # Random, and None unless its paper was drawn.
    overlap = models.FloatField(null=True)  # Word F1 with what stands after review.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["paper", "question"], name="accepted_once")]
        indexes = [
            models.Index(fields=["batch", "paper"]),
            models.Index(
                fields=["project", "audit_turn"],
                condition=models.Q(audit_turn__isnull=False),
                name="audit_queue",
            ),
        ]

    def __str__(self) -> str:
        return f"Answer to {self.question} accepted in bulk"
