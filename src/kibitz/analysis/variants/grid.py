"""Reads `--vary`: which parameters take which values, and the grid of variants that they make."""

import functools
import itertools
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, TypeAlias

from kibitz.players.catalogue import RANDOM, AgentSource, Request, read_agent, strategies_of, strategy_parameters
from kibitz.players.lessons import LEARNERS
from kibitz.players.search.agents import SEARCHERS, agent_parameters
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.open_rules import Rules
from kibitz.rules.parameters import (
    Parameter,
    Settings,
    bind,
    guessed_value,
    is_card_field,
    parameters_of,
    read_settings,
    split_at_commas,
)
from kibitz.rules.phrases import brief, listed, nearest
from kibitz.rules.source.places import located

# "NAME=VALUES" texts, or the values by name.
Vary: TypeAlias = Mapping[str, Any] | str | Iterable[str] | None

MOST_VARIANTS = 10_000

_NUMBER = r"[-+]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d{1,2})?"
_RANGE = re.compile(rf"({_NUMBER})\s*\.\.\s*({_NUMBER})(?:\s*(?::|\.\.|/|by|step)\s*({_NUMBER}))?")
_NEARLY_A_RANGE = re.compile(r"[-+\d. ]*\.\.(?![/\\])[^/\\]*")
_NAME = re.compile(r"[^\W\d][\w-]*(?:[.:][^\W\d][\w-]*)?")
_HOW = "Write it as ravens=5..12, as care=0..1:0.25 with a step, or as basket=1,2."


@dataclass(frozen=True, slots=True)
class Variant:
    """One point of the grid. `settings` and `agents` are what `simulate` would be given to play it."""

    set: dict[str, Any]  # the varied values alone, by the names that the user gave them
    settings: dict[str, Any]
    agents: list[AgentSource]

    @property
    def label(self) -> str:
        return label_of(self.set)


@dataclass(frozen=True, slots=True)
class _Axis:
    label: str
    parameter: str
    given: list[Any]  # as they were given: texts, or objects
    values: list[Any]  # as the parameter reads them
    agents: tuple[int, ...]  # whose parameter it is, if not the game's


def label_of(values: Mapping[str, Any]) -> str:
    return ", ".join(f"{name}={value_text(value)}" for name, value in values.items())


def value_text(value: Any) -> str:
    """As `--set` would take it."""
    if isinstance(value, bool):
        return str(value).lower()
    return str(getattr(value, "_name_", None) or getattr(value, "__name__", value))


def read_vary(vary: Vary) -> dict[str, list[Any]]:
    """The values of each name. Those that were typed stay text, since only a parameter knows its type."""
    found: dict[str, list[Any]] = {}
    for name, values in vary.items() if isinstance(vary, Mapping) else _assignments(vary):
        if name in found:
            raise UsageError(f"{name} is varied twice\nGive all its values at once, as in {name}=1,5..8.")
        if isinstance(values, str):
            found[name] = _typed_values(name, values)
        elif isinstance(values, Iterable):
            plain = (getattr(value, "tolist", lambda value=value: value)() for value in values)  # NumPy's numbers
            found[name] = list(itertools.islice(plain, MOST_VARIANTS + 1))
        else:
            found[name] = [values]
        if not found[name]:
            raise UsageError(f"{name} is given no values to take\n{_HOW}")
    return found


def variants(rules: Rules, vary: Vary, settings: Settings = None, agents: Sequence[AgentSource] = ()) -> list[Variant]:
    """The grid, in which the last name changes fastest. With nothing to vary it has one point, whose `set` is empty."""
    fixed, wanted = read_settings(settings), read_vary(vary)
    cards = {name for name, given in wanted.items() if _is_of_a_card(rules, str(name), given[0], fixed, agents)}
    owners = [str(name).replace(":", ".").rpartition(".")[0] for name in wanted if name not in cards]
    seated: list[AgentSource] = list(agents) or [next(filter(None, owners), RANDOM)]
    axes = _axes_in_agents(rules, seated)
    for name, given in wanted.items():
        axes.append(
            _card_axis(name, given, fixed) if name in cards else _axis(rules, str(name), given, fixed, seated, axes)
        )
    if math.prod(len(axis.given) for axis in axes) > MOST_VARIANTS:
        raise _too_many(listed(axis.label for axis in axes))
    grid = []
    for point in itertools.product(*(range(len(axis.given)) for axis in axes)):
        chosen = list(zip(axes, point, strict=True))
        of_game = {axis.parameter: axis.given[at] for axis, at in chosen if not axis.agents}
        players = [
            _with(rules, agent, {axis.parameter: axis.given[at] for axis, at in chosen if index in axis.agents})
            for index, agent in enumerate(seated)
        ]
        grid.append(Variant({axis.label: _finite(axis.values[at]) for axis, at in chosen}, fixed | of_game, players))
    return grid


def _finite(value: Any) -> Any:
    """JSON has no infinity."""
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _assignments(vary: str | Iterable[str] | None) -> list[tuple[str, str]]:
    found: list[tuple[str, str]] = []
    for text in [] if vary is None else [vary] if isinstance(vary, str) or not isinstance(vary, Iterable) else vary:
        for place, piece in enumerate(split_at_commas(text) if isinstance(text, str) else [""]):
            name, equals, values = piece.partition("=")
            if equals and _NAME.fullmatch(name.strip()):
                found.append((name.strip().replace("-", "_"), values))
            elif equals and is_card_field(name):
                found.append((name.strip(), values))
            elif place:
                found[-1] = found[-1][0], f"{found[-1][1]},{piece}"
            else:
                raise UsageError(f"a parameter is varied as NAME=VALUES, not as {brief(text)}\n{_HOW}")
    return found


def _typed_values(name: str, text: str) -> list[str]:
    values = []
    for piece in filter(None, map(str.strip, split_at_commas(text))):
        if ends := _RANGE.fullmatch(piece):
            values += _stepped(name, *ends.groups())
        elif _NEARLY_A_RANGE.fullmatch(piece):
            raise UsageError(f"{name}={piece} is not a range: that has a number at each end\n{_HOW}")
        else:
            values.append(piece)
    return values


def _stepped(name: str, start: str, end: str, step: str | None) -> list[str]:
    """Both ends are included. The usual step is 1 in the last decimal place that is written."""
    first, last = Decimal(start), Decimal(end)
    places = min(int(first.as_tuple().exponent), int(last.as_tuple().exponent), 0)
    stride = Decimal(1).scaleb(places) if step is None else abs(Decimal(step))
    if not stride:
        raise UsageError(f"{name} cannot go from {start} to {end} in steps of 0")
    count = int(abs(last - first) / stride) + 1
    if count > MOST_VARIANTS:
        raise _too_many(name)
    return [format((first + index * stride.copy_sign(last - first)).normalize(), "f") for index in range(count)]


def _too_many(names: str) -> UsageError:
    return UsageError(
        f"varying {names} makes more than {MOST_VARIANTS:,} settings\nTake longer steps, as in 0..1000:50."
    )


def _is_of_a_card(rules: Rules, label: str, value: Any, fixed: dict[str, Any], agents: Sequence[AgentSource]) -> bool:
    """An agent's parameter comes first."""
    owner, _, name = label.rpartition(".")
    if not is_card_field(label):
        return False
    requests = [_request(rules, agent) for agent in agents]
    with suppress(KibitzError):
        requests.append(_request(rules, owner))
    owners = [request for request in requests if _name_of(request) == owner]
    if any(name in _parameters(request) for request in owners):
        return False
    from kibitz.rules.card_edits.editor import UnknownCard

    try:
        rules.build(fixed | {label: value}, warns=False)
    except UnknownCard as error:
        if owners or not error.has_cards:
            return False
        raise
    except KibitzError:
        pass  # it will be met again, and blamed on its variant
    return True


def _card_axis(label: str, given: list[Any], fixed: Mapping[str, Any]) -> _Axis:
    if label in fixed:
        raise UsageError(f"{label} is both set and varied")
    return _checked(label, label, given, (), lambda value: guessed_value(value) if isinstance(value, str) else value)


def _axis(
    rules: Rules, label: str, given: list[Any], fixed: Mapping[str, Any], seated: list[AgentSource], axes: list[_Axis]
) -> _Axis:
    owner, _, name = label.replace(":", ".").rpartition(".")
    if not owner and name in rules.parameters:
        if name in fixed:
            raise UsageError(f"{name} is both set and varied")
        others = {each: None for each in rules.parameters}
        return _checked(label, name, given, (), lambda value: rules.arguments(others | {name: value})[name])
    requests = [_request(rules, agent) for agent in seated]
    having = [
        index
        for index, request in enumerate(requests)
        if name in _parameters(request) and owner in ("", _name_of(request))
    ]
    if not having:
        raise _unknown(rules, owner, name, requests)
    if len(names := dict.fromkeys(_name_of(requests[index]) for index in having)) > 1:
        spelled = listed([f"{each}.{name}" for each in names], "or")
        raise KibitzError(f"{listed(names)} each have a parameter {name}\nSay whose to vary: {spelled}.")
    if any(axis.parameter == name and set(axis.agents) >= set(having) for axis in axes):
        raise UsageError(f"{label} is varied twice")
    free = tuple(index for index in having if name not in requests[index].settings)
    if not free:
        raise UsageError(f"{label} is both set and varied\nName the agent alone: -a {_name_of(requests[having[0]])}")
    return _checked(label, name, given, free, functools.partial(_read, requests[free[0]], name))


def _axes_in_agents(rules: Rules, seated: list[AgentSource]) -> list[_Axis]:
    """Those that are written as `hold:at=15..30`. Equal texts vary together."""
    found = []
    for agent in dict.fromkeys(agent for agent in seated if isinstance(agent, str)):
        request, seats = _request(rules, agent), tuple(index for index, each in enumerate(seated) if each == agent)
        for name, text in request.settings.items():
            if name not in _parameters(request) or _reads(request, name, text):
                continue
            if len(given := _typed_values(name, text)) > 1 or _RANGE.fullmatch(text):
                found.append((name, given, seats, request))
    taken = [*rules.parameters, *(name for name, *_ in found)]
    axes = []
    for name, given, seats, request in found:
        label = name if taken.count(name) == 1 else f"{name}[seat {seats[0]}]"
        axes.append(_checked(label, name, given, seats, functools.partial(_read, request, name)))
    return axes


def _checked(label: str, name: str, given: list[Any], agents: tuple[int, ...], read: Any) -> _Axis:
    """A value that is given twice keeps its first place, so `9,5..12` puts 9 first."""
    if len(given) > MOST_VARIANTS:
        raise _too_many(label)
    kept: dict[object, tuple[Any, Any]] = {}
    for each in given:
        value = read(each)
        kept.setdefault(repr(value) if isinstance(each, (str, int, float, tuple, list)) else id(each), (each, value))
    return _Axis(label, name, [each for each, _ in kept.values()], [value for _, value in kept.values()], agents)


def _request(rules: Rules, agent: AgentSource) -> Request:
    """Like `read_agent`, but the settings of a search player are left as text too."""
    if not isinstance(agent, str):
        return read_agent(agent, rules)
    name, _, text = agent.partition(":")
    bare = read_agent(name, rules)
    return Request(bare.name, bare.strategy, read_settings(text.strip() or None), bare.aim, bare.search, bare.lesson)


def _name_of(request: Request) -> str:
    return request.name.partition(":")[0].replace("-", "_")


def _parameters(request: Request) -> dict[str, Parameter]:
    if request.search is not None or request.lesson is not None:
        return agent_parameters((SEARCHERS | LEARNERS)[request.name.removeprefix("kibitz.")])
    return {} if request.strategy is None else strategy_parameters(request.strategy)


def _read(request: Request, name: str, value: Any) -> Any:
    owner = f"the {'strategy' if request.strategy else 'agent'} {_name_of(request)}"
    return bind({name: _parameters(request)[name]}, {name: value}, owner, request.strategy)[name]


def _reads(request: Request, name: str, text: str) -> bool:
    """Whether the text is one value. A parameter with no type takes any text, but a range is never meant as one."""
    try:
        _read(request, name, text)
    except KibitzError:
        return False
    return not _RANGE.fullmatch(text)


def _with(rules: Rules, agent: AgentSource, changes: dict[str, Any]) -> AgentSource:
    if not changes:
        return agent
    request = _request(rules, agent)
    settings = request.settings | changes
    is_text = isinstance(agent, str) and all(type(value) in (str, int, float, bool) for value in changes.values())
    if is_text or request.strategy is None:
        return f"{request.name}:{','.join(f'{name}={value}' for name, value in settings.items())}"
    return functools.partial(request.strategy, **settings)


def _unknown(rules: Rules, owner: str, name: str, seated: list[Request]) -> KibitzError:
    if owner:
        request = next((each for each in seated if _name_of(each) == owner), None)
        if request is None:
            read_agent(owner, rules)
            return KibitzError(f"{owner}.{name} is varied, but {owner} does not play\nSeat it: -a {owner}")
        known, cause = list(_parameters(request)), f"{owner} has no parameter {name!r}"
    else:
        unseated = {each: strategy_parameters(strategy) for each, strategy in strategies_of(rules).items()}
        unseated |= {each: parameters_of(make) for each, make in SEARCHERS.items()}
        if holder := next((each for each, parameters in unseated.items() if name in parameters), None):
            return KibitzError(f"{name} is a parameter of {holder}, which does not play\nSeat it: -a {holder}")
        known = list(dict.fromkeys([*rules.parameters, *(each for request in seated for each in _parameters(request))]))
        cause = f"{rules.name} has no parameter {name!r}"
    choices = f"These can be varied: {listed(known)}." if known else "It has no parameters."
    return KibitzError(located(None, cause, nearest(name, known), choices))
