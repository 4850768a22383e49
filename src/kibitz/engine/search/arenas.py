"""Makes the search players' arena for a worker of either engine."""

from kibitz.engine.core.interface import Setup
from kibitz.players.search.arena import MC, MOST_SEATS, NO_SEARCH, SearchArena
from kibitz.players.search.search_log import SearchLog
from kibitz.players.search.tree import new_tree
from kibitz.rules.errors import KibitzError
from kibitz.rules.judged_ending import JudgedEnding
from kibitz.rules.records import allocate
from kibitz.rules.seat_layout import Seating


def new_arena(setup: Setup, players: int) -> SearchArena:
    arena = allocate(SearchArena, players)
    arena.ending, arena.is_watched = allocate(JudgedEnding, players), setup.is_watched
    if budgets := [agent.search.budget for agent in setup.agents if agent.search and agent.search.kind != MC]:
        arena.tree = new_tree(max(budgets), players)
    if setup.is_watched:
        arena.log = allocate(SearchLog)
    return arena


def seat_agents(arena: SearchArena, setup: Setup, seating: Seating, lineup: tuple[int, ...]) -> None:
    if seating.players > MOST_SEATS:
        raise KibitzError(f"search players take games of up to {MOST_SEATS} seats")
    for seat, agent in zip(arena.seats, lineup, strict=True):
        search = setup.agents[agent].search
        seat.kind = search.kind if search else NO_SEARCH
        if search:
            seat.budget, seat.exploration, seat.infers = search.budget, search.exploration, search.infers
            seat.for_score = search.for_score
