from typing import Any

from django import forms

from annotator.projects.models import Project, Role
from annotator.projects.presets import CROWD
from modeling.errors import InvalidInput
from modeling.questionnaire import Questionnaire, read_questionnaire


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    team = forms.ChoiceField(
        label="Who will annotate?",
        choices=[
            ("solo", "Only me. What I submit counts as validated."),
            ("team", "A team. A reviewer validates what others submit."),
            (CROWD, "A crowd. Strangers are taught and checked, and their answers merged."),
        ],
        initial="solo",
        widget=forms.RadioSelect,
    )
    papers = forms.FileField(
        required=False,
        help_text="JSONL, JSON, CSV, SQuAD, PDF, TEI, or an export of Label Studio or doccano."
        " You can add more.",
    )
    questionnaire = forms.FileField(
        label="Your own questionnaire",
        required=False,
        help_text="A JSON file. Leave it empty for the 18 PaperQA questions.",
    )

    def clean_questionnaire(self) -> Questionnaire | None:
        upload = self.cleaned_data["questionnaire"]
        try:
            return read_questionnaire(upload) if upload else None
        except InvalidInput as error:
            raise forms.ValidationError(str(error)) from None


CHECKS = [
    "tutorial_papers",
    "qualification_papers",
    "pass_mark",
    "gold_every",
    "gold_bar",
    "gold_minimum",
    "fastest_reading",
]
FORECASTS = ["ask_forecast", "cue_sentences"]
_GROUPS = {
    "Project": ["name", "solo"],
    "Handing out papers": [
        "annotations_per_paper",
        "most_annotations_per_paper",
        "lease_minutes",
        "queue_order",
    ],
    "Checks on workers": CHECKS,
    "Suggestions": ["retrain_after", "model_name", "blind_percent"],
    "Help from the acceptance model": FORECASTS,
}
_ALL = [name for names in _GROUPS.values() for name in names]
# Those that every member may read. How often gold comes would help to guess when.
SETTINGS = [name for name in _ALL if name not in CHECKS]


class SettingsForm(forms.Form):
    def __init__(self, project: Project, **bound: Any) -> None:
        super().__init__(initial=forms.model_to_dict(project, _ALL), **bound)
        # A number that was not sent at all stays as it is.
        optional = (*CHECKS, "most_annotations_per_paper")
        unsent = [name for name in optional if self.is_bound and name not in self.data]
        self.fields = forms.fields_for_model(Project, [n for n in _ALL if n not in unsent])

    def groups(self) -> dict[str, list[forms.BoundField]]:
        return {
            heading: [self[name] for name in names if name in self.fields]
            for heading, names in _GROUPS.items()
        }


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    places = forms.IntegerField(
        label="How many people may use it", initial=1, min_value=1, max_value=10_000
    )


class MemberForm(forms.Form):
    user = forms.IntegerField()
    role = forms.ChoiceField(choices=Role.choices, required=False)
