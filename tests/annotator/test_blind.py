import json

import pytest

from annotator.annotation.models import Assignment
from annotator.papers.hashing import hash_text
from modeling.extractors import EXTRACTORS, QUICK
from modeling.holdout import is_held_out
from tests.annotator.cast import Team
from tests.annotator.puzzles import Puzzled, let_the_background_work, puzzles
from tests.samples import submission


@pytest.fixture(autouse=True)
def _model(monkeypatch):
    monkeypatch.setitem(EXTRACTORS, QUICK, f"{Puzzled.__module__}:Puzzled")


def ready(team, papers, **settings):
    team.set(**settings)
    team.load(papers)
    let_the_background_work()


def sources(record):
    return {key: origin["sources"][0] for key, origin in record["provenance"].items()}


def test_the_held_out_papers_are_the_blind_ones_for_every_worker(team):
    papers = puzzles(3, "held", is_held_out) + puzzles(3, where=lambda h: not is_held_out(h))
    ready(team, papers, annotations_per_paper=2, retrain_after=1000)
    for task in [worker.annotate() for worker in (team.ann, team.bob) for _ in papers]:
        held_out = is_held_out(hash_text(task["paper"]["abstract"]))
        assert (task["blind"], task["suggestions"] is None) == (held_out, held_out)


@pytest.mark.parametrize("percent", [0, 100])
def test_no_route_shows_a_blind_worker_what_the_model_says(team, percent):
    ready(team, puzzles(1), blind_percent=percent)
    task = team.ann.next()
    team.set(blind_percent=100 - percent)  # It is too late for this paper.
    late = team.ann.post(f"assignments/{task['id']}/suggestions/")
    seen = [task, team.ann.next(), late.text]
    team.ann.submit(task, submission(problem="long tables"))
    seen += [team.ann.reload(task), team.ann.page(f"work/{task['id']}/"), team.ann.page("work/")]
    shown = ["model_version" in str(each) for each in seen]
    assert shown == [percent == 0] * 4 + [False] * 2
    assert (Assignment.objects.get().withheld is not None) == (percent == 100)


def test_suggestions_that_come_late_do_not_reach_a_blind_paper(team):
    team.set(blind_percent=100)
    team.load(puzzles(1))
    task = team.ann.next()
    let_the_background_work()
    assert team.ann.post(f"assignments/{task['id']}/suggestions/").status_code == 204
    assert team.ann.next()["suggestions"] is None


@pytest.mark.parametrize("include", ["consensus", "raw"])
def test_an_export_says_that_an_answer_was_blind_even_after_a_round_trip(team, include):
    ready(team, puzzles(1), blind_percent=100)
    team.ann.submit(team.ann.next(), {**submission(problem="Parsers"), "seconds": {"problem": 3}})
    [record] = team.export(include)
    assert sources(record)["problem"] == {"worker": "ann", "seconds": 3, "blind": True}
    assert all(source["blind"] for source in sources(record).values())
    assert "answered blind" in team.manager.page(f"papers/{team.project.papers.get().pk}/")
    other = Team("other")
    other.load([record])
    assert sources(other.export(include)[0]) == sources(record)


@pytest.mark.parametrize(
    ("key", "quote", "filled_in", "outcome"),
    [
        ("problem", "Parsers fail", 1, "accepted"),
        ("problem", "long tables", 1, "chosen"),
        ("problem", "fail on long tables", 1, "edited"),
        ("problem", "tables", 1, "dismissed"),
        ("result", "Lark is fast", 0, "chosen"),
        ("result", ["Lark is fast", "it is small"], 0, "chosen"),
        ("result", "is fast", 0, None),
        ("result", [], 0, None),
    ],
)
def test_a_span_that_was_not_filled_in_is_traced_only_if_taken(
    team, key, quote, filled_in, outcome
):
    ready(team, puzzles(1), blind_percent=0)
    team.ann.annotate(**{key: quote})
    [record] = team.export("consensus")
    trace = sources(record)[key].get("suggestion", {})
    assert (trace.get("outcome"), len(trace.get("spans", ()))) == (outcome, filled_in)
    [answer] = [each for each in record["answers"] if each["question"] == key]
    taken = [{"start": span["start"], "end": span["end"]} for span in answer["spans"]]
    assert trace.get("chosen") == (taken if outcome == "chosen" else None)


def test_the_schema_names_every_field_of_a_guess(team):
    ready(team, puzzles(1), blind_percent=0)
    schemas = json.loads(team.ann.program.get("/api/v1/schema/").content)["components"]["schemas"]
    guess = team.ann.next()["suggestions"]["answers"][0]
    assert schemas["Guess"]["properties"].keys() == guess.keys()
