"""Takes people's names out of a record of our JSONL."""

import hmac
from typing import Any

from annotator.datasets.models import PseudonymKey
from annotator.datasets.shapes import ORIGIN, WORK, conform
from annotator.papers.models import METADATA
from annotator.projects.models import Project
from crawler.records import LABEL_FIELDS
from modeling.contributions import Contribution
from modeling.errors import InvalidInput
from modeling.questionnaire import PROPOSES

# Free text can name anyone in any spelling, so none of it is kept. An import wants some reason.
WITHHELD = "(withheld)"
_PREFIX = "person-"
# Any other field came with an imported file, and may say who annotated it.
_PAPER_FIELDS = {
    *("id", "abstract", *METADATA, *LABEL_FIELDS),
    *("url", "pdf_url", "date", "keywords", "categories", "sections", "counts"),
    *("text_version", "license"),
}


class Pseudonyms:
    """A keyed hash, so that guessing names does not help. The key never leaves the database."""

    def __init__(self, project: Project) -> None:
        self._key = PseudonymKey.objects.get_or_create(project=project)[0].secret.encode()
        self._parts = {PROPOSES, *project.questionnaire.by_key}

    def of(self, name: str) -> str:
        return f"{_PREFIX}{hmac.digest(self._key, name.encode(), 'sha256')[:6].hex()}"

    def apply(self, record: dict[str, Any]) -> dict[str, Any]:
        record = {name: value for name, value in record.items() if name in _PAPER_FIELDS}
        for name in record.keys() & {"annotations", "imported_answers"}:
            record[name] = [self._annotation(entry) for entry in record[name]]
        return self._with_provenance(record)

    def _annotation(self, entry: dict[str, Any]) -> dict[str, Any]:
        entry = self._with_provenance(self._renamed(entry))
        if "verdicts" in entry:
            entry["verdicts"] = [self._verdict(verdict) for verdict in entry["verdicts"]]
        return entry

    def _verdict(self, verdict: dict[str, Any]) -> dict[str, Any]:
        verdict = self._renamed(verdict)
        verdict.pop("at", None)  # Working hours tell people apart.
        return verdict | {"reason": WITHHELD} if "reason" in verdict else verdict

    def _with_provenance(self, entry: dict[str, Any]) -> dict[str, Any]:
        """An imported file may have put anything there."""
        if "provenance" not in entry:
            return entry
        provenance = {
            key: conform(origin, ORIGIN | WORK, fill=False)
            for key, origin in entry["provenance"].items()
            if key in self._parts
        }
        for origin in provenance.values():
            if "sources" in origin:
                origin["sources"] = [self._renamed(source) for source in origin["sources"]]
        return entry | {"provenance": provenance}

    def _renamed(self, entry: dict[str, Any]) -> dict[str, Any]:
        return entry | {r: self.of(entry[r]) for r in ("worker", "reviewer") if entry.get(r)}


def refuse_own_pseudonyms(
    project: Project, stored: list[Contribution], incoming: list[Contribution]
) -> None:
    """Imported into the project that they came from, each worker would vote twice."""
    origins = (origin for each in incoming for origin in each.provenance.values())
    named = {
        str(source.get("worker")) for origin in origins for source in origin.get("sources") or ()
    }
    named |= {each.worker for each in incoming}
    if any(name.startswith(_PREFIX) for name in named):
        names = Pseudonyms(project)
        if any(names.of(each.worker) in named for each in stored):
            raise InvalidInput("This project has these answers already, under people's own names.")
