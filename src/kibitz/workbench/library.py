"""The games on offer: the bundled ones, and those in a folder. Listing them runs none of their code."""

import ast
import os
import re
import warnings
from contextlib import suppress
from pathlib import Path

from kibitz.rules.errors import KibitzError
from kibitz.rules.loading.game_lookup import bundled_names, rules_file
from kibitz.rules.loading.modules import read_text
from kibitz.workbench.snapshots import Source

_MOST_BYTES = 2 << 20
_GAME_CLASS = re.compile(r"^class \w+\(.*Game\b|^from kibitz\.games", re.MULTILINE)
_GAME_NAME = re.compile(r"^class (\w+)\(.*Game\b", re.MULTILINE)


class Library:
    def __init__(self, place: str | None) -> None:
        """`place` is a folder, or names a game as a command line does."""
        self.first: Source | None = None
        is_folder = place is None or (os.path.isdir(os.path.expanduser(place)) and place not in bundled_names())
        self.folder = Path(os.path.abspath(os.path.expanduser(place or os.curdir) if is_folder else os.curdir))
        if place is not None and not is_folder:
            text, _, cls = place.rpartition(":")
            text, suffix = (
                (text, f":{cls}") if text and cls.isidentifier() and not os.path.exists(place) else (place, "")
            )
            file = rules_file(text)
            is_bundled = file.stem in bundled_names() and file == rules_file(file.stem)
            self.first = Source((file.stem if is_bundled else file.name) + suffix, file, is_bundled)
            self.folder = self.folder if is_bundled else file.parent

    def sources(self) -> dict[str, Source]:
        own = [Source(file.name + suffix, file, False) for file in self._files() for suffix in _suffixes(file)]
        bundled = [Source(name, rules_file(name), True) for name in bundled_names()]
        return {each.key: each for each in [*filter(None, [self.first]), *own, *bundled]}

    def _files(self) -> list[Path]:
        found = []
        with suppress(OSError):
            for file in sorted(self.folder.iterdir(), key=lambda file: file.name.casefold()):
                kind = file.suffix.lower()
                if file.name.isprintable() and not file.name.startswith(".") and kind in (".py", ".rcy"):
                    found += [file] * bool(file.is_file() and (kind == ".rcy" or _GAME_CLASS.search(_text(file))))
        return found


def _suffixes(file: Path) -> list[str]:
    """A file with several games is offered once for each too."""
    classes = _GAME_NAME.findall(_text(file)) if file.suffix.lower() == ".py" else []
    return ["", *(f":{name}" for name in classes if len(classes) > 1)]


def _text(file: Path) -> str:
    with suppress(KibitzError, OSError), warnings.catch_warnings(action="ignore"):
        return read_text(file) if file.stat().st_size <= _MOST_BYTES else ""
    return ""


def summary(file: Path) -> str:
    """The first line of its docstring, or of its first comment."""
    text, words = _text(file), ""
    if file.suffix.lower() != ".py":
        words = next((line.strip("; ") for line in text.splitlines()[:5] if line.startswith(";")), "")
    with suppress(SyntaxError, ValueError, RecursionError), warnings.catch_warnings(action="ignore"):
        tree = ast.parse(text)
        classes = [each for each in tree.body if isinstance(each, ast.ClassDef) and "Game" in ast.unparse(each.bases)]  # type: ignore[arg-type]
        words = next(filter(None, [ast.get_docstring(tree), *map(ast.get_docstring, classes)]), words)
    return " ".join(words.partition("\n\n")[0].split())
