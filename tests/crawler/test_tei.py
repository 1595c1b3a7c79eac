"""TEI from a file, and from a GROBID server."""

import gzip
from pathlib import Path

import pytest

from crawler.fulltext import ReaderUnavailable, UnreadablePaper, read_paper
from crawler.fulltext import grobid as client
from tests.grobid import grobid, paper_tei
from tests.pdfs import TITLE
from tests.samples import TEXT

RECORDED = Path(__file__).parents[3] / "shared/data/services/grobid"
PDF = b"%PDF-1.7 that only the server looks into"


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(client, "BUSY_WAITS", (0, 0))


def test_tei_gives_running_text_and_counts():
    record = read_paper(paper_tei(arxiv_id="arXiv:2401.00001v2[cs.CL]"))
    assert (record.title, record.abstract, record.authors) == (TITLE, TEXT, ["Ada Quill"])
    assert record.arxiv_id == "2401.00001"
    assert [tuple(section.values()) for section in record.details["sections"]] == [
        (
            "1 Introduction",
            ["Rows are long (Quill, 2030). Cells are small.", "Here w is the width."],
        ),
        ("Acknowledgement", ["We thank the tables."]),
        ("References", ["Ann Writer. On rows. Tables. 2030"]),
        ("Appendix", []),
        ("A Proofs", ["It holds."]),
    ]
    assert record.details["counts"] == {"figures": 1, "tables": 1, "formulas": 1, "references": 1}


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16", "ISO-8859-1"])
def test_tei_is_known_by_its_content_in_any_encoding(read, encoding):
    content = paper_tei("Café tables").decode().replace("UTF-8", encoding).encode(encoding)
    assert [paper.title for paper in read(gzip.compress(content), "download")] == ["Café tables"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'<!DOCTYPE TEI [<!ENTITY a "aaaa">]><TEI>&a;</TEI>', "entities"),
        (b'<!DOCTYPE TEI [<!ENTITY a SYSTEM "notes.txt">]><TEI>&a;</TEI>', "entities"),
        (paper_tei()[:-9], "not valid XML.* line"),
        (paper_tei().replace(b"UTF-8", b"lark"), "not valid XML"),
        (paper_tei(body="<div>" * 5000 + "</div>" * 5000), "nested"),
        (paper_tei(body=" " * 11_000_000), "larger than 10 MB"),
        (paper_tei(abstract="", body="", back=""), "Neither an abstract nor"),
        (b"<teiCorpus><TEI/></teiCorpus>", "corpus"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unusable_tei_is_refused(content, cause):
    with pytest.raises(UnreadablePaper, match=cause):
        read_paper(content)


@pytest.mark.skipif(not RECORDED.exists(), reason="needs the recorded TEI files")
@pytest.mark.parametrize("name", ["naacl2021", "old_0.6.1_coords", "plosone_formula"])
def test_real_tei_is_read(name):
    content = (RECORDED / f"{name}.tei.xml").read_bytes()
    record = read_paper(content)
    assert all((record.title, record.abstract, record.authors))
    assert len(record.details["sections"]) > 10
    assert record.details["counts"]["references"] == content.count(b"<biblStruct") - 1


def test_grobid_is_asked_again_while_busy_and_told_to_consult_nobody():
    with grobid((503, b""), (503, b""), (200, paper_tei())) as (url, requests):
        assert read_paper(PDF, url) == read_paper(paper_tei(), url)
    assert [path for path, _ in requests] == ["/api/processFulltextDocument"] * 3
    assert all(b'name="input"' in form and PDF in form for _, form in requests)
    assert b'name="consolidateHeader"\r\n\r\n0\r\n' in requests[0][1]


@pytest.mark.parametrize(
    ("status", "body", "fault", "message"),
    [
        (200, paper_tei(abstract="", body="", back=""), UnreadablePaper, "Neither an abstract"),
        (200, b"<html>Sign in</html>", ReaderUnavailable, "with no TEI"),
        (204, b"", UnreadablePaper, "scan"),
        (302, b"", ReaderUnavailable, "302"),
        (400, b"", ReaderUnavailable, "400"),
        (500, b"[NO_BLOCKS]", UnreadablePaper, "scan"),
        (500, b"[BAD_INPUT_DATA]", UnreadablePaper, "damaged"),
        (500, b"[PDFALTO_CONVERSION_FAILURE]", UnreadablePaper, "damaged"),
        (500, b"[TOO_MANY_BLOCKS]", UnreadablePaper, "too long"),
        (500, b"[TOO_MANY_TOKENS]", UnreadablePaper, "too long"),
        (500, b"[TIMEOUT]", UnreadablePaper, "too long"),
        (500, b"[PARSING_ERROR]", UnreadablePaper, "failed on this PDF"),
        (500, b"[TAGGING_ERROR]", UnreadablePaper, "failed on this PDF"),
        (500, b"[GENERAL]", UnreadablePaper, "failed on this PDF"),
        (500, b"The proxy is unwell", ReaderUnavailable, "500"),
        (503, b"", ReaderUnavailable, "busy"),
        (None, b"", ReaderUnavailable, "did not answer"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_fault_is_laid_on_the_file_or_on_the_server(status, body, fault, message):
    with grobid(*[(status, body)] * 3) as (url, requests), pytest.raises(fault, match=message) as e:
        read_paper(PDF, url)
    assert len(requests) == (3 if status == 503 else 1)
    assert "127.0.0.1" not in str(e.value)
