from annotator.projects.models import Project


def order_if_due(project: Project) -> None: ...
