"""A solo game as a Gymnasium environment."""

import warnings
from typing import Any, Unpack

from kibitz.adapters.extras import needing

with needing("gymnasium", "gymnasium"):
    import gymnasium
    import numpy as np
    from gymnasium.envs.registration import EnvSpec
    from numpy.typing import NDArray

from kibitz.adapters.episodes import RENDER_MODES, Episodes
from kibitz.adapters.features import Array
from kibitz.adapters.numbered_game import Arguments
from kibitz.rules.errors import KibitzError, KibitzWarning, UsageError
from kibitz.rules.loading.game_lookup import GameSource

_ID, _ENTRY = "kibitz/Solo-v0", "kibitz.adapters.gymnasium:env"
_MOST_ILLEGAL_IN_A_ROW = 1000


def env(game: GameSource, *, render_mode: str | None = None, **arguments: Unpack[Arguments]) -> "Environment":
    """`reset(seed=n)` begins the game of `kibitz.start(game, n)`. The mask is `info["action_mask"]`."""
    made = Environment(game, render_mode, arguments)
    made.spec = EnvSpec(_ID, _ENTRY, kwargs={"game": game, "render_mode": render_mode, **arguments})
    return made


class Environment(Episodes, gymnasium.Env[Array, Any]):
    metadata = {"render_modes": RENDER_MODES, "render_fps": 1}  # noqa: RUF012

    def __init__(self, game: GameSource, render_mode: str | None, arguments: Arguments) -> None:
        super().__init__(game, render_mode, arguments)
        if (players := self._game.seating.players) > 1:
            raise KibitzError(
                f"Gymnasium takes a solo game, and {self._game.name} has {players} seats\n"
                "Use kibitz.adapters.pettingzoo, or set the number of players to 1."
            )
        self.action_space, self.observation_space = gymnasium.spaces.Discrete(len(self.actions)), self._box()
        self._illegal = 0
        self._has_warned = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Array, dict[str, Any]]:
        gymnasium.Env.reset(self, seed=seed)
        self._begin(seed, self.np_random)
        self._illegal = 0
        return self._play.array(0), {"action_mask": self._mask(0)}

    def step(self, action: Any) -> tuple[Array, float, bool, bool, dict[str, Any]]:
        """Gymnasium has no masks of its own, so an illegal action is no error. It changes nothing."""
        if self._is_over:
            raise UsageError("the game is over\nFor another, call reset().")
        if self._mask(0)[self._game.choices.checked(action)]:
            self._take(action)
            self._illegal = 0
        else:
            self._note_illegal()
        play, is_over = self._play, self._is_over
        is_truncated = (is_over and play.is_cut_short) or self._illegal >= _MOST_ILLEGAL_IN_A_ROW
        info = {"action_mask": self._mask(0), "illegal": self._illegal > 0, **self._info()}
        return play.array(0), play.rewards()[0] if is_over else 0.0, is_over and not is_truncated, is_truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """Where learners that take masks look for them."""
        return self._mask(0).astype(bool)

    def _note_illegal(self) -> None:
        self._illegal += 1
        if not self._has_warned:
            self._has_warned = True
            message = 'an illegal action was ignored. The legal ones are in info["action_mask"].'
            warnings.warn(message, KibitzWarning, stacklevel=3)


if _ID not in gymnasium.registry:
    gymnasium.register(_ID, _ENTRY)
