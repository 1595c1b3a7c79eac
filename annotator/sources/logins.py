"""From what a person or the operator gives to a token. A password is used once, and never kept."""

from contextlib import closing
from dataclasses import dataclass

from django.conf import settings

from annotator.projects.access import Seat
from annotator.projects.models import Role
from annotator.sources.sealing import seal, unseal
from crawler.http import Http, ServiceError
from crawler.openreview.api import SERVICE, Hosts, checked_token
from crawler.openreview.login import SecondStep, finish_login, log_in
from modeling.errors import InvalidInput

SECOND_STEP_SECONDS = 600


@dataclass(frozen=True, repr=False)
class Login:
    username: str = ""
    password: str = ""
    token: str = ""
    pending: str = ""  # From CodeNeeded.
    code: str = ""


class CodeNeeded(InvalidInput):
    """Log in again with `pending` and the code."""

    def __init__(self, prompt: str, pending: str) -> None:
        super().__init__(f"This account has two-factor authentication. {prompt}")
        self.pending = pending


def hosts() -> Hosts:
    return Hosts(settings.OPENREVIEW_V1_URL, settings.OPENREVIEW_V2_URL)


def operator_login() -> Login | None:
    login = Login(**settings.OPENREVIEW_LOGIN)
    return login if login.token or (login.username and login.password) else None


def token_for(seat: Seat, login: Login) -> str:
    """With nothing given, the operator's account is used."""
    seat.require(Role.MANAGER)
    if login == Login():
        login = operator_login() or login
    try:
        if login.token:
            return checked_token(login.token)
        # A person is waiting, and can try again.
        with closing(Http(SERVICE, attempts=1)) as http:
            return _log_in(http, login, f"second step of {seat.user.pk if seat.user else ''}")
    except ServiceError as error:
        raise InvalidInput(str(error)) from None


def renewed_token(http: Http) -> str:
    """From the operator's password, or "" if there is none or it is not enough."""
    login = operator_login()
    if not (login and login.username and login.password):
        return ""
    token = log_in(http, hosts(), login.username, login.password)
    return token if isinstance(token, str) else ""


def _log_in(http: Http, login: Login, purpose: str) -> str:
    if login.pending:
        method, _, pending = unseal(login.pending, purpose, SECOND_STEP_SECONDS).partition(" ")
        if not method:
            raise InvalidInput("This login has expired. Start again with your password.")
        return finish_login(http, hosts(), SecondStep(method, pending), login.code)
    if not (login.username and login.password):
        raise InvalidInput("OpenReview needs a username and a password, or a token.")
    step = log_in(http, hosts(), login.username, login.password)
    if isinstance(step, SecondStep):
        raise CodeNeeded(step.prompt, seal(f"{step.method} {step.pending}", purpose))
    return step
