"""Which lines of my rules take the time?"""

from dataclasses import dataclass

from kibitz.analysis.plan import Plan
from kibitz.analysis.stats.estimates import Estimate, share
from kibitz.engine.checks.line_samples import ProfiledEngine
from kibitz.engine.core.interface import Setup
from kibitz.engine.select import natively, python_engine
from kibitz.rules.seat_layout import seating_of
from kibitz.rules.source.function_text import source_text
from kibitz.rules.source.places import Place, short_path


@dataclass(frozen=True, slots=True)
class LineTime:
    file: str
    line: int
    text: str
    share: Estimate  # of the time, with what the line asks of Python and kibitz, but not of the rules' own functions


@dataclass(frozen=True, slots=True)
class Profile:
    agent: str  # in every seat
    samples: int
    lines: list[LineTime]  # the slowest first. What they leave of the whole is kibitz's work between games


def profiles(setup: Setup, plan: Plan) -> list[Profile]:
    with natively("--profile"):
        engine = ProfiledEngine(setup, python_engine(setup))
    found = []
    for index, agent in enumerate(setup.agents):
        samples = engine.sample((index,) * seating_of(setup.game).players, plan.seed)
        lines = [
            LineTime(short_path(place.file), place.line, _text(place), share(count, samples.total(), plan.tail))
            for place, count in samples.most_common()
            if place is not None
        ]
        found.append(Profile(agent.name, samples.total(), lines))
    return found


def _text(place: Place) -> str:
    return "".join((source_text(place.file) or "").split("\n")[place.line - 1 : place.line]).strip()
