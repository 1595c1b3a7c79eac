"""The `csv`, `conll`, `label-studio` and `doccano` exports."""

import csv
import io
import json
from collections import Counter
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.datasets.formats import FORMATS
from annotator.datasets.formats.losses import Loss, Losses
from annotator.datasets.selection import Include
from annotator.jobs.running import run_job
from annotator.papers.mapping import MovingIn, choose_targets, find_labels
from annotator.papers.translating import Translator
from crawler.files import read_papers
from modeling.imported import parse_contributions
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import paperqa_questionnaire
from modeling.text import Span, trim
from tests.annotator.cast import Team
from tests.samples import TEXT, answer, from_jsonl, quoted

QUESTIONS = paperqa_questionnaire()
NEW_FORMATS = ["csv", "conll", "label-studio", "doccano"]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=40)


def written(format, records, include="consensus"):
    losses = Losses()
    return b"".join(FORMATS[format].write(records, QUESTIONS, Include(include), losses)), losses


def rows(content):
    return list(csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline="")))


def from_tags(content):
    """Of one paper: the spans of each question that is known."""
    first, *lines = content.decode().split("\n")
    keys = json.loads(first.removeprefix("# columns = "))[3:]
    spans, before = {}, None
    for line in (line for line in lines if not line.startswith("# ")):
        _, start, end, *tags = line.split("\t") if line else ("", 0, 0)
        for key, tag in zip(keys, tags, strict=False):
            if tag != "_":
                own = spans.setdefault(key, [])
            if tag == f"B-{key}":
                own.append(Span(int(start), int(end)))
            elif tag == f"I-{key}":
                assert before, "A sentence opens inside a span."
                own[-1] = own[-1]._replace(end=int(end))
        before = line
    return spans


@st.composite
def labelled_papers(draw):
    pieces = st.sampled_from([*"🙂𝒪 \t.#-=é\u0301\u2028語", "\r\n", "\\n", "aa", "BERT", ". We "])
    text = draw(st.builds("{}Lark{}".format, *[st.lists(pieces, max_size=12).map("".join)] * 2))
    edges = st.lists(st.integers(0, len(text)), min_size=2, max_size=2).map(sorted)
    spans = edges.map(lambda pair: trim(Span(*pair), text)).filter(lambda s: s.start < s.end)
    answers = st.one_of(
        st.lists(spans, min_size=1, max_size=3, unique=True).map(
            lambda own: Answer(Status.ANSWERED, tuple(own))
        ),
        st.sampled_from([Answer(Status.NO_ANSWER), Answer(Status.NONSENSICAL)]),
    )
    keys = st.sampled_from(["problem", "result", "objective"])
    ticks = st.dictionaries(st.sampled_from(["model", "dataset"]), st.booleans())
    labels = Labels(draw(ticks), draw(st.dictionaries(keys, answers, min_size=1)))
    return labels, {"id": "p", "abstract": text, **labels.to_json(text)}


@seeded
@given(labelled_papers())
def test_tags_give_every_span_back_or_count_it(example):
    labels, record = example
    content, losses = written("conll", [record])
    back = from_tags(content)
    assert back.keys() == labels.answers.keys()
    spans = [(key, span) for key, own in labels.answers.items() for span in own.spans]
    for key, span in spans:
        assert any(each.start <= span.start and span.end <= each.end for each in back[key])
    assert len(spans) - sum(map(len, back.values())) == losses.counts[Loss.JOINED]
    assert bool(losses.notes()) == any(span not in back[key] for key, span in spans)


@seeded
@given(labelled_papers())
def test_our_exports_for_other_tools_are_read_back_exactly(example):
    labels, record = example
    for format in ("label-studio", "doccano"):
        [paper] = read_papers(io.BytesIO(written(format, [record])[0]), "export")
        found = find_labels((paper.abstract, work) for work in paper.markup.works)
        choose_targets(found, MovingIn(), QUESTIONS)
        paper = Translator(found, MovingIn(), QUESTIONS).translate(paper, Counter())
        [back] = parse_contributions(paper.labels, paper.abstract, QUESTIONS)
        assert (paper.id, paper.abstract, paper.details) == ("p", record["abstract"], {})
        assert back.labels == labels


def test_tags_keep_a_word_that_is_part_of_another_and_report_what_they_widen(
    team, command, tmp_path
):
    text, path = "a  BERT-based (F1=91.2) model", tmp_path / "tags.conll"
    marks = {"model": ["BERT"], "objective": ["BERT-based"], "result": ["91", "1.2"], "problem": []}
    answers = [answer(key, *quotes, text=text) for key, quotes in marks.items()]
    team.load([{"id": "p", "abstract": text, "answers": answers}], validated=True)
    output = command("export", "--project", "lark", "--format", "conll", "-o", path)
    back = {key: [s.of(text) for s in spans] for key, spans in from_tags(path.read_bytes()).items()}
    assert back == marks | {"result": ["91.2"]}
    assert "widened to whole tokens: 2. The first: '91' in p." in output
    assert "joined to an overlapping span of the same answer: 1. The first: '1.2' in p." in output


def test_formulas_are_text_in_csv_and_exact_in_json(team):
    text = "-3.2% error, and @home +1 gain."
    verdicts = [{"question": "result", "verdict": "rejected", "reason": "=1+1"}]
    answers = [answer("result", "-3.2% error", "@home", "+1 gain", text=text)]
    annotation = {"worker": "=cmd()", "answers": answers, "verdicts": verdicts}
    team.load([{"id": "+p", "title": " \t=A1", "abstract": text, "annotations": [annotation]}])
    table = rows(team.download(format="csv", include="raw"))
    assert [row["text"] for row in table] == ["'-3.2% error", "'@home", "'+1 gain"]
    cells = [table[0][name] for name in ("id", "title", "worker", "reason", "abstract", "start")]
    assert cells == ["'+p", "' \t=A1", "'=cmd()", "'=1+1", f"'{text}", "0"]
    [exact] = team.export("raw")[0]["annotations"]
    assert (exact["answers"], exact["verdicts"]) == (answers, verdicts)


def test_every_format_marks_bulk_answers_and_tells_no_answer_from_unknown():
    standing = {
        "result": {"validated": True, "bulk": True, "confidence": 0.9},
        "problem": {"validated": True},
    }
    answers = [answer("result", "Lark is fast"), answer("problem")]
    provenance = {key: own | {"sources": [{"worker": "ann"}]} for key, own in standing.items()}
    record = {"id": "p", "abstract": TEXT, "answers": answers, "provenance": provenance}
    table, tags, tasks, lines = (written(format, [record])[0] for format in NEW_FORMATS)
    assert [(r["question"], r["status"], r["bulk"], r["confidence"]) for r in rows(table)] == [
        ("result", "answered", "True", "0.9"),
        ("problem", "no_answer", "False", ""),
    ]
    assert from_tags(tags).keys() == {"result", "problem"}
    assert f"# standing = {json.dumps(standing)}\n" in tags.decode()
    [task] = json.loads(tasks)
    region, choice = task["annotations"][0]["result"]
    assert (region["score"], region["meta"]) == (0.9, {"text": ["accepted in bulk"]})
    assert (choice["from_name"], choice["value"]) == ("no_answer", {"choices": ["problem"]})
    assert (task["meta"]["standing"], task["annotations"][0]["ground_truth"]) == (standing, False)
    [row] = from_jsonl(lines)
    assert (row["standing"], row["no_answer"]) == (standing, ["problem"])


@pytest.fixture
def crowd(team):
    marks = {"w1": "Lark is fast", "w2": "it is small"}
    workers = [{"worker": w, "answers": [answer("result", quote)]} for w, quote in marks.items()]
    team.load([{"id": "done", "abstract": TEXT, "answers": [answer("problem")]}], validated=True)
    team.load([{"id": "open", "abstract": TEXT, "annotations": workers}])
    team.load([{"id": "new", "abstract": TEXT}])
    return team


def test_every_format_holds_the_papers_of_every_include(crowd):
    ids = {
        "csv": lambda content: [row["id"] for row in rows(content)],
        "conll": lambda content: [
            json.loads(line[7:]) for line in content.splitlines() if line.startswith(b"# id = ")
        ],
        "label-studio": lambda content: [task["data"]["paper_id"] for task in json.loads(content)],
        "doccano": lambda content: [row["id"] for row in from_jsonl(content)],
    }
    for include, count in {"validated": 1, "consensus": 2, "raw": 2, "papers": 3}.items():
        for format, read in ids.items():
            found = read(crowd.download(format=format, include=include))
            assert list(dict.fromkeys(found)) == ["done", "open", "new"][:count]


@pytest.mark.parametrize("format", ["label-studio", "doccano"])
def test_workers_stay_apart_through_another_tools_format(crowd, format):
    other = Team("wren")
    other.load(crowd.download(format=format, include="raw"), "export")
    done, open = other.export("raw")
    assert (done["id"], done["answers"]) == ("done", [answer("problem")])
    assert {each["worker"]: quoted(each) for each in open["annotations"]} == {
        "w1": {"result": ["Lark is fast"]},
        "w2": {"result": ["it is small"]},
    }


def test_our_csv_is_refused_rather_than_imported_without_its_answers(crowd):
    job_id = crowd.upload(crowd.download(format="csv", include="raw"), "export.csv")
    run_job(job_id)
    assert "Import the JSONL export instead" in crowd.job(job_id)["error"]


def test_doccano_says_which_spans_its_page_will_shift():
    text = "Wren 🙂 and Lark."
    record = {"id": "p", "abstract": text, "answers": [answer("model", "Wren", "Lark", text=text)]}
    content, losses = written("doccano", [record])
    assert json.loads(content)["label"] == [[0, 4, "model"], [11, 15, "model"]]
    assert content.isascii()
    [note] = losses.notes()
    assert note.endswith("1. The first: 'Lark' in p.")


def test_the_labelling_config_has_every_control_and_label_that_the_export_uses(team, command):
    answers = [
        answer("model", "Lark"),
        answer("problem"),
        answer("result") | {"status": "nonsensical"},
    ]
    annotation = {"worker": "w1", "not_proposed": ["dataset"], "answers": answers}
    team.load([{"abstract": TEXT, "annotations": [annotation]}])
    config = team.manager.page("label-studio-config/")
    assert config == team.manager.get("label-studio-config/").text
    assert config == command("lsconfig", "--project", "lark")
    view = ElementTree.fromstring(config)
    [task] = json.loads(team.download(format="label-studio", include="raw"))
    assert task["data"][view.find("Text").get("value").removeprefix("$")] == TEXT
    results = task["annotations"][0]["result"]
    assert len(results) == 6
    for result in results:
        control = view.find(f"*[@name='{result['from_name']}']")
        assert (control.tag.lower(), control.get("toName")) == (result["type"], result["to_name"])
        assert set(result["value"].get(result["type"], ())) <= {o.get("value") for o in control}
