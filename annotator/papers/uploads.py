"""Several uploaded papers as one file, so that they make one import with one report."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZipFile

from django.core.files import File

from crawler.files.single_paper import SUFFIXES
from modeling.errors import InvalidInput


@contextmanager
def as_one_file(uploads: Sequence["File[Any]"]) -> Iterator["File[Any]"]:
    if len(uploads) == 1:
        yield uploads[0]
        return
    for upload in uploads:
        if not str(upload.name).lower().endswith(SUFFIXES):
            raise InvalidInput(
                f"Only PDF and TEI files can be sent together. Import {upload.name} by itself."
            )
    with TemporaryFile() as packed:
        with ZipFile(packed, "w") as archive:
            for number, upload in enumerate(uploads, 1):
                name = str(upload.name)
                place = f"{number}/{name}" if name in archive.namelist() else name
                with archive.open(place, "w") as member:
                    shutil.copyfileobj(upload, member)
        yield File(packed, f"{uploads[0].name} and {len(uploads) - 1} more")
