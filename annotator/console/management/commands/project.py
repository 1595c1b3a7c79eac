from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.console.base import PaperlightCommand
from annotator.projects.actions import create_project
from annotator.projects.forms import CHECKS, FORECASTS
from annotator.projects.models import QueueOrder
from annotator.projects.presets import PRESETS
from modeling.extractors import EXTRACTORS
from modeling.questionnaire import read_questionnaire

_NUMBERS = (
    *("annotations_per_paper", "most_annotations_per_paper", "lease_minutes"),
    *("retrain_after", "blind_percent", *CHECKS),
)
_SETTINGS = (*_NUMBERS, *FORECASTS, "solo", "model_name", "queue_order")


class Command(PaperlightCommand):
    help = "Create a project."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("action", choices=["create"])
        parser.add_argument("slug", help="its name in addresses and commands")
        parser.add_argument("--name", help="its name on pages")
        parser.add_argument("--questionnaire", type=Path, metavar="FILE")
        who = parser.add_mutually_exclusive_group()
        who.add_argument("--solo", action="store_true", help="for one person, with no review")
        who.add_argument("--preset", choices=PRESETS, help="turns on the checks on workers")
        parser.add_argument("--model", dest="model_name", choices=EXTRACTORS)
        parser.add_argument("--queue-order", choices=QueueOrder.values)
        for name in FORECASTS:
            parser.add_argument(f"--{name.replace('_', '-')}", action="store_true")
        for name in _NUMBERS:
            parser.add_argument(f"--{name.replace('_', '-')}", type=int, metavar="N")

    def handle(self, slug: str, questionnaire: Path | None, **options: Any) -> None:
        given = {name: options[name] for name in _SETTINGS if options[name] is not None}
        settings = PRESETS.get(options["preset"], {}) | given
        if questionnaire:
            with questionnaire.open("rb") as stream:
                settings["questionnaire"] = read_questionnaire(stream)
        create_project(None, options["name"] or slug, slug=slug, **settings)
        self.stdout.write(f"Created the project {slug}.")
