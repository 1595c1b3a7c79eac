"""What an assignment is offered, and what its worker gets of that.

`Assignment.offer` is a copy of the paper's hint, with whether the question is `asked`. Nothing here
reads a decision: every paper is asked about, and scored by a model that did not learn it.
"""

from typing import Any

from annotator.acceptance.scoring import shown_version
from annotator.annotation.models import Assignment
from annotator.forecasts.models import Hint, StandIns
from annotator.papers.models import Paper
from annotator.projects.models import Project


def is_on(project: Project) -> bool:
    return project.ask_forecast or project.cue_sentences


def stand_ins_at_work(project: Project) -> StandIns | None:
    """Those of the version in service, or until it has any, the newest. Both must beat chance."""
    if shown_version(project) is None:
        return None
    kept = StandIns.objects.filter(version__project=project, version__has_files=True)
    found = kept.select_related("version").order_by("-version__is_serving", "-version").first()
    return found if found and found.beats_chance else None


def offer_for(
    project: Project, paper: int, in_place_of: int | None = None
) -> dict[str, Any] | None:
    """A gold paper has a hint only if the paper whose turn it takes has one."""
    if not is_on(project):
        return None
    wanted = {paper, in_place_of or paper}
    hints = dict(Hint.objects.filter(paper__in=wanted).values_list("paper", "content"))
    is_ready = hints.keys() == wanted and stand_ins_at_work(project)
    return {"asked": project.ask_forecast, **(hints[paper] if is_ready else {})}


def gold_must_wait(project: Project, gold: Paper, ordinary: Paper) -> bool:
    """It would stand out by having no hint."""
    if not is_on(project):
        return False
    hinted = Hint.objects.filter(paper__in=[gold, ordinary]).values_list("paper", flat=True)
    return list(hinted) == [ordinary.pk] and stand_ins_at_work(project) is not None


def renew_offer(assignment: Assignment, project: Project) -> None:
    """Until its first write, it takes a hint that came late, or a question that was turned on."""
    if not is_on(project) or assignment.revision or assignment.is_practice:
        return
    offer = assignment.offer or {}
    if "model" not in offer or offer["asked"] != project.ask_forecast:
        assignment.offer = offer_for(project, assignment.paper_id)
        assignment.save(update_fields=["offer"])


def is_asked(assignment: Assignment, project: Project) -> bool:
    return project.ask_forecast and bool(assignment.offer and assignment.offer["asked"])


def offer_payload(assignment: Assignment, project: Project) -> dict[str, Any]:
    """The version is left out, as a gold paper is the first to be scored by a new one."""
    shown = {} if assignment.blind else assignment.offer or {}
    payload: dict[str, Any] = {}
    if is_asked(assignment, project):
        model = shown.get("model")
        suggestion = model and {name: model[name] for name in ("answer", "probability")}
        payload["forecast"] = {"suggestion": suggestion}
    if project.cue_sentences and shown.get("cues"):
        payload["cues"] = shown["cues"]
    return payload
