"""Known answers, laid out so that their loss takes a few large operations."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from modeling.extractors.documents import MAX_SENTENCE_WORDS, LabelledPaper

FIRST, LAST, INSIDE = range(3)
_WIDTHS = (16, 24, 32, 48, MAX_SENTENCE_WORDS)


class Targets:
    """Each known answer has a cell for each word of its paper. Unknown answers have none.

    Sentences are padded to the next of a few widths, and those of one width form a block.
    """

    def __init__(self, papers: Sequence[LabelledPaper], weights: Sequence[float]) -> None:
        answers: list[tuple[int, int, float]] = []  # Question, number of spans, weight.
        sentences: list[tuple[int, ...]] = []  # Answer, first word among all papers', size.
        spans: list[tuple[int, range, float]] = []  # Sentence, words within it, weight.
        offset = 0
        for paper, weight in zip(papers, weights, strict=True):
            sizes = [len(sentence.words) for sentence in paper.sentences]
            starts = (offset + np.cumsum([0, *sizes[:-1]])).tolist()
            offset += sum(sizes)
            for question, marked in paper.answers.items() if weight else ():
                spans += [(len(sentences) + n, run, weight) for n in marked for run in marked[n]]
                sentences += [(len(answers), *place) for place in zip(starts, sizes, strict=True)]
                answers.append((question, sum(map(len, marked.values())), weight))
        question, self.count, self.weight = torch.tensor(answers).float().reshape(-1, 3).T
        self.question = question.long()

        answer, start, size = torch.tensor(sentences, dtype=torch.long).reshape(-1, 3).T
        widths = torch.tensor(_WIDTHS)
        width = widths[torch.bucketize(size.contiguous(), widths)]
        order = width.argsort(stable=True)
        self.answer_of_sentence = answer[order]
        self.is_real = [torch.arange(each) < size[width == each, None] for each in _WIDTHS]

        first_cell = torch.empty_like(order)
        first_cell[order] = width[order].cumsum(0) - width[order]
        sentence = order.repeat_interleave(width[order])
        place = torch.arange(len(sentence)) - first_cell[sentence]
        self.word_of_cell = start[sentence] + place.minimum(size[sentence] - 1)
        self.question_of_cell = self.question[answer[sentence]]

        # How often, by weight, each cell's three scores and each length occur in a marked span.
        marks = np.zeros((3, len(sentence)), dtype=np.float32)
        lengths = np.zeros(MAX_SENTENCE_WORDS, dtype=np.float32)
        cells = first_cell.tolist()
        for index, run, weight in spans:
            first, last = cells[index] + run[0], cells[index] + run[-1]
            marks[FIRST, first] += weight
            marks[LAST, last] += weight
            marks[INSIDE, first : last + 1] += weight
            lengths[len(run) - 1] += weight
        self.marks, self.lengths = torch.from_numpy(marks), torch.from_numpy(lengths)

    def by_block(self, scores: Tensor) -> Sequence[Tensor]:
        return torch.split(scores, [real.numel() for real in self.is_real], 1)
