"""Runs the workbench until Ctrl-C."""

import asyncio
import logging
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from tornado.httpserver import HTTPServer

from kibitz.report.formats.safe_text import inert_lines
from kibitz.rules.errors import KibitzError
from kibitz.workbench import limits, network, processes
from kibitz.workbench.library import Library
from kibitz.workbench.routes import application
from kibitz.workbench.runs import Options
from kibitz.workbench.workbench import Workbench

_IDLE_SECONDS = 60  # for a connection that sends nothing


def serve(
    place: str | None, options: Options, port: int | None, is_shared: bool, on_ready: Callable[[Workbench], None]
) -> None:
    """Raises `KibitzError` if it cannot start."""
    # A malformed request is the sender's fault, and it has been told.
    logging.getLogger("tornado.general").setLevel(logging.ERROR)
    with suppress(KeyboardInterrupt):
        asyncio.run(_serve(Library(place), options, port, is_shared, on_ready))


def _report(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """A history can be locked or damaged at any moment, also when no request is there to be refused."""
    if isinstance(error := context.get("exception"), KibitzError):
        print(inert_lines(str(error)), file=sys.stderr)
    else:
        loop.default_exception_handler(context)


async def _serve(
    library: Library, options: Options, port: int | None, is_shared: bool, on_ready: Callable[[Workbench], None]
) -> None:
    asyncio.get_running_loop().set_exception_handler(_report)
    sockets = network.listen(port, is_shared=is_shared)
    bench, ended = Workbench(library, options, sockets[0].getsockname()[1], is_shared=is_shared), asyncio.Event()
    if library.first is not None:
        bench.project(library.first.key)
    sizes = {"max_body_size": limits.MOST_MESSAGE_BYTES, "max_header_size": 4 * limits.MOST_MESSAGE_BYTES}
    server = HTTPServer(application(bench), idle_connection_timeout=_IDLE_SECONDS, body_timeout=_IDLE_SECONDS, **sizes)
    server.add_sockets(sockets)
    with suppress(NotImplementedError):
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, ended.set)
    try:
        processes.warm_up()
        on_ready(bench)
        await ended.wait()
    finally:
        server.stop()
        processes.stop_all()
