"""Sorts the table of workers, and cuts it into pages."""

from operator import itemgetter
from typing import Any

from django.core.paginator import Paginator
from django.http import QueryDict

PAGE_SIZE = 15
WORDS = ("name", "standing")
COLUMNS = {
    "name": "Worker",
    "papers": "Papers",
    "seconds": "Seconds",
    "reliability": "Reliability",
    "gold_score": "Gold score",
    "standing": "Standing",
}


def worker_table(workers: list[dict[str, Any]], query: QueryDict) -> dict[str, Any]:
    """Without the columns that are empty for everyone. Unknown values go last either way."""
    known = [key for key in COLUMNS if any(worker[key] is not None for worker in workers)]
    sort = query.get("sort", "")
    if sort.removeprefix("-") not in known:
        sort = "-papers"
    by = sort.removeprefix("-")
    rows = sorted((w for w in workers if w[by] is not None), key=itemgetter(by), reverse=sort != by)
    rows += [worker for worker in workers if worker[by] is None]
    columns = [
        {
            "key": key,
            "label": COLUMNS[key],
            "is_number": key not in WORDS,
            "order": {key: "ascending", f"-{key}": "descending"}.get(sort),
            "next_sort": f"-{key}" if sort == key else key,
        }
        for key in known
    ]
    page = Paginator(rows, PAGE_SIZE).get_page(query.get("page"))
    return {"known": known, "columns": columns, "page": page}
