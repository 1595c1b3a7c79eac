"""Pools what the ranker, the encoder and the reader believe, and makes predictions of it."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os.path import relpath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import safetensors.torch
import torch
from torch import Tensor, nn

from modeling.extractors.base import Guess, Prediction
from modeling.extractors.documents import LabelledPaper, Sentence, read_sentences
from modeling.extractors.linear import Vocabulary
from modeling.extractors.sharing import families
from modeling.extractors.spans import mixing
from modeling.extractors.spans.calibration import Calibration
from modeling.extractors.spans.decoding import decode
from modeling.extractors.spans.ranker import SpanRanker
from modeling.extractors.spans.scores import Belief, Candidates
from modeling.extractors.threads import one_thread
from modeling.extractors.ticks import TickModel
from modeling.questionnaire import Questionnaire

if TYPE_CHECKING:
    from modeling.extractors.spans.encoder import Encoder
    from modeling.extractors.spans.reader import Reader

LIKELY_TICK = 0.3
_AT_ONCE = 64


# Imported on first use, since transformers takes seconds that the quick learner alone can save.
def load_encoder(folder: Path) -> "Encoder":
    from modeling.extractors.spans import encoder

    return encoder.load_encoder(folder)


def load_reader(name: str) -> "Reader":
    from modeling.extractors.spans import reader

    return reader.load_reader(name)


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
    mixer: mixing.Mixer = field(default_factory=mixing.Mixer)

    @one_thread()
    def predict(self, texts: Sequence[str]) -> list[Prediction]:
        predictions = []
        for start in range(0, len(texts), _AT_ONCE):
            predictions += self._predict(texts[start : start + _AT_ONCE])
        return predictions

    @torch.no_grad()
    def _predict(self, texts: Sequence[str]) -> list[Prediction]:
        papers = {text: paper for text in texts if (paper := read_sentences(text))}
        ticks = {text: self.ticks.probabilities(papers.get(text, [])) for text in texts}
        asked = {text: self.likely_asked(ticks[text]) for text in papers}
        keys = self.questionnaire.by_key
        guesses = {
            text: dict(zip(keys, self.calibration.apply_to(raw), strict=True))
            for text, raw in self.guess(papers, asked).items()
        }
        blank = dict.fromkeys(keys, Guess((), 0.0, False, no_answer=1.0))
        return [Prediction(ticks[text], guesses.get(text, blank)) for text in texts]

    def guess(
        self, papers: dict[str, list[Sentence]], asked: dict[str, list[int]], *, only: bool = False
    ) -> dict[str, list[Guess]]:
        """Not yet calibrated."""
        questions, guesses = self.questionnaire.questions, {}
        for text, candidates, belief in self.believe(papers, asked, only=only):
            guesses[text] = decode(papers[text], candidates, belief, questions, self._grounds)
        return guesses

    def likely_asked(self, ticks: dict[str, float]) -> list[int]:
        bar = min(LIKELY_TICK, max(ticks.values(), default=0))
        likely = self.questionnaire.asked([kind for kind in ticks if ticks[kind] >= bar])
        return [n for n, question in enumerate(self.questionnaire.questions) if question in likely]

    @torch.no_grad()
    def believe(
        self, papers: dict[str, list[Sentence]], asked: dict[str, list[int]], *, only: bool = False
    ) -> Iterator[tuple[str, Candidates, Belief]]:
        """With `only`, the reader is spared the questions that are not in `asked`."""
        ours = self._encoder_rows[0]
        for text, candidates, ranker, encoder in self._parts(papers):
            read = {
                row: load_reader(self.reader).believe(text, wording, candidates)
                for row, wording in self._wordings(asked[text], only).items()
            }
            pooled = mixing.alone(ranker)
            if encoder:
                pooled.put(ours, self.mixer.mix(ranker.rows(ours), encoder))
            for row, reader in read.items():
                mixed = mixing.with_reader(ranker.rows(row), reader, self.answers_seen[row])
                pooled.put(row, mixed)
            pooled = pooled._replace(spans=pooled.spans.log_softmax(1))
            yield text, candidates, pooled

    @torch.no_grad()
    def evidence(self, papers: Sequence[LabelledPaper]) -> list[mixing.Evidence]:
        """What the ranker and the encoder each make of the answers that are marked in `papers`."""
        by_text, found = {paper.text: paper for paper in papers}, []
        sentences = {text: paper.sentences for text, paper in by_text.items()}
        for text, candidates, ranker, encoder in self._parts(sentences):
            for place, row in enumerate(self._encoder_rows[0].tolist()):
                if encoder and (runs := by_text[text].answers.get(row)):
                    marked = candidates.among(sentences[text], runs)
                    found.append(mixing.Evidence(ranker.spans[row], encoder.spans[place], marked))
        return found

    def _parts(
        self, papers: dict[str, list[Sentence]]
    ) -> Iterator[tuple[str, Candidates, Belief, Belief | None]]:
        """The ranker's belief, and the encoder's on the questions that it knows."""
        if not papers:
            return
        ranked = self.ranker.score(list(papers.values()))
        encoded = self.encoder.score(papers) if self.encoder else {}
        for text, scores in zip(papers, ranked, strict=True):
            candidates = Candidates.of(papers[text])
            ranker, encoder = self.ranker.head.belief(scores, candidates), None
            if self.encoder:
                encoder = self.encoder.head.belief(encoded[text], candidates)
                encoder = encoder.rows(self._encoder_rows[1])
            yield text, candidates, ranker, encoder

    def _wordings(self, asked: list[int], only: bool) -> dict[int, str]:
        """A question that is unlikely to be asked shares the reading of a sibling."""
        questions, family = self.questionnaire.questions, families(self.questionnaire)
        stand_ins = {family[index]: index for index in asked}
        wordings = {}
        for index in self.for_reader:
            if index in asked:
                wordings[index] = questions[index].text
            elif not only:
                wordings[index] = questions[stand_ins.get(family[index], family[index])].text
        return wordings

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
        names = ("ranker", "ticks", "calibration", "mixer")
        return nn.ModuleDict({name: getattr(self, name) for name in names})
