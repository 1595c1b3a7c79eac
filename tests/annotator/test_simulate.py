import json

import pytest
from django.core.management import CommandError

from modeling.extractors import EXTRACTORS, QUICK
from tests.annotator.puzzles import Puzzled, solved
from tests.samples import answer, to_jsonl


class Pupil(Puzzled):
    """Gets one more test paper right for each hard paper that it has seen."""

    taught = []

    @classmethod
    def train(cls, examples, questionnaire, **_):
        cls.taught += examples
        return cls(sum("hard" in example.text for example in examples))

    def guesses(self, text):
        self.needs = int(text.split()[-1].rstrip(".")) + 1
        return super().guesses(text)


@pytest.fixture
def simulate(command, tmp_path, monkeypatch):
    monkeypatch.setitem(EXTRACTORS, QUICK, f"{__name__}:Pupil")
    monkeypatch.setattr(Pupil, "taught", [])
    monkeypatch.chdir(tmp_path)

    def run(*options, pool=None):
        (tmp_path / "pool.jsonl").write_bytes(to_jsonl(pool or solved(500) + solved(60, "hard")))
        (tmp_path / "test.jsonl").write_bytes(to_jsonl(solved(60, "test")))
        return command("simulate", "pool.jsonl", *options)

    return run


def test_it_finds_that_unsure_papers_teach_more_and_repeats_itself(simulate, tmp_path):
    options = ("--test", "test.jsonl", "--papers", 200, "--rounds", 5, "-o", "out.json")
    table = simulate(*options)
    found = json.loads((tmp_path / "out.json").read_text())["strategies"]
    assert found["random"]["rounds"][-1]["papers"] == 200
    for strategy in ("uncertainty", "diverse"):
        assert found[strategy]["rounds"][0] == found["random"]["rounds"][0]
        assert found[strategy]["lead"]["low"] > 0
        assert found[strategy]["words_needed"]["high"] < 0.5
        assert f"{strategy:<12}{found[strategy]['words_needed']['value']:.0%}" in table
    assert simulate(*options) == table


def test_workers_answers_resolve_as_in_an_import_and_test_papers_never_train(simulate):
    votes = ("Parsers fail", "three archives", "Parsers fail")
    crowd = [{"worker": f"w{n}", "answers": [answer("problem", q)]} for n, q in enumerate(votes)]
    pool = [
        {"abstract": paper["abstract"], "annotations": [annotation]}
        for paper in solved(20) + solved(20, "test")
        for annotation in crowd
    ]
    output = simulate("--test", "test.jsonl", "--papers", 20, pool=[*pool, {"title": "No text"}])
    assert "on 20 papers" in output
    assert "Left out pool.jsonl, line 121" in output
    assert {e.labels.answers["problem"].spans[0].of(e.text) for e in Pupil.taught} == {votes[0]}
    assert not any("Case test" in example.text for example in Pupil.taught)


@pytest.mark.parametrize(
    ("options", "pool", "named"),
    [
        (("--papers", 9999), None, "the pool has 560"),
        (("--rounds", 0), None, "rounds must be between"),
        (("--seeds", 0), None, "at least 1"),
        (("--model", "oracle"), None, "Unknown model"),
        (("--test", "missing.jsonl"), None, "missing.jsonl: No such file"),
        (("-o", "pool.jsonl"), None, "would replace an input"),
        (("-o", "missing/out.json"), None, "does not exist"),
        ((), solved(1), "No paper is held out"),
        ((), [{"abstract": "Unread."}], "no paper with an answer"),
        ((), [{"abstract": "A", "answers": [answer("dose")]}], "Is --questionnaire right"),
    ],
)
def test_bad_input_is_named_before_any_work(simulate, options, pool, named):
    with pytest.raises(CommandError, match=named):
        simulate(*options, pool=pool)
    assert Pupil.taught == []
