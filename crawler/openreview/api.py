"""Calls to OpenReview, and what each of its refusals means."""

import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

from crawler.http import Http, Reply, ServiceError, seconds_asked, seconds_until
from crawler.openreview.notes import clean
from crawler.openreview.years import Edition

SERVICE = "OpenReview"
PAUSE_SECONDS = 1.0
_TOKEN = re.compile(r"[\w.~+/=-]{1,8000}", re.ASCII)
_LONGEST_MESSAGE = 200


class Hosts(NamedTuple):
    v1: str
    v2: str


class LoginNeeded(ServiceError):
    pass


class NotServed(ServiceError):
    """OpenReview does not have what was asked for, or does not show it to this account."""


@dataclass
class Api:
    http: Http
    hosts: Hosts
    token: str = field(repr=False)

    def get(self, edition: Edition, path: str, *, max_bytes: int = 0, **query: Any) -> Reply:
        """The other host would answer with an empty list, so the year alone chooses."""
        url = (self.hosts.v2 if edition.is_v2 else self.hosts.v1) + path
        headers = {"Authorization": f"Bearer {self.token}"}
        reply = self.http.request("GET", url, params=query, headers=headers, max_bytes=max_bytes)
        error = {} if reply.status == 200 else reply.json() or {}
        is_challenge = reply.status in (200, 403) and is_html(reply)
        if is_challenge or error.get("name") == "ChallengeRequiredError":
            raise LoginNeeded(
                "OpenReview sent its browser check, as it does once a login has expired."
            )
        if reply.status == 401 or "Token" in str(error.get("name")):
            raise LoginNeeded("OpenReview refused the token. It may have expired.")
        if reply.status != 200:
            refusal = NotServed if reply.status in (400, 403, 404, 410) else ServiceError
            raise refusal(f"OpenReview refused {path}: {explain(reply, self.token)}")
        return reply

    def get_list(self, edition: Edition, path: str, name: str, **query: Any) -> dict[str, Any]:
        """A reply that holds a list under `name`. Anything else is a fault, and not "none"."""
        data = self.get(edition, path, **query).json()
        if data is None or not isinstance(data.get(name), list):
            raise ServiceError(f"OpenReview’s reply to {path} is not a list of {name}.")
        return data


def checked_token(text: object) -> str:
    token = clean(text).removeprefix("Bearer ")
    if not _TOKEN.fullmatch(token):
        raise LoginNeeded("That is not an OpenReview token, which is one long word.")
    return token


def is_html(reply: Reply) -> bool:
    return "html" in reply.headers.get("Content-Type", "") or reply.body[:99].lstrip()[:1] == b"<"


def explain(reply: Reply, *secrets: str) -> str:
    """OpenReview's own words, which may repeat what it was sent."""
    message = clean((reply.json() or {}).get("message"))
    for secret in sorted(filter(None, map(clean, secrets)), key=len, reverse=True):
        message = re.sub(re.escape(secret), "…", message, flags=re.IGNORECASE)
    return f"{message[:_LONGEST_MESSAGE]} (HTTP {reply.status}).".lstrip()


def seconds_to_reset(reply: Reply) -> float:
    """The limit on PDFs names its end in the body."""
    seconds = seconds_asked(reply)
    with suppress(KeyError, TypeError, ValueError):
        reset = datetime.fromisoformat((reply.json() or {})["details"]["resetTime"])
        seconds = max(seconds, seconds_until(reset))
    return seconds
