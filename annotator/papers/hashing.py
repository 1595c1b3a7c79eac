"""Hashes that stay the same when only the case or the spacing of a text changes."""

import hashlib


def hash_text(text: str, prefix: str = "") -> str:
    folded = " ".join(text.casefold().split())
    return hashlib.blake2b((prefix + folded).encode(), digest_size=16).hexdigest()
