"""Hold the Dyke, a co-operative game for 2 or 3 players. Five stretches of dyke lie in a row, each with a wall of
height 2, and the wardens must last twelve hours. The deck has three waves for each stretch, of force 4, 5 and 6; from
the seventh hour every wave is 1 stronger. This hour's wave and the next are face up. Each hour roll three dice, and the
wardens take turns to spend one each until all are gone; the first warden changes hourly. A die can walk you up to half
its pips (rounded up), raise the wall where you stand by 1 (by 2 with a 5 or 6) at a sandbag a level and to height 7 at
most, dig half its pips (rounded up) in sandbags, or, with a 4 or more, pump out 1 water. Walking with an even die also
lays one sandbag where you arrive, if you can. Then the wave strikes: any force above the wall's height pours into the
village as water, and the wall loses 2 levels if it was overtopped and 1 if it held. You start with four sandbags, and
all lose as soon as the water reaches the flood mark, 6."""

from dataclasses import dataclass

from kibitz import NOBODY, Game, Pile, choose, roll, strategy, tally

STRETCHES = 5
HOURS = 12
HIGH_TIDE = 7
MAX_WALL = 7
DICE = 3


@dataclass(frozen=True)
class Wave:
    stretch: int
    force: int


@dataclass
class Works:
    """Everything that the wardens' dice can change."""

    walls: list
    posts: list
    sandbags: int = 4
    water: int = 0

    def copy(self):
        return Works(list(self.walls), list(self.posts), self.sandbags, self.water)

    def jobs(self, seat, dice):
        here = self.posts[seat]
        jobs = []
        for die in sorted(set(dice)):
            jobs.append(("dig", die, here))
            if self.sandbags and self.walls[here] < MAX_WALL:
                jobs.append(("build", die, here))
            if die >= 4 and self.water:
                jobs.append(("pump", die, here))
            jobs += [("walk", die, there) for there in range(STRETCHES) if 0 < abs(there - here) <= half(die)]
        return jobs

    def do(self, seat, job):
        kind, die, place = job
        if kind == "dig":
            self.sandbags += half(die)
        elif kind == "pump":
            self.water -= 1
        elif kind == "build":
            self.build(place, 2 if die >= 5 else 1)
        else:
            self.posts[seat] = place
            if die % 2 == 0:
                self.build(place, 1)

    def build(self, place, levels):
        levels = min(levels, self.sandbags, MAX_WALL - self.walls[place])
        self.walls[place] += levels
        self.sandbags -= levels


def half(die):
    return (die + 1) // 2


def force_at(wave, hour):
    return wave.force + (hour >= HIGH_TIDE)


class HoldTheDyke(Game):
    def __init__(self, players=2, flood_mark=6):
        super().__init__(players)
        self.flood_mark = flood_mark
        self.sea = Pile([Wave(s, force) for s in range(STRETCHES) for force in (4, 5, 6)], seen_by=NOBODY)
        self.forecast = Pile()
        self.spent = Pile()
        self.works = Works(walls=[2] * STRETCHES, posts=[1, 3, 2][:players])
        self.dice = []
        self.hour = 0

    def play(self):
        self.sea.shuffle()
        self.sea.deal(self.forecast, 2)
        for hour in range(1, HOURS + 1):
            self.hour = hour
            self.dice = [roll(6) for _ in range(DICE)]
            for turn in range(DICE):
                seat = (hour - 1 + turn) % self.players
                job = choose(seat, self.works.jobs(seat, self.dice), ask="job")
                self.dice.remove(job[1])
                self.works.do(seat, job)
                tally("jobs", at=job[0])
            self.strike(self.forecast[0])
            if self.works.water >= self.flood_mark:
                tally("lost in hour", at=hour)
                return False
            if hour + 2 <= HOURS:
                self.sea.draw(self.forecast)
        return True

    def strike(self, wave):
        works = self.works
        spill = max(0, force_at(wave, self.hour) - works.walls[wave.stretch])
        works.water += spill
        works.walls[wave.stretch] = max(0, works.walls[wave.stretch] - (2 if spill else 1))
        tally("water let in", spill)
        self.forecast.move(wave, self.spent)


def unseen_waves(game):
    """How many of each stretch's three waves have yet to be turned up."""
    shown = [wave.stretch for wave in game.spent + game.forecast]
    return [3 - shown.count(stretch) for stretch in range(STRETCHES)]


def safety(game, works, unseen):
    """How well off the village would be, counted in units of water, if this hour ended now."""
    wave = game.forecast[0]
    walls = list(works.walls)
    spill = max(0, force_at(wave, game.hour) - walls[wave.stretch])
    water = works.water + spill
    value = -water - (20 if water >= game.flood_mark else 0)
    if game.hour == HOURS:
        return value
    walls[wave.stretch] = max(0, walls[wave.stretch] - (2 if spill else 1))

    coming = game.forecast[1]
    gap = max(0, force_at(coming, game.hour + 1) - walls[coming.stretch])
    value -= 0.7 * gap
    if gap:
        value -= 0.25 * min(abs(post - coming.stretch) for post in works.posts)
        value -= 0.2 * max(0, gap - works.sandbags)

    later = min(1.0, (HOURS - game.hour - 1) / 3)
    value += later * sum(0.24 * min(count, 2) * min(wall, 6) for count, wall in zip(unseen, walls))
    value += later * (0.3 * min(works.sandbags, 4) + 0.1 * min(works.sandbags, 8))
    return value + (0.1 if len(set(works.posts)) > 1 else 0)


def after(works, seat, job):
    trial = works.copy()
    trial.do(seat, job)
    return trial


def without(dice, die):
    rest = list(dice)
    rest.remove(die)
    return rest


@strategy
def dyke_reeve(game, seat, options):
    """Try each job, let the wardens spend the other dice greedily, and keep the job that ends the hour best."""
    unseen = unseen_waves(game)

    def outcome(job):
        works, dice, warden = after(game.works, seat, job), without(game.dice, job[1]), seat
        while dice:
            warden = (warden + 1) % game.players
            reply = max(works.jobs(warden, dice), key=lambda j: safety(game, after(works, warden, j), unseen))
            works, dice = after(works, warden, reply), without(dice, reply[1])
        return safety(game, works, unseen)

    return max(options, key=outcome)
