from functools import lru_cache

import orjson
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from annotator.accounts.models import User
from modeling.extractors import EXTRACTORS
from modeling.questionnaire import Questionnaire


class Role(models.TextChoices):
    """In rising order: each role may do all that the one before it may."""

    WORKER = "worker"
    REVIEWER = "reviewer"
    MANAGER = "manager"


class QueueOrder(models.TextChoices):
    RANDOM = "random", "At random"
    UNCERTAINTY = "uncertainty", "Papers that the model is least sure of first"
    DIVERSE = "diverse", "Unsure papers first, spread over topics"


def model_choices() -> list[tuple[str, str]]:
    """A function, so that a new extractor needs no migration."""
    return [("", "The best for the answers at hand"), *((name, name) for name in EXTRACTORS)]


def _between(lowest: int, highest: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(lowest), MaxValueValidator(highest)]


@lru_cache(maxsize=64)
def _parse_questionnaire(source: str) -> Questionnaire:
    return Questionnaire.from_json(orjson.loads(source))


class Project(models.Model):
    slug = models.SlugField(unique=True)
    name = models.CharField(max_length=100)
    # JSON kept as text, so that it is parsed once and not for every request.
    questionnaire_json = models.TextField()
    solo = models.BooleanField(
        "For one person",
        default=False,
        help_text="Submitting a paper validates it, and nobody else can join.",
    )
    annotations_per_paper = models.PositiveIntegerField(
        default=1, validators=_between(1, 50), help_text="How many workers answer each paper."
    )
    most_annotations_per_paper = models.PositiveIntegerField(
        "Most workers on a paper in dispute",
        default=0,
        validators=_between(0, 50),
        help_text="Where workers disagree, one more is asked, up to this many. 0 asks no more.",
    )
    lease_minutes = models.PositiveIntegerField(
        "Minutes that an idle worker keeps a paper",
        default=30,
        validators=_between(1, 10_080),
        help_text="After that, the paper goes to someone else.",
    )
    retrain_after = models.PositiveIntegerField(
        "New answers that start a refit",
        default=8,
        validators=_between(0, 1_000_000),
        help_text="A paper gives about eight answers. 0 turns automatic training off.",
    )
    model_name = models.CharField("Model", max_length=64, blank=True, choices=model_choices)
    blind_percent = models.PositiveIntegerField(
        "Percent of papers shown without suggestions",
        default=10,
        validators=_between(0, 100),
        help_text="Their answers test the model, and show what its suggestions change.",
    )
    ask_forecast = models.BooleanField(
        "Ask “Would this be accepted?”",
        default=False,
        help_text="One more step on each paper. The acceptance model suggests an answer.",
    )
    cue_sentences = models.BooleanField(
        "Shade the sentences that MHM attends to",
        default=False,
        help_text="A faint cue behind the text. It takes a model with an encoder.",
    )
    queue_order = models.CharField(
        "Order of papers",
        max_length=16,
        choices=QueueOrder,
        default=QueueOrder.DIVERSE,
        help_text="A share of the papers is always drawn at random.",
    )
    tutorial_papers = models.PositiveIntegerField(
        "Papers in the tutorial",
        default=0,
        validators=_between(0, 20),
        help_text="A new worker answers these first, and is shown the expected answers. 0 is off.",
    )
    qualification_papers = models.PositiveIntegerField(
        "Papers in the qualification test",
        default=0,
        validators=_between(0, 20),
        help_text="Only those who pass it go on to work. 0 is off.",
    )
    pass_mark = models.PositiveIntegerField(
        "Pass mark, in percent",
        default=30,
        validators=_between(0, 100),
        help_text="The mean overlap with the expected spans that passes the test.",
    )
    gold_every = models.PositiveIntegerField(
        "One paper in this many is gold",
        default=0,
        validators=_between(0, 1000),
        help_text="Gold papers are scored unseen, and come more often at first. 0 is off.",
    )
    gold_bar = models.PositiveIntegerField(
        "Bar on gold papers, in percent",
        default=30,
        validators=_between(0, 100),
        help_text="A worker whose recent mean overlap is lower is paused. 0 only scores.",
    )
    gold_minimum = models.PositiveIntegerField(
        "Gold papers before the bar applies",
        default=5,
        validators=_between(1, 100),
        help_text="With fewer, a hard paper or two can pause a good worker.",
    )
    fastest_reading = models.PositiveIntegerField(
        "Fastest reading, in words a minute",
        default=0,
        validators=_between(0, 100_000),
        help_text="A worker who is faster on three of five papers is paused. 0 is off.",
    )
    is_sample = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    @property
    def questionnaire(self) -> Questionnaire:
        return _parse_questionnaire(self.questionnaire_json)

    def lock(self) -> None:
        """Holds the row until the transaction ends, and reads its present settings."""
        self.refresh_from_db(from_queryset=Project.objects.select_for_update(no_key=True))


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    # Kept here, so that no request needs a query to learn that a worker may work.
    qualified = models.BooleanField(null=True)  # None until the test, or a manager, decides.
    pause_reason = models.TextField(blank=True)  # Empty unless they are paused.
    checked_since = models.DateTimeField(default=timezone.now)  # Earlier work pauses nobody.

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_each")]

    def __str__(self) -> str:
        return f"{self.user} as {self.role}"


class Invitation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    digest = models.CharField(max_length=64, unique=True)
    role = models.CharField(max_length=16, choices=Role)
    places_left = models.PositiveIntegerField()
    created_by = models.ForeignKey(User, models.CASCADE, related_name="+")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation as {self.role}"
