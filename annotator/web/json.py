from collections.abc import Mapping
from typing import IO, Any, cast

import orjson
from rest_framework.exceptions import ParseError
from rest_framework.parsers import BaseParser
from rest_framework.request import Request
from rest_framework.serializers import Serializer

from modeling.errors import InvalidInput

MAX_BODY_BYTES = 2 * 1024**2


class JsonObjectParser(BaseParser):
    """Reads a request's JSON object. orjson refuses NaN, lone surrogates and deep nesting."""

    media_type = "application/json"

    def parse(
        self,
        stream: IO[Any],
        media_type: str | None = None,
        parser_context: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        source = stream.read(MAX_BODY_BYTES + 1)
        if len(source) > MAX_BODY_BYTES:
            raise ParseError(f"A JSON body may be at most {MAX_BODY_BYTES:,} bytes.")
        try:
            data = orjson.loads(source)
        except orjson.JSONDecodeError as error:
            raise ParseError(f"The body is not valid JSON: {error}.") from None
        if not isinstance(data, dict):
            raise ParseError("The body must be a JSON object.")
        return data


def body(request: Request) -> dict[str, Any]:
    return cast(dict[str, Any], request.data)


def changed_settings(kind: type[Serializer[Any]], data: dict[str, Any]) -> dict[str, Any]:
    """A misspelt setting is refused, as it would otherwise seem to have been saved."""
    given = kind(data=data, partial=True)
    if unknown := data.keys() - given.fields.keys():
        raise InvalidInput(f"Unknown setting {min(unknown)!r:.40}. Use: {', '.join(given.fields)}.")
    given.is_valid(raise_exception=True)
    return dict(given.validated_data)
