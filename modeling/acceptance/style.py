"""How a text is written, whatever it is about. Each figure is a rate, so none grows with length."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

_WORD = re.compile(r"[a-z]+")
_SHAPES = [
    re.compile(pattern)
    for pattern in (
        *map(re.escape, ',:;?(-"“—%='),
        r"\d+",
        r"\b[A-Z]{2,}",
        r"\b[A-Z][a-z]",
        r"et al",
        r"\b[ei]\.[ge]\b",
        r"\((?:i+|[1-4a-c])\)",
        r"[^\x00-\x7f]",
        r"ly\b",
        r"ing\b",
        r"\b(?:is|are|was|were|been|be) \w+ed\b",
        r"\b(?:Figure|Fig\.|Table)",
        r"\b(?:Section|Sec\.)|§",
        r"\b(?:Theorem|Lemma|Proposition|Corollary)",
    )
]
_WORD_CLASSES = [
    words.split()
    for words in (
        "we our us",
        "the",
        "a an",
        "of",
        "that which",
        "is are",
        "was were",
        "can could may might",
        "but while whereas yet although though despite even unlike instead",
        "moreover furthermore besides also additionally",
        "not no without",
        "very quite really much many lot lots good",
        "paper proposed",
        "show find demonstrate observe prove",
    )
]
VARIETY_WINDOW = 80  # Words. Over a whole text, variety would fall as the text grows.


def style_of(sentences: Sequence[str]) -> list[float]:
    text = " ".join(sentences)
    words = _WORD.findall(text.lower()) or [""]
    times = Counter(words)
    letters = np.array([len(word) for word in words])
    lengths = np.log([len(sentence.split()) or 1 for sentence in sentences or [""]])
    starts = range(0, max(len(words) - VARIETY_WINDOW, 0) + 1, VARIETY_WINDOW)
    windows = [words[start : start + VARIETY_WINDOW] for start in starts]
    found = [len(shape.findall(text)) for shape in _SHAPES]
    found += [sum(times[word] for word in group) for group in _WORD_CLASSES]
    return [
        *np.sqrt(np.array(found) / len(words)),  # The root evens out the noise of rare things.
        letters.mean(),
        (letters > 8).mean(),
        lengths.mean(),
        lengths.std(),
        sum(len(set(window)) / len(window) for window in windows) / len(windows),
    ]
