from typing import Any

from django import forms

from annotator.projects.models import Project, Role
from modeling.errors import InvalidInput
from modeling.questionnaire import Questionnaire, read_questionnaire


class NewProjectForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"autofocus": True}))
    team = forms.ChoiceField(
        label="Who will annotate?",
        choices=[
            ("solo", "Only me. What I submit counts as validated."),
            ("team", "A team. A reviewer validates what others submit."),
        ],
        initial="solo",
        widget=forms.RadioSelect,
    )
    papers = forms.FileField(
        required=False, help_text="JSONL, JSON, CSV or SQuAD, gzipped or not. You can add more."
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


SETTINGS = [
    "name",
    "solo",
    "annotations_per_paper",
    "most_annotations_per_paper",
    "lease_minutes",
    "retrain_after",
    "model_name",
    "blind_percent",
    "queue_order",
]


class SettingsForm(forms.Form):
    def __init__(self, project: Project, **bound: Any) -> None:
        super().__init__(initial=forms.model_to_dict(project, SETTINGS), **bound)
        self.fields = forms.fields_for_model(Project, SETTINGS)


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    places = forms.IntegerField(
        label="How many people may use it", initial=1, min_value=1, max_value=10_000
    )


class MemberForm(forms.Form):
    user = forms.IntegerField()
    role = forms.ChoiceField(choices=Role.choices, required=False)
