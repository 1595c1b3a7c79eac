"""Pools what the ranker, the encoder and the reader believe, and makes predictions of it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from os.path import relpath
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from modeling.extractors.base import Guess, Prediction
from modeling.extractors.documents import Sentence, read_sentences
from modeling.extractors.linear import Vocabulary, one_thread
from modeling.extractors.sharing import families, worded_alike
from modeling.extractors.spans.calibration import Calibration
from modeling.extractors.spans.decoding import decode
from modeling.extractors.spans.ranker import SpanRanker
from modeling.extractors.spans.scores import Belief, Candidates
from modeling.extractors.ticks import TickModel
from modeling.questionnaire import Questionnaire

if TYPE_CHECKING:
    from modeling.extractors.spans.encoder import Encoder
    from modeling.extractors.spans.reader import Reader

# The weights of log-probabilities in the pool. Their sum is below 1 where a part is overconfident.
RANKER_ALONE = 0.9
RANKER_WITH_READER, READER_WITH_RANKER, READER_ALONE = 0.55, 0.35, 0.55
RANKER_WITH_ENCODER, ENCODER = 0.35, 0.7
READER_DOUBT = 0.15  # How much the reader's own "no answer" counts.
HALF_TRUST = 8  # The answers at which the ranker has half its weight beside the reader.
LIKELY_TICK = 0.3
_AT_ONCE = 64


# By name, since importing transformers takes seconds that the quick learner alone does not need.
def load_encoder(folder: Path) -> "Encoder":
    encoder: Encoder = resolve_name("modeling.extractors.spans.encoder:load_encoder")(folder)
    return encoder


def load_reader(name: str) -> "Reader":
    reader: Reader = resolve_name("modeling.extractors.spans.reader:load_reader")(name)
    return reader


@dataclass(frozen=True)
class Pool:
    questionnaire: Questionnaire
    ranker: SpanRanker
    ticks: TickModel
    calibration: Calibration
    answers_seen: list[int]  # For each question, the ranker's examples of it and its siblings.
    settings: dict[str, Any]
    encoder: "Encoder | None" = None
    reader: str = ""
    for_reader: Sequence[int] = ()  # The questions that the reader is asked.

    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        predictions = []
        for start in range(0, len(texts), _AT_ONCE):
            predictions += self._predict(texts[start : start + _AT_ONCE])
        return predictions

    def _predict(self, texts: Sequence[str]) -> list[Prediction]:
        papers = {text: paper for text in texts if (paper := read_sentences(text))}
        with one_thread(), torch.no_grad():
            ticks = {text: self.ticks.probabilities(papers.get(text, [])) for text in texts}
        guesses = self.guess(papers, {text: self.likely_asked(ticks[text]) for text in papers})
        blank = dict.fromkeys(self.questionnaire.by_key, Guess((), 0.0, False, no_answer=1.0))
        return [Prediction(ticks[text], guesses.get(text, blank)) for text in texts]

    @torch.no_grad()
    def guess(
        self, papers: dict[str, list[Sentence]], asked: dict[str, list[int]], *, only: bool = False
    ) -> dict[str, dict[str, Guess]]:
        guesses = {}
        for text, candidates, belief in self.believe(papers, asked, only=only):
            with one_thread():
                raw = decode(papers[text], candidates, belief, self.questionnaire.questions)
                calibrated = self.calibration.apply_to(raw, self._grounds)
            guesses[text] = dict(zip(self.questionnaire.by_key, calibrated, strict=True))
        return guesses

    def likely_asked(self, ticks: dict[str, float]) -> list[int]:
        bar = min(LIKELY_TICK, max(ticks.values(), default=0))
        questions = enumerate(self.questionnaire.questions)
        return [index for index, q in questions if not q.when or ticks[q.when] >= bar]

    @torch.no_grad()
    def believe(
        self, papers: dict[str, list[Sentence]], asked: dict[str, list[int]], *, only: bool = False
    ) -> Iterator[tuple[str, Candidates, Belief]]:
        """With `only`, the reader is spared the questions that are not in `asked`."""
        if not papers:
            return
        with one_thread():
            ranked = self.ranker.score(list(papers.values()))
        encoded = self.encoder.score(papers) if self.encoder else {}
        for text, scores in zip(papers, ranked, strict=True):
            with one_thread():
                candidates = Candidates.of(papers[text])
                belief = self.ranker.head.belief(scores, candidates)
                pooled = Belief(belief.spans * RANKER_ALONE, belief.count, belief.answered)
                if self.encoder:
                    deep = self.encoder.head.belief(encoded[text], candidates)
                    self._add_encoder(pooled, belief, deep)
            for question, wording in self._wordings(asked[text], only).items():
                spans, answered = load_reader(self.reader).score(text, wording, candidates)
                self._add_reader(pooled, belief, question, spans, answered)
            with one_thread():
                pooled = pooled._replace(spans=pooled.spans.log_softmax(1))
            yield text, candidates, pooled

    def _add_encoder(self, pooled: Belief, belief: Belief, deep: Belief) -> None:
        ours, theirs = self._encoder_rows
        pooled.spans[ours] = RANKER_WITH_ENCODER * belief.spans[ours] + ENCODER * deep.spans[theirs]
        pooled.count[ours] = (belief.count[ours] + deep.count[theirs]) / 2
        pooled.answered[ours] = (belief.answered[ours] + deep.answered[theirs]) / 2

    def _add_reader(
        self, pooled: Belief, belief: Belief, row: int, spans: Tensor, answered: Tensor
    ) -> None:
        trust = self.answers_seen[row] / (self.answers_seen[row] + HALF_TRUST)
        weight = trust * READER_WITH_RANKER + (1 - trust) * READER_ALONE
        pooled.spans[row] = trust * RANKER_WITH_READER * belief.spans[row] + weight * spans
        pooled.count[row] *= trust
        # Readers learn from fact questions, and give up on open ones too soon: hence the offset.
        doubt = 2 + READER_DOUBT * answered
        pooled.answered[row] = trust * belief.answered[row] + (1 - trust) * doubt

    def _wordings(self, asked: list[int], only: bool) -> dict[int, str]:
        """A question that is unlikely to be asked shares the reading of a sibling like it."""
        questions, wordings = self.questionnaire.questions, {}
        for index in self.for_reader:
            if index in asked:
                wordings[index] = questions[index].text
            elif not only:
                twins = self._twins[index]
                wordings[index] = questions[next((t for t in twins if t in asked), twins[0])].text
        return wordings

    @cached_property
    def _twins(self) -> list[list[int]]:
        questions, family = self.questionnaire.questions, families(self.questionnaire)
        return [
            [
                index
                for index, other in enumerate(questions)
                if family[index] == own and worded_alike(question, other)
            ]
            for question, own in zip(questions, family, strict=True)
        ]

    @cached_property
    def _encoder_rows(self) -> tuple[Tensor, Tensor]:
        """The questionnaire may have changed since the encoder was trained."""
        known = self.encoder.rows if self.encoder else {}
        keys = enumerate(self.questionnaire.by_key)
        pairs = [(index, known[key]) for index, key in keys if key in known]
        ours, theirs = torch.tensor(pairs, dtype=torch.long).reshape(-1, 2).T
        return ours, theirs

    @cached_property
    def _grounds(self) -> Tensor:
        """From 0 to 1: a question that no part has learnt gets no confidence."""
        seen = torch.tensor(self.answers_seen)
        grounds = seen / (seen + 1)
        grounds[list(self.for_reader)] = grounds[self._encoder_rows[0]] = 1
        return grounds

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        if self.encoder and not self.encoder.folder:
            self.encoder.save(folder / "encoder")
        saved = self.encoder.folder or folder / "encoder" if self.encoder else None
        facts = {
            "questionnaire": self.questionnaire.to_json(),
            "answers_seen": self.answers_seen,
            "settings": self.settings,
            "ticks": self.ticks.vocabulary.names,
            "encoder": saved and relpath(saved, folder),
            "reader": self.reader,
            "for_reader": list(self.for_reader),
        }
        (folder / "model.json").write_text(json.dumps(facts), encoding="utf-8")
        safetensors.torch.save_file(self._weights().state_dict(), folder / "weights.safetensors")

    @classmethod
    def load(cls, folder: Path) -> Self:
        facts = json.loads((folder / "model.json").read_bytes())
        weights = safetensors.torch.load_file(folder / "weights.safetensors")
        questionnaire = Questionnaire.from_json(facts["questionnaire"])
        if facts["reader"]:
            load_reader(facts["reader"])
        pool = cls(
            questionnaire,
            SpanRanker(weights["ranker.keys"], questionnaire),
            TickModel(Vocabulary(facts["ticks"]), questionnaire.proposal_types),
            Calibration(len(questionnaire.questions)),
            facts["answers_seen"],
            facts["settings"],
            load_encoder((folder / facts["encoder"]).resolve()) if facts["encoder"] else None,
            facts["reader"],
            facts["for_reader"],
        )
        pool._weights().load_state_dict(weights)
        return pool

    def _weights(self) -> nn.Module:
        parts = {"ranker": self.ranker, "ticks": self.ticks, "calibration": self.calibration}
        return nn.ModuleDict(parts)
