import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from annotator.console.base import PaperlightCommand, open_input, progress_bar, write_output
from annotator.papers.labelled_set import LabelledSet
from crawler.files import read_papers
from crawler.records import UnreadableFile
from modeling.errors import InvalidInput
from modeling.extractors import QUICK, extractor_class
from modeling.holdout import is_held_out
from modeling.questionnaire import Questionnaire, paperqa_questionnaire, read_questionnaire
from modeling.selection import Strategy
from modeling.simulation import Item, Simulation, compare
from modeling.simulation_report import results_to_json, results_to_text

DEFAULT_PAPERS = 1000
REFUSALS_SHOWN = 5


class Command(PaperlightCommand):
    help = "Replay labelled papers to compare the orders of the queue."

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE")
        add("--questionnaire", type=Path, metavar="FILE", help="default: PaperQA's")
        add("--test", type=Path, metavar="FILE", help="default: the held-out tenth of the papers")
        add(
            "--strategy",
            action="append",
            choices=[strategy.value for strategy in Strategy],
            help="may be repeated; random always runs (default: all)",
        )
        add("--model", default=QUICK, metavar="NAME", help="default: %(default)s")
        add(
            "--papers",
            type=int,
            metavar="N",
            help=f"read the words of N average papers (default: half, at most {DEFAULT_PAPERS})",
        )
        add("--rounds", type=int, default=8, metavar="N", help="trainings (default: %(default)s)")
        add("--seeds", type=int, default=3, metavar="N", help="replays (default: %(default)s)")
        add("-o", "--output", metavar="FILE", help="also write JSON; - for stdout")

    def handle(self, files: list[Path], output: str | None, seeds: int, **options: Any) -> None:
        if seeds < 1:
            raise InvalidInput("--seeds must be at least 1.")
        if output:
            _check_output(Path(output), [*files, options["test"], options["questionnaire"]])
        simulation = self._simulation(files, options)
        strategies = list(map(Strategy, options["strategy"] or Strategy))
        report = self.stderr if output == "-" else self.stdout
        report.write(
            f"Simulation of {options['model']} on {len(simulation.pool):,} papers,"
            f" scored on {len(simulation.test):,}. Seeds: {seeds}.\n\n"
        )
        with progress_bar("Simulating") as progress:
            results = compare(simulation.replays(strategies, range(seeds), progress))
        report.write(results_to_text(results))
        if output:
            record = {
                "model": options["model"],
                "seeds": seeds,
                "pool": len(simulation.pool),
                "test": len(simulation.test),
                "strategies": results_to_json(results),
            }
            write_output(output, [f"{json.dumps(record, indent=2)}\n".encode()])

    def _simulation(self, files: list[Path], options: dict[str, Any]) -> Simulation:
        extractor, questionnaire = extractor_class(options["model"]), paperqa_questionnaire()
        if options["questionnaire"]:
            with open_input(options["questionnaire"]) as stream:
                questionnaire = read_questionnaire(stream)
        pool = self._read(files, questionnaire)
        if options["test"]:
            test = self._read([options["test"]], questionnaire)
            tested = {item.text_hash for item in test}
            pool = [item for item in pool if item.text_hash not in tested]
        else:
            test = [item for item in pool if is_held_out(item.text_hash)]
        papers = options["papers"]
        return Simulation(
            pool=pool,
            test=[item.example for item in test],
            questionnaire=questionnaire,
            extractor=extractor,
            papers=min(len(pool) // 2, DEFAULT_PAPERS) if papers is None else papers,
            rounds=options["rounds"],
        )

    def _read(self, files: list[Path], questionnaire: Questionnaire) -> list[Item]:
        labelled, refusals = LabelledSet(questionnaire), []
        for path in files:
            with open_input(path) as stream:
                try:
                    refused = labelled.add(read_papers(stream, path.name))
                except UnreadableFile as error:
                    raise InvalidInput(f"{path}: {error}") from None
            refusals += [f"{path}, {line}" for line in refused]
        if not (items := labelled.items()):
            names = ", ".join(map(str, files))
            why = f" {refusals[0]} Is --questionnaire right?" if refusals else ""
            raise InvalidInput(f"Found no paper with an answer in {names}.{why}")
        for line in refusals[:REFUSALS_SHOWN]:
            self.stderr.write(f"Left out {line}")
        if len(refusals) > REFUSALS_SHOWN:
            self.stderr.write(f"and {len(refusals) - REFUSALS_SHOWN:,} more")
        return items


def _check_output(output: Path, inputs: list[Path | None]) -> None:
    """Before the work, which may take minutes."""
    if not output.parent.is_dir():
        raise InvalidInput(f"The folder {output.parent} does not exist.")
    if output.resolve() in (path.resolve() for path in inputs if path):
        raise InvalidInput(f"Writing to {output} would replace an input. Choose another name.")
