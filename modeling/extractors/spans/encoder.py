"""A pretrained encoder with a head for each question, so that one reading answers them all."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock
from typing import Any, Self

import safetensors.torch
import torch
from cachetools import LRUCache
from torch import Tensor, nn

from modeling.extractors.base import DEFAULT_ENCODER
from modeling.extractors.documents import Sentence
from modeling.extractors.sharing import question_groups
from modeling.extractors.spans.pretrained import (
    READING_TYPE,
    Cutter,
    Windows,
    by_text,
    in_batches,
    load_network,
)
from modeling.extractors.spans.scores import USUAL_SCORE, SpanHead
from modeling.extractors.threads import all_threads
from modeling.questionnaire import Questionnaire

# A network that has learnt to answer questions expects one before the text.
PROMPT = "What?"
# With all six layers, the default reads only 20 abstracts a second on two cores.
_CHANGES: dict[str, dict[str, Any]] = {DEFAULT_ENCODER: {"num_hidden_layers": 4}}
_REMEMBERED_NUMBERS = 20_000_000  # 80 MB, or about 1,500 abstracts with 18 questions.


@dataclass
class Learnt:
    texts: set[int]  # Fingerprints of those whose answers it has seen.
    questions: set[str]  # Keys. On any other question, its scores mean nothing.


class Encoder:
    def __init__(
        self, network: Any, cutter: Cutter, questionnaire: Questionnaire, learnt: Learnt
    ) -> None:
        self.network, self.cutter = network, cutter
        self.questionnaire = questionnaire
        self.learnt = learnt
        self.folder: Path | None = None
        self._groups = question_groups(questionnaire)
        # A word as the first, the last or the inside of an answer, and as part of its sentence.
        self.projection = nn.Linear(network.config.hidden_size, 4 * len(self._groups), bias=False)
        nn.init.zeros_(self.projection.weight)
        self.head = SpanHead(len(self.questionnaire.questions))
        # Refits leave the encoder as it is, so the papers in the queue are read only once.
        self._scores: LRUCache[str, Tensor] = LRUCache(_REMEMBERED_NUMBERS, Tensor.numel)
        self._lock = Lock()

    @property
    def rows(self) -> dict[str, int]:
        """The place among its scores of each question that it has learnt."""
        keys = enumerate(self.questionnaire.by_key)
        return {key: index for index, key in keys if key in self.learnt.questions}

    def cut(self, text: str, paper: Sequence[Sentence]) -> Windows:
        return self.cutter.cut(PROMPT, text, paper)

    def forward(
        self, texts: Sequence[Windows], papers: Sequence[Sequence[Sentence]]
    ) -> list[Tensor]:
        """Scores as (3, words, questions), for each paper."""
        batch = self.cutter.batch(texts)
        states = self.network(**batch).last_hidden_state
        found = []
        with torch.autocast("cpu", enabled=False):
            for pieces, windows, paper in zip(
                by_text(states, batch, texts), texts, papers, strict=True
            ):
                scores = self.projection(pieces).unflatten(1, (4, -1)) @ self._groups
                opening, closing = scores[windows.first], scores[windows.last]
                sizes = torch.tensor([len(sentence.words) for sentence in paper])
                of = torch.repeat_interleave(sizes)
                sums = scores.new_zeros(len(paper), len(self.questionnaire.questions)).index_add(
                    0, of, opening[:, 3]
                )
                first = opening[:, 0] + (sums / sizes[:, None])[of] + USUAL_SCORE
                found.append(torch.stack([first, closing[:, 1], opening[:, 2] / 10]))
        return found

    @torch.no_grad()
    @all_threads()
    def score(self, papers: dict[str, list[Sentence]]) -> dict[str, Tensor]:
        with self._lock:
            found = {text: self._scores[text] for text in papers if text in self._scores}
        texts = [text for text in papers if text not in found]
        windows = [self.cut(text, papers[text]) for text in texts]
        for batch in in_batches(windows):
            scores = self.forward([windows[i] for i in batch], [papers[texts[i]] for i in batch])
            found |= zip([texts[i] for i in batch], scores, strict=True)
        with self._lock:
            self._scores.update(found)
        return found

    def own_weights(self) -> nn.Module:
        return nn.ModuleDict({"projection": self.projection, "head": self.head})

    @classmethod
    def pretrained(cls, name: str, questionnaire: Questionnaire) -> Self:
        network, cutter = load_network(name, torch.float32, **_CHANGES.get(name, {}))
        return cls(network, cutter, questionnaire, Learnt(set(), set()))

    def save(self, folder: Path) -> None:
        self.network.save_pretrained(folder)
        self.cutter.tokenizer.save_pretrained(folder)
        safetensors.torch.save_file(self.own_weights().state_dict(), folder / "heads.safetensors")
        facts = {
            "questionnaire": self.questionnaire.to_json(),
            "texts": sorted(self.learnt.texts),
            "questions": sorted(self.learnt.questions),
        }
        (folder / "heads.json").write_text(json.dumps(facts), encoding="utf-8")


@lru_cache(maxsize=2)
def load_encoder(folder: Path) -> Encoder:
    facts = json.loads((folder / "heads.json").read_bytes())
    questionnaire = Questionnaire.from_json(facts["questionnaire"])
    learnt = Learnt(set(facts["texts"]), set(facts["questions"]))
    encoder = Encoder(*load_network(str(folder), READING_TYPE), questionnaire, learnt)
    encoder.own_weights().load_state_dict(safetensors.torch.load_file(folder / "heads.safetensors"))
    encoder.folder = folder
    return encoder
