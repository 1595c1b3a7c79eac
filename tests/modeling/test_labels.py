import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from modeling.consensus import vote_on_ticks
from modeling.crowd.merger import Merger
from modeling.errors import InvalidInput
from modeling.flags import flag_answer
from modeling.imported import parse_contributions
from modeling.labels import Answer, Labels, Status
from modeling.merging import absorb
from modeling.parsing import parse_labels
from modeling.questionnaire import paperqa_questionnaire
from modeling.resolution import resolve
from modeling.text import Span
from tests.samples import TEXT, answer

QUESTIONS = paperqa_questionnaire()
NO_ANSWER = Answer(Status.NO_ANSWER)
seeded = settings(derandomize=True, max_examples=150, deadline=None, database=None)


def marked(*quotes):
    starts = [TEXT.index(quote) for quote in quotes]
    spans = (Span(start, start + len(q)) for start, q in zip(starts, quotes, strict=True))
    return Answer(Status.ANSWERED, tuple(spans))


@seeded
@given(st.text("ab \r\n🤗𝒩\u00a0", max_size=12), st.integers(-1, 13), st.integers(-1, 13))
def test_a_span_is_refused_or_quotes_its_slice_without_white_space(text, start, end):
    data = {"answers": [{"question": "result", "spans": [{"start": start, "end": end}]}]}
    if not (0 <= start < end <= len(text) and text[start:end].strip()):
        with pytest.raises(InvalidInput):
            parse_labels(data, text, QUESTIONS)
        return
    labels = parse_labels(data, text, QUESTIONS)
    assert labels.answers["result"].spans[0].of(text) == text[start:end].strip()
    assert parse_labels(json.loads(json.dumps(labels.to_json(text))), text, QUESTIONS) == labels


NAMES = st.sampled_from(
    [
        "answers",
        "annotations",
        "proposes",
        "provenance",
        "verdicts",
        "verdict",
        "correction",
        "question",
        "spans",
        "status",
        "start",
        "end",
        "worker",
        "sources",
        "validated",
        "result",
        "model",
        "accepted",
        "corrected",
        "no_answer",
    ]
)
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers(-2, 9) | NAMES,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=4),
)


@seeded
@given(st.dictionaries(NAMES, JUNK, max_size=4))
def test_junk_is_refused_with_a_message_or_resolves(data):
    try:
        contributions = parse_contributions(data, TEXT, QUESTIONS)
    except InvalidInput as error:
        message = str(error)
    else:
        message = json.dumps(resolve(contributions, TEXT, QUESTIONS).to_json(TEXT))
    assert message.endswith((".", "}"))


QUOTES = st.lists(st.sampled_from(["Parsers fail", "fail on", "Lark", "is fast"]), max_size=2)
ANSWERS = st.lists(
    st.builds(lambda k, q: answer(k, *q), st.sampled_from(["result", "model"]), QUOTES)
)
WORKERS = st.fixed_dictionaries({"worker": st.sampled_from("abc"), "answers": ANSWERS})
RECORDS = st.fixed_dictionaries({"answers": ANSWERS, "annotations": st.lists(WORKERS, max_size=3)})


@seeded
@given(st.lists(st.tuples(RECORDS, st.booleans()), max_size=3))
def test_merging_loses_no_span_validates_no_other_and_is_harmless_to_repeat(imports):
    def merge_all(known):
        for record, validated in imports:
            incoming = parse_contributions(record, TEXT, QUESTIONS)
            for contribution in incoming if validated else ():
                contribution.accept_unreviewed()
            absorb(known, incoming)
        return [contribution.to_json(TEXT) for contribution in known]

    def spans(labels):
        answers = (a for each in labels for a in each.get("answers", ()))
        return {(a["question"], s["text"]) for a in answers for s in a["spans"]}

    def given_spans(only_validated):
        records = [record for record, validated in imports if validated or not only_validated]
        return spans(each for record in records for each in (record, *record["annotations"]))

    known = []
    stored = merge_all(known)
    assert spans(stored) == given_spans(False)
    validated = resolve(known, TEXT, QUESTIONS).validated_only(QUESTIONS)
    assert spans([validated.to_json(TEXT)]) <= given_spans(True)
    assert merge_all(known) == stored


@pytest.mark.parametrize(
    ("answers", "winner"),
    [
        ([marked("Parsers fail on"), marked("fail on long"), marked("tables")], marked("fail on")),
        (
            [marked("Parsers", "Lark"), marked("Lark", "fast"), marked("fast")],
            marked("Lark", "fast"),
        ),
        ([marked("Lark"), NO_ANSWER, Answer(Status.NONSENSICAL)], NO_ANSWER),
        ([NO_ANSWER, marked("Lark")], marked("Lark")),
        ([marked("Parsers fail", "fail on"), marked("Lark"), marked("Lark, a")], marked("Lark")),
        ([marked("Parsers"), marked("Lark"), marked("Lark, a"), marked("fast")], marked("Lark")),
    ],
)
def test_among_unknown_workers_what_most_marked_is_kept(answers, winner):
    by_worker = {f"w{number}": answer for number, answer in enumerate(answers)}
    assert Merger().merge(by_worker, TEXT, QUESTIONS.by_key["result"]).answer == winner


def test_an_unknown_tick_does_not_vote():
    ballots = [{"model": True, "dataset": True}, {"dataset": False}, {"dataset": False}]
    assert vote_on_ticks(ballots) == {"model": True, "dataset": False}


@pytest.mark.parametrize(
    ("given_answer", "other", "flags"),
    [
        (marked("Lark, a model"), marked("a model with"), []),
        (marked("Lark"), marked("Lark"), ["Very short"]),
        (marked("ark, a model"), marked("Lark"), ["Cuts a word"]),
        (marked("Lark, a model"), marked("long tables"), ["Nobody else agrees"]),
        (NO_ANSWER, NO_ANSWER, ["Ticked but not marked"]),
    ],
)
def test_suspect_answers_are_flagged(given_answer, other, flags):
    mine, theirs = Labels(answers={"model": given_answer}), Labels(answers={"model": other})
    assert flag_answer(QUESTIONS.by_key["model"], mine, [theirs], TEXT) == flags
