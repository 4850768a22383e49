"""What surrounds every command: output, warnings, errors and the exit status."""

import functools
import gc
import os
import sys
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from typing import Any, NoReturn, TypeVar

import typer

from kibitz.cli.exports import Exports
from kibitz.cli.learning_bar import LearningBar
from kibitz.engine.core.learning_progress import watching_learning
from kibitz.report import topics
from kibitz.report.formats.safe_text import inert_lines
from kibitz.rules.address_space import OutOfMemory, is_out_of_memory
from kibitz.rules.errors import KibitzError, KibitzWarning, UsageError

Result = TypeVar("Result")

FAULTY_INPUT, WRONG_USAGE, CTRL_C = 1, 2, 130
_OUTPUT_FLAGS = ("as_json", "csv", "plot", "every_row")


def answer(
    analysis: Callable[..., Result],
    flags: Mapping[str, Any],
    progress: AbstractContextManager[Any] | None = None,
    show: Callable[[Result], None] = topics.show,
) -> Result:
    """Run an analysis, and print its result as tables, JSON or CSV.

    `flags` are the command's parameters. Those that are given go to the analysis, as the arguments of their names.
    """
    # Click holds a repeated flag's values in a tuple.
    given = {name: list(value) or None if isinstance(value, tuple) else value for name, value in flags.items()}
    arguments = {name: value for name, value in given.items() if value is not None and name not in _OUTPUT_FLAGS}
    as_json, interrupted = flags["as_json"], False
    _spare_our_modules()
    try:
        with plain_errors():
            exports = Exports(flags.get("plot"), flags.get("csv"), as_json)
            is_for_a_program = as_json or exports.prints_csv
            with _plain_warnings(), _stdout_kept_clean() if is_for_a_program else nullcontext(), exports.guard():
                result = _run(analysis, arguments, progress)
    except KeyboardInterrupt as interruption:
        if not hasattr(interruption, "result"):
            _fail("Interrupted before there was anything to show.", CTRL_C)
        result, interrupted = interruption.result, True
    try:
        if as_json:
            from kibitz.report.formats.as_json import as_json as to_json

            print(to_json(result), flush=True)
        elif not exports.prints_csv:
            show(result)
    finally:
        # The files are wanted even if a pipe to `head` has closed.
        with plain_errors():
            exports.write(result)
    if interrupted:
        raise typer.Exit(CTRL_C)
    return result


def _run(
    analysis: Callable[..., Result], arguments: dict[str, Any], progress: AbstractContextManager[Any] | None
) -> Result:
    with LearningBar() as bar, watching_learning(bar):
        if progress is None:
            return analysis(**arguments)
        with progress as show_progress:
            return analysis(**arguments, progress=show_progress)


@functools.cache
def _spare_our_modules() -> None:
    """To collect them at the end would only take time. Rules are loaded later: they may have files to close."""
    gc.freeze()


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except KibitzError as error:
        _fail(str(error), WRONG_USAGE if isinstance(error, UsageError) else FAULTY_INPUT)
    except (MemoryError, OSError) as error:
        if not is_out_of_memory(error):
            raise
        _fail(str(OutOfMemory()), FAULTY_INPUT)


def _fail(message: str, status: int) -> NoReturn:
    print(inert_lines(message), file=sys.stderr)
    raise typer.Exit(status)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.simplefilter("default", KibitzWarning)
        usual = warnings.showwarning

        def show(message: Warning | str, category: type[Warning], *where: Any, **more: Any) -> None:
            if issubclass(category, KibitzWarning):
                print(f"Warning: {inert_lines(str(message))}", file=sys.stderr)
            else:
                usual(message, category, *where, **more)

        warnings.showwarning = show
        yield


@contextmanager
def _stdout_kept_clean() -> Iterator[None]:
    """Send to standard error whatever the rules print, even through a subprocess or a C library."""
    original = sys.__stdout__
    if original is None or sys.stdout is not original or sys.__stderr__ is None:
        with redirect_stdout(sys.stderr):
            yield
        return
    kept = os.dup(original.fileno())
    os.dup2(sys.__stderr__.fileno(), original.fileno())
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        original.flush()
        os.dup2(kept, original.fileno())
        os.close(kept)
