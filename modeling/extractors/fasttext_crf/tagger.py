"""The second stage: a biLSTM-CRF (Huang et al., 2015) tags the answer's words in a sentence.

The sentence is read once and each question has its own row of tags, so answers may overlap.
A row is trained only where it has an answer: whether it has one is the ranker's business.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice
from math import ceil, sqrt
from typing import NamedTuple, Self

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torchcrf import CRF

from modeling.extractors.base import Progress
from modeling.extractors.documents import LabelledPaper, Sentence
from modeling.extractors.linear import UNKNOWN, Vocabulary
from modeling.extractors.sharing import question_groups
from modeling.questionnaire import Questionnaire

# On a few hundred answers one network depends much on its seed, so several are averaged.
NETWORKS = 4
WIDTH = 48
HIDDEN = 48
DROPOUT = 0.5
WORD_DROPOUT = 0.2
BATCH = 16
EPOCHS = 14
MIN_STEPS = 40
MAX_STEPS = 3000
LEARNING_RATE = 0.01
WEIGHT_DECAY = 0.3
FORBIDDEN = -1e4
_STEP = "Tagging words"


class Tag(IntEnum):
    """Words outside are `BEFORE` or `AFTER` the first span, so the CRF can insist on one."""

    BEFORE = 0
    FIRST = 1
    INSIDE = 2
    LAST = 3
    ONLY = 4
    AFTER = 5


_OPENING = [Tag.FIRST, Tag.ONLY]
_CLOSED = [Tag.LAST, Tag.ONLY, Tag.AFTER]
# The network scores a word as a span's start, as part of it and as its end. Tags add these up.
# The middle score counts for every word of a span, so it is scaled down not to drown the others.
_SCORES_TO_TAGS = torch.tensor(
    [
        [0.0, 1.0, 0.0, 0.0, 1.0, 0.0],
        [0.0, 0.1, 0.1, 0.1, 0.1, 0.0],
        [0.0, 0.0, 0.0, 1.0, 1.0, 0.0],
    ]
)


def runs_to_tags(runs: Sequence[range], length: int) -> list[Tag]:
    """`runs` are in order and do not overlap."""
    tags = [Tag.BEFORE if index < runs[0].start else Tag.AFTER for index in range(length)]
    for run in runs:
        middle = [Tag.INSIDE] * (len(run) - 2)
        tags[run.start : run.stop] = [Tag.FIRST, *middle, Tag.LAST] if len(run) > 1 else [Tag.ONLY]
    return tags


def tags_to_runs(tags: Sequence[int]) -> list[range]:
    starts = [index for index, tag in enumerate(tags) if tag in _OPENING]
    ends = [index for index, tag in enumerate(tags) if tag in (Tag.LAST, Tag.ONLY)]
    return [range(start, end + 1) for start, end in zip(starts, ends, strict=True)]


class _Row(NamedTuple):
    features: Tensor  # (words, features)
    question: int
    tags: Tensor  # (words,)


class _BiLstm(nn.Module):
    def __init__(self, features: int, groups: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(features, WIDTH, padding_idx=UNKNOWN)
        self.rightward = nn.LSTM(WIDTH, HIDDEN, batch_first=True)
        self.leftward = nn.LSTM(WIDTH, HIDDEN, batch_first=True)
        self.heads = nn.Parameter(torch.zeros(groups, 2 * HIDDEN, 3))

    def forward(self, features: Tensor, lengths: Tensor, noise: torch.Generator | None) -> Tensor:
        """From (sentences, words, features) to (sentences, words, 2 * HIDDEN)."""
        if noise:
            features = features * (torch.rand(features.shape, generator=noise) > WORD_DROPOUT)
        words = _drop(self.embedding(features).sum(2), noise)
        # Turning each sentence round within its own length keeps the padding out of the leftward
        # pass, without packed sequences, which the CPU's fast LSTM kernel does not take.
        turned = (lengths[:, None] - 1 - torch.arange(words.shape[1])) % words.shape[1]
        rows = torch.arange(len(words))[:, None]
        rightward, _ = self.rightward(words)
        leftward, _ = self.leftward(words[rows, turned])
        return _drop(torch.cat([rightward, leftward[rows, turned]], dim=2), noise)

    @torch.no_grad()
    def initialize(self, generator: torch.Generator) -> None:
        self.embedding.weight.normal_(std=0.1, generator=generator)
        self.embedding.weight[UNKNOWN] = 0
        for weights in [*self.rightward.parameters(), *self.leftward.parameters()]:
            weights.uniform_(-(HIDDEN**-0.5), HIDDEN**-0.5, generator=generator)


class WordTagger(nn.Module):
    def __init__(self, vocabulary: Vocabulary, questionnaire: Questionnaire) -> None:
        super().__init__()
        self.vocabulary = vocabulary
        self.groups = question_groups(questionnaire)
        self._members = [_BiLstm(len(vocabulary), len(self.groups)) for _ in range(NETWORKS)]
        self.networks = nn.ModuleList(self._members)
        self.crf = CRF(len(Tag), batch_first=True)

    def encode(self, sentence: Sentence) -> Tensor:
        ids = self.vocabulary.ids(_describe(sentence))
        return torch.tensor(ids).reshape(len(sentence.words), -1)

    def read(self, encoded: Sequence[Tensor], noise: torch.Generator | None = None) -> Tensor:
        """States, as (sentences, networks, words, 2 * HIDDEN). `noise` turns dropout on."""
        features = pad_sequence(list(encoded), batch_first=True)
        lengths = torch.tensor([len(sentence) for sentence in encoded])
        return torch.stack([network(features, lengths, noise) for network in self._members], dim=1)

    def emissions(self, states: Tensor, questions: Tensor) -> Tensor:
        """The networks' mean scores for one question per sentence, as (sentences, words, tags)."""
        return self._emissions_by_network(states, questions).mean(1)

    def _emissions_by_network(self, states: Tensor, questions: Tensor) -> Tensor:
        by_group = torch.stack([network.heads for network in self._members])
        heads = torch.einsum("gs,nghk->snhk", self.groups[:, questions], by_group)
        return states @ heads @ _SCORES_TO_TAGS  # (sentences, networks, words, tags)

    def tag(self, sentences: Sequence[Sentence], question: int) -> list[list[range]]:
        """The likeliest tagging of each sentence, which has one span or several."""
        if not sentences:
            return []
        states = self.read([self.encode(sentence) for sentence in sentences])
        emissions = self.emissions(states, torch.full([len(sentences)], question))
        lengths = torch.tensor([len(sentence.words) for sentence in sentences])
        paths = self.crf.decode(emissions, torch.arange(emissions.shape[1]) < lengths[:, None])
        return [tags_to_runs(tags) for tags in paths]

    @classmethod
    def fit(
        cls,
        papers: Sequence[LabelledPaper],
        questionnaire: Questionnaire,
        seed: int,
        progress: Progress,
    ) -> Self:
        marked = [
            (paper.sentences[index], question, runs)
            for paper in papers
            for question, sentences in paper.answers.items()
            for index, runs in sentences.items()
        ]
        # Its own generator, because the global one is shared with the worker's other threads.
        generator = torch.Generator().manual_seed(seed)
        tagger = cls(
            _common_features([sentence for sentence, _, _ in marked], progress), questionnaire
        )
        tagger._initialize(generator)
        rows = []
        for sentence, question, runs in marked:
            progress(0.0, _STEP)
            tags = torch.tensor(runs_to_tags(runs, len(sentence.words)))
            rows.append(_Row(tagger.encode(sentence), question, tags))
        if not rows:
            return tagger

        steps = min(max(EPOCHS * len(rows) // BATCH, MIN_STEPS), MAX_STEPS)
        optimizer = torch.optim.AdamW(
            [
                {"params": tagger.networks.parameters()},
                {"params": tagger.crf.parameters(), "weight_decay": 0.0},
            ],
            weight_decay=WEIGHT_DECAY,
            fused=True,
        )
        for step, batch in enumerate(islice(_batches(rows, generator), steps)):
            progress(step / steps, _STEP)
            for group in optimizer.param_groups:
                group["lr"] = LEARNING_RATE * (1 - step / steps)
            states = tagger.read([row.features for row in batch], noise=generator)
            questions = torch.tensor([row.question for row in batch])
            # Each network is judged alone, so that their errors differ and cancel in the mean.
            emissions = tagger._emissions_by_network(states, questions).flatten(0, 1)
            tags = pad_sequence([row.tags for row in batch], batch_first=True, padding_value=-1)
            tags = tags.repeat_interleave(NETWORKS, dim=0)
            loss = -tagger.crf(emissions, tags.clamp(min=0), mask=tags >= 0, reduction="mean")
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(tagger.parameters(), 5.0)
            optimizer.step()
        return tagger

    @torch.no_grad()
    def _initialize(self, generator: torch.Generator) -> None:
        for network in self._members:
            network.initialize(generator)
        # A forbidden step has no probability, hence no gradient, and stays forbidden.
        for weights in self.crf.parameters():
            weights.fill_(FORBIDDEN)
        self.crf.start_transitions[[Tag.BEFORE, *_OPENING]] = 0
        self.crf.transitions[Tag.BEFORE, [Tag.BEFORE, *_OPENING]] = 0
        for tag in (Tag.FIRST, Tag.INSIDE):
            self.crf.transitions[tag, [Tag.INSIDE, Tag.LAST]] = 0
        for tag in _CLOSED:
            self.crf.transitions[tag, Tag.AFTER] = 0
            self.crf.transitions[tag, _OPENING] = -6  # A second span in one sentence is rare.
        self.crf.end_transitions[_CLOSED] = 0


def _common_features(sentences: Sequence[Sentence], progress: Progress) -> Vocabulary:
    """Answers begin and end at common words. Rare ones only let the network memorise sentences."""
    distinct = {tuple(sentence.words): sentence for sentence in sentences}

    def names() -> Iterator[str]:
        for sentence in distinct.values():
            progress(0.0, _STEP)
            yield from _describe(sentence)

    min_count = min(int(1.2 * sqrt(len(distinct))), 30)
    return Vocabulary.of_commonest(names(), limit=20_000, min_count=min_count)


def _describe(sentence: Sentence) -> Iterator[str]:
    """The same number of features for each word, word after word."""
    last = len(sentence.words) - 1
    for index, word in enumerate(sentence.words):
        yield f"word {word.lower()}"
        yield f"stem {word[:4].lower()}"
        yield f"ending {word[-2:].lower()}"
        yield f"shape {_shape(word)}"
        yield f"first {min(index, 5)}"
        yield f"last {min(last - index, 3)}"


def _shape(word: str) -> str:
    if word.islower():
        return "lower"
    if word[0].isdigit():
        return "number"
    if word.istitle():
        return "title"
    return "other" if word[0].isalpha() else "mark"


def _drop(values: Tensor, noise: torch.Generator | None) -> Tensor:
    if noise is None:
        return values
    return values * (torch.rand(values.shape, generator=noise) > DROPOUT) / (1 - DROPOUT)


def _batches(rows: Sequence[_Row], generator: torch.Generator) -> Iterator[list[_Row]]:
    """Endless batches of similar length, since the CRF takes as long as the longest sentence."""
    lengths = torch.tensor([len(row.tags) for row in rows])
    while True:
        order = (lengths + 10 * torch.rand(len(rows), generator=generator)).argsort().tolist()
        for number in torch.randperm(ceil(len(rows) / BATCH), generator=generator).tolist():
            yield [rows[index] for index in order[number * BATCH : (number + 1) * BATCH]]
