"""Turns a username and a password into a token, which works on both hosts."""

from dataclasses import dataclass, field
from typing import Any

from crawler.http import Http
from crawler.openreview.api import Hosts, LoginNeeded, checked_token, explain
from crawler.openreview.notes import clean

TOKEN_SECONDS = 7 * 24 * 3600  # The longest that OpenReview allows.
_PROMPTS = {
    "totp": "Enter the code from your authenticator app.",
    "emailOtp": "Enter the code that OpenReview has sent you by e-mail.",
}


@dataclass(frozen=True)
class SecondStep:
    """A login whose password was right, and that waits for a code."""

    method: str
    pending: str = field(repr=False)

    @property
    def prompt(self) -> str:
        return _PROMPTS[self.method]


def log_in(http: Http, hosts: Hosts, username: str, password: str) -> str | SecondStep:
    body = {"id": username, "password": password, "expiresIn": TOKEN_SECONDS}
    reply = _post(http, f"{hosts.v2}/login", body, username, password)
    if not reply.get("mfaPending"):
        return _token_in(reply)
    offered = reply.get("mfaMethods")
    usable = [name for name in _PROMPTS if isinstance(offered, list) and name in offered]
    if not usable:
        raise LoginNeeded("This account needs a passkey, which cannot be used here. Give a token.")
    step = SecondStep(usable[0], clean(reply.get("mfaPendingToken")))
    if step.method == "emailOtp":
        _post(http, f"{hosts.v2}/mfa/challenge", _named(step), step.pending)
    return step


def finish_login(http: Http, hosts: Hosts, step: SecondStep, code: str) -> str:
    body = _named(step) | {"code": "".join(code.split())}
    return _token_in(_post(http, f"{hosts.v2}/mfa/verify", body, step.pending, body["code"]))


def _named(step: SecondStep) -> dict[str, str]:
    return {"mfaPendingToken": step.pending, "method": step.method}


def _post(http: Http, url: str, body: dict[str, Any], *secrets: str) -> dict[str, Any]:
    reply = http.request("POST", url, json=body)
    if reply.status != 200:
        raise LoginNeeded(f"OpenReview refused the login: {explain(reply, *secrets)}")
    return reply.json() or {}


def _token_in(reply: dict[str, Any]) -> str:
    if not reply.get("token"):
        raise LoginNeeded("OpenReview answered the login without a token. Give a ready one.")
    return checked_token(reply["token"])
