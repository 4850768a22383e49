"""The one place that picks an engine for a setup, and gives it the observers and instruments that the setup needs.

Each part is imported only once it is needed, so that a plain run starts sooner.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from kibitz.compiler.errors import OutsideSubset, Uncompilable
from kibitz.engine.core.interface import Engine, Setup
from kibitz.engine.core.observer import TableObserver
from kibitz.engine.cpython.engine import PythonEngine
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.players.agent import BEST, Agent
from kibitz.players.catalogue import OPTIMAL
from kibitz.rules.errors import KibitzError, KibitzWarning, UsageError
from kibitz.rules.phrases import brief
from kibitz.rules.source.function_text import nested_code
from kibitz.rules.source.places import Place
from kibitz.rules.state.reachable import find_reachable

if TYPE_CHECKING:
    from kibitz.engine.external_agents.adviser import NativeAdviser
    from kibitz.engine.native.engine import NativeEngine

Compiled = TypeVar("Compiled")


def check_engine_name(name: object) -> None:
    if name not in (None, "native", "python"):
        raise UsageError(f"the engine must be native or python, not {brief(name)}")


def start_engine(setup: Setup, name: str | None = None) -> Engine:
    """With no name, the native engine if the rules compile, and otherwise the Python engine after a warning."""
    check_engine_name(name)
    setup = for_search_players(setup)
    if any(agent.external for agent in setup.agents) and (engine := _for_external_agents(setup, name)) is not None:
        return engine
    if solved := [agent.name for agent in setup.agents if agent.aim]:
        if name == "python":
            raise KibitzError(f"the agent {solved[0]} needs the native engine")
        with natively(f"the agent {solved[0]}"):
            return native_engine(setup)
    return natively_if_possible(partial(native_engine, setup), name) or python_engine(setup)


def for_search_players(setup: Setup) -> Setup:
    """With all that must be known before play to keep them from cheating."""
    if not any(agent.search for agent in setup.agents):
        return setup
    from kibitz.engine.search.secrecy import with_secrecy

    return with_secrecy(setup)


def python_engine(setup: Setup, adviser: "NativeAdviser | None" = None) -> PythonEngine:
    observers: list[Callable[[PythonWorker], TableObserver]] = []
    if setup.impact:
        from kibitz.engine.impact.cpython import PythonRecorder

        observers.append(PythonRecorder)
    if any(agent.external for agent in setup.agents):
        from kibitz.engine.external_agents.cpython import ExternalAgents

        observers.append(partial(ExternalAgents, adviser=adviser))
    elif setup.needs_search_arena:
        from kibitz.engine.search.cpython import PythonSearch

        observers.append(PythonSearch)
    return PythonEngine(setup, observers, None if adviser is None else adviser.engine)


def native_engine(setup: Setup) -> "NativeEngine":
    """Raises `OutsideSubset` if the rules or a strategy do not compile."""
    python = python_engine(setup)
    if setup.impact:
        from kibitz.engine.impact.native import ImpactInstrument

        setup = replace(setup, instruments=(ImpactInstrument(), *setup.instruments))
    if any(agent.aim for agent in setup.agents):
        from kibitz.engine.solving.engine import solved_engine

        return solved_engine(setup, python)
    if setup.needs_search_arena:
        from kibitz.engine.search.native import NativeSearchEngine

        return NativeSearchEngine(setup, python)
    from kibitz.engine.native.engine import NativeEngine

    return NativeEngine(setup, python)


def natively_if_possible(compile_rules: Callable[[], Compiled], name: str | None) -> Compiled | None:
    """None if CPython is to play, with a warning unless it was asked for. Asking for native code makes it an error."""
    try:
        return None if name == "python" else compile_rules()
    except OutsideSubset as refusal:
        lines = _described(refusal)
    if name == "native":
        raise KibitzError(f"these rules cannot run natively:\n{lines}\nThe python engine can run them as they are.")
    message = f"these rules run on the much slower Python engine, because this does not compile:\n{lines}"
    warnings.warn(message, KibitzWarning, stacklevel=1)
    return None


@contextmanager
def natively(needed_by: str) -> Iterator[None]:
    """For what has no Python engine to fall back on."""
    try:
        yield
    except OutsideSubset as refusal:
        lines = _described(refusal)
        raise KibitzError(f"{needed_by} needs rules that run natively, and this does not compile:\n{lines}") from None


def without_external_agents(setup: Setup, stand_in: Agent | None = None) -> Setup:
    """Random players take their seats, unless there is a stand-in."""
    agents = ((stand_in or Agent(agent.name, None)) if agent.external else agent for agent in setup.agents)
    return replace(setup, agents=tuple(agents))


def _described(refusal: OutsideSubset) -> str:
    lines = (f"  {Place(each.file, each.line)}: {each.construct}\n      {each.advice}" for each in refusal.findings)
    return "\n".join(line.rstrip() for line in lines)


def _for_external_agents(setup: Setup, name: str | None) -> Engine | None:
    """None if the usual choice holds, as it does where the rules themselves do not compile."""
    if name == "native" and setup.is_serial:
        live = next(agent.name for agent in setup.agents if agent.external and not agent.external.may_compile)
        raise KibitzError(
            f"the agent {live} runs in Python, and so do the games that it plays\n"
            "Name no engine: search players and the solver will still think in native code."
        )
    if name is not None:
        return None
    if not setup.is_serial:
        try:
            # A function that the compiler takes keeps no state, and gives the same answers much sooner.
            return native_engine(setup)
        except OutsideSubset as refusal:
            # What such an agent asks of a library is laid at the door of the line that called `choose`.
            if _blames_others(refusal.findings, setup) and _compiled(without_external_agents(setup)) is None:
                return None
    is_solved = any(agent.aim for agent in setup.agents)
    if setup.is_watched or not (is_solved or any(agent.search for agent in setup.agents)):
        return None if is_solved else python_engine(setup)
    from kibitz.engine.external_agents.adviser import AdviceInstrument, NativeAdviser

    followed = Setup(
        setup.game,
        setup.agents,
        setup.max_steps,
        opening=setup.opening,
        instruments=(AdviceInstrument(),),
        secrecy=setup.secrecy,
        learned=setup.learned,
    )
    # The solver cannot foresee an external agent, and so expects the best of it.
    engine = _compiled(without_external_agents(followed, Agent(OPTIMAL, None, aim=BEST) if is_solved else None))
    return None if engine is None else python_engine(setup, NativeAdviser(engine))


def _compiled(setup: Setup) -> "NativeEngine | None":
    try:
        return native_engine(setup)
    except OutsideSubset:
        return None


def _blames_others(findings: Iterable[Uncompilable], setup: Setup) -> bool:
    others = find_reachable([setup.game, *(agent.answer for agent in setup.agents if agent.external is None)])
    lines = {
        (code.co_filename, line)
        for function in others.functions
        for code in nested_code(function.__code__)
        for _, _, line in code.co_lines()
    }
    return any((finding.file, finding.line) in lines for finding in findings)
