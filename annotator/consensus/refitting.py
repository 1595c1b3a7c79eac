from annotator.projects.access import Seat
from modeling.extractors.base import Progress


def refresh_consensus(seat: Seat, watcher: Progress | None = None) -> None:
    """Brings merged answers up to date, here and now. Call it outside any transaction."""
