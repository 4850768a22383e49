"""What is learned of one rank holds for the others. These games have too many ranks to learn one by one so briefly."""

from typing import NamedTuple

import pytest

import kibitz
from kibitz import NOBODY, Game, Pile, choose, tally
from kibitz.players.learned import files
from kibitz.players.learned.named_policy import NamedPolicy

pytestmark = pytest.mark.filterwarnings("ignore:.*still getting stronger")


class Tile(NamedTuple):
    picture: str
    size: int


class Snap(Game):
    """The first seat can gain three points: for a tile's picture, for a near number, and for asking the right seat."""

    def __init__(self):
        super().__init__(3)
        self.tiles = Pile([Tile(f"p{n}", size) for n in range(60) for size in (1, 2)], seen_by=NOBODY)
        self.numbers = Pile(range(1, 61), seen_by=NOBODY)
        self.pool, self.hand, self.row, self.offer = Pile(), Pile(), Pile(), Pile()
        self.shown = [Pile() for _ in range(3)]

    def play(self):
        self.tiles.shuffle()
        self.numbers.shuffle()
        for pile in [self.pool, *self.shown]:
            self.tiles.deal(pile, 20)
        self.tiles.deal(self.hand, 9)
        self.numbers.deal(self.row, 2)
        self.numbers.deal(self.offer, 9)
        tiles, numbers = list(self.hand), list(self.offer)
        wishes = [(tile.picture, other) for tile in tiles for other in range(3)]
        tile, number = choose(0, tiles, ask="match"), choose(0, numbers, ask="near")
        wish = choose(0, wishes, ask="beg")
        points = point("match", tiles.index(tile), [holds(self.pool, each.picture) for each in tiles])
        points += point("near", numbers.index(number), [abs(each - self.row.top) <= 4 for each in numbers])
        points += point("beg", wishes.index(wish), [holds(self.shown[other], picture) for picture, other in wishes])
        return [points, 0, 0]


def holds(pile, picture):
    return any(tile.picture == picture for tile in pile)


def point(ask, chosen, are_right):
    tally("missed", int(any(are_right) and not are_right[chosen]), at=ask)
    return int(are_right[chosen])


@pytest.fixture(scope="module")
def player(tmp_path_factory):
    path = tmp_path_factory.mktemp("players") / "snap.player"
    kibitz.learn(Snap, effort=0.01, for_="score", out=path)
    return path


@pytest.mark.parametrize("ask", ["match", "near", "beg"])
def test_it_soon_finds_the_option_that_fits_what_it_sees(player, ask):
    missed, by_luck = (
        kibitz.simulate(Snap, [agent, "random", "random"], games=1000, seed=1).tallies[f"missed[{ask}]"].mean
        for agent in (f"expert:file={player}", "random")
    )

    # Each figure has a standard error of at most 0.016.
    assert missed < 0.1 and by_luck > 0.5


def test_both_engines_give_the_same_likenesses(player):
    native, python = (
        kibitz.simulate(Snap, f"expert:file={player}", games=30, seed=2, engine=engine).tallies
        for engine in ("native", "python")
    )

    assert native == python


def test_features_by_name_give_the_likenesses_too(player):
    policy, right = NamedPolicy(files.load(player)), []
    for seed in range(12):
        features = kibitz.start(Snap, seed=seed).features()
        pictures = [next(name for name in each if ".picture" in name).split()[-1] for each in features.options]
        fits = [f"pool total.picture = {picture}" in features.view for picture in pictures]
        chances = policy.chances(features.view, features.options)
        right += [fits[chances.index(max(chances))]] * any(fits)

    assert len(right) > 8 and all(right)


def test_plain_cards_are_counted_by_their_numbers_and_a_number_card_has_its_size():
    position = kibitz.start(Snap, seed=1)
    view, tiles = position.features().view, position.options

    assert [view[f"hand total.size = {size}"] for size in (1, 2)] == [
        sum(tile.size == size for tile in tiles) for size in (1, 2)
    ]
    assert view[f"row top = {view['row top']:.0f}"] == 1
