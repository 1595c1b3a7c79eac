"""Finding papers."""

from typing import Any

from django import forms
from django.db.models import Count, Q, QuerySet

from annotator.annotation.models import Assignment, AssignmentState, BestAnswer
from annotator.papers.models import UNREVIEWED, Paper, PaperState
from annotator.projects.access import Seat
from annotator.projects.models import Project, Role
from modeling.labels import Status

SKIPPED = "skipped"
UNDECIDED = "none"
DECISION_LABELS = {
    "accept": "Accepted",
    "reject": "Rejected",
    "withdrawn": "Withdrawn",
    "desk_reject": "Desk-rejected",
}
MAX_SEARCH_WORDS = 20


class PaperFilter(forms.Form):
    q = forms.CharField(label="Search", required=False, max_length=500)
    state = forms.ChoiceField(
        required=False, choices=[("", "Any"), *PaperState.choices, (SKIPPED, "Skipped by a worker")]
    )
    question = forms.ChoiceField()  # Its choices depend on the project.
    decision = forms.ChoiceField(
        required=False, choices=[("", "Any"), *DECISION_LABELS.items(), (UNDECIDED, "None")]
    )
    year = forms.IntegerField(required=False, min_value=0, max_value=9999)

    def __init__(self, seat: Seat, data: Any) -> None:
        super().__init__(data)
        self.seat = seat
        keys = seat.project.questionnaire.by_key
        self.fields["question"] = forms.ChoiceField(
            label="Has an answer to",
            required=False,
            choices=[("", "Any"), *((key, key.replace("_", " ")) for key in keys)],
        )
        self.fields["q"].widget = forms.SearchInput({"placeholder": "Title, abstract or id"})

    def papers(self) -> QuerySet[Paper]:
        """Call it once the form is valid."""
        self.seat.require(Role.REVIEWER)
        project, wanted = self.seat.project, self.cleaned_data
        papers = project.papers.order_by("pk")
        if query := wanted["q"]:
            in_text = Q()
            for word in query.split()[:MAX_SEARCH_WORDS]:
                in_text &= Q(title__icontains=word) | Q(abstract__icontains=word)
            papers = papers.filter(in_text | Q(key=query) | Q(doi=query.lower()))
        if wanted["state"] == SKIPPED:
            skips = Assignment.objects.filter(project=project, state=AssignmentState.SKIPPED)
            papers = papers.filter(pk__in=skips.values("paper"))
        elif wanted["state"]:
            papers = papers.filter(state=wanted["state"])
        if wanted["question"]:
            answers = BestAnswer.objects.filter(
                project=project, question=wanted["question"], status=Status.ANSWERED
            )
            papers = papers.filter(pk__in=answers.values("paper"))
        if decision := wanted["decision"]:
            papers = papers.filter(decision="" if decision == UNDECIDED else decision)
        return papers.filter(year=wanted["year"]) if wanted["year"] else papers


def count_by_state(project: Project) -> dict[str, int]:
    found = dict(project.papers.values_list("state").annotate(Count("pk")))
    counts = {state: found.get(state, 0) for state in PaperState.values}
    unreviewed = sum(counts[state] for state in UNREVIEWED)
    return counts | {"unreviewed": unreviewed, "total": sum(counts.values())}
