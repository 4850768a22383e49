"""The tables, sheets and charts."""

import csv
import io
import json

from kibitz import simulate
from kibitz.report.simulate.impact_charts import charts
from kibitz.report.simulate.sheets import sheets
from kibitz.report.simulate.text import show
from tests.engine.impact import toys

NAMES = ["[bold]", "=1+1", "<script>", "\x1b[31m"]


def printed(capsys, game, agent=None, **more):
    show(simulate(game, agent, seed=1, impact=True, engine="python", **more))
    return " ".join(capsys.readouterr().out.split())


def test_names_stay_text_in_the_terminal(capsys):
    text = printed(capsys, toys.Names, games=400)

    assert all(name in text for name in ["Question: [red]", "[bold] 400", "<script> 400", "\\x1b[31m 400"])
    assert "Clearly stronger than most others: =1+1 ([red], +100.0)." in text
    assert "\x1b" not in text


def test_a_strategys_extra_games_are_owned_up_to(capsys):
    assert "come from 40 extra games" in printed(capsys, toys.Ladder, "first", games=10)


def test_a_long_question_is_cut_and_says_so(capsys):
    text = printed(capsys, toys.Lottery, games=100)

    assert "more options: see --csv or --json" in text
    assert "not measured" in text


def test_the_sheet_and_the_chart_hold_every_option():
    result = simulate(toys.Names, games=400, seed=1, impact=True, engine="python")

    [sheet, *_], [chart] = sheets(result), charts(result)

    rows = [dict(zip(sheet.columns, row, strict=True)) for row in sheet.rows]
    assert sorted(row["option"] for row in rows) == sorted(NAMES)
    assert (rows[0]["option"], rows[0]["win_effect"], rows[0]["verdict"]) == ("=1+1", 1, "strong")
    assert all(json.dumps(name) in chart.to_json() for name in NAMES[:3])


def test_without_the_flag_there_is_nothing():
    result = simulate(toys.Names, games=5, engine="python")

    assert (result.impact, sheets(result)[0].name, charts(result)) == (None, "seats", [])


def test_the_command_gives_json_and_csv_that_a_spreadsheet_will_not_run(cli):
    command = ["simulate", f"{toys.__file__}:Names", "--impact", "--games", "50", "--engine", "python"]

    options = json.loads(cli(*command, "--json").stdout)["impact"]["options"]
    cells = [cell for row in csv.reader(io.StringIO(cli(*command, "--csv").stdout)) for cell in row]

    assert set(options[0]["win"]) == {"mean", "low", "high", "taken", "passed"}
    assert [cell for cell in cells if cell.endswith("=1+1")] == ["'=1+1"]


def test_the_command_traces_and_finds_games_and_fails_with_a_game_that_does(cli, write):
    rules = write("""
    class Fragile(Game):
        def play(self):
            tally("face", face := roll(6))
            return [1 / (face - 6)]
    """)
    command = ["simulate", str(rules), "--seed", "1", "--engine", "python", "--json"]
    number = next(number for number in range(99) if simulate(rules, seed=1, trace=number, engine="python").fault)

    found, broken = cli(*command, "--find", "face > 0", "--games", str(number)), cli(*command, "--trace", str(number))

    assert (found.returncode, json.loads(found.stdout)["found"]) == (0, number)
    assert broken.returncode == 1
    assert "ZeroDivisionError" in json.loads(broken.stdout)["fault"]
    assert cli(*command, "--trace", "0", "--impact").returncode == 2


def test_to_pass_is_never_strong_and_no_kind_of_move_is_cut_from_the_table(write, run):
    write("""
        class Bazaar(Game):
            def play(self):
                coins = roll(4)
                gems = [("buy", gem) for gem in range(3) if coins == 4]
                junk = [("sell", item) for item in range(40) if (item + coins) % 4]
                move = choose(0, [None, ("take", "penny"), *gems, *junk])
                return roll(10) <= {"buy": 9, "sell": 1}.get(move and move[0], 6) - 3 * (move == ("buy", 0))
    """)
    line = "simulate rules.py --impact --games 2e5 --seed 1 --engine native"

    options = json.loads(run(f"{line} --json").stdout)["impact"]["options"]

    assert {each["option"][:4] for each in options if each["verdict"] == "strong"} == {"(buy"}
    assert all(f"(buy, {gem})" in run(line).stdout for gem in range(3))
