"""Which papers test a model, and which are shown without suggestions.

One lot, drawn from the hash of a paper's text, decides both. So a paper never changes sides, and
the papers that are answered blind are the ones that models are tested on. A release fills its
test split from the same lots.
"""

HELD_OUT_PERCENT = 10


def is_held_out(text_hash: str) -> bool:
    return lot(text_hash) < HELD_OUT_PERCENT


def is_blind(text_hash: str, blind_percent: int) -> bool:
    return lot(text_hash) < blind_percent


def lot(text_hash: str) -> int:
    return int(text_hash, 16) % 100
