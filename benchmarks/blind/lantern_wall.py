"""Lantern Wall, for 2 or 3 players. Each player hangs twelve lanterns on a wall of three rows and four columns. A
lantern has one of four colours and one of three shapes, and the bag holds four of each kind. Five lanterns wait in a
queue. On your turn take one, paying one of your candles (you start with three) onto each lantern that you pass over,
and keeping any candles on the one that you take. The queue closes up and is refilled at the back. Hang the lantern on
a free hook, which after your first must be beside, above or below one of your lanterns. When the walls are full, score
each connected patch of one colour: 0, 2, 5, 9 or 14 points for one to five lanterns, and 4 for each beyond that. Each
column scores 3 if its three shapes all differ, and 5 if they are all alike. A wall with all four colours scores 3, and
every two candles score 1. The highest score wins, and ties go to the player with more candles."""

from typing import NamedTuple

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally

COLOURS = ("red", "gold", "jade", "blue")
SHAPES = ("moon", "fish", "drum")
ROWS, COLUMNS = 3, 4
HOOKS = [(row, column) for row in range(ROWS) for column in range(COLUMNS)]
QUEUE = 5
PATCH_POINTS = [0, 0, 2, 5, 9, 14]
ALIKE, DIFFERENT, RAINBOW = 5, 3, 3


class Lantern(NamedTuple):
    colour: str
    shape: str


def beside(hook):
    row, column = hook
    around = [(row - 1, column), (row + 1, column), (row, column - 1), (row, column + 1)]
    return [(r, c) for r, c in around if 0 <= r < ROWS and 0 <= c < COLUMNS]


NEIGHBOURS = {hook: beside(hook) for hook in HOOKS}


def free_hooks(wall):
    if not wall:
        return list(HOOKS)
    return [hook for hook in HOOKS if hook not in wall and any(other in wall for other in NEIGHBOURS[hook])]


def patches(wall):
    """The connected patches of one colour, each as a set of hooks."""
    found, seen = [], set()
    for start, lantern in wall.items():
        if start in seen:
            continue
        patch, frontier = {start}, [start]
        while frontier:
            for hook in NEIGHBOURS[frontier.pop()]:
                if hook in wall and hook not in patch and wall[hook].colour == lantern.colour:
                    patch.add(hook)
                    frontier.append(hook)
        seen |= patch
        found.append(patch)
    return found


def patch_points(size):
    return PATCH_POINTS[size] if size <= 5 else PATCH_POINTS[5] + 4 * (size - 5)


def column_shapes(wall, column):
    return [wall[row, column].shape for row in range(ROWS) if (row, column) in wall]


def column_points(shapes):
    return {1: ALIKE, 3: DIFFERENT}.get(len(set(shapes)), 0)


def wall_points(wall):
    return {
        "patches": sum(patch_points(len(patch)) for patch in patches(wall)),
        "columns": sum(column_points(column_shapes(wall, column)) for column in range(COLUMNS)),
        "rainbow": RAINBOW if len({lantern.colour for lantern in wall.values()}) == len(COLOURS) else 0,
    }


class LanternWall(Game):
    def __init__(self, players=2, candles=3):
        super().__init__(players)
        lanterns = [Lantern(colour, shape) for colour in COLOURS for shape in SHAPES] * 4
        self.bag = Pile(lanterns, seen_by=NOBODY, ordered=False)
        self.queue = Pile()
        self.hung = Pile(ordered=False)
        self.tips = [0] * QUEUE
        self.candles = [candles] * players
        self.walls = [{} for _ in range(players)]

    def play(self):
        self.bag.deal(self.queue, QUEUE)
        for _ in HOOKS:
            for seat in range(self.players):
                lantern = self.take(seat)
                hook = choose(seat, free_hooks(self.walls[seat]), ask="hang", about=lantern)
                self.walls[seat][hook] = lantern
                self.bag.draw(self.queue)
                self.tips.append(0)
        scores = []
        for wall, candles in zip(self.walls, self.candles):
            points = wall_points(wall)
            for source, amount in points.items():
                tally("points", amount, at=source)
            scores.append(sum(points.values()) + candles // 2)
        return Result(scores, tiebreak=self.candles)

    def take(self, seat):
        place = choose(seat, range(min(QUEUE, self.candles[seat] + 1)), ask="take")
        for passed in range(place):
            self.tips[passed] += 1
        self.candles[seat] += self.tips.pop(place) - place
        # Lift the queue out and put the others back, so that twins keep their places.
        waiting = list(self.queue)
        lantern = waiting.pop(place)
        self.queue.move_all(self.hung)
        for other in waiting:
            self.hung.move(other, self.queue)
        return lantern


def promise(wall):
    """The wall's score so far, and something for the patches and columns that can still grow."""
    to_come = len(HOOKS) - len(wall)
    hope = min(1.0, to_come / 5)
    value = 0.0
    for patch in patches(wall):
        size = len(patch)
        openings = {hook for member in patch for hook in NEIGHBOURS[member] if hook not in wall}
        growth = patch_points(size + 1) - patch_points(size)
        value += patch_points(size) + hope * growth * 0.3 * min(len(openings), 3)
    for column in range(COLUMNS):
        shapes = column_shapes(wall, column)
        if len(shapes) == ROWS:
            value += column_points(shapes)
        elif len(shapes) == 2:
            value += (ALIKE if shapes[0] == shapes[1] else DIFFERENT) * (0.35 + 0.25 * hope)
        else:
            value += 1.5 + 0.7 * hope
    missing = len(COLOURS) - len({lantern.colour for lantern in wall.values()})
    if missing <= to_come:
        value += RAINBOW * (0.3 + 0.5 * hope) ** missing
    return value


def best_hook(wall, lantern):
    """The best that this lantern can do for the wall, as (value, hook)."""
    return max((promise({**wall, hook: lantern}), hook) for hook in free_hooks(wall))


@strategy
def lamplighter(game, seat, options, *, ask, about):
    wall = game.walls[seat]
    if ask == "hang":
        return best_hook(wall, about)[1]
    # A candle buys choice early on, and is only half a point at the end.
    candle = 0.5 + 0.4 * (len(wall) < len(HOOKS) - 2) + 0.2 * (game.candles[seat] <= 2)

    def worth(place):
        return best_hook(wall, game.queue[place])[0] + candle * (game.tips[place] - place)

    return max(options, key=worth)
