from annotator.projects.models import Project


def curve_if_due(project: Project) -> None: ...
