"""Hill Pastures: a dice game for two shepherds, on a map of nine squares by nine.

The flocks start in opposite corners, and four boulders are rolled onto the map, in mirrored pairs. On your turn, roll
two three-sided dice and use one. Pick a square of yours, and drive sheep from it in a straight line, as many squares as
the die shows, claiming each. The drive stops short at the edge, a boulder or a claimed square. If the dice are doubles,
you may instead take over one enemy square that touches at least two of yours, unless it is a spring or a corner.
The game ends after 24 turns each, or when the map is full. Grass scores 1, clover 2 and a spring 4, and whoever
has the largest connected pasture gets 4 more. The second shepherd gets 2 points, and wins ties.
"""

from kibitz import Game, Result, choose, pick, roll, strategy

MAP = [
    "....c...s",
    ".c.....c.",
    "...c.c...",
    "..c...c..",
    "c...s...c",
    "..c...c..",
    "...c.c...",
    ".c.....c.",
    "s...c....",
]
SIZE = len(MAP)
POINTS = {".": 1, "c": 2, "s": 4}
DIRECTIONS = {"north": (-1, 0), "south": (1, 0), "west": (0, -1), "east": (0, 1)}
SQUARES = [(row, col) for row in range(SIZE) for col in range(SIZE)]
HOMES = [(0, 0), (SIZE - 1, SIZE - 1)]
FREE, BOULDER = -1, -2


def value(square):
    return POINTS[MAP[square[0]][square[1]]]


def neighbours(square):
    row, col = square
    return [(row + dr, col + dc) for dr, dc in DIRECTIONS.values() if 0 <= row + dr < SIZE and 0 <= col + dc < SIZE]


class HillPastures(Game):
    def __init__(self, turns=24):
        super().__init__(players=2)
        self.turns = turns
        self.owner = {square: FREE for square in SQUARES}
        self.owner[HOMES[0]], self.owner[HOMES[1]] = 0, 1

    def land(self, seat):
        return [square for square in SQUARES if self.owner[square] == seat]

    def claimed_by(self, move):
        """The squares that a move would win."""
        action, row, col, steps = move
        if action == "take over":
            return [(row, col)]
        dr, dc = DIRECTIONS[action]
        path = []
        for step in range(1, steps + 1):
            square = (row + dr * step, col + dc * step)
            if self.owner.get(square, BOULDER) != FREE:
                break
            path.append(square)
        return path

    def moves(self, seat, dice):
        moves = []
        for row, col in self.land(seat):
            for direction in DIRECTIONS:
                for steps in sorted(set(dice)):
                    if self.claimed_by((direction, row, col, steps)):
                        moves.append((direction, row, col, steps))
        if dice[0] == dice[1]:
            for square in self.land(1 - seat):
                touching = sum(self.owner[other] == seat for other in neighbours(square))
                if touching >= 2 and value(square) < POINTS["s"] and square not in HOMES:
                    moves.append(("take over", square[0], square[1], 0))
        return moves

    def largest_pasture(self, seat):
        unvisited = set(self.land(seat))
        largest = 0
        for start in self.land(seat):
            if start not in unvisited:
                continue
            unvisited.remove(start)
            stack, size = [start], 0
            while stack:
                size += 1
                for square in neighbours(stack.pop()):
                    if square in unvisited:
                        unvisited.remove(square)
                        stack.append(square)
            largest = max(largest, size)
        return largest

    def play(self):
        for _ in range(2):
            row, col = pick([s for s in self.land(FREE) if value(s) == 1 and 2 <= s[0] + s[1] < SIZE - 1])
            self.owner[row, col] = BOULDER
            self.owner[SIZE - 1 - row, SIZE - 1 - col] = BOULDER
        for turn in range(2 * self.turns):
            seat = turn % 2
            moves = self.moves(seat, [roll(3), roll(3)])
            if moves:
                for square in self.claimed_by(choose(seat, moves, ask="move")):
                    self.owner[square] = seat
            if not self.land(FREE):
                break
        scores = [sum(value(square) for square in self.land(seat)) for seat in range(2)]
        scores[1] += 2
        sizes = [self.largest_pasture(seat) for seat in range(2)]
        if sizes[0] != sizes[1]:
            scores[sizes.index(max(sizes))] += 4
        return Result(scores, tiebreak=[0, 1])


def walking_distances(game, starts, blocked):
    """How many steps over free ground it takes to reach each square."""
    distance = {square: 0 for square in starts}
    queue = list(starts)
    while queue:
        here = queue.pop(0)
        for square in neighbours(here):
            if square not in distance and game.owner[square] == FREE and square not in blocked:
                distance[square] = distance[here] + 1
                queue.append(square)
    return distance


@strategy
def fencer(game, seat, options):
    """Race for contested ground and wall off the rest: count each free square for whoever is nearer to it."""
    mine, theirs = game.land(seat), game.land(1 - seat)

    def outlook(move):
        won = game.claimed_by(move)
        total = sum(value(square) for square in won) * (2 if move[0] == "take over" else 1)
        my_steps = walking_distances(game, mine + won, won)
        their_steps = walking_distances(game, [square for square in theirs if square not in won], won)
        for square in game.land(FREE):
            if square in won:
                continue
            me, them = my_steps.get(square, 99), their_steps.get(square, 99)
            if me < them:
                total += value(square) * (0.85 if them == 99 else 0.5)
            elif them < 99:
                total -= value(square) * (0.85 if me == 99 else 0.5 if them < me else 0.15)
        return total

    return max(options, key=outlook)
