"""The solved players' parameters."""

from typing import Any

from kibitz.players.agent import FEWEST, MOST, Objective
from kibitz.players.search.agents import Aim, made_with
from kibitz.rules.errors import KibitzError

_BY_THE_GAME: Any = ""


def _optimal(*, for_: Aim = _BY_THE_GAME, fewest: str = "", most: str = "") -> Objective:
    if sum(map(bool, (for_, fewest, most))) > 1:
        raise KibitzError("optimal plays for one thing, so give only one of for, fewest and most")
    return Objective(FEWEST if fewest else MOST if most else for_, fewest or most)


def _equilibrium(*, for_: Aim = _BY_THE_GAME) -> Objective:
    return Objective(for_, is_mixed=True)


def read_objective(name: str, settings: dict[str, Any], *, is_mixed: bool) -> Objective:
    objective: Objective = made_with(_equilibrium if is_mixed else _optimal, name, settings)
    if blank := [each for each in (FEWEST, MOST) if settings.get(each) == ""]:
        raise KibitzError(f"{blank[0]} takes the name of a tally, as in optimal:{blank[0]}=turns")
    return objective
