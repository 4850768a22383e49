"""Makes agents for one game out of strategies."""

import dis
import inspect
from collections import Counter, deque
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from types import FunctionType, MethodType
from typing import Any

from kibitz.players.agent import Agent, Answer, External
from kibitz.players.answers import answer_by, answer_only, function_call, method_call
from kibitz.players.catalogue import RANDOM, AgentSource, read_agent, strategy_parameters
from kibitz.players.external import external_place, is_external, takes_a_view, viewing_agent
from kibitz.players.questions import Doubt, Questions, questions_in
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.open_rules import Rules
from kibitz.rules.parameters import bind, parameters_of
from kibitz.rules.source.error_messages import guarded
from kibitz.rules.source.function_text import nested_code
from kibitz.rules.source.places import Place, is_users_module, located, place_of
from kibitz.rules.state.reachable import Reachable, find_reachable
from kibitz.rules.state.snapshot import Snapshot
from kibitz.rules.state.strategy_changes import find_change
from kibitz.rules.strategies import strategy_mark

_CATCH_ALL = ("choose", "__call__")


class AgentBuilder:
    def __init__(self, rules: Rules, game: Game) -> None:
        self._rules = rules
        self._game = game
        self.in_doubt: list[Doubt] = []
        self._externals: Counter[str] = Counter()

    @cached_property
    def _reachable(self) -> Reachable:
        return find_reachable([self._game])

    @cached_property
    def _questions(self) -> Questions:
        return questions_in(self._reachable.functions)

    @cached_property
    def _mutable(self) -> tuple[type, ...]:
        classes = [each for each in self._reachable.values if isinstance(each, type)]
        return (list, dict, set, deque, *filter(_is_mutable_with_equality, classes))

    def build(self, source: AgentSource) -> Agent:
        request = read_agent(source, self._rules)
        strategy = request.strategy
        if request.search is not None and request.search.playout != RANDOM:
            playout = self.build(request.search.playout)
            if playout.search or playout.aim or playout.external:
                raise KibitzError(f"playout must be random, a strategy or a learned player, not {playout.name}")
            return replace(playout, name=request.name, search=request.search)
        if strategy is None:
            agent = Agent(request.name, None, aim=request.aim, search=request.search, lesson=request.lesson)
            return replace(agent, objective=request.objective)
        name = getattr(strategy, "__name__", request.name)
        if is_external(strategy):
            return self._external(request.name, strategy, request.settings)
        if not isinstance(strategy, type):
            _check_signature(strategy, name, 3)
        settings = bind(strategy_parameters(strategy), request.settings, f"the strategy {name}", strategy)
        self._rules.admit(strategy, settings)
        mark = strategy_mark(strategy)
        only = None if mark is None else mark.ask
        if only is not None:
            self._check_asked(name, only, (only,) if isinstance(only, str) else (), strategy)
        memories: tuple[object, ...] = ()
        if isinstance(strategy, type):
            memories = self._memories(strategy, settings)
            answer = self._class_answer(strategy, memories)
        else:
            answer = answer_by(function_call(strategy, settings, *_wants(strategy, 3)), name, self._mutable)
        if only is not None:
            answer = answer_only((only,), answer, None)
        return Agent(request.name, answer, memories, place_of(strategy))

    def _external(self, name: str, player: Callable[..., Any], given: dict[str, Any]) -> Agent:
        by_view = takes_a_view(player)
        if by_view and isinstance(own_name := getattr(player, "name", None), str):
            name = own_name
        self._externals[name] += 1
        name += f" #{self._externals[name]}" * (self._externals[name] > 1)
        if by_view:
            return viewing_agent(name, player, given)
        title = getattr(player, "__name__", name)
        _check_signature(player, title, 3, "(game, seat, options), (view, options) or (view)")
        settings = bind(strategy_parameters(player), given, f"the strategy {title}", player)
        try:
            self._rules.admit(player, settings)
            may_compile = True
        except KibitzError:
            # It has a source of chance of its own.
            may_compile = False
        answer = answer_by(function_call(player, settings, *_wants(player, 3)), title, self._mutable)
        external = External(may_compile, isinstance(player, FunctionType), player=player)
        return Agent(name, answer, place=external_place(player), external=external)

    def _check_asked(self, name: str, question: str, spellings: tuple[str, ...], definition: Any) -> None:
        place = place_of(definition)
        if not any(map(self._questions.may_ask, spellings)):
            cause = f"the strategy {name} answers {question!r}, a question that the rules never ask"
            raise KibitzError(located(_ask_line(definition) or place, cause, *self._questions.advice(str(question))))
        if self._questions.named.isdisjoint(spellings):
            self.in_doubt.append(Doubt(name, spellings, place))

    def _memories(self, cls: type, settings: dict[str, Any]) -> tuple[object, ...]:
        named = parameters_of(cls)
        before = Snapshot([self._game])

        def build(seat: int) -> object:
            ours = {name: value for name, value in (("game", self._game), ("seat", seat)) if name in named}
            return cls(**ours, **{name: _own_copy(value) for name, value in settings.items()})

        memories = guarded(lambda: tuple(map(build, range(self._game.players))), lambda: place_of(cls))
        if change := find_change(before, [("game", self._game)]):
            before.restore()
            cause = f"the strategy {cls.__name__} changed the game: {change}"
            raise KibitzError(located(place_of(cls.__init__), cause, "A strategy may only read the game."))  # type: ignore[misc]
        self._rules.admit(memories)
        return memories

    def _class_answer(self, cls: type, memories: tuple[object, ...]) -> Answer:
        methods = _methods(cls)
        called = {name for method in methods.values() for name in _attributes_used(method)}

        def answer_of(name: str) -> Answer:
            method, title = methods[name], f"{cls.__name__}.{name}"
            if _is_unbound(cls, name):
                bound = getattr(cls, name)
                _check_signature(bound, title, 3)
                return answer_by(function_call(bound, {}, *_wants(bound, 3)), title, self._mutable)
            if name == "__call__" and not _takes(method, 4) and takes_a_view(MethodType(method, cls)):
                cause = f"{cls.__name__} is a class, and an agent that takes a view must be an object"
                raise KibitzError(located(place_of(method), cause, f"Pass {cls.__name__}(), with the brackets."))
            _check_signature(method, title, 4)
            return answer_by(method_call(method, memories, *_wants(method, 4)), title, self._mutable)

        answer = next((answer_of(name) for name in _CATCH_ALL if name in methods), None)
        for name, method in methods.items():
            if name.startswith("_") or name in _CATCH_ALL:
                continue
            mark = strategy_mark(method)
            spellings = (mark.ask,) if mark and mark.ask else self._questions.for_method(name)
            is_named = not self._questions.named.isdisjoint(spellings)
            fits = _takes(getattr(cls, name), 3 if _is_unbound(cls, name) else 4)
            if not fits and (name in called or not is_named):
                continue
            if name not in called:
                self._check_asked(cls.__name__, name, spellings, method)
            if spellings:
                answer = answer_only(spellings, answer_of(name), answer)
        if answer is None:
            hint = "Give it a method (self, game, seat, options) named as each question, or one named choose."
            raise KibitzError(located(place_of(cls), f"the strategy {cls.__name__} answers no question", hint))
        return answer


def _methods(cls: type) -> dict[str, FunctionType]:
    found = {}
    for base in reversed(cls.__mro__[:-1]):
        for name, value in vars(base).items():
            function = value.__func__ if isinstance(value, (staticmethod, classmethod)) else value
            if isinstance(function, FunctionType):
                found[name] = function
    return found


def _is_unbound(cls: type, name: str) -> bool:
    return isinstance(inspect.getattr_static(cls, name), (staticmethod, classmethod))


def _attributes_used(method: FunctionType) -> Iterator[str]:
    """A method that another one calls is a helper, and need not be named as a question."""
    for code in nested_code(method.__code__):
        for owner, step in pairwise(dis.get_instructions(code)):
            if step.opname in ("LOAD_ATTR", "LOAD_METHOD", "LOAD_SUPER_ATTR") and owner.argval != "game":
                yield step.argval


def _wants(function: Callable[..., Any], positional: int) -> tuple[bool, bool]:
    named = parameters_of(function, positional)
    return "ask" in named, "about" in named


def _takes(function: Callable[..., Any], positional: int) -> bool:
    try:
        inspect.signature(function).bind_partial(*range(positional))
    except (TypeError, ValueError):
        return False
    return True


def _check_signature(function: Callable[..., Any], name: str, positional: int, wanted: str = "") -> None:
    if not _takes(function, positional):
        wanted = wanted or ("(self, game, seat, options)" if positional == 4 else "(game, seat, options)")
        raise KibitzError(located(place_of(function), f"the strategy {name} must take {wanted}"))


def _ask_line(definition: Any) -> Place | None:
    """The decorator's line, since that is where the question is named."""
    code = getattr(definition, "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code and strategy_mark(definition) else None


def _own_copy(value: Any) -> Any:
    """Seats must not share a memory through a parameter."""
    return value.copy() if isinstance(value, (list, dict, set)) else value


def _is_mutable_with_equality(cls: Any) -> bool:
    if not is_users_module(cls.__module__) or issubclass(cls, (tuple, frozenset, int, float, str)):
        return False
    is_frozen = getattr(getattr(cls, "__dataclass_params__", None), "frozen", False)
    return cls.__eq__ is not object.__eq__ and not is_frozen
