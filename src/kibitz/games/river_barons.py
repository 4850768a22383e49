"""River Barons: build a deck that buys the best land on the river. Ten trades are for hire.

The cards are in decks/river_barons.csv. To try others, edit a copy of it, and pass `--set deck=FILE`.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Literal

from kibitz import NOBODY, Game, Pile, Result, RulesError, choose, choose_some, read_cards, strategy, tally


@dataclass(frozen=True)
class Card:
    name: str
    kind: Literal["money", "land", "trade", "bog"]
    cost: int
    coins: int = 0
    points: int = 0
    cards: int = 0
    actions: int = 0
    buys: int = 0
    effect: Literal["sift", "ward", "build", "plunder", "barter", "echo", "curse"] | None = None

    def __str__(self) -> str:
        return self.name


def sift(game: "RiverBarons", me: "Baron") -> None:
    unwanted = choose_some(me.seat, list(me.hand), ask="sift")
    for card in unwanted:
        me.hand.move(card, me.discard)
    me.draw(len(unwanted))


def build(game: "RiverBarons", me: "Baron") -> None:
    game.gain(me, game.on_sale(4), me.discard)


def plunder(game: "RiverBarons", me: "Baron") -> None:
    for victim in game.victims(me):
        excess = len(victim.hand) - 3
        if excess > 0:
            for card in choose_some(victim.seat, list(victim.hand), at_least=excess, at_most=excess, ask="surrender"):
                victim.hand.move(card, victim.discard)


def barter(game: "RiverBarons", me: "Baron") -> None:
    if me.hand:
        card = choose(me.seat, set(me.hand), ask="scrap")
        me.hand.move(card, game.scrap)
        game.gain(me, game.on_sale(card.cost + 2), me.discard)


def echo(game: "RiverBarons", me: "Baron") -> None:
    if (card := me.lay_action()) is not None:
        tally("echoed", at=card.name)
        for _ in range(2):
            game.resolve(card, me)


def curse(game: "RiverBarons", me: "Baron") -> None:
    bogs = game.supply[game.named["Bog"]]
    for victim in game.victims(me):
        if bogs:
            bogs.draw(victim.discard)
            tally("bogs dealt", seat=victim.seat)


# A ward does its work from the hand, when another baron attacks.
EFFECTS = {effect.__name__: effect for effect in (sift, build, plunder, barter, echo, curse)}


class Baron:
    def __init__(self, seat: int, cards: list[Card]) -> None:
        self.seat = seat
        self.deck = Pile(cards, seen_by=NOBODY)
        self.hand = Pile(seen_by=seat, ordered=False)
        self.table = Pile()
        self.discard = Pile()
        self.actions = self.buys = self.coins = self.turns = 0

    @property
    def cards(self) -> list[Card]:
        return [*self.deck, *self.hand, *self.table, *self.discard]

    def draw(self, wanted: int) -> None:
        self.deck.deal(self.hand, min(wanted, len(self.deck) + len(self.discard)), refill=self.discard)

    def lay_action(self) -> Card | None:
        playable = sorted({card for card in self.hand if card.kind == "trade"}, key=str)
        card = choose(self.seat, [*playable, None], ask="action") if playable else None
        if card is not None:
            self.hand.move(card, self.table)
            tally("played", at=card.name)
        return card


class RiverBarons(Game):
    def __init__(self, players: int = 2, max_rounds: int = 100, deck: str = "decks/river_barons.csv") -> None:
        super().__init__(players)
        self.max_rounds = max_rounds
        stock = Counter(read_cards(deck, count="Qty", into=Card))
        self.named = {card.name: card for card in stock}
        if missing := [name for name in ("Penny", "Croft", "Barony", "Bog") if name not in self.named]:
            raise RulesError(f"{deck} has no {missing[0]}, which the rules need")
        stock[self.named["Penny"]] -= 7 * players
        stock[self.named["Bog"]] *= players - 1
        for card in stock:
            if card.kind == "land" and players == 2:
                stock[card] -= stock[card] // 3
        self.supply = {card: Pile([card] * copies) for card, copies in stock.items()}
        self.baronies = self.supply[self.named["Barony"]]
        self.scrap = Pile()
        self.barons = [Baron(seat, [self.named["Penny"]] * 7 + [self.named["Croft"]] * 3) for seat in range(players)]

    def play(self) -> Result:
        for baron in self.barons:
            baron.deck.shuffle()
            baron.draw(5)
        for turn in count():
            if ending := self.ending(turn):
                tally("ended by", at=ending)
                break
            self.take_turn(self.barons[turn % self.players])
        scores = [sum(card.points for card in baron.cards) for baron in self.barons]
        return Result(scores, tiebreak=[-baron.turns for baron in self.barons])

    def ending(self, turn: int) -> str | None:
        if not self.baronies:
            return "baronies"
        if sum(not pile for pile in self.supply.values()) >= 3:
            return "three piles"
        return "time" if turn >= self.max_rounds * self.players else None

    def take_turn(self, me: Baron) -> None:
        tally("turns")
        me.turns += 1
        me.actions, me.buys, me.coins = 1, 1, 0
        while me.actions and (card := me.lay_action()):
            me.actions -= 1
            self.resolve(card, me)
        for card in [card for card in me.hand if card.kind == "money"]:
            me.hand.move(card, me.table)
            me.coins += card.coins
        while me.buys and (card := choose(me.seat, [*self.on_sale(me.coins), None], ask="buy", about=me.coins)):
            self.supply[card].draw(me.discard)
            me.coins -= card.cost
            me.buys -= 1
            tally("bought", at=card.name)
        me.table.move_all(me.discard)
        me.hand.move_all(me.discard)
        me.draw(5)

    def resolve(self, card: Card, me: Baron) -> None:
        me.draw(card.cards)
        me.actions += card.actions
        me.buys += card.buys
        me.coins += card.coins
        if card.effect in EFFECTS:
            EFFECTS[card.effect](self, me)

    def on_sale(self, budget: int) -> list[Card]:
        return [card for card, pile in self.supply.items() if pile and card.cost <= budget]

    def gain(self, me: Baron, cards: list[Card], to: Pile[Card]) -> None:
        if cards:
            self.supply[choose(me.seat, cards, ask="gain")].draw(to)

    def victims(self, attacker: Baron) -> Iterator[Baron]:
        for step in range(1, self.players):
            other = self.barons[(attacker.seat + step) % self.players]
            can_ward = any(card.effect == "ward" for card in other.hand)
            if can_ward and choose(other.seat, [True, False], ask="ward off"):
                tally("attacks warded off")
            else:
                yield other


@strategy(ask="buy")
def banker(game: RiverBarons, seat: int, options: list[Card | None]) -> Card | None:
    """Buy money, and land as the baronies run out."""
    left = len(game.baronies)
    wishes = ["Barony", *["Manor"] * (left <= 4), "Ducat", *["Croft"] * (left <= 2), "Florin"]
    return next((card for name in wishes for card in options if card and card.name == name), None)


@strategy
def raider(
    game: RiverBarons, seat: int, options: list[Any], *, ask: str, about: Any, hags: int = 2
) -> Card | bool | None:
    """The banker, with a few hags."""
    hag, barony = game.named.get("Hag"), game.named["Barony"]
    match ask:
        case "buy" if hag and hag in options and barony not in options and game.barons[seat].cards.count(hag) < hags:
            return hag
        case "buy":
            return banker(game, seat, options)
        case "sift" | "surrender":
            return about.kind not in ("money", "trade")
        case _:
            return options[0]
