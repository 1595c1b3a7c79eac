"""The child process: a PDF comes in, and its outline or a refusal goes out as JSON."""

import json
import os
import resource
import signal
import sys

from crawler.pdf.reading import read_outline
from crawler.records import UnreadablePaper


def main(seconds: int, memory: int) -> None:
    signal.alarm(seconds + 1)  # In case the parent is no longer there to end it.
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    if sys.platform == "linux":  # macOS does not enforce it.
        _, ceiling = resource.getrlimit(resource.RLIMIT_AS)
        memory = memory if ceiling == resource.RLIM_INFINITY else min(memory, ceiling)
        resource.setrlimit(resource.RLIMIT_AS, (memory, ceiling))
    try:
        reply = read_outline(sys.stdin.buffer.read())._asdict()
    except UnreadablePaper as error:
        reply = {"refusal": str(error)}
    except MemoryError:
        os.abort()  # As PDFium does.
    sys.stdout.write(json.dumps(reply))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
