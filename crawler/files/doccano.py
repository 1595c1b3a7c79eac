"""doccano's exports: spans as `[start, end, label]`, or as the `entities` of relations."""

from pathlib import PurePath
from typing import Any

from crawler.files import foreign
from crawler.files.values import wrong_type
from crawler.markup import Mark, Markup, Work
from crawler.records import PaperRecord

# Versions before 1.6 wrote `data` for `text`, or `labels` for `label`.
_TEXTS = ("text", "data")
_LABELS = ("label", "labels", "entities", "cats")
_NO_LABELS = {"relations": "relations", "Comments": "comments"}
_OURS = (foreign.WORKER, *foreign.OUR_GROUPS, "in_code_points", "standing", "set_aside")
_SHARED_FILE = "all"


def recognises(fields: dict[str, Any]) -> bool:
    return (
        any(isinstance(fields.get(name, 0), str | None) for name in _TEXTS)
        and any(isinstance(fields.get(name), list) for name in _LABELS)
        and ("Comments" in fields or "abstract" not in map(str.lower, fields))
    )


def read(row: dict[str, Any], line: int, entry: int) -> PaperRecord:
    fields = dict(row)
    text = fields.pop(next(n for n in _TEXTS if isinstance(row.get(n, 0), str | None))) or ""
    ours = {name: fields.pop(name) for name in _OURS if foreign.WORKER in row and name in row}
    if type(row.get("id")) is int:  # The number of a row, which other projects have too.
        fields["doccano_id"] = fields.pop("id")
    is_from_doccano = "Comments" in row or not ours
    work = Work(str(ours.get(foreign.WORKER) or ""), is_named_by_file=is_from_doccano)
    markup = Markup([work])
    certain = set(map(str, foreign.as_list("in_code_points", ours.get("in_code_points"))))
    for group in (name for name in _LABELS if isinstance(row.get(name), list)):
        for label in fields.pop(group):
            if isinstance(label, str):
                work.choices += foreign.choices(group, [label])
            else:
                work.marks.append(_mark(label, text, certain))
    for name, kind in _NO_LABELS.items():
        markup.left_out[kind] += len(foreign.as_list(name, fields.pop(name, None)))
    stated = [
        each for group in foreign.OUR_GROUPS for each in foreign.choices(group, ours.get(group))
    ]
    if is_from_doccano:  # It copies them into the file of every annotator, who never saw them.
        markup.left_out["ticks and answers without a span that doccano only kept"] += len(stated)
    else:
        work.choices += stated
    if ours.get("set_aside") is True:
        markup.left_out["annotations that were set aside"] += 1
    # Each annotator's file has every text, also those that they never opened.
    if ours.get("set_aside") is True or not (work.marks or work.choices):
        markup.works.clear()
    return foreign.build_marked_paper(fields, text, markup, line, entry)


def credit(markup: Markup, filename: str) -> None:
    """doccano names an annotator nowhere but in the name of their file."""
    for work in markup.works:
        if work.is_named_by_file:
            owner = PurePath(filename.removesuffix(".gz")).stem[:70]
            names = (work.worker[:70], "" if owner == _SHARED_FILE else owner)
            work.worker = " via ".join(filter(None, names))


def _mark(label: object, text: str, in_code_points: set[str]) -> Mark:
    match label:
        case [start, end, name] | {"start_offset": start, "end_offset": end, "label": name}:
            mark = foreign.mark(name, start, end)
        case _:
            raise wrong_type("label", "a list of [start, end, label]", label)
    if str([start, end]) in in_code_points:
        return mark._replace(quote=text[mark.start : mark.end])
    return mark
