"""Papers and decisions by year."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from django.db.models import Count

from annotator.projects.models import Project


@dataclass(frozen=True)
class YearCounts:
    year: int | None
    papers: int
    accepted: int
    rejected: int
    acceptance_rate: float | None  # Among the accepted and the rejected.
    withdrawn: int
    desk_rejected: int
    undecided: int


@dataclass(frozen=True)
class DecisionTable:
    years: list[YearCounts]  # Papers without a year come last.
    total: YearCounts


def count_by_year(project: Project) -> DecisionTable:
    """Reads only the index `decisions`."""
    years: defaultdict[int | None, Counter[str]] = defaultdict(Counter)
    for decision, year, count in project.papers.values_list("decision", "year").annotate(
        count=Count("*")
    ):
        years[year][decision] = count
    rows = [_row(year, years[year]) for year in sorted(years, key=lambda y: (y is None, y))]
    return DecisionTable(rows, _row(None, sum(years.values(), Counter())))


def _row(year: int | None, counts: Counter[str]) -> YearCounts:
    decided = counts["accept"] + counts["reject"]
    return YearCounts(
        year=year,
        papers=counts.total(),
        accepted=counts["accept"],
        rejected=counts["reject"],
        acceptance_rate=counts["accept"] / decided if decided else None,
        withdrawn=counts["withdrawn"],
        desk_rejected=counts["desk_reject"],
        undecided=counts[""],
    )
