"""Hashes that stay the same when only the case or the spacing of a text changes."""

import hashlib

from crawler.outline import fold_title


def hash_text(text: str, prefix: str = "") -> str:
    folded = " ".join(text.casefold().split())
    return hashlib.blake2b((prefix + folded).encode(), digest_size=16).hexdigest()


def hash_title(title: str) -> str:
    """It ignores punctuation and accents too. No title has no hash."""
    return hash_text(folded) if (folded := fold_title(title)) else ""
