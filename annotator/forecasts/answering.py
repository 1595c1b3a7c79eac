"""A worker's answer to “Would this be accepted?”, as a submission stores it."""

from typing import Any

from annotator.annotation.models import Assignment
from annotator.forecasts.offering import is_asked
from annotator.projects.models import Project
from modeling.contributions import Contribution
from modeling.errors import InvalidInput
from modeling.forecasts import ANSWERS, parse_forecast


def submitted_forecast(
    assignment: Assignment,
    project: Project,
    data: dict[str, Any],
    previous: Contribution | None,
    seconds: float | None,
) -> dict[str, Any]:
    """An amendment that leaves it out, or repeats it, keeps the earlier one."""
    earlier = previous.forecast if previous else {}
    if not is_asked(assignment, project):
        return earlier
    answer = parse_forecast(data) or earlier.get("answer")
    if answer is None:
        raise InvalidInput(
            f'Missing "forecast", the answer to “Would this be accepted?”: {", ".join(ANSWERS)}.'
            " If your page lacks this question, reload it."
        )
    if answer == earlier.get("answer"):
        return earlier
    model = (assignment.offer or {}).get("model")
    record = {"answer": answer, "blind": assignment.blind, "seconds": seconds, "model": model}
    return {name: value for name, value in record.items() if value is not None}


def own_forecast(record: dict[str, Any]) -> dict[str, Any]:
    """Without the model's answer, which a blind paper must not show even afterwards."""
    return {name: record[name] for name in ("answer", "seconds") if name in record}
