import gzip
import json
from random import Random

import pytest

from annotator.datasets.selection import Include
from tests.annotator.cast import Team, run_queued_jobs
from tests.samples import TEXT, answer, from_jsonl, quoted, span, submission

DETAILS = {
    "title": "Lark\u2028🤗",
    "authors": ["A. Author"],
    "year": 2022,
    "decision": "accept",
    "decision_raw": "Accept (Poster)",
    "sections": [{"heading": "1 Introduction", "paragraphs": ["Text."]}],
    "own_field": {"kept": [1, 2.5, 1e22, None]},
}


@pytest.fixture
def dataset(team):
    """One paper reviewed, one with three unreviewed annotations, and one untouched."""
    team.load([{"id": "reviewed", "abstract": TEXT, **DETAILS}])
    team.ann.annotate(["model"], model="Lark", result=["Lark is fast", "it is small"])
    correction = {"answers": [answer("model", "Lark, a model")]}
    team.reviewer.judge(
        team.reviewer.next_to_review(),
        model={"verdict": "corrected", "correction": correction},
        objective="rejected",
    )
    team.set(annotations_per_paper=3)
    votes = {"w1": "Parsers fail on", "w2": "fail on long", "w3": "on long tables"}
    crowd = [{"worker": w, "answers": [answer("problem", quote)]} for w, quote in votes.items()]
    team.load([{"id": "crowd", "abstract": TEXT, "annotations": crowd}, {"abstract": "Not read."}])
    return team


def test_the_default_is_validated_answers_and_says_how_many_were_left_out(dataset):
    response = dataset.manager.get("export/")
    [paper] = from_jsonl(b"".join(response.streaming_content))
    assert response["X-Answers-Left-Out"] == "1"
    assert DETAILS.items() <= paper.items()
    assert paper["answers"][1] == answer("model", "Lark, a model")
    assert "leaves out 1 answer" in dataset.manager.page("export/")


def test_each_include_holds_what_it_names(dataset):
    assert quoted(dataset.export("consensus")[1]) == {"problem": ["fail on long"]}
    workers = [[a["worker"] for a in paper["annotations"]] for paper in dataset.export("raw")]
    assert workers == [["ann"], ["w1", "w2", "w3"]]
    assert [paper["abstract"] for paper in dataset.export("papers")] == [TEXT, TEXT, "Not read."]


@pytest.mark.parametrize("include", Include.values)
def test_our_jsonl_goes_out_and_back_in_without_loss(dataset, include):
    exported = dataset.download(include=include)
    copy = Team("copy")
    copy.load(exported)
    assert copy.export(include) == from_jsonl(exported.decode())
    assert copy.export() == dataset.export()
    everything = dataset.export("papers")
    dataset.load(exported)
    assert dataset.export("papers") == everything


@pytest.mark.parametrize("include", Include.values)
def test_an_old_export_undoes_nothing_that_was_done_since(team, include):
    team.load([{"id": "p", "abstract": TEXT}])
    task = team.ann.annotate(["model"], problem="Parsers", model="Lark")
    review = team.reviewer.next_to_review()
    team.reviewer.judge(review, problem="returned")
    old = team.download(include=include)
    team.reviewer.judge(review, problem="returned", model="rejected")
    team.ann.submit(task, submission(["model"], problem="long tables", model="Lark"))
    now = team.export("papers")
    assert "Kept the stored answers of ann" in team.load(old)["merges"][0]["reason"]
    assert team.export("papers") == now


@pytest.mark.parametrize("seed", range(3))
def test_any_mix_of_imports_answers_and_verdicts_survives_the_round_trip(team, seed):
    random = Random(seed)
    quotes = ["Parsers fail", "fail on long", "Lark, a model", "three archives"]
    team.set(annotations_per_paper=2)
    finals = ([answer(k, random.choice(quotes)) for k in ("problem", "model")] for _ in range(8))
    team.load([{"id": n, "abstract": TEXT, "answers": final} for n, final in enumerate(finals)])
    for worker in (team.ann, team.bob) * 8:
        marks = {key: random.choice(quotes) for key in ("problem", "result", "model")}
        worker.annotate(random.choice([[], ["model"]]), **marks)
    while review := team.reviewer.next_to_review():
        for position, annotation in enumerate(review["annotations"]):
            verdicts = {}
            for key in (each["question"] for each in annotation["answers"]):
                correction = {"answers": [answer(key, random.choice(quotes))]}
                corrected = {"verdict": "corrected", "correction": correction}
                verdicts[key] = random.choice(["accepted", "rejected", corrected])
            assert team.reviewer.judge(review, position, **verdicts).status_code == 200
    copy = Team("copy")
    copy.load(team.download(include="papers"))
    assert copy.export("papers") == team.export("papers")


def test_paperqa_imports_again(dataset):
    copy = Team("copy")
    copy.load(dataset.download(format="paperqa"))
    assert quoted(copy.export("consensus")[0]) == quoted(dataset.export()[0])


def test_paperqa_has_only_the_pairs_that_are_not_empty(dataset):
    [paper] = json.loads(dataset.download(format="paperqa"))
    assert paper["abstract"] == TEXT
    assert [(pair["question"], pair["answer"]) for pair in paper["qas"]] == [
        ("What model does this paper propose?", "Lark, a model"),
        ("What does the result of this paper show?", "Lark is fast"),
        ("What does the result of this paper show?", "it is small"),
    ]
    raw = json.loads(dataset.download(format="paperqa", include="raw"))
    assert [pair["worker"] for pair in raw[1]["qas"]] == ["w1", "w2", "w3"]


def test_squad_tells_unanswerable_from_unknown_and_imports_again(dataset):
    exported = dataset.download(format="squad")
    squad = json.loads(exported)
    qas = {qa["id"]: qa for qa in squad["data"][0]["paragraphs"][0]["qas"]}
    assert squad["version"] == "v2.0"
    assert qas["reviewed:model"]["answers"] == [
        {"text": "Lark, a model", "answer_start": span("Lark, a model")["start"]}
    ]
    assert qas["reviewed:problem"]["is_impossible"]
    assert not {"reviewed:objective", "reviewed:dataset"} & qas.keys()
    copy = Team("copy")
    copy.load(exported, validated=True)
    assert copy.export()[0]["answers"] == dataset.export()[0]["answers"]


@pytest.mark.parametrize("format", ["paperqa", "squad"])
def test_an_empty_export_is_valid_json(team, format):
    assert json.loads(team.download(format=format)) in ([], {"version": "v2.0", "data": []})


def test_page_api_and_command_give_the_same_file(dataset, command, tmp_path):
    target = tmp_path / "out.json.gz"
    output = command("export", "--project", "lark", "--format", "squad", "-o", target)
    report = dataset.manager.browser.post("/projects/lark/export/", {"format": "squad"}).url
    run_queued_jobs()
    page = dataset.manager.browser.get(f"{report}file/")
    assert "not validated: 1" in output
    assert gzip.decompress(target.read_bytes()) == b"".join(page.streaming_content)
    assert gzip.decompress(target.read_bytes()) == dataset.download(format="squad")


def test_an_unknown_format_is_named(team):
    refused = team.manager.get("export/", format="xml")
    assert (refused.status_code, "xml" in refused.json()["detail"]) == (400, True)


def test_statistics_count_spans_by_question(dataset):
    validated = dataset.manager.get("statistics/").json()
    rows = {row["question"]: row for row in validated["questions"]}
    assert (validated["papers"], validated["pairs"], len(rows)) == (1, 3, 18)
    assert (rows["result"]["pairs"], rows["result"]["mean_words"]) == (2, 3)
    assert (rows["problem"]["no_answer"], rows["objective"]["no_answer"]) == (1, 0)
    assert dataset.manager.get("statistics/", include="consensus").json()["pairs"] == 4
