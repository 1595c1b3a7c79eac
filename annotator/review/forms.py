from typing import Any

from django import forms

from modeling.audit import FEWEST_PAPERS

MOST_AUDIT_PAPERS = 500
DEFAULTS = {"threshold": 0.9, "audit_papers": 50}


class BatchForm(forms.Form):
    threshold = forms.FloatField(
        label="Lowest confidence",
        min_value=0.01,
        max_value=1,
        widget=forms.NumberInput({"step": "0.01"}),
    )
    audit_papers = forms.IntegerField(
        label="Papers to audit", min_value=FEWEST_PAPERS, max_value=MOST_AUDIT_PAPERS
    )

    def __init__(self, chosen: Any, *, is_preview: bool = False) -> None:
        """Only a preview may leave the threshold unsaid."""
        data = {name: chosen.get(name, default) for name, default in DEFAULTS.items()}
        super().__init__(data if is_preview else data | {"threshold": chosen.get("threshold")})


class AuditForm(forms.Form):
    papers = forms.IntegerField(min_value=1, max_value=MOST_AUDIT_PAPERS)
