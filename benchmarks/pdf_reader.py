"""The built-in PDF reader against other parsers' output: GROBID's TEI, or Science Parse's JSON.

python -m benchmarks.pdf_reader DATA_FOLDER

Those parses have faults of their own, so the figures are agreement, not accuracy.
"""

import argparse
import json
import re
import unicodedata
from collections import Counter
from collections.abc import Hashable, Iterable
from pathlib import Path
from statistics import mean, median
from time import perf_counter
from typing import Any

from crawler.fulltext import read_paper
from crawler.outline import Section, fold_title
from crawler.records import PaperRecord

# The reader's rules were written without a look at these.
HELD_OUT = (
    "iclr2017_accept_nas.pdf",
    "arxiv_2505.07105v1.pdf",
    "arxiv_2505.15700v1.pdf",
    "arxiv_2505.09489v1.pdf",
)
COUNTS = ("figures", "tables", "formulas", "references")
_NUMBER = re.compile(r"^(?:\d+|[IVX]+|[A-Z])(?:\.\d+)*\.?\s+")


def read_parse(path: Path) -> PaperRecord:
    if path.suffix == ".xml":
        return read_paper(path.read_bytes())
    parse = json.loads(path.read_bytes())["metadata"]
    sections = [Section(each["heading"] or "", [each["text"]]) for each in parse["sections"]]
    details = {
        "sections": [section._asdict() for section in sections],
        "counts": {"references": len(parse["references"])},
    }
    return PaperRecord(0, parse["abstractText"], title=parse["title"] or "", details=details)


def words(text: str) -> list[str]:
    return re.findall(r"[a-z]{2,}", unicodedata.normalize("NFKC", text).lower())


def sections_of(record: PaperRecord) -> list[Section]:
    """Less the bibliography, and the heading that marks the appendices."""
    sections = [Section(**section) for section in record.details["sections"]]
    return [s for s in sections if s.heading != "References" and s != ("Appendix", [])]


def headings(record: PaperRecord) -> list[str]:
    return [fold_title(_NUMBER.sub("", s.heading)) for s in sections_of(record) if s.heading]


def body(record: PaperRecord) -> list[str]:
    return words(" ".join(text for section in sections_of(record) for text in section.paragraphs))


def overlap(ours: Iterable[Hashable], theirs: Iterable[Hashable]) -> tuple[float, float]:
    """Precision and recall, counting repeats."""
    found, wanted = Counter(ours), Counter(theirs)
    if not found and not wanted:  # A paper may have no abstract.
        return 1, 1
    shared = (found & wanted).total()
    return shared / max(found.total(), 1), shared / max(wanted.total(), 1)


def compare(ours: PaperRecord, theirs: PaperRecord) -> dict[str, float]:
    our_words, their_words = body(ours), body(theirs)
    pairs = {
        "abstract": (words(ours.abstract), words(theirs.abstract)),
        "headings": (headings(ours), headings(theirs)),
        "words": (our_words, their_words),
        # Runs of words also test their order, and hyphenation.
        "triples": (triples(our_words), triples(their_words)),
    }
    scores = {"title": float(fold_title(ours.title) == fold_title(theirs.title))}
    for name, pair in pairs.items():
        scores[f"{name} P"], scores[f"{name} R"] = overlap(*pair)
    return scores


def triples(words: list[str]) -> list[str]:
    return [" ".join(words[start : start + 3]) for start in range(len(words) - 2)]


def report(folder: Path, group: str, entries: list[dict[str, Any]]) -> None:
    print(f"\n{group}")
    rows = []
    for entry in entries:
        data, seconds = (folder / entry["file"]).read_bytes(), []
        for _ in range(3):
            started = perf_counter()
            ours = read_paper(data)
            seconds.append(perf_counter() - started)
        print(f"  {entry['file']}: {entry['pages']} pages in {median(seconds):.2f} s")
        counts = {name: str(ours.details["counts"].get(name, "?")) for name in COUNTS}
        if "reference" in entry:
            theirs = read_parse(folder / entry["reference"])
            theirs.title = entry.get("title", theirs.title)  # The venue's, where it is known.
            rows.append(compare(ours, theirs))
            print(f"    {shown(rows[-1])}")
            for name, count in theirs.details["counts"].items():
                counts[name] += f" (theirs {count})"
        else:
            print(f"    title {fold_title(ours.title) == fold_title(entry['title']):.2f}")
        print("    " + ", ".join(f"{name} {count}" for name, count in counts.items()))
    if rows:
        print(f"  Mean: {shown({name: mean(row[name] for row in rows) for name in rows[0]})}")


def shown(scores: dict[str, float]) -> str:
    return ", ".join(f"{name} {score:.2f}" for name, score in scores.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds pdfs/manifest.json")
    parser.add_argument("--skip-held-out", action="store_true", help="while changing the rules")
    options = parser.parse_args()
    folder = options.data / "pdfs"
    entries = json.loads((folder / "manifest.json").read_bytes())
    report(folder, "Used in development", [e for e in entries if e["file"] not in HELD_OUT])
    if not options.skip_held_out:
        report(folder, "Held out", [e for e in entries if e["file"] in HELD_OUT])


if __name__ == "__main__":
    main()
