"""How many cores torch uses. Each of these is a context manager or a decorator."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch

# Read once: a thread that starts during another's `one_thread` would read 1, and keep it.
_THREADS = torch.get_num_threads()


@contextmanager
def one_thread() -> Iterator[None]:
    """Small tensors gain nothing from sharing out, and torch's threads stall on a busy machine."""
    yield from _using(1)


@contextmanager
def all_threads() -> Iterator[None]:
    """For a pretrained network."""
    yield from _using(_THREADS)


def _using(threads: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(threads)
    try:
        yield
    finally:
        torch.set_num_threads(before)
