import csv
import io
import json

import pytest

import kibitz
from kibitz import KibitzError, KibitzWarning, UsageError
from kibitz.report.plots import charts_of, svg_of

RACE = """
    class Race(Game):
        def __init__(self, players: int = 2, bonus: int = 0, name: str = "plain"):
            super().__init__(players)
            self.bonus, self.name = bonus, name
        def play(self):
            tally(self.name, 6 // (self.bonus - 9))
            return [roll(6) + self.bonus * (seat == 0) for seat in range(self.players)]
"""


def test_the_command_gives_the_keys_that_scripts_read(cli, write):
    write(RACE)
    done = cli("sweep", "rules.py", "--vary", "bonus=0..1", "--vary", "players=2,3", "--engine", "python", "--json")
    rows = json.loads(done.stdout)["rows"]
    assert [row["set"] for row in rows] == [{"bonus": b, "players": p} for b in (0, 1) for p in (2, 3)]
    assert [len(row["seats"]) for row in rows] == [2, 3, 2, 3]
    assert rows[0]["tallies"]["plain"]["mean"] == -1
    assert rows[0]["difference"] is None
    assert len(rows[1]["difference"]["seats"]) == 2
    assert rows[2]["difference"]["seats"][0]["score"]["mean"] == pytest.approx(1)


def test_names_stay_text(cli, write):
    write(RACE)
    command = ["sweep", "rules.py", "--vary", "name=[bold],=1+1,<script>", "--games", "20", "--engine", "python"]
    assert all(name in cli(*command).stdout for name in ("[bold]", "=1+1", "<script>"))
    lines = list(csv.reader(io.StringIO(cli(*command, "--csv").stdout)))
    assert "<script>" in lines[0]
    assert not any(cell.startswith("=") for line in lines for cell in line)


def test_a_sheet_has_a_line_for_each_setting(write):
    result = kibitz.sweep(write(RACE), ["bonus=0..2", "name=games"], games=50, engine="python")
    frame = result.to_pandas()
    assert list(frame["bonus"]) == [0, 1, 2]
    assert list(frame["games"]) == [50] * 3
    assert list(frame["tally:games"]) == [-1] * 3
    assert frame["win[seat 0]_change_low"][2] == result.rows[2].difference.seats[0].win.low


@pytest.mark.parametrize("vary", ["bonus=0..3", ["players=2,3", "name=a,b"]])
def test_charts_are_drawn(write, vary):
    values, changes, *_ = charts_of(kibitz.sweep(write(RACE), vary, games=20, engine="python"))
    assert "Win share" in svg_of(values)
    measure = "the gap from an even share" if "players=2,3" in vary else "win share"
    assert f"Change in {measure}" in json.dumps(changes.to_dict())


def test_a_fault_names_its_setting(write):
    with pytest.raises(KibitzError, match=r"(?s)rules.py:7: .*--set bonus=9.*That was with bonus=9\.$"):
        kibitz.sweep(write(RACE), "bonus=8,9", games=5, engine="python")


def test_a_setting_that_cannot_be_built_is_found_before_any_game(write):
    played = []
    with pytest.raises(KibitzError, match="That was with players=0"):
        kibitz.sweep(write(RACE), "players=2,0", progress=lambda *counts: played.append(counts))
    assert not played


def test_something_must_be_varied():
    with pytest.raises(UsageError, match="fruit, ravens and basket"):
        kibitz.sweep("orchard")


def test_the_fallback_is_warned_of_once(write):
    game = write(RACE.replace("tally(self.name,", "id(self); tally(self.name,"))
    with pytest.warns(KibitzWarning, match="Python engine") as caught:
        result = kibitz.sweep(game, "bonus=0..4", games=5)
    assert (result.engine, len(caught)) == ("python", 1)


def test_an_edit_in_the_middle_is_refused(write):
    game = write(RACE)
    with pytest.raises(KibitzError, match="was changed while it was being played"):
        kibitz.sweep(game, "bonus=0,1", games=5, engine="python", progress=lambda *_: write(RACE.replace("6)", "8)")))


def test_ctrl_c_keeps_the_rows_so_far(write):
    def interrupt(played, planned):
        if played > 200:
            raise KeyboardInterrupt

    with pytest.raises(kibitz.Interrupted) as stop:
        kibitz.sweep(write(RACE), "bonus=0..4", games=100, engine="python", progress=interrupt)
    assert stop.value.result.interrupted
    assert [(row.set["bonus"], row.games) for row in stop.value.result.rows] == [(0, 100), (1, 100)]


def test_a_precision_holds_in_every_row(write):
    first, second = kibitz.sweep(write(RACE), "bonus=5,0", precision=0.05, seed=1, engine="python").rows
    assert first.games == second.games > 1000
    assert second.seats[0].win.high - second.seats[0].win.low <= 0.05
    assert second.difference.seats[0].win.low < 0.5 - 71 / 72 < second.difference.seats[0].win.high


def test_an_agent_of_the_users_own_plays_every_row():
    def first(view):
        return view.options[0]

    own, favorite = (
        kibitz.sweep("orchard", "ravens=7..9", each, games=20, seed=1, engine="python") for each in (first, "favorite")
    )
    assert [row.tallies for row in own.rows] == [row.tallies for row in favorite.rows]
