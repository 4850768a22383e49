"""The command on other people's machines: through a Windows pipe, and under a cap on address space."""

import json
import shutil
import subprocess
import sys

import pytest

SUITS = """
class Suits(Game):
    players = 1

    def play(self):
        tally("suit", at=pick(["♥"]))
        assert choose(0, ["♥"]) == "♥"
        return True
"""
WALK = """
class Walk(Game):
    def __init__(self, steps=20, sides=4):
        super().__init__(1)
        self.steps, self.sides = steps, sides

    def play(self):
        place = 0
        for _ in range(self.steps):
            place += roll(self.sides) * choose(0, [1, 2])
        return [abs(place)]
"""


@pytest.mark.parametrize("encoding", ["cp1252", "cp437", "ascii"])
@pytest.mark.parametrize("flags", ["--games 2 --csv", "--trace 0", "--games 2"])
def test_a_pipe_gets_utf_8(cli, write, flags, encoding):
    done = cli("simulate", str(write(SUITS)), "--engine", "python", *flags.split(), PYTHONIOENCODING=encoding)
    assert "♥" in done.stdout


def test_so_does_a_pipe_for_errors(cli, write):
    done = cli("simulate", str(write(SUITS.replace("==", "!="))), "--engine", "python", PYTHONIOENCODING="cp1252")
    assert '!= "♥"' in done.stderr


@pytest.fixture
def capped(write, tmp_path):
    if shutil.which("prlimit") is None:
        pytest.skip("there is no prlimit on the PATH")
    write(WALK, "walk.py")

    def capped(line, gigabytes=2, python=("-m", "kibitz")):
        command = ["prlimit", f"--as={int(gigabytes * 10**9)}", sys.executable, *python, *line.split()]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8", timeout=240)

    return capped


@pytest.mark.parametrize(("gigabytes", "steps"), [(6, 3), (2, 3), (2, 150)])
def test_a_game_is_solved(capped, gigabytes, steps):
    done = capped(f"solve walk.py --set steps={steps} --json", gigabytes)
    assert json.loads(done.stdout)["seats"][0]["score"] == pytest.approx(5 * steps)


def test_a_game_that_is_too_large_for_the_cap_says_so(capped):
    done = capped("solve walk.py --set steps=3000 --set sides=6", 1)
    assert done.returncode == 1
    # Where the memory runs out varies, and the words around these with it.
    assert "this process's address space is capped at 1 GB" in done.stderr


@pytest.mark.parametrize(
    "line",
    [
        "simulate walk.py -a mcts --set steps=2 --games 200 --jobs 32",
        "simulate walk.py -a mc --set steps=2 --trace 0",
        "compare walk.py -a optimal -a worst -a random --games 200",
        "check orchard --games 20",
    ],
)
def test_searches_traces_and_checks_work(capped, line):
    done = capped(line)
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    ("line", "gigabytes"),
    [
        ("report walk.py --set steps=2 --games 100 --out", 2),
        ("report walk.py --set steps=2 --games 100 --jobs 16 --out", 6),
        ("dice 2d6 --plot", 2),
    ],
)
def test_a_page_is_written_with_its_script(capped, line, gigabytes, tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "empty"))
    assert capped(f"{line} page.html", gigabytes).returncode == 0
    assert "window.vegaEmbed=" in (tmp_path / "page.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("gigabytes", "name"), [(6, "odds.png"), (2, "odds.svg"), (40, "odds.PNG")])
def test_a_picture_is_refused_before_the_run(capped, gigabytes, name):
    done = capped(f"dice 2d6 --plot {name}", gigabytes)
    assert (done.returncode, done.stdout) == (1, "")
    assert f"capped at {gigabytes} GB" in done.stderr
    assert "Write a page instead: odds.html" in done.stderr


def test_a_search_that_has_no_room_says_why(capped):
    done = capped("simulate walk.py -a mcts:iterations=10000000 --games 1", 1)
    assert done.returncode == 1
    assert done.stderr.startswith("there is not enough memory for this: this process's address space is capped at 1 GB")


def test_a_notebook_shows_the_tables_without_pictures(capped):
    done = capped("", python=("-c", "import kibitz; print(kibitz.dice('2d6')._repr_html_())"))
    assert "<table" in done.stdout
    assert "<img" not in done.stdout
    assert "capped at 2 GB" in done.stdout
