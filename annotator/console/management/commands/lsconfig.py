from argparse import ArgumentParser
from typing import Any

from annotator.console.base import PaperlightCommand
from annotator.datasets.formats.label_studio import labelling_config
from annotator.projects.access import operator_seat


class Command(PaperlightCommand):
    help = "Print the Label Studio labelling config that goes with an export."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--project", required=True, metavar="SLUG")

    def handle(self, project: str, **options: Any) -> None:
        self.stdout.write(labelling_config(operator_seat(project).project.questionnaire).decode())
