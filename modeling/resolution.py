"""The best label that a paper has: validated, else the file's final answer, else consensus."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from modeling.consensus import agreement, support, vote_on_ticks
from modeling.contributions import FINAL, Contribution, Verdict
from modeling.crowd.merger import Merger
from modeling.labels import Answer, Labels
from modeling.questionnaire import PROPOSES, Questionnaire


@dataclass
class Resolution:
    labels: Labels = field(default_factory=Labels)
    # By question: whether it is `validated`, and in `bulk`, its `sources`, and any `confidence`.
    provenance: dict[str, dict[str, Any]] = field(default_factory=dict)

    def is_validated(self, key: str) -> bool:
        return bool(self.provenance.get(key, {}).get("validated"))

    def is_bulk(self, key: str) -> bool:
        """Validated for its confidence alone: no reviewer has seen it."""
        return bool(self.provenance.get(key, {}).get("bulk"))

    def confidence(self, key: str) -> float | None:
        return self.provenance.get(key, {}).get("confidence")

    def unsettled(self) -> dict[str, float]:
        """The confidence of each answer that is not validated."""
        stated = {key: self.confidence(key) for key in self.labels.answers}
        return {k: c for k, c in stated.items() if c is not None and not self.is_validated(k)}

    def validated_only(self, questionnaire: Questionnaire) -> "Resolution":
        answers = {key: a for key, a in self.labels.answers.items() if self.is_validated(key)}
        ticks = dict(self.labels.ticks) if self.is_validated(PROPOSES) else {}
        return Resolution(
            Labels(ticks | implied_ticks(answers, questionnaire), answers),
            {key: origin for key, origin in self.provenance.items() if origin["validated"]},
        )

    def to_json(self, text: str | None = None) -> dict[str, Any]:
        if not self.labels:
            return {}
        return {**self.labels.to_json(text), "provenance": self.provenance}

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        return cls(Labels.from_json(data), data.get("provenance", {}))


class _Voice(NamedTuple):
    """What one worker says about one question, after any correction."""

    worker: str
    labels: Labels
    verdict: Verdict | None
    provenance: dict[str, Any]

    @property
    def has_reviewer(self) -> bool:
        """As opposed to being validated wholesale, with its file."""
        return bool(self.verdict and self.verdict.reviewer)

    @property
    def corrected(self) -> bool:
        return bool(self.verdict and self.verdict.correction)

    @property
    def is_bulk(self) -> bool:
        marked = self.worker == FINAL and self.provenance.get("bulk") is True
        return marked and self.verdict is not None and not self.has_reviewer


def resolve(
    contributions: Sequence[Contribution],
    text: str,
    questionnaire: Questionnaire,
    merger: Merger | None = None,
) -> Resolution:
    """Without a `merger`, all workers are trusted alike."""
    merger = merger or Merger()
    voices = _voices_by_question(contributions)
    best = Resolution()
    struck_out = _struck_out(voices)
    if PROPOSES in voices:
        corrected = [voice for voice in voices[PROPOSES] if voice.corrected]
        deciding = corrected or _deciding(voices[PROPOSES])
        # A file's final answer may know only some of the boxes.
        for voters in (_most_trusted(voices[PROPOSES]), deciding):
            best.labels.ticks |= vote_on_ticks([voice.labels.ticks for voice in voters])
        best.provenance[PROPOSES] = _provenance(deciding)
    for question in questionnaire.questions:
        key = question.key
        if key not in voices or question.when in struck_out:
            continue
        deciding = _deciding(voices[key])
        # Only a validated span outweighs an empty box.
        implies_tick = any(v.verdict and v.labels.answers[key].spans for v in deciding)
        if best.labels.ticks.get(question.when) is False and not implies_tick:
            continue
        answer, confidence = deciding[0].labels.answers[key], None
        if any(voice.has_reviewer for voice in deciding):
            answer = _combine_validated(deciding, key, question.max_spans)
        elif len(deciding) > 1 or not (deciding[0].verdict or deciding[0].worker == FINAL):
            answers = {voice.worker: voice.labels.answers[key] for voice in deciding}
            # What was validated with its file must not shift with what is learned later.
            merging = Merger() if deciding[0].verdict else merger
            answer, confidence = merging.merge(answers, text, question)
        else:  # A file's final answer keeps the confidence that it came with.
            stated = deciding[0].provenance.get("confidence")
            confidence = stated if isinstance(stated, float) and 0 <= stated <= 1 else None
        if len(deciding) > 1:
            deciding = [v for v in deciding if agreement(v.labels.answers[key], answer)]
        best.labels.answers[key] = answer
        best.provenance[key] = _provenance(deciding)
        if confidence is not None and (best.is_bulk(key) or not best.is_validated(key)):
            best.provenance[key]["confidence"] = round(confidence, 3)
    ticks = best.labels.ticks | implied_ticks(best.labels.answers, questionnaire)
    best.labels.ticks = {k: ticks[k] for k in questionnaire.proposal_types if k in ticks}
    return best


def awaiting_review(contributions: Sequence[Contribution], best: Resolution) -> set[str]:
    """The questions on which some answer still needs a verdict."""
    unjudged = {key for each in contributions if not each.set_aside for key in each.unreviewed}
    return {key for key in unjudged if not best.is_bulk(key)}


def types_struck_out(contributions: Sequence[Contribution]) -> set[str]:
    """The types that a reviewer has ruled out. No answer that depends on one stands."""
    return _struck_out(_voices_by_question(contributions))


def sources_of(contribution: Contribution, key: str) -> list[dict[str, Any]]:
    """Who is behind one answer, in the shape of a resolution's `sources`."""
    origin = contribution.provenance.get(key, {})
    return _sources(_Voice(contribution.worker, contribution.labels, None, origin))


def _struck_out(voices: dict[str, list[_Voice]]) -> set[str]:
    ruled = [
        voice.labels.ticks
        for voice in voices.get(PROPOSES, ())
        if voice.corrected or (voice.has_reviewer and voice.provenance.get("consensus"))
    ]
    return {kind for kind, ticked in vote_on_ticks(ruled).items() if not ticked}


def _voices_by_question(contributions: Sequence[Contribution]) -> dict[str, list[_Voice]]:
    """Where the newest frozen consensus stands, it speaks for all of the workers."""
    voices = _workers_voices([each for each in contributions if not each.is_consensus])
    newest = {
        key: (frozen, verdict)
        for frozen in contributions
        if frozen.is_consensus
        for key, verdict in frozen.standing_verdicts.items()
    }
    for key, (frozen, verdict) in newest.items():
        labels = verdict.correction or frozen.labels.part(key)
        voice = _Voice(FINAL, labels, verdict, frozen.provenance.get(key, {}))
        if verdict.validates and _stands(voice, key, voices.get(key, []), contributions):
            voices[key] = [voice]
    return voices


def _stands(
    frozen: _Voice, key: str, others: list[_Voice], contributions: Sequence[Contribution]
) -> bool:
    """A reviewer's consensus gives all earlier answers a new verdict, so one that validates is
    later and outranks it. One accepted in bulk also needs every answer that it rests on.
    """
    if not frozen.is_bulk:
        return not any(voice.has_reviewer for voice in others)
    if any(voice.verdict for voice in others):
        return False
    named = {str(source.get("worker")) for source in frozen.provenance.get("sources") or []}
    backing = {
        voice.worker
        for voice in others
        if key == PROPOSES or agreement(voice.labels.answers[key], frozen.labels.answers[key])
    }
    return named & {each.worker for each in contributions} <= backing


def _workers_voices(contributions: Sequence[Contribution]) -> dict[str, list[_Voice]]:
    """Only validated answers and those without a verdict have a voice, and nobody has two."""
    voices: defaultdict[str, dict[tuple[str, bool], _Voice]] = defaultdict(dict)
    counted = (each for each in contributions if not each.set_aside)
    for contribution in sorted(counted, key=lambda each: each.worker == FINAL):
        verdicts = contribution.standing_verdicts
        for key in {*contribution.labels.parts, *verdicts}:
            verdict = verdicts.get(key)
            if verdict and not verdict.validates:
                continue
            labels = (verdict and verdict.correction) or contribution.labels.part(key)
            speaker = (contribution.worker, verdict is not None)
            if earlier := voices[key].get(speaker):
                labels = earlier.labels.merged(labels)
            voices[key][speaker] = _Voice(
                contribution.worker, labels, verdict, contribution.provenance.get(key, {})
            )
    return {key: list(by_speaker.values()) for key, by_speaker in voices.items()}


def _most_trusted(voices: list[_Voice]) -> list[_Voice]:
    return [voice for voice in voices if voice.verdict] or voices


def _deciding(voices: list[_Voice]) -> list[_Voice]:
    pool = _most_trusted(voices)
    # A file's final answer is the last word on its annotations, until a reviewer here has one.
    if any(voice.has_reviewer for voice in pool):
        return pool
    return [voice for voice in pool if voice.worker == FINAL] or pool


def _combine_validated(voices: list[_Voice], key: str, max_spans: int) -> Answer:
    """Whole spans only, since a vote could cut out a piece that no reviewer saw.

    A correction leads, else the most typical answer. The others add the spans that it lacks,
    where the question takes several.
    """
    answers = [voice.labels.answers[key] for voice in voices]

    def rank(voice: _Voice) -> tuple[bool, float]:
        return voice.corrected, support(voice.labels.answers[key], answers)

    lead, *others = (v.labels.answers[key] for v in sorted(voices, key=rank, reverse=True))
    spans = list(lead.spans)
    for span in (span for other in others for span in other.spans):
        if 0 < len(spans) < max_spans and not any(map(span.overlaps, spans)):
            spans.append(span)
    return lead._replace(spans=tuple(spans))


def _provenance(voices: list[_Voice]) -> dict[str, Any]:
    origin: dict[str, Any] = {"validated": voices[0].verdict is not None}
    if voices[0].is_bulk:
        origin["bulk"] = True
    if sources := [source for voice in voices for source in _sources(voice)]:
        origin["sources"] = sources
    return origin


def _sources(voice: _Voice) -> list[dict[str, Any]]:
    worker, _, verdict, provenance = voice
    judge = {}
    if verdict and verdict.reviewer:
        judge = {"reviewer": verdict.reviewer, "verdict": verdict.ruling.value}
    if worker != FINAL:
        return [{**provenance, "worker": worker, **judge}]
    return [*(provenance.get("sources") or []), *([judge] if judge else [])]


def implied_ticks(answers: dict[str, Answer], questionnaire: Questionnaire) -> dict[str, bool]:
    opened_by = (questionnaire.by_key[key].when for key, a in answers.items() if a.spans)
    return {kind: True for kind in opened_by if kind}
