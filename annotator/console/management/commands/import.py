from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.console.base import PaperlightCommand, open_input, progress_bar
from annotator.papers.importing import import_now
from annotator.papers.report import ImportReport
from annotator.projects.access import Seat, operator_seat
from modeling.errors import InvalidInput

MERGES_SHOWN = 10


class Command(PaperlightCommand):
    help = "Import papers, with any answers and decisions in them."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--validated", action="store_true", help="the answers are reviewed")
        parser.add_argument("--strict", action="store_true", help="fail if any record is refused")

    def handle(self, files: list[Path], project: str, **options: Any) -> None:
        seat = operator_seat(project)
        for path in files:
            open_input(path).close()  # A mistyped name should stop the work before it starts.
        faults = []
        for path in files:
            try:
                report = self._import(seat, path, options["validated"])
            except InvalidInput as error:
                faults.append(f"{path}: {error}")
                continue
            if not report.added + report.merged:
                faults.append(f"{path}: no paper could be imported.")
            elif report.refused and options["strict"]:
                faults.append(f"{path}: {report.refused} refused.")
        if faults:
            raise InvalidInput(" ".join(faults))

    def _import(self, seat: Seat, path: Path, validated: bool) -> ImportReport:
        with open_input(path) as stream, progress_bar(path.name) as watcher:
            report = import_now(seat, stream, path.name, validated=validated, watcher=watcher)
        self.stdout.write(f"{path}: {report}")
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
