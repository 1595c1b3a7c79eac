"""A pretrained question-answering model. It needs no answers, but reads once for each question."""

from functools import lru_cache

import torch
from torch import Tensor

from modeling.extractors.documents import read_sentences
from modeling.extractors.spans.pretrained import READING_TYPE, by_text, load_network
from modeling.extractors.spans.scores import Belief, Candidates
from modeling.extractors.threads import all_threads

# Readers learn from questions of fact, and give up on open ones too soon. So their log-odds that
# there is an answer are shrunk, and shifted.
DOUBT, USUAL_ODDS = 0.4, 1.5


class Reader:
    def __init__(self, name: str) -> None:
        self._network, self._cutter = load_network(name, READING_TYPE, for_answering=True)
        # A reading never changes, so after a refit the papers in the queue cost next to nothing.
        self._read = lru_cache(maxsize=20_000)(self._read_afresh)

    def believe(self, text: str, question: str, candidates: Candidates) -> Belief:
        edges, nothing = self._read(text, question)
        spans = edges[0, candidates.first] + edges[1, candidates.last]
        answered = USUAL_ODDS + DOUBT * (spans.logsumexp(0) - nothing)
        return Belief(spans.log_softmax(0), torch.tensor(0.0), answered)

    @torch.no_grad()
    @all_threads()
    def _read_afresh(self, text: str, question: str) -> tuple[Tensor, float]:
        windows = self._cutter.cut(question, text, read_sentences(text))
        batch = self._cutter.batch([windows])
        output = self._network(**batch)
        logits = torch.stack([output.start_logits, output.end_logits], 2)
        (pieces,) = by_text(logits, batch, [windows])
        # Such a model says "no answer" by pointing at a window's first piece.
        nothing = float(logits[:, 0].float().sum(1).min())
        return torch.stack([pieces[windows.first, 0], pieces[windows.last, 1]]), nothing


@lru_cache(maxsize=1)
def load_reader(name: str) -> Reader:
    return Reader(name)
