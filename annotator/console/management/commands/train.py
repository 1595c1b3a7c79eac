from argparse import ArgumentParser
from typing import Any

from annotator.console.base import PaperlightCommand, progress_bar
from annotator.learning.actions import train_now
from annotator.learning.recipes import SEED
from annotator.projects.access import operator_seat
from modeling.extractors import EXTRACTORS


class Command(PaperlightCommand):
    help = "Train a model now. It serves unless it does worse than the one in service."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")
        parser.add_argument(
            "--model",
            metavar="NAME",
            help=f"{', '.join(EXTRACTORS)}; default: the best for the answers at hand",
        )
        parser.add_argument(
            "--encoder",
            default="",
            metavar="NAME",
            help="train the transformer from this Hugging Face model or folder",
        )
        parser.add_argument("--seed", type=int, default=SEED, metavar="N")

    def handle(
        self, project: str, model: str | None, encoder: str, seed: int, **options: Any
    ) -> None:
        seat = operator_seat(project)
        with progress_bar("Training") as watcher:
            version, job = train_now(seat, model, watcher, encoder=encoder, seed=seed)
        for warning in job.result.get("warnings", ()):
            self.stderr.write(warning)
        self.stdout.write(version.outcome)
        if version.answers:
            base = f", on top of {version.base}" if version.base else ""
            self.stdout.write(
                f"It learned from {version.answers:,} answers on {version.papers:,} papers"
                f" in {version.seconds:.0f} s{base}."
            )
        else:
            self.stdout.write("It is a cold start, as there are no answers to learn from yet.")
        if scored := version.scores["answers"]:
            f1 = version.scores["f1"]
            self.stdout.write(f"Best span F1 {f1:.1f}, on {scored:,} held-out answers with spans.")
