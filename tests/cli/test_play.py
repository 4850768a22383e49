"""A person at the table, typing through a pipe."""

import re

import pytest

import kibitz

SECRETS = """
from kibitz import NOBODY, choose_together

class Secrets(Game):
    def __init__(self):
        super().__init__(2)
        self.deck = Pile(["[bold]", "<script>", "=1+1", "\\x1b[2Jevil", "ace", "king"], seen_by=NOBODY)
        self.hands, self.aside = [Pile(seen_by=seat) for seat in range(2)], Pile(seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        for hand in self.hands:
            self.deck.deal(hand, 3)
        print(list(self.hands[0]))
        self.hands[0].move(choose(0, self.hands[0]), self.aside)
        picks = choose_together({0: ["rock", "paper"], 1: ["left", "right"]})
        return [int(picks[0] == "rock"), int(picks[1] == "left")]
"""
GUESS = """
from kibitz import NOBODY

class Guess(Game):
    def __init__(self):
        self.deck, self.held = Pile(["a", "b", "c", "d"], seen_by=NOBODY), Pile(seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        self.deck.draw(self.held)
        guess = choose(0, ["a", "b", "c", "d", "pass"])
        return [2 if guess == "pass" else 4 * (guess == self.held.top)]
"""
HEIST = """
from kibitz import NOBODY, announce, choose_together

class Heist(Game):
    def __init__(self):
        super().__init__(2)
        self.hand = Pile(["jade", "onyx"], seen_by=0)
        self.room, self.cash = None, [500, 500]

    def play(self):
        self.hand.shuffle()
        code = 700 + roll(9, seen_by=0)
        weather = pick(["fog", "sleet"], seen_by=1)
        self.room = choose(0, ["attic", "vault"], ask="hide", seen_by=0)
        bids = choose_together({0: [11, 12], 1: [33, 34]}, ask="bid", about="key", seen_by=NOBODY)
        for seat in range(2):
            self.cash[seat] -= bids[seat]
        self.hand.show(1, card="jade")
        announce("psst", to=0)
        moves = [choose(seat, ["run", "stay"]) for seat in range(2)]
        return [code % 2 == 0 and moves[0] == "run", weather == "fog" and moves[1] == "run"]
"""
STORED = """(game (setup (create players 2) (create deck (game hloc STOCK) (deck (RANK (A, B, C)))))
  (do ((shuffle (game hloc STOCK))
    (set (game str TOP) (cardatt RANK (top (game hloc STOCK))))))
  (choice ((any (A, B, C) 'R (set (game str GUESS) 'R))))
  (do (((== (game str GUESS) (game str TOP)) (set ((0 player) sto SCORE) 1))))
  (scoring max ((current player) sto SCORE)))
"""
MENU = """
class Menu(Game):
    def play(self):
        pot = choose(0, ["roll", 1, 7, "rob", ("bid", 3, 4), "quit"])
        stake = choose(0, range(10**9))
        return [10 // (stake - 5) + (pot == 7)]
"""


def test_no_hidden_card_option_or_sealed_pick_is_shown(write, run):
    path = write(SECRETS)
    for seed in range(4):
        dealt = [event.values for event in kibitz.simulate(path, seed=seed, trace=0).events if event.kind == "move"]
        theirs, ours = ([card.replace("\x1b", r"\x1b") for card in hand] for hand in dealt[:2])

        shown = run(f"play rules.py --seat 1 --seed {seed}", "help\nlook\nleft\n").stdout

        before = shown.partition("You choose")[0]
        assert all(card in before for card in ours)
        assert not any(card in shown for card in theirs)
        assert "rock" not in before and "paper" not in before and "\x1b" not in shown
        assert "seat 1: 1" in shown


def test_a_secret_outcome_and_what_follows_from_it_are_shown_only_to_its_seat(write, run):
    write(HEIST)
    secrets = [
        [r"d9 rolls", r"\b70\d", r"attic|vault", r"\b48[89]", "onyx", "psst"],
        [r"fog|sleet", r"\b46[67]"],
    ]

    shown = [run(f"play rules.py --seat {seat} --seed 1", "#1\n" * 3).stdout for seat in range(2)]

    for seat in range(2):
        assert [each for each in secrets[seat] if not re.search(each, shown[seat])] == []
        assert [each for each in secrets[seat] if re.search(each, shown[1 - seat])] == []
    assert "hand shows one card: jade" in shown[1]
    assert "bid, about key" in shown[1]


@pytest.mark.parametrize("engine", ["native", "python"])
def test_a_hint_does_not_peek(write, run, engine):
    write(GUESS)

    # One who saw the card would name it, for 4. A guess is worth 1.
    assert all("Hint: pass." in run(f"play rules.py --seed {n} --engine {engine}", "hint\n").stdout for n in range(3))


def test_a_secret_in_a_variable_is_kept_from_the_table_and_from_hints(write, run):
    write(GUESS.replace("self.deck.draw", "self.card = self.deck.draw").replace("self.held.top", "self.card"))

    shown = run("play rules.py --seed 1", "hint\n").stdout

    assert "Hint: pass." in shown
    assert not re.search(r"^card +[a-d]", shown, re.MULTILINE)


def test_there_is_no_hint_where_a_store_holds_a_hidden_card(tmp_path, run):
    (tmp_path / "guess.rcy").write_text(STORED)

    shown = run("play guess.rcy --seed 1", "hint\n").stdout

    assert re.search(r"No hint: the rules copy a secret into \S+ at guess.rcy:3", shown)


@pytest.mark.parametrize(
    ("typed", "picked"),
    [("2", "roll"), ("1", "1"), ("7", "7"), ("#3", "7"), ("ROLL", "roll"), ("b 3 4", "(bid, 3, 4)"), ("quit", "quit")],
)
def test_picks_by_number_and_by_name(write, keyboard, typed, picked):
    keyboard("", "ro", "99", "\x1b[A", "9" * 5000, typed, "-1", "123456789")

    played = kibitz.play(write(MENU))

    assert (played.picks, played.finished) == ([picked, "123456789"], True)


@pytest.mark.parametrize("typed", ["", "/quit\n1\n"])
def test_leaving(write, run, typed):
    write(MENU)

    done = run("play rules.py", typed)

    assert (done.exit_code, done.stdout.endswith("You have left the game.\n")) == (0, True)


def test_ctrl_c(run, monkeypatch):
    def interrupt(prompt):
        raise KeyboardInterrupt

    monkeypatch.setattr("builtins.input", interrupt)

    done = run("play pig")

    assert (done.exit_code, done.stdout.endswith("You have left the game.\n")) == (130, True)


def test_a_crash_comes_with_the_way_back(write, run):
    write(MENU)
    done = run("play rules.py", "rob\n5\n")
    typed, command = re.search(r"To get here again: printf '%s\\n' (.*) \| (.*)", done.stderr).groups()

    again = run(command, typed.replace("'", "").replace(" ", "\n") + "\n")

    assert (done.exit_code, again.stderr) == (1, done.stderr)
    assert "rules.py:6: ZeroDivisionError" in done.stderr


def test_a_board_is_drawn_and_a_search_player_blocks(run):
    shown = run("play connect_four -a mcts --seed 1", "0\n" * 6).stdout

    assert re.search(r"0 \| 0( [.01]){6}\n +\+-+\n +0 1 2 3 4 5 6\n", shown)
    assert "You win" not in shown and shown.count("seat 1 chooses") >= 3


def test_the_solver_wins_a_won_game(write, keyboard):
    nim = """
class Nim(Game):
    def __init__(self):
        super().__init__(2)
        self.left = 12

    def play(self):
        seat = 1
        while self.left > 0:
            seat = 1 - seat
            self.left -= choose(seat, [1, 2, 3])
        return [1 - seat, seat]
"""
    keyboard(1, 3, 2)

    played = kibitz.play(write(nim), "optimal")

    assert (played.picks, played.winners, played.agents) == (["1", "3", "2"], [1], ["you", "optimal"])


@pytest.mark.parametrize(
    ("flags", "status", "words"),
    [("--seat 2", 1, "seats 0 to 1"), ("--seat x", 2, "whole number"), ("-a hold -a hold", 1, "1 other seat")],
)
def test_mistyped_flags(run, flags, status, words):
    done = run(f"play pig {flags}")

    assert done.exit_code == status
    assert words in done.stderr
