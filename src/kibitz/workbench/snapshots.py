"""A game's files as they were at one moment, and a way to play from them whatever has been saved since."""

import builtins
import io
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePath
from typing import Any
from unittest.mock import patch

from kibitz.compiler.slots import Places
from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.game_lookup import rules_file

_MOST_UPS = 2  # a file that lies further from the rules goes by its whole path


@dataclass(frozen=True, slots=True)
class Source:
    """Where a game is now."""

    key: str  # a bundled game's name, or a file's, perhaps with ":Class"
    file: Path
    is_bundled: bool

    @property
    def class_suffix(self) -> str:
        return self.key.removeprefix(self.file.stem if self.is_bundled else self.file.name)

    @property
    def argument(self) -> str:
        """What names it on a command line, in its folder."""
        return os.path.join(os.curdir, self.key) if self.key.startswith(("-", "~")) else self.key

    def name_of(self, path: str) -> str:
        """A file's name in a snapshot, which stays the same if the game's folder is moved."""
        with suppress(ValueError):
            if (relative := PurePath(os.path.relpath(path, self.file.parent))).parts.count("..") <= _MOST_UPS:
                return relative.as_posix()
        return PurePath(path).as_posix()

    def path_of(self, name: str) -> str:
        return os.path.abspath(self.file.parent / name)


@dataclass(frozen=True, slots=True)
class Snapshot:
    source: Source
    files: dict[str, bytes]  # by their names
    settings: dict[str, str]
    seed: int

    @contextmanager
    def in_force(self) -> Iterator[str]:
        """Yields what names the game. Within the `with`, this process reads copies in place of the files."""
        source = self.source
        with ExitStack() as undo:
            root = Path(os.path.realpath(undo.enter_context(tempfile.TemporaryDirectory())))
            copies = {source.path_of(name): _place(root, name) for name in self.files}
            for copy, data in zip(copies.values(), self.files.values(), strict=True):
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.write_bytes(data)
            rules = _place(root, source.file.name)
            if not source.is_bundled:
                undo.enter_context(chdir(rules.parent))
            is_as_bundled = source.is_bundled and rules_file(source.file.stem).read_bytes() == rules.read_bytes()

            # Rules may name a file by its whole path, or import one from elsewhere.
            def open_copy(file: Any, *arguments: Any, usual: Any = io.open, **more: Any) -> Any:
                path = os.path.abspath(file) if isinstance(file, (str, PurePath)) else ""
                return usual(copies.get(path, file), *arguments, **more)

            folders = (_place(root, source.name_of(os.path.abspath(each))) for each in sys.path)
            undo.enter_context(patch.object(sys, "path", [*map(str, filter(Path.is_dir, folders)), *sys.path]))
            undo.enter_context(patch.object(builtins, "open", open_copy))
            undo.enter_context(patch.object(io, "open", open_copy))
            undo.callback(_forget_modules, str(root))
            yield f"{rules}{source.class_suffix}" if source.is_bundled and not is_as_bundled else source.argument


@dataclass(slots=True)
class Subject:
    """A version, as a job that measures it gets it."""

    name: str
    snapshot: Snapshot
    about: dict[str, Any]
    slots: Places = ()


def is_rules(name: str) -> bool:
    return name.lower().endswith((".py", ".rcy"))


def _place(root: Path, name: str) -> Path:
    path = PurePath(name)
    if path.anchor:
        place = root.joinpath("elsewhere", path.drive.strip(":\\/"), *path.parts[1:])
    else:
        place = root.joinpath(*["above"] * _MOST_UPS, "game", path)
    if not (place := Path(os.path.normpath(place))).is_relative_to(root):
        raise KibitzError(f"the history is damaged: it names a file {name!r}")
    return place


def _forget_modules(folder: str) -> None:
    for name, module in list(sys.modules.items()):
        if str(getattr(module, "__dict__", {}).get("__file__")).startswith(folder):
            del sys.modules[name]
