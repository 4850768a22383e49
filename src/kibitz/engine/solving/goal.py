"""What the solved seats play for. That depends on how the game can end."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from kibitz.engine.core.tallies import belongs_to
from kibitz.engine.solving.edges import Array
from kibitz.engine.solving.endings import SCORE, SHARE, Endings, Figure
from kibitz.players.agent import FEWEST, FOR_SCORE, Agent, Objective
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.phrases import listed, nearest
from kibitz.rules.referee import NEW_TEAMS
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.places import located, place_of_field

DECISIONS = "decisions"


@dataclass(frozen=True, slots=True)
class Goal:
    """A weighted sum of figures, or a tally. Each seat wants that high (1) or low (-1), or is not solved (0)."""

    measure: str  # "win", "score" or "tally"
    signs: tuple[int, ...]
    weights: tuple[tuple[Figure, float], ...] = ()
    is_lead: bool = False  # whether it is what one side has more than the other
    tally: str = ""
    tally_weight: int = 0

    @property
    def reward_weight(self) -> float:
        """A reward is added to every seat's score."""
        return 0.0 if self.is_lead else sum(weight for figure, weight in self.weights if figure.kind == SCORE)

    def payoffs(self, endings: Endings) -> Array:
        return sum((weight * endings.of(figure) for figure, weight in self.weights), np.zeros(len(endings.winners)))

    def counted(self, labels: Iterable[str]) -> list[str]:
        """The labels that make up its tally."""
        return sorted(label for label in labels if self.tally and belongs_to(label, self.tally))

    def check_tally(self, labels: Sequence[str]) -> None:
        if self.tally not in ("", DECISIONS) and not self.counted(labels):
            raise no_such_tally(self.tally, labels)


def no_such_tally(tally: str, labels: Sequence[str]) -> KibitzError:
    known = list(dict.fromkeys([*labels, DECISIONS]))
    cause = f"no game has a tally named {tally!r}"
    return KibitzError(located(None, cause, nearest(str(tally), known), f"There are: {listed(known)}."))


class Contest:
    """A game, and who sits in each of its seats."""

    def __init__(self, game: Game, agents: Sequence[Agent], *, has_secrets: bool = False) -> None:
        self.seating, self._rules, self._has_secrets = seating_of(game), type(game), has_secrets
        self._aims = tuple(agent.aim for agent in agents)
        self.sides = [tuple(side) for side in self.seating.sides if any(agents[seat].aim for seat in side)]
        wishes = {(agent.objective.measure, agent.objective.tally) for agent in agents if agent.aim}
        if len(wishes) > 1:
            names = dict.fromkeys(agent.name for agent in agents if agent.aim)
            raise KibitzError(
                f"{listed(names)} cannot be solved at one table, since they play for different things\n"
                "Solve one of them against fixed opponents."
            )
        self._objective = Objective(*wishes.pop()) if wishes else Objective()

    def check(self, endings: Endings) -> None:
        """Some of the endings are enough to show these faults."""
        if self.sides and (endings.terms & NEW_TEAMS).any():
            raise self._settled_in_play("teams", "optimal play cannot be solved where the teams change in play")
        are_rivals = (endings.winners >= 0).any() and not endings.are_shared
        if len(self.sides) > 1 and len(self.seating.sides) > 2 and are_rivals and not self._objective.tally:
            raise _no_optimum()

    def goal(self, endings: Endings, has_rewards: bool) -> Goal:
        self.check(endings)
        aims, sides, wish = self._aims, self.sides, self._objective
        if wish.tally or not sides:
            return Goal("tally", aims, tally=wish.tally, tally_weight=-1 if wish.measure == FEWEST else 1)
        ours = Figure(SHARE, sides[0])
        varies = has_rewards or len(np.unique(endings.scores)) > 1
        has_one_score = len(self.seating.sides) == 1 or (endings.are_shared and varies)
        if has_one_score and not endings.is_cooperative and len(set(endings.of(ours).tolist())) == 1:
            return Goal("score", aims, self._mean_score(endings, range(self.seating.players), 1))
        if endings.is_cooperative:
            return Goal("win", aims, ((ours, 1.0),))
        is_for_stakes = self._has_secrets and endings.scores.any() and not endings.scores.sum(axis=1).any()
        is_for_score = wish.measure == FOR_SCORE or (is_for_stakes and not wish.measure)
        if len(sides) == 1:
            weights = self._mean_score(endings, sides[0], 1) if is_for_score else ((ours, 1.0),)
            return Goal("score" if is_for_score else "win", aims, weights)
        if len(self.seating.sides) > 2 or (endings.winners < 0).any():
            raise _no_optimum()
        signs = tuple(aim if seat in sides[0] else -aim for seat, aim in enumerate(aims))
        if is_for_score:
            weights = self._mean_score(endings, sides[0], 1) + self._mean_score(endings, sides[1], -1)
            return Goal("score", signs, weights, is_lead=True)
        return Goal("win", signs, ((ours, 1.0), (Figure(SHARE, sides[1]), -1.0)), is_lead=True)

    def _mean_score(self, endings: Endings, seats: Sequence[int], sign: int) -> tuple[tuple[Figure, float], ...]:
        if len(endings.directions) > 1:
            cause = "optimal play has no best score to aim for, since lowest_wins differs from game to game"
            raise self._settled_in_play("lowest_wins", cause)
        weight = (-sign if endings.judged(self.seating).lowest_wins else sign) / len(seats)
        return tuple((Figure(SCORE, (seat,)), weight) for seat in seats)

    def _settled_in_play(self, field: str, cause: str) -> KibitzError:
        hint = (
            f"If it is the same in every game, set {field} in __init__. If not, solve with -a random, or try -a mcts."
        )
        return KibitzError(located(place_of_field(self._rules, field), cause, hint))


def _no_optimum() -> KibitzError:
    return KibitzError(
        "optimal play cannot be solved for several sides at once, except for two that play against each other\n"
        "With more, what is best for one depends on whom the others favour.\n"
        "Solve one seat against fixed opponents (-a optimal -a random), or fixed strategies only (-a random)."
    )
