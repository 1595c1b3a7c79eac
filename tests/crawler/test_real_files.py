"""Files that other people's programs wrote. They are not ours to publish, so they may be absent."""

from pathlib import Path

import pytest

from crawler.records import PaperRecord

DATA = Path(__file__).resolve().parents[3] / "shared" / "data"
pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="The outside samples are absent.")


@pytest.mark.parametrize(
    ("path", "papers", "refusals"),
    [
        ("services/formats/csv/ieee.csv", 10, 0),
        ("services/formats/csv/scopus_old.csv", 12, 1),
        ("services/formats/csv/zotero.csv", 18, 6),
        ("services/formats/squad/squad2_sample.json", 2, 0),
        ("paperqa/dev.json", 154, 0),
        ("pico/dev_crowd.jsonl", 100, 0),
        ("iclr/fulltext_2022.jsonl.gz", 1014, 0),
    ],
)
def test_every_paper_with_an_abstract_is_read(read, path, papers, refusals):
    records = read((DATA / path).read_bytes(), path)
    titled = [each for each in records if isinstance(each, PaperRecord) and each.title]
    assert (len(titled), len(records)) == (papers, papers + refusals)


@pytest.mark.parametrize(
    ("name", "author", "year", "identifier"),
    [
        ("ieee.csv", "P. Kogge", 2013, "10.1109/mcse.2013.95"),
        ("scopus_old.csv", "Phillips J.C.", 2005, "10.1002/jcc.20289"),
        ("zotero.csv", "Kan, Kelvin", 2022, "2202.11316"),
    ],
)
def test_a_reference_managers_columns_are_understood(read, name, author, year, identifier):
    paper = read((DATA / "services/formats/csv" / name).read_bytes(), name)[0]
    assert (paper.authors[0], paper.year, paper.doi or paper.arxiv_id) == (author, year, identifier)
