"""TEI stands in for PDF where the format does not matter, as it is quicker to read."""

import io
import zipfile

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from annotator.jobs.running import run_job
from tests.annotator.cast import run_queued_jobs
from tests.grobid import grobid, paper_tei
from tests.pdfs import AUTHORS, SECTIONS, TITLE, paper_pdf, scanned_pdf
from tests.samples import TEXT, answer, quoted

REVISED = f"In this revised version: {TEXT}"
OTHER = "Wrens build several nests, although their partners choose merely one."


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def uploads(*files):
    return {"file": [SimpleUploadedFile(name, content) for name, content in files]}


def with_full_text(team):
    return [paper["id"] for paper in team.export("papers") if "sections" in paper]


def test_the_command_imports_a_pdf_and_names_one_that_it_cannot(team, command, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scanned_pdf())
    (tmp_path / "lark.pdf").write_bytes(paper_pdf())
    with pytest.raises(CommandError, match="scan.pdf: .* may be a scan"):
        command("import", tmp_path / "scan.pdf", tmp_path / "lark.pdf", "--project", "lark")
    [paper] = team.export("papers")
    assert (paper["title"], paper["abstract"], paper["authors"]) == (TITLE, TEXT, list(AUTHORS))
    assert [(s["heading"], s["paragraphs"]) for s in paper["sections"]] == list(SECTIONS)
    assert paper["counts"] == {"figures": 0, "tables": 0, "formulas": 0}


def test_the_page_takes_several_files_and_reports_on_each(team):
    files = uploads(
        ("main.xml", paper_tei()),
        ("main.xml", paper_tei("Wren", OTHER)),
        ("locked.pdf", paper_pdf(password="lark")),
        ("empty.pdf", b""),
    )
    report = team.manager.browser.post("/projects/lark/import/", files).url
    run_queued_jobs()
    page = team.manager.browser.get(report).text
    assert all(text in page for text in ("main.xml and 3 more", "locked.pdf", "encrypted", "empty"))
    assert [paper["title"] for paper in team.export("papers")] == [TITLE, "Wren"]


def test_the_api_takes_several_papers_but_no_list_among_them(team):
    def send(*files):
        return team.manager.program.post("/api/v1/projects/lark/import/", uploads(*files))

    first = ("a.tei.xml", paper_tei())
    assert "Import b.csv by itself" in send(first, ("b.csv", b"abstract\nWords.")).json()["detail"]
    assert "at most 100 files" in send(*[first] * 101).json()["detail"]
    job_id = send(first, ("b.tei.xml", paper_tei("Wren", OTHER))).json()["id"]
    run_job(job_id)
    assert team.job(job_id)["result"]["added"] == 2


def test_a_zip_may_hold_a_list_and_its_papers_and_goes_on_after_a_bad_one(team):
    files = {
        "list.jsonl": f'{{"id": "a", "abstract": "{TEXT}"}}',
        "pdf/broken.pdf": b"<html>",
        "pdf/a.pdf": paper_pdf(abstract=REVISED),
    }
    report = team.load(zipped(files), "papers.zip")
    assert [note["place"] for note in report["refusals"]] == ["pdf/broken.pdf"]
    assert report["merges"][0]["reason"] == "Same id as a. Added its full text."
    assert with_full_text(team) == ["a"]


@pytest.mark.parametrize(
    ("stored", "name", "given", "shared"),
    [
        ({"title": "LARK - sparse attention for long tables."}, "x.xml", {}, "title"),
        ({"title": TITLE}, "x.xml", {"abstract": ""}, "title"),
        ({"title": "An older title"}, "a1.grobid.tei.xml", {}, "id"),
        ({"arxiv_id": "2401.00001"}, "2401.00001v3.xml", {}, "arXiv id"),
        ({"arxiv_id": "2401.00001"}, "x.xml", {"arxiv_id": "2401.00001v2"}, "arXiv id"),
        ({}, "x.xml", {"abstract": TEXT.upper()}, "text"),
    ],
)
def test_a_stored_paper_gains_the_full_text_and_keeps_its_spans(team, stored, name, given, shared):
    answers = [answer("problem", "Parsers fail")]
    team.load([{"id": "a1", "abstract": TEXT, "answers": answers, **stored}], validated=True)
    report = team.load(paper_tei(**{"abstract": REVISED} | given), name)
    assert report["merges"][0]["reason"] == f"Same {shared} as a1. Added its full text."
    [paper] = team.export()
    assert (paper["abstract"], quoted(paper)) == (TEXT, {"problem": ["Parsers fail"]})
    assert paper["sections"][0]["heading"] == "1 Introduction"


def test_a_title_that_was_filled_in_later_is_found(team):
    team.load([{"id": "a", "abstract": TEXT}, {"id": "a", "abstract": TEXT, "title": TITLE}])
    assert team.load(paper_tei(abstract=REVISED), "x.xml")["merged"] == 1


def test_a_name_or_a_title_alone_does_not_join_two_papers(team):
    team.load([{"id": "1", "title": "Editorial", "abstract": OTHER}])
    assert team.load(paper_tei("Editorial"), "1.xml")["added"] == 1
    assert "1" not in with_full_text(team)
    [refusal] = team.load(paper_tei("Unheard of", abstract=""), "1.xml")["refusals"]
    assert refusal["reason"].startswith("No abstract was found")


def test_a_resubmission_is_told_apart_by_the_name_of_the_file(team):
    team.load([{"id": key, "title": TITLE, "abstract": TEXT} for key in "ab"])
    [refusal] = team.load(paper_tei(abstract=REVISED), "x.xml")["refusals"]
    assert refusal["reason"].startswith("Several papers have this title: a, b.")
    team.load(paper_tei(abstract=REVISED), "b.xml")
    assert with_full_text(team) == ["b"]


def test_a_stored_full_text_is_kept_and_gets_no_counts_of_another(team):
    sections = [{"heading": "Rows", "paragraphs": ["As submitted."]}]
    team.load([{"title": TITLE, "abstract": TEXT, "sections": sections}])
    report = team.load(paper_tei(abstract=REVISED), "x.xml")
    assert report["merges"][0]["reason"].endswith("Kept the stored full text.")
    [paper] = team.export("papers")
    assert (paper["sections"], paper.get("counts")) == (sections, None)


def test_grobid_reads_when_it_is_set_and_its_absence_stops_the_import(team, settings):
    files = zipped({f"{name}.pdf": b"%PDF-1.7" for name in "abcd"})
    with grobid((200, paper_tei()), (204, b""), (None, b"")) as (settings.GROBID_URL, _):
        job_id = team.upload(files, "papers.zip")
        run_job(job_id)
    error = team.job(job_id)["error"]
    assert error.startswith("c.pdf: The GROBID server did not answer")
    assert error.endswith("Before that: 1 added, 0 merged, 1 refused.")
    assert [paper["title"] for paper in team.export("papers")] == [TITLE]
