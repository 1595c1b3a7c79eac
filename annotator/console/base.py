"""What all commands share: a ready database, progress bars, files, and one-line errors."""

import gzip
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from django.conf import settings
from django.core.management import BaseCommand, CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock
from tqdm import tqdm

from annotator.errors import Conflict
from crawler.records import UnreadableFile
from modeling.errors import InvalidInput
from modeling.extractors.base import Progress


class PaperlightCommand(BaseCommand):
    requires_system_checks = ()
    suppressed_base_arguments = {
        *("--version", "--verbosity", "--settings", "--pythonpath", "--traceback"),
        *("--no-color", "--force-color"),
    }

    def run_from_argv(self, argv: list[str]) -> None:
        try:
            super().run_from_argv(argv)
        except KeyboardInterrupt:
            sys.exit("Interrupted.")

    def execute(self, *args: Any, **options: Any) -> Any:
        self.stderr.style_func = None
        try:
            _prepare_database()
            return super().execute(*args, **options)
        except (InvalidInput, UnreadableFile, Conflict) as error:
            raise CommandError(error) from error
        except OperationalError as error:
            raise CommandError(f"The database cannot be used: {error}") from error
        except OSError as error:
            raise CommandError(f"{error.filename or 'Error'}: {error.strerror}.") from error


def _prepare_database() -> None:
    with FileLock(settings.DATA_FOLDER / "migrate.lock"):
        executor = MigrationExecutor(connection)
        if executor.migration_plan(executor.loader.graph.leaf_nodes()):
            call_command("migrate", verbosity=0, skip_checks=True)


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    layout = "{desc} {percentage:3.0f}% |{bar:24}| {elapsed}{postfix}"
    pause = 0.2 if sys.stderr.isatty() else 5  # A log file should not fill with bars.
    with tqdm(
        desc=title, total=1, bar_format=layout, leave=False, delay=1, mininterval=pause, miniters=0
    ) as bar:

        def show(share: float, step: str) -> None:
            bar.set_postfix_str(step, refresh=False)
            bar.update(min(share, 1) - bar.n)

        yield show


def open_input(path: Path) -> BinaryIO:
    stream = path.open("rb")
    if not stream.seekable():
        stream.close()
        raise InvalidInput(f"{path} is a pipe. Save it to a file first.")
    return stream


def write_output(target: str, chunks: Iterable[bytes]) -> None:
    """A file appears only when it is whole, so a failure never costs an earlier one."""
    path = Path(target)
    if target == "-":
        sys.stdout.buffer.writelines(chunks)
        return
    if path.exists() and not path.is_file():
        with path.open("wb") as device:
            device.writelines(chunks)
        return
    if not path.parent.is_dir():
        raise InvalidInput(f"The folder {path.parent} does not exist.")
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with gzip.open(partial, "wb") if path.suffix == ".gz" else partial.open("wb") as output:
            output.writelines(chunks)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
