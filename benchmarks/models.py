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

from benchmarks.paperqa import (
    Abstract,
    Score,
    read_paperqa,
    score_entries,
    summarize,
    with_interval,
)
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
from modeling.metrics import answer_scores
from modeling.questionnaire import Questionnaire, paperqa_questionnaire

FOLDS = 5
BANDS = (0, 0.3, 0.4, 0.5, 0.6, 1)
PARTS = 3  # Predictions are timed in this many parts, for an interval.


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
        print(f"  Abstracts a second: {with_interval(speeds)}")
        return predictions


def report_dev(folder: Path, trial: Trial) -> None:
    training, dev = read_paperqa(folder / "train.json"), read_paperqa(folder / "dev.json")
    predictions = trial.run(
        [each.example for each in training], paperqa_questionnaire(), [each.text for each in dev]
    )
    _report("PaperQA dev", list(map(_score, dev, predictions)))


def report_folds(folder: Path, trial: Trial) -> None:
    abstracts = read_paperqa(folder / "train.json", folder / "dev.json")
    Random(trial.seed).shuffle(abstracts)
    scores: list[list[Score]] = []
    for fold in range(FOLDS):
        training = [each.example for n, each in enumerate(abstracts) if n % FOLDS != fold]
        held_out = abstracts[fold::FOLDS]
        predictions = trial.run(training, paperqa_questionnaire(), [each.text for each in held_out])
        scores += map(_score, held_out, predictions)
    _report(f"PaperQA, {FOLDS} folds by abstract", scores)


def report_pico(folder: Path, trial: Trial) -> None:
    questionnaire, crowd = read_pico(folder, "train_crowd.jsonl.gz")
    expert = [item.example for item in read_pico(folder, "dev_expert.jsonl")[1]]
    predictions = trial.run(
        [item.example for item in crowd], questionnaire, [each.text for each in expert]
    )
    scores = [[100 * n for n in each.values()] for each in map(answer_scores, expert, predictions)]
    print(f"PICO, the expert's {len(expert)} abstracts: mean word F1 {with_interval(scores)}")


def _score(abstract: Abstract, prediction: Prediction) -> list[Score]:
    return score_entries(abstract, prediction.to_json(abstract.text))


def _report(title: str, papers: list[list[Score]]) -> None:
    print(f"{title}: {summarize(papers)}")
    for low, high in pairwise(BANDS):
        band = [[score for score in own if low <= score.confidence < high] for own in papers]
        if flat := [100 * score.confidence for own in band for score in own]:
            real = with_interval([[100 * score.overlap for score in own] for own in band])
            print(f"  {len(flat)} at confidence {sum(flat) / len(flat):.1f}: overlap {real}")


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
