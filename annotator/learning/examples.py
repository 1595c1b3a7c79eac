"""What a model learns from, and what it is scored on."""

from typing import NamedTuple

from annotator.papers.models import PaperState
from annotator.projects.models import Project
from modeling.extractors.base import Example
from modeling.labels import Labels

HELD_OUT_ONE_IN = 10
# With fewer papers than this, a score would say nothing and each paper is missed.
FEWEST_TO_HOLD_OUT = 20


class Split(NamedTuple):
    training: list[Example]
    held_out: list[Example]


def labelled_examples(project: Project) -> Split:
    """Each paper's best label. The text's hash decides its side, so it never changes sides."""
    split = Split([], [])
    papers = project.papers.exclude(state=PaperState.NEW).order_by("pk")
    for abstract, best, text_hash in papers.values_list("abstract", "best", "text_hash").iterator():
        if best.get("answers"):
            side = split.training if int(text_hash, 16) % HELD_OUT_ONE_IN else split.held_out
            side.append(Example(abstract, Labels.from_json(best)))
    if len(split.training) < FEWEST_TO_HOLD_OUT:
        return Split(split.training + split.held_out, [])
    return split
