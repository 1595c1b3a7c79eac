"""Lays a forecast's weights over the text, for a page."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from modeling.acceptance.base import Document, Forecast

# How many times an even share each shade takes. Attention that is spread evenly shades nothing.
SHADES = (1.1, 1.5, 2.5)
PARAGRAPHS_QUOTED = 3


class Passage(NamedTuple):
    text: str
    weight: float
    shade: int
    heading: str


class Part(NamedTuple):
    heading: str
    weight: float
    passages: list[Passage]


def attention_context(score: dict[str, Any], paper: dict[str, Any]) -> dict[str, Any] | None:
    """None if there is no score, or its model has no attention."""
    if not (score.get("sentences") or score.get("paragraphs")):
        return None
    forecast, document = Forecast.from_json(score), Document.from_json(paper)
    sentences = [
        Passage(document.abstract[start:end], weight, _shade(weight, len(forecast.sentences)), "")
        for start, end, weight in forecast.sentences
    ]
    by_section: dict[int, list[Passage]] = {}
    for section, paragraph, weight in forecast.paragraphs:
        heading, texts = document.sections[section]
        shade = _shade(weight, len(forecast.paragraphs))
        by_section.setdefault(section, []).append(Passage(texts[paragraph], weight, shade, heading))
    sections = [Part(own[0].heading, _total(own), own) for own in by_section.values()]
    shaded = (passage for part in sections for passage in part.passages if passage.shade)
    return {
        "sentences": sentences,
        "marks": [
            {"start": place.start, "end": place.end, "kind": f"shade-{sentence.shade}"}
            for place, sentence in zip(forecast.sentences, sentences, strict=True)
            if sentence.shade
        ],
        "sections": sections,
        "heaviest": max((part.weight for part in sections), default=0),
        "quoted": sorted(shaded, key=lambda passage: -passage.weight)[:PARAGRAPHS_QUOTED],
    }


def _shade(weight: float, among: int) -> int:
    return sum(weight * among >= times for times in SHADES)


def _total(passages: Iterable[Passage]) -> float:
    return sum(passage.weight for passage in passages)
