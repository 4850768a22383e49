"""Any game as a Gymnasium vector environment, which steps many games in one call."""

from typing import Any, Unpack

from kibitz.adapters.extras import needing

with needing("gymnasium", "gymnasium"):
    import numpy as np
    from gymnasium import spaces, vector
    from gymnasium.vector.utils import batch_space
    from numpy.typing import NDArray

from kibitz.adapters.features import LARGEST, Array
from kibitz.adapters.many_games import games_of
from kibitz.adapters.numbered_game import FEATURES, Arguments, Legend, Numbered
from kibitz.analysis.plan import Number, read_count, read_seed
from kibitz.rules.errors import UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.phrases import brief

MOST_GAMES = 1 << 16

Flags = NDArray[np.bool_]


def env(game: GameSource, num_envs: Number = 256, **arguments: Unpack[Arguments]) -> "Environment":
    """Each observation is of the seat to move. `reset(seed=n)` begins the games of `kibitz.start` from seed `n` on."""
    if arguments.setdefault("observation", FEATURES) != FEATURES:
        raise UsageError(f'a vector environment has only observation="features", not {brief(arguments["observation"])}')
    return Environment(Numbered(game, False, **arguments), read_count("num_envs", num_envs, 1, MOST_GAMES))


class Environment(Legend, vector.VectorEnv):
    """A game that has ended begins again at the next step, whatever its action is."""

    def __init__(self, game: Numbered, num_envs: int) -> None:
        self._game, self.num_envs, self._games = game, num_envs, games_of(game, num_envs)
        self.metadata = {"autoreset_mode": vector.AutoresetMode.NEXT_STEP} if hasattr(vector, "AutoresetMode") else {}
        self.single_observation_space = spaces.Box(-LARGEST, LARGEST, (len(game.features),), np.float32)
        self.single_action_space = spaces.Discrete(len(game.choices.actions))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._numbers, self._all = np.arange(num_envs), np.ones(num_envs, bool)
        self._seeds: NDArray[np.uint64] | None = None

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        if seed is not None or self._seeds is None:
            self._seeds = self._numbers.astype(np.uint64) + np.uint64(read_seed(seed))
        else:
            self._seeds += np.uint64(self.num_envs)
        self._has_ended = np.zeros(self.num_envs, bool)
        self._games.step(np.zeros(self.num_envs, np.int64), self._all, self._seeds)
        return self._games.rows, self._info(np.zeros((self.num_envs, self._game.seating.players), np.float32))

    def step(self, actions: Any) -> tuple[Array, Array, Flags, Flags, dict[str, Any]]:
        """The rewards are those of the seats that have just acted. `info["rewards"]` has every seat's."""
        if self._seeds is None:
            raise UsageError("call reset() first")
        games, begins = self._games, self._has_ended
        taken, seats = self._checked(actions), games.seats
        self._seeds[begins] += np.uint64(self.num_envs)
        games.step(taken, begins, self._seeds)
        # A game that ends before any choice is still an episode, with one step.
        self._has_ended = games.is_over & ~begins
        rewards = np.zeros((self.num_envs, self._game.seating.players), np.float32)
        truncations = self._has_ended & games.is_cut_short
        terminations = self._has_ended & ~truncations
        for number in terminations.nonzero()[0].tolist():
            rewards[number] = games.rewards(number)
        return games.rows, rewards[self._numbers, seats], terminations, truncations, self._info(rewards)

    def action_masks(self) -> Flags:
        """Where learners that take masks look for them."""
        if self._seeds is None:
            raise UsageError("call reset() first")
        return self._games.masks.astype(bool)

    def _checked(self, actions: Any) -> NDArray[np.int64]:
        taken, count = np.asarray(actions), len(self._game.choices.actions)
        if taken.shape != (self.num_envs,) or taken.dtype.kind not in "iu":
            raise UsageError(f"step takes a whole number for each of the {self.num_envs} games, not {brief(actions)}")
        taken = np.where(self._games.is_over, 0, taken.astype(np.int64, copy=False))
        is_legal = (taken >= 0) & (taken < count) & self._games.legal[self._numbers, taken % count].view(bool)
        if not is_legal.all():
            number = int(is_legal.argmin())
            raise UsageError(
                f"action {taken[number]} is not legal in game {number}, and no game has moved\n"
                'The legal ones are in info["action_mask"].'
            )
        return taken

    def _info(self, rewards: Array) -> dict[str, Any]:
        games, every = self._games, self._all
        info = {"action_mask": games.masks, "seat": games.seats.copy(), "rewards": rewards}
        return info | {f"_{key}": every for key in info}
