"""Invented, model-labelled abstracts, which give the PaperQA questions a head start."""

import json
from functools import lru_cache
from importlib.resources import files

from modeling.extractors.base import Example
from modeling.extractors.documents import LabelledPaper
from modeling.extractors.sharing import worded_alike
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import Questionnaire, paperqa_questionnaire
from modeling.text import Span


def primer_examples() -> list[Example]:
    kinds = paperqa_questionnaire().proposal_types
    examples = []
    for line in files(__package__).joinpath("primer.jsonl").read_bytes().splitlines():
        paper = json.loads(line)
        text = paper["abstract"]
        ticks = {kind: kind in paper["proposes"] for kind in kinds}
        answers = {key: _locate(quotes, text) for key, quotes in paper["answers"].items()}
        examples.append(Example(text, Labels(ticks, answers)))
    return examples


@lru_cache(maxsize=8)
def primer_for(questionnaire: Questionnaire) -> list[LabelledPaper]:
    """Only for the questions that have the key and much the wording of one of PaperQA's."""
    kept = {
        question.key
        for question in paperqa_questionnaire().questions
        if question.key in questionnaire.by_key
        and worded_alike(question, questionnaire.by_key[question.key])
    }
    papers = []
    for example in primer_examples() if kept else ():
        answers = {key: answer for key, answer in example.labels.answers.items() if key in kept}
        labels = Labels(example.labels.ticks, answers)
        papers.append(LabelledPaper.from_example(Example(example.text, labels), questionnaire))
    return papers


def _locate(quotes: list[str], text: str) -> Answer:
    spans = tuple(Span(text.index(quote), text.index(quote) + len(quote)) for quote in quotes)
    return Answer(Status.ANSWERED if spans else Status.NO_ANSWER, spans)
