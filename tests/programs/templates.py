"""Templates: Python source with typed holes.

| Hole | Filled with |
| --- | --- |
| `<list[T]>` | An expression of that kind |
| `<block>` | Statements |
| `<a=list[T]>` | A variable or field of that kind, which must exist for the template to apply |
| `<a!int>` | The same, but one that may be assigned to |
| `<x:int>` | A new name, seen only by the holes that ask for it |
| `<x+int>` | A new variable, which outlives the statement |
| `<a>`, `<#a>` | That name again, and an int that sums its value up |
| `<game>` | The game |

After a bar come the new names that a hole sees, and flags, as in `<block|x,loop>`:

| Flag | Meaning |
| --- | --- |
| `calm` | Changes no container, since a set or a dict may be under iteration |
| `loop` | Runs many times, and may `break` |
| `try` | May raise the program's own exception |
| `guarded` | Lies under a `finally`, where a `yield` does not compile |
| `later` | Runs at some other time, as a stored lambda does |
"""

import re
import textwrap
from dataclasses import dataclass
from functools import cached_property

from tests.programs.kinds import FEATURES, Kind, kind

HOLE = re.compile(r"<([#A-Za-z][\w\[\],=!:+]*)(?:\|([\w,]+))?>")
NAMING = re.compile(r"([a-z])([=!:+])(.+)")


@dataclass(frozen=True)
class Template:
    result: Kind
    text: str
    needs: str = ""  # a permission that the scope must give

    @cached_property
    def names(self) -> list[tuple[str, str, Kind]]:
        """The letter, sign and kind of each name that the template brings in."""
        namings = (NAMING.fullmatch(body) for body, _ in HOLE.findall(self.text))
        return [(naming[1], naming[2], kind(naming[3])) for naming in namings if naming]

    @cached_property
    def mentions(self) -> frozenset[str]:
        """The names of all kinds and type variables in the template."""
        holes = " ".join(body for body, _ in HOLE.findall(self.text))
        return frozenset(re.findall(r"\w+", f"{self.result} {holes}"))

    @cached_property
    def features(self) -> frozenset[str]:
        return self.mentions & FEATURES

    @cached_property
    def weight(self) -> int:
        """A template that seldom applies is favoured when it does."""
        places = any(sign in "=!" and place.args for _, sign, place in self.names)
        narrow = any(arg.args for arg in self.result.args) or self.needs not in ("", "change")
        return 1 + places + 2 * bool(self.features) + 3 * narrow


def expressions(table: dict[str, list[str]], needs: str = "") -> list[Template]:
    return [Template(kind(result), text, needs) for result, texts in table.items() for text in texts]


def statements(text: str, needs: str = "") -> list[Template]:
    """One template for each paragraph."""
    return [Template(kind("statement"), part, needs) for part in textwrap.dedent(text).strip().split("\n\n")]
