"""Lays a forecast's weights over the text, for a page."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from modeling.acceptance.base import Document, Forecast

# How many times an even share each shade takes.
SHADES = (1.1, 1.5, 2.5)
SENTENCES_SHADED = 2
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
    of_sentences = _shades([place.weight for place in forecast.sentences], SENTENCES_SHADED)
    sentences = [
        Passage(document.abstract[start:end], weight, shade, "")
        for (start, end, weight), shade in zip(forecast.sentences, of_sentences, strict=True)
    ]
    of_paragraphs = _shades([place.weight for place in forecast.paragraphs], PARAGRAPHS_QUOTED)
    by_section: dict[int, list[Passage]] = {}
    for (section, paragraph, weight), shade in zip(forecast.paragraphs, of_paragraphs, strict=True):
        heading, texts = document.sections[section]
        by_section.setdefault(section, []).append(Passage(texts[paragraph], weight, shade, heading))
    sections = [Part(own[0].heading, _total(own), own) for own in by_section.values()]
    paragraphs = [passage for part in sections for passage in part.passages]
    shaded = (passage for passage in paragraphs if passage.shade)
    return {
        "sentences": sentences,
        "marks": [
            {"start": place.start, "end": place.end, "kind": f"shade-{sentence.shade}"}
            for place, sentence in zip(forecast.sentences, sentences, strict=True)
            if sentence.shade
        ],
        "sections": sections,
        "abstract_is_even": _is_even(sentences),
        "body_is_even": _is_even(paragraphs),
        "heaviest": max((part.weight for part in sections), default=0),
        "quoted": sorted(shaded, key=lambda passage: -passage.weight)[:PARAGRAPHS_QUOTED],
    }


def _shades(weights: list[float], heaviest: int) -> list[int]:
    """The `heaviest` few get at least the faintest shade, if they have more than an even share."""
    times_even = [round(weight * len(weights), 2) for weight in weights]
    among_heaviest = min(sorted(times_even)[-heaviest:], default=0)
    return [
        sum(times >= least for least in SHADES) or int(times >= among_heaviest and times > 1)
        for times in times_even
    ]


def _is_even(passages: list[Passage]) -> bool:
    return bool(passages) and all(each.weight * len(passages) < SHADES[0] for each in passages)


def _total(passages: Iterable[Passage]) -> float:
    return sum(passage.weight for passage in passages)
