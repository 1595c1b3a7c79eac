"""The two addresses that tie a study to Prolific: the way in, and the way back."""

import re
from collections.abc import Mapping
from typing import NamedTuple, Self
from urllib.parse import urlencode

from django.urls import reverse

from annotator.studies.models import Study

PARAMETERS = ("PROLIFIC_PID", "STUDY_ID", "SESSION_ID")
_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")


class Arrival(NamedTuple):
    """Each is empty where the address lacks it, or still has the placeholder."""

    pid: str
    study: str
    session: str

    @classmethod
    def from_query(cls, query: Mapping[str, object]) -> Self:
        values = (str(query.get(name, "")).strip() for name in PARAMETERS)
        return cls(*(value if _ID.fullmatch(value) else "" for value in values))


def entry_path(study: Study) -> str:
    return reverse("enter_study", args=[study.secret])


def with_placeholders(url: str) -> str:
    """Not escaped, since Prolific looks for exactly these characters."""
    return f"{url}?" + "&".join(f"{name}={{{{%{name}%}}}}" for name in PARAMETERS)


def completion_url(code: str) -> str:
    return f"https://app.prolific.com/submissions/complete?{urlencode({'cc': code})}"
