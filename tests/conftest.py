import io
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from textwrap import dedent

import pytest
from typer.testing import CliRunner

import kibitz
from kibitz.cli import app
from kibitz.compiler import pipeline
from tests.analysis.report import toys


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Tests neither read nor fill the user's own cache. The processes of one run share theirs."""
    base = tmp_path_factory.getbasetemp()
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(
            os.environ, "KIBITZ_CACHE", str((base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache")
        )
        yield


@pytest.fixture
def write(tmp_path: Path):
    """Writes a rules file, whose line 1 imports all of the rules interface."""

    def write(text: str, name: str = "rules.py") -> Path:
        header = "from kibitz import Game, Pile, Result, choose, choose_some, pick, roll, strategy, tally"
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(header + dedent(text), encoding="utf-8")
        return path

    return write


@pytest.fixture
def cli(tmp_path: Path):
    """Runs the real command in the test's folder."""

    def cli(*arguments: str, **environment: str) -> subprocess.CompletedProcess[str]:
        return subprocess.run(
            [sys.executable, "-m", "kibitz", *arguments],
            cwd=tmp_path,
            env={**os.environ, "COLUMNS": "80", "PYTHONUTF8": "1", **environment},
            capture_output=True,
            encoding="utf-8",
            timeout=120,
        )

    return cli


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    """The sources that are compiled during the test, which starts with an empty cache."""
    seen, compile_program = [], pipeline.compile_program
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pipeline, "compile_program", lambda source: seen.append(source) or compile_program(source))
    return seen


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs a command line in this process, which is much quicker than a new one, in the test's folder."""
    monkeypatch.chdir(tmp_path)

    def run(line, typed=""):
        return CliRunner().invoke(app, shlex.split(line.removeprefix("kibitz ")), input=typed, catch_exceptions=False)

    return run


@pytest.fixture
def keyboard(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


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
