"""Encrypts a secret under the installation's key, which is not in the database."""

from base64 import urlsafe_b64encode

from cryptography.fernet import Fernet, InvalidToken
from django.utils.crypto import salted_hmac


def seal(secret: str, purpose: str) -> str:
    return _cipher(purpose).encrypt(secret.encode()).decode()


def unseal(sealed: str, purpose: str, max_seconds: int | None = None) -> str:
    """Gives "" if it is too old, or was not sealed here for this purpose."""
    try:
        return _cipher(purpose).decrypt(sealed.encode(), max_seconds).decode()
    except InvalidToken:
        return ""


def _cipher(purpose: str) -> Fernet:
    return Fernet(urlsafe_b64encode(salted_hmac(__name__, purpose, algorithm="sha256").digest()))
