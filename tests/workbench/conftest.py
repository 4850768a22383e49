import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.workbench.client import SECONDS, Host, Server

VAULT = Path(__file__).parent / "vault"
DESKTOP, PHONE = 1280, 360


@pytest.fixture
def folder(tmp_path):
    return shutil.copytree(VAULT, tmp_path / "vault")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(shutil.copytree(VAULT, tmp_path_factory.mktemp("served") / "vault"), "--quick") as server:
        yield server


@pytest.fixture
def host(server):
    host = Host(server.game("vault.py"))
    yield host
    host.close()


@pytest.fixture
def pages(browser):
    """Opens a page in a browser of its own. A script's error, a dialog or a request to another host fails the test."""
    program, sync_playwright = browser
    trouble = []

    @contextmanager
    def chromium():
        with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as launched:
            yield launched

    def new_page(width=DESKTOP):
        page = launched.new_context(viewport={"width": width, "height": 800}, reduced_motion="reduce").new_page()
        page.set_default_timeout(1000 * SECONDS)
        page.on("pageerror", lambda error: trouble.append(str(error)))
        page.on("console", lambda message: "Content Security Policy" in message.text and trouble.append(message.text))
        page.on("dialog", lambda dialog: (trouble.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: request.url.startswith("http://127.0.0.1:") or trouble.append(request.url))
        return page

    with chromium() as launched:
        yield new_page
    assert not trouble
