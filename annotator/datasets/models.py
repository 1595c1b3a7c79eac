import secrets

from django.db import models
from django.db.models.functions import Lower
from django.urls import reverse

from annotator.jobs.models import Job
from annotator.projects.models import Project

SPLITS = ("train", "dev", "test")


def new_secret() -> str:
    return secrets.token_hex(32)


class PseudonymKey(models.Model):
    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="+")
    secret = models.CharField(max_length=64, default=new_secret)

    def __str__(self) -> str:
        return f"Pseudonym key of project {self.pk}"


class Release(models.Model):
    """It holds its name as soon as it is asked for. Once `frozen_at` is set, nothing changes."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="releases")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")
    name = models.CharField(max_length=40)
    include = models.CharField(max_length=16)
    dev_percent = models.PositiveIntegerField()
    test_percent = models.PositiveIntegerField()
    license = models.CharField(max_length=200, blank=True)
    description = models.TextField(blank=True)

    frozen_at = models.DateTimeField(null=True)  # The moment of its snapshot.
    file = models.CharField(max_length=255, blank=True)  # The archive's name in storage.
    size = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    summary = models.JSONField(default=dict)  # The archive's release.json.
    card = models.TextField(blank=True)  # Its README.md, from below the title.

    class Meta:
        ordering = ["-pk"]
        constraints = [
            models.UniqueConstraint("project", Lower("name"), name="one_release_per_name"),
            # Two at once could put one new text into two splits.
            models.UniqueConstraint(
                fields=["project"], condition=models.Q(frozen_at=None), name="one_release_at_a_time"
            ),
        ]

    def __str__(self) -> str:
        return f"{self.project.slug}-{self.name}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.project.slug, self.name])


class ReleasedPaper(models.Model):
    """Later releases read it to keep a text in its split, and to say what has changed."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="papers", db_index=False)
    number = models.BigIntegerField()  # The paper's primary key, which outlasts a change of id.
    text_hash = models.CharField(max_length=32)
    split = models.CharField(max_length=8)
    answers_hash = models.CharField(max_length=32)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["release", "text_hash", "number"], name="released_once")
        ]

    def __str__(self) -> str:
        return f"Paper {self.number} in {self.split}"
