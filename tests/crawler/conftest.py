import io

import pytest

from crawler.files import read_papers


@pytest.fixture(scope="session")
def read():
    """Everything that `read_papers` yields for a file's content."""

    def read(content, name="papers.jsonl"):
        data = content.encode() if isinstance(content, str) else content
        return list(read_papers(io.BytesIO(data), name))

    return read
