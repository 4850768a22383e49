import io
import shlex

import pytest
from typer.testing import CliRunner

from kibitz.cli import app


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
