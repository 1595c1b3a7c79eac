"""Writes an export from one snapshot: as a job, or at once for a command or a program."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from typing import Any

from django import forms
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.consensus.refitting import refresh_consensus
from annotator.datasets.files import EXPORTS, scratch_file, storing
from annotator.datasets.formats import FORMATS
from annotator.datasets.formats.losses import Losses
from annotator.datasets.pseudonyms import Pseudonyms
from annotator.datasets.selection import (
    BEST_ONLY,
    Include,
    check_papers,
    count_answers,
    select_papers,
    to_records,
)
from annotator.datasets.snapshot import Snapshot, take_snapshot
from annotator.jobs.models import Job, JobKind, JobState
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import Run
from annotator.papers.models import UNREVIEWED, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Role
from modeling.extractors.base import Progress

DEFAULTS = {"format": "jsonl", "include": Include.VALIDATED.value, "pseudonyms": False}


class ExportForm(forms.Form):
    include = forms.ChoiceField(
        label="What to include", choices=Include.choices, widget=forms.RadioSelect
    )
    format = forms.ChoiceField(
        choices=[(name, spec.label) for name, spec in FORMATS.items()], widget=forms.RadioSelect
    )
    pseudonyms = forms.BooleanField(
        label="Show people under pseudonyms",
        required=False,
        help_text="As in releases. Reviewers’ comments and files’ own fields are left out.",
    )

    def __init__(self, chosen: Any) -> None:
        super().__init__({name: chosen.get(name, default) for name, default in DEFAULTS.items()})


@dataclass
class ExportReport:
    filename: str
    taken_at: str
    left_out: int  # Answers that are not in it because nobody has validated them.
    # These two are complete once the last byte is written.
    papers: int = 0
    notes: list[str] = field(default_factory=list)


@contextmanager
def fresh_snapshot(seat: Seat, include: Include, progress: Progress) -> Iterator[Snapshot]:
    in_doubt = seat.project.papers.filter(state__in=(*UNREVIEWED, PaperState.RETURNED))
    if include != Include.VALIDATED and in_doubt.exists():
        refresh_consensus(seat, lambda share, step: progress(0, "Bringing consensus up to date"))
    with take_snapshot(seat.project) as snapshot:
        yield snapshot


@contextmanager
def open_export(
    seat: Seat,
    format: str,
    include: str,
    pseudonyms: bool,
    progress: Progress = lambda share, step: None,
) -> Iterator[tuple[Iterator[bytes], ExportReport]]:
    seat.require(Role.MANAGER)
    spec, wanted = FORMATS[format], Include(include)
    with fresh_snapshot(seat, wanted, progress) as snapshot:
        project = snapshot.project
        with snapshot.reading():
            left_out = count_answers(project).unvalidated if wanted == Include.VALIDATED else 0
            checks = check_papers(project).count() if wanted in BEST_ONLY else 0
        report = ExportReport(
            f"{project.slug}-{include}-{format}.{spec.extension}".replace(
                f"-{format}.{format}", f".{format}"
            ),
            snapshot.taken_at.isoformat(timespec="seconds"),
            left_out,
        )
        if checks:
            report.notes.append(f"Papers left out because they teach or test workers: {checks:,}.")

        def records() -> Iterator[dict[str, Any]]:
            names = Pseudonyms(project) if pseudonyms else None
            for papers in snapshot.chunks(select_papers(project, wanted), progress):
                for record in to_records(papers, project.questionnaire, wanted):
                    report.papers += 1
                    yield names.apply(record) if names else record

        def chunks() -> Iterator[bytes]:
            losses = Losses()
            yield from spec.write(records(), project.questionnaire, wanted, losses)
            report.notes += losses.notes()

        yield chunks(), report


@transaction.atomic
def queue_export(seat: Seat, **choices: Any) -> Job:
    """A second click joins the first, as long as that has yet to take its snapshot."""
    seat.require(Role.MANAGER)
    seat.project.lock()
    waiting = seat.project.jobs.filter(kind=JobKind.EXPORT, state=JobState.QUEUED)
    same = next((job for job in waiting if job.arguments == choices), None)
    return same or queue_job(seat, JobKind.EXPORT, **choices)


def run_export(run: Run) -> None:
    job = run.job
    with scratch_file() as content:
        export = open_export(Seat(job.project), **job.arguments, progress=run.progress)
        with export as (chunks, report):
            content.writelines(chunks)
        size = content.tell()
        with storing(EXPORTS, job.project, str(job.pk), content) as stored:
            run.finish(result={**asdict(report), "file": stored, "size": size})


def has_file(job: Job) -> bool:
    return job.state == JobState.DONE and default_storage.exists(job.result["file"])
