"""Merges imported contributions with those that their paper already has."""

from collections.abc import Iterator
from dataclasses import replace

from modeling.contributions import FINAL, Contribution, Verdict


def absorb(known: list[Contribution], incoming: list[Contribution]) -> list[str]:
    """Adds to `known` what `incoming` has beyond it, so a second import changes nothing.

    Gives the workers whose answers it left as they are. An old export must not undo what they,
    or their reviewers, have done here since.
    """
    present = {contribution.worker.casefold() for contribution in known}
    submitters = {other.worker.casefold() for other in known if other.submitted}
    decided = dict(sorted(_decisions(known)))  # A reviewer's decision sorts last, and stays.
    left_alone = []
    for contribution in incoming:
        if contribution.is_consensus:
            _absorb_consensus(known, contribution, decided)
            continue
        if contribution.worker.casefold() in submitters:
            left_alone.append(contribution.worker)
            continue
        for key in dict.fromkeys([*contribution.labels.parts, *contribution.standing_verdicts]):
            authors = _authors(contribution, key)
            if authors and {author.casefold() for author in authors} <= present:
                left_alone += authors
            else:
                _absorb_part(known, contribution, key)
        _absorb_forecast(known, contribution)
    return [worker or "an earlier import" for worker in dict.fromkeys(left_alone)]


def _decisions(known: list[Contribution]) -> Iterator[tuple[str, bool]]:
    """Each question that has been decided, and whether by a reviewer."""
    for contribution in known:
        for key, verdict in contribution.standing_verdicts.items():
            if contribution.is_consensus or (verdict.validates and verdict.reviewer):
                yield key, bool(verdict.reviewer)


def _absorb_consensus(
    known: list[Contribution], frozen: Contribution, decided: dict[str, bool]
) -> None:
    """It is kept apart from the other final answers, and outranks only a bulk acceptance."""
    verdicts = [
        verdict
        for verdict in frozen.verdicts
        if verdict.question not in decided or (verdict.reviewer and not decided[verdict.question])
    ]
    if verdicts:
        known.append(replace(frozen, verdicts=verdicts))


def _authors(contribution: Contribution, key: str) -> list[str]:
    """The workers from whom an exported final answer was derived."""
    if contribution.worker != FINAL:
        return []
    sources = contribution.provenance.get(key, {}).get("sources") or []
    return [str(source.get("worker") or FINAL) for source in sources]


def _absorb_part(known: list[Contribution], incoming: Contribution, key: str) -> None:
    part = incoming.labels.part(key)
    verdicts = [verdict for verdict in incoming.verdicts if verdict.question == key]
    own = [each for each in known if each.worker == incoming.worker and not each.is_consensus]
    for other in own:
        held = other.labels.part(key)
        if held.merged(part) != held:
            continue
        if not verdicts or key in other.standing_verdicts:
            return
        if held == part:
            other.verdicts += verdicts
            return
    target = next((other for other in own if _may_extend(other, key, verdicts)), None)
    if target is None:
        target = Contribution(incoming.worker, part, set_aside=incoming.set_aside)
        known.append(target)
    target.labels = target.labels.merged(part)
    if key not in target.standing_verdicts:
        target.verdicts += verdicts
    if key in incoming.provenance:
        target.provenance.setdefault(key, incoming.provenance[key])


def _absorb_forecast(known: list[Contribution], incoming: Contribution) -> None:
    """A worker has one on each paper, and the first stays."""
    own = [each for each in known if each.worker == incoming.worker != FINAL]
    if own and not any(each.forecast for each in own):
        own[0].forecast = incoming.forecast


def _may_extend(target: Contribution, key: str, verdicts: list[Verdict]) -> bool:
    """A verdict must never come to cover a span that it was not given on."""
    held = [verdict for verdict in target.verdicts if verdict.question == key]
    return held == verdicts or not (held or target.labels.part(key))
