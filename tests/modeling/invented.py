"""Invented papers with a pattern that any model should learn."""

from random import Random

from hypothesis import settings

from modeling.extractors.base import Example
from modeling.extractors.documents import (
    LabelledPaper,
)
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import Question, Questionnaire
from modeling.text import Span

QUESTIONNAIRE = Questionnaire(
    (
        Question("aim", "What is the aim?", "purpose"),
        Question("funder", "Who paid?", "purpose"),
        Question("model", "What model?", "methods", when="model"),
        Question("model_basis", "What is the model based on?", "methods", when="model"),
        Question("dataset", "What dataset?", "methods", when="dataset"),
        Question("result", "What was found?", "experiments", max_spans=3),
    ),
    ("model", "dataset"),
)


NO_ANSWER = Answer(Status.NO_ANSWER)


seeded = settings(derandomize=True, deadline=None, database=None)


def marked(text, *quotes):
    starts = [text.index(quote) for quote in quotes]
    spans = [Span(at, at + len(quote)) for at, quote in zip(starts, quotes, strict=True)]
    return Answer(Status.ANSWERED, tuple(spans))


def paper(number):
    """A fully answered abstract. Even numbers propose a model and odd ones a dataset."""
    random = Random(number)

    def phrase():
        words = ["".join(random.choices("bdfgklmnpruvz", k=5)) for _ in range(random.randint(1, 3))]
        return " ".join(words)

    aim, basis = f"to read {phrase()}", phrase()
    results = [f"errors fall on {phrase()}", f"speed rises on {phrase()}"]
    kind = QUESTIONNAIRE.proposal_types[number % 2]
    proposal = f"a model based on {basis}" if kind == "model" else f"a dataset of {basis}"
    text = (
        f"Little is known of {phrase()}. Our aim is {aim}, as others have tried. "
        f"We propose {proposal}. Tests show that {results[0]}. We also find that {results[1]}."
    )
    answers = {
        "aim": marked(text, aim),
        "funder": NO_ANSWER,
        kind: marked(text, proposal),
        "result": marked(text, *results),
    }
    if kind == "model":
        answers["model_basis"] = marked(text, basis)
    ticks = {each: each == kind for each in QUESTIONNAIRE.proposal_types}
    return Example(text, Labels(ticks, answers))


def keeping(example, *keys):
    return Example(example.text, Labels(answers={key: example.labels.answers[key] for key in keys}))


def labelled(example):
    return LabelledPaper.from_example(example, QUESTIONNAIRE)


UNSEEN = [paper(number) for number in range(100, 106)]


UNSEEN_TEXTS = [example.text for example in UNSEEN]
