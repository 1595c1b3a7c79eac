"""Making, cancelling and checking releases. Nothing here changes one that is frozen."""

from typing import IO, Any

from django import forms
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.datasets.models import Release
from annotator.datasets.releases.building import NOTHING_TO_RELEASE, run_release, sha256_of
from annotator.datasets.releases.card import swallows_what_follows
from annotator.datasets.selection import BEST_ONLY, Include, count_answers
from annotator.errors import Conflict
from annotator.jobs.models import Job, JobKind
from annotator.jobs.queueing import cancel_jobs, queue_job
from annotator.jobs.running import foreground_run
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress
from modeling.holdout import HELD_OUT_PERCENT

MAX_DESCRIPTION = 20_000


class ReleaseForm(forms.Form):
    name = forms.RegexField(
        r"^[A-Za-z0-9]([A-Za-z0-9._-]*[A-Za-z0-9])?\Z",
        max_length=40,
        strip=True,
        help_text="Such as v1.0. It cannot be used again.",
        error_messages={"invalid": "Use letters and digits, with . _ or - between them."},
    )
    include = forms.ChoiceField(
        label="What to include",
        choices=[(include.value, include.label) for include in BEST_ONLY],
        widget=forms.RadioSelect,
    )
    dev_percent = forms.IntegerField(label="Percent of papers for dev", min_value=0, max_value=100)
    test_percent = forms.IntegerField(
        label="Percent of papers for test",
        min_value=0,
        max_value=100,
        help_text="The rest are for train. A paper that was released before keeps its split.",
    )
    license = forms.CharField(
        label="Licence",
        max_length=200,
        required=False,
        help_text="Such as cc-by-4.0. Check that you may pass the abstracts on.",
    )
    description = forms.CharField(
        max_length=MAX_DESCRIPTION,
        required=False,
        widget=forms.Textarea({"rows": 5}),
        help_text="It opens the data card, as Markdown: what the papers are, and who marked them.",
    )

    def clean_description(self) -> str:
        description: str = self.cleaned_data["description"]
        if swallows_what_follows(description):
            raise forms.ValidationError("Close its code block, which would take in the whole card.")
        return description.replace("\r\n", "\n")

    def clean(self) -> None:
        shares = (self.cleaned_data.get(name, 0) for name in ("dev_percent", "test_percent"))
        if sum(shares) > 100:
            self.add_error("test_percent", "Dev and test add up to more than 100 percent.")


def release_defaults(project: Project) -> dict[str, Any]:
    """What a release takes over from the one before, unless it is told otherwise."""
    previous = project.releases.exclude(frozen_at=None).first() or Release(
        include=Include.VALIDATED.value, dev_percent=10, test_percent=HELD_OUT_PERCENT
    )
    return {name: getattr(previous, name) for name in ReleaseForm.base_fields if name != "name"}


@transaction.atomic
def queue_release(seat: Seat, **choices: Any) -> Release:
    seat.require(Role.MANAGER)
    return _reserve(queue_job(seat, JobKind.RELEASE), choices)


def release_now(seat: Seat, watcher: Progress | None = None, **choices: Any) -> Release:
    seat.require(Role.MANAGER)
    with foreground_run(seat, JobKind.RELEASE, watcher) as run:
        release = _reserve(run.job, choices)
        run_release(run)
    release.refresh_from_db()
    return release


@transaction.atomic
def cancel_release(seat: Seat, release: Release) -> None:
    """Gives up one that is not frozen, and frees its name."""
    seat.require(Role.MANAGER)
    cancel_jobs(Job.objects.filter(pk=release.job_id or 0))  # It waits for a job that is finishing.
    if not Release.objects.filter(pk=release.pk, frozen_at=None).delete()[0]:
        raise Conflict(f"Release {release.name} is frozen, so it stays.")


def open_verified(seat: Seat, release: Release) -> IO[bytes]:
    """The archive, but only if it is byte for byte what was frozen."""
    seat.require(Role.MANAGER)
    if not release.frozen_at:
        raise Conflict(f"Release {release.name} is not finished.")
    remedy = f"Restore {release.file} in the data folder from a backup or a download."
    try:
        archive = default_storage.open(release.file)
    except FileNotFoundError:
        raise Conflict(f"The archive of {release.name} is missing. {remedy}") from None
    if sha256_of(archive) != release.sha256:
        archive.close()
        raise Conflict(f"The archive of {release.name} does not match its checksum. {remedy}")
    return archive


@transaction.atomic
def _reserve(job: Job, choices: dict[str, Any]) -> Release:
    project = job.project
    project.lock()
    unfinished = project.releases.filter(frozen_at=None)
    if (other := unfinished.select_related("job").first()) and other.job and other.job.is_active:
        raise Conflict(f"Release {other.name} is still being made. Wait for it, or cancel it.")
    unfinished.delete()  # One that failed holds neither its name nor any paper's split.
    if taken := project.releases.filter(name__iexact=choices["name"]).first():
        raise Conflict(f"Release {taken.name} exists and cannot be changed. Choose another name.")
    counts = count_answers(project)
    if not counts.validated and (choices["include"] == Include.VALIDATED or not counts.unvalidated):
        hint = " Review some, or include the best answer that each paper has."
        raise InvalidInput(NOTHING_TO_RELEASE + (hint if counts.unvalidated else ""))
    return project.releases.create(job=job, **choices)
