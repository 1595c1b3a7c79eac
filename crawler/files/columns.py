"""What the columns of a table mean, under our names and those of Zotero, Scopus and IEEE."""

from typing import Any

from crawler.files.fields import plain_name
from crawler.files.values import BadRecord, check_text, parse_json
from crawler.records import LABEL_FIELDS

# A field's own name comes first, then these in order. No other column is read: an export holds
# private notes, paths and e-mail addresses, and what is imported ends up in published datasets.
ALIASES: dict[str, tuple[str, ...]] = {
    "abstract": ("abstract note", "abstract text", "paper abstract", "abstracts", "summary"),
    "id": ("paper id",),
    "title": ("document title", "article title", "paper title"),
    "authors": ("author", "author(s)", "author names"),
    "year": ("publication year", "pub year"),
    "venue": ("publication title", "source title", "journal", "conference", "conference name"),
    "doi": ("doi link",),
    "arxiv_id": ("arxiv", "eprint"),
    "decision": (),
    "decision_raw": (),
    "url": ("link",),
    "pdf_url": ("pdf link",),
    "date": ("publication date",),
    "keywords": ("author keywords",),
    "categories": (),
    "sections": (),
    "counts": (),
    **dict.fromkeys(LABEL_FIELDS, ()),
}
_HOLD_JSON = (*LABEL_FIELDS, "sections", "counts")


def find_columns(header: list[str]) -> dict[str, int]:
    """The position of each field that the header has."""
    names = [plain_name(cell) for cell in header]
    columns = {}
    for field, aliases in ALIASES.items():
        if name := next((n for n in map(plain_name, (field, *aliases)) if n in names), None):
            columns[field] = names.index(name)
    return columns


def row_to_fields(row: list[str], columns: dict[str, int]) -> dict[str, Any]:
    fields: dict[str, Any] = {"abstract": ""}
    for field, position in columns.items():
        if position < len(row) and (cell := row[position].strip()):
            check_text(cell, f'The column "{field}"')
            is_json = field in _HOLD_JSON or (field == "authors" and cell.startswith('["'))
            fields[field] = _parse_cell(field, cell) if is_json else cell
    if fields["abstract"] and (fields.get("answers") or fields.get("annotations")):
        fields["abstract"] = row[columns["abstract"]]  # Offsets count its outer white space.
    if not str(fields.get("url", "http")).startswith(("http", "www.", "arxiv.org", "doi.org")):
        del fields["url"]  # A link to a file on the owner's computer.
    return fields


def _parse_cell(field: str, cell: str) -> Any:
    try:
        return parse_json(cell)
    except BadRecord as error:
        if field == "authors":
            return cell
        raise BadRecord(f'The column "{field}" must hold JSON. {error}') from error
