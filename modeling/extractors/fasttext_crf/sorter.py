"""The first stage: fastText (Joulin et al., 2017) sorts sentences into categories."""

from collections.abc import Sequence
from math import sqrt
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import Any, Self

import fasttext
import numpy as np
from numpy.typing import NDArray

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper, Sentence
from modeling.questionnaire import Questionnaire

Probabilities = NDArray[np.float32]  # (sentences, classes)

_LABEL = "__label__"
FOLDS = 4


class SentenceSorter:
    """Classes are numbers below `classes`. A class without examples has probability 0."""

    def __init__(self, model: Any, classes: int) -> None:
        self._model = model
        self._classes = classes

    @classmethod
    def train(
        cls,
        papers: Sequence[Sequence[Sentence]],
        labels: Sequence[Sequence[Sequence[int]]],
        classes: int,
        seed: int,
    ) -> Self:
        """`labels` has the classes of each sentence of each paper; none if they are unknown."""
        lines = [
            " ".join([*(f"{_LABEL}{label}" for label in own), _line(paper, index)])
            for paper, paper_labels in zip(papers, labels, strict=True)
            for index, own in enumerate(paper_labels)
            if own
        ]
        if not lines:
            return cls(None, classes)
        # fastText reads its file in order, and would otherwise meet the classes in runs.
        Random(seed).shuffle(lines)
        with TemporaryDirectory() as folder:
            path = Path(folder, "sentences.txt")
            path.write_text("\n".join(lines) + "\n", encoding="utf-8")
            model = fasttext.train_supervised(
                str(path),
                dim=16,
                wordNgrams=2,
                bucket=100_000,  # The default of two million would make a file of 128 MB.
                lr=0.3,
                # A few hundred sentences need some 25 passes; ten thousand overfit after 4.
                epoch=max(2, min(round(350 / sqrt(len(lines))), 50)),
                thread=1,  # Threads race for the weights, and no two runs would agree.
                seed=seed % 2**31,
                verbose=0,
            )
        return cls(model, classes)

    def probabilities(self, paper: Sequence[Sentence]) -> Probabilities:
        result = np.zeros((len(paper), self._classes), dtype=np.float32)
        if self._model is not None:
            for index in range(len(paper)):
                names, values = self._model.predict(_line(paper, index), k=-1)
                result[index, [int(name.removeprefix(_LABEL)) for name in names]] = values
        return result

    def save(self, path: Path) -> None:
        if self._model is None:
            path.write_bytes(b"")
        else:
            self._model.save_model(str(path))

    @classmethod
    def load(cls, path: Path, classes: int) -> Self:
        return cls(fasttext.load_model(str(path)) if path.stat().st_size else None, classes)


def categories(questionnaire: Questionnaire) -> list[str]:
    """The classes that sentences are sorted into. One more follows them: "others"."""
    return list(dict.fromkeys(question.category for question in questionnaire.questions))


def sentence_labels(paper: LabelledPaper, questionnaire: Questionnaire) -> list[list[int]]:
    """The classes of each sentence. It is "others" only if no unknown answer could be in it."""
    names = categories(questionnaire)
    found: list[set[int]] = [set() for _ in paper.sentences]
    for question, sentences in paper.answers.items():
        for sentence in sentences:
            found[sentence].add(names.index(questionnaire.questions[question].category))
    complete = all(
        index in paper.answers or paper.ticks.get(question.when) is False
        for index, question in enumerate(questionnaire.questions)
    )
    return [sorted(own) or ([len(names)] if complete else []) for own in found]


def train_sorter(
    papers: Sequence[LabelledPaper], questionnaire: Questionnaire, seed: int, progress: Progress
) -> tuple[SentenceSorter, list[Probabilities]]:
    """The sorter, and each paper's probabilities from a sorter that has not seen it.

    fastText is nearly always right about its own training sentences. The next stage would learn
    to trust it blindly if it were shown those.
    """
    classes = len(categories(questionnaire)) + 1
    labels = [sentence_labels(paper, questionnaire) for paper in papers]
    texts = [paper.sentences for paper in papers]
    unseen: dict[int, Probabilities] = {}
    for fold in range(min(FOLDS, len(papers))):
        rest = [index for index in range(len(papers)) if index % FOLDS != fold]
        sorter = SentenceSorter.train(
            [texts[index] for index in rest], [labels[index] for index in rest], classes, seed
        )
        for index in range(fold, len(papers), FOLDS):
            progress((fold + index / len(papers)) / (FOLDS + 1), "Sorting sentences")
            unseen[index] = sorter.probabilities(texts[index])
    sorter = SentenceSorter.train(texts, labels, classes, seed)
    return sorter, [unseen[index] for index in range(len(papers))]


def _line(paper: Sequence[Sentence], index: int) -> str:
    # Without underscores no word can pass for a label, and without unprintable characters none
    # can end the line. Words are lower case, so the upper-case places are never taken for one.
    text = " ".join(paper[index].words).lower().replace("_", "-")
    if not text.isprintable():
        text = "".join(filter(str.isprintable, text))
    places = f"FIRST{min(index, 4)} LAST{min(len(paper) - 1 - index, 4)}"
    return f"{places} FIFTH{5 * index // len(paper)} START {text}"
