"""How much the server takes. docs/limits.md lists these."""

import time
from collections import deque

from kibitz.rules.errors import KibitzError

MOST_MESSAGE_BYTES = 16_000
MOST_MESSAGES, MOST_REQUESTS, RATE_SECONDS = 600, 2000, 10  # from one link, and from one machine
MOST_CONNECTIONS = 8  # to one seat
MOST_TABLES, MOST_SEATS = 50, 16
MOST_NAME, MOST_COMMENT, MOST_COMMENTS = 40, 2000, 100
MOST_SETTING, MOST_SETTINGS = 1000, 2000
MOST_PICTURE_BYTES = 10 << 20
ANSWER_SECONDS = 60  # for the rules to load, or to answer a move


class Rate:
    def __init__(self, most: int) -> None:
        self._times: deque[float] = deque(maxlen=most)

    def allows(self) -> bool:
        now = time.monotonic()
        if len(self._times) == self._times.maxlen and now - self._times[0] < RATE_SECONDS:
            return False
        self._times.append(now)
        return True


def checked_text(value: object, what: str, longest: int) -> str:
    if not isinstance(value, str):
        raise KibitzError(f"{what} must be text.")
    if len(value) > longest:
        raise KibitzError(f"{what} can have up to {longest:,} characters, and this has {len(value):,}.")
    # Half a surrogate pair can come in JSON, but cannot be stored.
    return value.encode(errors="replace").decode().strip()
