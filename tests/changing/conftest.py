import pytest

from kibitz.compiler import pipeline


@pytest.fixture
def compiles(monkeypatch, tmp_path):
    """The sources that are compiled during the test, which starts with an empty cache."""
    seen, compile_program = [], pipeline.compile_program
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(pipeline, "compile_program", lambda source: seen.append(source) or compile_program(source))
    return seen
