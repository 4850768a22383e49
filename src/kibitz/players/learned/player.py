"""A player that has learned a game, and what is known of its strength."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from kibitz.players.learned.inputs import Inputs, Table
from kibitz.players.learned.network import FIRST_INPUT, FIRST_TRAIT, GAIN
from kibitz.players.learned.rows import NARROW, WIDE
from kibitz.rules.buffer import zeroed


@dataclass(frozen=True, slots=True, eq=False)
class Model:
    """A network's tables, and what their rows stand for."""

    inputs: Inputs = field(default_factory=Inputs)
    traits: Inputs = field(default_factory=Inputs)
    wide: Table = field(default_factory=lambda: new_table(FIRST_INPUT, WIDE))
    narrow: Table = field(default_factory=lambda: new_table(FIRST_TRAIT, NARROW))

    def carried(self, inputs: Inputs, traits: Inputs, *, rescales: bool = True) -> "Model":
        """The same network, as near as may be, for other inputs."""
        wide = self.inputs.carried(self.wide[FIRST_INPUT:], inputs, rescales=rescales)
        narrow = self.traits.carried(self.narrow[FIRST_TRAIT:], traits, rescales=rescales)
        tables = np.vstack([self.wide[:FIRST_INPUT], wide]), np.vstack([self.narrow[:FIRST_TRAIT], narrow])
        return Model(inputs, traits, *map(aligned, tables))

    def copy(self) -> "Model":
        return replace(self, wide=aligned(self.wide), narrow=aligned(self.narrow))

    def as_saved(self) -> "Model":
        """With only the precision and the rows that a file keeps."""
        wide, narrow = (aligned(table.clip(-6e4, 6e4).astype(np.float16)) for table in (self.wide, self.narrow))
        narrow[GAIN] = 0
        return replace(self, wide=wide, narrow=narrow)


@dataclass(frozen=True, slots=True)
class Schooling:
    """How a player came to be."""

    game: str = ""
    players: int = 0
    rules: str = ""  # a digest of their text, parameters and cards
    decisions: int = 0  # that it has learned from
    progress: float = 0.0  # the share of its training that it has had
    for_score: bool = False  # whether it was asked to play for that
    teacher: str | None = None  # the strategy that it copied at first
    tallies: tuple[str, ...] = ()  # that it climbed
    is_rising: bool = False  # whether it was still getting stronger at the end
    beaten_by: tuple[str, ...] = ()  # the game's strategies, random play or its earlier selves, if they did better
    never_wins: bool = False  # in a game that has no opponents


@dataclass(frozen=True, slots=True, eq=False)
class Player:
    model: Model
    shapes: dict[str, Any]  # by which its features were named
    cut: float  # these four as in a `Network`
    patience: int
    score_offset: float
    score_scale: float
    schooling: Schooling


def new_table(rows: int, width: int) -> Table:
    """Zeroed. Its rows begin at lines of the processor's cache."""
    return np.frombuffer(zeroed(4 * rows * width, is_large=True), np.float32, rows * width).reshape(rows, width)


def aligned(table: Any) -> Table:
    copy = new_table(*table.shape)
    copy[:] = table
    return copy
