"""The fields that the Checks pages, the API and the command share."""

from typing import Any

from django import forms

from annotator.crowd.marking import MOST_MARKED, mark_papers, pick_papers
from annotator.crowd.pausing import pause_worker, resume_worker
from annotator.crowd.setting_aside import set_aside
from annotator.jobs.models import Job
from annotator.papers.models import Check
from annotator.projects.access import Seat
from modeling.imported import MAX_WORKER_NAME
from modeling.verdicts import MAX_REASON

NONE = "none"
USES = [*Check.choices, (NONE, "Ordinary paper")]


class Lines(forms.CharField):
    """One value a line on a page, and a list in the API."""

    def clean(self, value: Any) -> list[str]:
        text = super().clean("\n".join(map(str, value)) if isinstance(value, list) else value)
        return [line.strip() for line in text.splitlines() if line.strip()]


class MarkForm(forms.Form):
    used_as = forms.ChoiceField(choices=USES)
    ids = Lines(required=False)
    pick = forms.IntegerField(required=False, min_value=1, max_value=MOST_MARKED)
    note = forms.CharField(required=False, max_length=MAX_REASON)

    def clean(self) -> None:
        data = self.cleaned_data
        if not self.errors and bool(data["ids"]) == bool(data["pick"]):
            self.add_error("ids", "Give either the ids of papers, or how many to pick.")
        elif data.get("pick") and data.get("used_as") == NONE:
            self.add_error("pick", "Say what to use the picked papers as.")

    def apply(self, seat: Seat) -> int:
        """Call it once the form is valid. Gives the number of papers."""
        data = self.cleaned_data
        kind = "" if data["used_as"] == NONE else data["used_as"]
        note = None if self.data.get("note") is None else data["note"]
        if data["pick"]:
            return pick_papers(seat, kind, data["pick"], note)
        return mark_papers(seat, data["ids"], kind, note)


class WorkerForm(forms.Form):
    worker = forms.CharField(max_length=MAX_WORKER_NAME)
    action = forms.ChoiceField(
        choices=[(name, name) for name in ("pause", "resume", "set_aside", "restore")]
    )
    reason = forms.CharField(required=False, max_length=MAX_REASON)

    def apply(self, seat: Seat) -> Job | None:
        """Call it once the form is valid. Gives a job if the work goes on in the background."""
        name, action = self.cleaned_data["worker"], self.cleaned_data["action"]
        if action == "pause":
            pause_worker(seat, name, self.cleaned_data["reason"])
        elif action == "resume":
            resume_worker(seat, name)
        else:
            return set_aside(seat, name, action == "set_aside")
        return None
