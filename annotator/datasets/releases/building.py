"""Writes a release's archive from one snapshot, and freezes the release."""

import hashlib
import json
from collections.abc import Mapping
from contextlib import ExitStack
from datetime import datetime
from importlib.metadata import version
from io import BufferedReader, BytesIO
from shutil import copyfileobj
from stat import S_IFREG
from typing import IO, Any, cast
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from django.db import transaction

from annotator.datasets.exporting import fresh_snapshot
from annotator.datasets.files import RELEASES, scratch_file, storing
from annotator.datasets.formats.jsonl import json_line
from annotator.datasets.models import SPLITS, Release, ReleasedPaper
from annotator.datasets.pseudonyms import Pseudonyms
from annotator.datasets.releases.card import card_body, data_files, readme
from annotator.datasets.releases.counting import Counts
from annotator.datasets.releases.rows import FORMAT_VERSION, to_row
from annotator.datasets.releases.splitting import Splitter
from annotator.datasets.selection import (
    Include,
    best_answers,
    check_papers,
    record_of,
    select_papers,
    with_annotations,
)
from annotator.datasets.snapshot import Snapshot
from annotator.jobs.running import JobLost, Run
from annotator.projects.access import Seat
from annotator.review.auditing import error_left
from modeling.errors import InvalidInput

NOTHING_TO_RELEASE = "There are no such answers to release yet."


def run_release(run: Run) -> None:
    with transaction.atomic():
        run.record(progress=0)
        if (release := Release.objects.filter(job=run.job).first()) is None:
            raise JobLost
        release.papers.all().delete()  # What an earlier attempt left.
    with ExitStack() as stack:
        splits = {split: stack.enter_context(scratch_file()) for split in SPLITS}
        seat, include = Seat(run.job.project), Include(release.include)
        with fresh_snapshot(seat, include, run.progress) as snapshot:
            release.project, release.frozen_at = snapshot.project, snapshot.taken_at
            release.summary = _describe(release, snapshot) | _write(run, release, snapshot, splits)
        if not release.summary["papers"]:
            raise InvalidInput(NOTHING_TO_RELEASE)
        run.record(progress=1, step="Packing the archive")
        release.card = card_body(release)
        files = {
            "README.md": BytesIO(readme(release).encode()),
            "release.json": BytesIO(json.dumps(release.summary, indent=2).encode()),
            "questionnaire.json": BytesIO(release.project.questionnaire.to_file()),
            **{path: splits[split] for split, path in data_files(release).items()},
        }
        archive = stack.enter_context(scratch_file())
        _pack(archive, str(release), files, snapshot.taken_at)
        release.size, release.sha256 = archive.tell(), sha256_of(archive)
        stored = storing(RELEASES, release.project, f"{release.pk}.zip", archive)
        with stored as release.file, transaction.atomic():
            run.finish(result={"release": release.name})
            release.save()


def sha256_of(content: IO[bytes]) -> str:
    content.seek(0)
    digest = hashlib.file_digest(cast(BufferedReader, content), "sha256").hexdigest()
    content.seek(0)
    return digest


def _describe(release: Release, snapshot: Snapshot) -> dict[str, Any]:
    project = snapshot.project
    chosen = ("name", "include", "dev_percent", "test_percent", "license", "description")
    with snapshot.reading():
        return {
            "format_version": FORMAT_VERSION,
            "paperlight_version": version("paperlight"),
            "project": project.name,
            **{name: getattr(release, name) for name in chosen},
            "frozen_at": snapshot.taken_at.isoformat(timespec="seconds"),
            "questionnaire_revision": project.questionnaire.revision,
            "check_papers_left_out": check_papers(project).count(),
            "audit": error_left(project),
        }


def _write(
    run: Run, release: Release, snapshot: Snapshot, splits: Mapping[str, IO[bytes]]
) -> dict[str, Any]:
    """Fills each split's file, and gives the figures."""
    project, include = snapshot.project, Include(release.include)
    names, splitter, counts = Pseudonyms(project), Splitter(release), Counts()
    for papers in snapshot.chunks(with_annotations(select_papers(project, include)), run.progress):
        rows, contributions = [], {}
        for paper in papers:
            if (best := best_answers(paper, project.questionnaire, include)).labels.answers:
                given = contributions[paper] = [a.contribution() for a in paper.annotations.all()]
                rows.append((paper, to_row(names.apply(record_of(paper, best, given)), given)))
        entries = splitter.place(rows)
        for (paper, row), entry in zip(rows, entries, strict=True):
            splits[entry.split].write(json_line(row))
            counts.add(paper, entry.split, row, contributions[paper])
        with transaction.atomic():
            run.record(progress=run.job.progress)  # An attempt that was replaced stops here.
            ReleasedPaper.objects.bulk_create(entries)
    return counts.to_json() | {"changes": splitter.changes()}


def _pack(archive: IO[bytes], folder: str, files: Mapping[str, IO[bytes]], at: datetime) -> None:
    sums = "".join(f"{sha256_of(content)}  {path}\n" for path, content in files.items())
    with ZipFile(archive, "w") as packed:
        for path, content in {**files, "SHA256SUMS": BytesIO(sums.encode())}.items():
            entry = ZipInfo(f"{folder}/{path}", at.timetuple()[:6])
            entry.compress_type, entry.external_attr = ZIP_DEFLATED, (S_IFREG | 0o644) << 16
            entry.file_size = content.seek(0, 2)  # It decides whether the entry needs Zip64.
            content.seek(0)
            with packed.open(entry, "w") as target:
                copyfileobj(content, target)
