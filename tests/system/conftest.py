import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.system.desk import PASSWORD, Desk
from tests.system.installation import Installation

expect.set_options(timeout=20_000)


@pytest.fixture
def fresh(tmp_path):
    installation = Installation(tmp_path)
    yield installation
    installation.stop()


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    installation = Installation(tmp_path_factory.mktemp("running"))
    try:
        yield installation.start()
    finally:
        installation.stop()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        names = ("chromium", "chromium-browser", "google-chrome")
        path = next(filter(None, map(shutil.which, names)), playwright.chromium.executable_path)
        if not Path(path).exists() and not os.environ.get("CI"):
            pytest.skip("needs Chromium")
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def new_page(browser):
    """Opens a page in a browser profile of its own. A script error fails the test."""
    contexts, errors = [], []

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1400, "height": 1000}, **options})
        context.on("weberror", lambda error: errors.append(error.error))
        contexts.append(context)
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


@pytest.fixture
def sit_down(running, new_page):
    """Signs a new person in to a project, and opens its annotation or review page."""

    def sit(slug, name="ann", role="worker", path="annotate/", **options):
        page = new_page(**options)
        page.goto(running.add_user(slug, f"{name}.{slug}", role)[1])
        for field in page.locator("[type=password]").all():
            field.fill(PASSWORD)
        page.get_by_role("button", name="Save and sign in").click()
        page.wait_for_url(f"{running.url}/")
        page.goto(f"{running.url}/projects/{slug}/{path}")
        return Desk(page)

    return sit
