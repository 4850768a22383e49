"""Finds the lines that a change to a card cannot reach."""

import ast
from collections.abc import Iterator

from kibitz.rules.card_edits.cards import folded
from kibitz.rules.card_edits.editor import CardEditor
from kibitz.rules.source.function_text import syntax_tree
from kibitz.rules.source.places import Place, located
from kibitz.rules.state.reachable import Reachable, find_reachable


def blind_spots(editor: CardEditor, found: Reachable, play: object) -> Iterator[str]:
    """`found` is all that the game can reach, and `play` is its method."""
    files = dict.fromkeys(function.__code__.co_filename for function in found.functions)
    older, classes = set(map(folded, editor.older_fields)), {cls.__name__ for cls in editor.classes} - {"dict"}
    in_play = _names_called_from(play, found)
    for file in files:
        for node, function in _nodes(syntax_tree(file) or ast.Module([], []), None):
            if function is None and (field := _field_read(node)) is not None and folded(field) in older:
                cause = f"this line read each card's {field} as the file was loaded, before it was set"
                yield located(_place(file, node), cause, "Its result keeps the old value. Move it into __init__.")
            elif function in in_play and isinstance(node, ast.Call) and ast.unparse(node.func) in classes:
                cause = "a card that is made during play does not get the fields that were set"
                yield located(_place(file, node), cause, "Make it in __init__, or at the top of the file.")


def _names_called_from(play: object, found: Reachable) -> set[str]:
    """By name alone, so a few too many."""
    codes = {function.__name__: function.__code__ for function in found.functions}
    names, waiting = set(), [function.__name__ for function in find_reachable([play]).functions]
    while waiting:
        if (name := waiting.pop()) in codes and name not in names and name != "__init__":
            names.add(name)
            waiting += codes[name].co_names
    return names


def _nodes(node: ast.AST, function: str | None) -> Iterator[tuple[ast.AST, str | None]]:
    """Each with the name of the outermost function that it lies in."""
    for child in ast.iter_child_nodes(node):
        yield child, function
        is_function = isinstance(child, (ast.FunctionDef, ast.Lambda))
        yield from _nodes(child, function or (getattr(child, "name", "<lambda>") if is_function else None))


def _field_read(node: ast.AST) -> str | None:
    match node:
        case (
            ast.Attribute(attr=str(field), ctx=ast.Load())
            | ast.Subscript(slice=ast.Constant(str(field)), ctx=ast.Load())
        ):
            return field
    return None


def _place(file: str, node: ast.AST) -> Place:
    return Place(file, getattr(node, "lineno", 1))
