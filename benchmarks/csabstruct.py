"""The fastText stage alone, on the five sentence roles of CSAbstruct (Cohan et al., 2019).

python -m benchmarks.csabstruct DATA_FOLDER
"""

import argparse
import gzip
import json
from pathlib import Path
from time import perf_counter

import numpy as np
from numpy.typing import NDArray

from modeling.extractors.documents import Sentence
from modeling.extractors.fasttext_crf.sorter import SentenceSorter
from modeling.text import tokenize

ROLES = ("background", "objective", "method", "result", "other")


def read_csabstruct(path: Path) -> tuple[list[list[Sentence]], list[list[int]]]:
    """Each abstract's sentences, split as the dataset has them, and their roles."""
    with gzip.open(path, "rt", encoding="utf-8") as lines:
        records = [json.loads(line) for line in lines]
    return (
        [[Sentence.of(text, tokenize(text)) for text in record["sentences"]] for record in records],
        [[ROLES.index(role) for role in record["labels"]] for record in records],
    )


def report_sentence_stage(folder: Path, seed: int) -> None:
    papers, roles = read_csabstruct(folder / "train.jsonl.gz")
    test_papers, test_roles = read_csabstruct(folder / "test.jsonl.gz")
    started = perf_counter()
    labels = [[[role] for role in own] for own in roles]
    sorter = SentenceSorter.train(papers, labels, len(ROLES), seed)
    seconds = perf_counter() - started
    gold = np.concatenate(test_roles)
    predicted = np.concatenate([sorter.probabilities(paper) for paper in test_papers]).argmax(1)
    majority = np.full_like(gold, np.bincount(np.concatenate(roles)).argmax())
    print(f"CSAbstruct: trained on {sum(map(len, papers))} sentences in {seconds:.1f} s")
    print(f"CSAbstruct test, {len(gold)} sentences:")
    print(f"  fastText: {_summarize(predicted, gold)}")
    print(f"  the commonest role: {_summarize(majority, gold)}")


def _summarize(predicted: NDArray[np.intp], gold: NDArray[np.intp]) -> str:
    right = predicted == gold
    f1s = [
        2 * right[gold == role].sum() / ((predicted == role).sum() + (gold == role).sum())
        for role in np.unique(gold)
    ]
    return f"accuracy {100 * right.mean():.1f}, macro F1 {100 * np.mean(f1s):.1f}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path, help="the folder that holds csabstruct/")
    report_sentence_stage(parser.parse_args().data / "csabstruct", seed=0)
