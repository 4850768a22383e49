"""Seed Fair: swap packets of seed with your neighbours, and plant them in beds and rows.

The deck has one packet of each of five crops for each week from 1 to 9, twice over. Each seat holds seven in secret,
and four lie face up on the stall. On your turn:

1. Take a packet from the stall, which is then refilled, or the top one of the deck.
2. You may offer a packet, face up, and name a crop that you want for it. In turn order, each other seat may give you
   a packet of that crop in exchange. The first to do so closes the deal, and earns 1 point.
3. Plant as many groups as you like. A bed is three to five packets of one week, all of different crops, and scores
   4, 8 or 14. A row is three to five packets of one crop in consecutive weeks, and scores 5, 9 or 15.
4. Throw packets on the compost until you hold no more than eight. If you hold fewer than four, draw up to four.

The fair ends after twelve rounds, or as soon as a turn leaves the deck empty. Every two packets left in your hand
cost 1 point. The highest score wins, and the most groups planted breaks ties.
"""

from collections import Counter, defaultdict
from enum import IntEnum
from itertools import combinations
from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally


class Crop(IntEnum):
    BEET = 1
    KALE = 2
    LEEK = 3
    PEA = 4
    SQUASH = 5


class Packet(NamedTuple):
    crop: Crop
    week: int


PACKETS = [Packet(crop, week) for crop in Crop for week in range(1, 10)]
POINTS = {"bed": {3: 4, 4: 8, 5: 14}, "row": {3: 5, 4: 9, 5: 15}}
HAND_LIMIT = 8


def groups(cards):
    """Every bed and row that can be made from these cards."""
    held = set(cards)
    by_week = defaultdict(list)
    found = []
    for card in sorted(held):
        by_week[card.week].append(card)
        row = [card]
        while len(row) < 5 and (following := Packet(card.crop, row[-1].week + 1)) in held:
            row.append(following)
            if len(row) >= 3:
                found.append(tuple(row))
    for packets in by_week.values():
        for size in range(3, len(packets) + 1):
            found.extend(combinations(packets, size))
    return found


def kind(group):
    return "bed" if group[0].week == group[1].week else "row"


def points(group):
    return POINTS[kind(group)][len(group)]


class SeedFair(Game):
    def __init__(self, players=3, rounds=12):
        super().__init__(players)
        self.rounds = rounds
        self.deck = Pile(PACKETS * 2, seen_by=NOBODY)
        self.stall = Pile(ordered=False)
        self.compost = Pile(ordered=False)
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(players)]
        self.gardens = [Pile(ordered=False) for _ in range(players)]
        self.scores = [0] * players
        self.planted = [0] * players

    def top_up(self, pile, size):
        while self.deck and len(pile) < size:
            self.deck.draw(pile)

    def trade(self, seat):
        hand = self.hands[seat]
        offer = choose(seat, [None, *sorted(set(hand))], ask="offer")
        if offer is None:
            return
        hand.show(card=offer)
        crop = choose(seat, list(Crop), ask="want", about=offer)
        for step in range(1, self.players):
            other = (seat + step) % self.players
            fitting = sorted({card for card in self.hands[other] if card.crop == crop})
            reply = choose(other, [None, *fitting], ask="reply", about=offer)
            if reply is not None:
                hand.move(offer, self.hands[other])
                self.hands[other].move(reply, hand)
                self.scores[other] += 1
                tally("trades")
                return

    def turn(self, seat):
        hand = self.hands[seat]
        taken = choose(seat, ["deck", *self.stall], ask="take")
        if taken == "deck":
            self.deck.draw(hand)
        else:
            self.stall.move(taken, hand)
            self.top_up(self.stall, 4)
        self.trade(seat)
        while group := choose(seat, [None, *groups(hand)], ask="plant"):
            for card in group:
                hand.move(card, self.gardens[seat])
            self.scores[seat] += points(group)
            self.planted[seat] += 1
            tally("planted", at=kind(group))
        while len(hand) > HAND_LIMIT:
            hand.move(choose(seat, hand, ask="compost"), self.compost)
        self.top_up(hand, 4)

    def play(self):
        self.deck.shuffle()
        for hand in self.hands:
            self.deck.deal(hand, 7)
        self.deck.deal(self.stall, 4)
        for turn in range(self.rounds * self.players):
            self.turn(turn % self.players)
            if not self.deck:
                break
        final = [score - len(hand) // 2 for score, hand in zip(self.scores, self.hands, strict=True)]
        return Result(final, tiebreak=self.planted)


def promise(cards):
    """What a hand is worth: its best groups, taken greedily, and a little for each pair that could become one."""
    cards = list(cards)
    total = 0.0
    while best := max(groups(cards), key=points, default=None):
        total += points(best)
        for card in best:
            cards.remove(card)
    for a, b in combinations(sorted(set(cards)), 2):
        if a.week == b.week:
            total += 0.8
        elif a.crop == b.crop:
            total += {1: 1.0, 2: 0.5}.get(b.week - a.week, 0.0)
    return total


def without(cards, card):
    rest = list(cards)
    rest.remove(card)
    return rest


@strategy
def gardener(game, seat, options, *, ask, about):
    """Weigh each option by the hand that it leaves, averaging over unseen packets where the result is unknown."""
    hand = list(game.hands[seat])

    def prospect(cards, crop=None):
        seen = Counter(card for pile in [hand, game.stall, game.compost, *game.gardens] for card in pile)
        unseen = {card: 2 - seen[card] for card in PACKETS if seen[card] < 2 and crop in (None, card.crop)}
        return sum(n * promise([*cards, card]) for card, n in unseen.items()) / max(1, sum(unseen.values()))

    match ask:
        case "take":
            return max(options, key=lambda card: prospect(hand) if card == "deck" else promise([*hand, card]))
        case "offer":
            spare = max(options[1:], key=lambda card: promise(without(hand, card)))
            return spare if promise(hand) - promise(without(hand, spare)) < 0.6 else None
        case "want":
            return max(options, key=lambda crop: prospect(without(hand, about), crop))
        case "reply":
            return max(options, key=lambda c: promise(hand) if c is None else promise([*without(hand, c), about]) + 1)
        case "plant":
            return max(options, key=lambda group: points(group) if group else 0)
        case _:
            return max(options, key=lambda card: promise(without(hand, card)))
