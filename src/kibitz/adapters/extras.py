"""What to say when an adapter's library is not there."""

from collections.abc import Iterator
from contextlib import contextmanager

from kibitz.rules.errors import KibitzError


class MissingExtra(KibitzError, ImportError):
    pass


@contextmanager
def needing(extra: str, *modules: str) -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        if (error.name or "").partition(".")[0] not in modules:
            raise
        raise MissingExtra(
            f"this adapter needs {error.name}, which is not installed\nRun: pip install 'kibitz[{extra}]'"
        ) from None
