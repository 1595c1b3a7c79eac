"""Reads a project as it was at one moment, while people go on working."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import datetime

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.models import QuerySet
from django.utils import timezone

from annotator.papers.models import Paper
from annotator.projects.models import Project
from modeling.extractors.base import Progress

CHUNK = 200
# `atomic` would take SQLite's one write lock, and on PostgreSQL would see each new commit.
_BEGIN = {
    "sqlite": "BEGIN DEFERRED",
    "postgresql": "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",
}


@dataclass(frozen=True)
class Snapshot:
    """A transaction on a connection of its own, so the usual one stays free to write progress."""

    project: Project
    taken_at: datetime
    _reader: BaseDatabaseWrapper

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Within it, this thread's queries see the snapshot."""
        live, connections[DEFAULT_DB_ALIAS] = connections[DEFAULT_DB_ALIAS], self._reader
        try:
            yield
        finally:
            connections[DEFAULT_DB_ALIAS] = live

    def chunks(self, papers: QuerySet[Paper], progress: Progress) -> Iterator[list[Paper]]:
        """In the order of import. What the caller does with one happens outside the snapshot."""
        with self.reading():
            total = papers.count()
        done = last = 0
        while done < total:
            progress(done / total, f"{done:,} of {total:,} papers")
            with self.reading():
                chunk = list(papers.filter(pk__gt=last).order_by("pk")[:CHUNK])
            done, last = done + len(chunk), chunk[-1].pk
            yield chunk


@contextmanager
def take_snapshot(project: Project) -> Iterator[Snapshot]:
    with closing(connections.create_connection(DEFAULT_DB_ALIAS)) as reader:
        reader.cursor().execute(_BEGIN[reader.vendor])
        snapshot = Snapshot(Project(pk=project.pk), timezone.now(), reader)
        with snapshot.reading():
            snapshot.project.refresh_from_db()  # The first read is what fixes the moment.
        yield snapshot
