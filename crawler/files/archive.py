"""A zip of papers' PDF or TEI files, or of JSON files, which is how doccano exports."""

import zlib
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import BinaryIO, cast
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from crawler.files.limits import MAX_ZIP_FILES
from crawler.files.single_paper import SUFFIXES
from crawler.files.source import ZIP, refuse_excess
from crawler.records import UnreadableFile

DAMAGE = (BadZipFile, EOFError, zlib.error, UnicodeDecodeError, NotImplementedError)
_ENCRYPTED = 1


def recognises(stream: BinaryIO) -> bool:
    start = stream.tell()
    signature = stream.read(len(ZIP))
    stream.seek(start)
    return signature == ZIP


def files(stream: BinaryIO) -> Iterator[tuple[BinaryIO, str]]:
    """Each file with its name. Nothing is unpacked to disk. Reading one may raise `DAMAGE`."""
    with ZipFile(stream) as archive:
        members = [each for each in archive.infolist() if not _is_clutter(each)]
        _check(members)
        for member in members:
            with archive.open(member) as content:
                yield cast(BinaryIO, content), member.filename


def _is_clutter(member: ZipInfo) -> bool:
    """Folders, and what macOS adds to a zip that it packs."""
    name = PurePosixPath(member.filename).name
    return member.is_dir() or name.startswith("._") or name == ".DS_Store"


def _check(members: list[ZipInfo]) -> None:
    if len(members) > MAX_ZIP_FILES:
        raise UnreadableFile(f"The zip holds more than {MAX_ZIP_FILES:,} files. Split it.")
    for member in members:
        name = member.filename.lower()
        if name == "xl/workbook.xml" or not name.endswith((".jsonl", ".json", *SUFFIXES)):
            raise UnreadableFile(
                "The file is an Excel workbook, or a zip archive that holds more than PDF, TEI,"
                f" JSON and JSONL files ({member.filename!r:.60})."
                " Save it as CSV UTF-8, or unpack it."
            )
        if member.flag_bits & _ENCRYPTED or member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise UnreadableFile("The zip has a password, or an unusual compression. Unpack it.")
    # ZipFile reads no more of a file than its stated size.
    refuse_excess(sum(m.file_size for m in members), sum(m.compress_size for m in members))
