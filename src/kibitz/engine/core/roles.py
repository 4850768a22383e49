"""Who held which role, and how it went. A tally that gives each seat one key in every game names a role."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kibitz.rules.game import ALL_WIN
from kibitz.rules.referee import is_tie

MOST_ROLES, MOST_SEATS = 24, 16  # the pairs of more would slow every game
ITSELF, PARTNERS, RIVALS = range(3)


class Role(NamedTuple):
    tally: str
    key: str
    seat: int


class Meeting(NamedTuple):
    """Two seats of one game, or one seat with itself."""

    tally: str
    first: str
    second: str
    relation: int
    first_win: tuple[int, int]  # the share of its side, as a fraction
    second_win: tuple[int, int]


@functools.lru_cache(1 << 14)
def role_in(label: str) -> Role | None:
    found = re.fullmatch(r"([^\[]+)\[(.*)]\[seat (\d+)]", label, re.DOTALL)
    return Role(found[1], found[2], int(found[3])) if found else None


def meeting(
    roles: tuple[Role, Role],
    won: tuple[int, int],
    sharing: int,
    terms: int,
    players: int,
    teams: Sequence[Sequence[int]],
) -> Meeting:
    """`sharing` is the number of winners, or `ALL_WIN` or `ALL_LOSE`."""
    first, second = roles
    sides = [next((team for team in teams if each.seat in team), (each.seat,)) for each in roles]
    if sharing < 0:
        relation, wins = PARTNERS, [(int(sharing == ALL_WIN), 1)] * 2
    else:
        relation, is_split = PARTNERS if second.seat in sides[0] else RIVALS, is_tie(sharing, terms, players)
        shares = [(min(len(side), sharing), sharing) if is_split else (1, 1) for side in sides]
        wins = [share if has_won else (0, 1) for share, has_won in zip(shares, won, strict=True)]
    return Meeting(first.tally, first.key, second.key, ITSELF if first == second else relation, *wins)


def meetings_in(
    tallies: Mapping[str, float], winners: int, terms: int, players: int, teams: Sequence[Sequence[int]]
) -> Counter[Meeting]:
    """Of one game. The native kernel does the same."""
    held: dict[str, list[tuple[Role, float]]] = {}
    for label, total in tallies.items() if players <= MOST_SEATS else ():
        if total and (role := role_in(label)) and role.seat < players:
            held.setdefault(role.tally, []).append((role, total))
    sharing, found = winners if winners < 0 else winners.bit_count(), Counter[Meeting]()
    for entries in held.values():
        roles = sorted((role for role, total in entries if total == 1), key=lambda role: role.seat)
        if len({role.seat for role in roles}) == len(entries):
            for first, second in itertools.combinations_with_replacement(roles, 2):
                won = winners >> first.seat & 1, winners >> second.seat & 1
                found[meeting((first, second), won, sharing, terms, players, teams)] += 1
    return found
