"""Shared by the readers of other annotation tools' exports."""

from typing import Any
from unicodedata import normalize

from crawler.files.fields import build_paper, respell
from crawler.files.limits import MAX_LABEL_CHARS
from crawler.files.values import wrong_type
from crawler.markup import Choice, Mark, Markup
from crawler.records import LABEL_FIELDS, PaperRecord

# Where our own exports name a worker, since neither tool takes a name that has no account.
WORKER = "annotated_by"
# Their lists of ticks, and of questions that were answered without a span.
OUR_GROUPS = ("proposes", "not_proposed", "no_answer", "nonsensical")


def build_marked_paper(
    fields: dict[str, Any], text: object, markup: Markup, line: int, entry: int
) -> PaperRecord:
    """The text is kept to the character, white space included, because offsets count it."""
    kept = {name: value for name, value in respell(fields).items() if name not in LABEL_FIELDS}
    paper = build_paper(kept | {"abstract": text}, line, entry)
    paper.markup = markup
    return paper


def mark(label: object, start: Any, end: Any) -> Mark:
    is_whole = all(type(each) in (int, float) and each == int(each) for each in (start, end))
    if is_whole and 0 <= start < end:
        return Mark(name(label), int(start), int(end))
    fault = f"A span needs whole numbers from 0, its start before its end; got {start!r:.20}"
    return Mark(name(label), 0, 0, fault=f"{fault} and {end!r:.20}.")


def choices(group: object, values: object) -> list[Choice]:
    return [Choice(name(group), name(value)) for value in as_list("choices", values)]


def name(label: object) -> str:
    words = " ".join(normalize("NFC", str(label)).split())
    if type(label) not in (str, int) or not 0 < len(words) <= MAX_LABEL_CHARS:
        raise wrong_type("label", f"1 to {MAX_LABEL_CHARS} characters of text", label)
    return words


def as_list(field: str, value: object, of: type = object) -> list[Any]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(each, of) for each in value):
        raise wrong_type(field, "a list of objects" if of is dict else "a list", value)
    return value
