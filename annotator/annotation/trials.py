"""Keeps the record from which the dashboard compares blind work with suggested work."""

from annotator.annotation.models import Assignment, Trial
from modeling.labels import Labels
from modeling.outcomes import agreement_with_model
from modeling.questionnaire import Questionnaire


def enter_trial(assignment: Assignment) -> None:
    """Call it on leasing. Suggestions that arrive later have no counterpart in the blind arm."""
    if assignment.at_random and (assignment.suggestions or assignment.withheld):
        Trial.objects.create(assignment=assignment, project_id=assignment.project_id)


def close_trial(assignment: Assignment, labels: Labels, questionnaire: Questionnaire) -> None:
    """Only the first submission counts, since an amendment may follow a reviewer's advice."""
    if offered := assignment.suggestions or assignment.withheld:
        Trial.objects.filter(assignment=assignment, seconds__isnull=True).update(
            seconds=assignment.seconds,
            agreement=agreement_with_model(offered, labels, questionnaire),
        )
