"""A game whose cards are all distinct, so that each can be found wherever it lies."""

from collections.abc import Iterable, Sequence
from typing import Any

from kibitz.cards.limits import MOST_CARDS, MOST_PILES_IN_A_ROW, MOST_SEATS
from kibitz.rules.dialect import shared
from kibitz.rules.errors import RulesError
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.seats import EVERYONE, Viewers

_NONE = -1


class Turns:
    """Whose turn it is, among seats or teams. A stage has turns of its own, and leaves the outer ones as they were."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.current = 0
        self._queued = _NONE
        self._fresh = False
        self._outer: list[tuple[int, int]] = []

    @property
    def next(self) -> int:
        """Whoever is queued, or else the one after the current one."""
        if self._queued != _NONE:
            return self._queued
        return self.current + 1 if self.current + 1 < self.count else 0

    @property
    def previous(self) -> int:
        return (self.current or self.count) - 1

    def numbered(self, number: int) -> int:
        """The number, if a seat or team has it."""
        if not 0 <= number < self.count:
            raise RulesError(f"nobody has the number {number}: they run from 0 to {self.count - 1}")
        return number

    def queue(self, number: int) -> None:
        self._queued = number

    @shared
    def begin_stage(self) -> None:
        self._outer.append((self.current, self._queued))
        self._queued = _NONE
        self._fresh = True

    @shared
    def goes_on(self, until: bool) -> bool:
        """End the stage if `until` holds. Otherwise start a turn: the current one's at first, and then the next's."""
        fresh, self._fresh = self._fresh, False
        if until:
            self.current, self._queued = self._outer.pop()
            return False
        if not fresh:
            self.current, self._queued = self.next, _NONE
        return True


class CardGame(Game):
    """Cards are named tuples with a field `number`, which `add_cards` fills in with their index in `self.cards`."""

    def __init__(self, players: int, teams: Sequence[Sequence[int]] = ()) -> None:
        super().__init__(players)
        if players > MOST_SEATS:
            raise RulesError(f"a card game has up to {MOST_SEATS} players, not {players}")
        self.members = [list(team) for team in teams] or [[seat] for seat in range(players)]
        placed = sorted(seat for team in self.members for seat in team)
        if placed[-1] >= players:
            raise RulesError(f"the teams need {placed[-1] + 1} players, and the game has {players}")
        if placed == list(range(players)) and len(self.members) < players:
            self.teams = [list(team) for team in self.members]
        self._teams_by_seat = [_NONE] * players
        for number, team in enumerate(self.members):
            for seat in team:
                self._teams_by_seat[seat] = number
        self.turn = Turns(players)
        self.team_turn = Turns(len(self.members))
        self.cards: list[Any] = []
        self.piles: list[Pile[Any]] = []
        self._owners: list[int] = []
        self._piles_by_owner: list[list[int]] = [[] for _ in range(players)]

    def pile(self, seen_by: Viewers = EVERYONE, owner: int = _NONE) -> Pile[Any]:
        """A new, empty pile, which is the table's unless a seat owns it."""
        pile: Pile[Any] = Pile(seen_by=seen_by)
        if owner != _NONE:
            self._piles_by_owner[owner].append(len(self.piles))
        self.piles.append(pile)
        self._owners.append(owner)
        return pile

    def add_cards(self, pile: Pile[Any], cards: Sequence[Any], copies: int = 1) -> None:
        """Number the cards and put them on a pile. For `__init__`."""
        count = len(cards) * max(copies, 0)
        if len(self.cards) + count > MOST_CARDS:
            raise RulesError(f"a game has up to {MOST_CARDS:,} cards, and these make {len(self.cards) + count:,}")
        made = [cards[index % len(cards)]._replace(number=len(self.cards) + index) for index in range(count)]
        self.cards += made
        Pile(made).move_all(pile)

    def bring_in(self, spares: Pile[Any], count: int, to: Pile[Any]) -> None:
        """Move the bottom cards of a pile of spares into play, in their order."""
        if len(spares) < count:
            raise RulesError("this deck has been created too often: its spare copies have run out")
        for card in spares[:count]:
            spares.move(card, to)

    def team_of(self, seat: int) -> int:
        if self._teams_by_seat[seat] == _NONE:
            raise RulesError(f"player {seat} is in no team")
        return self._teams_by_seat[seat]

    @shared
    def pile_of(self, card: Any) -> Pile[Any]:
        return self.piles[self._find(card)]

    @shared
    def owner(self, card: Any) -> int:
        owner = self._owners[self._find(card)]
        if owner == _NONE:
            raise RulesError("this card has no owner: it lies in one of the game's own places")
        return owner

    @shared
    def move(self, card: Any, to: Pile[Any], *, bottom: bool = False) -> None:
        """Move a card from wherever it lies."""
        self.pile_of(card).move(card, to, bottom=bottom)

    @shared
    def insert(self, card: Any, to: Pile[Any], index: int) -> None:
        """Move a card so that it has this index."""
        self.move(card, to)
        if not 0 <= index < len(to):
            raise RulesError(f"a card cannot go in at position {index} of {len(to) - 1} cards")
        for above in to[index:-1]:
            to.move(above, to)

    @shared
    def displace(self, card: Any, other: Any) -> None:
        """Move a card to the index that another has now."""
        pile = self.pile_of(other)
        self.insert(card, pile, pile.index(other))

    @shared
    def swap(self, card: Any, other: Any) -> None:
        here, there = self.pile_of(card), self.pile_of(other)
        mine, theirs = here.index(card), there.index(other)
        self.insert(card, there, theirs)
        self.insert(other, here, mine)

    @shared
    def _find(self, card: Any) -> int:
        # Cards keep no note of their pile, which would go stale when a search player deals hidden cards afresh.
        # Most often it is one of the player's own.
        for index in self._piles_by_owner[self.turn.current]:
            if card in self.piles[index]:
                return index
        for index, pile in enumerate(self.piles):
            if card in pile:
                return index
        raise RulesError("this card is in none of the game's piles")


class Row:
    """Piles numbered from 0, each of which is there as soon as it is asked for."""

    def __init__(self, game: CardGame, seen_by: Viewers = EVERYONE, owner: int = _NONE) -> None:
        self._game, self._seen_by, self._owner = game, seen_by, owner
        self._piles: list[Pile[Any]] = []

    @shared
    def __getitem__(self, number: int) -> Pile[Any]:
        if not 0 <= number < MOST_PILES_IN_A_ROW:
            raise RulesError(f"places are numbered from 0 to {MOST_PILES_IN_A_ROW - 1}, and not {number}")
        while len(self._piles) <= number:
            self._piles.append(self._game.pile(self._seen_by, self._owner))
        return self._piles[number]

    def in_use(self) -> Iterable[Pile[Any]]:
        """The piles that hold cards, by rising number."""
        return [pile for pile in self._piles if pile]
