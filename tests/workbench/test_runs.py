"""Versions, their figures, and work that goes wrong."""

import io
import json
import zipfile
from textwrap import dedent

import kibitz
from kibitz.report.formats.as_json import as_data
from tests.workbench.client import Designer, Host, Server, Socket, fetch

ELSEWHERE = """
import json
from kibitz import Game, choose, read_cards, roll
from helper import BONUS

class Sum(Game):
    def __init__(self):
        self.cards = read_cards({deck!r})
        with open("extra.json") as file:
            self.extra = json.load(file)

    def play(self):
        return [roll(6) + self.cards[0].points + BONUS + self.extra + choose(0, [0, 1])]
"""
TRAP = """
import os
from kibitz import Game, choose

class Trap(Game):
    def play(self):
        code = choose(0, range(10**6))
        if code == 1:
            os._exit(3)
        while code == 2:
            pass
        return [1 // (code - 3)]
"""
PICK = """
from kibitz import Game, choose, roll

class Pick(Game):
    def __init__(self):
        super().__init__(2)

    def play(self):
        return [choose(seat, [0, 9, 1]) + roll(6) for seat in range(2)]
"""


def test_each_version_plays_its_own_files_and_gives_the_figures_of_diff(server, tmp_path):
    deck, folder = tmp_path / "far.csv", server.folder
    files = {deck: "Name,Points\nAce,{}\n", folder / "helper.py": "BONUS = {}0\n", folder / "extra.json": "{}00"}
    for file, text in files.items():
        file.write_text(text.format(1))
    (folder / "sum.py").write_text(ELSEWHERE.format(deck=str(deck)))
    designer = Designer(server.game("sum.py"))
    designer.figures(1)

    for version, (file, text) in enumerate(files.items(), 2):
        file.write_text(text.format(2))
        score = designer.figures(version)["rows"][0]
        assert (score["name"], round(score["difference"]["mean"], 9)) == ("score", 10 ** (version - 2))

    old, new = (zipfile.ZipFile(io.BytesIO(fetch(f"{designer.page}versions/{n}.zip").body)) for n in (3, 4))
    assert (old.read("extra.json"), new.read("extra.json")) == (b"100", b"200")
    for name, extra in (("old", 100), ("new", 200)):
        (tmp_path / f"{name}.py").write_text(
            "from kibitz import *\nclass Sum(Game):\n"
            f"    def play(self):\n        return [roll(6) + 22 + {extra} + choose(0, [0, 1])]\n"
        )
    [run] = json.loads(new.read("kibitz-runs.json"))["runs"]
    expected = kibitz.diff(tmp_path / "old.py", tmp_path / "new.py", seed=0, engine="python")
    assert run["result"]["figures"] == as_data(expected.figures)
    designer.close()


def test_a_crash_or_an_endless_loop_takes_down_only_its_own_work(server, host):
    (server.folder / "trap.py").write_text(TRAP)
    bystander = Socket(host.table("playtest", ["", "first", "first"])[0])
    waiting, designer = bystander.question(), Host(server.game("trap.py"))

    for code, words in ((1, "exit status 3"), (2, "trap.py:10"), (3, "trap.py:12: ZeroDivisionError")):
        seat = Socket(designer.table("playtest", [""])[0])
        frame = seat.question()
        assert frame["prompt"]["numbers"] == ["0", "1", "1000000"]
        seat.send("move", turn=0, pick=code)
        assert "trap.py" not in seat.until(lambda message: message.get("fault"))["fault"]
        assert words in designer.wait(lambda state: state["tables"][0]["fault"])["tables"][0]["fault"]

    # No watchdog can stop this one, and the next save does.
    (server.folder / "trap.py").write_text(dedent(TRAP) + "\nimport itertools\nany(itertools.repeat(0))\n")
    designer.wait(lambda state: state["figures"]["is_reading"])
    bystander.answer(waiting)
    assert bystander.question()["turn"] == 1
    (server.folder / "trap.py").write_text(TRAP + "\nos._exit(4)\n")
    # The file may first be read while it is still empty.
    assert designer.wait(lambda state: "exit status 4" in (state["faults"]["rules"] or ""))
    designer.close()


def test_a_bad_setting_is_told_and_can_be_mended(host):
    host.send("set", name="rounds", value="many")
    assert "needs a number for rounds" in host.wait(lambda state: state["faults"]["rules"])["faults"]["rules"]
    host.send("set", name="rounds", value=None)
    assert host.wait(lambda state: not state["faults"]["rules"])["versions"]["current"] == 1


def test_the_expert_follows_takes_a_seat_and_gives_hints(tmp_path):
    (tmp_path / "pick.py").write_text(PICK)
    with Server(tmp_path, "pick.py", "--effort", "0.02") as server:
        designer = Designer(server.address)
        designer.cancels = ("Findings of version 1, by",)
        designer.send("player", name="expert")
        rows = designer.wait(lambda state: state["figures"]["player"] == "expert") and designer.figures(1)["rows"]
        # Its best play scores 12.5, and random play 6.8.
        assert next(row["mean"] for row in rows if row["name"] == "score[seat 0]") > 12

        seat = Socket(designer.table("practice", ["expert", ""])[0])
        frame = seat.question()
        assert [word["text"] for word in frame["news"][0]] == ["seat 0", "chooses", "9"]
        seat.send("hint")
        assert seat.next("hint") == {"type": "hint", "turn": 0, "pick": 1, "agent": "expert"}

        seat.answer(frame)
        seat.question()
        seat.send("review", seat=1, by_expert=True)
        review = seat.next("review")
        assert review["result"]["playout"] == "kibitz.expert:effort=0.02"
        assert [(each["taken"], each["better"]) for each in review["mistakes"]] == [("0", "9")]
