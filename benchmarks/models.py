"""How well a model answers PaperQA and PICO, and how fast it trains and predicts.

python -m benchmarks.models DATA_FOLDER [--model NAME] [--cold] [--folds | --pico]
"""

import argparse
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from random import Random
from time import perf_counter

from benchmarks.paperqa import Score, read_paperqa, score_entries
from benchmarks.pico import read_pico
from modeling.extractors import EXTRACTORS, TRANSFORMER, extractor_class
from modeling.extractors.base import (
    DEFAULT_ENCODER,
    DEFAULT_READER,
    Example,
    Extractor,
    Options,
    Prediction,
    no_progress,
)
from modeling.intervals import mean_of
from modeling.metrics import answer_scores
from modeling.questionnaire import Questionnaire, paperqa_questionnaire

FOLDS = 5
BANDS = (0, 0.3, 0.4, 0.5, 0.6, 1)
PARTS = 5  # Predictions are timed in this many parts, for an interval.


@dataclass(frozen=True)
class Trial:
    model: type[Extractor]
    options: Options
    seed: int
    cold: bool

    def run(
        self, examples: Sequence[Example], questionnaire: Questionnaire, texts: Sequence[str]
    ) -> list[Prediction]:
        """Predicts from the saved files, as the product does."""
        examples = () if self.cold else examples
        started = perf_counter()
        model = self.model.train(
            examples, questionnaire, seed=self.seed, progress=no_progress, options=self.options
        )
        print(f"Trained on {len(examples)} abstracts in {perf_counter() - started:.1f} s")
        print(f"  {model.settings}")
        with tempfile.TemporaryDirectory() as folder:
            model.save(Path(folder))
            model = self.model.load(Path(folder))
            model.predict(["The first call sets things up."])
            predictions, speeds = [], []
            for start, end in pairwise(len(texts) * part // PARTS for part in range(PARTS + 1)):
                started = perf_counter()
                predictions += model.predict(texts[start:end])
                speeds.append([(end - start) / (perf_counter() - started)])
        print(f"  Abstracts a second: {_interval(speeds)}")
        return predictions


def report_dev(folder: Path, trial: Trial) -> None:
    training, dev = read_paperqa(folder / "train.json"), read_paperqa(folder / "dev.json")
    predictions = trial.run(
        [each.example for each in training], paperqa_questionnaire(), [each.text for each in dev]
    )
    _report("PaperQA dev", list(map(score_entries, dev, predictions)))


def report_folds(folder: Path, trial: Trial) -> None:
    abstracts = read_paperqa(folder / "train.json", folder / "dev.json")
    Random(trial.seed).shuffle(abstracts)
    scores: list[list[Score]] = []
    for fold in range(FOLDS):
        training = [each.example for n, each in enumerate(abstracts) if n % FOLDS != fold]
        held_out = abstracts[fold::FOLDS]
        predictions = trial.run(training, paperqa_questionnaire(), [each.text for each in held_out])
        scores += map(score_entries, held_out, predictions)
    _report(f"PaperQA, {FOLDS} folds by abstract", scores)


def report_pico(folder: Path, trial: Trial) -> None:
    questionnaire, crowd = read_pico(folder, "train_crowd.jsonl.gz")
    expert = [item.example for item in read_pico(folder, "dev_expert.jsonl")[1]]
    predictions = trial.run(
        [item.example for item in crowd], questionnaire, [each.text for each in expert]
    )
    scores = [list(each.values()) for each in map(answer_scores, expert, predictions)]
    print(f"PICO, the expert's {len(expert)} abstracts: mean word F1 {_interval(scores, 100)}")


def _report(title: str, papers: list[list[Score]]) -> None:
    f1 = _interval([[score.f1 for score in own] for own in papers], 100)
    exact = _interval([[score.exact for score in own] for own in papers], 100)
    print(f"{title}, {sum(map(len, papers))} answers: F1 {f1}, exact match {exact}")
    for low, high in pairwise(BANDS):
        band = [[score for score in own if low <= score.confidence < high] for own in papers]
        if flat := [score.confidence for own in band for score in own]:
            real = _interval([[score.f1 for score in own] for own in band], 100)
            print(f"  {len(flat)} with a mean confidence of {sum(flat) / len(flat):.2f}: F1 {real}")


def _interval(groups: list[list[float]], scale: int = 1) -> str:
    return "{:.1f} ({:.1f} to {:.1f})".format(*(scale * each for each in mean_of(groups)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds paperqa/ and pico/")
    parser.add_argument("--model", choices=EXTRACTORS, default=TRANSFORMER)
    parser.add_argument("--encoder", default=DEFAULT_ENCODER)
    parser.add_argument("--reader", default=DEFAULT_READER, help="empty for none")
    parser.add_argument("--cold", action="store_true", help="train on no answers")
    parser.add_argument("--seed", type=int, default=0)
    which = parser.add_mutually_exclusive_group()
    which.add_argument("--folds", action="store_true", help="cross-validate on both PaperQA files")
    which.add_argument("--pico", action="store_true")
    given = parser.parse_args()
    folder = given.data / ("pico" if given.pico else "paperqa")
    if not folder.is_dir():
        parser.error(f"{given.data} has no folder named {folder.name}.")
    options = Options(given.encoder, given.reader)
    report = report_pico if given.pico else report_folds if given.folds else report_dev
    report(folder, Trial(extractor_class(given.model), options, given.seed, given.cold))


if __name__ == "__main__":
    main()
