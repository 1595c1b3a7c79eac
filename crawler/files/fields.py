"""One record's fields, from any format, as a checked PaperRecord."""

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from crawler.decisions import parse_decision
from crawler.files import limits, paperqa
from crawler.files.values import BadRecord, show, wrong_type
from crawler.identifiers import parse_arxiv_id, parse_doi
from crawler.records import LABEL_FIELDS, PaperRecord

FIELDS = frozenset(
    ("id", "title", "abstract", "doi", "arxiv_id", "authors", "venue", "year")
    + ("decision", "decision_raw", *LABEL_FIELDS)
)
# These stay in `details`, and also fill in an identifier or a year that is not given.
_URL_FIELDS = ("url", "link", "pdf_url")
_KNOWN = FIELDS | {*_URL_FIELDS, "date", "sections", "counts"}

_PLACEHOLDER = re.compile(
    r"|n ?a|nan|nil|null|none|undefined|unknown|tb[acd]|to ?do|x+|empty|blank|placeholder"
    r"|to be (?:added|announced|determined|confirmed|written)|coming soon"
    r"|(?:this (?:article|paper) (?:has no|does not have an)|no|without) (?:abstract|author names?)"
    r"(?: is| was)?(?: available| provided| found| given)?(?: for this \w+)?"
    r"|abstract(?: goes)? here|abstract"
    r"|(?:(?:an )?abstract (?:is )?)?(?:not (?:available|applicable|provided|found)"
    r"|unavailable|missing)(?: for this \w+)?"
)
_WORD = re.compile(r"[^\W\d_]+")
_YEAR = re.compile(r"(?<![0-9])([12])[, '\u00a0\u202f]?([0-9]{3})(?![0-9])")
_ISO_YEAR = re.compile(r"([12][0-9]{3})-[0-9]{2}-")


def build_paper(source: dict[str, Any], line: int, entry: int = 0) -> PaperRecord:
    """Raises BadRecord. The values must be storable already: see `values.parse_json`."""
    fields = source if source.keys() <= _KNOWN else respell(source)
    if "qas" in fields and "answers" not in fields and "annotations" not in fields:
        fields = paperqa.with_answers(fields)
    paper = PaperRecord(
        line=line,
        entry=entry,
        abstract=_abstract(fields),
        id=_short("id", _text(fields, "id").strip()),
        title=_text(fields, "title"),
        authors=_authors(fields.get("authors")),
        venue=_text(fields, "venue"),
        year=_year(fields),
        details={name: value for name, value in fields.items() if name not in FIELDS},
        labels={name: fields[name] for name in LABEL_FIELDS if name in fields},
    )
    _set_identifiers(paper, fields)
    if "decision" in fields or "decision_raw" in fields:
        _set_decision(paper, fields)
    return paper


def plain_name(name: str) -> str:
    """`arXiv ID`, `arxivId` and `arxiv_id` are all `arxivid`."""
    return "".join(filter(str.isalnum, name.lower()))


_SPELLINGS = {plain_name(name): name for name in _KNOWN}


@lru_cache(maxsize=1024)
def _our_spelling(name: str) -> str:
    # A leading mark sets a field apart, as with a database's own `_id` or JSON-LD's `@id`.
    return name if name.startswith(("_", "@")) else _SPELLINGS.get(plain_name(name), name)


def respell(source: dict[str, Any]) -> dict[str, Any]:
    """Give the fields that we know our own spelling, unless another field already has it."""
    fields: dict[str, Any] = {}
    for name, value in source.items():
        ours = _our_spelling(name)
        fields[name if ours in source or ours in fields else ours] = value
    return fields


def is_placeholder(text: str) -> bool:
    """Whether a text only stands for a missing value. One with no letters at all does."""
    if len(text) > 100 and len(text.strip()) > 100:
        return not _WORD.search(text)
    return bool(_PLACEHOLDER.fullmatch(" ".join(_WORD.findall(text.lower()))))


def _abstract(fields: dict[str, Any]) -> str:
    if "abstract" not in fields:
        raise BadRecord(f'There is no "abstract" field, only {show(list(fields))}.')
    abstract = fields["abstract"]
    if abstract is None or abstract == "":
        raise BadRecord("The abstract is empty.")
    if not isinstance(abstract, str):
        raise wrong_type("abstract", "text", abstract)
    if len(abstract) > limits.MAX_ABSTRACT_CHARS:
        raise BadRecord(
            f"The abstract has {len(abstract):,} characters; "
            f"the limit is {limits.MAX_ABSTRACT_CHARS:,}."
        )
    if is_placeholder(abstract):
        raise BadRecord(f"There is no abstract, only {show(abstract)}.")
    return abstract


def _text(fields: dict[str, Any], name: str) -> str:
    value = fields.get(name)
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if name == "id" and type(value) is int:
        return str(value)
    raise wrong_type(name, "text", value)


def _short(name: str, value: str) -> str:
    if len(value) > limits.MAX_ID_CHARS:
        raise wrong_type(name, f"at most {limits.MAX_ID_CHARS} characters long", value)
    return value


def _authors(value: object) -> list[str]:
    if value is None:
        return []
    if isinstance(value, str):
        return _split_names(value)
    if isinstance(value, list):
        names: list[Any] = [each.get("name") if isinstance(each, dict) else each for each in value]
        if set(map(type, names)) <= {str}:
            return names
    raise wrong_type("authors", "a list of names", value)


def _split_names(text: str) -> list[str]:
    text = " ".join(text.split())
    if is_placeholder(text):
        return []
    if text.startswith(("['", '["')):  # A list, as pandas writes it into a cell.
        return [name for _, name in re.findall(r"""(['"])(.*?)\1""", text)]
    if ";" in text or "|" in text:
        names = re.split("[;|]", text)
    else:
        names = re.split(r",? (?:and|&) |,", text)
        if not all(" " in name.strip() for name in names):  # The commas are in "Kan, Kelvin".
            names = re.split(r",? (?:and|&) ", text)
    return [name.strip() for name in names if name.strip()]


def _year(fields: dict[str, Any]) -> int | None:
    value = fields.get("year")
    if value is None or (isinstance(value, str) and _is_blank(value)):
        date = fields.get("date")
        year = _year_in(date) if isinstance(date, str) else None
        return year if year in limits.YEARS else None
    year = _year_in(value) if isinstance(value, str) else value
    if not isinstance(year, int | float) or year not in limits.YEARS:
        raise wrong_type("year", f"a year from {limits.YEARS[0]} to {limits.YEARS[-1]}", value)
    return int(year)


def _year_in(text: str) -> int | None:
    """The year in `2022`, `2022.0`, `2,022` or a date. Two different years are none."""
    if iso := _ISO_YEAR.match(text):
        return int(iso[1])
    years = set(_YEAR.findall(text))
    return int("".join(years.pop())) if len(years) == 1 else None


def _is_blank(text: str) -> bool:
    return not any(map(str.isdigit, text)) and (
        is_placeholder(text) or plain_name(text) in ("nd", "inpress", "forthcoming")
    )


def _set_identifiers(paper: PaperRecord, fields: dict[str, Any]) -> None:
    clues = [paper.id]
    for name in _URL_FIELDS:
        if isinstance(fields.get(name), str):
            clues.insert(0, fields[name])
    paper.doi = _short("doi", _identifier(paper, fields, "doi", parse_doi, clues))
    clues.append(paper.doi)
    paper.arxiv_id = _identifier(paper, fields, "arxiv_id", parse_arxiv_id, clues)


def _identifier(
    paper: PaperRecord,
    fields: dict[str, Any],
    name: str,
    parse: Callable[[str], str],
    clues: list[str],
) -> str:
    if given := _text(fields, name):
        if found := parse(given):
            return found
        if not _is_blank(given):  # A mistyped identifier should not cost the paper.
            paper.details.setdefault(f"{name}_raw", given)
    for clue in clues:
        if found := parse(clue):
            return found
    return ""


def _set_decision(paper: PaperRecord, fields: dict[str, Any]) -> None:
    given, raw = _text(fields, "decision").strip(), _text(fields, "decision_raw")
    if _is_blank(given):
        given = ""
    paper.decision = parse_decision(given or raw)
    paper.decision_raw = raw or ("" if given == paper.decision else given)
