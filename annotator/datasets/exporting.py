from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms

from annotator.datasets.formats import FORMATS
from annotator.datasets.formats.losses import Losses
from annotator.datasets.selection import Include, count_answers, select_records
from annotator.projects.access import Seat
from annotator.projects.models import Role

DEFAULTS = {"format": "jsonl", "include": Include.VALIDATED.value}


class ExportForm(forms.Form):
    include = forms.ChoiceField(
        label="What to include", choices=Include.choices, widget=forms.RadioSelect
    )
    format = forms.ChoiceField(
        choices=[(name, spec.label) for name, spec in FORMATS.items()], widget=forms.RadioSelect
    )

    def __init__(self, chosen: Any) -> None:
        super().__init__({name: chosen.get(name, default) for name, default in DEFAULTS.items()})


@dataclass(frozen=True)
class Export:
    filename: str
    chunks: Iterator[bytes]
    left_out: int  # Answers that are not in it because nobody has validated them.


def export_dataset(seat: Seat, format: str, include: str) -> Export:
    seat.require(Role.MANAGER)
    project, spec, wanted = seat.project, FORMATS[format], Include(include)
    return Export(
        f"{project.slug}-{include}-{format}.{spec.extension}".replace("-jsonl.", "."),
        spec.write(select_records(project, wanted), project.questionnaire, wanted, Losses()),
        count_answers(project).unvalidated if wanted == Include.VALIDATED else 0,
    )
