"""Which names a scope binds, and which of them a closure must share rather than copy."""

import ast
from collections.abc import Callable, Iterable, Iterator

from kibitz.compiler.front.syntax import children

Comprehension = ast.ListComp | ast.SetComp | ast.DictComp
_Closure = ast.FunctionDef | ast.Lambda | ast.GeneratorExp
# A name, and where its statement ends. That is None if it may run more than once.
_Binding = tuple[str, tuple[int, int] | None]

# These are done with a lambda or a generator expression by the time that they return.
_CONSUMERS = frozenset(
    {"all", "any", "dict", "frozenset", "list", "max", "min", "next", "set", "sorted", "sum", "tuple", "Counter"}
)
_ADAPTERS = frozenset({"enumerate", "filter", "map", "zip"})


def target_names(generators: list[ast.comprehension]) -> set[str]:
    return {name for generator in generators for name, _ in _bindings(generator.target, None)}


def declared(body: Iterable[ast.AST], statement: type[ast.Global | ast.Nonlocal]) -> set[str]:
    return {name for node in own_nodes(body) if isinstance(node, statement) for name in node.names}


def bound_names(body: list[ast.AST]) -> set[str]:
    names = {name for node in body for name, _ in _bindings(node, None)}
    return names - declared(body, ast.Global) - declared(body, ast.Nonlocal)


def own_nodes(body: Iterable[ast.AST]) -> list[ast.AST]:
    """The nodes of a body, without those inside its functions."""
    nodes = list(body)
    for node in nodes:
        if not isinstance(node, (ast.FunctionDef, ast.Lambda)):
            nodes += children(node)
    return nodes


def shared_names(body: list[ast.AST], parameters: Iterable[str], is_builtin: Callable[[str], bool]) -> set[str]:
    """The names that may be bound again while a closure that uses them is alive."""
    bindings: dict[str, list[tuple[int, int] | None]] = {name: [(0, 0)] for name in parameters}
    for node in body:
        for name, done_at in _bindings(node, (0, 0)):
            bindings.setdefault(name, []).append(done_at)
    shared = set()
    for node in (inner for outer in body for inner in ast.walk(outer)):
        if isinstance(node, ast.Nonlocal):
            shared.update(node.names)
        elif isinstance(node, ast.GeneratorExp):
            shared.update(inner.target.id for inner in own_nodes([node]) if isinstance(inner, ast.NamedExpr))
    for closure in (found for node in body for found in _lasting_closures(node, False, is_builtin)):
        for name in _free_names(closure):
            places = bindings.get(name, [None])
            if len(places) > 1 or places[0] is None or places[0] > (closure.lineno, closure.col_offset):
                shared.add(name)
    return shared


def _bindings(node: ast.AST, done_at: tuple[int, int] | None) -> Iterator[_Binding]:
    if isinstance(node, (ast.For, ast.While, ast.comprehension, ast.GeneratorExp, Comprehension)):
        done_at = None
    elif isinstance(node, ast.stmt) and done_at is not None:
        done_at = node.end_lineno or 0, node.end_col_offset or 0
    match node:
        case ast.Name(name, ast.Store() | ast.Del()):
            yield name, done_at
        case ast.FunctionDef(name) | ast.ClassDef(name):
            yield name, done_at
            return
        case ast.Lambda():
            return
        case ast.alias(name, alias):
            yield alias or name.partition(".")[0], done_at
        case ast.MatchAs(name=str(name)) | ast.MatchStar(str(name)) | ast.MatchMapping(rest=str(name)):
            yield name, done_at
        case ast.ExceptHandler(name=str(name)):
            yield name, None
    for child in children(node):
        if not (isinstance(node, ast.comprehension) and child is node.target):
            yield from _bindings(child, done_at)


def _lasting_closures(node: ast.AST, is_used_up: bool, is_builtin: Callable[[str], bool]) -> Iterator[_Closure]:
    if isinstance(node, _Closure) and not is_used_up:
        yield node
    used_up: list[ast.AST] = []
    match node:
        case ast.Call(ast.Name(name), arguments) if is_builtin(name) and is_used_up and name in _ADAPTERS:
            used_up = [*arguments]
        case ast.Call(ast.Name(name)) if is_builtin(name) and name in _CONSUMERS:
            used_up = _looped_over_or_key(node, name != "dict")
        case ast.Call(ast.Attribute(_, "sort" | "extend" | "join")):
            used_up = _looped_over_or_key(node, True)
        case ast.keyword() if is_used_up:
            used_up = [node.value]
    for child in children(node):
        yield from _lasting_closures(child, child in used_up, is_builtin)


def _looped_over_or_key(call: ast.Call, takes_key: bool) -> list[ast.AST]:
    looped_over = [argument for argument in call.args[:1] if not isinstance(argument, ast.Lambda)]
    return [*looped_over, *(keyword for keyword in call.keywords if takes_key and keyword.arg == "key")]


def _free_names(closure: _Closure) -> set[str]:
    """At least the names that it takes from around it."""
    used = {node.id for node in ast.walk(closure) if isinstance(node, ast.Name)}
    if isinstance(closure, ast.GeneratorExp):
        return used - target_names(closure.generators)
    own = bound_names([*closure.body]) if isinstance(closure, ast.FunctionDef) else set()
    return used - own - {node.arg for node in children(closure.args) if isinstance(node, ast.arg)}


def rebound_in(node: ast.AST) -> frozenset[str]:
    """The targets of := in the node's own expressions."""
    own = [child for child in children(node) if not isinstance(child, ast.stmt)]
    return frozenset(inner.target.id for inner in own_nodes(own) if isinstance(inner, ast.NamedExpr))
