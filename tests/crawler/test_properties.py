import contextlib
import csv
import dataclasses
import gzip
import io
import json

from hypothesis import given, settings
from hypothesis import strategies as st

from crawler.files import read_papers
from crawler.records import UnreadableFile

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=100)

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from('",;\t\r\n'))
ABSTRACTS = st.builds("{}Lark{}".format, TEXT, TEXT)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**63), 2**63) | st.floats(-1e300, 1e300) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXT, inner, max_size=3),
    max_leaves=5,
)
PAPERS = st.fixed_dictionaries(
    {"abstract": ABSTRACTS, "title": TEXT, "answers": VALUES, "extra": VALUES}
)
SAMPLES = [
    b'{"id": 1.5, "abstract": "Lark", "year": "2022", "authors": "A B", "doi": "10.1000/a"}\n' * 2,
    b'{"papers": [\n{"abstract": "Lark", "sections": [{"paragraphs": ["a"]}]},\n{}]}',
    b'{"data": [{"title": "T", "paragraphs": [{"id": 1.5, "context": "Lark", "qas": '
    b'[{"question": "Q", "answers": [{"text": "L", "answer_start": 0}]}]}]}]}',
    b'id,abstract,year,authors,answers\n1,"Lark,\nhere",2022,A B,[]\n2,Wren,,,\n',
]
DAMAGE = st.binary(max_size=3) | st.sampled_from(
    [b"\\u0000", b"\\ud83d", b"\0", b"\xff", b"NaN", b"1e999", b"null", b'"', b"[", b"{", b"\r"]
)


@st.composite
def damaged_files(draw):
    data = draw(st.sampled_from(SAMPLES))
    for _ in range(draw(st.integers(1, 3))):
        at = draw(st.integers(0, len(data)))
        data = data[:at] + draw(DAMAGE) + data[at + draw(st.integers(0, 4)) :]
    return data


@settings(seeded, max_examples=500)
@given(
    start=st.sampled_from([b"", b"", b"", b"\xff\xfe", b"\x1f\x8b"]),
    data=st.binary() | damaged_files(),
    name=st.sampled_from(["a.json", "a.csv", "a.tsv"]),
)
def test_any_bytes_give_storable_records_or_an_unreadable_file(start, data, name):
    with contextlib.suppress(UnreadableFile):
        for record in read_papers(io.BytesIO(start + data), name):
            stored = json.dumps(dataclasses.asdict(record), ensure_ascii=False, allow_nan=False)
            assert b"\\u0000" not in stored.encode().replace(b"\\\\", b"")


@seeded
@given(
    papers=st.lists(PAPERS, min_size=1, max_size=3),
    write=st.sampled_from(
        [
            lambda papers: "\n".join(json.dumps(each, ensure_ascii=False) for each in papers),
            lambda papers: json.dumps(papers),
            lambda papers: json.dumps({"found": papers}, indent=2),
            lambda papers: "\n".join(json.dumps(each, indent=0) for each in papers),
        ]
    ),
    encoding=st.sampled_from(["utf-8", "utf-16"]),
)
def test_json_comes_back_without_loss(read, papers, write, encoding):
    records = read(gzip.compress(write(papers).encode(encoding)))
    assert papers == [
        {"abstract": each.abstract, "title": each.title, **each.labels, **each.details}
        for each in records
    ]


@seeded
@given(st.lists(st.tuples(TEXT, ABSTRACTS), min_size=1, max_size=3), st.sampled_from(",;\t"))
def test_csv_comes_back_without_its_outer_space(read, rows, delimiter):
    file = io.StringIO()
    csv.writer(file, delimiter=delimiter).writerows([("title", "abstract"), *rows])
    assert [(each.title, each.abstract) for each in read(file.getvalue(), "a.csv")] == [
        (title.strip(), abstract.strip()) for title, abstract in rows
    ]
