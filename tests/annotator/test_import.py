import gzip
import json
from pathlib import Path

import pytest
from django.core.management import CommandError

from annotator.jobs.heartbeat import runner_name
from annotator.jobs.queueing import retire_runner
from annotator.jobs.running import Run, run_job
from annotator.papers import importing
from tests.annotator.cast import all_at_once
from tests.samples import TEXT, answer, papers, quoted, to_jsonl

PROBLEM = answer("problem", "Parsers fail")
PAPERQA = Path(__file__).parents[3] / "shared/data/paperqa/train.json"


def counts(report):
    return report["added"], report["merged"], report["refused"]


@pytest.mark.parametrize(
    ("first", "second", "shared"),
    [
        ({"id": "a"}, {"id": "a"}, "id"),
        ({"id": "a", "doi": "10.1000/X"}, {"doi": "doi:10.1000/x"}, "DOI"),
        ({"id": "2401.00001v1"}, {"id": "b", "arxiv_id": "arXiv:2401.00001v2"}, "arXiv id"),
        ({}, {}, "text"),
        ({"id": "a"}, {}, "text"),
        ({}, {"id": "a"}, "text"),
    ],
)
@pytest.mark.parametrize("in_one_file", [True, False])
def test_the_same_paper_twice_is_one_paper(team, first, second, shared, in_one_file):
    first = {**first, "abstract": TEXT, "title": "Lark", "answers": [PROBLEM]}
    second = {**second, "abstract": TEXT, "title": "Wren", "year": 2022}
    second["answers"] = [answer("problem", "long tables"), answer("model", "Lark")]
    for records in [[first, second]] if in_one_file else [[first], [second]]:
        report = team.load(records)
    assert report["merges"][0]["reason"].startswith(f"Same {shared} as")
    assert report["merges"][0]["reason"].endswith("Kept the stored title.")
    [paper] = team.export("papers")
    assert paper["id"] == first.get("id", second.get("id", paper["id"]))
    assert (paper["title"], paper["year"], paper["proposes"]) == ("Lark", 2022, ["model"])
    assert "not_proposed" not in paper
    assert quoted(paper) == {"problem": ["Parsers fail", "long tables"], "model": ["Lark"]}


def test_different_ids_stay_apart_in_any_order_however_often_imported(team):
    records = [{"id": key, "abstract": TEXT, "doi": "10.1000/x"} for key in "ab"]
    records += [{"abstract": "The same words.", "doi": f"10.1000/{key}"} for key in "yz"]
    assert counts(team.load(records)) == (4, 0, 0)
    assert counts(team.load(team.export("papers")[::-1] + records)) == (0, 8, 0)


def test_an_edited_export_of_a_paper_with_no_id_is_still_that_paper(team):
    team.load([{"abstract": TEXT}])
    [paper] = team.export("papers")
    report = team.load([paper | {"abstract": "Edited words."}, {"abstract": TEXT}])
    assert (counts(report), team.export("papers")) == ((0, 2, 0), [paper])


def test_a_crowd_that_is_validated_wholesale_is_put_to_the_vote(team):
    marks = {"w1": ["Lark is fast"], "w2": ["Lark is fast"], "w3": ["Lark is fast", "Parsers"]}
    workers = [{"worker": w, "answers": [answer("result", *q)]} for w, q in marks.items()]
    team.load([{"abstract": TEXT, "annotations": workers}], validated=True)
    assert quoted(team.export()[0]) == {"result": ["Lark is fast"]}


@pytest.mark.parametrize("shared", [{}, {"arxiv_id": "2401.00001"}])
def test_a_resubmission_keeps_its_own_decision(team, shared):
    decisions = {"first": "Reject", "second": "Accept (Poster)"}
    team.load([{"id": i, "abstract": TEXT, "decision": d, **shared} for i, d in decisions.items()])
    stored = {paper["id"]: paper["decision"] for paper in team.export("papers")}
    assert stored == {"first": "reject", "second": "accept"}


def test_the_report_gives_the_line_and_reason_of_each_refusal(team):
    team.load(papers(1))
    other = "A different text in which Parsers fail."
    records = [
        {"id": "fine", "abstract": TEXT},
        {"abstract": "[No abstract available]"},
        {"id": "p0", "abstract": other, "answers": [answer("problem", "Parsers", text=other)]},
        {"id": "q", "abstract": other, "answers": [PROBLEM]},
        {"id": "r", "abstract": TEXT, "answers": [answer("budget", "Lark")]},
        {"id": "s", "abstract": "A NUL \0 in the text."},
    ]
    job_id = team.upload(to_jsonl(records) + b"{not json\n" + to_jsonl([records[0]]))
    run_job(job_id)
    report = team.job(job_id)["result"]
    assert counts(report) == (1, 1, 6)
    causes = ["no abstract", "different text", "different text", "'budget'", "NUL", "JSON"]
    for line, (refusal, cause) in enumerate(zip(report["refusals"], causes, strict=True), 2):
        assert (refusal["line"], cause in refusal["reason"]) == (line, True), refusal
    assert "Line 7" in team.manager.page(f"import/{job_id}/")
    assert [paper["abstract"] for paper in team.export("papers")] == [TEXT, TEXT]


SQUAD = {"data": [{"title": "Café", "paragraphs": [{"id": "a", "context": TEXT, "qas": []}]}]}
RECORD = {"id": "a", "title": "Café", "abstract": TEXT}


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(RECORD, ensure_ascii=False),
        json.dumps([RECORD], indent=2, ensure_ascii=False),
        json.dumps(SQUAD, ensure_ascii=False),
        f"My papers\r\n\r\nID;Title;Abstract\r\na;Café;{TEXT}\r\n;;\r\n",
    ],
    ids=["jsonl", "json", "squad", "csv"],
)
def test_every_format_and_encoding_gives_the_same_paper(team, content, encoding, pack):
    team.load(pack(content.encode(encoding)), "upload")
    assert team.export("papers") == [RECORD]


def test_an_unreadable_file_fails_with_its_cause_and_leaves_no_upload(team, settings):
    job_id = team.upload(b"%PDF-1.7\n", "paper.pdf")
    run_job(job_id)
    assert team.job(job_id)["state"] == "failed"
    assert "PDF" in team.job(job_id)["error"]
    assert not list((settings.MEDIA_ROOT / "uploads").iterdir())


def test_an_empty_file_is_named_as_such(team, command, tmp_path):
    (tmp_path / "empty.csv").touch()
    with pytest.raises(CommandError, match="is empty"):
        command("import", tmp_path / "empty.csv", "--project", "lark")


def test_an_upload_over_the_limit_is_refused(team, settings):
    settings.MAX_UPLOAD_BYTES = 100
    refused = team.manager.post("import/", {"padding": "x" * 100})
    assert (refused.status_code, "at most" in refused.json()["detail"]) == (413, True)


def test_importing_again_changes_nothing_unless_it_validates(team):
    records = [{**RECORD, "annotations": [{"worker": "w1", "answers": [PROBLEM]}]}]
    team.load(records)
    before = team.export("raw")
    assert counts(team.load(records)) == (0, 1, 0)
    assert (team.export("raw"), team.export()) == (before, [])
    team.load(records, validated=True)
    assert quoted(team.export()[0]) == {"problem": ["Parsers fail"]}
    assert len(team.export("raw")[0]["annotations"]) == 1
    assert team.reviewer.next_to_review() is None


def test_a_later_import_slips_no_span_into_a_validated_answer(team):
    team.load([{**RECORD, "answers": [answer("result", "Lark is fast")]}], validated=True)
    team.load([{**RECORD, "answers": [answer("result", "it is small")]}])
    assert quoted(team.export()[0]) == {"result": ["Lark is fast"]}
    assert team.reviewer.next_to_review()


def test_a_validated_final_answer_outranks_the_annotations_beside_it(team):
    workers = [{"worker": "w1", "answers": [answer("result", "it is small")]}]
    record = {**RECORD, "answers": [answer("result", "Lark is fast")], "annotations": workers}
    team.load([record], validated=True)
    assert quoted(team.export()[0]) == {"result": ["Lark is fast"]}


def test_predictions_do_not_become_labels(team):
    report = team.load([{**RECORD, "answers": [{**PROBLEM, "confidence": 1, "suggested": True}]}])
    assert (report["predictions_left_out"], team.export("papers")) == (1, [RECORD])


def test_a_job_delivered_twice_imports_once(team):
    job_id = team.upload(papers(3))
    all_at_once([lambda: run_job(job_id)] * 3)
    run_job(job_id)
    assert counts(team.job(job_id)["result"]) == (3, 0, 0)


def test_a_stopped_import_goes_on_where_it_was(team, monkeypatch):
    monkeypatch.setattr(importing, "BATCH_RECORDS", 2)
    job_id = team.upload(papers(5))
    with monkeypatch.context() as patch:
        patch.setattr(Run, "progress", lambda *_: retire_runner(runner_name(), crashed=False))
        run_job(job_id)
    assert (team.job(job_id)["state"], len(team.export("papers"))) == ("queued", 2)
    run_job(job_id)
    assert counts(team.job(job_id)["result"]) == (5, 0, 0)


def test_the_command_reports_and_fails_only_when_it_should(team, command, tmp_path):
    mixed, useless = tmp_path / "mixed.jsonl", tmp_path / "useless.jsonl"
    mixed.write_bytes(to_jsonl([RECORD, {"abstract": "N/A"}]))
    useless.write_bytes(to_jsonl([{"abstract": "N/A"}]))
    output = command("import", mixed, "--project", "lark")
    assert "1 added, 0 merged, 1 refused\n  line 2: refused." in output
    for arguments, named in [
        ([mixed, "--strict", "--project", "lark"], "1 refused"),
        ([useless, "--project", "lark"], "no paper could be imported"),
        ([tmp_path / "absent", "--project", "lark"], "No such file"),
        ([mixed, "--project", "wren"], "no project 'wren'"),
    ]:
        with pytest.raises(CommandError, match=named):
            command("import", *arguments)


@pytest.mark.skipif(not PAPERQA.exists(), reason="needs the outside PaperQA sample")
def test_real_paperqa_entries_merge_into_their_abstracts(team):
    assert counts(team.load(PAPERQA.read_bytes(), "train.json", validated=True)) == (558, 146, 0)
    assert team.manager.get("statistics/").json()["pairs"] == 704
