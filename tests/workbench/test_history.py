"""The stored format, and what is exported from it."""

import shutil
import sqlite3
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

import kibitz
from kibitz.rules.decks.sheets_read import sheets_read
from kibitz.workbench import history
from kibitz.workbench.exports import deck_file
from kibitz.workbench.history import History, Move, history_file
from kibitz.workbench.library import Library
from kibitz.workbench.tables import seconds_of
from kibitz.workbench.work.decks import decks_of
from tests.workbench.client import Host, Server, Socket, fetch

STORED = Path(__file__).parent / "stored"


def test_a_history_of_format_1_opens_whole(folder):
    """Nothing may rewrite that file."""
    shutil.copy(STORED / "format-1.kibitz", folder / "vault.py.kibitz")
    with Server(folder, "vault.py", "--quick") as server:
        designer = Host(server.address)
        designer.send("compare", version=2, against=1)
        shown, state = designer.figures(2), designer.state
        assert [each["changes"] for each in state["versions"]["all"]][-2:] == [["Gem.points 4 → 7"], []]
        assert shown["games"] == 10_000 and shown["findings"][0].startswith("The mean score of seat 0 rises from 4.66")
        assert b"headline" in fetch(f"{server.address}findings/1").body
        designer.send("restore", version=2)
        designer.wait(lambda state: state["controls"]["settings"] == {"Gem.points": "7"})
        assert b"Gem,3,7" in fetch(f"{server.address}decks/0.csv").body

        unfinished, finished = designer.wait(lambda state: state["tables"])["tables"]
        assert (finished["seats"][0]["name"], finished["comments"]) == ("Ann", [{"seat": 0, "text": "Too short."}])
        replay = Socket(f"{server.address}tables/{finished['number']}/")
        replay.send("replay", seat=0)
        assert replay.next("replay")["frames"][-1]["ending"] == finished["ending"]
        assert Socket(unfinished["seats"][0]["links"][0]).question()["prompt"]["ask"] == "mark"


def test_a_file_that_cannot_be_read_is_named_and_left_alone(tmp_path):
    newer, foreign, damaged = (tmp_path / name for name in ("newer", "foreign", "damaged"))
    History(newer).close()
    for file, statement in ((newer, "PRAGMA user_version = 2"), (foreign, "CREATE TABLE theirs (x)")):
        with closing(sqlite3.connect(file)) as db:
            db.execute(statement)
    damaged.write_text("not a database, " * 100)

    for file, words in ((newer, "has format 2"), (foreign, "another program's"), (damaged, "not a database")):
        before = file.read_bytes()
        with pytest.raises(kibitz.KibitzError, match=f"{file.name}.*{words}"):
            History(file)
        assert file.read_bytes() == before


def test_it_lies_beside_the_game_if_it_can(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(history.platformdirs, "user_data_path", lambda *name, **more: tmp_path / "data")
    own, bundled = Library(str(folder / "vault.py")).first, Library("pig").first
    assert history_file(own) == folder / "vault.py.kibitz"
    assert history_file(bundled) == tmp_path / "data" / "history" / "pig.kibitz"

    history_file(own).write_bytes(b"so far")
    monkeypatch.setattr(history.os, "access", lambda path, mode: False)
    assert history_file(own).parent == tmp_path / "data" / "history"
    assert history_file(own).read_bytes() == b"so far"


@pytest.mark.filterwarnings("ignore::kibitz.KibitzWarning")
@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_an_exported_deck_reads_as_the_trials_played(tmp_path, encoding):
    file = tmp_path / "deck.csv"
    file.write_text("My deck;;;\n\nName;Weight;Text;Qty\nFée;1,5;+1 card;2\nOgre;-2,25;=SUM(A1);1\n", encoding=encoding)
    with sheets_read() as sheets:
        kibitz.read_cards(file, count="Qty")
    [deck] = decks_of(kibitz.Game(), sheets)

    file.write_bytes(deck_file(deck, {"Fée.weight": "0.125", "Ogre.copies": "2", "Fée.text": "@home; now"}))

    cards = [(card.name, card.weight, card.text) for card in kibitz.read_cards(file, count="Qty")]
    assert cards == [("Fée", 0.125, "@home; now")] * 2 + [("Ogre", -2.25, "=SUM(A1)")] * 2
    assert '"\t=SUM(A1)"' in file.read_text("utf-8-sig") and file.read_text("utf-8-sig").startswith(
        "My deck;;;\n;;;\nName"
    )


def test_a_games_minutes_leave_out_long_breaks():
    moves = [(None, 0), (7, 1000), (None, 1001), (20, 1021), (9000, 10_021), (4, 10_025)]
    assert seconds_of([Move(step, 0, 0, "", *times) for step, times in enumerate(moves)]) == 7 + 1 + 20 + 600 + 4


def test_damage_or_a_lock_is_told_whenever_it_comes(tmp_path, monkeypatch):
    monkeypatch.setattr(history.sqlite3, "connect", partial(sqlite3.connect, timeout=0))
    file = Path(shutil.copy(STORED / "format-1.kibitz", tmp_path))
    with closing(History(file)) as opened, closing(sqlite3.connect(file)) as other:
        [page] = other.execute("SELECT rootpage FROM sqlite_master WHERE name = 'moves'").fetchone()
        [size] = other.execute("PRAGMA page_size").fetchone()
        other.execute("BEGIN EXCLUSIVE")
        with pytest.raises(kibitz.KibitzError, match=r"cannot read the history .* locked"):
            opened.tables()
        with pytest.raises(kibitz.KibitzError, match="locked\nClose the program"):
            History(file)
    with file.open("r+b") as damaged:
        damaged.seek((page - 1) * size)
        damaged.write(bytes(size))
    with pytest.raises(kibitz.KibitzError, match=r"cannot open the history .*\nTo start a new one"):
        History(file)


def test_two_servers_share_a_history(server, host):
    [link] = host.table("playtest", ["", "first", "first"])
    seat = Socket(link)
    hiding = seat.question()
    with Server(server.folder, "vault.py", "--quick") as second:
        twin = Socket(link.replace(f":{server.port}/", f":{second.port}/"))
        twin.answer(twin.question())
        bidding = twin.question()
        seat.answer(hiding)
        assert "another `kibitz open`" in seat.next("refusal")["text"]
        assert seat.question() == bidding

        other = Host(second.address)
        other.send("set", name="head_start", value="1")
        number = other.wait(lambda state: state["controls"]["version"] == 2)["controls"]["version"]
    host.send("compare", version=number, against=1)
    assert host.wait(lambda state: state["figures"]["version"] == 2)["figures"]["changes"] == ["head_start 0 → 1"]


def test_each_game_of_a_file_is_offered(tmp_path):
    (tmp_path / "one.py").write_text("class A(Game): ...\nclass Card(NamedTuple): ...")
    (tmp_path / "two.py").write_text("class A(Game): ...\nclass B(kibitz.Game): ...")
    own = [key for key, each in Library(str(tmp_path)).sources().items() if not each.is_bundled]
    assert own == ["one.py", "two.py", "two.py:A", "two.py:B"]
