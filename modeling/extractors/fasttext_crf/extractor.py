"""fastText sorts the sentences, a ranker picks some for each question, a biLSTM-CRF tags them."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random
from typing import Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from modeling.extractors.base import (
    NO_OPTIONS,
    Example,
    Guess,
    Options,
    Prediction,
    Progress,
    part_of,
)
from modeling.extractors.documents import LabelledPaper, Sentence, read_sentences
from modeling.extractors.fasttext_crf.decoding import best_runs
from modeling.extractors.fasttext_crf.ranker import SentenceRanker
from modeling.extractors.fasttext_crf.sorter import SentenceSorter, categories, train_sorter
from modeling.extractors.fasttext_crf.tagger import WordTagger
from modeling.extractors.linear import Vocabulary
from modeling.extractors.threads import one_thread
from modeling.extractors.ticks import TickModel
from modeling.questionnaire import Questionnaire
from modeling.text import Span

# About 6,000 abstracts. Beyond that a random sample is used, which bounds time and memory.
MAX_TRAINING_WORDS = 1_500_000
SENTENCES_TRIED = 3
MIN_CONFIDENCE = 0.2
# The chance of holding an answer at which a further sentence adds its spans.
MIN_FURTHER = 0.35


@dataclass(frozen=True)
class FastTextCrf:
    questionnaire: Questionnaire
    sorter: SentenceSorter
    ranker: SentenceRanker
    tagger: WordTagger
    ticks: TickModel
    answers_seen: list[int]  # For each question, the training papers that have a span for it.

    @classmethod
    def train(
        cls,
        examples: Sequence[Example],
        questionnaire: Questionnaire,
        *,
        seed: int,
        progress: Progress,
        options: Options = NO_OPTIONS,
    ) -> Self:
        with one_thread():
            papers = _read(examples, questionnaire, seed, part_of(progress, 0.0, 0.05))
            sorter, sorted_as = train_sorter(
                papers, questionnaire, seed, part_of(progress, 0.05, 0.15)
            )
            ranker = SentenceRanker.fit(
                papers, sorted_as, questionnaire, part_of(progress, 0.15, 0.3)
            )
            ticks = TickModel.fit(
                papers, questionnaire.proposal_types, part_of(progress, 0.3, 0.35)
            )
            tagger = WordTagger.fit(papers, questionnaire, seed, part_of(progress, 0.35, 1.0))
        answers_seen = [
            sum(bool(paper.answers.get(question)) for paper in papers)
            for question in range(len(questionnaire.questions))
        ]
        progress(1.0, "Trained")
        return cls(questionnaire, sorter, ranker, tagger, ticks, answers_seen)

    @property
    def settings(self) -> dict[str, Any]:
        return {"max_training_words": MAX_TRAINING_WORDS, "min_confidence": MIN_CONFIDENCE}

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        with one_thread(), torch.inference_mode():
            return [
                Prediction(self.ticks.probabilities(paper), self._guess(paper))
                for paper in map(read_sentences, texts)
            ]

    def _guess(self, paper: list[Sentence]) -> dict[str, Guess]:
        questions = self.questionnaire.questions
        if not paper:
            return {question.key: Guess((), 0.0, False) for question in questions}
        log_odds = self.ranker.log_odds(paper, self.sorter.probabilities(paper))
        holds = log_odds.sigmoid().T  # (questions, sentences)

        chances, tried = holds.topk(min(SENTENCES_TRIED, len(paper)))  # (questions, tried)
        needed, sentence_of = tried.flatten().unique(return_inverse=True)  # type: ignore[no-untyped-call]
        sentences = [paper[index] for index in needed.tolist()]
        states = self.tagger.read([self.tagger.encode(sentence) for sentence in sentences])
        question_of = torch.arange(len(questions)).repeat_interleave(tried.shape[1])
        emissions = self.tagger.emissions(states[sentence_of], question_of)
        runs, overlaps = best_runs(self.tagger.crf, emissions, sentences, sentence_of)
        expected, choices = (chances * overlaps.view_as(chances)).max(1)

        guesses = {}
        for index, question in enumerate(questions):
            choice, seen = int(choices[index]), self.answers_seen[index]
            # The F1 that the span is expected to have, discounted while answers have been few.
            confidence = float(expected[index]) * seen / (seen + 1)
            best = paper[int(tried[index, choice])].span(runs[index * tried.shape[1] + choice])
            spans = [best]
            if question.max_spans > 1 and seen:
                likely = self._likely_spans(paper, index, holds[index])
                spans += [span for span in likely if not span.overlaps(best)]
            suggested = confidence >= MIN_CONFIDENCE
            guesses[question.key] = Guess(
                tuple(spans[: question.max_spans]),
                confidence,
                suggested,
                uncertainty=1 - confidence,
            )
        return guesses

    def _likely_spans(self, paper: list[Sentence], question: int, holds: Tensor) -> list[Span]:
        """The spans of the sentences that may well hold an answer, likeliest sentence first."""
        count = min(
            int((holds > MIN_FURTHER).sum()), self.questionnaire.questions[question].max_spans
        )
        sentences = [paper[index] for index in holds.topk(count).indices.tolist()]
        return [
            sentence.span(run)
            for sentence, runs in zip(sentences, self.tagger.tag(sentences, question), strict=True)
            for run in runs
        ]

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        settings = {
            "questionnaire": self.questionnaire.to_json(),
            "answers_seen": self.answers_seen,
            "ranker": self.ranker.vocabulary.names,
            "tagger": self.tagger.vocabulary.names,
            "ticks": self.ticks.vocabulary.names,
        }
        (folder / "fasttext_crf.json").write_text(json.dumps(settings), encoding="utf-8")
        safetensors.torch.save_file(self._weights().state_dict(), folder / "weights.safetensors")
        self.sorter.save(folder / "sentences.fasttext")

    @classmethod
    def load(cls, folder: Path) -> Self:
        settings = json.loads((folder / "fasttext_crf.json").read_bytes())
        questionnaire = Questionnaire.from_json(settings["questionnaire"])
        model = cls(
            questionnaire,
            SentenceSorter.load(folder / "sentences.fasttext", len(categories(questionnaire)) + 1),
            SentenceRanker(Vocabulary(settings["ranker"]), questionnaire),
            WordTagger(Vocabulary(settings["tagger"]), questionnaire),
            TickModel(Vocabulary(settings["ticks"]), questionnaire.proposal_types),
            settings["answers_seen"],
        )
        model._weights().load_state_dict(
            safetensors.torch.load_file(folder / "weights.safetensors")
        )
        return model

    def _weights(self) -> nn.Module:
        return nn.ModuleDict({"ranker": self.ranker, "tagger": self.tagger, "ticks": self.ticks})


def _read(
    examples: Sequence[Example], questionnaire: Questionnaire, seed: int, progress: Progress
) -> list[LabelledPaper]:
    papers = []
    words = 0
    for done, example in enumerate(Random(seed).sample(examples, len(examples))):
        progress(done / len(examples), "Reading papers")
        paper = LabelledPaper.from_example(example, questionnaire)
        if paper.sentences and (paper.answers or paper.ticks):
            papers.append(paper)
            words += sum(len(sentence.words) for sentence in paper.sentences)
        if words >= MAX_TRAINING_WORDS:
            break
    return papers
