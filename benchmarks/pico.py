"""Reads the PICO files (Nguyen et al., 2017) as an import would."""

from pathlib import Path

from annotator.papers.labelled_set import LabelledSet
from crawler.files import read_papers
from modeling.questionnaire import Questionnaire, read_questionnaire
from modeling.simulation import Item


def read_pico(folder: Path, name: str) -> tuple[Questionnaire, list[Item]]:
    """Each abstract with the best labels that its annotations give."""
    with (folder / "questionnaire.json").open("rb") as stream:
        labelled = LabelledSet(read_questionnaire(stream))
    with (folder / name).open("rb") as stream:
        if refused := labelled.add(read_papers(stream, name)):
            print(f"Left out {len(refused)} records of {name}. The first: {refused[0]}")
    return labelled.questionnaire, labelled.items()
