"""Between the stages: which sentence of a category answers which of its questions.

Each question is trained only on the papers where its answer is known, against the other sentences
of the same paper. That is what lets the model learn from partly answered papers.
"""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import Self

import torch
from torch import Tensor, nn

from modeling.extractors.base import Progress
from modeling.extractors.fasttext_crf.documents import LabelledPaper, Sentence
from modeling.extractors.fasttext_crf.features import Bags, Vocabulary, fit_linear
from modeling.extractors.fasttext_crf.sharing import question_groups
from modeling.extractors.fasttext_crf.sorter import Probabilities
from modeling.questionnaire import Questionnaire

PENALTY = 4.0
MAX_WEIGHTS = 1_000_000
# A feature's value sets how far it may stray under the penalty: words are many and each is rare.
WORD = 0.25
PAIR = 0.2
PLACE = 0.5
CATEGORY = 1.0
CONTEXT = 0.3
CHOICE = 1.0
_STEP = "Ranking sentences"


class SentenceRanker(nn.Module):
    def __init__(self, vocabulary: Vocabulary, questionnaire: Questionnaire) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.kinds = [question.when.lower() for question in questionnaire.questions]
        self.groups = question_groups(questionnaire)
        self.weights = nn.Parameter(torch.zeros(len(vocabulary), len(self.groups)))
        self.mention_weights = nn.Parameter(torch.zeros(len(self.groups)))

    def forward(self, bags: Bags, mentions: Tensor) -> Tensor:
        """The log-odds that a sentence holds an answer, as (sentences, questions)."""
        scores = bags.times(self.weights) @ self.groups
        return scores + mentions * (self.mention_weights @ self.groups)

    def log_odds(self, paper: Sequence[Sentence], sorted_as: Probabilities) -> Tensor:
        return self.forward(
            self.vocabulary.bags(_describe(paper, sorted_as)), self._mentions(paper)
        )

    def _mentions(self, sentences: Sequence[Sentence]) -> Tensor:
        """Whether each sentence names the tick that opens each question, such as "framework"."""
        texts = [" ".join(sentence.words).lower() for sentence in sentences]
        named = [[bool(kind) and kind in text for kind in self.kinds] for text in texts]
        return torch.tensor(named, dtype=torch.float).reshape(len(texts), len(self.kinds))

    @classmethod
    def fit(
        cls,
        papers: Sequence[LabelledPaper],
        sorted_as: Sequence[Probabilities],
        questionnaire: Questionnaire,
        progress: Progress,
    ) -> Self:
        rows = []
        cells: list[tuple[int, int, int, bool]] = []
        answers = 0
        for paper, probabilities in zip(papers, sorted_as, strict=True):
            progress(0.0, _STEP)
            for question, marked in paper.answers.items():
                for index in range(len(paper.sentences)):
                    cells.append((len(rows) + index, question, answers, index in marked))
                answers += 1
            rows.extend(_describe(paper.sentences, probabilities))
        limit = MAX_WEIGHTS // len(question_groups(questionnaire))
        ranker = cls(Vocabulary.of_commonest(chain.from_iterable(rows), limit=limit), questionnaire)
        if not cells:
            return ranker
        progress(0.0, _STEP)
        bags = ranker.vocabulary.bags(rows)
        mentions = ranker._mentions([sentence for paper in papers for sentence in paper.sentences])
        sentence_of, question_of, answer_of, holds = torch.tensor(cells).T

        def loss() -> Tensor:
            scores = ranker.forward(bags, mentions)[sentence_of, question_of]  # (cells,)
            alone = nn.functional.binary_cross_entropy_with_logits(
                scores, holds.float(), reduction="sum"
            )
            odds = scores.clamp(-30, 30).exp()
            totals = odds.new_zeros(answers).index_add(0, answer_of, odds)
            found = odds.new_zeros(answers).index_add(0, answer_of, odds * holds)
            return alone - CHOICE * (found / totals)[found > 0].log().sum()

        fit_linear(ranker, loss, PENALTY, progress, _STEP)
        return ranker


def _describe(paper: Sequence[Sentence], sorted_as: Probabilities) -> list[dict[str, float]]:
    rows = []
    categories = sorted_as.tolist()
    first_person = 0
    for index, sentence in enumerate(paper):
        words = [word.lower() for word in sentence.words]
        row = {"bias": 3.0}
        row |= {f"word {word[:6]}": WORD for word in words}
        row |= {f"pair {one[:6]} {two[:6]}": PAIR for one, two in pairwise(["", *words])}
        speaks = not {"we", "our", "paper"}.isdisjoint(words)
        places = [
            f"first {min(index, 6)}",
            f"last {min(len(paper) - 1 - index, 6)}",
            f"fifth {5 * index // len(paper)}",
            f"length {min(len(words) // 8, 6)}",
            f"authors {min(first_person, 3)} {speaks}",
            f"authors before {min(first_person, 1)}",
        ]
        first_person += speaks
        row |= dict.fromkeys(places, PLACE)
        row["place"] = PLACE * 2 * (index / len(paper) - 0.5)
        row["count"] = PLACE * min(len(paper) / 7 - 1, 2)
        for offset, value in ((-1, CONTEXT), (0, CATEGORY), (1, CONTEXT)):
            if 0 <= index + offset < len(paper):
                for category, probability in enumerate(categories[index + offset]):
                    row[f"category {category} at {offset}"] = value * probability
        rows.append(row)
    return rows
