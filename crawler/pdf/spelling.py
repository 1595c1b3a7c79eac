"""Lines as running text: ligatures, accents, and words that were split at a line's end."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable

from crawler.pdf.pages import Page

# A font may give its ligatures private codes, or the control codes of TeX's encodings.
_NAMELESS = r"\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd-\uffff"
_IN_A_WORD = re.compile(rf"([a-z]{{0,6}})([{_NAMELESS}])([a-z]{{0,6}})")
_LIGATURES = {
    "fi": re.compile(r"first|defin|specifi|signifi|classifi|figur|field|final|find|benefi|filter"),
    "ff": re.compile(r"differ|effect|effort|offer|affect|suffer|diffus"),
    "fl": re.compile(r"influen|reflect|flow|flexib|briefl|conflict|fluct|float"),
    "ffi": re.compile(r"efficien|difficul|suffic|offici|traffic|affin"),
    "ffl": re.compile(r"offline|shuffl|offload"),
}
_PLAIN = {code: unicodedata.normalize("NFKC", chr(code)) for code in range(0xFB00, 0xFB07)}
_ACCENTS = dict(zip("´`¨ˆ˜ˇ¸˘", "\u0301\u0300\u0308\u0302\u0303\u030c\u0327\u0306", strict=True))
_ACCENTED = re.compile(rf"([{''.join(_ACCENTS)}])([A-Za-zı])")
_UNWANTED = re.compile(rf"[{_NAMELESS}\xad]")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SPLIT = re.compile(r"([^\W\d_]{0,40})([-‐\xad])\n(?=([^\W\d_]*))")
_ENDINGS = re.compile(r"(?:ing|ed|ers?|ly|ness|ments?|able|al|ful|less|ity|ions?|more|over)$")


def with_ligatures_spelled(pages: list[Page]) -> list[Page]:
    """A nameless glyph is the ligature that makes common words of those that it stands in."""
    votes: defaultdict[str, Counter[str]] = defaultdict(Counter)
    texts = (piece.text for page in pages for piece in page.pieces if not piece.text.isalpha())
    for before, glyph, after in _IN_A_WORD.findall(" ".join(texts).lower()):
        for letters, words in _LIGATURES.items():
            if words.search(before + letters + after) and not words.search(f"{before} {after}"):
                votes[glyph][letters] += 1
    spelled = {glyph: found.most_common(1)[0][0] for glyph, found in votes.items()}

    def spell(found: re.Match[str]) -> str:
        """The same code is some other sign in a font for mathematics."""
        before, glyph, after = found.groups()
        return before + spelled.get(glyph, glyph) + after if len(found[0]) > 1 else glyph

    for page in pages:
        for index, piece in enumerate(page.pieces):
            if not (piece.text.isascii() and piece.text.isprintable()):
                text = _IN_A_WORD.sub(spell, piece.text).translate(_PLAIN)
                page.pieces[index] = piece._replace(text=text)
    return pages


class Spelling:
    """Whether a hyphen at a line's end stays is decided by the rest of the paper."""

    def __init__(self, lines: Iterable[str]) -> None:
        whole = re.sub(r"(?<!\S)\S+[-‐\xad]\n\S+", " ", "\n".join(lines).lower())
        self._words: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()
        for word in _WORD.findall(whole):
            parts = word.split("-")
            self._words.update(parts)
            self._pairs.update(zip(parts, parts[1:], strict=False))

    def join(self, lines: Iterable[str]) -> str:
        text = _SPLIT.sub(self._rejoin, "\n".join(lines))
        text = re.sub(r"(?<=\S[–—/])\n|(?<=https:)\n|(?<=http:)\n| (?=[.,;](?!\S))", "", text)
        text = _ACCENTED.sub(lambda m: m[2].replace("ı", "i") + _ACCENTS[m[1]], text)
        # PDFium gives a character beyond U+FFFF as two halves.
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        return " ".join(unicodedata.normalize("NFC", _UNWANTED.sub("", text)).split())

    def _rejoin(self, found: re.Match[str]) -> str:
        start, hyphen, end = found.groups()
        if not start and found.string[found.start() - 1].isspace():
            return f"{hyphen} "
        first, second = start.lower(), end.lower()
        joined, apart = self._words[first + second], self._pairs[first, second]
        if hyphen == "\xad" or (start and end and joined > apart):
            return start
        if second in ("and", "or") and not apart:
            return f"{start}- "
        in_capitals = start.isupper() and end.isupper()
        is_compound = (
            apart
            or len(start) < 2
            or not (in_capitals or (end.islower() and start[-1].islower()))
            or (self._is_word(first) and self._is_word(second) and not _ENDINGS.match(second))
        )
        return f"{start}-" if is_compound else start

    def _is_word(self, text: str) -> bool:
        return len(text) > 2 and text in self._words
