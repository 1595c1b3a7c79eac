"""Reads TEI as GROBID writes it."""

import re
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from crawler.fulltext.limits import MAX_TEI_BYTES, MAX_TEI_NESTING
from crawler.identifiers import parse_arxiv_id
from crawler.outline import Outline, Section
from crawler.records import UnreadablePaper

_SET_APART = frozenset(("s", "p", "lb", "item", "forename", "surname"))
_NO_RUNNING_TEXT = frozenset(("note", "figure", "table"))
_SOURCE = "teiHeader/fileDesc/sourceDesc/biblStruct"


def read_outline(data: bytes) -> Outline:
    root = _parse(data)
    main = [section for body in root.iterfind("text/body") for section in _sections(body)]
    appendices: list[Section] = []
    for part in root.iterfind("text/back/div"):
        if (kind := part.get("type", "")) in ("annex", "appendix"):
            appendices += _sections(part)
        elif kind != "references":
            main += [Section(s.heading or kind.capitalize(), s.paragraphs) for s in _sections(part)]
    abstract = _texts(root.iterfind("teiHeader/profileDesc/abstract"))
    floats = {(each.get("type"), _number(each)) for each in root.iterfind("text/body//figure")}
    return Outline(
        title=next(iter(_texts(root.iterfind("teiHeader/fileDesc/titleStmt/title"))), ""),
        authors=_texts(root.iterfind(f"{_SOURCE}/analytic/author/persName")),
        abstract=" ".join(abstract),
        main=main,
        references=[_reference(entry) for entry in root.iterfind("text/back//listBibl/*")],
        appendices=appendices,
        figures=sum(kind != "table" for kind, number in floats if number),
        tables=sum(kind == "table" for kind, number in floats if number),
        formulas=len(root.findall("text/body//div/formula")),
        arxiv_id=parse_arxiv_id(root.findtext(f"{_SOURCE}/idno[@type='arXiv']", "").split("[")[0]),
    )


def _parse(data: bytes) -> Element:
    """The root, with no namespace in any tag."""
    if len(data) > MAX_TEI_BYTES:
        raise UnreadablePaper(f"The TEI file is larger than {MAX_TEI_BYTES >> 20} MB.")
    try:
        root = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise UnreadablePaper("The TEI file declares XML entities. Remove its DOCTYPE.") from None
    except (ParseError, ValueError, LookupError) as error:  # The last two are of its encoding.
        raise UnreadablePaper(f"The TEI file is not valid XML: {error!s:.100}.") from None
    level = [root]
    for _ in range(MAX_TEI_NESTING):
        for element in level:
            element.tag = element.tag.rpartition("}")[2]
        level = [child for element in level for child in element]
    if level:
        raise UnreadablePaper(f"The TEI file is nested more than {MAX_TEI_NESTING} deep.")
    if root.tag != "TEI":
        raise UnreadablePaper("The file is a TEI corpus. Save each paper as a file of its own.")
    return root


def _sections(division: Element) -> Iterator[Section]:
    head = division.find("head")
    heading = "" if head is None else f"{head.get('n', '')} {_text(head)}".strip()
    paragraphs = _texts(child for child in division if child.tag in ("p", "list"))
    if heading or paragraphs:
        yield Section(heading, paragraphs)
    for inner in division.iterfind("div"):
        yield from _sections(inner)


def _number(figure: Element) -> str:
    """GROBID also makes figures of stray text, and several of one figure's parts."""
    label = figure.findtext("label") or figure.findtext("head") or figure.get("n", "")
    found = re.search(r"\d+|\b[IVX]+\b", label)
    return found[0] if found else ""


def _reference(entry: Element) -> str:
    if raw := _texts(entry.iterfind("note[@type='raw_reference']")):
        return raw[0]
    authors = ", ".join(_texts(entry.iterfind("*/author/persName")))
    years = [date.get("when", "")[:4] for date in entry.iterfind("monogr/imprint/date")]
    parts = [authors, *_texts(entry.iterfind("*/title")), *years]
    return ". ".join(filter(None, parts)) or _text(entry)


def _texts(elements: Iterable[Element]) -> list[str]:
    return list(filter(None, map(_text, elements)))


def _text(element: Element) -> str:
    return " ".join("".join(_pieces(element)).split())


def _pieces(element: Element) -> Iterator[str]:
    yield element.text or ""
    for child in element:
        if child.tag not in _NO_RUNNING_TEXT and child.get("type") != "foot":
            space = " " * (child.tag in _SET_APART or child.tag == "head")
            yield from (space, *_pieces(child), space)
        yield child.tail or ""
