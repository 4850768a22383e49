"""Vega, Vega-Lite and their tooltips as one script. Bundling takes seconds, so the result is kept in the cache."""

import hashlib
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from importlib.metadata import version
from pathlib import Path

from kibitz.compiler import cache
from kibitz.rules.errors import KibitzError
from kibitz.rules.output_files import write_whole

# Given a snippet, vl-convert bundles without starting V8, which cannot run under a cap on address space.
_SNIPPET = "window.vegaEmbed=vegaEmbed;window.vega=vega;window.vegaLite=vegaLite;"
_BUNDLE = f"import sys, vl_convert; sys.stdout.buffer.write(vl_convert.javascript_bundle({_SNIPPET!r}).encode())"
_CHECKSUM_BYTES = 32

_bundler: ContextVar["subprocess.Popen[bytes] | None"] = ContextVar("bundler", default=None)


@contextmanager
def script_prepared() -> Iterator[None]:
    """Bundle meanwhile. It takes a process, since vl-convert holds the GIL."""
    process = None
    if _cached() is None:
        with suppress(OSError, TypeError):
            quiet = subprocess.DEVNULL
            command = [sys.executable, "-P", "-c", _BUNDLE]
            process = subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet)
    earlier = _bundler.set(process)
    try:
        yield
    finally:
        _bundler.reset(earlier)
        if process is not None:
            with process:
                process.kill()


def vega_script() -> str:
    if (script := _cached()) is None:
        script = _bundled()
        with suppress(OSError, KibitzError):
            _file().parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(_file(), hashlib.sha256(script).digest() + script)
    return script.decode()


def _bundled() -> bytes:
    if (process := _bundler.get()) is not None:
        script, _ = process.communicate()
        if script and process.returncode == 0:
            return script
    import vl_convert

    return vl_convert.javascript_bundle(_SNIPPET).encode()


def _cached() -> bytes | None:
    try:
        entry = _file().read_bytes()
    except OSError:
        return None
    checksum, script = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    return script if hashlib.sha256(script).digest() == checksum else None


def _file() -> Path:
    return cache.folder() / f"vega-{version('vl-convert-python')}.script"
