"""What every request must pass, whoever sends it."""

import hmac
import json
from abc import abstractmethod
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Protocol
from urllib.parse import urlsplit

from tornado.web import HTTPError, RequestHandler
from tornado.websocket import WebSocketClosedError, WebSocketHandler

from kibitz.report.formats.safe_text import inert_lines
from kibitz.rules.errors import KibitzError
from kibitz.workbench import limits, network
from kibitz.workbench.project import Project
from kibitz.workbench.workbench import Workbench

# Vega makes functions of its expressions, and sets styles on what it draws. Only the designer's pages load it.
_POLICY = (
    "default-src 'none'; img-src 'self' data:; connect-src 'self' {socket}; frame-ancestors 'none'; base-uri 'none'"
)
_FOR_SEATS = "script-src 'self'; style-src 'self'"
_FOR_DESIGNER = "script-src 'self' 'unsafe-eval'; style-src 'self' 'unsafe-inline'"
_TURNED_AWAY = 4000  # the page shows the reason, and does not come back by itself
_MOST_REASON_BYTES = 120

_rates: dict[str | None, limits.Rate] = defaultdict(lambda: limits.Rate(limits.MOST_REQUESTS))


class Refusal(HTTPError):
    def __init__(self, status: int, words: str) -> None:
        super().__init__(status)
        self.words = words


class Guarded(RequestHandler):
    scripts = _FOR_SEATS

    @property
    def bench(self) -> Workbench:
        bench: Workbench = self.settings["bench"]
        return bench

    def set_default_headers(self) -> None:
        self.clear_header("Server")
        self.set_header("X-Content-Type-Options", "nosniff")
        self.set_header("Referrer-Policy", "same-origin")
        self.set_header("Cross-Origin-Resource-Policy", "same-origin")
        self.set_header("Cache-Control", "no-store")

    def prepare(self) -> None:
        request = self.request
        if not _rates[request.remote_ip].allows():
            raise Refusal(
                429, f"One machine can send {limits.MOST_REQUESTS:,} requests in {limits.RATE_SECONDS} seconds."
            )
        if "Host" not in request.headers or not network.is_our_name(request.host_name, is_shared=self.bench.is_shared):
            raise Refusal(403, "The workbench does not answer to that host name. Use the address that it printed.")
        if "Origin" in request.headers and not self.is_own_origin(request.headers["Origin"]):
            raise Refusal(403, "The workbench takes no requests from other sites.")
        self.set_header("Content-Security-Policy", f"{_POLICY.format(socket=f'ws://{request.host}')}; {self.scripts}")

    def is_own_origin(self, origin: str) -> bool:
        with suppress(ValueError):
            return urlsplit(origin.lower())[:2] == ("http", self.request.host.lower())
        return False

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, (HTTPError, KibitzError)):
            super().log_exception(typ, value, tb)

    def write_error(self, status_code: int, **details: Any) -> None:
        error = details.get("exc_info", [None, None])[1]
        words = error.words if isinstance(error, Refusal) else self.words_for(error) or self._reason
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(inert_lines(words) + "\n")

    def words_for(self, error: BaseException | None) -> str | None:
        return None


class ForDesigner(Guarded):
    """Its first argument is the token. That is no use from another machine, where it would travel unencrypted."""

    scripts = _FOR_DESIGNER

    def prepare(self) -> None:
        super().prepare()
        if self.request.remote_ip != network.LOOPBACK:
            raise Refusal(403, "The designer's pages open only on the machine that runs kibitz.")
        if not hmac.compare_digest(self.path_args.pop(0).encode(), self.bench.token.encode()):
            raise Refusal(403, "This address lacks the workbench's token. Use the one that `kibitz open` printed last.")

    def words_for(self, error: BaseException | None) -> str | None:
        return str(error) if isinstance(error, KibitzError) else None

    def project(self, key: str) -> Project:
        if (project := self.bench.project(key)) is None:
            raise Refusal(404, "There is no such game.")
        return project


class ForSeat(Guarded):
    """Its first two arguments are the game and the seat's token."""

    def prepare(self) -> None:
        super().prepare()
        key, token, *self.path_args = self.path_args
        project = self.bench.project(key, may_be_new=False)
        if project is None or (place := project.history.seat_of(token)) is None:
            raise Refusal(403, "This link is not that of a seat. Ask the designer for yours.")
        self.project, (self.table_number, self.seat) = project, place


class Page(Protocol):
    def hear(self, message: Mapping[str, Any]) -> None: ...

    def close(self) -> None: ...


class Socket(Guarded, WebSocketHandler):
    """Passes JSON objects to a `Page`."""

    _page: Page | None = None

    @abstractmethod
    def page(self, *arguments: str) -> Page:
        """The one that this socket's address names."""

    def rate(self) -> limits.Rate:
        return limits.Rate(limits.MOST_MESSAGES)

    def check_origin(self, origin: str) -> bool:
        return self.is_own_origin(origin)

    def open(self, *arguments: str, **named: str) -> None:
        self.set_nodelay(True)
        try:
            self._page = self.page(*arguments)
            self._rate = self.rate()
        except KibitzError as error:
            self.turn_away(self.refusal_for(error))

    def on_close(self) -> None:
        if self._page is not None:
            self._page.close()

    def send(self, message: str) -> None:
        with suppress(WebSocketClosedError):
            self.write_message(message).add_done_callback(lambda sent: sent.cancelled() or sent.exception())

    def turn_away(self, reason: str) -> None:
        page, self._page = self._page, None
        self.close(_TURNED_AWAY, reason.encode()[:_MOST_REASON_BYTES].decode(errors="ignore"))
        if page is not None:
            page.close()

    def on_message(self, message: str | bytes) -> None:
        if self._page is None:
            return
        if not self._rate.allows():
            self.turn_away(
                f"A link can send {limits.MOST_MESSAGES} messages in {limits.RATE_SECONDS} seconds. Wait, and reload."
            )
            return
        try:
            self._page.hear(_request_in(message))
        except KibitzError as error:
            self.send(json.dumps({"type": "refusal", "text": self.refusal_for(error)}))

    def refusal_for(self, error: KibitzError) -> str:
        return str(error)


def _request_in(message: str | bytes) -> Mapping[str, Any]:
    if len(message.encode() if isinstance(message, str) else message) > limits.MOST_MESSAGE_BYTES:
        raise KibitzError(f"A message can have up to {limits.MOST_MESSAGE_BYTES:,} bytes.")
    with suppress(ValueError, RecursionError):
        if isinstance(request := json.loads(message), dict):
            return request
    raise KibitzError("A message must be a JSON object.")
