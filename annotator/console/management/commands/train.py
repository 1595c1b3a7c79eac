from argparse import ArgumentParser
from typing import Any

from annotator.console.base import PaperlightCommand, progress_bar
from annotator.learning.training import train_now
from annotator.projects.access import operator_seat
from modeling.extractors import EXTRACTORS


class Command(PaperlightCommand):
    help = "Train a model now, and put it in service."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument("--model", metavar="NAME", help=", ".join(EXTRACTORS))

    def handle(self, project: str, model: str | None, **options: Any) -> None:
        with progress_bar("Training") as watcher:
            version = train_now(operator_seat(project), model, watcher)
        self.stdout.write(
            f"{version} now serves. It learned from {version.answers} answers"
            f" on {version.papers} papers in {version.seconds:.0f} s."
        )
        if scored := version.scores["answers"]:
            self.stdout.write(f"F1 {version.scores['f1']:.1f} on {scored} held-out answers.")
