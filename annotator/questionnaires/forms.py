from typing import Any

from django import forms

from modeling.questionnaire import MOST_SPANS, Question, Questionnaire


class EntryForm(forms.Form):
    text = forms.CharField(label="Wording", widget=forms.TextInput({"autofocus": True}))
    retired = forms.BooleanField(required=False)

    def __init__(self, questionnaire: Questionnaire, **options: Any) -> None:
        super().__init__(**options)
        retired = self.fields.pop("retired")
        if self.initial:  # A new entry has nothing to retire from. In an old one it comes last.
            self.fields["retired"] = retired


class TypeForm(EntryForm):
    retired = forms.BooleanField(
        required=False,
        help_text="Its box is no longer shown, nor are the questions that it opens asked."
        " Their answers stay.",
    )


class QuestionForm(EntryForm):
    when = forms.ChoiceField(label="When it is asked", required=False)
    max_spans = forms.IntegerField(
        label="Most spans in an answer", initial=1, min_value=1, max_value=MOST_SPANS
    )
    guideline = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 3}),
        help_text="What to mark, and what to leave out. Workers see it under the question.",
    )
    example = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 2}),
        help_text="A sentence with the answer in square brackets: We enrolled [40 adults].",
    )
    category = forms.CharField(
        required=False,
        empty_value=Question.category,
        widget=forms.TextInput({"list": "categories", "placeholder": Question.category}),
        help_text="Groups questions in the statistics and for the models.",
    )
    retired = forms.BooleanField(
        required=False, help_text="It is no longer asked. Its answers stay, also in exports."
    )

    def __init__(self, questionnaire: Questionnaire, **options: Any) -> None:
        super().__init__(questionnaire, **options)
        conditions = [
            (box.key, f"If “{box.text}” is ticked" + " (retired)" * box.retired)
            for box in questionnaire.boxes.values()
        ]
        self.fields["when"].choices = [("", "Always"), *conditions]  # type: ignore[attr-defined]


class ReplaceForm(forms.Form):
    lines = forms.CharField(
        label="Your questions, one a line",
        required=False,
        widget=forms.Textarea({"rows": 5, "placeholder": "Who took part?\nWhat was measured?"}),
        help_text="You can add guidelines and conditions afterwards.",
    )
    file = forms.FileField(
        label="Or a questionnaire file",
        required=False,
        help_text="JSON, such as one downloaded from another project.",
    )

    def clean(self) -> None:
        sources = [self.cleaned_data.get("lines"), self.files.get("file")]
        if "wanted" not in self.data and sum(map(bool, sources)) != 1:
            raise forms.ValidationError("Either type your questions or choose a file.")
