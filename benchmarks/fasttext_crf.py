"""How well fasttext-crf answers PaperQA, and how well its fastText stage sorts CSAbstruct.

python -m benchmarks.fasttext_crf DATA_FOLDER [--cross-validate]
"""

import argparse
from collections.abc import Sequence
from pathlib import Path
from random import Random
from time import perf_counter

import numpy as np

from benchmarks.csabstruct import report_sentence_stage
from benchmarks.paperqa import Abstract, Score, read_paperqa, score_entries, summarize
from modeling.extractors.fasttext_crf import FastTextCrf
from modeling.questionnaire import paperqa_questionnaire

FOLDS = 5


def train(abstracts: Sequence[Abstract], seed: int) -> FastTextCrf:
    return FastTextCrf.train(
        [abstract.example for abstract in abstracts],
        paperqa_questionnaire(),
        seed=seed,
        progress=lambda share, step: None,
    )


def report_dev(folder: Path, seed: int) -> None:
    training, dev = read_paperqa(folder / "train.json"), read_paperqa(folder / "dev.json")
    started = perf_counter()
    model = train(training, seed)
    trained = perf_counter()
    predictions = model.predict([abstract.text for abstract in dev])
    predicted = perf_counter()
    print(f"PaperQA: trained on {len(training)} abstracts in {trained - started:.1f} s")
    print(f"PaperQA: predicted {len(dev) / (predicted - trained):.0f} abstracts a second")
    print(f"PaperQA dev: {summarize(list(map(score_entries, dev, predictions)), seed)}")


def report_cross_validation(folder: Path, seed: int) -> None:
    abstracts = read_paperqa(folder / "train.json", folder / "dev.json")
    Random(seed).shuffle(abstracts)
    scores: list[list[Score]] = []
    for fold in range(FOLDS):
        model = train([each for n, each in enumerate(abstracts) if n % FOLDS != fold], seed)
        held_out = abstracts[fold::FOLDS]
        predictions = model.predict([abstract.text for abstract in held_out])
        scores += map(score_entries, held_out, predictions)
    print(f"PaperQA, {FOLDS} folds by abstract: {summarize(scores, seed)}")
    entries = [entry for abstract in scores for entry in abstract]
    for name, suggested in (("suggested", True), ("withheld", False)):
        if f1s := [entry.f1 for entry in entries if entry.suggested == suggested]:
            print(
                f"  {name}: {len(f1s) / len(entries):.0%} of answers, F1 {100 * np.mean(f1s):.1f}"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds paperqa/ and csabstruct/")
    parser.add_argument(
        "--cross-validate", action="store_true", help="also score both PaperQA files in folds"
    )
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    for name in ("paperqa", "csabstruct"):
        if not (options.data / name).is_dir():
            parser.error(f"{options.data} has no folder named {name}.")
    report_dev(options.data / "paperqa", options.seed)
    if options.cross_validate:
        report_cross_validation(options.data / "paperqa", options.seed)
    report_sentence_stage(options.data / "csabstruct", options.seed)


if __name__ == "__main__":
    main()
