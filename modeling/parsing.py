"""Checks labels that come from outside against a text and a questionnaire."""

from typing import Any, TypeGuard

from modeling.errors import InvalidInput
from modeling.labels import Answer, Labels, Status
from modeling.questionnaire import PROPOSES, Question, Questionnaire
from modeling.text import Span, trim

MAX_SPANS = 1000
NOT_PROPOSED = "not_proposed"


def parse_labels(data: dict[str, Any], text: str, questionnaire: Questionnaire) -> Labels:
    """Labels from a file. They may be partial: an answer implies its tick, and no more."""
    ticks = dict.fromkeys(_parse_types(data, NOT_PROPOSED, questionnaire), False)
    ticks |= dict.fromkeys(_parse_types(data, PROPOSES, questionnaire), True)
    answers: dict[str, Answer] = {}
    for entry in objects(data, "answers"):
        question = questionnaire.find(entry.get("question"))
        answer = parse_answer(entry, text, question)
        earlier = answers.get(question.key)
        answers[question.key] = earlier.merged(answer) if earlier else answer
        if question.when and answer.spans:
            ticks[question.when] = True
    return Labels(ticks, answers)


def parse_submission(data: dict[str, Any], text: str, questionnaire: Questionnaire) -> Labels:
    """Labels from a worker: one answer to every question that their ticks open.

    Answers to questions that the ticks leave closed are dropped, since the worker no longer
    sees them. A retired question needs no answer, but keeps one that it is given.
    """
    ticks = parse_ticks(data, questionnaire)
    if unseen := [kind for kind in questionnaire.offered_types if kind not in ticks]:
        raise InvalidInput(f'Missing from both "proposes" and "not_proposed": {", ".join(unseen)}.')
    answers: dict[str, Answer] = {}
    for entry in objects(data, "answers"):
        question = questionnaire.find(entry.get("question"))
        if question.when and not ticks.get(question.when):
            continue
        if question.key in answers:
            raise InvalidInput(f"Question {question.key!r} is answered twice. Send it once.")
        answers[question.key] = parse_limited_answer(entry, text, question)
    labels = Labels(ticks, answers)
    if missing := missing_answers(labels, questionnaire):
        raise InvalidInput(
            f"Missing an answer to: {', '.join(missing)}. Highlight one, or choose no_answer."
        )
    return Labels(ticks, {key: answers[key] for key in questionnaire.by_key if key in answers})


def missing_answers(labels: Labels, questionnaire: Questionnaire) -> list[str]:
    return [q.key for q in questionnaire.asked(labels.proposes) if q.key not in labels.answers]


def parse_ticks(data: dict[str, Any], questionnaire: Questionnaire) -> dict[str, bool]:
    """A box that a person saw and left empty is a "no".

    They saw all that are offered, unless they list the empty ones in `not_proposed`. Pages do,
    since a box may have been added after they were loaded.
    """
    if questionnaire.offered_types and data.get(PROPOSES) is None:
        raise InvalidInput('Missing "proposes". List what the paper proposes, or send [].')
    ticked = _parse_types(data, PROPOSES, questionnaire)
    empty = questionnaire.offered_types
    if data.get(NOT_PROPOSED) is not None:
        empty = _parse_types(data, NOT_PROPOSED, questionnaire)
    seen = {*ticked, *empty}
    return {kind: kind in ticked for kind in questionnaire.proposal_types if kind in seen}


def parse_limited_answer(entry: dict[str, Any], text: str, question: Question) -> Answer:
    answer = parse_answer(entry, text, question)
    if len(answer.spans) > question.max_spans:
        raise InvalidInput(
            f"Question {question.key!r} has {len(answer.spans)} spans"
            f" but takes at most {question.max_spans}."
        )
    return answer


def parse_answer(entry: dict[str, Any], text: str, question: Question) -> Answer:
    try:
        marked = objects(entry, "spans")
        if len(marked) > MAX_SPANS:
            raise InvalidInput(f"{len(marked):,} spans are over the limit of {MAX_SPANS:,}.")
        spans = tuple(dict.fromkeys(_parse_span(span, text) for span in marked))
        status = _parse_status(entry.get("status") or Status.ANSWERED)
        if status is Status.ANSWERED and not spans:
            raise InvalidInput("It has no span. Add one, or set the status to no_answer.")
        if status is not Status.ANSWERED and spans:
            raise InvalidInput(f"It has spans although its status is {status}.")
    except InvalidInput as error:
        raise InvalidInput(f"Question {question.key!r}: {error}") from None
    return Answer(status, spans)


def objects(data: dict[str, Any], name: str) -> list[dict[str, Any]]:
    """The list of JSON objects under `name`; none if it is absent."""
    value = data.get(name)
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise InvalidInput(f'"{name}" must be a list of objects; got {value!r:.80}.')
    return value


def _parse_status(value: object) -> Status:
    try:
        return Status(str(value).strip().lower().replace(" ", "_"))
    except ValueError:
        raise InvalidInput(f"Unknown status {value!r:.40}. Use: {', '.join(Status)}.") from None


def _parse_span(entry: dict[str, Any], text: str) -> Span:
    start, end = entry.get("start"), entry.get("end")
    if not (_is_whole(start) and _is_whole(end)):
        raise InvalidInput(f'A span needs whole numbers as "start" and "end"; got {entry!r:.80}.')
    start, end = int(start), int(end)
    if start < 0 or end > len(text):
        raise InvalidInput(f"Span {start}-{end} lies outside the text ({len(text)} characters).")
    if start >= end:
        raise InvalidInput(f"Span {start}-{end} must end after it starts.")
    span = trim(Span(start, end), text)
    quoted = entry.get("text")
    if quoted is not None and quoted not in (text[start:end], span.of(text)):
        raise InvalidInput(
            f"Span {start}-{end} was made on a different text: it quotes {quoted!r:.60},"
            f" but the abstract has {text[start:end]!r:.60} there."
        )
    if span.start == span.end:
        raise InvalidInput(f"Span {start}-{end} holds only white space.")
    return span


def _is_whole(number: object) -> TypeGuard[float]:
    """pandas writes 11 as 11.0."""
    return type(number) is int or (type(number) is float and number.is_integer())


def _parse_types(data: dict[str, Any], name: str, questionnaire: Questionnaire) -> list[str]:
    given = data.get(name)
    if given is None:
        return []
    if not isinstance(given, list):
        raise InvalidInput(f'"{name}" must be a list of proposal types; got {given!r:.80}.')
    known = {kind.casefold(): kind for kind in questionnaire.proposal_types}
    for kind in given:
        if not isinstance(kind, str) or kind.strip().casefold() not in known:
            choices = ", ".join(known.values()) or "none"
            raise InvalidInput(f"Unknown proposal type {kind!r:.40}. This project has: {choices}.")
    return [known[kind.strip().casefold()] for kind in given]
