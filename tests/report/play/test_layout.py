"""How a game is laid out with no help from its author."""

from pathlib import Path

import pytest

from kibitz.analysis.playtest.sitting import Sitting, open_table
from kibitz.engine.core.interface import Batch
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.trace.live_game import LiveGame
from kibitz.report.play.layout import Layout
from kibitz.report.play.lines import table_lines

MAP = """
TOWNS = ["Ash", "Bay", "Cove"]

class Map(Game):
    place_names = {"cubes": TOWNS, "pawns": TOWNS, "go": TOWNS, "spare": "Box"}

    def __init__(self):
        super().__init__(2)
        self.cubes, self.pawns, self.suits, self.dice = [0, 3, 2], [0, 0], [0, 0], [5, 5]
        self.spare, self.limit, self.cured = Pile("xy"), 4, False

    def play(self):
        for seat in (0, 1, 0):
            self.pawns[seat] = town = choose(seat, [2, 1], ask="go")
            self.cubes[town] += 1
            self.suits[town - 1] += 1
            self.dice[seat] -= 1
            self.cured = self.cubes[0] > 9
        return True
"""


def scenes(source, count):
    """Seat 0's, as it takes its first option each time. No secret is sought, since that is tested elsewhere."""
    found = []
    with open_table(source, None, Sitting([], 1)) as study:
        lineup = study.fill_seats(study.seat(["random"]))
        game, layout = LiveGame(study.setup, Batch(lineup, 1, 0, 1), [0], Secrets()), Layout(study.game, 0, Secrets())

        def look():
            for turn in game.turns().values():
                found.append(layout.scene(turn.view, game.log(0), 0, game.named[0], turn.limits))
                layout.remember(turn.view)
                if len(found) < count:
                    game.picks[turn.step] = 0

        game.at_question = look
        game.play_through()
    return found


def block(scene, title, seat=None):
    return next(each for each in scene.blocks if (each.title, each.seat) == (title, seat))


def test_a_map_has_its_names_and_marks_and_what_never_changes_is_left_out(write):
    scene = scenes(write(MAP), 2)[-1]
    lines = [" ".join(f"{head}{text or ''}".split()) for head, text in table_lines(scene, in_full=False)]

    assert [option.text for option in scene.prompt.options] == ["Cove", "Bay"]
    assert lines[-3:] == ["Seat 0 (you)", "* pawn Cove (was Ash)", "* dice 4 (was 5)"]
    assert any(line.startswith("* cubes Ash: 0, Bay: ") for line in lines) and "cured no" in lines
    assert block(scene, "suits").kind == "track"
    assert {each.title for each in scene.blocks if each.is_fixed} == {"Box", "limit"}


def test_a_deck_builder_has_a_market_whose_cards_are_the_options():
    [scene] = scenes("river_barons", 1)
    market, hag = block(scene, "supply"), block(scene, "supply").items[-1]

    assert (market.kind, hag.count, hag.face.cost, hag.face.kind) == ("market", 10, "5", "trade")
    assert hag.face.fields == (("cards", "2"), ("effect", "curse"))
    offered = [item.text for item in market.items if item.spot]
    assert offered == [each.text for each in scene.prompt.options if not each.needs_button] != []
    assert any("Hag (cost 5) ×10" in (text or "") for _, text in table_lines(scene, in_full=False))


def test_a_trick_shows_playing_cards_and_who_played_them():
    scene = next(each for each in scenes("hearts", 4) if block(each, "trick").items)
    hand, trick = block(scene, "hand", 0), block(scene, "trick")

    assert {item.face.rank for item in hand.items} <= {*map(str, range(2, 11)), *"JQKA"}
    assert [item.seat for item in trick.items] == [1, 2, 3][-len(trick.items) :]
    assert {item.spot for item in hand.items} - {""} == {each.spots[0] for each in scene.prompt.options}
    assert [item.face for item in block(scene, "hand", 1).items] == [None]


@pytest.mark.parametrize(
    ("source", "size", "clicks"),
    [("connect_four", (6, 7), 1), (Path(__file__).parents[2] / "games/wide/tablut.py", (9, 9), 2)],
)
def test_a_grid_is_a_board_whose_squares_are_the_options(source, size, clicks):
    scene = scenes(source, 2)[-1]
    board = block(scene, "board")

    assert (board.kind, len(board.rows), len(board.columns)) == ("board", *size)
    assert {len(each.spots) for each in scene.prompt.options} == {clicks}
    assert {spot for each in scene.prompt.options for spot in each.spots} == {item.spot for item in board.items} - {""}
    assert 2 <= sum(item.is_new for item in board.items) <= 2 * clicks + 1


def test_rolls_that_no_field_holds_are_dice():
    dice = block(scenes("pig", 1)[0], "latest rolls")
    assert dice.kind == "dice" and dice.items[-1].text in "23456"


NOUGHTS = """
class Noughts(Game):
    def __init__(self):
        super().__init__(2)
        self.board = [0] * 9

    def pair(self, seat):
        return [seat, 7]

    def play(self):
        n = 4
        while n:
            seat, n = n % 2, n - 1
            pair = self.pair(seat)
            self.board[choose(seat, [at for at in range(9) if not self.board[at]])] = 1 - 2 * seat
            n += pair[1] - 7
        return [0, 0]
"""


def test_minus_one_is_a_piece_where_zero_is_an_empty_square(write):
    scene = scenes(write(NOUGHTS), 2)[-1]

    assert sorted(item.text for item in block(scene, "board").items) == [""] * 7 + ["-1", "1"]
    assert [len(each.spots) for each in scene.prompt.options] == [1] * 7
    assert (block(scene, "n").items[0].text, block(scene, "pair").kind) == ("1", "track")


def test_a_variable_that_holds_a_card_of_a_pile_is_not_drawn_as_another(write):
    rules = """
from typing import NamedTuple

class Card(NamedTuple):
    name: str
    power: int

class Duel(Game):
    def __init__(self):
        super().__init__(1)
        self.hand, self.table = Pile([Card("Ace", 3), Card("Page", 1)]), Pile()

    def play(self):
        first = choose(0, list(self.hand))
        self.hand.move(first, self.table)
        return [choose(0, [1, 2]) * first.power]
"""
    scene = scenes(write(rules), 2)[-1]
    assert [(block(scene, name).kind, block(scene, name).items[0].text) for name in ("table", "first")] == [
        ("cards", "Ace"),
        ("value", "Ace"),
    ]
