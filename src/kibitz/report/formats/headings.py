"""The lines above a command's tables: what was played, by whom, and how long it took."""

from collections.abc import Sequence
from typing import Any

from rich.console import Group, RenderableType

from kibitz.analysis.runs.study import Seconds
from kibitz.analysis.stats.estimates import Prior
from kibitz.report.formats.terminal import paragraph
from kibitz.rules.phrases import counted, listed


def heading(title: str, *details: str) -> RenderableType:
    return Group(paragraph(title, style="bold"), paragraph(*details))


def run_heading(result: Any, size: str, *notes: str) -> RenderableType:
    """For `simulate`, `compare` and `shape`."""
    return heading(
        f"{result.game}: {size}, seed {result.seed}",
        f"Played in {timing(result.seconds, result.engine)}.",
        *notes,
        f"Unfinished, and left out of the figures: {counted(result.unfinished, 'game')}." if result.unfinished else "",
        "Interrupted: these are the games played so far." if result.interrupted else "",
    )


def variants_heading(result: Any, title: str, *notes: str) -> RenderableType:
    """For `sweep`, `diff` and `balance`."""
    played = f"Played by {players(result.agents)}, in {timing(result.seconds, result.engine)}."
    return heading(f"{title}, seed {result.seed}", played, *notes)


def learners_heading(result: Any, title: str, *notes: str) -> RenderableType:
    """For `cards` and `routes`."""
    players = f"{counted(result.learners, 'player')} that learned the game apart"
    return heading(
        f"{result.game}: {title}, seed {result.seed}",
        f"{counted(result.games, 'game')} by {players}, in {result.seconds:.0f} s on the {result.engine} engine.",
        *notes,
        "Interrupted: this is what was whole." if result.interrupted else "",
    )


def timing(seconds: Seconds, engine: str = "") -> str:
    where = f" on the {engine} engine" if engine else ""
    compiling = f", after {seconds.compile:.2f} s to compile" if seconds.compile >= 0.05 else ""
    return f"{seconds.run:.2f} s{where}{compiling}"


def prior_note(prior: Prior) -> str:
    return "" if prior.is_vague else f"Win shares include the prior Beta({prior.a:g}, {prior.b:g})."


def players(agents: Sequence[str]) -> str:
    return agents[0] if len(set(agents)) == 1 else f"{listed(agents)} in seat order"
