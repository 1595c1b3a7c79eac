"""Runs the built-in reader in a child process, so that no PDF can stall or crash its caller."""

import json
import subprocess
import sys
from pathlib import Path

import crawler
from crawler.outline import Outline, Section
from crawler.pdf import limits
from crawler.records import UnreadablePaper

_REMEDY = "Print the paper to a new PDF, and try that."


def read_outline(data: bytes) -> Outline:
    # Not multiprocessing: a fork is unsafe among threads, and a daemon may have no children.
    allowance = [str(limits.MAX_SECONDS), str(limits.MAX_MEMORY_BYTES)]
    try:
        child = subprocess.run(
            [sys.executable, "-m", "crawler.pdf", *allowance],
            input=data,
            stdout=subprocess.PIPE,
            # Python puts this folder on the child's path, so it must not be the caller's.
            cwd=Path(crawler.__file__).parent.parent,
            timeout=limits.MAX_SECONDS,
            # A Ctrl-C, or a worker's stop, must not look like a fault of the PDF.
            start_new_session=True,
        )
    except subprocess.TimeoutExpired:
        raise UnreadablePaper(
            f"The PDF takes more than {limits.MAX_SECONDS} seconds to read. {_REMEDY}"
        ) from None
    if child.returncode == 1:  # Python has written the exception to the log.
        raise UnreadablePaper(f"The reader failed on this PDF. {_REMEDY}")
    if child.returncode:
        raise UnreadablePaper(
            f"The PDF is damaged, or needs more than {limits.MAX_MEMORY_BYTES >> 20:,} MB"
            f" of memory to read. {_REMEDY}"
        )
    reply = json.loads(child.stdout)
    if "refusal" in reply:
        raise UnreadablePaper(reply["refusal"])
    for part in ("main", "appendices"):
        reply[part] = [Section(*section) for section in reply[part]]
    return Outline(**reply)
