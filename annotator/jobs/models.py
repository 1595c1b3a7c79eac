from datetime import timedelta

from django.db import models
from django.utils import timezone

from annotator.accounts.models import User
from annotator.projects.models import Project


class Lane(models.TextChoices):
    """Short jobs never wait for long ones, because each lane has a worker of its own."""

    SHORT = "short"
    LONG = "long"


class JobKind(models.TextChoices):
    IMPORT = "import"
    CRAWL = "crawl"  # One turn of a crawl.
    CRAWL_PDFS = "crawl_pdfs"  # Likewise, once only PDFs are left. Those can take weeks.
    SUGGEST = "suggest"
    REFIT = "refit"  # The quick learner.
    TRAIN = "train"  # Any other model.
    ORDER = "order"  # Chooses what to label next.
    CURVE = "curve"  # Measures the learning curve.
    CONSENSUS = "consensus"  # Learns each worker's reliability, and merges answers again.
    AGREEMENT = "agreement"
    ACCEPT = "accept"  # Accepts confident consensus in bulk.
    EXPORT = "export"
    RELEASE = "release"
    ACCEPTANCE = "acceptance"  # Trains the model that forecasts decisions.
    SCORE = "score"  # Stores its forecasts for papers.
    STAND_INS = "stand_ins"  # Trains the models that speak for it to workers.
    HINTS = "hints"  # Stores what they say about the papers that workers get next.
    DRAFTS = "drafts"  # Reads and scores private drafts.
    SET_ASIDE = "set_aside"  # Or restores, all of one worker's answers.


class JobState(models.TextChoices):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"


ACTIVE = (JobState.QUEUED, JobState.RUNNING)
TRAININGS = (JobKind.REFIT, JobKind.TRAIN, JobKind.ACCEPTANCE)
LONG_JOBS = (JobKind.TRAIN, JobKind.ACCEPTANCE, JobKind.STAND_INS, JobKind.CURVE)
# No training starts by itself while one of these brings in papers.
ARRIVALS = (JobKind.IMPORT, JobKind.CRAWL)
SILENCE_MEANS_DEAD = timedelta(seconds=7)
RETRY_AFTER = timedelta(minutes=2)


class Job(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs", db_index=False)
    kind = models.CharField(max_length=16, choices=JobKind)
    state = models.CharField(max_length=16, choices=JobState, default=JobState.QUEUED)
    arguments = models.JSONField(default=dict)
    # Run by a command or a request, not by a worker, so nobody could take it up again.
    foreground = models.BooleanField(default=False)
    runner = models.CharField(max_length=300, blank=True)
    attempts = models.PositiveIntegerField(default=0)
    progress = models.FloatField(default=0)
    step = models.TextField(blank=True)
    error = models.TextField(blank=True)
    result = models.JSONField(default=dict)
    created_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    delivered_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["project", "kind", "id"]),
            models.Index(fields=["project", "kind", "state"]),
            models.Index(fields=["state"]),
        ]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "kind"],
                condition=models.Q(state="running", foreground=False),
                name="one_running_job_of_a_kind",
            )
        ]

    def __str__(self) -> str:
        return f"{self.kind} job {self.pk}"

    @property
    def lane(self) -> Lane:
        return Lane.LONG if self.kind in LONG_JOBS else Lane.SHORT

    @property
    def is_active(self) -> bool:
        return self.state in ACTIVE

    @property
    def failed_just_now(self) -> bool:
        """A job that is queued whenever it is needed must not fail over and over."""
        ended = self.finished_at if self.state == JobState.FAILED else None
        return ended is not None and timezone.now() - ended < RETRY_AFTER

    @property
    def is_stalled(self) -> bool:
        return self.is_active and not self.foreground and not lane_is_alive(self.lane)


class Runner(models.Model):
    """A process that runs jobs, and when it last showed a sign of life."""

    name = models.CharField(max_length=300, primary_key=True)
    lane = models.CharField(max_length=16, choices=Lane, blank=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name


def lane_is_alive(lane: Lane) -> bool:
    recently = timezone.now() - SILENCE_MEANS_DEAD
    return Runner.objects.filter(lane=lane, seen_at__gt=recently).exists()


def active_jobs(project: Project, *kinds: JobKind) -> models.QuerySet[Job]:
    return project.jobs.filter(kind__in=kinds, state__in=ACTIVE).order_by("pk")


def visible_jobs(project: Project) -> models.QuerySet[Job]:
    """Not even a manager may learn that somebody uploaded a draft."""
    return project.jobs.exclude(kind=JobKind.DRAFTS)


def latest_job(project: Project, kind: JobKind) -> Job | None:
    return project.jobs.filter(kind=kind).order_by("-pk").first()
