"""Full addresses, for links that people copy or that commands print."""

from django.conf import settings
from django.http import HttpRequest


def remember_address(address: str) -> None:
    """Lets other commands print links to the port that `serve` was given."""
    (settings.DATA_FOLDER / "address").write_text(address)


def full_url(path: str, request: HttpRequest | None = None) -> str:
    if settings.PUBLIC_URL:
        return f"{settings.PUBLIC_URL}{path}"
    if request:
        return request.build_absolute_uri(path)
    remembered = settings.DATA_FOLDER / "address"
    return (remembered.read_text() if remembered.exists() else "http://127.0.0.1:8000") + path
