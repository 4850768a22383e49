"""Pearl Divers: five divers choose their reefs in secret, and anyone may come as a pirate.

There are four reefs. Each player has five diver cards, of breath 1 to 5, and one pirate card. The game
has three seasons of five days. All the cards come back at the start of a season.

Each morning, turn up one oyster card for each reef, and add that many pearls to it: one to four. Then
all the players secretly choose a reef and one of their unused cards, and show them together. Every
card shown is used up for the season, so one card in each season is never played.

At each reef, divers of equal breath get in each other's way and come up with nothing. Of the others,
the diver with the most breath takes the reef's pearls, and each of the rest takes one pearl from the
bank. Pearls that nobody takes stay on the reef.

A lone pirate at a reef robs its best diver. The pirate takes the reef's pearls instead, and also up to
two from that diver's boat. If there is no such diver, or if several pirates meet, each pirate there
drops up to two pearls from their own boat on the reef, after any diving.

At the end of a season, the pearls in your boat go to your chest, where they are safe. After the third
season the fullest chest wins. A tie goes to the biggest single haul, and is otherwise shared.
"""

from kibitz import NOBODY, Game, Pile, Result, choose_together, pick, strategy, tally

REEFS = 4
DAYS = 5
PIRATE = 0
CARDS = [PIRATE, 1, 2, 3, 4, 5]


class PearlDivers(Game):
    def __init__(self, players=5, seasons=3):
        super().__init__(players)
        self.seasons = seasons
        self.oysters = Pile([1] * 7 + [2] * 7 + [3] * 4 + [4] * 2, seen_by=NOBODY)
        self.shells = Pile()
        self.reefs = [0] * REEFS
        self.unused = [list(CARDS) for _ in range(players)]
        self.boats = [0] * players
        self.chests = [0] * players
        self.best_hauls = [0] * players

    def play(self):
        for _ in range(self.seasons):
            self.shells.move_all(self.oysters)
            self.oysters.shuffle()
            for _ in range(DAYS):
                self.play_day()
            for seat in range(self.players):
                self.chests[seat] += self.boats[seat]
                self.boats[seat] = 0
                self.unused[seat] = list(CARDS)
        return Result(self.chests, tiebreak=self.best_hauls)

    def play_day(self):
        for reef in range(REEFS):
            self.reefs[reef] += self.oysters.draw(self.shells)
        plans = choose_together(
            {seat: [(reef, card) for reef in range(REEFS) for card in cards] for seat, cards in enumerate(self.unused)},
            ask="dive",
        )
        for seat, (_, card) in plans.items():
            self.unused[seat].remove(card)
        for reef in range(REEFS):
            self.settle(reef, {seat: card for seat, (where, card) in plans.items() if where == reef})

    def settle(self, reef, cards):
        shown = list(cards.values())
        pirates = [seat for seat, card in cards.items() if card == PIRATE]
        divers = [seat for seat, card in cards.items() if card != PIRATE and shown.count(card) == 1]
        is_robbery = len(pirates) == 1 and len(divers) > 0
        if divers:
            best = max(divers, key=lambda seat: cards[seat])
            for seat in divers:
                if seat != best:
                    self.boats[seat] += 1
            haul = self.reefs[reef]
            self.reefs[reef] = 0
            taker = best
            if is_robbery:
                haul += self.give_up(best)
                taker = pirates[0]
                tally("robberies")
            self.boats[taker] += haul
            self.best_hauls[taker] = max(self.best_hauls[taker], haul)
        if not is_robbery:
            for seat in pirates:
                self.reefs[reef] += self.give_up(seat)
                tally("failed raids")

    def give_up(self, seat):
        lost = min(2, self.boats[seat])
        self.boats[seat] -= lost
        return lost


def nobody_plays(game, seat, reef, cards):
    """The chance that no rival brings one of these cards to a reef, if richer reefs draw more of them."""
    pull = game.reefs[reef] ** 2 / sum(pearls**2 for pearls in game.reefs)
    chance = 1.0
    for rival, unused in enumerate(game.unused):
        if rival != seat:
            chance *= 1 - pull * sum(card in cards for card in unused) / len(unused)
    return chance


def prospect(game, seat, reef, card):
    """The pearls that a plan is likely to bring, less what its card might earn on a later day."""
    pearls = game.reefs[reef]
    at_risk = min(2, game.boats[seat])
    no_pirate = nobody_plays(game, seat, reef, [PIRATE])
    later = (len(game.unused[seat]) - 2) / 4
    if card == PIRATE:
        # A reef that tempts this pirate tempts the others, so their risk counts twice.
        robs = no_pirate**2 * (1 - nobody_plays(game, seat, reef, CARDS[1:]))
        return robs * (pearls + 1.5) - (1 - robs) * at_risk - 1.5 * later
    on_top = nobody_plays(game, seat, reef, CARDS[card:])
    unblocked = nobody_plays(game, seat, reef, [card])
    gain = on_top * (no_pirate * pearls - (1 - no_pirate) * at_risk) + (unblocked - on_top)
    return gain - 0.25 * card * later


@strategy
def reader(game, seat, options):
    """Count the rivals' unused cards, and mix among the best plans so as not to be read in turn."""
    worths = [prospect(game, seat, reef, card) for reef, card in options]
    best = max(worths)
    floor = best - 0.5 * abs(best) - 0.1
    return pick(options, weights=[max(0.0, worth - floor) for worth in worths])
