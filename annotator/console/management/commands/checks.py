from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.console.base import PaperlightCommand, open_input, progress_bar
from annotator.crowd.forms import NONE, USES, MarkForm
from annotator.crowd.marking import papers_of_file
from annotator.crowd.pausing import pause_worker, resume_worker
from annotator.crowd.report import check_papers, shortcomings, worker_rows
from annotator.crowd.setting_aside import set_aside_now
from annotator.projects.access import Seat, operator_seat
from annotator.web.forms import cleaned
from crawler.files import read_papers
from modeling.errors import InvalidInput
from modeling.verdicts import plain_text

_ON_A_WORKER = {
    "pause": "stop a worker",
    "resume": "undo a pause or a failed test",
    "set-aside": "take all of a worker's answers out of the dataset",
    "restore": "put them back",
}


class Command(PaperlightCommand):
    help = "Choose tutorial, qualification and gold papers, and act on workers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        actions = parser.add_subparsers(dest="action", required=True)
        actions.add_parser("show", help="what is missing, and each worker's standing")
        mark = actions.add_parser("mark", help="use validated papers for a check, or stop to")
        mark.add_argument("--as", dest="used_as", required=True, choices=[use for use, _ in USES])
        mark.add_argument("--note", help="shown with a tutorial paper's answers")
        which = mark.add_mutually_exclusive_group(required=True)
        which.add_argument("--ids", nargs="+", metavar="ID")
        which.add_argument("--pick", type=int, metavar="N", help="so many, drawn at random")
        which.add_argument("--file", type=Path, help="the unmarked papers of an imported file")
        for name, purpose in _ON_A_WORKER.items():
            actions.add_parser(name, help=purpose).add_argument("worker", metavar="NAME")
        actions.choices["pause"].add_argument("--reason", required=True, help="they are shown it")
        for action in actions.choices.values():
            action.add_argument("--project", required=True, metavar="SLUG")

    def handle(self, action: str, project: str, worker: str = "", **options: Any) -> None:
        seat = operator_seat(project)
        if action == "show":
            self._show(seat)
        elif action == "mark":
            self._mark(seat, options)
        elif action == "pause":
            pause_worker(seat, worker, plain_text(options, "reason"))
            self.stdout.write(f"{worker} is paused.")
        elif action == "resume":
            resume_worker(seat, worker)
            self.stdout.write(f"{worker} may work again.")
        else:
            with progress_bar(worker) as watcher:
                papers = set_aside_now(seat, worker, action == "set-aside", watcher)
            done = "Restored" if action == "restore" else "Set aside"
            self.stdout.write(f"{done} the answers of {worker} to {papers:,} papers.")

    def _mark(self, seat: Seat, options: dict[str, Any]) -> None:
        if path := options["file"]:
            with open_input(path) as stream:
                papers = papers_of_file(seat, read_papers(stream, path.name))
            undoing = options["used_as"] == NONE
            options["ids"] = [paper.key for paper in papers if bool(paper.used_as) == undoing]
            if not options["ids"]:
                raise InvalidInput(f"{path} has no paper left to change.")
        form = MarkForm(options)
        cleaned(form)
        self.stdout.write(f"Marked {form.apply(seat):,} papers as {options['used_as']}.")

    def _show(self, seat: Seat) -> None:
        for note in shortcomings(seat.project, check_papers(seat)):
            self.stdout.write(note)
        for row in worker_rows(seat):
            gold = row.gold_score is not None and f"gold {row.gold_score:.0%} on {row.gold_papers}"
            aside = row.set_aside and f"{row.set_aside:,} set aside"
            parts = [row.stage, f"{row.papers:,} papers", aside, gold, row.reason]
            self.stdout.write(f"{row.name}: {', '.join(str(part) for part in parts if part)}")
