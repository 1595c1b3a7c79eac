"""Loads pretrained networks, and has them read texts of any length in overlapping windows.

No other module imports transformers: its first import fails if two threads are at it.
"""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, suppress
from typing import Any, NamedTuple

import numpy as np
import torch
import transformers
from torch import Tensor

from modeling.extractors.base import ModelUnavailable
from modeling.extractors.documents import Sentence

WINDOW = 512
_MARGIN = 48  # A piece is read in a window where it has this many neighbours on both sides.
_PROMPT_PIECES = 64
_LOADING = threading.Lock()  # transformers patches torch while it loads, for all threads at once.

DEVICE = torch.device("cuda" if torch.cuda.is_available() else "cpu")
# Where the processor has no instructions for bfloat16, it is slower than float32.
HAS_BFLOAT16 = (
    torch.cuda.is_bf16_supported(including_emulation=False)
    if DEVICE.type == "cuda"
    else bool(torch.cpu.get_capabilities().get("avx512_bf16"))
)
READING_TYPE = torch.bfloat16 if HAS_BFLOAT16 else torch.float32

transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
logging.getLogger("huggingface_hub").setLevel(logging.ERROR)  # It warns of every retry.
transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]


def mixed_precision() -> AbstractContextManager[Any]:
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=HAS_BFLOAT16)


def load_network(
    name: str, dtype: torch.dtype, *, for_answering: bool = False, **changes: Any
) -> tuple[Any, "Cutter"]:
    """`name` is one on Hugging Face, or a folder. `changes` go to the network's configuration."""
    if DEVICE.type == "cpu":  # The fused attention is the slower one there, on texts this short.
        changes["attn_implementation"] = "eager"
    try:
        with _LOADING:
            # Asking the hub first would cost minutes of retries whenever there is no network.
            with suppress(OSError, ValueError):
                return _load(name, for_answering, offline=True, dtype=dtype, **changes)
            return _load(name, for_answering, offline=False, dtype=dtype, **changes)
    except Exception as error:  # The hub, the network and each file format raise their own.
        cause = " ".join(str(error).split())
        raise ModelUnavailable(f"The model {name} cannot be loaded: {cause:.400}") from error


def _load(name: str, for_answering: bool, *, offline: bool, **changes: Any) -> tuple[Any, "Cutter"]:
    source: dict[str, Any] = {"local_files_only": offline, "trust_remote_code": False}
    kind = transformers.AutoModelForQuestionAnswering if for_answering else transformers.AutoModel
    network, report = kind.from_pretrained(name, output_loading_info=True, **source, **changes)
    if for_answering and report["missing_keys"]:
        raise ValueError("it has not been trained to answer questions.")
    if network.config.is_encoder_decoder:
        raise ValueError("it has a decoder. Choose an encoder, such as a BERT or a RoBERTa.")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, **source)
    # Where its files are missing, transformers makes one that knows no word.
    if len(tokenizer) <= len(tokenizer.all_special_ids):
        raise ValueError("it has no tokenizer.")
    if not tokenizer.is_fast or tokenizer.pad_token is None:
        raise ValueError("its tokenizer gives no offsets, or cannot pad.")
    return network.to(DEVICE), Cutter(tokenizer, network.config)


class Windows(NamedTuple):
    """One text as a network's input. Places count through all windows, laid end to end."""

    inputs: list[dict[str, list[int]]]
    first: Tensor  # The place of each word's first piece.
    last: Tensor


class Cutter:
    def __init__(self, tokenizer: Any, config: Any) -> None:
        self.tokenizer = tokenizer
        # RoBERTa and its kin give up two places to padding.
        places = getattr(config, "max_position_embeddings", WINDOW + 2) - 2
        self.window = min(WINDOW, tokenizer.model_max_length, places)

    def cut(self, prompt: str, text: str, paper: Sequence[Sentence]) -> Windows:
        """Each window holds the prompt and a stretch of the text."""
        whole = self.tokenizer(prompt, text, return_offsets_mapping=True, verbose=False)
        sides = whole.sequence_ids()
        body = [place for place, side in enumerate(sides) if side == 1]
        asked = [place for place, side in enumerate(sides) if side == 0]
        dropped = set(asked[min(_PROMPT_PIECES, self.window // 4) :])
        offsets = np.array(whole.pop("offset_mapping"))[body].reshape(-1, 2)
        opening = body[0] if body else len(sides) - 1
        head = [place for place in range(opening) if place not in dropped]
        tail = list(range(opening + len(body), len(sides)))

        room = self.window - len(head) - len(tail)
        margin = min(_MARGIN, room // 4)
        final = max(len(body) - room, 0)
        inputs, places, laid = [], np.zeros(max(len(body), 1), dtype=np.int64), 0
        for start in [*range(0, final, room - 2 * margin), final]:
            kept = head + body[start : start + room] + tail
            inputs.append({name: [values[k] for k in kept] for name, values in whole.items()})
            own = np.arange(start + margin if start else 0, min(start + room, len(body)))
            places[own] = laid + len(head) + own - start
            laid += len(kept)

        starts, ends = np.array([token for sentence in paper for token in sentence.tokens]).T
        # A word that the tokenizer drops, such as a control character, borrows a neighbour.
        first = np.searchsorted(offsets[:, 1], starts, side="right")
        last = np.searchsorted(offsets[:, 0], ends) - 1
        return Windows(
            inputs, *(torch.from_numpy(places.take(p, mode="clip")) for p in (first, last))
        )

    def batch(self, texts: Sequence[Windows]) -> dict[str, Tensor]:
        inputs = [window for text in texts for window in text.inputs]
        padded = self.tokenizer.pad(inputs, padding_side="right", return_tensors="pt")
        return {name: values.to(DEVICE) for name, values in padded.items()}


def by_text(
    outputs: Tensor, batch: dict[str, Tensor], texts: Sequence[Windows]
) -> Sequence[Tensor]:
    """Splits (windows, places, width) into (places, width) for each text, on the processor."""
    sizes = [sum(len(window["input_ids"]) for window in text.inputs) for text in texts]
    return torch.split(outputs[batch["attention_mask"].bool()].float().cpu(), sizes)


def in_batches(texts: Sequence[Windows]) -> Iterator[list[int]]:
    """Indexes of texts of like length, so that little is spent on padding."""
    sizes = [sum(len(window["input_ids"]) for window in text.inputs) for text in texts]
    most = 16_000 if DEVICE.type == "cuda" else 1_000
    batch: list[int] = []
    for index in sorted(range(len(texts)), key=sizes.__getitem__):
        if batch and (len(batch) + 1) * sizes[index] > most:
            yield batch
            batch = []
        batch.append(index)
    if batch:
        yield batch
