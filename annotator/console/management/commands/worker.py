from argparse import ArgumentParser
from typing import Any

from annotator.console.base import PaperlightCommand
from annotator.console.supervisor import job_workers, supervise
from annotator.jobs.models import Lane


class Command(PaperlightCommand):
    help = "Run job workers alone, beside a server that runs elsewhere."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--lane", choices=Lane.values, help="long is training; default: both")

    def handle(self, lane: str | None, **options: Any) -> None:
        workers = job_workers([lane] if lane else Lane.values)
        supervise(workers, lambda: self.stderr.write("Waiting for jobs (stop with Ctrl+C)"))
