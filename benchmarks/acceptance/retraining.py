"""The time and the memory that training takes on 1,500 full texts whose vectors are cached.

python -m benchmarks.acceptance.retraining DATA_FOLDER [--model NAME]
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from resource import RUSAGE_SELF, getrusage
from time import perf_counter

from tqdm import tqdm

from benchmarks.acceptance.iclr import options_of, parser_for, read_iclr
from modeling.acceptance import BLEND, MODELS, model_class
from modeling.acceptance.cleaning import clean


def fill_cache(given: argparse.Namespace) -> None:
    from modeling.acceptance.vectors import SentenceEncoder, frozen_vectors

    encoder, cache = SentenceEncoder(given.encoder), options_of(given).cache
    for document in tqdm(read_iclr(given.data, ["2017", "2022"], given.most).documents, "Caching"):
        frozen_vectors(encoder, clean(document).sentences, cache)


def retrain(given: argparse.Namespace) -> None:
    started = perf_counter()
    documents, labels, _ = read_iclr(given.data, ["2017", "2022"], given.most)
    model_class(given.model).train(documents, labels.tolist(), options_of(given))
    gigabytes = getrusage(RUSAGE_SELF).ru_maxrss * 1024 / 1e9  # Linux counts in kibibytes.
    print(f"{len(labels)} papers: {perf_counter() - started:.0f} s, {gigabytes:.2f} GB at most")


def main() -> None:
    parser = parser_for(__doc__)
    parser.add_argument("--model", choices=MODELS, default=BLEND)
    parser.add_argument("--most", type=int, default=1500, help="how many papers")
    given = parser.parse_args()
    # Each step has a new process, so that the second's memory is its own.
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for step in (fill_cache, retrain):
            pool.submit(step, given).result()


if __name__ == "__main__":
    main()
