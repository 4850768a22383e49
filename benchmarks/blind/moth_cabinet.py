"""Moth Cabinet: a set-collection game of buying specimens from a sliding market, for three players."""

from collections import Counter
from dataclasses import dataclass

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally

FAMILIES = ("hawk", "tiger", "plume", "ghost", "emperor")
HABITATS = ("heath", "marsh", "wood")
DRAWER_POINTS = (0, 1, 3, 6, 10, 15)  # by the number of moths of one family; more than five add nothing
SURVEY_POINTS = 3  # for each family that you hold from all three habitats
PATRON_POINTS = 2  # for each moth that you hold of your secret patron's family
ROUNDS = 14
STALLS = 5


@dataclass(frozen=True)
class Moth:
    family: str
    habitat: str
    worn: bool  # a worn specimen costs a point at the end


def cabinet_points(moths, patron):
    points = 0
    for family in FAMILIES:
        drawer = [moth for moth in moths if moth.family == family]
        points += DRAWER_POINTS[min(len(drawer), 5)]
        if len({moth.habitat for moth in drawer}) == len(HABITATS):
            points += SURVEY_POINTS
        if family == patron:
            points += PATRON_POINTS * len(drawer)
    return points - sum(moth.worn for moth in moths)


class MothCabinet(Game):
    """Buy a moth from the row, leaving a coin on each one that you pass over, or give a lecture for coins.

    You take the coins that lie on the moth that you buy. After a lecture the first moth of the row is sold abroad.
    At the end, two coins are worth a point, and the largest collection of each habitat earns three.
    """

    def __init__(self, purse=4, lecture_fee=3):
        super().__init__(players=3)
        self.lecture_fee = lecture_fee
        moths = [Moth(family, habitat, copy == 0) for family in FAMILIES for habitat in HABITATS for copy in range(4)]
        self.crate = Pile(moths, seen_by=NOBODY)
        self.letters = Pile(FAMILIES, seen_by=NOBODY)
        self.patrons = [Pile(seen_by=seat) for seat in range(3)]
        self.stalls = [Pile() for _ in range(STALLS)]
        self.tips = [0] * STALLS
        self.abroad = Pile()
        self.cabinets = [Pile(ordered=False) for _ in range(3)]
        self.coins = [purse, purse, purse + 1]
        self.round = 0

    def play(self):
        self.crate.shuffle()
        self.letters.shuffle()
        for patron in self.patrons:
            self.letters.draw(patron)
        for stall in self.stalls:
            self.crate.draw(stall)
        while self.round < ROUNDS:
            for seat in range(self.players):
                self.take_turn(seat)
            self.round += 1
        return Result(self.final_scores(), tiebreak=self.coins)

    def take_turn(self, seat):
        affordable = [place for place in range(STALLS) if place <= self.coins[seat]]
        action = choose(seat, affordable + ["lecture"], ask="market")
        if action == "lecture":
            tally("lectures", seat=seat)
            self.coins[seat] += self.lecture_fee
            self.stalls[0].draw(self.abroad)
            self.close_gap(0)
            return
        for place in range(action):
            self.tips[place] += 1
        self.coins[seat] += self.tips[action] - action
        self.stalls[action].draw(self.cabinets[seat])
        self.close_gap(action)

    def close_gap(self, gap):
        for place in range(gap, STALLS - 1):
            self.stalls[place + 1].draw(self.stalls[place])
        self.crate.draw(self.stalls[-1])
        self.tips.pop(gap)
        self.tips.append(0)

    def habitat_counts(self, habitat):
        return [sum(moth.habitat == habitat for moth in cabinet) for cabinet in self.cabinets]

    def final_scores(self):
        scores = []
        for seat, cabinet in enumerate(self.cabinets):
            self.patrons[seat].show()
            scores.append(cabinet_points(list(cabinet), self.patrons[seat].top) + self.coins[seat] // 2)
        for habitat in HABITATS:
            counts = self.habitat_counts(habitat)
            leaders = [seat for seat, count in enumerate(counts) if count == max(counts)]
            for seat in leaders:
                scores[seat] += 3 // len(leaders)
        return scores


@strategy
def curator(game, seat, options):
    """Weigh what a moth adds now, what its drawer may become, and what it denies a rival, against its price."""
    mine = list(game.cabinets[seat])
    patron = game.patrons[seat].top
    held = Counter(moth.family for moth in mine)
    time_left = (ROUNDS - 1 - game.round) / ROUNDS
    coin_worth = 0.5 + time_left * (0.7 if game.coins[seat] < 4 else 0.3)
    rivals = [Counter(moth.family for moth in game.cabinets[other]) for other in range(3) if other != seat]

    def worth(option):
        if option == "lecture":
            return game.lecture_fee * coin_worth
        moth = game.stalls[option].top
        gain = cabinet_points(mine + [moth], patron) - cabinet_points(mine, patron)
        contested = max(rival[moth.family] for rival in rivals)
        if held[moth.family] < 4:
            gain += time_left * max(0.5, 3 - 0.6 * contested + (moth.family == patron))
        if 0 < held[moth.family] < 3 and all((m.family, m.habitat) != (moth.family, moth.habitat) for m in mine):
            gain += 0.5
        if contested in (3, 4):
            gain += 0.7
        counts = game.habitat_counts(moth.habitat)
        if abs(counts[seat] - max(count for other, count in enumerate(counts) if other != seat)) <= 1:
            gain += 0.8
        return gain + (game.tips[option] - option) * coin_worth

    return max(options, key=worth)
