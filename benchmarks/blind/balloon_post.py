"""Balloon Post: a solo dice game about flying the mail over a mountain range.

The route is 30 spaces long. You start on space 0 at height 2, with four fuel and one sandbag. You
have nine hours. You win by reaching the end of the route, and lose if time runs out, or if the
basket takes a third knock. Each space has a ground height, from 0 to 4, and you fly at 1 to 5.

Each hour, roll four dice. You may then roll any of them once more. Give one die to each station:

- Burner. A 1 or 2 sinks you one level. A 3 or 4 holds your height for one fuel. A 5 or 6 lifts you one
  level for two fuel. If you cannot pay, you sink one level. You never go below 1 or above 5.
- Sail. Move half the die's number, rounded up. At height 4 or 5 the wind adds one more space.
- Stores. A 4 or 5 finds one fuel, and a 6 finds two.
- Lookout. A 1, 2 or 3 adds one to the storm. When the storm reaches three, the basket takes a knock,
  and the storm goes back to nothing.

After the burner and before you move, you may drop your sandbag to rise one level. You can enter only
spaces whose ground is lower than you are. If you meet one that is not, you stop short of it, and the
basket takes a knock. If you sink to the ground of your own space, the basket takes a knock, and you
bounce back to just above it. The stations are settled in the order given, and the flight ends at once
when you arrive or take the third knock.
"""

from itertools import permutations

from kibitz import Game, choose, choose_some, roll, strategy, tally

GROUND = [0, 0, 0, 1, 1, 2, 2, 1, 0, 1, 2, 3, 3, 2, 1, 1, 2, 2, 3, 4, 4, 3, 2, 1, 2, 3, 2, 1, 1, 0, 0]
GOAL = len(GROUND) - 1
CEILING = 5
WRECKED = 3


def burn(height, fuel, die):
    """The height and the fuel after the burner has had its die."""
    cost = (die - 1) // 2
    if cost > fuel:
        cost = 0
    return max(1, min(CEILING, height + cost - 1)), fuel - cost


def drift(place, height, die):
    """The place and the height after sailing, and the knocks taken on the way."""
    knocks = 0
    if height <= GROUND[place]:
        height = GROUND[place] + 1
        knocks += 1
    for _ in range((die + 1) // 2 + (height >= 4)):
        if place == GOAL:
            break
        if GROUND[place + 1] >= height:
            return place, height, knocks + 1
        place += 1
    return place, height, knocks


def fuel_found(die):
    return 2 if die == 6 else 1 if die >= 4 else 0


class BalloonPost(Game):
    def __init__(self, hours=9, fuel=4, sandbags=1):
        super().__init__(players=1)
        self.hours = hours
        self.fuel = fuel
        self.sandbags = sandbags
        self.place = 0
        self.height = 2
        self.storm = 0
        self.knocks = 0
        self.dice = []

    def play(self):
        while self.hours > 0 and self.place < GOAL and self.knocks < WRECKED:
            self.fly_hour()
            self.hours -= 1
        ending = "wrecked" if self.knocks >= WRECKED else "arrived" if self.place == GOAL else "late"
        tally("ending", at=ending)
        return ending == "arrived"

    def fly_hour(self):
        self.dice = [roll(6) for _ in range(4)]
        for index in choose_some(0, range(4), ask="roll again"):
            self.dice[index] = roll(6)
        burner, sail, stores, lookout = choose(0, sorted(set(permutations(self.dice))), ask="stations")
        self.height, self.fuel = burn(self.height, self.fuel, burner)
        if self.sandbags and self.height < CEILING and choose(0, [False, True], ask="sandbag"):
            self.sandbags -= 1
            self.height += 1
        self.place, self.height, knocks = drift(self.place, self.height, sail)
        self.knocks += knocks
        if self.place == GOAL or self.knocks >= WRECKED:
            return
        self.fuel += fuel_found(stores)
        if lookout <= 3:
            self.storm += 1
        if self.storm == 3:
            self.storm = 0
            self.knocks += 1


def outlook(game, dice, drops):
    """How good the flight would look after these dice, with or without dropping a sandbag."""
    burner, sail, stores, lookout = dice
    height, fuel = burn(game.height, game.fuel, burner)
    place, height, knocks = drift(game.place, min(CEILING, height + drops), sail)
    if place == GOAL and game.knocks + knocks < WRECKED:
        return 1000.0
    gusts = int(lookout <= 3)
    if game.knocks + knocks + (game.storm + gusts) // 3 >= WRECKED:
        return -1000.0
    climb = max(0, max(GROUND[place : place + 4]) + 1 - height)
    supplies = fuel + fuel_found(stores) + 1.5 * min(height, 4) - 3.5 * drops
    thrift = min(1.0, (GOAL - place) / 12)
    return 1.5 * place + thrift * supplies - 2.0 * climb - 7.0 * knocks - 2.0 * gusts


@strategy
class Aeronaut:
    """Roll low dice again, climb ahead of the peaks, and save the sandbag for when it matters."""

    def __init__(self):
        self.drops = False

    def roll_again(self, game, seat, options, about):
        face = game.dice[about]
        if face == 3:
            return game.dice.index(3) != about  # One 3 holds the height cheaply.
        return face < 3

    def stations(self, game, seat, options):
        drops = (0, 1) if game.sandbags else (0,)
        dice, drop = max(((dice, drop) for dice in options for drop in drops), key=lambda plan: outlook(game, *plan))
        self.drops = drop == 1
        return dice

    def sandbag(self, game, seat, options):
        return self.drops
