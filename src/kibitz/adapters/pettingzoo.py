"""Any game as a PettingZoo environment, in which the agents take turns (AEC)."""

from typing import Any, Unpack

from kibitz.adapters.extras import needing

with needing("pettingzoo", "pettingzoo", "gymnasium"):
    import numpy as np
    from gymnasium import spaces
    from pettingzoo import AECEnv

from kibitz.adapters.episodes import RENDER_MODES, Episodes
from kibitz.adapters.numbered_game import Arguments
from kibitz.rules.errors import UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.phrases import brief, listed


def env(game: GameSource, *, render_mode: str | None = None, **arguments: Unpack[Arguments]) -> "Environment":
    """Seat 0 is the agent "player_0". `reset(seed=n)` begins the game of `kibitz.start(game, n)`."""
    return Environment(game, render_mode, arguments)


class Environment(Episodes, AECEnv):  # type: ignore[misc]
    def __init__(self, game: GameSource, render_mode: str | None, arguments: Arguments) -> None:
        super().__init__(game, render_mode, arguments)
        self.metadata = {"name": f"kibitz_{self._game.name}", "render_modes": RENDER_MODES, "is_parallelizable": False}
        self.possible_agents = [f"player_{seat}" for seat in range(self._game.seating.players)]
        count = len(self.actions)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict({"observation": self._box(), "action_mask": spaces.Box(0, 1, (count,), np.int8)})
            for agent in self.possible_agents
        }
        self.agents: list[str] = []
        self._generator = np.random.default_rng()

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed, self._generator)
        if seed is not None:
            self._generator = np.random.default_rng(self._play.seed)
        self.agents = list(self.possible_agents)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._report()

    def observe(self, agent: str) -> dict[str, Any]:
        if agent not in self.possible_agents:
            raise UsageError(f"there is no agent {brief(agent)}, only {listed(self.possible_agents)}")
        seat = self.possible_agents.index(agent)
        return {"observation": self._play.array(seat), "action_mask": self._mask(seat)}

    def step(self, action: Any) -> None:
        if not self._is_over:
            self._take(action)
            self._report()
            self._accumulate_rewards()
        elif self.agents:
            self._was_dead_step(action)
        else:
            raise UsageError("the game is over\nFor another, call reset().")

    def close(self) -> None:
        """Nothing is held that the garbage collector does not free."""

    def _report(self) -> None:
        is_over, is_cut_short = self._is_over, self._play.is_cut_short
        paid = self._play.rewards() if is_over else [0.0] * len(self.agents)
        self.rewards = dict(zip(self.agents, paid, strict=True))
        self.terminations = dict.fromkeys(self.agents, is_over and not is_cut_short)
        self.truncations = dict.fromkeys(self.agents, is_over and is_cut_short)
        self.infos = {agent: self._info() for agent in self.agents}
        self.agent_selection = self.agents[self._seat]
