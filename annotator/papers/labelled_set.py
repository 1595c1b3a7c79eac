"""Reads labelled papers as an import would, but into memory. It needs no database."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from annotator.papers.hashing import hash_text
from crawler.records import PaperRecord, Refusal
from modeling.contributions import Contribution
from modeling.crowd.evidence import Evidence
from modeling.crowd.fitting import fit_merger
from modeling.errors import InvalidInput
from modeling.extractors.base import Example
from modeling.imported import holds_predictions, parse_contributions
from modeling.merging import absorb
from modeling.questionnaire import Questionnaire
from modeling.resolution import resolve
from modeling.simulation import Item


@dataclass
class LabelledSet:
    """Records with the same text are one paper, so that no text can both train and test."""

    questionnaire: Questionnaire
    _papers: dict[str, tuple[str, list[Contribution]]] = field(default_factory=dict)

    def add(self, records: Iterable[PaperRecord | Refusal]) -> list[str]:
        """Gives a line for each record that it refused."""
        refusals = []
        for record in records:
            try:
                self._add(record)
            except InvalidInput as error:
                refusals.append(f"{record.place}: {error}")
        return refusals

    def items(self) -> list[Item]:
        """Each paper that has an answer, with its best labels."""
        evidence = Evidence()
        for text, given in self._papers.values():
            evidence.add_paper(text, given, resolve(given, text, self.questionnaire))
        merger = fit_merger(evidence)
        best = (
            Item(text_hash, Example(text, resolve(given, text, self.questionnaire, merger).labels))
            for text_hash, (text, given) in self._papers.items()
        )
        return [item for item in best if item.example.labels.answers]

    def _add(self, record: PaperRecord | Refusal) -> None:
        if isinstance(record, Refusal):
            raise InvalidInput(record.reason)
        if holds_predictions(record.labels):
            raise InvalidInput("Its answers are a model's predictions.")
        incoming = parse_contributions(record.labels, record.abstract, self.questionnaire)
        text, known = self._papers.setdefault(hash_text(record.abstract), (record.abstract, []))
        if text.rstrip() != record.abstract.rstrip():
            raise InvalidInput("An earlier record has this text in other case or spacing.")
        absorb(known, incoming)
