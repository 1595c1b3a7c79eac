import zlib
from concurrent.futures import ThreadPoolExecutor

import pytest

from crawler import fulltext
from crawler.fulltext import UnreadablePaper, read_paper
from crawler.pdf import limits
from tests.pdfs import LEFT, Typesetter, paper_pdf, scanned_pdf


def many_pages():
    paper = Typesetter()
    for _ in range(limits.MAX_PAGES):
        paper.next_column()
    return paper.pdf()


def unnamed_letters():
    paper = Typesetter()
    for row in range(20):
        paper.put("!# $%& '( )*+ ,-./ 01 234 56" * 3, LEFT, 600 - 12 * row)
    return paper.pdf()


def one_page_of(content):
    packed = zlib.compress(content, 1)
    return (
        b"%%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
        b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
        b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Contents 4 0 R>>endobj\n"
        b"4 0 obj<</Filter/FlateDecode/Length %d>>stream\n%s\nendstream endobj\n"
        b"trailer<</Root 1 0 R>>"
    ) % (len(packed), packed)


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (scanned_pdf, "may be a scan"),
        (lambda: paper_pdf(password="lark"), "encrypted"),
        (lambda: paper_pdf()[:900], "cut short"),
        (many_pages, "301 pages; the limit is 300"),
        (unnamed_letters, "not readable"),
        (lambda: b"<html>Are you a robot?</html>", "error page"),
        (bytes, "empty"),
        (lambda: b"%PDF-" + bytes(fulltext.limits.MAX_BYTES), "larger than 50 MB"),
    ],
)
def test_a_pdf_that_cannot_be_read_is_refused_with_the_cause(make, cause):
    with pytest.raises(UnreadablePaper, match=cause):
        read_paper(make())


def test_a_pdf_that_needs_too_much_memory_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_MEMORY_BYTES", 200 * 1024**2)
    assert read_paper(paper_pdf()).title
    with pytest.raises(UnreadablePaper, match="more than 200 MB"):
        read_paper(one_page_of(b"0 0 m 9 9 l S " * 2_000_000))


def test_a_pdf_that_takes_too_long_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "MAX_SECONDS", 0)
    with pytest.raises(UnreadablePaper, match="more than 0 seconds"):
        read_paper(paper_pdf())


def test_threads_read_at_once_whatever_is_in_the_working_folder(tmp_path, monkeypatch):
    (tmp_path / "json.py").write_text("raise SystemExit(1)")
    monkeypatch.chdir(tmp_path)
    titles = ["Lark reads rows", "Wren reads cells", "Kite reads borders"]
    with ThreadPoolExecutor(3) as threads:
        records = threads.map(read_paper, [paper_pdf(title) for title in titles])
    assert [record.title for record in records] == titles
