"""The product's settings on a scratch folder. A real DATABASE_URL or broker is never used."""

import atexit
import os
import shutil
import tempfile

_home = tempfile.mkdtemp(prefix="paperlight-test-")
atexit.register(shutil.rmtree, _home, ignore_errors=True)
os.environ.update(
    PAPERLIGHT_HOME=_home,
    PAPERLIGHT_URL="",
    # Nothing is downloaded. The servers that system tests start inherit these too.
    PAPERLIGHT_ENCODER="",
    PAPERLIGHT_READER="",
    PAPERLIGHT_MHM_ENCODER="",
    # No test reaches OpenReview: without a test's own server, these name no host at all.
    PAPERLIGHT_OPENREVIEW_V1_URL="http:///v1",
    PAPERLIGHT_OPENREVIEW_V2_URL="http:///v2",
    **{f"PAPERLIGHT_OPENREVIEW_{name}": "" for name in ("USERNAME", "PASSWORD", "TOKEN")},
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    CELERY_BROKER_URL=os.environ.get("TEST_BROKER_URL", ""),
)

from annotator.settings import *  # noqa: E402, F403
from annotator.settings import DATABASES  # noqa: E402

if not os.environ["DATABASE_URL"]:
    # A file and not memory, so that threads lock each other out as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{_home}/test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
