"""Kombu's folder transport, which needs no server, made safe for several processes."""

import time
import uuid
from pathlib import Path
from typing import Any

from kombu.transport import filesystem, virtual
from kombu.utils.json import dumps


class Channel(filesystem.Channel):
    # Fan-out keeps routing tables in files that a second process can find half-written.
    supports_fanout = False
    get_table = virtual.Channel.get_table  # type: ignore[assignment]

    def _put(self, queue: str, payload: object, **options: Any) -> None:  # type: ignore[override]
        """Kombu writes in place, and a worker that reads the file before it is whole crashes."""
        name = f"{time.time_ns()}_{uuid.uuid4()}"
        partial = Path(self.data_folder_out, f"{name}.partial")
        partial.write_text(dumps(payload))
        partial.rename(partial.with_name(f"{name}.{queue}.msg"))


class Transport(filesystem.Transport):
    Channel = Channel
