"""What every engine offers to the analyses."""

from dataclasses import dataclass
from typing import Any, Protocol

from kibitz.engine.core.totals import Totals
from kibitz.players.agent import Agent
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game

DEFAULT_MAX_STEPS = 100_000


@dataclass(frozen=True, slots=True)
class Setup:
    """A game on the table, and everyone who may sit down at it."""

    game: Game
    agents: tuple[Agent, ...]
    max_steps: int = DEFAULT_MAX_STEPS  # rolls, picks, draws from shuffled piles and choices, outside strategies
    split_by: str | None = None  # the tally whose values sort the finished games into `Totals.groups`
    is_watched: bool = False  # whether `Totals.watched` gets each finished game's decisions
    impact: bool = False  # whether `Totals.impact` gets what each option did for those who took it
    opening: tuple[int, ...] = ()  # every game begins with these steps, the words of an `OpeningSteps`
    instruments: tuple[Any, ...] = ()  # each an `Instrument`, which adds to the native program
    secrecy: Any = None  # a `SearchSecrecy`, once that has been found for the search players
    learned: Any = None  # the `LearnedPlayers`, once they have learned

    @property
    def needs_search_arena(self) -> bool:
        return self.is_watched or self.learned is not None or any(agent.search for agent in self.agents)

    @property
    def is_serial(self) -> bool:
        """Whether games must be played one after another, in this process."""
        return any(agent.external is not None and not agent.external.may_compile for agent in self.agents)


@dataclass(frozen=True, slots=True)
class Batch:
    """Games `first` to `first + count - 1` of a run."""

    lineup: tuple[int, ...]  # for each seat, an index into the setup's agents
    seed: int  # 0 to 2**64 - 1
    first: int
    count: int


class GameFault(KibitzError):
    """The rules or a strategy failed in one game of a run."""

    def __init__(self, message: str, game: int = 0) -> None:
        super().__init__(message)
        self.game = game


class Worker(Protocol):
    """Plays for one thread."""

    def play(self, batch: Batch) -> Totals:
        """Play the batch in order. Raises `GameFault` at its first faulty game."""

    def interrupt(self) -> None:
        """From another thread: make `play` return soon, now and from now on, with the games that it has completed."""


class Engine(Protocol):
    name: str  # "native" or "python"
    parallel: bool  # whether several workers can play at once

    @property
    def compile_seconds(self) -> float: ...

    def worker(self) -> Worker: ...
