"""Turns the annotations of another tool into the labels of our JSONL."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from annotator.papers.mapping import IGNORE, Label, MovingIn, label_of
from crawler.markup import Mark, Work
from crawler.records import PaperRecord, Refusal
from modeling.errors import InvalidInput
from modeling.labels import Status
from modeling.offsets import Ruler
from modeling.outcomes import Outcome
from modeling.parsing import NOT_PROPOSED
from modeling.questionnaire import PROPOSES, Questionnaire

_DAY = 24 * 3600


class Translator:
    def __init__(
        self, labels: Sequence[Label], how: MovingIn, questionnaire: Questionnaire
    ) -> None:
        self._how = how
        self._targets = {
            (label.name, label.is_choice): label.target
            for label in labels
            if label.target and label.target != IGNORE
        }
        keys = {key for (_, is_choice), key in self._targets.items() if not is_choice}
        self._questions = [each for each in questionnaire.questions if each.key in keys]

    def translate(self, record: PaperRecord, notes: Counter[str]) -> PaperRecord | Refusal:
        assert record.markup
        works, ruler = record.markup.works, Ruler(record.abstract)
        try:
            entries = [self._entry(work, ruler) for work in works]
        except InvalidInput as error:
            return Refusal(record.line, str(error), record.entry, record.file)
        final = [entry for entry in entries if "worker" not in entry]
        # Label Studio flags every imported annotation so, unless told not to. Only one can be.
        truths = [entry for entry, work in zip(entries, works, strict=True) if work.is_ground_truth]
        if len(truths) == 1 and len(entries) > 1 and not final:
            final = [truths[0] | {"provenance": {}}]
        notes.update({f"Left out {kind}": n for kind, n in (+record.markup.left_out).items()})
        if blank := sum(not (e["answers"] or e[PROPOSES] or e[NOT_PROPOSED]) for e in entries):
            notes["Left out annotations in which no label that is imported was used"] += blank
        if ruler.judged_by_words:
            note = "Spans after an emoji or the like, read in the unit that gives whole words"
            notes[note] += ruler.judged_by_words
        annotations = [entry for entry in entries if "worker" in entry]
        return replace(record, labels={"annotations": annotations, "imported_answers": final})

    def _entry(self, work: Work, ruler: Ruler) -> dict[str, Any]:
        entry: dict[str, Any] = {PROPOSES: [], NOT_PROPOSED: []}
        marks: dict[str, list[Mark]] = {}
        for mark in work.marks:
            if key := self._targets.get((mark.label, False)):
                marks.setdefault(key, []).append(mark)
        statuses: dict[str, str] = dict.fromkeys(marks, Status.ANSWERED)
        for choice in work.choices:
            label = label_of(choice)
            key = self._targets.get((label.name, label.is_choice))
            if key and label.is_choice:
                entry[NOT_PROPOSED if choice.group == NOT_PROPOSED else PROPOSES].append(key)
            elif key:
                statuses.setdefault(key, choice.group)
        if self._how.exhaustive:
            opened = {"", *entry[PROPOSES], *(q.when for q in self._questions if q.key in marks)}
            for question in self._questions:
                if question.when in opened:
                    statuses.setdefault(question.key, Status.NO_ANSWER)
        entry["answers"] = [
            {
                "question": key,
                "status": status,
                "spans": [self._span(m, ruler) for m in marks.get(key, ())],
            }
            for key, status in statuses.items()
        ]
        entry["provenance"] = _provenance(work, {key: marks.get(key, []) for key in statuses})
        return entry | {"worker": work.worker} if work.worker else entry

    def _span(self, mark: Mark, ruler: Ruler) -> dict[str, int]:
        try:
            if mark.fault:
                raise InvalidInput(mark.fault)
            if mark.quote:
                return ruler.quoted(mark.start, mark.end, mark.quote)._asdict()
            return ruler.unquoted(mark.start, mark.end, self._how.offsets)._asdict()
        except InvalidInput as error:
            raise InvalidInput(f"Label {mark.label!r:.80}: {error}") from None


def _provenance(work: Work, marks: dict[str, list[Mark]]) -> dict[str, dict[str, Any]]:
    """Label Studio times an annotation as a whole, so its answers share the time equally."""
    provenance: dict[str, dict[str, Any]] = {}
    for key, own in marks.items():
        if work.seconds and 0 < work.seconds < _DAY:
            provenance[key] = {"seconds": round(work.seconds / len(marks), 3)}
        origins = {mark.origin for mark in own}
        if origins & {"prediction", "prediction-changed"}:
            outcome = Outcome.ACCEPTED if origins == {"prediction"} else Outcome.EDITED
            provenance.setdefault(key, {})["suggestion"] = {"outcome": outcome.value}
    return provenance
