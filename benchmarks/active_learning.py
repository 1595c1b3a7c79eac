"""Simulates how many words each order of the queue needs to match random at 1,000 PICO abstracts.

python -m benchmarks.active_learning DATA_FOLDER [--strategy NAME]... [--rounds N] [--development]
"""

import argparse
from pathlib import Path

from tqdm import tqdm

from benchmarks.pico import read_pico
from modeling.extractors import QUICK, extractor_class
from modeling.selection import Strategy
from modeling.simulation import Simulation, compare
from modeling.simulation_report import results_to_text

PAPERS = 1000
ROUNDS = 10
# The strategies were designed on the one part with its seeds, and are reported on the other.
PARTS = 5
REPORTED_PART, REPORTED_SEEDS = 0, range(5)
DEVELOPMENT_PART, DEVELOPMENT_SEEDS = 1, range(100, 105)


def pico_simulation(folder: Path, rounds: int, *, development: bool) -> Simulation:
    """Scores on a fifth of the crowd's consensus, as the expert's 100 abstracts are too noisy."""
    questionnaire, items = read_pico(folder, "train_crowd.jsonl.gz")
    items.sort(key=lambda item: item.text_hash)
    part = DEVELOPMENT_PART if development else REPORTED_PART
    pool = [item for n, item in enumerate(items) if n % PARTS != part]
    test = [item.example for item in items[part::PARTS]]
    return Simulation(pool, test, questionnaire, extractor_class(QUICK), PAPERS, rounds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds pico/")
    parser.add_argument("--strategy", action="append", type=Strategy, choices=list(Strategy))
    parser.add_argument("--rounds", type=int, default=ROUNDS, help="fewer is quicker and coarser")
    parser.add_argument(
        "--development", action="store_true", help="use the test papers and seeds for trying ideas"
    )
    options = parser.parse_args()
    if not (options.data / "pico").is_dir():
        parser.error(f"{options.data} has no folder named pico.")
    simulation = pico_simulation(
        options.data / "pico", options.rounds, development=options.development
    )
    seeds = DEVELOPMENT_SEEDS if options.development else REPORTED_SEEDS
    print(
        f"Simulation on PICO: {len(simulation.pool):,} abstracts in the pool,"
        f" {len(simulation.test):,} to score on, {len(seeds)} seeds\n"
    )
    with tqdm(total=1, bar_format="{l_bar}{bar}| {elapsed}", leave=False, disable=None) as bar:

        def show(share: float, step: str) -> None:
            bar.set_description(step, refresh=False)
            bar.update(share - bar.n)

        replays = simulation.replays(options.strategy or list(Strategy), seeds, show)
    print(results_to_text(compare(replays)))


if __name__ == "__main__":
    main()
