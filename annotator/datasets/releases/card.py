"""A release's data card: Markdown, under the front matter that Hugging Face reads."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import yaml
from django.db import models
from django.template.loader import render_to_string
from markdown_it import MarkdownIt

from annotator.datasets.models import SPLITS, Release
from annotator.datasets.releases.rows import Basis, Help, features
from annotator.learning.examples import FEWEST_TO_HOLD_OUT
from modeling.questionnaire import PROPOSES

# The Hub refuses a licence that it has no id for, so any but these is "other" up there.
HUB_LICENSES = (
    *("cc-by-4.0", "cc-by-sa-4.0", "cc-by-nc-4.0", "cc-by-nc-sa-4.0", "cc-by-nd-4.0"),
    *("cc-by-nc-nd-4.0", "cc0-1.0", "odc-by", "odbl", "pddl", "mit", "apache-2.0"),
)
_SPLIT_HEADS = [split.capitalize() for split in SPLITS]
# This preset escapes HTML and refuses script links.
_MARKDOWN = MarkdownIt("js-default").disable("image")


def data_files(release: Release) -> dict[str, str]:
    """An empty split has no file, since `load_dataset` fails on one."""
    splits = release.summary["splits"]
    return {split: f"data/{split}.jsonl" for split in SPLITS if splits[split]["papers"]}


def readme(release: Release) -> str:
    title = f"{release.project.name} {release.name}"
    license = release.license.lower().replace(" ", "-")
    files = [{"split": split, "path": path} for split, path in data_files(release).items()]
    front_matter = {
        "pretty_name": title,
        "license": license if license in HUB_LICENSES else "other" if license else "unknown",
        "task_categories": ["question-answering"],
        "task_ids": ["extractive-qa"],
        "configs": [{"config_name": "default", "data_files": files}],
        "dataset_info": {"features": features()},
    }
    header = yaml.safe_dump(front_matter, sort_keys=False)
    return f"---\n{header}---\n\n# {_plain(title)}\n\n{release.card}"


def card_body(release: Release) -> str:
    summary = release.summary
    wording = {q.key: _plain(q.text) for q in release.project.questionnaire.questions}
    context = {
        **summary,
        "folder": str(release),
        "license": _plain(release.license),
        "fewest_to_hold_out": FEWEST_TO_HOLD_OUT,
        "empty_splits": [split for split in SPLITS if split not in data_files(release)],
        "bulk": sum(summary["basis"][Basis.BULK].values()),
        "tables": {
            "splits": _splits(summary),
            "questions": _questions(summary, wording),
            "basis": _shares(summary, "basis", Basis),
            "suggestions": _shares(summary, "suggestions", Help),
            "agreement": _agreement(summary, wording),
            "changes": summary["changes"] and _changes(summary),
        },
    }
    text = re.sub(r"\n{3,}", "\n\n", render_to_string("datasets/card.md", context)).strip()
    return f"{release.description}\n\n{text}\n".lstrip("\n")


def card_html(release: Release) -> str:
    return str(_MARKDOWN.render(release.card))


def swallows_what_follows(markdown: str) -> bool:
    return _MARKDOWN.parse(f"{markdown}\n\nThe rest.")[-1].type == "fence"


def _splits(summary: dict[str, Any]) -> str:
    rows = (
        [name.capitalize(), *(summary["splits"][split][name] for split in SPLITS), summary[name]]
        for name in ("papers", "answers", "spans")
    )
    return _table(["Number of", *_SPLIT_HEADS, "All"], rows)


def _questions(summary: dict[str, Any], wording: dict[str, str]) -> str:
    rows = (
        [text, *(counts[name] for name in (*SPLITS, "no_answer", "nonsensical"))]
        for key, text in wording.items()
        if (counts := summary["questions"].get(key))
    )
    return _table(["Answers to", *_SPLIT_HEADS, "Of all: no answer", "Nonsensical"], rows)


def _shares(summary: dict[str, Any], name: str, kinds: type[models.TextChoices]) -> str:
    def rows() -> Iterator[list[object]]:
        for value, label in kinds.choices:
            counts = [summary[name][value][split] for split in SPLITS]
            yield [f"{label} (`{value}`)", *counts, f"{sum(counts) / summary['answers']:.1%}"]

    return _table(["Answers", *_SPLIT_HEADS, "Share"], rows())


def _agreement(summary: dict[str, Any], wording: dict[str, str]) -> str:
    def rows() -> Iterator[list[object]]:
        for key, text in {PROPOSES: "The checkbox", **wording}.items():
            if found := summary["agreement"].get(key):
                alpha = "undefined" if found["alpha"] is None else f"{found['alpha']:.2f}"
                yield [text, found["papers"], f"{found['f1']:.2f}", alpha]
            elif key in summary["questions"]:
                yield [text, "no shared papers", "–", "–"]

    return _table(["Question", "Shared papers", "Word F1", "Alpha"], rows())


def _changes(summary: dict[str, Any]) -> str:
    both = summary["changes"]["before"], summary
    rows = [[name.capitalize(), *(each[name] for each in both)] for name in ("papers", "answers")]
    for value, label in Basis.choices:
        if any(counts := [sum(each["basis"][value].values()) for each in both]):
            rows.append([label, *counts])
    return _table(["Number of", _plain(summary["changes"]["since"]), _plain(summary["name"])], rows)


def _table(head: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(
        f"| {' | '.join(f'{cell:,}' if isinstance(cell, int) else str(cell) for cell in row)} |"
        for row in (head, ["---"] * len(head), *rows)
    )


def _plain(text: str) -> str:
    """Someone's words, on one line and with no meaning as Markdown."""
    return re.sub(r"[\\`*_\[\]<>|#&~$]", r"\\\g<0>", " ".join(text.split()))
