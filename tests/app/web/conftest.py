"""One browser and one served store for the tests of the page."""

import shutil
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect, sync_playwright

from chunkwright import Library
from scripts.browser import launch_chromium
from tests.app.web.page_files import write_documents
from tests.app.web.serving import served
from tests.conftest import skipped_without_tools
from tests.servers.embeddings import embedding_server
from tests.servers.tools import MissingTool

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    """Playwright runs an event loop in this thread, which must end before other modules' tests start one."""
    with skipped_without_tools():
        if not shutil.which("chromium"):
            raise MissingTool("chromium is needed for the tests of the web page")
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        yield browser


@pytest.fixture(scope="module")
def site(browser, tmp_path_factory):
    top = tmp_path_factory.mktemp("page")
    write_documents(top / "docs")
    with embedding_server() as server:
        with Library(top / "store.db", model=server.model) as library:
            library.ingest(top / "docs", tokenizer="chars", ocr="off", jobs=1)
        with served(top / "store.db", "--model", server.model, "--data", top / "data") as url:
            yield SimpleNamespace(url=url, top=top, model=server.model)


@pytest.fixture
def visit(browser):
    """Opens a page. A console error, a broken policy, an alert or an outside request fails the test."""
    contexts, faults = [], []

    def open_page(url, *, refusals=(), **options):
        contexts.append(browser.new_context(**{"viewport": {"width": 1280, "height": 800}} | options))
        page, origin = contexts[-1].new_page(), url.partition("#")[0].rstrip("/") + "/"

        def logged(message):
            if message.type == "error" and not any(f"status of {code} " in message.text for code in refusals):
                faults.append(message.text)

        page.on("console", logged)  # where Chromium also reports what the content security policy stopped
        page.on("pageerror", lambda error: faults.append(error.stack))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []
