"""A person's answer to “Would this be accepted?”, as it is submitted or imported."""

from typing import Any

from modeling.errors import InvalidInput

YES, NO, PASS = ANSWERS = ("accept", "reject", "pass")
# Stands for this question wherever times are keyed by question. No question's key can be this.
STEP = ":forecast"


def parse_forecast(data: dict[str, Any], name: str = "forecast") -> str | None:
    answer = data.get(name)
    if answer is not None and answer not in ANSWERS:
        raise InvalidInput(f'"{name}" must be one of {", ".join(ANSWERS)}; got {answer!r:.40}.')
    return answer


def parse_record(entry: dict[str, Any]) -> dict[str, Any]:
    """The `forecast` of an imported annotation, with only the fields that are ours."""
    given = entry.get("forecast")
    if given is None:
        return {}
    given = given if isinstance(given, dict) else {"answer": parse_forecast(entry)}
    if not parse_forecast(given, "answer"):
        raise InvalidInput('"forecast" needs an "answer".')
    record = {"answer": given["answer"], "blind": given.get("blind") is True}
    if _is_between(given.get("seconds"), 0, 1e9):
        record["seconds"] = given["seconds"]
    if (model := given.get("model")) is not None:
        record["model"] = _parse_model(model)
    return record


def _parse_model(model: object) -> dict[str, Any]:
    if not (
        isinstance(model, dict)
        and model.get("answer") in (YES, NO)
        and _is_between(model.get("probability"), 0, 1)
        and _is_between(model.get("version"), 0, 1e9)
    ):
        raise InvalidInput(
            f'The "model" of a forecast needs an "answer" of {YES} or {NO}, a "probability" from'
            ' 0 to 1, and a "version".'
        )
    return {name: model[name] for name in ("answer", "probability", "version")}


def _is_between(value: Any, low: float, high: float) -> bool:
    return type(value) in (int, float) and low <= value <= high
