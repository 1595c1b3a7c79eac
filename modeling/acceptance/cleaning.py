"""Cuts a paper down to the sentences that any version of it has. Models read nothing else."""

import re
import unicodedata
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, islice
from typing import NamedTuple

import sentencex  # type: ignore[import-untyped]

from modeling.acceptance import giveaways
from modeling.acceptance.base import Document, Section
from modeling.text import Span

MAX_ABSTRACT_SENTENCES, MAX_BODY_SENTENCES = 60, 600
MAX_PARAGRAPH_SENTENCES = 16  # A longer paragraph is read as several.
MAX_CHARACTERS = 100_000  # Of one stored paragraph or abstract.
FEWEST_BODY_SENTENCES = 10  # Less is what remains of a title page or a failed parse.

_HEADING = re.compile(
    r"[\W_]*(?:(?P<number>\d\d?)(?P<sub>(?:\.\d+)*)\b|(?P<roman>[IVX]+)\.?\s"
    r"|(?P<letter>[A-Z])(?:\.\d+)*[.:]?\s)?[\W_]*(?P<name>.*)",
    re.DOTALL,
)
_CLOSING = re.compile(r"conclu|discussion|future|limitation|related|outlook|summary")
_ASIDE = re.compile(r"\\footnote\{(?:[^{}]|\{[^{}]*\}){0,400}\}|\([^()]{1,400}\)|\[[^][]{1,400}\]")
_CLAUSE_BREAK = re.compile(
    r";\s|,\s(?=(?:and|with)\s(?:we|our|the|all|source|code)\b)|(?<=[a-z]{2})[.!?]\s"
    rf"|(?<!\.)\.?\s?\b(?={giveaways.OPENER})"
)
# Markup differs between versions and readers, and a late year in a citation betrays a late version.
_NOISE = re.compile(r"\\[a-zA-Z]*|[*_#|${}\x00-\x08]|,? ?\(?\b(?:19|20)\d\d[a-z]?\b")
# Some readers of PDFs keep captions, and others do not.
_CAPTION = re.compile(r"[*_]*(Figure|Fig\.|Table) \d+[*_]*[:.]\D")
_PLAIN_WORD = re.compile(r"(?<!\S)[a-z][a-z-]+[,.:;]?(?!\S)")


class Paragraph(NamedTuple):
    place: tuple[int, int]  # Indexes into the stored sections, and into that one's paragraphs.
    sentences: list[str]


class Cleaned(NamedTuple):
    title: str
    abstract: list[str]
    spans: list[Span]  # Where each of those sentences is in the stored abstract.
    body: list[Paragraph]
    counts: Mapping[str, int]
    year: int | None

    @property
    def body_sentences(self) -> list[str]:
        return [sentence for paragraph in self.body for sentence in paragraph.sentences]

    @property
    def sentences(self) -> list[str]:
        return [self.title, *self.abstract, *self.body_sentences]

    @property
    def length(self) -> int:
        return sum(len(sentence.split()) for sentence in self.sentences)


def clean(document: Document) -> Cleaned:
    abstract = list(islice(_sentences(document.abstract), MAX_ABSTRACT_SENTENCES))
    return Cleaned(
        _plain(giveaways.ADDRESS.sub("", _masked(document.title[:MAX_CHARACTERS]))),
        [sentence for _, sentence in abstract],
        [span for span, _ in abstract],
        _body(document.sections),
        document.counts,
        document.year,
    )


def _body(sections: Sequence[Section]) -> list[Paragraph]:
    body, room = [], MAX_BODY_SENTENCES
    for place, text in _main_paragraphs(sections):
        sentences = [sentence for _, sentence in _sentences(text) if _is_prose(sentence)][:room]
        for start in range(0, len(sentences), MAX_PARAGRAPH_SENTENCES):
            body.append(Paragraph(place, sentences[start : start + MAX_PARAGRAPH_SENTENCES]))
        room -= len(sentences)
        if not room:
            break
    return body if MAX_BODY_SENTENCES - room >= FEWEST_BODY_SENTENCES else []


def _main_paragraphs(sections: Sequence[Section]) -> Iterator[tuple[tuple[int, int], str]]:
    for number in _main_sections(sections):
        for index, text in enumerate(sections[number].paragraphs):
            if _opens_end_matter(text):
                break
            if not _CAPTION.match(text):
                yield (number, index), text


def _opens_end_matter(paragraph: str) -> bool:
    """A heading that the reader of the PDF took for a paragraph."""
    if len(paragraph) > 40:
        return False
    name = _heading(paragraph)["name"].strip("*_ ").lower()
    return name in ("references", "bibliography", "appendix", "appendices") or bool(
        giveaways.RUN_IN_STATEMENT.fullmatch(paragraph)
    )


def _main_sections(sections: Sequence[Section]) -> list[int]:
    """Those between the title page and the references, less statements and appendices."""
    kept: list[int] = []
    opening = 0  # How many of them turned out to be the title page and the abstract.
    numbered = concluded = False
    reading, chapter, statement = True, None, None
    for index, section in enumerate(sections):
        heading = _heading(section.heading)
        name, number = heading["name"].lower(), heading["number"]
        if giveaways.END_MATTER.match(name):
            break
        if giveaways.STATEMENT.match(name):
            statement = None if heading["sub"] else number
            continue
        if heading["sub"] and number == statement:
            continue
        if heading["letter"] and (numbered or concluded):
            reading = False
        elif heading["sub"]:
            reading = reading if number == chapter else not concluded
        elif number or concluded or not numbered:
            reading, chapter = not concluded or bool(_CLOSING.search(name)), number
            concluded = concluded or "conclu" in name
        if not numbered and name.strip("*_ ") in ("abstract", "introduction"):
            opening = len(kept) + name.startswith("abstract")
        numbered = numbered or bool(number)
        if reading:
            kept.append(index)
    headed = (place for place, index in enumerate(kept) if sections[index].heading.strip())
    return kept[max(opening, next(headed, 0)) :]


def _heading(text: str) -> re.Match[str]:
    match = _HEADING.match(" ".join(giveaways.RUNNING_HEAD.sub("", text[:200]).split()))
    assert match  # Every part is optional.
    return match


def _sentences(stored: str) -> Iterator[tuple[Span, str]]:
    """Each sentence's place in `stored`, and what is read of it."""
    before_thanks = giveaways.THANKS_HEADING.split(stored[:MAX_CHARACTERS], maxsplit=1)[0]
    words = list(re.finditer(r"\S+", _masked(before_thanks)))
    # The splitter must not see where something was taken out, or where a line ended.
    text = " ".join(word[0] for word in words)
    starts = list(accumulate((len(word[0]) + 1 for word in words), initial=0))
    for boundary in sentencex.get_sentence_boundaries("en", text):
        start, whole = boundary["start_index"], boundary["text"].rstrip()
        if giveaways.RUN_IN_STATEMENT.match(whole):
            return
        kept = _before_giveaway(whole)
        sentence = _plain(giveaways.ADDRESS.sub("", kept))
        if any(map(str.isalpha, sentence)):
            first = bisect_right(starts, start + whole.startswith(" ")) - 1
            last = bisect_left(starts, start + len(kept)) - 1
            begin = words[first].start() + max(start - starts[first], 0)
            yield Span(begin, words[last].start() + start + len(kept) - starts[last]), sentence


def _masked(text: str) -> str:
    """Running heads and telling asides become spaces, so that offsets hold."""
    text = text.encode(errors="replace").decode()  # The splitter refuses half a surrogate pair.
    text = giveaways.RUNNING_HEAD.sub(lambda head: " " * len(head[0]), text)
    return _ASIDE.sub(
        lambda aside: (
            " " * len(aside[0])
            if giveaways.ADDRESS.search(aside[0]) or giveaways.TELLING.search(aside[0].lower())
            else aside[0]
        ),
        text,
    )


def _before_giveaway(sentence: str) -> str:
    """A clause that was added to a sentence does not take the sentence with it."""
    if not _tells(sentence):
        return sentence
    ends = [found.start() for found in islice(_CLAUSE_BREAK.finditer(sentence), 20)]
    kept = next((sentence[:end] for end in reversed(ends) if not _tells(sentence[:end])), "")
    return kept.rstrip() if _is_prose(kept) else ""


def _tells(text: str) -> bool:
    *before_addresses, rest = giveaways.ADDRESS.split(text)
    return any(giveaways.POINTER.search(part[-20:]) for part in before_addresses) or bool(
        giveaways.TELLING.search(" ".join([*before_addresses, rest]).lower())
    )


def _plain(text: str) -> str:
    text = _NOISE.sub("", unicodedata.normalize("NFKC", text))
    return re.sub(r" (?=[,.;:!?])", "", " ".join(text.split())).strip(" .")


def _is_prose(sentence: str) -> bool:
    """Not a row of a table, a formula, or a block of names and affiliations."""
    return len(_PLAIN_WORD.findall(sentence)) >= max(4, 0.45 * (sentence.count(" ") + 1))
