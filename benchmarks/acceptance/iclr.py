"""The ICLR files, and the arguments that every acceptance benchmark takes."""

import argparse
import gzip
import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from platformdirs import user_cache_path

from modeling.acceptance.base import Document, Options
from modeling.acceptance.metrics import Flags
from modeling.intervals import Estimate

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
FILES = {"abstracts": "abstracts_2017_2022", "2017": "fulltext_2017", "2022": "fulltext_2022"}


class Decided(NamedTuple):
    documents: list[Document]
    labels: Flags
    years: list[int]


def read_iclr(data: Path, names: Sequence[str], most: int | None = None) -> Decided:
    """The accepted and rejected papers, or a fixed sample of them."""
    records = []
    for name in names:
        with gzip.open(data / "iclr" / f"{FILES[name]}.jsonl.gz") as lines:
            records += [r for r in map(json.loads, lines) if r["decision"] in ("accept", "reject")]
    records = [
        records[n] for n in sorted(np.random.default_rng(0).permutation(len(records))[:most])
    ]
    return Decided(
        [Document.from_json(record) for record in records],
        np.array([record["decision"] == "accept" for record in records]),
        [record["year"] for record in records],
    )


def parser_for(description: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description.split("\n\n")[0])
    parser.add_argument("data", type=_data_folder, help="the folder that holds iclr/")
    parser.add_argument("--encoder", default=ENCODER)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--work",
        type=Path,
        default=user_cache_path("paperlight") / "benchmarks",
        help="keeps sentence vectors and finished trials, so that a run can be resumed",
    )
    return parser


def options_of(given: argparse.Namespace, tune: bool = False) -> Options:
    return Options(given.encoder, tune, given.work / "sentences", given.seed)


def shown(estimate: Estimate, sign: str = "") -> str:
    return "{:{sign}.3f} ({:{sign}.3f} to {:{sign}.3f})".format(*estimate, sign=sign)


def _data_folder(text: str) -> Path:
    if not (Path(text) / "iclr").is_dir():
        raise argparse.ArgumentTypeError(f"{text} has no folder named iclr.")
    return Path(text)
