from argparse import ArgumentParser
from typing import Any

from django.core.management import CommandError
from django.http import Http404

from annotator.console.base import PaperlightCommand, progress_bar
from annotator.jobs.models import JobKind
from annotator.jobs.running import foreground_run
from annotator.projects.access import operator_seat
from annotator.review.bulk import find_batch, open_batch, open_undo, preview, run_batch
from annotator.review.forms import DEFAULTS, BatchForm
from annotator.web.forms import cleaned
from annotator.web.templatetags.paperlight import counted


class Command(PaperlightCommand):
    help = "Accept confident consensus in bulk, or undo a batch."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        action = parser.add_mutually_exclusive_group(required=True)
        action.add_argument("--threshold", help="the lowest confidence to accept, up to 1")
        action.add_argument("--undo", type=int, metavar="BATCH")
        parser.add_argument("--audit-papers", default=DEFAULTS["audit_papers"], metavar="N")
        parser.add_argument("--dry-run", action="store_true", help="only count the answers")

    def handle(self, project: str, undo: int | None, dry_run: bool, **options: Any) -> None:
        seat = operator_seat(project)
        try:
            old = None if undo is None else find_batch(seat, undo)
        except Http404 as error:
            raise CommandError(error) from None
        wanted = {} if old else cleaned(BatchForm(options))
        if dry_run:
            counts = vars(old) if old else preview(seat, wanted["threshold"])
            self.stdout.write(f"That would {'undo' if old else 'accept'} {_in_words(counts)}.")
            return
        with progress_bar("Batch") as watcher, foreground_run(seat, JobKind.ACCEPT, watcher) as run:
            batch = open_undo(old, run.job) if old else open_batch(run.job, **wanted)
            run_batch(run)
        outcome = "is undone. It had accepted" if old else "accepted"
        self.stdout.write(f"Batch {batch.pk} {outcome} {_in_words(run.job.result)}.")


def _in_words(counts: dict[str, Any]) -> str:
    return f"{counted(counts['answers'], 'answer')} on {counted(counts['papers'], 'paper')}"
