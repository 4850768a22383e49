"""The learned players' names and parameters."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from kibitz.players.agent import Lesson, Search
from kibitz.players.search.agents import Aim, checked_budget, made_with
from kibitz.players.search.arena import GUIDED
from kibitz.rules.errors import KibitzError

EXPERT, CASUAL, NOVICE = "expert", "casual", "novice"
LEAST_EFFORT, MOST_EFFORT = 0.001, 1000
# How far each gets on the expert's way.
STOPS = {EXPERT: 1.0, CASUAL: 0.1, NOVICE: 0.015}


def _learner(
    *, effort: float = 1.0, seed: int = 0, for_: Aim = "win", file: str = "", search: int = 0
) -> tuple[Lesson, Search | None]:
    if file and (effort, seed, for_) != (1.0, 0, "win"):
        raise KibitzError("a saved player has done its learning, and takes no effort, seed or for")
    if not 0 <= seed < 2**64:
        raise KibitzError(f"seed must be from 0 to 2**64 - 1, not {seed}")
    lesson = Lesson(checked_effort(effort), seed, for_ == "score", file=file or None)
    return lesson, Search(GUIDED, checked_budget("search", search), infers=True) if search else None


LEARNERS: dict[str, Callable[..., Any]] = dict.fromkeys(STOPS, _learner)


def read_lesson(name: str, settings: dict[str, Any]) -> tuple[Lesson, Search | None]:
    lesson, search = made_with(_learner, name, settings)
    return replace(lesson, stop=STOPS[name]), search


def checked_effort(effort: float) -> float:
    if not LEAST_EFFORT <= effort <= MOST_EFFORT:
        raise KibitzError(f"effort must be from {LEAST_EFFORT} to {MOST_EFFORT:,}, not {effort:g}")
    return float(effort)
