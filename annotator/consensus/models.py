from django.db import models

from annotator.projects.models import Project


class Reliability(models.Model):
    """What the last fit learned about one worker."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+", db_index=False)
    worker = models.CharField(max_length=150)  # As in `Annotation.worker`.
    # The word F1 that their answers are estimated to have with the true ones, from 0 to 1.
    score = models.FloatField()
    papers = models.PositiveIntegerField()  # That they share with others or with a reviewer.
    parameters = models.JSONField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["project", "worker"], name="one_reliability_each")
        ]

    def __str__(self) -> str:
        return f"Reliability of {self.worker}"


class Fit(models.Model):
    """The rest of a project's Merger. It can always be learned again from the annotations."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    read_at = models.DateTimeField()  # It knows nothing of later changes.
    finished_at = models.DateTimeField(null=True)  # None until every paper is merged with it.
    premises = models.JSONField()  # What else would call for a new fit if it changed.
    parameters = models.JSONField()
    wording = models.BinaryField(null=True)

    def __str__(self) -> str:
        return f"Consensus of project {self.project_id}"
