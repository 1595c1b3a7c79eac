"""Texts as sentences of words, and answers as the words that they cover."""

from collections import defaultdict
from dataclasses import dataclass
from typing import Self

from modeling.extractors.base import Example
from modeling.labels import Status
from modeling.questionnaire import Questionnaire
from modeling.text import Span, split_sentences, tokenize, tokens_within

# Decoding takes time and memory in the square of a sentence's length, so longer ones are cut.
MAX_SENTENCE_WORDS = 96


@dataclass(frozen=True)
class Sentence:
    tokens: list[Span]
    words: list[str]

    @classmethod
    def of(cls, text: str, tokens: list[Span]) -> Self:
        return cls(tokens, [token.of(text) for token in tokens])

    def span(self, words: range) -> Span:
        return Span(self.tokens[words[0]].start, self.tokens[words[-1]].end)


def read_sentences(text: str) -> list[Sentence]:
    tokens = tokenize(text)
    sentences = []
    for whole in split_sentences(text, tokens):
        parts = -(-len(whole) // MAX_SENTENCE_WORDS)
        for part in range(parts):
            indexes = whole[len(whole) * part // parts : len(whole) * (part + 1) // parts]
            sentences.append(Sentence.of(text, tokens[indexes.start : indexes.stop]))
    return sentences


@dataclass(frozen=True)
class LabelledPaper:
    """Questions and sentences are given by their index."""

    text: str
    sentences: list[Sentence]
    ticks: dict[str, bool]
    # Question -> sentence -> runs of words. No sentences means "no answer"; absent is unknown.
    answers: dict[int, dict[int, list[range]]]

    @classmethod
    def from_example(cls, example: Example, questionnaire: Questionnaire) -> Self:
        sentences = read_sentences(example.text)
        answers: dict[int, dict[int, list[range]]] = {}
        for index, question in enumerate(questionnaire.questions):
            answer = example.labels.answers.get(question.key)
            if answer is None:
                continue
            if answer.status != Status.ANSWERED:
                answers[index] = {}
            elif located := _locate(answer.spans, sentences):
                answers[index] = located
        return cls(example.text, sentences, example.labels.ticks, answers)


def _locate(spans: tuple[Span, ...], sentences: list[Sentence]) -> dict[int, list[range]]:
    runs: dict[int, list[range]] = defaultdict(list)
    for span in sorted(spans):
        pieces = [tokens_within(span, sentence.tokens) for sentence in sentences]
        longest = max(map(len, pieces), default=0)
        for index, piece in enumerate(pieces):
            # A word or two across the edge of a sentence is a slip of the mouse, not an answer.
            if not piece or len(piece) < min(longest, 3):
                continue
            if runs[index] and piece.start < runs[index][-1].stop:
                earlier = runs[index].pop()
                piece = range(earlier.start, max(earlier.stop, piece.stop))
            runs[index].append(piece)
    return dict(runs)
