"""What may be used at one point of a program."""

from dataclasses import dataclass, replace

from tests.programs.kinds import Kind
from tests.programs.templates import Template

GAME = "<game>"


@dataclass(frozen=True)
class Variable:
    source: str  # a field starts with GAME, since the game has different names in methods and functions
    kind: Kind
    assignable: bool = True


@dataclass(frozen=True)
class Scope:
    game: str = ""  # the game's name here; empty in __init__, where there is no chance
    variables: tuple[Variable, ...] = ()
    calls: tuple[Template, ...] = ()  # of the functions written so far, so that none can reach itself
    permits: frozenset[str] = frozenset()  # of: change, once, break, return, yield, raise
    result: Kind | None = None  # what the function returns or yields

    def seeing(self, *variables: Variable) -> "Scope":
        return replace(self, variables=self.variables + variables)

    def flagged(self, flag: str) -> "Scope":
        match flag:
            case "calm":
                return replace(self, permits=self.permits - {"change", "once"})
            case "loop":
                return replace(self, permits=self.permits - {"once"} | {"break"})
            case "try":
                return replace(self, permits=self.permits | {"raise"})
            case "guarded":
                return replace(self, permits=self.permits - {"yield"})
            case "later":
                # A stored function that could call stored functions might call itself.
                variables = tuple(variable for variable in self.variables if not variable.kind.holds("fn"))
                return Scope(self.game, variables)
        raise ValueError(f"no such flag: {flag}")

    def inner_function(self, game: str, permits: set[str], result: Kind) -> "Scope":
        """To assign to an outer variable would make it a local one."""
        variables = tuple(replace(v, assignable=v.source.startswith(GAME)) for v in self.variables)
        return Scope(game, variables, self.calls, frozenset(permits), result)

    def spell(self, variable: Variable) -> str:
        return variable.source.replace(GAME, self.game)
