"""Gathers warnings, for the page to show."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from kibitz.rules.errors import KibitzWarning


@contextmanager
def notes_taken() -> Iterator[list[str]]:
    """The list is filled as the `with` ends."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", KibitzWarning)
        yield notes
    notes += dict.fromkeys(str(each.message) for each in caught if issubclass(each.category, KibitzWarning))
