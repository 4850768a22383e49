"""An agent, as the engines see it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from kibitz.rules.game import Game
from kibitz.rules.source.places import Place

AT_RANDOM = -1
BEST, WORST = 1, -1
FOR_WIN, FOR_SCORE, FEWEST, MOST = "win", "score", "fewest", "most"

# (game, seat, options, ask, about) -> the index of an option, or AT_RANDOM to leave the question to random play.
# The native engine compiles it, so it is a plain function in the subset, with its settings in its closure.
Answer: TypeAlias = Callable[[Game, int, Sequence[Any], str | None, Any], int]


@dataclass(frozen=True, slots=True)
class Search:
    kind: int  # as in `players.search.arena`
    budget: int  # rollouts for each option, or iterations
    exploration: float = 0.0
    infers: bool = False  # whether it deals only what agrees with all that its seat has seen
    for_score: bool = False
    playout: str = "random"  # the agent that plays its rollouts. That is then the search player's own answer or lesson


@dataclass(frozen=True, slots=True)
class Lesson:
    """What a learned player is to have learned. With the rules, it settles every weight."""

    effort: float = 1.0
    seed: int = 0
    for_score: bool = False
    stop: float = 1.0  # the share of its training that it gets through
    file: str | None = None  # that holds it, in place of all that


@dataclass(frozen=True, slots=True)
class Objective:
    """What a solved player plays for."""

    measure: str = ""  # if it is not left to the kind of game
    tally: str = ""  # of FEWEST and MOST
    is_mixed: bool = False  # whether it plays an equilibrium, whoever its opponent is


@dataclass(frozen=True, slots=True)
class External:
    """A user's own callable, which is no strategy, and so may keep state and use any library."""

    may_compile: bool  # whether it is worth offering to the compiler, which refuses one that does either
    is_function: bool = False  # a plain one, which is checked as a strategy is, even if that means asking it again
    by_view: Callable[[Any, bool], int] | None = None  # (view, whether it is the seat's first) -> an option's index
    player: Any = field(default=None, compare=False)  # the callable itself


@dataclass(frozen=True, slots=True)
class Agent:
    name: str
    answer: Answer | None  # None plays at random
    memories: tuple[object, ...] = ()  # what `answer` may change; the engines reset it before each game
    place: Place | None = None  # where the user defined it, for messages
    aim: int = 0  # BEST or WORST if the solver chooses for it; an `answer` is then only held up against the solver's
    search: Search | None = None
    external: External | None = None
    lesson: Lesson | None = None
    objective: Objective = Objective()
