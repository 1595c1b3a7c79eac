"""A note of either API in one shape, with only what the public may read."""

import re
from dataclasses import dataclass
from typing import Any

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class Note:
    """Any field may be missing or of another type, and then counts as empty."""

    raw: dict[str, Any]

    @property
    def id(self) -> str:
        return clean(self.raw.get("id"))

    @property
    def is_public(self) -> bool:
        """An account with a role at the conference is sent notes that others cannot see."""
        return _is_for_everyone(self.raw) and not self.raw.get("ddate")

    @property
    def invitations(self) -> list[str]:
        return [clean(each) for each in _list(self.raw.get("invitations"))] or [
            clean(self.raw.get("invitation"))
        ]

    @property
    def replies(self) -> list["Note"]:
        return public_notes(_dict(self.raw.get("details")).get("directReplies"))

    def time(self, *names: str) -> int:
        """The first of these times that it has, in milliseconds, or 0."""
        return next((self.raw[name] for name in names if type(self.raw.get(name)) is int), 0)

    def value(self, name: str) -> object:
        """On API v2 each field is wrapped, and may have readers of its own.

        A revision there is an edit, which holds the note.
        """
        value = _dict(_dict(self.raw.get("note", self.raw)).get("content")).get(name)
        if not isinstance(value, dict):
            return value
        return value.get("value") if "readers" not in value or _is_for_everyone(value) else None

    def text(self, name: str) -> str:
        return clean(self.value(name))


def public_notes(values: object) -> list[Note]:
    return [note for value in _list(values) if (note := Note(_dict(value))).is_public]


def clean(value: object) -> str:
    """Text that any database can store, or "" for what is not text."""
    if not isinstance(value, str):
        return ""
    return _UNSTORABLE.sub("\N{REPLACEMENT CHARACTER}", value).strip()


def _is_for_everyone(entity: dict[str, Any]) -> bool:
    return "everyone" in _list(entity.get("readers"))


def _list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _dict(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
