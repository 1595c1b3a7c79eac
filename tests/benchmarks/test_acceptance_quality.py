import gzip
import json
import sys

import numpy as np
import pytest

from benchmarks.acceptance import baselines, quality
from modeling.acceptance.base import Forecast
from modeling.acceptance.models import Blend
from modeling.acceptance.networks import Recipe
from tests.modeling.conftest import tiny_encoder  # noqa: F401
from tests.modeling.submissions import submission

LABELS = np.arange(100) % 2 == 0


@pytest.mark.parametrize(("split", "sizes"), [("paper", [10]), ("folds", [20] * 5), ("year", [30])])
def test_no_paper_is_scored_by_a_model_that_learnt_from_it(split, sizes):
    given = quality.argparse.Namespace(split=split, folds=5, seed=0, year=2021)
    parts = quality.splits(given, LABELS, [2020] * 50 + [2021] * 30 + [2022] * 20)
    assert [tested.sum() for _, tested in parts] == sizes
    assert not any((learnt & tested).any() for learnt, tested in parts)
    assert parts[0][0][80:].any() == (split != "year")


def test_a_gain_that_is_only_length_is_shown_as_such():
    generator = np.random.default_rng(0)
    lengths = generator.integers(100, size=100) + 80 * LABELS
    by_length, by_lot = (
        [Forecast(score, True, length) for score, length in zip(scores, lengths, strict=True)]
        for scores in (lengths / 200 + generator.random(100) / 10, generator.random(100))
    )
    *_, gain, without_length, _ = quality.row("", [LABELS], [by_length], [by_lot]).split("|")
    assert float(gain.split()[0]) > 0.3 > 0.15 > abs(float(without_length.split()[0]))


@pytest.mark.filterwarnings("ignore::numpy.exceptions.RankWarning")  # Two papers are scored.
def test_the_table_has_every_row(tiny_encoder, tmp_path, monkeypatch, capsys):  # noqa: F811
    (tmp_path / "iclr").mkdir()
    with gzip.open(tmp_path / "iclr" / "fulltext_2022.jsonl.gz", "wt") as lines:
        for number, label in enumerate(LABELS[:20]):
            paper = submission(number, label, label)
            sections = [each._asdict() for each in paper.sections]
            record = vars(paper) | {"title": "A " * number, "sections": sections}
            print(json.dumps(record | {"decision": "accept" if label else "reject"}), file=lines)
    monkeypatch.setattr(Blend, "frozen_recipe", Recipe(8, 0, 1, keep_best=False))
    monkeypatch.setattr(baselines, "WIDTH", 8)
    monkeypatch.setattr("modeling.acceptance.metrics.RESAMPLES", 10)
    flags = f"--split paper --table --epochs 1 --encoder {tiny_encoder} --work {tmp_path}"
    monkeypatch.setattr(sys, "argv", ["quality", str(tmp_path), *flags.split()])
    quality.main()
    rows = [line.split(" | ") for line in capsys.readouterr().out.splitlines()[4:]]
    assert len(rows) == 14
    assert {row[0]: row[2] for row in rows}["| tf-idf"] == "1.000"
