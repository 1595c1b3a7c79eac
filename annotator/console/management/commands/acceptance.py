from argparse import ArgumentParser
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

from django.db.models import Q
from tqdm import tqdm

from annotator.acceptance.actions import train_now
from annotator.acceptance.examples import document_of
from annotator.acceptance.models import AcceptanceVersion
from annotator.acceptance.predicting import load_trained
from annotator.console.base import PaperlightCommand, open_input, progress_bar, write_output
from annotator.console.reading import usable_records
from annotator.datasets.formats.jsonl import json_line
from annotator.learning.recipes import SEED
from annotator.papers.matching import record_to_paper
from annotator.projects.access import Seat, operator_seat
from modeling.acceptance import MODELS, check_model_name
from modeling.errors import InvalidInput

BATCH = 64


class Command(PaperlightCommand):
    help = "Learn from the project's decisions, or give papers their probability of acceptance."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        train = actions.add_parser("train", help="train now; it serves unless it does worse")
        predict = actions.add_parser("predict", help="write the id and probability of each paper")
        for action, default in ((train, "the best"), (predict, "the one that serves")):
            action.add_argument("--project", required=True, metavar="SLUG")
            action.add_argument(
                "--model", metavar="NAME", help=f"{', '.join(MODELS)}; default: {default}"
            )
        train.add_argument(
            "--encoder", default="", metavar="NAME", help="a Hugging Face model or a folder"
        )
        train.add_argument("--seed", type=int, default=SEED, metavar="N")
        predict.add_argument(
            "files", nargs="+", type=Path, metavar="FILE", help="JSONL, CSV, PDF or TEI"
        )
        predict.add_argument("-o", "--output", required=True, metavar="FILE", help="- for stdout")

    def handle(self, action: str, project: str, model: str | None, **options: Any) -> None:
        seat = operator_seat(project)
        if action == "train":
            self._train(seat, model, options["encoder"], options["seed"])
        else:
            self._predict(seat, model, options["files"], options["output"])

    def _train(self, seat: Seat, model: str | None, encoder: str, seed: int) -> None:
        with progress_bar("Training") as watcher:
            version = train_now(seat, model, watcher, encoder=encoder, seed=seed)
        for warning in version.warnings:
            self.stderr.write(warning)
        self.stdout.write(version.outcome)
        self.stdout.write(
            f"It learned from {version.papers:,} papers, {version.accepted:,} of them accepted,"
            f" in {version.seconds:.0f} s."
        )
        if test := version.evaluation:
            self.stdout.write(f"On {test.papers:,} held-out papers, with 95% intervals:")
            for name, (value, low, high) in version.measures:
                self.stdout.write(f"  {name:<22}{value:.3f}  ({low:.3f} to {high:.3f})")
        if not version.beats_chance:
            self.stdout.write("It has not beaten chance, so no page shows its scores.")

    def _predict(self, seat: Seat, model: str | None, files: list[Path], output: str) -> None:
        for file in files:
            open_input(file).close()  # A mistyped name fails before the work, not after it.
            if Path(output).resolve() == file.resolve():
                raise InvalidInput(f"Writing to {file} would replace its papers.")
        version = _choose_version(seat, model)
        lines = (line for file in files for line in self._forecasts(version, file))
        write_output(output, map(json_line, tqdm(lines, unit=" papers", delay=2, leave=False)))
        self.stderr.write(f"Wrote {output} with {version}.")
        if not version.beats_chance:
            self.stderr.write("It has not beaten chance, so these probabilities may mean nothing.")

    def _forecasts(self, version: AcceptanceVersion, file: Path) -> Iterator[dict[str, Any]]:
        model = load_trained(version).model
        with open_input(file) as stream:
            records = usable_records(stream, file, self.stderr.write)
            while papers := [record_to_paper(r, version.project) for r in islice(records, BATCH)]:
                forecasts = model.predict([document_of(paper) for paper in papers])
                for paper, forecast in zip(papers, forecasts, strict=True):
                    yield {"id": paper.key, "probability": round(forecast.probability, 6)}


def _choose_version(seat: Seat, model: str | None) -> AcceptanceVersion:
    """The named model's newest version, or the one that serves."""
    versions = AcceptanceVersion.of(seat.project)
    if model:
        check_model_name(model)
    if found := versions.filter(Q(name=model) if model else Q(is_serving=True)).first():
        return found
    which = f"--project {seat.project.slug}" + (f" --model {model}" if model else "")
    raise InvalidInput(f"No such model is trained yet. Run: paperlight acceptance train {which}")
