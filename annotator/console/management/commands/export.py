from argparse import ArgumentParser
from typing import Any

from tqdm import tqdm

from annotator.console.base import PaperlightCommand, write_output
from annotator.datasets.exporting import DEFAULTS, export_dataset
from annotator.datasets.formats import FORMATS
from annotator.datasets.selection import Include
from annotator.projects.access import operator_seat


class Command(PaperlightCommand):
    help = "Write the dataset to a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--format", choices=list(FORMATS), default=DEFAULTS["format"])
        parser.add_argument("--include", choices=Include.values, default=DEFAULTS["include"])
        parser.add_argument("-o", "--output", required=True, metavar="FILE", help="- for stdout")

    def handle(self, project: str, format: str, include: str, output: str, **options: Any) -> None:
        export = export_dataset(operator_seat(project), format, include)
        write_output(output, tqdm(export.chunks, unit=" papers", delay=2, leave=False))
        messages = self.stderr if output == "-" else self.stdout
        messages.write(f"Wrote {output}.")
        if export.left_out:
            messages.write(
                f"Answers left out because they are not validated: {export.left_out}."
                " --include consensus adds them."
            )
