import pytest


@pytest.fixture(autouse=True)
def tuned_code(monkeypatch):
    """These runs are short, and would never leave their drafts. Most other tests do play on those."""
    monkeypatch.setenv("KIBITZ_TUNE", "1")
