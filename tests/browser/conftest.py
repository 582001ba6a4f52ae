import os
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser import steps
from tests.browser.checks import FRONTEND, Watch
from tests.server import serve

LAPTOP = {"width": 1366, "height": 768}
# SwiftShader gives WebGL to a machine that has no graphics card.
ARGUMENTS = ["--disable-background-networking", "--enable-unsafe-swiftshader"]
PATIENCE_MS = 30_000


@pytest.fixture(scope="package")
def launch():
    """Playwright's event loop stops with this package, since Django's ORM refuses to run beside one."""
    if not (FRONTEND / "node_modules").is_dir():
        pytest.skip("The npm packages are missing: run `make install`.")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        path = os.environ.get("KINESCORE_CHROMIUM") or shutil.which("chromium")

        def launch(*arguments):
            options = {"args": [*ARGUMENTS, *arguments]}
            if path:
                return playwright.chromium.launch(executable_path=path, **options)
            try:
                return playwright.chromium.launch(channel="chrome", **options)
            except Error:
                if not Path(playwright.chromium.executable_path).exists():
                    pytest.skip("No browser: install Chromium or Chrome, or set KINESCORE_CHROMIUM.")
            return playwright.chromium.launch(**options)

        yield launch


@pytest.fixture(scope="package")
def browser(launch):
    with closing(launch()) as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser):
    """One for all tests that need no fresh installation."""
    with serve(steps.KINESCORE) as server:
        yield server


@pytest.fixture(scope="package")
def lead(browser, server):
    """The cookies of the shared server's first account."""
    with browser.new_context() as context:
        steps.create_first_account(context.new_page(), server)
        return context.storage_state()


@pytest.fixture
def watch():
    """Fails any test in which a page reaches outside its server, or reports an error."""
    watch = Watch()
    yield watch
    watch.verify()


@pytest.fixture
def visit(browser, watch):
    """Opens a server's home page in a browser profile of its own."""
    contexts = []

    def visit(server, *, cookies=None, using=browser):
        context = using.new_context(base_url=server.url, viewport=LAPTOP, storage_state=cookies)
        contexts.append(context)
        watch.attach(context, server)
        page = context.new_page()
        page.goto("/")
        return page

    yield visit
    for context in contexts:
        context.close()


@pytest.fixture
def page(visit, server, lead):
    return visit(server, cookies=lead)


@pytest.fixture
def session_page(page, request):
    """An empty session, of a participant who has consent."""
    steps.create_study(page, request.node.name)
    steps.enrol(page, "P-001")
    steps.open_session(page)
    return page
