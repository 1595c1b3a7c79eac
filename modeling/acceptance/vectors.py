"""The word-to-sentence encoder, and the cache that spares a frozen one from reading twice."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext
from hashlib import blake2b
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from modeling.extractors.base import Progress, no_progress
from modeling.extractors.spans import pretrained
from modeling.extractors.threads import all_threads

TUNED_LAYERS = 3
# A chunk is the sentences that are looked up, sorted, encoded and stored between progress reports.
BATCH_PIECES, CHUNK = (32_000, 8192) if pretrained.DEVICE.type == "cuda" else (1_000, 512)
MOST_CACHED = 4_000_000  # Sentences: some 18,000 full texts. The oldest make room.
_CUTTING = threading.Lock()  # A tokenizer sets its own limits at each call.


class SentenceEncoder(nn.Module):
    def __init__(self, name: str, *, tune: bool = False) -> None:
        super().__init__()
        dtype = torch.float32 if tune else pretrained.READING_TYPE
        self.network, self.cutter = pretrained.load_network(name, dtype)
        self.width: int = self.network.config.hidden_size
        self.tuned, self.fingerprint = tune, _fingerprint(self.network)
        self.network.requires_grad_(False)
        if tune:
            stacks = (each for each in self.network.modules() if isinstance(each, nn.ModuleList))
            max(stacks, key=len)[-TUNED_LAYERS:].requires_grad_(True)
        self.eval()

    def pieces(self, sentences: Sequence[str]) -> list[list[int]]:
        with _CUTTING:
            cut = self.cutter.tokenizer(
                list(sentences), truncation=True, max_length=self.cutter.window
            )
        return list(cut["input_ids"])

    @all_threads()
    def forward(self, sentences: Sequence[str]) -> Tensor:
        """Sentences of like length go together, so that little is spent on padding."""
        pieces = self.pieces(sentences)
        order = sorted(range(len(pieces)), key=lambda index: -len(pieces[index]))
        vectors, start = [], 0
        while start < len(order):
            longest = len(pieces[order[start]])
            batch = order[start : start + max(BATCH_PIECES // max(longest, 1), 1)]
            vectors.append(self.read([pieces[index] for index in batch], longest))
            start += len(batch)
        return torch.cat(vectors)[torch.tensor(order).argsort()]

    def read(self, pieces: Sequence[list[int]], places: int) -> Tensor:
        """Tuned, the [CLS] vector, as in the paper. Frozen, that says little: the mean of all."""
        padding, device = self.cutter.tokenizer.pad_token_id, pretrained.DEVICE
        ids = torch.tensor([own + [padding] * (places - len(own)) for own in pieces], device=device)
        sizes = torch.tensor([[len(own)] for own in pieces], device=device)
        real = torch.arange(places, device=device) < sizes
        with pretrained.mixed_precision() if self.tuned else nullcontext():
            output = self.network(input_ids=ids, attention_mask=real.long())
        states: Tensor = output.last_hidden_state.float()
        return states[:, 0] if self.tuned else (states * real[..., None]).sum(1) / sizes


def _fingerprint(network: nn.Module) -> str:
    """Of the weights and not the name, as a folder's contents may change."""
    digest = blake2b(digest_size=12)
    for name, weights in network.named_parameters():
        if not name.startswith("pooler"):  # It is unused, and random where a model has none saved.
            sample = weights.detach().flatten()[:: max(weights.numel() // 1024, 1)]
            digest.update(sample.bfloat16().float().cpu().numpy().tobytes())
    return digest.hexdigest()


@torch.no_grad()
def frozen_vectors(
    encoder: SentenceEncoder,
    sentences: Sequence[str],
    cache: Path | None,
    progress: Progress = no_progress,
) -> Tensor:
    """(sentences, width). What is done stays in the cache, also if the work is stopped."""
    with _open(cache, encoder) as store:
        rows = _room_for((len(sentences), encoder.width), cache)
        for start in range(0, len(sentences), CHUNK):
            progress(start / len(sentences), "Reading sentences")
            chunk = sentences[start : start + CHUNK]
            keys = [blake2b(sentence.encode(), digest_size=16).digest() for sentence in chunk]
            marks = ",".join("?" * len(keys))
            known = dict(store.execute(f"SELECT * FROM vectors WHERE key IN ({marks})", keys))
            if new := {key: own for key, own in zip(keys, chunk, strict=True) if key not in known}:
                made = encoder(list(new.values())).half().cpu().numpy()
                fresh = {key: row.tobytes() for key, row in zip(new, made, strict=True)}
                with store:
                    store.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", fresh.items())
                    store.execute(
                        "DELETE FROM vectors WHERE rowid <= (SELECT max(rowid) FROM vectors) - ?",
                        [MOST_CACHED],
                    )
                known |= fresh
            rows[start : start + CHUNK].data.cast("B")[:] = b"".join(known[key] for key in keys)
    return torch.from_numpy(rows)


def _room_for(shape: tuple[int, int], cache: Path | None) -> NDArray[np.float16]:
    """On disk where that is allowed: ten thousand full texts take gigabytes."""
    if not cache:
        return np.empty(shape, np.float16)
    with TemporaryFile(dir=cache) as file:
        return np.memmap(file, np.float16, "w+", shape=shape)


@contextmanager
def _open(cache: Path | None, encoder: SentenceEncoder) -> Iterator[sqlite3.Connection]:
    if cache:
        cache.mkdir(parents=True, exist_ok=True)
    path = cache / f"{encoder.fingerprint}.sqlite3" if cache else ":memory:"
    with closing(sqlite3.connect(path, timeout=120)) as store:
        store.execute("CREATE TABLE IF NOT EXISTS vectors (key BLOB PRIMARY KEY, vector BLOB)")
        yield store
