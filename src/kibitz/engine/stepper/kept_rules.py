"""Rules that are played after `open_rules` has closed, and only now and then.

Between those times the user's functions, modules and objects are as the user left them.
"""

import dis
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from operator import is_
from types import FunctionType
from typing import Any

from kibitz.engine.cpython.worker import PLAYING
from kibitz.rules.game import Game
from kibitz.rules.loading.modules import RulesImporter
from kibitz.rules.source.function_text import nested_code, remembered, source_text
from kibitz.rules.source.syntax_rewrite import PRIVATE_NAMES
from kibitz.rules.state.contents import Variables
from kibitz.rules.state.module_state import ModuleState
from kibitz.rules.state.reachable import Reachable
from kibitz.rules.state.snapshot import Snapshot

_ABSENT = object()
_IMPORT = dis.opmap["IMPORT_NAME"]


class KeptRules:
    def __init__(self, game: Game, found: Reachable, given: list[Any]) -> None:
        """While the rules are open. `given` is what the caller has handed in, and so still holds."""
        cells = [cell for function in found.functions for cell in function.__closure__ or ()]
        self._attributes = [(function, "__code__", function.__code__) for function in found.functions]
        self._attributes += [(each, "default_factory", each.default_factory) for each in _defaultdicts(found)]
        namespaces = {id(function.__globals__): function.__globals__ for function in found.functions}
        self._names = [(space, name, value) for space in namespaces.values() for name, value in PRIVATE_NAMES.items()]
        named = [(space, name, space[name]) for space, name in found.globals]
        self._names += list({(id(space), name): (space, name, value) for space, name, value in named}.values())
        self._all: Snapshot | None = Snapshot([game, *found.values, *cells])
        # The variables themselves are among the names.
        saved = ModuleState([game]).snapshot().saved
        outside = {key: entry for key, entry in saved.items() if not isinstance(entry[0], Variables)}
        ours = Snapshot([game]).saved | outside
        theirs = Snapshot([type(game), *given, *found.functions, *(value for _, _, value in named)]).saved
        shared = {key: entry for key, entry in theirs.items() if key in ours} | outside
        self._shared = {key: entry for key, entry in shared.items() if entry[1].write is not None}
        # Rules that import as they play need the files beside them.
        self._importers: list[Any] = [each for each in sys.meta_path if isinstance(each, RulesImporter)]
        self._importers = self._importers[:1] if any(map(_imports, found.functions)) else []
        self._modules = {name: module for name, module in sys.modules.items() if self._is_beside(name)}
        files = {function.__code__.co_filename for function in found.functions}
        self._texts = {file: text for file in files if (text := source_text(file)) is not None}
        self._is_in_force = False

    @contextmanager
    def with_texts(self) -> Iterator[None]:
        """In force, and fit to be compiled, though their files may have changed or may never have been written."""
        with self.in_force(), ExitStack() as stack:
            for file, text in self._texts.items():
                if source_text(file) != text:
                    stack.enter_context(remembered(file, text))
            yield

    def closed(self) -> None:
        """Once the rules have been closed, which has taken their ordered sets back."""
        assert self._all is not None
        self._shared |= {id(entry[0]): entry for entry in self._all.touched()}
        self._all = None

    @contextmanager
    def in_force(self) -> Iterator[None]:
        with PLAYING:
            if self._is_in_force:
                yield
                return
            self._exchange()
            try:
                yield
            finally:
                self._exchange()

    def _exchange(self) -> None:
        """Put in place what was set aside, and set aside what was in place."""
        self._is_in_force = not self._is_in_force
        for importer in self._importers:
            (partial(sys.meta_path.insert, 0) if self._is_in_force else sys.meta_path.remove)(importer)
            aside = {name: sys.modules.pop(name) for name in list(sys.modules) if self._is_beside(name)}
            sys.modules.update(self._modules)
            self._modules = aside
        for index, (holder, name, value) in enumerate(self._attributes):
            if (now := getattr(holder, name)) is not value:
                self._attributes[index] = holder, name, now
                setattr(holder, name, value)
        for index, (space, name, value) in enumerate(self._names):
            self._names[index] = space, name, space.get(name, _ABSENT)
            if value is _ABSENT:
                space.pop(name, None)
            else:
                space[name] = value
        for key, (value, form, items) in self._shared.items():
            now = form.read(value)
            if form.write is not None and not (len(now) == len(items) and all(map(is_, now, items))):
                self._shared[key] = value, form, now
                form.write(value, items)

    def _is_beside(self, module: str) -> bool:
        return any(module.partition(".")[0] in importer._roots for importer in self._importers)


def _imports(function: FunctionType) -> bool:
    return any(_IMPORT in code.co_code[::2] for code in nested_code(function.__code__))


def _defaultdicts(found: Reachable) -> list[Any]:
    return [value for value in found.values if isinstance(value, defaultdict)]
