"""DOIs and arXiv ids in one spelling each, so that a paper from two sources is seen to be one."""

import re
from urllib.parse import unquote

_DOI = re.compile(
    r"(?:doi:?\s*)?(?P<resolver>(?:https?://)?(?:dx\.|www\.)?doi\.org/"
    r"|https?://[^/\s]+/doi/(?:abs/|full/|pdf/)?)?"
    r"(?P<doi>10\.[0-9]{4,9}(?:\.[0-9]+)*(?:/|%2f)\S+)"
)
_ARXIV_ID = re.compile(
    r"(?:(?:oai:)?arxiv(?:\.org)?[:\s]\s*"
    r"|(?:https?://)?(?:www\.|export\.)?arxiv\.org/(?:abs|pdf|html)/"
    r"|(?:doi:\s*|(?:https?://)?(?:dx\.)?doi\.org/)?10\.48550/arxiv\.)?"
    r"(?:(?P<month>[0-9]{2}(?:0[1-9]|1[0-2]))\.(?P<number>[0-9]{4,5})"
    r"|(?P<archive>[a-z-]+)(?:\.[a-z-]+)?/(?P<old_number>[09][0-9](?:0[1-9]|1[0-2])[0-9]{3}))"
    r"(?:v[0-9]+)?(?:\.pdf)?/?(?:[?#]\S*|\s+\[[^\]]*\])?"
)
# The list is closed: arXiv stopped giving out such ids in 2007.
_OLD_ARCHIVES = re.compile(
    "acc-phys|adap-org|alg-geom|ao-sci|astro-ph|atom-ph|bayes-an|chao-dyn|chem-ph|cmp-lg|comp-gas|"
    "cond-mat|cs|dg-ga|funct-an|gr-qc|hep-ex|hep-lat|hep-ph|hep-th|math|math-ph|mtrl-th|nlin|"
    "nucl-ex|nucl-th|patt-sol|physics|plasm-ph|q-alg|q-bio|quant-ph|solv-int|supr-con"
)


def parse_doi(text: str) -> str:
    """`https://doi.org/10.1109/MCSE.2013.95` gives `10.1109/mcse.2013.95`; no DOI gives ""."""
    match = _DOI.fullmatch(text.strip().lower())
    if not match:
        return ""
    doi = match["doi"]
    if match["resolver"]:
        doi = unquote(re.split("[?#]", doi)[0]).lower()
    return doi if doi.isprintable() and " " not in doi and doi.partition("/")[2] else ""


def parse_arxiv_id(text: str) -> str:
    """An id, an arXiv address or an arXiv DOI gives the id without its version; the rest, ""."""
    match = _ARXIV_ID.fullmatch(text.strip().lower())
    if not match:
        return ""
    month, number, archive, old_number = match.groups()
    if archive:
        return f"{archive}/{old_number}" if _OLD_ARCHIVES.fullmatch(archive) else ""
    # An id that lost its last zero in a spreadsheet has the wrong length for its month.
    digits = 5 if month >= "1501" else 4
    return f"{month}.{number}" if month >= "0704" and len(number) == digits else ""
