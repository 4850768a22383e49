"""A guess at a roll, a pick or a choice that the rules have not made a secret."""

import ast
from collections.abc import Iterator

from kibitz.engine.slips.rules_text import RulesText, name_of
from kibitz.rules.source.places import located

_OUTCOMES = {"roll": "roll", "pick": "pick", "choose": "choice"}


def open_guesses(text: RulesText) -> Iterator[str]:
    """Where all that the rules do with an outcome is to test whether a later choice equals it."""
    for assignment in text.all(ast.Assign):
        match assignment:
            case ast.Assign([ast.Name() | ast.Attribute() as target], ast.Call(ast.Name(function)) as call):
                if function in _OUTCOMES and all(each.arg != "seen_by" for each in call.keywords):
                    guesses = [_guess_at(text, use) for use in _uses(text, target)]
                    if guesses and all(guess and _is_another_seats(guess, call) for guess in guesses):
                        yield _message(text, call, function, guesses[0])


def _uses(text: RulesText, target: ast.Name | ast.Attribute) -> list[ast.expr]:
    function = text.enclosing(target, ast.FunctionDef)
    is_local = isinstance(target, ast.Name)
    alike: list[ast.Name | ast.Attribute] = text.all(type(target))
    reads = [each for each in alike if name_of(each) == name_of(target) and isinstance(each.ctx, ast.Load)]
    return [each for each in reads if not is_local or text.enclosing(each, ast.FunctionDef) is function]


def _guess_at(text: RulesText, use: ast.expr) -> ast.Call | None:
    """The `choose` whose result this value is compared with."""
    match text.parent(use):
        case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]):
            other = right if left is use else left
        case _:
            return None
    if isinstance(other, ast.Name):
        function = text.enclosing(use, ast.FunctionDef)
        nearby = (each for each in text.all(ast.Assign) if text.enclosing(each, ast.FunctionDef) is function)
        other = next((each.value for each in nearby if name_of(each.targets[0]) == name_of(other)), other)
    return other if isinstance(other, ast.Call) and name_of(other.func) == "choose" and other.args else None


def _is_another_seats(guess: ast.Call, outcome: ast.Call) -> bool:
    is_own = name_of(outcome.func) == "choose" and ast.dump(guess.args[0]) in map(ast.dump, outcome.args[:1])
    return not is_own and guess.lineno > outcome.lineno


def _message(text: RulesText, outcome: ast.Call, function: str, guess: ast.Call | None) -> str:
    assert guess is not None
    seat = guess.args[0]
    who = f"seat {ast.unparse(seat)}" if isinstance(seat, ast.Constant) else "the seat"
    return located(
        text.place(outcome),
        f"{who} is taken to see this {_OUTCOMES[function]}, which it then has to guess",
        f"Every seat sees a plain {function}, so a search player always guesses right at line {guess.lineno}.",
        "If it is a secret, add seen_by=NOBODY.",
    )
