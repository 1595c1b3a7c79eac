from argparse import ArgumentParser
from typing import Any

from annotator.console.base import PaperlightCommand, progress_bar, write_output
from annotator.datasets.exporting import DEFAULTS, open_export
from annotator.datasets.formats import FORMATS
from annotator.datasets.selection import Include
from annotator.projects.access import operator_seat


class Command(PaperlightCommand):
    help = "Write the dataset to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--format", choices=list(FORMATS), default=DEFAULTS["format"])
        parser.add_argument("--include", choices=Include.values, default=DEFAULTS["include"])
        parser.add_argument("--pseudonyms", action="store_true", help="in place of people's names")
        parser.add_argument("-o", "--output", required=True, metavar="FILE", help="- for stdout")

    def handle(self, project: str, output: str, **options: Any) -> None:
        seat, choices = operator_seat(project), {name: options[name] for name in DEFAULTS}
        with (
            progress_bar("Exporting") as progress,
            open_export(seat, **choices, progress=progress) as (chunks, report),
        ):
            write_output(output, chunks)
        messages = self.stderr if output == "-" else self.stdout
        messages.write(f"Wrote {output}.")
        if report.left_out:
            messages.write(
                f"Answers left out because they are not validated: {report.left_out}."
                " --include consensus adds them."
            )
        for note in report.notes:
            self.stderr.write(note)
