"""A polite and bounded HTTP client, for every service that papers come from."""

import json
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import Any

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

ATTEMPTS = 4
FIRST_BACKOFF_SECONDS = 1.0
# A longer wait is left to the caller, who can give up its thread meanwhile.
PATIENCE_SECONDS = 10
LONGEST_WAIT_SECONDS = 24 * 3600
SILENCE_SECONDS = 30
REPLY_SECONDS = 300  # For a whole reply, since one that trickles in is never silent.
MAX_REPLY_BYTES = 100 * 1024**2

# Takes the seconds to wait, and why. It may raise, to give up.
Wait = Callable[[float, str], None]
_tls_context = cache(httpx.create_ssl_context)  # Loading the certificates is slow.


class ServiceError(Exception):
    """The message is for a person, and holds no secret."""


class TooLarge(ServiceError):
    pass


class Unavailable(ServiceError):
    """A fault that may pass. `seconds` is how long the service asked us to stay away, or 0."""

    def __init__(self, message: str, seconds: float = 0) -> None:
        super().__init__(message)
        self.seconds = min(max(seconds, 0), LONGEST_WAIT_SECONDS)


class RateLimited(Unavailable):
    pass


@dataclass(frozen=True)
class Reply:
    status: int
    headers: httpx.Headers
    body: bytes = field(repr=False)

    def json(self) -> dict[str, Any] | None:
        """None unless the body is a JSON object. Its strings may hold lone surrogates."""
        try:
            value = json.loads(self.body)
        except (ValueError, RecursionError):
            return None
        return value if isinstance(value, dict) else None


def seconds_asked(reply: Reply) -> float:
    """`Retry-After`, as seconds or as a date, or `RateLimit-Reset`. 0 if it has neither."""
    reset = reply.headers.get("RateLimit-Reset", "") if reply.status == 429 else ""
    asked = reply.headers.get("Retry-After", reset)
    try:
        return float(asked) if asked.isdigit() else seconds_until(parsedate_to_datetime(asked))
    except (ValueError, OverflowError):
        return 0


def seconds_until(moment: datetime) -> float:
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()


class Http:
    """It follows no redirect, so nothing goes to a host that the operator did not name."""

    def __init__(
        self,
        service: str,
        wait: Wait = lambda seconds, why: time.sleep(seconds),
        *,
        pause: float = 0,
        attempts: int = ATTEMPTS,
        asked: Callable[[Reply], float] = seconds_asked,
    ) -> None:
        """`pause` is the least time from the start of one request to the start of the next."""
        self._service, self._wait, self._pause, self._asked = service, wait, pause, asked
        self._attempts = attempts
        self._next_at = 0.0
        self._client = httpx.Client(
            timeout=SILENCE_SECONDS, headers={"User-Agent": "Paperlight"}, verify=_tls_context()
        )

    def close(self) -> None:
        self._client.close()

    def request(self, method: str, url: str, *, max_bytes: int = 0, **options: Any) -> Reply:
        """Any reply but 408, 429 and 5xx, which are tried again and then raise Unavailable."""
        retrying = Retrying(
            retry=retry_if_exception(_passes_soon),
            stop=stop_after_attempt(self._attempts),
            wait=_backoff,
            sleep=lambda seconds: self._wait(seconds, f"Trying {self._service} again shortly"),
            reraise=True,
        )
        return retrying(self._attempt, method, url, max_bytes or MAX_REPLY_BYTES, options)

    def _attempt(self, method: str, url: str, limit: int, options: dict[str, Any]) -> Reply:
        if (early := self._next_at - time.monotonic()) > 0:
            self._wait(early, "")
        self._next_at = time.monotonic() + self._pause
        try:
            with self._client.stream(method, url, **options) as response:
                reply = Reply(response.status_code, response.headers, self._read(response, limit))
        except httpx.RequestError as error:  # Its own message may quote a header.
            fault = f"{self._service} cannot be reached ({type(error).__name__})."
            raise Unavailable(fault) from None
        if reply.status == 429:
            raise RateLimited(f"{self._service}’s rate limit is reached.", self._asked(reply))
        if reply.status >= 500 or reply.status == 408:
            fault = f"{self._service} is out of order (HTTP {reply.status})."
            raise Unavailable(fault, self._asked(reply))
        return reply

    def _read(self, response: httpx.Response, limit: int) -> bytes:
        body, deadline = bytearray(), time.monotonic() + REPLY_SECONDS
        for chunk in response.iter_bytes():
            body += chunk
            if len(body) > limit:
                raise TooLarge(f"{self._service} sent more than {limit:,} bytes in one reply.")
            if time.monotonic() > deadline:
                raise Unavailable(f"{self._service} took over {REPLY_SECONDS} s for one reply.")
        return bytes(body)


def _passes_soon(error: BaseException) -> bool:
    return isinstance(error, Unavailable) and error.seconds <= PATIENCE_SECONDS


def _backoff(state: RetryCallState) -> float:
    error = state.outcome.exception() if state.outcome else None
    asked = error.seconds if isinstance(error, Unavailable) else 0
    return max(asked, FIRST_BACKOFF_SECONDS * 2.0 ** (state.attempt_number - 1))
