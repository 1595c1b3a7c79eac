"""Importing the exports of Label Studio and doccano."""

import io
import json
import zipfile
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError
from django.utils import timezone

from annotator.jobs.models import Job
from annotator.jobs.running import run_job
from annotator.jobs.schedule import tick
from annotator.papers import importing
from annotator.projects.actions import delete_project
from crawler.files import archive
from tests.samples import TEXT, answer, quoted, span, to_jsonl

SAMPLES = Path(__file__).parents[3] / "shared/data/services/formats"
EMOJI = "🙂 𝒪(n) time: we use BERT on tables."


def region(label, quote, text=TEXT, **more):
    return {"to_name": "text", "value": span(quote, text) | {"labels": [label]}, **more}


def choice(group, *values):
    return {"from_name": group, "value": {"choices": list(values)}}


def task(*annotations, text=TEXT, **more):
    return {"id": 1, "data": {"text": text}, "annotations": list(annotations), **more}


def by(user, *results, **more):
    return {"completed_by": user, "result": list(results), **more}


def row(*marks, text=TEXT):
    labels = [[text.index(q), text.index(q) + len(q), label] for label, q in marks]
    return {"id": 1, "text": text, "label": labels, "Comments": []}


def zipped(files, **options):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", **{"compression": zipfile.ZIP_DEFLATED, **options}) as packed:
        for name, content in files.items():
            packed.writestr(name, content if isinstance(content, bytes) else to_jsonl(content))
    return stream.getvalue()


def send(team, content, name="admin.jsonl", **options):
    """Gives the job when it has ended."""
    content = content if isinstance(content, bytes) else json.dumps(content).encode()
    fields = {"file": SimpleUploadedFile(name, content), **options}
    job_id = team.manager.program.post(team.manager._url("import/"), fields).json()["id"]
    run_job(job_id)
    return team.job(job_id)


def workers(paper):
    return {each["worker"]: quoted(each) for each in paper.get("annotations", ())}


def uploads(settings):
    return list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_only_what_a_person_submitted_in_label_studio_is_a_label(team):
    unwanted = {"result": [region("Nonsense", "Parsers")]}
    first = [
        region("MODEL", "Lark", origin="prediction"),
        region("Problem", "long tables"),
        choice("kind", "Dataset"),
        {"type": "relation", "from_id": "a", "to_id": "b"},
    ]
    annotations = [
        by({"id": 1, "email": "ann@example.org"}, *first, lead_time=12),
        by(2, region("problem", "Parsers fail")),
        by(3, was_cancelled=True) | unwanted,
        by(4, last_action="rejected") | unwanted,
        by(5),
    ]
    job = send(team, [task(*annotations, predictions=[unwanted], drafts=[unwanted])])
    [paper] = team.export("raw")
    assert workers(paper) == {
        "ann@example.org": {"model": ["Lark"], "problem": ["long tables"]},
        "label-studio-2": {"problem": ["Parsers fail"]},
    }
    own = paper["annotations"][0]
    assert (own["proposes"], paper["label_studio_id"]) == (["dataset", "model"], 1)
    assert own["provenance"] == {
        "model": {"seconds": 6, "suggestion": {"outcome": "accepted"}},
        "problem": {"seconds": 6},
    }
    assert list(job["result"]["notes"].values()) == [1] * 6
    assert "Left out cancelled annotations: 1" in team.manager.page(f"import/{job['id']}/")
    assert team.export("validated") == []


@pytest.mark.parametrize(("flags", "best"), [((0, 0, 1), "small"), ((1, 1, 1), "fast")])
def test_a_ground_truth_outweighs_the_others_only_if_it_is_the_only_one(team, flags, best):
    marks = zip(("fast", "fast", "small"), map(bool, flags), strict=True)
    send(
        team, task(*(by(n, region("result", q), ground_truth=f) for n, (q, f) in enumerate(marks)))
    )
    assert quoted(team.export("consensus")[0]) == {"result": [best]}


def test_json_min_has_a_record_for_each_annotation(team):
    data = {"abstract": TEXT, "source": "arxiv", "id": 7}
    facts = {"annotation_id": 1, "lead_time": 3}
    records = [
        data | {"ner": [region("model", "Lark")["value"]], "kind": "Dataset", "annotator": 1},
        data | {"kind": {"choices": ["Method", "Model"]}, "annotator": 2},
    ]
    send(team, [record | facts for record in records])
    [paper] = team.export("raw")
    assert workers(paper) == {"label-studio-1": {"model": ["Lark"]}, "label-studio-2": {}}
    ticks = [each["proposes"] for each in paper["annotations"]]
    assert (ticks, paper["source"]) == ([["dataset", "model"], ["method", "model"]], "arxiv")


def test_json_min_says_when_it_cannot_tell_a_choice_from_data(team):
    record = {"id": 7, "body": TEXT, "kind": "Dataset", "annotator": 1, "annotation_id": 1}
    notes = send(team, [record])["result"]["notes"]
    assert any("possible choices" in note for note in notes)
    assert team.export("papers")[0]["kind"] == "Dataset"


def test_label_studio_spans_are_checked_against_their_quotes(team):
    text = " Aim 🙂.\r\nMethod.\r\nWe use BERT. "

    def marking(start, number):
        value = {"start": start, "end": start + 4, "text": "BERT", "labels": ["model"]}
        return task(by(number, {"value": value}), text=text)

    on_title = task(by(9, region("model", "Lark", "Lark", to_name="title")), text="Lark is small.")
    on_title["data"]["title"] = "Lark"
    report = send(team, [*(marking(at, at) for at in (25, 26, 23, 24, 20)), on_title])["result"]
    [paper] = team.export("raw")
    assert (paper["abstract"], len(paper["annotations"])) == (text, 4)
    assert all(w["answers"] == [answer("model", "BERT", text=text)] for w in paper["annotations"])
    shifted, elsewhere = (each["reason"] for each in report["refusals"])
    assert "Span 20-24 quotes 'BERT'" in shifted
    assert "It marks 'title', not the abstract" in elsewhere


def test_one_doccano_row_may_mix_both_units(team):
    marks = [[22, 26, "model"], [28, 34, "problem"], [30, 36, "objective"]]
    report = send(team, row(text=EMOJI) | {"label": marks})["result"]
    assert quoted(team.export("raw")[0]["annotations"][0]) == {
        "model": ["BERT"],
        "problem": ["tables"],
        "objective": ["tables"],
    }
    assert sum(report["notes"].values()) == 2


def test_a_span_that_is_whole_words_in_both_units_waits_for_the_user_to_say(team):
    doubtful = row(text="🙂🙂🙂 we do it") | {"label": [[7, 9, "model"]]}
    [refusal] = send(team, doubtful)["result"]["refusals"]
    assert "'do' in code points and 'we' in UTF-16 units" in refusal["reason"]
    send(team, doubtful, offsets="utf-16")
    assert workers(team.export("raw")[0]) == {"admin": {"model": ["we"]}}


def test_each_file_of_a_doccano_zip_is_one_annotator(team, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_RECORDS", 1)
    other = "Wren reads charts."
    entities = [{"id": 1, "start_offset": 0, "end_offset": 4, "label": "model"}]
    files = {
        "ann.lee.jsonl": [row(("model", "Lark")), row(text=other) | {"id": 2}],
        "bo.jsonl": [row(), {"text": other, "entities": entities, "relations": [{"to_id": 1}]}],
        "cy.jsonl": [row() | {"label": [[500, 504, "model"]]}],
        "idle.jsonl": b"\n",
        "__MACOSX/._bo.jsonl": b"\0",
    }
    report = send(team, zipped(files), "export.zip")["result"]
    assert list(map(workers, team.export("raw"))) == [
        {"ann.lee": {"model": ["Lark"]}},
        {"bo": {"model": ["Wren"]}},
    ]
    assert [each["place"] for each in report["refusals"]] == ["line 1 of cy.jsonl, entry 1"]
    assert report["notes"] == {"Left out relations": 1}


def test_a_zip_that_cannot_be_used_is_refused_with_its_cause(team, monkeypatch):
    monkeypatch.setattr(archive, "MAX_ZIP_FILES", 2)
    whole = zipped({"a.jsonl": [row()]}, compression=zipfile.ZIP_STORED)
    for cause, content in {
        "more than 2 files": zipped({f"{name}.jsonl": [row()] for name in "abc"}),
        "times its size": zipped({"a.jsonl": b" " * 5_000_000}),
        "Excel workbook": zipped({"xl/workbook.xml": b"<workbook/>"}),
        "unusual compression": zipped({"a.jsonl": [row()]}, compression=zipfile.ZIP_BZIP2),
        "damaged": whole.replace(b"Lark", b"Wren"),
    }.items():
        assert cause in send(team, content, "export.zip")["error"]
    assert team.export("papers") == []


def test_row_numbers_of_two_projects_do_not_make_two_texts_one_paper(team):
    team.load([{"id": "lark", "abstract": TEXT}])
    send(team, row(("model", "Lark")))
    send(team, row(text="Wren reads charts."))
    first, second = team.export("papers")
    assert (first["id"], quoted(first)) == ("lark", {"model": ["Lark"]})
    assert second["abstract"] == "Wren reads charts."


def test_an_unused_label_is_unknown_unless_the_annotators_looked_for_all(team):
    tasks = [task(by(1, region("model", "Lark")), by(2, region("result", "fast")), by(3))]
    send(team, tasks, exhaustive=True)
    statuses = [
        {each["question"]: each["status"] for each in annotation["answers"]}
        for annotation in team.export("raw")[0]["annotations"]
    ]
    assert statuses == [
        {"model": "answered", "result": "no_answer"},
        {"result": "answered"},
        {"result": "no_answer"},
    ]


FOREIGN = [
    row(("problem", "long tables")),
    row(("a=b", "Wren"), ("Noise", "charts"), text="Wren reads charts."),
]


def test_the_command_lists_unmapped_labels_and_takes_a_mapping(
    team, command, tmp_path, monkeypatch
):
    monkeypatch.setattr(importing, "BATCH_RECORDS", 1)
    path = tmp_path / "all.jsonl"
    path.write_bytes(to_jsonl(FOREIGN))
    with pytest.raises(CommandError, match=r"'Noise' \(1\).*--map.*--ignore") as refusal:
        command("import", path, "--project", "lark")
    assert "'a=b' (1)" in str(refusal.value)
    assert team.export("papers") == []
    for pair, cause in {"a=b=colour": "Unknown question", "Noise": "LABEL=question"}.items():
        with pytest.raises(CommandError, match=cause):
            command("import", path, "--project", "lark", "--map", pair)
    options = ("--map", "A=B=model", "--ignore", "*", "--validated")
    assert "'Noise' (1): left out" in command("import", path, "--project", "lark", *options)
    assert list(map(quoted, team.export())) == [{"problem": ["long tables"]}, {"model": ["Wren"]}]


def test_the_api_goes_on_with_a_mapping_and_no_second_upload(team, settings):
    job = send(team, FOREIGN, ignore=["Noise"])
    assert (job["state"], job["result"]["awaits_mapping"]) == ("failed", True)
    targets = {label["name"]: label["target"] for label in job["result"]["labels"]}
    assert targets == {"problem": "problem", "a=b": None, "Noise": "-"}
    path = f"import/{job['id']}/"
    assert team.manager.post(path, {"map": ["a=b=colour"]}).status_code == 400
    assert team.manager.post(path, {"map": ["a=b=model"]}).status_code == 202
    assert team.manager.post(path, {"map": ["a=b=result"]}).status_code == 409
    run_job(job["id"])
    assert workers(team.export("raw")[1]) == {"admin": {"model": ["Wren"]}}
    assert uploads(settings) == []


def map_on_page(team, content, button=None, **targets):
    job = send(team, content)
    fields = {
        f"label{number}": targets.get(label["wording"], label["target"] or "")
        for number, label in enumerate(job["result"]["labels"])
    }
    url = f"/projects/lark/import/{job['id']}/"
    response = team.manager.browser.post(url, fields | ({button: ""} if button else {}))
    run_job(job["id"])
    team.project.refresh_from_db()
    return response


def test_the_page_asks_what_each_label_means(team):
    results = [region("<b>Tool</b>", "Lark"), region("Speed", "fast"), choice("data", "Yes")]
    page = map_on_page(team, [task(by(1, *results))]).text
    assert "&lt;b&gt;Tool&lt;/b&gt;" in page
    assert "as in “fast”" in page
    assert team.export("papers") == []
    targets = {"<b>Tool</b>": "model", "Speed": "+", "Yes": "dataset"}
    map_on_page(team, [task(by(1, *results))], **targets)
    [paper] = team.export("consensus")
    assert quoted(paper) == {"model": ["Lark"], "speed": ["fast"]}
    assert paper["proposes"] == ["model", "dataset"]


def test_a_files_labels_can_be_the_questions_until_there_are_answers(team):
    marks = [("ORG", "Lark"), ("org", "Parsers"), ("Model", "sparse"), ("Noise", "We")]
    map_on_page(team, row(*marks), "replace", Noise="-")
    questionnaire = team.project.questionnaire
    assert (set(questionnaire.by_key), questionnaire.proposal_types) == ({"org", "model"}, ())
    [own] = team.export("raw")[0]["annotations"]
    assert quoted(own) == {"org": ["Lark", "Parsers"], "model": ["sparse"]}
    assert "can only be added to" in send(team, FOREIGN, questions="replace")["error"]
    assert send(team, FOREIGN, questions="add")["result"]["refused"] == 0
    team.project.refresh_from_db()
    assert len(team.project.questionnaire.questions) == 5


def test_an_upload_that_nobody_maps_is_not_kept_for_ever(team, settings):
    old, _ = send(team, FOREIGN), send(team, FOREIGN)
    Job.objects.filter(pk=old["id"]).update(finished_at=timezone.now() - timedelta(days=8))
    tick()
    assert "Import the file again" in team.manager.page(f"import/{old['id']}/")
    assert len(uploads(settings)) == 1
    delete_project(team.seat)
    assert uploads(settings) == []


@pytest.mark.skipif(not SAMPLES.is_dir(), reason="The outside samples are absent.")
@pytest.mark.parametrize(
    ("name", "papers", "quotes"),
    [
        ("doccano/browser_utf16.jsonl", 1, "SparseNet|graph learning"),
        ("doccano/export_spans.jsonl", 3, "EU|German|Peter Blackburn|Obama"),
        ("doccano/overlapping.jsonl", 1, "e"),
        ("doccano/relations.jsonl", 1, "Google|September 4, 1998|Larry Page|Sergey Brin"),
        ("labelstudio/label_studio.json", 1, "graph learning|SparseNet"),
        ("labelstudio/label_studio_default_export.json", 1, "graph learning|SparseNet"),
        ("labelstudio/ner_task_example.json", 1, "February 22"),
        ("labelstudio/export_with_predictions.json", 2, ""),
        ("labelstudio/export_choices.json", 0, ""),
    ],
)
def test_the_tools_own_files_give_the_right_spans(team, name, papers, quotes):
    report = send(team, (SAMPLES / name).read_bytes(), questions="replace", validated=True)[
        "result"
    ]
    assert (report["added"], report["refused"]) == (papers, 0 if papers else 1)
    found = [q for paper in team.export() for own in quoted(paper).values() for q in own]
    assert sorted(found) == sorted(filter(None, quotes.split("|")))
