"""Has a search look at a person's choices, from what that person could know."""

from dataclasses import replace

from kibitz.analysis.playtest.sitting import Sitting
from kibitz.analysis.runs.study import Study
from kibitz.engine.core.interface import Batch
from kibitz.engine.observation.leaks.origins import locate_leaks
from kibitz.engine.trace.planner import Planner
from kibitz.players.catalogue import read_agent
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import listed


def scripted_seats(study: Study, sitting: Sitting) -> list[int]:
    """Those whose picks a planner must be given. The others make the same ones again by themselves."""
    return [seat for seat, agent in enumerate(sitting.agents) if not agent or read_agent(agent, study.rules).lesson]


def planner_for(
    study: Study, sitting: Sitting, seat: int, searcher: str, *, is_watched: bool = False, engine: str | None = None
) -> Planner:
    """The searcher has all the scripted seats. Raises `KibitzError` if it would see what the person does not."""
    scripted = scripted_seats(study, sitting)
    lineup = study.seat([searcher if n in scripted else str(agent) for n, agent in enumerate(sitting.agents)])
    if leaks := locate_leaks(study.game, study.setup.secrecy.open_stores):
        places = listed(f"{leak.name} at {leak.place}" for leak in leaks)
        raise KibitzError(f"The rules copy a secret into {places}, where a search would see it.")
    return Planner(replace(study.setup, is_watched=is_watched), Batch(tuple(lineup), sitting.seed, 0, 1), engine, seat)
