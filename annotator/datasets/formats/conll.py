"""CoNLL with a column of IOB2 tags for each question, since answers to two may overlap."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from annotator.datasets.formats.flat import EMPTY_SHEET, Sheet, decision_of, sheets
from annotator.datasets.formats.losses import Loss, Losses
from annotator.datasets.selection import Include
from modeling.questionnaire import Questionnaire
from modeling.text import Span, split_sentences, tokenize, tokens_within

UNKNOWN = "_"  # As opposed to O, which says that a person looked and marked nothing there.


def write(
    records: Iterable[dict[str, Any]],
    questionnaire: Questionnaire,
    include: Include,
    losses: Losses,
) -> Iterator[bytes]:
    keys = list(questionnaire.by_key)
    yield _comment("columns", ["token", "start", "end", *keys]).encode()
    for record in records:
        text = record["abstract"]
        tokens = tokenize(text)
        starts = {sentence.start for sentence in split_sentences(text, tokens)[1:]}
        for sheet in sheets(record, include) or [EMPTY_SHEET]:
            columns = {key: [UNKNOWN] * len(tokens) for key in keys}
            for answer in sheet.answers:
                columns[answer["question"]] = _tags(answer, record, tokens, losses)
            lines = list(_comments(record, sheet))
            for position, (token, *tags) in enumerate(zip(tokens, *columns.values(), strict=True)):
                # Readers take sentences one by one, so a break would cut a span in two.
                if position in starts and not any(tag.startswith("I-") for tag in tags):
                    lines.append("\n")
                lines.append("\t".join((token.of(text), *map(str, token), *tags)) + "\n")
            yield "".join((*lines, "\n")).encode()


def _tags(
    answer: dict[str, Any], record: dict[str, Any], tokens: list[Span], losses: Losses
) -> list[str]:
    tags, name = ["O"] * len(tokens), answer["question"].replace(" ", "_")
    tagged_until = 0
    for span in sorted(Span(each["start"], each["end"]) for each in answer["spans"]):
        covered, quote = tokens_within(span, tokens), span.of(record["abstract"])
        if span != (tokens[covered[0]].start, tokens[covered[-1]].end):
            losses.add(Loss.WIDENED, record["id"], quote)
        if covered.start < tagged_until:
            losses.add(Loss.JOINED, record["id"], quote)
        for position in range(max(covered.start, tagged_until), covered.stop):
            tags[position] = f"{'B' if position == covered.start else 'I'}-{name}"
        tagged_until = max(tagged_until, covered.stop)
    return tags


def _comments(record: dict[str, Any], sheet: Sheet) -> Iterator[str]:
    facts = {
        "id": record["id"],
        **decision_of(record),
        "worker": sheet.worker,
        "set_aside": sheet.set_aside,
        **sheet.ticks,
        **sheet.without_span(),
        "standing": sheet.standing,
    }
    return (_comment(name, value) for name, value in facts.items() if value)


def _comment(name: str, value: object) -> str:
    return f"# {name} = {json.dumps(value)}\n"
