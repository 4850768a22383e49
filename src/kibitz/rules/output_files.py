"""Files that a command writes: checked before the run, and written whole or not at all."""

import os
import secrets
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeAlias

from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.phrases import listed

FileName: TypeAlias = str | os.PathLike[str]


def check_output(path: FileName, suffixes: Sequence[str], flag: str) -> Path:
    """The path, once a file with one of these endings has been found to be writable there."""
    if Path(os.path.expanduser(path)).suffix.lower() not in suffixes:
        raise UsageError(f"{flag} needs a file name that ends in {listed(suffixes, 'or')}, not {os.fspath(path)!r}.")
    return check_writable(path)


def check_writable(path: FileName) -> Path:
    file = Path(os.path.expanduser(path))
    try:
        target = Path(os.path.realpath(file))
        if target.exists() and not target.is_file():
            raise KibitzError(f"{file}: cannot write there, as it is {'a folder' if target.is_dir() else 'no file'}.")
        if not target.parent.is_dir():
            raise KibitzError(f"{file}: cannot write there, as there is no folder {file.parent}.")
        if target.exists() and not os.access(target, os.W_OK):
            raise KibitzError(f"{file}: cannot write there, as the file is read-only.")
        trial = _beside(target)
        trial.touch(exist_ok=False)
        trial.unlink()
    except (OSError, ValueError) as error:
        raise _refused(file, error) from None
    return file


def write_whole(file: Path, content: bytes) -> None:
    target = Path(os.path.realpath(file))
    draft = _beside(target)
    try:
        draft.write_bytes(content)
        with suppress(OSError):
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        raise _refused(file, error) from None
    finally:
        with suppress(OSError):
            draft.unlink()


def _beside(target: Path) -> Path:
    return target.with_name(f".kibitz-{secrets.token_hex(6)}.tmp")


def _refused(file: Path, error: Exception) -> KibitzError:
    return KibitzError(f"{file}: cannot write there: {getattr(error, 'strerror', None) or error}.")
