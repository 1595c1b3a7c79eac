from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.console.base import PaperlightCommand, open_input, progress_bar
from annotator.papers.importing import import_now
from annotator.papers.mapping import EVERY_OTHER, IGNORE, QUESTION_OPTIONS, MovingIn
from annotator.papers.report import ImportReport
from annotator.projects.access import Seat, operator_seat
from modeling.errors import InvalidInput
from modeling.offsets import Unit

MERGES_SHOWN = 10


class Command(PaperlightCommand):
    help = "Import lists of papers with any answers and decisions in them, PDFs and TEI files."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--validated", action="store_true", help="the answers are reviewed")
        parser.add_argument("--strict", action="store_true", help="fail if any record is refused")
        tools = parser.add_argument_group("exports of Label Studio and doccano")
        tools.add_argument(
            "--map", action="append", metavar="LABEL=QUESTION", help="what a label stands for"
        )
        tools.add_argument(
            "--ignore",
            action="append",
            metavar="LABEL",
            help=f"leave it out; '{EVERY_OTHER}' for all that match no question",
        )
        tools.add_argument(
            "--questions",
            choices=QUESTION_OPTIONS,
            help="add a question for each label that matches none, or replace them with the labels",
        )
        tools.add_argument(
            "--exhaustive",
            action="store_true",
            help='a label that an annotator did not use means "no answer", not unknown',
        )
        tools.add_argument(
            "--offsets", choices=[unit.value for unit in Unit], help="where a span does not tell"
        )

    def handle(self, files: list[Path], project: str, **options: Any) -> None:
        seat = operator_seat(project)
        for path in files:
            open_input(path).close()  # A mistyped name should stop the work before it starts.
        how = MovingIn().with_options(options, seat.project.questionnaire)
        faults = []
        for path in files:
            try:
                report = self._import(seat, path, options["validated"], how)
            except InvalidInput as error:
                faults.append(f"{path}: {error}")
                continue
            if how.replace_questions and report.labels:  # The next file adds to this one's.
                how = how.with_options({"questions": "add"}, seat.project.questionnaire)
            if not report.added + report.merged:
                faults.append(f"{path}: no paper could be imported.")
            elif report.refused and options["strict"]:
                faults.append(f"{path}: {report.refused} refused.")
        if faults:
            raise InvalidInput(" ".join(faults))

    def _import(self, seat: Seat, path: Path, validated: bool, how: MovingIn) -> ImportReport:
        with open_input(path) as stream, progress_bar(path.name) as watcher:
            report = import_now(
                seat, stream, path.name, validated=validated, how=how, watcher=watcher
            )
        self.stdout.write(f"{path}: {report}")
        for label in report.labels:
            target = "left out" if label["target"] == IGNORE else label["target"]
            self.stdout.write(f"  {label['name']!r} ({label['uses']:,}): {target}")
        for note, count in report.notes.items():
            self.stdout.write(f"  {note}: {count:,}")
        self._list("merged", report.merges[:MERGES_SHOWN], report.merged)
        self._list("refused", report.refusals, report.refused)
        if report.predictions_left_out:
            self.stdout.write(
                f"  Left out the answers of {report.predictions_left_out} papers:"
                " they are a model's predictions."
            )
        return report

    def _list(self, outcome: str, notes: list[dict[str, Any]], total: int) -> None:
        for note in notes:
            self.stdout.write(f"  {note['place']}: {outcome}. {note['reason']}")
        if total > len(notes):
            self.stdout.write(f"  and {total - len(notes)} more {outcome}")
