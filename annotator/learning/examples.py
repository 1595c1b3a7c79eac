"""What a model learns from, and what it is scored on."""

from hashlib import blake2b
from itertools import islice
from typing import NamedTuple

import orjson
from django.db.models import Exists, OuterRef, Subquery

from annotator.annotation.models import Annotation, Assignment, BestAnswer
from annotator.crowd.dealing import marked_papers
from annotator.papers.models import PaperState
from annotator.projects.models import Project
from modeling.extractors.base import Example
from modeling.holdout import is_held_out
from modeling.labels import Labels
from modeling.questionnaire import Questionnaire
from modeling.resolution import Resolution

# With fewer papers than this, a score would say nothing and each paper is missed.
FEWEST_TO_HOLD_OUT = 20
FEWEST_TEST_ANSWERS = 50
MOST_UNLABELLED = 600


class Split(NamedTuple):
    training: list[Example]  # In the order in which they were first answered.
    held_out: list[Example]  # The test set.


class LabelledPaper(NamedTuple):
    text_hash: str
    example: Example
    is_blind: bool  # Nobody who submitted it was shown suggestions.

    @property
    def example_hash(self) -> str:
        """Changes when the paper's answers do."""
        return digest([self.text_hash, self.example.labels.to_json()])


class Sides(NamedTuple):
    training: list[LabelledPaper]
    test: list[LabelledPaper]


def labelled_examples(project: Project) -> Split:
    training, test = labelled_sides(project)
    return Split([paper.example for paper in training], [paper.example for paper in test])


def labelled_sides(project: Project) -> Sides:
    """The text's hash decides a paper's side, so it never changes sides.

    Answers made from suggestions flatter a model, so they test it only while too few are blind.
    """
    papers = _labelled_papers(project)
    training = [paper for paper in papers if not is_held_out(paper.text_hash)]
    if len(training) < FEWEST_TO_HOLD_OUT:
        return Sides(papers, [])
    held_out = [paper for paper in papers if is_held_out(paper.text_hash)]
    blind = [paper for paper in held_out if paper.is_blind]
    return Sides(training, blind if count_answers(blind) >= FEWEST_TEST_ANSWERS else held_out)


def unlabelled_texts(project: Project) -> list[str]:
    """A sample by hash. It leaves out the papers that will test a model once they are answered."""
    rows = project.papers.order_by("text_hash").values_list("text_hash", "state", "abstract")
    texts = (
        abstract
        for text_hash, state, abstract in rows[: 10 * MOST_UNLABELLED].iterator()
        if state == PaperState.NEW and not is_held_out(text_hash)
    )
    return list(islice(dict.fromkeys(texts), MOST_UNLABELLED))


def answers_in_use(project: Project) -> int:
    """Those to retired questions teach nothing, nor do those that workers are checked on."""
    asked = [question.key for question in project.questionnaire.in_use]
    answers = BestAnswer.objects.filter(project=project, question__in=asked)
    return answers.exclude(paper__in=marked_papers(project)).count()


def count_answers(papers: list[LabelledPaper]) -> int:
    return sum(len(paper.example.labels.answers) for paper in papers)


def digest(data: object) -> str:
    return blake2b(orjson.dumps(data), digest_size=16).hexdigest()


def _labelled_papers(project: Project) -> list[LabelledPaper]:
    """Each paper's best label."""
    annotations = Annotation.objects.filter(paper=OuterRef("pk")).order_by("pk")
    assisted = Assignment.objects.filter(
        paper=OuterRef("pk"), submitted_at__isnull=False, suggestions__isnull=False, blind=False
    ).filter(used_as="")
    # Naming the states lets the index pass over the papers that nobody has answered.
    answered = project.papers.filter(state__in=set(PaperState.values) - {PaperState.NEW})
    rows = (
        answered.filter(used_as="")
        .annotate(assisted=Exists(assisted))
        .order_by(Subquery(annotations.values("pk")[:1]))
        .values_list("text_hash", "abstract", "best", "assisted")
    )
    papers = []
    for text_hash, abstract, best, was_assisted in rows.iterator():
        resolution = Resolution.from_json(best)
        labels = _still_asked(resolution.labels, project.questionnaire)
        if labels.answers:
            is_blind = not (was_assisted or _came_from_suggestions(resolution))
            papers.append(LabelledPaper(text_hash, Example(abstract, labels), is_blind))
    return papers


def _still_asked(labels: Labels, questionnaire: Questionnaire) -> Labels:
    asked = {question.key for question in questionnaire.in_use}
    return Labels(
        {kind: tick for kind, tick in labels.ticks.items() if kind in questionnaire.offered_types},
        {key: answer for key, answer in labels.answers.items() if key in asked},
    )


def _came_from_suggestions(best: Resolution) -> bool:
    """An imported answer may have been made from suggestions in another project."""
    origins = best.provenance.values()
    return any("suggestion" in source for origin in origins for source in origin.get("sources", ()))
