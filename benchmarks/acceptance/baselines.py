"""The baselines of the paper's Table 2. They read the same cleaned text as MHM, laid flat."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
import torch
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import BernoulliNB
from torch import Tensor, nn
from torch.nn.functional import max_pool1d

from modeling.acceptance import training
from modeling.acceptance.base import Forecast, Options
from modeling.acceptance.calibration import Calibration, best_threshold
from modeling.acceptance.cleaning import Cleaned
from modeling.acceptance.metrics import Flags, Numbers
from modeling.acceptance.models import validation_sets
from modeling.acceptance.networks import REFERENCE
from modeling.acceptance.vectors import SentenceEncoder
from modeling.extractors.base import no_progress
from modeling.extractors.spans.pretrained import DEVICE

VOCABULARY, MOST_WORDS, WIDTH = 20_000, 2048, 128

# Learns from the first papers and their labels, and scores the second.
Trial = Callable[[Sequence[Cleaned], Flags, Sequence[Cleaned], Options], list[Forecast]]


def _linear(
    kind: Callable[[], LogisticRegression | BernoulliNB],
    papers: Sequence[Cleaned],
    labels: Flags,
    tested: Sequence[Cleaned],
    options: Options,
) -> list[Forecast]:
    tf_idf = TfidfVectorizer(ngram_range=(1, 2), min_df=3, sublinear_tf=True)
    known, new = tf_idf.fit_transform(_texts(papers)), tf_idf.transform(_texts(tested))
    unseen = cross_val_predict(kind(), known, labels, method="predict_proba")[:, 1]
    chances = kind().fit(known, labels).predict_proba(new)[:, 1]
    return _forecasts(tested, chances, best_threshold(unseen, labels))


class TextCnn(nn.Module):
    """Kim (2014)."""

    def __init__(self) -> None:
        super().__init__()
        self.filters = nn.ModuleList(nn.Conv1d(WIDTH, WIDTH, n, padding=n // 2) for n in (3, 4, 5))
        self.output = nn.Linear(3 * WIDTH, WIDTH)

    def forward(self, words: Tensor) -> Tensor:
        found: Tensor = self.output(torch.cat([f(words).relu().amax(-1) for f in self.filters], -1))
        return found


class TextRcnn(nn.Module):
    """Lai et al. (2015)."""

    def __init__(self) -> None:
        super().__init__()
        self.context = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.meaning = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, words: Tensor) -> Tensor:
        both = torch.cat([words.mT, self.context(words.mT)[0]], -1)
        return torch.tanh(self.meaning(both)).amax(1)


class Dpcnn(nn.Module):
    """Johnson and Zhang (2017): residual blocks, with the text halved after each."""

    def __init__(self) -> None:
        super().__init__()
        convolution = partial(nn.Conv1d, WIDTH, WIDTH, 3, padding=1)
        self.region = convolution()
        self.blocks = nn.ModuleList(
            nn.Sequential(nn.ReLU(), convolution(), nn.ReLU(), convolution()) for _ in range(7)
        )

    def forward(self, words: Tensor) -> Tensor:
        states: Tensor = self.region(words)
        for block in self.blocks:
            states = max_pool1d(states + block(states), 3, stride=2, padding=1)
        return states.amax(-1)


def _on_words(
    kind: Callable[[], nn.Module],
    epochs: int,
    papers: Sequence[Cleaned],
    labels: Flags,
    tested: Sequence[Cleaned],
    options: Options,
) -> list[Forecast]:
    """Word vectors are learnt from nothing."""
    torch.manual_seed(options.seed)
    texts = [re.findall(r"\w+|\S", t.lower())[:MOST_WORDS] for t in _texts([*papers, *tested])]
    common = Counter(word for text in texts[: len(papers)] for word in text).most_common(VOCABULARY)
    known = {word: number for number, (word, _) in enumerate(common, start=1)}
    rows = [torch.tensor([known.get(word, 0) for word in text]) for text in texts]
    ids = nn.utils.rnn.pad_sequence(rows, batch_first=True).to(DEVICE)
    words = nn.Embedding(len(known) + 1, WIDTH, padding_idx=0).to(DEVICE)
    network = nn.Sequential(kind(), nn.Dropout(), nn.Linear(WIDTH, 1), nn.Flatten(0)).to(DEVICE)
    rates: dict[nn.Module, float] = {words: training.RATE, network: training.RATE}
    return _trained(
        rates, lambda batch: network(words(ids[batch]).mT), epochs, labels, tested, options
    )


def pretrained(
    name: str,
    epochs: int,
    papers: Sequence[Cleaned],
    labels: Flags,
    tested: Sequence[Cleaned],
    options: Options,
) -> list[Forecast]:
    """An encoder reads as much as its window holds, and its last three layers learn."""
    torch.manual_seed(options.seed)
    texts = [text[:5_000] for text in _texts([*papers, *tested])]
    encoder = SentenceEncoder(name, tune=True)
    head = nn.Sequential(nn.Linear(encoder.width, 1), nn.Flatten(0)).to(DEVICE)
    rates = {encoder: training.ENCODER_RATE, head: training.RATE}
    return _trained(
        rates,
        lambda batch: head(encoder([texts[n] for n in batch])),
        epochs,
        labels,
        tested,
        options,
    )


def _trained(
    rates: dict[nn.Module, float],
    logits_of: Callable[[Sequence[int]], Tensor],
    epochs: int,
    labels: Flags,
    tested: Sequence[Cleaned],
    options: Options,
) -> list[Forecast]:
    """Trained, calibrated and given a threshold as MHM is. Tested papers follow the others."""
    [validation] = validation_sets(labels, np.zeros_like(labels), options.seed, 1)
    schedule = training.Schedule(epochs)
    training.fit(rates, logits_of, labels, validation, schedule, options.seed, no_progress)
    checked, new = (
        {"logit": np.array(training.scores(logits_of, own.tolist(), schedule.batch))}
        for own in (np.flatnonzero(validation), len(labels) + np.arange(len(tested)))
    )
    calibration = Calibration.learn(checked, labels[validation], labels.mean())
    threshold = best_threshold(calibration.probabilities(checked), labels[validation])
    return _forecasts(tested, calibration.probabilities(new), threshold)


def _texts(papers: Sequence[Cleaned]) -> list[str]:
    return [". ".join(paper.sentences) for paper in papers]


def _forecasts(papers: Sequence[Cleaned], chances: Numbers, threshold: float) -> list[Forecast]:
    return [
        Forecast(chance, chance >= threshold, paper.length)
        for paper, chance in zip(papers, chances.tolist(), strict=True)
    ]


def baselines(epochs: int = REFERENCE.epochs) -> dict[str, Trial]:
    return {
        "nb": partial(_linear, BernoulliNB),
        "tf-idf": partial(_linear, LogisticRegression),
        "textcnn": partial(_on_words, TextCnn, epochs),
        "textrcnn": partial(_on_words, TextRcnn, epochs),
        "dpcnn": partial(_on_words, Dpcnn, epochs),
    }
