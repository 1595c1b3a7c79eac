import gzip
import io
import json
import tarfile
from itertools import islice

import pytest

from crawler.files import limits, read_papers
from crawler.records import UnreadableFile

JSONL = '{"abstract": "Wren tags"}\n{"abstract": "A naïve parser"}\n{"abstract": "Owl sees"}\n'
JSON = "[" + JSONL.strip().replace("\n", ",\n") + "]"
CSV = "abstract\nA naïve parser\nOwl sees\n"


def numbered(count):
    return [json.dumps({"id": n, "abstract": "Lark parses. " * 100}) for n in range(count)]


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", [JSONL, JSON, CSV])
def test_a_byte_order_mark_and_gzip_are_understood(read, text, encoding, pack):
    assert read(pack(f"\ufeff{text}".encode(encoding)), "upload")[-2].abstract == "A naïve parser"


@pytest.mark.parametrize("text", [JSONL, JSON, CSV])
def test_invalid_bytes_cost_one_record_and_name_the_remedy(read, text):
    damaged_utf16 = text.replace("ï", "\ud83d").encode("utf-16", "surrogatepass")
    for data in (text.encode("latin-1"), damaged_utf16):
        *_, refusal, paper = read(data, "upload")
        assert refusal.line == 2
        assert "Save the file as UTF-8" in refusal.reason
        assert paper.abstract == "Owl sees"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (b"PK\x03\x04\x14\0", "Excel"),
        (gzip.compress(gzip.compress(b"abstract", mtime=0), mtime=0), "twice"),
        (gzip.compress(JSONL.encode(), mtime=0)[:12], "cut short"),
        (tarfile.TarInfo("a.jsonl").tobuf(), "tar archive"),
        (CSV.encode("utf-16-le"), "Save the file as UTF-8"),
    ],
    ids=range(8),
)
def test_a_file_of_another_kind_is_named(read, data, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(data)


@pytest.mark.parametrize(("layout", "separator"), [("{}", "\n"), ("[{}]", ",")])
def test_a_cut_gzip_gives_its_first_records_and_then_says_so(layout, separator):
    data = gzip.compress(layout.format(separator.join(numbered(500))).encode())
    records = read_papers(io.BytesIO(data[: len(data) // 2]), "a.json.gz")
    assert [each.id for each in islice(records, 100)] == [str(n) for n in range(100)]
    with pytest.raises(UnreadableFile, match="cut short"):
        list(records)


@pytest.mark.parametrize(
    ("layout", "separator"), [("{}", "\n"), ("[{}]", ","), ("abstract\tid\n{}", "\n")]
)
def test_a_file_is_read_little_by_little_and_left_open(layout, separator):
    data = layout.format(separator.join(numbered(5000))).encode()
    stream = io.BytesIO(data)
    records = read_papers(stream, "upload")
    next(records)
    assert stream.tell() < len(data) / 2
    assert sum(1 for _ in records) == 4999
    assert stream.tell() == len(data)


@pytest.mark.parametrize("padding", ["", " "])
def test_a_crlf_across_two_chunks_is_one_line_break(read, padding):
    content = JSONL + padding + " " * 1_048_000 + "\r\n" * 1000 + '{"abstract": "Last one"}'
    assert read(content)[-1].line == 1004


def test_a_gzip_bomb_is_refused_early():
    stream = io.BytesIO(gzip.compress(JSONL.encode()) + gzip.compress(b" " * 5_000_000) * 1000)
    with pytest.raises(UnreadableFile, match="500 times its size"):
        list(read_papers(stream, "a.jsonl.gz"))
    assert stream.tell() < 500_000


def test_the_unpacked_size_is_limited(read, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 50)
    with pytest.raises(UnreadableFile, match="more than 50 bytes"):
        read(gzip.compress(JSONL.encode()))


@pytest.mark.parametrize(
    ("start", "line"), [(JSONL, 4), (CSV, 4), ('[\n{"abstract": "', 2), ('{"abstract": "', 1)]
)
def test_an_endless_record_is_refused_before_its_end(start, line):
    stream = io.BytesIO(start.encode() + b"y" * 2 * limits.MAX_RECORD_CHARS)
    with pytest.raises(UnreadableFile, match=f"line {line} has more than 10,000,000"):
        list(read_papers(stream, "upload"))
    assert stream.tell() < 1.5 * limits.MAX_RECORD_CHARS


@pytest.mark.parametrize("depth", [50, 2000])
def test_deep_nesting_is_refused(read, depth):
    lines = [f'{{"abstract": "Wren tags", "x": {"[" * n}{"]" * n}}}' for n in (depth, 49)]
    refusal, paper = read("\n".join(lines))
    assert "nested more than 50" in refusal.reason
    assert paper.abstract == "Wren tags"


def test_a_document_of_nothing_but_brackets_is_refused(read):
    with pytest.raises(UnreadableFile, match="Nested more than 50"):
        read("[" * 100_000)


def test_reading_stops_when_nothing_can_be_used(read):
    assert len(read(("{}\n" * 9_999 + JSONL) * 2)) == 20_004
    with pytest.raises(UnreadableFile, match="stopped at line 10000"):
        read("{}\n" * 10_001)
