"""What the text of the rules says of their fields: which belong to seats, which are assigned, and what names them."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.phrases import brief
from kibitz.rules.source.function_text import syntax_tree
from kibitz.rules.source.places import is_users_file, located, place_of_field
from kibitz.rules.state.reachable import find_reachable

PLACE_NAMES = "place_names"
_SEAT_WORDS = {"seat", "player", "leader", "dealer", "winner", "loser", "taker", "declarer", "owner", "foe", "opponent"}
_SEAT_INDEXES = {*_SEAT_WORDS, "me", "other"}
_ALL_SEATS = {"players", "seats", "PLAYERS", "SEATS"}
_PER_SEAT = re.compile(r"(hand|score|point|player|seat|cup|bid|pawn|role)s")
# Lists of one length may have nothing to do with each other, but seldom if they are so long.
_LEAST_GUESSED, _MOST_OF_THEM = 7, 0.8


class FieldHints:
    def __init__(self, game: Game) -> None:
        """The game must be in its starting position."""
        functions = [type(game).play, *find_reachable([game]).functions]
        files = {each.__code__.co_filename for each in functions if hasattr(each, "__code__")}
        trees = [tree for file in sorted(filter(is_users_file, files)) if (tree := syntax_tree(file))]
        nodes = [node for tree in trees for node in ast.walk(tree)]
        calls = [each for each in nodes if isinstance(each, ast.Call) and each.args]
        choosers = (each.args[0] for each in calls if _last_name(each.func) in ("choose", "choose_some"))
        self._choosers = set(filter(None, map(_last_name, choosers)))
        self._per_seat = set(_fields_by_seat(nodes, _SEAT_INDEXES | self._choosers))
        playing = (each for each in nodes if isinstance(each, ast.FunctionDef) and each.name != "__init__")
        self.assigned = {name for each in playing for name in _assigned(each)}
        self._given = _place_names(game)
        self._by_length: dict[int, set[tuple[str, ...]]] = defaultdict(set)
        for value in getattr(type(game).play, "__globals__", {}).values():
            if type(value) in (list, tuple) and all(type(each) is str for each in value):
                self._by_length[len(value)].add(tuple(value))

    def is_per_seat(self, field: str) -> bool:
        """Of a list that has as many items as there are seats."""
        return field in self._per_seat or _PER_SEAT.fullmatch(field) is not None

    def is_seat(self, field: str | None) -> bool:
        return field is not None and (field in self._choosers or field.split("_")[-1] in _SEAT_WORDS)

    def title(self, field: str) -> str | None:
        given = self._given.get(field)
        return given if isinstance(given, str) else None

    def names(self, field: str | None) -> Mapping[Any, str]:
        """The author's, for the numbers of a field or a question."""
        given = self._given.get(field or "", {})
        return {} if isinstance(given, str) else given

    def guessed_names(self, length: int) -> dict[Any, str]:
        """From the rules' only list of so many words. As that is a guess, each keeps its number."""
        lists = self._by_length.get(length, set())
        words = next(iter(lists)) if length >= _LEAST_GUESSED and len(lists) == 1 else ()
        return {number: f"{number} {word}" for number, word in enumerate(words)}

    def guess_names(self, numbers: Mapping[str | None, set[int]]) -> None:
        """For the fields and questions that have had these numbers."""
        lengths = [length for length in self._by_length if self.guessed_names(length)]
        for name, seen in numbers.items():
            # A pawn does not get everywhere in a few games.
            if is_place(name or "") and len(lengths) == 1 and max(seen) < lengths[0]:
                self._given.setdefault(name or "", self.guessed_names(lengths[0]))
            elif len(seen) > _MOST_OF_THEM * max(seen):
                self._given.setdefault(name or "", self.guessed_names(max(seen) + 1))


def is_place(field: str) -> bool:
    return re.fullmatch(r"(pawn|position|location|place)s?|here", field) is not None


def _place_names(game: Game) -> dict[str, str | dict[Any, str]]:
    given = getattr(game, PLACE_NAMES, {})
    if not isinstance(given, dict) or not all(isinstance(each, (str, list, tuple, dict)) for each in given.values()):
        cause = f"{PLACE_NAMES} must be a dict of names, or of lists of names, not {brief(given)}"
        example = 'For example: {"stock": "Draw pile", "cubes": ["Ash", "Bay", "Cove"]}.'
        raise KibitzError(located(place_of_field(type(game), PLACE_NAMES), cause, example))

    def numbered(names: Any) -> dict[Any, str]:
        return {key: str(name) for key, name in (names.items() if isinstance(names, dict) else enumerate(names))}

    return {str(field): names if isinstance(names, str) else numbered(names) for field, names in given.items()}


def _words(node: ast.AST) -> set[str]:
    return {name for each in ast.walk(node) if (name := _last_name(each))}


def _last_name(node: ast.AST) -> str | None:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else None


def _fields_by_seat(nodes: Sequence[ast.AST], seats: set[str]) -> Iterator[str]:
    for node in nodes:
        if isinstance(node, ast.Subscript) and _words(node.slice) & seats:
            yield _last_name(node.value) or ""
        elif isinstance(node, ast.Assign) and _is_made_by_seat(node.value, seats):
            yield from filter(None, map(_last_name, node.targets))
        elif isinstance(node, ast.AnnAssign) and node.value and _is_made_by_seat(node.value, seats):
            yield _last_name(node.target) or ""
        elif isinstance(node, ast.FunctionDef) and node.name == "play":
            returned = (each.value for each in ast.walk(node) if isinstance(each, ast.Return) and each.value)
            yield from filter(None, map(_last_name, returned))


def _is_made_by_seat(value: ast.AST, seats: set[str]) -> bool:
    if isinstance(value, (ast.ListComp, ast.DictComp)):
        return bool(_words(value.generators[0].iter) & _ALL_SEATS or _words(value.generators[0].target) & seats)
    return isinstance(value, ast.BinOp) and isinstance(value.op, ast.Mult) and bool(_words(value) & _ALL_SEATS)


def _assigned(function: ast.FunctionDef) -> Iterator[str]:
    for node in ast.walk(function):
        is_store = isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load)
        is_growth = isinstance(node, ast.Attribute) and node.attr in ("append", "add", "extend", "update")
        if is_store or is_growth:
            target = node.value if is_growth else node  # type: ignore[attr-defined]
            while isinstance(target, ast.Subscript):
                target = target.value
            if isinstance(target, ast.Attribute):
                yield target.attr
