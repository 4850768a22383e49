import os
import shutil
from textwrap import dedent

import pytest

import kibitz
from tests.reporting import toys


@pytest.fixture(scope="session")
def odd_rules(tmp_path_factory):
    """A game in which every name that a user can choose looks like markup."""
    path = tmp_path_factory.mktemp("odd") / "<img src=x>=1+1[bold].py"
    path.write_text("from kibitz import *\n" + dedent(toys.ODD_NAMES), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def browser():
    def give_up(reason):
        (pytest.fail if os.environ.get("KIBITZ_REQUIRE_BROWSER") else pytest.skip)(reason)

    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None:
        give_up("there is no chromium on the PATH")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        give_up("Playwright is not installed")
    return program, sync_playwright


@pytest.fixture
def quick(write):
    """A small report on the Python engine, which needs no compile."""

    def quick(rules, **options):
        usual = {"games": 2000, "search_games": 0, "seed": 1, "engine": "python", "only_these_seats": True}
        return kibitz.report(write(rules), **usual | options)

    return quick
