from typing import Any

from django import forms

from annotator.papers.mapping import IGNORE, NEW, Label
from modeling.offsets import Unit
from modeling.questionnaire import Questionnaire

_UNITS = [
    ("", "Not known: go by whole words"),
    (Unit.UTF_16, "UTF-16 units: made in doccano’s page"),
    (Unit.CODE_POINTS, "Code points: made by a program"),
]


class _FilesInput(forms.FileInput):
    allow_multiple_selected = True


class _FilesField(forms.FileField):
    widget = _FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        return [forms.FileField.clean(self, each, initial) for each in data or [None]]


class UploadForm(forms.Form):
    file = _FilesField(
        allow_empty_file=True,  # The report names it, and the others are still read.
        help_text="JSONL, JSON, CSV, SQuAD, or an export of Label Studio or doccano, gzipped or "
        "not. Or papers as PDF or TEI: up to 100 files, or a zip of up to 1,000. At most 1 GB.",
    )
    validated = forms.BooleanField(
        label="The answers in this file are already reviewed",
        required=False,
        help_text="Otherwise they wait in the review queue.",
    )


class ReadingForm(forms.Form):
    """What the export of another tool does not say about itself."""

    exhaustive = forms.BooleanField(
        label="A label that an annotator did not use means “no answer”",
        required=False,
        help_text="Tick it if they looked for every label. Otherwise that answer is unknown.",
    )
    offsets = forms.TypedChoiceField(
        label="Unit of offsets",
        choices=_UNITS,
        empty_value=None,
        required=False,
        help_text="It matters only for a doccano span that follows an emoji or a letter such as 𝒪.",
    )


class MappingForm(forms.Form):
    def __init__(self, labels: list[Label], questionnaire: Questionnaire, **bound: Any) -> None:
        super().__init__(**bound)
        questions = [(q.key, q.text) for q in questionnaire.questions]
        boxes = [(box.key, f"Tick “{box.text}”") for box in questionnaire.boxes.values()]
        self.labels = {f"label{number}": label for number, label in enumerate(labels)}
        for name, label in self.labels.items():
            new = (NEW, "A new box to tick" if label.is_choice else "A new question")
            offered = [("", "Choose…"), new, (IGNORE, "Leave it out")]
            self.fields[name] = forms.ChoiceField(
                choices=offered + (boxes if label.is_choice else questions), initial=label.target
            )

    def rows(self) -> list[tuple[Label, forms.BoundField]]:
        return [(label, self[name]) for name, label in self.labels.items()]

    def targets(self) -> dict[str, str]:
        """Those that were chosen, even if others are missing."""
        chosen = self.cleaned_data
        return {label.name: chosen[name] for name, label in self.labels.items() if name in chosen}
