from io import StringIO

import pytest
from django.core.management import call_command

from tests.annotator.cast import Team
from tests.annotator.crawls import openreview  # noqa: F401


@pytest.fixture(autouse=True)
def _real_transactions(transactional_db, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "home"


@pytest.fixture
def team():
    return Team("lark")


@pytest.fixture
def command():
    def run(*arguments):
        output = StringIO()
        call_command(*map(str, arguments), stdout=output, stderr=output)
        return output.getvalue()

    return run
