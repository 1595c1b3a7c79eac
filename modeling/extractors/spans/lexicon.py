"""Classes of English words, which let a few answers teach what holds for many words."""

from functools import lru_cache
from zlib import crc32

_GRAMMAR = {
    "article": "a an",
    "the": "the",
    "this": "this these those such",
    "number word": "one two three four five six seven eight nine ten several various many multiple",
    "we": "we i",
    "our": "our my",
    "pronoun": "it they its their them",
    "be": "is are was were be been being",
    "have": "has have had",
    "modal": "can could may might will would should must cannot",
    "and": "and or",
    "but": "but while whereas although though because since so thus when if",
    "that": "that",
    "which": "which who where whose whether how",
    "to": "to",
    "of": "of",
    "for": "for",
    "on": "on upon",
    "by": "by via through",
    "with": "with without",
    "preposition": "in at from into over under across between among against as about within",
    "not": "not no neither nor",
}
# Words that begin so. They say what part of its story an abstract has come to.
_CUES = {
    "announce": "propos present introduc develop design describ construct devis formulat creat",
    "aim": "aim goal objective purpose focus address tackl investigat studi study explor consider",
    "show": "show demonstrat indicat suggest reveal prove proving find found confirm illustrat"
    " validat verif conclu",
    "test": "experiment evaluat conduct empirical simulat test benchmark extensive",
    "result": "result achiev obtain yield",
    "beat": "outperform superior better improv surpass faster higher advantag competitive than"
    " compar baseline",
    "trouble": "however unfortunate challeng difficult suffer fail lack limit ignor hard expensive"
    " drawback problem issue",
    "earlier": "existing previous prior tradition convention current recent",
    "differ": "unlike differ instead rather contrast",
    "basis": "based using use leverag exploit employ utiliz utilis inspir extend combin adopt"
    " incorporat integrat relies",
    "thing": "method approach model algorithm framework technique system architecture scheme",
    "data": "data corpus corpora",
    "new": "novel new",
    "named": "called named namely termed dubbed",
    "paper": "paper work article",
    "moreover": "furthermore moreover additionally also finally specifically particular first",
}
_ENDINGS = ("ing", "ed", "ly", "tion", "ment", "ity", "al", "ive", "ble", "ous", "ic", "ize", "s")
_GRAMMAR_OF = {word: name for name, words in _GRAMMAR.items() for word in words.split()}
_CUE_STARTS = {name: tuple(starts.split()) for name, starts in _CUES.items()}
STEM_LETTERS = 6


def code(name: str) -> int:
    return crc32(name.encode(errors="replace")) + 1


@lru_cache(maxsize=200_000)
def describe(word: str) -> tuple[int, int, int, int]:
    """Codes for the word's stem, its class, its form, and the cue that it is or else 0."""
    lower = word.lower()
    form = _GRAMMAR_OF.get(lower) or _form(word)
    cue = next((name for name, starts in _CUE_STARTS.items() if lower.startswith(starts)), "")
    return code(lower[:STEM_LETTERS]), code(cue or form), code(form), code(cue) if cue else 0


def _form(word: str) -> str:
    if not word[0].isalnum():
        return word
    if word[0].isdigit():
        return "digits"
    if word[1:] != word[1:].lower():
        return "acronym"
    ending = next((ending for ending in _ENDINGS if word.endswith(ending)), "")
    return "capital" if word[0].isupper() else f"word {ending}"
