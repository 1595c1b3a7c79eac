"""Imports a file: as a job for uploads, in the foreground for commands."""

import os
import uuid
from collections.abc import Iterator
from dataclasses import asdict
from itertools import islice
from typing import Any, BinaryIO, cast

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from annotator.jobs.models import Job, JobKind
from annotator.jobs.queueing import queue_job
from annotator.jobs.running import JobLost, Run, foreground_run
from annotator.papers.report import ImportReport
from annotator.papers.storing import store_batch
from annotator.projects.access import Seat
from annotator.projects.models import Role
from crawler.files import read_papers
from crawler.records import PaperRecord, Refusal, UnreadableFile
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress

# One batch is one transaction, and on SQLite every worker's Submit waits for it.
BATCH_RECORDS = 500
BATCH_BYTES = 2 * 1024**2


def queue_import(seat: Seat, upload: "File[Any]", *, validated: bool = False) -> Job:
    seat.require(Role.MANAGER)
    stored = default_storage.save(f"uploads/{uuid.uuid4().hex}", upload)
    return queue_job(seat, JobKind.IMPORT, name=upload.name, upload=stored, validated=validated)


def run_import(run: Run) -> None:
    upload = run.job.arguments["upload"]
    try:
        with default_storage.open(upload) as stream:
            _import(run, cast(BinaryIO, stream))
    except JobLost:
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
    watcher: Progress | None = None,
) -> ImportReport:
    seat.require(Role.MANAGER)
    with foreground_run(seat, JobKind.IMPORT, watcher, name=name, validated=validated) as run:
        return _import(run, stream)


def _import(run: Run, stream: BinaryIO) -> ImportReport:
    """The report is saved with each batch, so a second attempt goes on where the first stopped."""
    project, arguments = run.job.project, run.job.arguments
    report = ImportReport(**run.job.result)
    size = stream.seek(0, os.SEEK_END) or 1
    stream.seek(0)
    records = islice(read_papers(stream, arguments["name"]), report.records_read, None)
    try:
        for batch in _batches(records, stream):
            with transaction.atomic():
                project.lock()
                store_batch(project, batch, report, validated=arguments["validated"])
                run.record(result=asdict(report))
            run.progress(stream.tell() / size, str(report))
    except UnreadableFile as error:
        kept = f" Before that: {report}." if report.records_read else ""
        raise InvalidInput(f"{error}{kept}") from None
    run.finish(result=asdict(report))
    return report


def _batches(
    records: Iterator[PaperRecord | Refusal], stream: BinaryIO
) -> Iterator[list[PaperRecord | Refusal]]:
    batch: list[PaperRecord | Refusal] = []
    started_at = 0
    try:
        for record in records:
            batch.append(record)
            if len(batch) >= BATCH_RECORDS or stream.tell() - started_at > BATCH_BYTES:
                yield batch
                batch, started_at = [], stream.tell()
    except UnreadableFile:
        yield batch  # What came before the damage is kept, wherever a batch happens to end.
        raise
    yield batch
