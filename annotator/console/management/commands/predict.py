from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from annotator.annotation.models import BestAnswer
from annotator.console.base import PaperlightCommand, open_input, progress_bar, write_output
from annotator.console.reading import usable_records
from annotator.datasets.formats.jsonl import json_line
from annotator.learning.actions import train_now
from annotator.learning.models import ModelVersion
from annotator.learning.predicting import choose_version, predict_records
from annotator.projects.access import Seat, operator_seat
from modeling.errors import InvalidInput
from modeling.extractors import QUICK


class Command(PaperlightCommand):
    help = "Answer every question for the papers in a file."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, metavar="FILE")
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--model", metavar="NAME", help="default: the one that serves")
        parser.add_argument("-o", "--output", required=True, metavar="FILE", help="- for stdout")

    def handle(
        self, file: Path, project: str, model: str | None, output: str, **options: Any
    ) -> None:
        seat = operator_seat(project)
        if Path(output).resolve() == file.resolve():
            raise InvalidInput(f"Writing to {file} would replace its answers. Choose another name.")
        with open_input(file) as stream:
            version = choose_version(seat, model) or self._cold_start(seat, model)
            if not version.knows(seat.project.questionnaire):
                self.stderr.write(f"{version} may lack questions added since. Train again.")
            records = predict_records(version, usable_records(stream, file, self.stderr.write))
            write_output(
                output, map(json_line, tqdm(records, unit=" papers", delay=2, leave=False))
            )
        self.stderr.write(f"Wrote {output} with {version}.")

    def _cold_start(self, seat: Seat, model: str | None) -> ModelVersion:
        """With no answers there is nothing to wait for, so no training need be asked for."""
        if model not in (None, QUICK) or BestAnswer.objects.filter(project=seat.project).exists():
            which = f"--project {seat.project.slug}" + (f" --model {model}" if model else "")
            raise InvalidInput(f"No model is trained yet. Run: paperlight train {which}")
        with progress_bar("Cold start") as watcher:
            version, job = train_now(seat, QUICK, watcher)
        for warning in job.result.get("warnings", ()):
            self.stderr.write(warning)
        return version
