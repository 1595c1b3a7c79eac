from django.db import models

from annotator.jobs.models import Job
from annotator.papers.models import Paper
from annotator.projects.models import Project


class CrawlState(models.TextChoices):
    RUNNING = "running"
    WAITING = "waiting"  # For `resume_at`, without a job.
    NEEDS_LOGIN = "needs_login", "Needs a login"
    STOPPED = "stopped"
    FAILED = "failed"
    DONE = "done"


UNDER_WAY = (CrawlState.RUNNING, CrawlState.WAITING)


class Crawl(models.Model):
    """It can last for weeks, so it works in short turns, each of which is a job."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="crawls")
    years = models.JSONField()
    pdfs = models.BooleanField(default=False)
    state = models.CharField(max_length=16, choices=CrawlState, default=CrawlState.RUNNING)
    reason = models.TextField(blank=True)  # Why it waits, or why it ended early.
    resume_at = models.DateTimeField(null=True)  # When its next turn is due.
    setbacks = models.PositiveIntegerField(default=0)  # Outages in a row.
    job = models.OneToOneField(Job, models.SET_NULL, null=True, related_name="+")  # The last turn.
    sealed_token = models.TextField(blank=True)  # Empty unless it is under way.
    # Where it has got to: how many listings are finished, and the last id read in the next.
    listings_read = models.PositiveIntegerField(default=0)
    after = models.TextField(blank=True)
    report = models.JSONField(default=dict)  # A CrawlReport.
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["state"])]

    def __str__(self) -> str:
        first, last = self.years[0], self.years[-1]
        is_range = len(self.years) == last - first + 1 > 1
        years = f"{first}–{last}" if is_range else ", ".join(map(str, self.years))
        return f"ICLR {years}{' with PDFs' if self.pdfs else ''}"

    @property
    def is_under_way(self) -> bool:
        return self.state in UNDER_WAY

    @property
    def can_resume(self) -> bool:
        return not self.is_under_way and self.state != CrawlState.DONE


class WantedPdf(models.Model):
    """A paper whose PDF a crawl has yet to try."""

    crawl = models.ForeignKey(Crawl, models.CASCADE, related_name="wanted", db_index=False)
    paper = models.ForeignKey(Paper, models.CASCADE, related_name="+")
    year = models.IntegerField()  # As OpenReview has it, which chooses the host.

    class Meta:
        indexes = [models.Index(fields=["crawl", "id"])]
        constraints = [models.UniqueConstraint(fields=["crawl", "paper"], name="one_try_a_pdf")]

    def __str__(self) -> str:
        return f"PDF of paper {self.paper_id}"
