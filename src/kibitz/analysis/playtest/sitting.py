"""One game with people in some of its seats, and all that it takes to play it again."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

from kibitz.analysis.plan import make_plan
from kibitz.analysis.runs.study import Study, open_study
from kibitz.engine.core.interface import Batch
from kibitz.engine.core.learning_progress import watching_learning
from kibitz.engine.observation.find_secrets import find_secrets
from kibitz.engine.trace.live_game import LiveGame, Pick
from kibitz.players.catalogue import RANDOM
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings


@dataclass(frozen=True, slots=True)
class Sitting:
    agents: Sequence[str | None]  # by seat. None is a person
    seed: int
    picks: Mapping[int, Pick] = field(default_factory=dict)


class _NotLearned(Exception):
    pass


@contextmanager
def open_table(game: GameSource, settings: Settings, sitting: Sitting) -> Iterator[Study]:
    with open_study(game, settings, (), make_plan(seed=sitting.seed), None) as study:
        yield study


def live_game(study: Study, sitting: Sitting) -> LiveGame:
    """A learned player that is not in the cache is trained first."""
    lineup = study.fill_seats(study.seat([agent or RANDOM for agent in sitting.agents]))
    people = [seat for seat, agent in enumerate(sitting.agents) if agent is None]
    game = LiveGame(study.setup, Batch(lineup, sitting.seed, 0, 1), people, find_secrets(study.game, warn=False))
    game.picks = dict(sitting.picks)
    return game


def has_learned(study: Study, agent: str) -> bool:
    """Whether the agent could play at once."""

    def refuse(share: float, words: str) -> None:
        raise _NotLearned

    try:
        with watching_learning(refuse):
            study.seat([agent])
    except _NotLearned:
        return False
    return True
