"""`check` finds what was planted, which the rules below mark with comments, and nothing else."""

import json
import re

import pytest

import kibitz

RARE = """
import helpers

class Rare(Game):
    def __init__(self, size=3):
        if size < 1:
            raise ValueError("too small")
        self.scores = helpers.START[:]

    def play(self):
        if roll(20_000) == 1:
            self.scores[3] = 1  # crash
        if roll(500) == 1:
            self.scores[0] //= 0  # crash
        if roll(5000) == 1:
            tally("rare")
            if roll(2) == 3:
                tally("never")  # unrun
        if choose(0, ["go", "wait"]) == "wait" and roll(5000) == 1:
            while roll(6) < 7:  # endless
                pass
        return [helpers.worth(roll(6))]

    def __repr__(self):
        return "Rare"

@strategy
def clumsy(game, seat, options):
    return options[2 * (roll(900) == 1)]  # crash
"""
HELPERS = """
def zeros():
    return [0]

START = zeros()

def worth(face):
    if face > 6:
        return 0  # unrun
    return face

def spare():  # unrun
    return 1
"""
SECRETS = """
from copy import deepcopy
from kibitz import NOBODY, Dice

class Secrets(Game):
    def __init__(self):
        super().__init__(2)
        self.deck, self.shown = Pile(range(12), seen_by=NOBODY), Pile(seen_by=NOBODY)
        self.hands, self.cup = [Pile(seen_by=seat) for seat in range(2)], Dice(6, seen_by=NOBODY)

    def play(self):
        self.deck.shuffle()
        self.cup.roll(1)
        for pile in [*self.hands, self.shown]:
            self.deck.deal(pile, 3)
        self.shown.show()
        return [choose(seat, list(self.hands[seat])) for seat in range(2)]

@strategy
def player(game, seat, options):
    return options[({}) % 3]  # peek
"""


@pytest.fixture
def few_trials(monkeypatch):
    monkeypatch.setattr("kibitz.analysis.check.check._LINES_FOLLOWED", 3000)
    monkeypatch.setattr("kibitz.engine.observation.leaks.twin_trials._MOST_GAMES", 1)


def marked(*paths):
    return sorted(
        (path.name, number, match[1])
        for path in paths
        for number, line in enumerate(path.read_text().split("\n"), 1)
        if (match := re.search(r"# (\w+)$", line))
    )


def found(findings):
    return sorted((each["file"].rpartition("/")[2], each["line"], each["kind"]) for each in findings)


def test_rare_faults_are_found_and_their_commands_replay_them(write, run):
    paths = write(RARE), write(HELPERS, "helpers.py")

    done = run("check rules.py --seed 1 --max-steps 500 --games 100000 --json")

    result = json.loads(done.stdout)
    assert (done.exit_code, result["sound"], result["engine"]) == (1, False, "native")
    assert found(result["faults"] + result["notes"]) == marked(*paths)
    for fault in result["faults"]:
        replayed = run(fault["command"])
        assert replayed.exit_code == 1
        assert fault["message"].split("\n")[0] in replayed.stderr


@pytest.mark.parametrize(
    ("reading", "holder"),
    [
        ("game.deck.top", "deck"),
        ("max(game.hands[1 - seat])", "hands[1]"),
        ("5 in game.deck", "deck"),
        ("0 * len(list(game.deck))", "deck"),
        ("game.cup[0]", "cup"),
        ("[*game.deck, *game.hands[1 - seat]][0]", "deck"),
        ("max(deepcopy(game).hands[1 - seat])", "a hidden Pile"),
        ("len(game.deck) + len(game.cup) + bool(game.hands[1 - seat])", None),
        ("sum(game.hands[seat]) + game.shown.top", None),
        ("sum([*game.deck, *game.hands[1 - seat]])", None),
        ("pick([*game.deck, *game.hands[1 - seat]])", None),
        ("options[0] in game.deck", None),
    ],
)
def test_a_peek_is_a_read_of_what_the_seat_cannot_know(write, few_trials, reading, holder):
    path = write(SECRETS.format(reading))

    faults = kibitz.check(path, games=5, seed=1, engine="python").faults

    assert [(path.name, fault.line, fault.kind) for fault in faults] == (marked(path) if holder else [])
    assert all(f"player reads {holder}, which seat 0 cannot see" in fault.message for fault in faults)


def test_a_secret_in_a_variable_is_a_leak(write, run):
    rules = SECRETS.format("0").replace("self.shown.show()", "self.best = max(self.hands[1])")
    write(rules)

    done = run("check rules.py --games 5 --engine python")

    assert done.exit_code == 1
    assert "rules.py:16: a secret is copied into self.best" in done.stdout


def test_a_long_game_is_not_called_endless():
    result = kibitz.check("pig", "random", games=30, seed=1, max_steps=150, engine="python")

    assert result.sound
    assert [note.kind for note in result.notes] == ["long"]


def test_a_loop_that_takes_no_step_is_endless(write, monkeypatch):
    monkeypatch.setenv("KIBITZ_LOOP_SECONDS", "0.2")
    path = write("\nclass Idle(Game):\n    def play(self):\n        while self:\n            pass\n")

    assert [(each.kind, each.line) for each in kibitz.check(path, engine="python").faults] == [("endless", 4)]


def test_strategies_that_cannot_play_are_named(write, few_trials):
    more = "\n@strategy(ask='buy')\ndef lost(game, seat, options): ...\n@strategy\ndef picky(g, s, o, *, at): ...\n"

    result = kibitz.check(write(SECRETS.format("0") + more), games=2, engine="python")

    assert [(each.kind, each.agents) for each in result.faults] == [("unusable", ["lost"])]
    assert [(each.kind, each.agents) for each in result.notes] == [("untried", ["picky"])]


def test_recycle_lines_are_the_files_own(tmp_path):
    from kibitz.rules.loading.game_lookup import rules_file

    lines = rules_file("pairs_recycle").read_text().split("\n")
    at = next(number for number, line in enumerate(lines) if "(shuffle" in line)
    lines[at:at] = ["((> NUMP 99)", "  (shuffle (game hloc STOCK)))"]
    (tmp_path / "idle.rcy").write_text("\n".join(lines).replace("NUMP 99", "'NUMP 99"))

    result = kibitz.check(tmp_path / "idle.rcy", games=200, seed=1, engine="python")

    assert [(each.file.rpartition("/")[2], each.line) for each in result.notes] == [("idle.rcy", at + 2)]


def test_a_sound_game_passes_and_a_seed_repeats_it(run):
    first, second = (run("check orchard --seed 5") for _ in range(2))

    assert first.exit_code == 0
    assert first.stdout.endswith("No fault found: no crash, endless game, leak or peek.\n")
    assert "never ran" not in first.stdout
    assert first.stdout.split("\n")[0] == second.stdout.split("\n")[0]


@pytest.mark.parametrize(
    ("result", "is_peek"), [("self.deck.top", True), ("self.cup[0]", True), ("self.deck.top in self.shown", False)]
)
def test_a_read_in_the_rules_own_function_counts_only_if_it_tells(write, few_trials, result, is_peek):
    rules = SECRETS.format("game.inkling() + roll(2)").replace(
        "    def play", f"    def inkling(self): return {result}\n    def play"
    )

    faults = kibitz.check(write(rules), games=5, seed=1, engine="python").faults

    assert [(fault.kind, fault.line) for fault in faults] == [("peek", 11)] * is_peek


def test_picks_that_all_have_made_are_only_a_note():
    result = kibitz.check("dim_sum_trolley", "random", games=2, seed=1, engine="python")

    assert result.sound
    assert "open secret" in [note.kind for note in result.notes]


def test_the_profile_names_the_line_that_takes_the_time(write, few_trials):
    rules = write("""
        def stirred(seed):
            for _ in range(5000): seed = (seed * seed + roll(2)) % 1000003
            return seed

        class Stir(Game):
            def play(self):
                return [stirred(choose(0, [2, 3]))]

        @strategy
        def slow(game, seat, options):
            return options[sum(roll(3) for _ in range(200_000)) % 2]
    """)
    result = kibitz.check(rules, games=1, profile=True)

    assert [(each.agent, each.lines[0].line) for each in result.profiles] == [("random", 3), ("slow", 12)]
    assert result.profiles[0].lines[0].text.startswith("for _ in range(5000)")
    assert all(each.lines[0].share.low > 0.5 for each in result.profiles)
    with pytest.raises(kibitz.KibitzError, match="cannot go with --engine python"):
        kibitz.check(rules, profile=True, engine="python")
