"""How well each model foretells ICLR's decisions: the targets, and the paper's Tables 2 and 3.

python -m benchmarks.acceptance.quality DATA_FOLDER --papers abstracts --split year [--year 2021]
python -m benchmarks.acceptance.quality DATA_FOLDER --papers 2022 --split folds
python -m benchmarks.acceptance.quality DATA_FOLDER --papers 2022 --split paper --table
"""

import argparse
import json
from collections.abc import Sequence
from functools import partial
from hashlib import sha256
from itertools import compress
from pathlib import Path

import numpy as np
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import StratifiedKFold

import modeling.acceptance
from benchmarks.acceptance.ablations import ABLATIONS
from benchmarks.acceptance.baselines import Trial, baselines, pretrained
from benchmarks.acceptance.iclr import FILES, options_of, parser_for, read_iclr, shown
from modeling.acceptance.base import Forecast, Options
from modeling.acceptance.cleaning import Cleaned, clean
from modeling.acceptance.metrics import Flags, Numbers, auc_gain, evaluate
from modeling.acceptance.models import Blend, Lexical, MhmAlone
from modeling.acceptance.networks import REFERENCE

YARDSTICK = "tf-idf"  # With logistic regression: the paper's LR.
SERVED = {"lexical": Lexical, "mhm": MhmAlone, "blend": Blend}
COLUMNS = (
    "Model | AUC | Mean of folds | Accuracy | Macro-F1 | Calibration error | Length alone | "
    "Gain over TF-IDF | Gain without length"
)
_CODE = [
    path.read_text()
    for module in (modeling.acceptance.__file__, __file__)
    for path in sorted(Path(module).parent.glob("*.py"))
]
Split = tuple[Flags, Flags]  # The papers to learn from, and those to score.


def splits(given: argparse.Namespace, labels: Flags, years: Sequence[int]) -> list[Split]:
    if given.split == "year":
        return [(np.less(years, given.year), np.equal(years, given.year))]
    # For 7:2:1 a tenth is scored, and the model keeps two ninths of the rest for validation.
    folds = StratifiedKFold(
        given.folds if given.split == "folds" else 10, shuffle=True, random_state=given.seed
    )
    tested = [np.isin(np.arange(len(labels)), own) for _, own in folds.split(labels, labels)]
    return [(~own, own) for own in (tested if given.split == "folds" else tested[:1])]


def trials(given: argparse.Namespace) -> dict[str, Trial]:
    flat = {f"flat {name}": partial(pretrained, name, given.epochs) for name in given.flat}
    ours = {name: partial(_ours, kind, given.epochs) for name, kind in (ABLATIONS | SERVED).items()}
    return baselines(given.epochs) | flat | ours


def _ours(
    kind: type[Blend],
    epochs: int,
    papers: Sequence[Cleaned],
    labels: Flags,
    tested: Sequence[Cleaned],
    options: Options,
) -> list[Forecast]:
    shorter = REFERENCE._replace(epochs=epochs)
    frozen = shorter if kind.frozen_recipe == REFERENCE else kind.frozen_recipe
    variant: type[Blend] = type(
        "Variant", (kind,), {"tuned_recipe": shorter, "frozen_recipe": frozen}
    )
    return variant.learn(papers, labels, options).forecast(tested, options.cache)


def run(
    given: argparse.Namespace, name: str, papers: Sequence[Cleaned], labels: Flags, split: Split
) -> list[Forecast]:
    """A result is used again only for the same code, settings and papers."""
    learnt, tested = (list(compress(papers, own)) for own in split)
    settings = name, given.encoder, given.tune, given.epochs, given.seed
    key = sha256(repr((_CODE, settings, learnt, tested, labels.tolist())).encode()).hexdigest()
    path = given.work / "trials" / f"{key[:24]}.json"
    if not path.exists():
        trial = trials(given)[name]
        forecasts = trial(learnt, labels[split[0]], tested, options_of(given, given.tune))
        path.parent.mkdir(parents=True, exist_ok=True)
        partly = path.with_suffix(".part")
        partly.write_text(json.dumps([(f.probability, f.accepted, f.length) for f in forecasts]))
        partly.replace(path)
    return [Forecast(*each) for each in json.loads(path.read_text())]


def row(
    name: str,
    labels: Sequence[Flags],
    found: Sequence[list[Forecast]],
    yardstick: Sequence[list[Forecast]],
) -> str:
    """Each argument has an item for each fold. All figures but one are over their union."""
    truth, pooled, others = np.concatenate(labels).tolist(), sum(found, []), sum(yardstick, [])
    result = evaluate(truth, pooled)
    assert result
    by_fold = np.mean(
        [roc_auc_score(*each) for each in zip(labels, map(_chances, found), strict=True)]
    )
    cells = [
        shown(result.auc),
        f"{by_fold:.3f}",
        *map(shown, (result.accuracy, result.macro_f1, result.calibration_error)),
        f"{result.length_auc.value:.3f}",
        shown(auc_gain(truth, _chances(pooled), _chances(others)), "+"),
        shown(auc_gain(truth, _without_length(pooled), _without_length(others)), "+"),
    ]
    return f"| {name} | {' | '.join(cells)} |"


def _chances(forecasts: Sequence[Forecast]) -> Numbers:
    return np.array([forecast.probability for forecast in forecasts])


def _without_length(forecasts: Sequence[Forecast]) -> Numbers:
    """The ranks of the scores, less what a cubic in the ranks of the lengths explains."""
    scores, lengths = rankdata(_chances(forecasts)), rankdata([each.length for each in forecasts])
    return np.asarray(scores - np.polynomial.Polynomial.fit(lengths, scores, 3)(lengths))


def arguments() -> argparse.ArgumentParser:
    parser = parser_for(__doc__)
    parser.add_argument("--papers", nargs="+", choices=FILES, default=["2022"])
    parser.add_argument("--most", type=int, help="use only a sample of so many papers")
    parser.add_argument("--split", choices=["paper", "folds", "year"], default="folds")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--year", type=int, default=2022, help="scored, after those before it")
    parser.add_argument("--models", nargs="+", default=list(SERVED), metavar="NAME")
    parser.add_argument("--table", action="store_true", help="every baseline and ablation")
    parser.add_argument("--flat", nargs="+", default=[], metavar="ENCODER", help="more baselines")
    parser.add_argument("--tune", action="store_true", help="tune MHM's encoder")
    parser.add_argument(
        "--epochs", type=int, default=REFERENCE.epochs, help="of all but the narrow MHM"
    )
    return parser


def main() -> None:
    parser = arguments()
    given = parser.parse_args()
    given.flat = given.flat or ([given.encoder] if given.table else [])
    known = trials(given)
    if not set(given.models) <= set(known):
        parser.error(f"Choose models from: {', '.join(known)}.")
    documents, labels, years = read_iclr(given.data, given.papers, given.most)
    parts = splits(given, labels, years)
    if not all(own.any() for split in parts for own in split):
        parser.error(f"These papers need some of {given.year} and some from before it.")
    papers, tested = list(map(clean, documents)), [labels[own] for _, own in parts]
    print(f"{len(papers)} papers, {sum(map(len, tested))} scored, with 95% intervals\n")
    print(f"| {COLUMNS} |\n{'|---' * (COLUMNS.count('|') + 1)}|")
    yardstick = [run(given, YARDSTICK, papers, labels, split) for split in parts]
    for name in known:
        if given.table or name in (YARDSTICK, *given.models) or name.startswith("flat "):
            found = [run(given, name, papers, labels, split) for split in parts]
            print(row(name, tested, found, yardstick), flush=True)


if __name__ == "__main__":
    main()
