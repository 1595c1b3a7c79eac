"""Imports a file: as a job for uploads, in the foreground for commands."""

import os
import uuid
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from datetime import timedelta
from itertools import islice
from typing import Any, BinaryIO, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotator.errors import Conflict
from annotator.jobs.models import Job, JobKind, JobState
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import JobLost, Run, foreground_run
from annotator.papers.full_text import store_paper
from annotator.papers.mapping import NEW, MovingIn, choose_targets, explain_unmapped, find_labels
from annotator.papers.new_questions import add_questions
from annotator.papers.report import ImportReport
from annotator.papers.storing import store_batch
from annotator.papers.translating import Translator
from annotator.papers.uploads import as_one_file
from annotator.projects.access import Seat
from annotator.projects.models import Role
from crawler.files import read_papers
from crawler.files.single_paper import PaperReader
from crawler.markup import Work
from crawler.records import PaperRecord, Refusal, UnreadableFile
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress

# One batch is one transaction, and on SQLite every worker's Submit waits for it.
BATCH_RECORDS = 500
BATCH_BYTES = 2 * 1024**2
KEEP_UNMAPPED = timedelta(days=7)
_BY_NAME = MovingIn()


class UnmappedLabels(InvalidInput):
    """The upload is kept, so that `resume_import` can go on with a mapping."""


def queue_import(
    seat: Seat, *uploads: "File[Any]", validated: bool = False, how: MovingIn = _BY_NAME
) -> Job:
    seat.require(Role.MANAGER)
    with as_one_file(uploads) as upload:
        stored = default_storage.save(f"uploads/{uuid.uuid4().hex}", upload)
    arguments = {"name": upload.name, "upload": stored, "validated": validated, "how": asdict(how)}
    return queue_job(seat, JobKind.IMPORT, **arguments)


def unmapped_imports() -> QuerySet[Job]:
    stopped = Job.objects.filter(kind=JobKind.IMPORT, state=JobState.FAILED, foreground=False)
    return stopped.filter(result__awaits_mapping=True)


def resume_import(seat: Seat, job: Job, how: MovingIn) -> None:
    """The scheduler delivers the job again."""
    seat.require(Role.MANAGER)
    if (
        not unmapped_imports()
        .filter(pk=job.pk, project=seat.project)
        .update(
            state=JobState.QUEUED,
            arguments=job.arguments | {"how": asdict(how)},
            result=job.result | {"awaits_mapping": False},
            error="",
            attempts=0,
            progress=0,
            finished_at=None,
        )
    ):
        raise Conflict("This import does not wait for its labels to be mapped.")
    job.refresh_from_db()


def discard_unmapped_uploads() -> None:
    for job in unmapped_imports().filter(finished_at__lt=timezone.now() - KEEP_UNMAPPED):
        error = f"Nobody mapped its labels in {KEEP_UNMAPPED.days} days. Import the file again."
        if unmapped_imports().filter(pk=job.pk).update(result={}, error=error):
            default_storage.delete(job.arguments["upload"])


def run_import(run: Run) -> None:
    upload = run.job.arguments["upload"]
    try:
        with default_storage.open(upload) as stream:
            _import(run, cast(BinaryIO, stream))
    except (JobLost, UnmappedLabels):
        raise  # The next attempt needs the file.
    except Exception:
        default_storage.delete(upload)
        raise
    default_storage.delete(upload)


def import_now(
    seat: Seat,
    stream: BinaryIO,
    name: str,
    *,
    validated: bool = False,
    how: MovingIn = _BY_NAME,
    watcher: Progress | None = None,
) -> ImportReport:
    seat.require(Role.MANAGER)
    arguments = {"name": name, "validated": validated, "how": asdict(how)}
    with foreground_run(seat, JobKind.IMPORT, watcher, **arguments) as run:
        return _import(run, stream)


def how_of(job: Job) -> MovingIn:
    return MovingIn(**job.arguments.get("how", {}))


def _import(run: Run, stream: BinaryIO) -> ImportReport:
    """The report is saved with each batch, so a second attempt goes on where the first stopped."""
    project, arguments = run.job.project, run.job.arguments
    report = ImportReport(**run.job.result)
    size = stream.seek(0, os.SEEK_END) or 1
    stream.seek(0)
    reader = PaperReader(settings.GROBID_URL, needs_abstract=False)
    records = islice(read_papers(stream, arguments["name"], reader), report.records_read, None)
    translator = None
    try:
        for batch in _batches(records, stream):
            notes = Counter(report.notes)
            for position, record in enumerate(batch):
                if isinstance(record, PaperRecord) and record.markup:
                    translator = translator or _map_labels(run, stream, report)
                    batch[position] = translator.translate(record, notes)
            report.notes = dict(notes)
            with transaction.atomic():
                project.lock()
                whole = _whole_file(batch)
                listed = batch[:-1] if whole else batch
                store_batch(project, listed, report, validated=arguments["validated"])
                if whole:
                    store_paper(project, whole, report)
                run.record(result=asdict(report))
            run.progress(stream.tell() / size, str(report))
    except UnreadableFile as error:
        kept = f" Before that: {report}." if report.records_read else ""
        raise InvalidInput(f"{error}{kept}") from None
    run.finish(result=asdict(report))
    return report


def _map_labels(run: Run, stream: BinaryIO, report: ImportReport) -> Translator:
    """Every label of the file has a meaning before the first annotation is stored."""
    project, how = run.job.project, how_of(run.job)
    labels = find_labels(_all_works(run, stream))
    project.refresh_from_db()
    choose_targets(labels, how, project.questionnaire)
    if any(label.target is None for label in labels):
        report.labels = [asdict(label) for label in labels]
        run.record(result=asdict(replace(report, awaits_mapping=not run.job.foreground)))
        raise UnmappedLabels(explain_unmapped(labels, project.questionnaire))
    if any(label.target == NEW for label in labels):
        with transaction.atomic():
            add_questions(Seat(project, Role.MANAGER, None), labels, instead=how.replace_questions)
            # A second attempt must find the questions, not make them again.
            targets = {label.name: str(label.target) for label in labels}
            how = replace(how, targets=targets, replace_questions=False)
            run.record(arguments=run.job.arguments | {"how": asdict(how)})
    report.labels = [asdict(label) for label in labels]
    return Translator(labels, how, project.questionnaire)


def _all_works(run: Run, stream: BinaryIO) -> Iterator[tuple[str, Work]]:
    """Reads the file from its start, and leaves the stream where the import has got to."""
    position = stream.tell()
    stream.seek(0)
    with suppress(UnreadableFile):  # The import will come to the same damage, and report it.
        for record in read_papers(stream, run.job.arguments["name"]):
            run.progress(0, "Finding the labels")
            if isinstance(record, PaperRecord) and record.markup:
                yield from ((record.abstract, work) for work in record.markup.works)
    stream.seek(position)


def _batches(
    records: Iterator[PaperRecord | Refusal], stream: BinaryIO
) -> Iterator[list[PaperRecord | Refusal]]:
    batch: list[PaperRecord | Refusal] = []
    started_at = 0
    try:
        for record in records:
            batch.append(record)
            is_full = len(batch) >= BATCH_RECORDS or stream.tell() - started_at > BATCH_BYTES
            if is_full or _whole_file(batch):
                yield batch
                batch, started_at = [], stream.tell()
    except UnreadableFile:
        yield batch  # What came before the damage is kept, wherever a batch happens to end.
        raise
    yield batch


def _whole_file(batch: list[PaperRecord | Refusal]) -> PaperRecord | None:
    """A PDF or TEI file ends its batch: it is slow to read, and is matched in its own way."""
    last = batch[-1] if batch else None
    return last if isinstance(last, PaperRecord) and last.is_whole_file else None
