from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from tqdm import tqdm

from annotator.console.base import PaperlightCommand, open_input, write_output
from annotator.datasets.formats.jsonl import json_line
from annotator.learning.predicting import choose_version, predict_records
from annotator.projects.access import operator_seat
from crawler.files import read_papers
from crawler.records import PaperRecord, Refusal
from modeling.errors import InvalidInput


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
        version = choose_version(operator_seat(project), model)
        if Path(output).resolve() == file.resolve():
            raise InvalidInput(f"Writing to {file} would replace its answers. Choose another name.")
        with open_input(file) as stream:
            records = predict_records(version, self._usable_records(stream, file))
            write_output(
                output, map(json_line, tqdm(records, unit=" papers", delay=2, leave=False))
            )
        self.stderr.write(f"Wrote {output} with {version}.")

    def _usable_records(self, stream: BinaryIO, file: Path) -> Iterator[PaperRecord]:
        found = False
        for record in read_papers(stream, file.name):
            if isinstance(record, Refusal):
                self.stderr.write(f"{record.place}: refused. {record.reason}")
            else:
                found = True
                yield record
        if not found:
            raise InvalidInput(f"{file} holds no paper with an abstract.")
