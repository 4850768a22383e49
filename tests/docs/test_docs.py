"""The code and commands in the docs run, and give the figures that the pages quote. Their links lead somewhere."""

import json
import re
import shlex
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from math import sqrt
from pathlib import Path
from pkgutil import resolve_name
from urllib.parse import unquote, urlsplit

import pytest
import typer

import kibitz
from kibitz.cli import app

DOCS = Path(__file__).parents[2] / "docs"
REFERENCE = (DOCS / "rules.md").read_text(encoding="utf-8")
TUTORIAL = (DOCS / "first-game.md").read_text(encoding="utf-8")

GAMES = 4000

# Each example of the reference by its game's name, with the text that follows it.
EXAMPLES = {
    re.search(r"class (\w+)\(Game\)", code)[1]: (code, after)
    for code, after in re.findall(r"```python\n(.*?)```(.*?)(?=```|\Z)", REFERENCE, re.DOTALL)
}

# Game, agent, where the figure lies in the results, and the words that quote it.
CLAIMS = [
    ("Seven", "random", "win", "won 1/6 of"),
    ("Picnic", "random", "win", "won 3/8 of"),
    ("SecondThrow", "random", "score", "scores 7/2 on"),
    ("Roshambo", "random", "tied", "tie 1/3 of"),
    ("Reroll", "keep_high", "score", "scores 85/4 on"),
    ("Swap", "random", "score", "scores 10 on"),
    ("Treasury", "random", "score", "scores 12/5 on"),
    ("PocketPair", "random", "win", "won 1/17 of"),
    ("Loot", "random", "score", "scores 2 on"),
    ("Bag", "random", "win", "won 3/10 of"),
    ("Draft", "random", "score", "score 15 on"),
    ("Informer", "random", "win", "win 1/3 of"),
    ("Sixes", "random", "score", "score 1/5 on"),
    ("Smuggler", "random", "win", "has 2/3 of"),
    ("Prize", "mc", "win", "wins 1/2 of"),
    ("Golf", "random", "win", "has 3/4 of"),
    ("TugOfWar", "random", "team", "has 1/2 of"),
    ("Siege", "random", "win", "has 7/12 of"),
    ("Throws", "random", "face[6]", "is 1/3 on"),
    ("Stop", "stop", "score", "scores 17/4 on"),
    ("Wager", "shrewd", "score", "scores 5/6 on"),
    ("Market", "thrifty", "score", "scores 4 on"),
    ("Doors", "Methodical", "score", "scores 1 on"),
]


def near(exact, sd=None):
    """Five standard errors. Without `sd` it is a share, which varies no more than a coin of that bias."""
    sd = sqrt(exact * (1 - exact)) if sd is None else sd
    return pytest.approx(float(exact), abs=5 * sd / sqrt(GAMES))


def blocks(language, page):
    return re.findall(rf"```{language}\n(.*?)```", page, re.DOTALL)


def play_example(name, folder, agent="random"):
    (folder / "loot.csv").write_text(blocks("csv", REFERENCE)[0], encoding="utf-8")
    path = folder / f"{name.lower()}.py"
    path.write_text(EXAMPLES[name][0], encoding="utf-8")
    engine = "native" if agent == "mc" else "python"
    return kibitz.simulate(path, agents=[agent], games=GAMES, seed=1, engine=engine)


@pytest.mark.parametrize(("name", "agent", "figure", "words"), CLAIMS, ids=[claim[0] for claim in CLAIMS])
def test_an_example_gives_the_figure_quoted_below_it(name, agent, figure, words, tmp_path):
    assert words in EXAMPLES[name][1]
    exact = Fraction(words.split()[1])

    result = play_example(name, tmp_path, agent)

    match figure:
        case "win":
            assert result.seats[0].win.mean == near(exact)
        case "team":
            assert [team.win.mean for team in result.teams] == [near(exact)] * 2
        case "tied":
            assert result.tied.mean == near(exact)
        case _:
            spread = result.seats[0].score if figure == "score" else result.tallies[figure]
            assert spread.mean == near(exact, spread.sd)


def test_every_example_is_run():
    assert len(EXAMPLES) == REFERENCE.count("```python")
    assert set(EXAMPLES) == {claim[0] for claim in CLAIMS} | {"Race", "InOrder"}


def test_the_race_favours_the_first_to_move(tmp_path):
    first, second = play_example("Race", tmp_path).seats
    assert first.win.low > second.win.high


def test_sets_always_iterate_in_ascending_order(tmp_path):
    assert play_example("InOrder", tmp_path).seats[0].score.mean == 1


def test_tallies_have_the_labels_in_the_table(tmp_path):
    labels = re.findall(r"^\| `tally\(.*\| `(.*)` \|$", REFERENCE, re.MULTILINE)
    assert len(labels) == 4
    assert set(labels) <= set(play_example("Throws", tmp_path).tallies)


def test_the_examples_use_every_name_of_the_rules_interface():
    code = "".join(code for code, _ in EXAMPLES.values())
    exported = {name: getattr(kibitz, name) for name in kibitz.__all__}
    for name, value in exported.items():
        if getattr(value, "__module__", "").startswith("kibitz.rules") and not name.endswith(("Error", "Warning")):
            assert re.search(rf"\b{name}\b", code), name
    for method in [name for name in {*vars(kibitz.Pile), *vars(kibitz.Dice)} if not name.startswith("_")]:
        assert f".{method}" in REFERENCE


@pytest.fixture(scope="module")
def tutorial_outputs(tmp_path_factory):
    """Follow the tutorial as a reader would, and return what each command printed."""
    folder = tmp_path_factory.mktemp("tutorial")
    rules, outputs = "", []
    for language, text in re.findall(r"```(\w+)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language == "python":
            rules = text if text.startswith("from kibitz") else f"{rules}\n\n{text}"
            (folder / "leap.py").write_text(rules, encoding="utf-8")
        else:
            program, *arguments = shlex.split(text)
            arguments += [f"--games={GAMES}", "--seed=1", "--engine=python", "--json"]
            command = [Path(sys.executable).with_name(program), *arguments]
            finished = subprocess.run(command, cwd=folder, capture_output=True, text=True)
            assert finished.returncode == 0, finished.stderr
            outputs.append(json.loads(finished.stdout))
    return outputs


def leap_odds(gap, throws_again):
    """The exact chance of a win, by trying all three dice."""
    faces = range(1, 7)
    totals = [max(a, b) + c if throws_again(a + b) else a + b for a in faces for b in faces for c in faces]
    return Fraction(sum(total >= gap for total in totals), len(totals))


STAY = leap_odds(8, lambda total: False)
RESTLESS = leap_odds(8, lambda total: True)
RANDOM = (STAY + RESTLESS) / 2
SENSIBLE = leap_odds(8, lambda total: total < 8)
WIDE_GAP = leap_odds(10, lambda total: total < 10)


@pytest.mark.parametrize(("command", "exact"), [(0, STAY), (1, RANDOM), (2, SENSIBLE), (4, WIDE_GAP)])
def test_the_tutorial_simulates_what_it_works_out_by_hand(command, exact, tutorial_outputs):
    assert f"or {float(exact):.1%}" in TUTORIAL
    assert tutorial_outputs[command]["seats"][0]["win"]["mean"] == near(exact)


def test_the_tutorial_compares_its_three_agents(tutorial_outputs):
    agents = {row["agent"]: row for row in tutorial_outputs[3]["agents"]}
    for name, exact in {"sensible": SENSIBLE, "restless": RESTLESS, "random": RANDOM}.items():
        assert f"| `{name}` | {float(exact):.1%} |" in TUTORIAL
        assert agents[name]["win"]["mean"] == near(exact)
    assert agents["sensible"]["p_best"] > 0.99


def test_the_tutorial_tallies_second_throws(tutorial_outputs):
    assert "should be 30/36" in TUTORIAL
    assert tutorial_outputs[4]["tallies"]["second throws"]["mean"] == near(Fraction(30, 36))


@pytest.mark.parametrize("name", ["decks", "exporting"])
def test_the_python_on_a_page_holds_its_own_assertions(name, tmp_path, monkeypatch):
    if name == "exporting":
        pytest.importorskip("pandas")
    page = (DOCS / f"{name}.md").read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    Path("cards.csv").write_text("".join(blocks("csv", page)), encoding="utf-8")
    assert blocks("python", page)
    for code in blocks("python", page):
        assert "assert " in code
        exec(compile(code, name, "exec"), {"__name__": "__main__"})


STUDIES = {path.stem: path.read_text(encoding="utf-8") for path in (DOCS / "studies").glob("*.md")}


def test_each_chart_of_a_study_comes_from_a_command_on_its_page():
    charts = []
    for page in STUDIES.values():
        charts += (shown := re.findall(r"!\[.*\]\((.*)\)", page))
        assert shown == re.findall(r"--plot (\S+)", page)
    assert sorted(charts) == sorted(path.name for path in (DOCS / "studies").glob("*.svg"))


@pytest.mark.parametrize("agent", ["greedy", "fullest"])
def test_the_orchard_study_quotes_the_exact_figures(agent):
    solved = kibitz.solve("orchard", [agent])
    assert re.search(rf"\| `{agent}` .* {solved.seats[0].win:.8%} \|", STUDIES["orchard"])
    assert f"| `{agent}` | {solved.tallies['useful rolls']:.4f} | {solved.tallies['rolls']:.4f} |" in STUDIES["orchard"]


def test_the_board_odds_study_quotes_the_exact_figures():
    page = STUDIES["board-odds"]
    outcomes = {each.value: each for each in kibitz.dice("2d10").outcomes}
    for target in (7, 8, 11, 15, 20):
        assert f"| {target} | {outcomes[target].at_least:.2f} | {outcomes[target].at_least_exact} |" in page
    tiles = kibitz.track(die="d6", throws=5).tiles
    for tile in (6, 7, 11, 30):
        assert f"{tiles[tile - 1].p:.{4 if tile == 30 else 2}%} | {tiles[tile - 1].p_exact} |" in page


COMMANDS = (DOCS / "commands.md").read_text(encoding="utf-8")
LIMITS = (DOCS / "limits.md").read_text(encoding="utf-8")
PAGES = [DOCS.parent / "README.md", *sorted(DOCS.rglob("*.md"))]


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(encoding="utf-8"), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings)
    return {f"{name}-{repeat}" if repeat else name for name, count in names.items() for repeat in range(count)}


def links(page):
    """The file and the anchor of each relative link and image."""
    targets = map(urlsplit, re.findall(r"\]\(([^)\s]*)", re.sub(r"`[^`]*`", "", prose(page))))
    return [
        ((page.parent / unquote(target.path)).resolve() if target.path else page, target.fragment)
        for target in targets
        if not target.scheme
    ]


def broken_links(page):
    return [
        (path, anchor)
        for path, anchor in links(page)
        if not path.exists() or (anchor and path.suffix == ".md" and anchor not in anchors(path))
    ]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_every_link_and_image_leads_somewhere(page):
    assert broken_links(page) == []


def test_a_broken_link_would_be_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# `--a` b!\n# C\n# C\n[1](#--a-b) [2](page.md#c-1) [3](https://example.org) `x[0](y)`\n"
        "```\n# D\n```\n[`4`](#d) ![5](gone.png) [6\n7](page.md#c-2)\n",
        encoding="utf-8",
    )
    assert [anchor or path.name for path, anchor in broken_links(page)] == ["d", "gone.png", "c-2"]


def test_every_page_and_picture_can_be_reached_from_the_readme():
    reached = [PAGES[0].resolve()]
    for page in reached:
        if page.suffix == ".md" and page.exists():
            reached += {path for path, _ in links(page)} - set(reached)
    assert {path.resolve() for path in DOCS.rglob("*.*") if not path.name.startswith(".")} <= set(reached)


@pytest.mark.parametrize("name", typer.main.get_command(app).commands)
def test_a_command_is_listed_and_its_flags_are_on_its_page_or_among_the_shared(name):
    page = re.search(rf"^\| \[`{name}`\]\(([^#)]*)", COMMANDS, re.MULTILINE)[1] or "commands.md"
    told = set(re.findall(r"--[a-z-]+", COMMANDS + (DOCS / page).read_text(encoding="utf-8")))
    options = [each for each in typer.main.get_command(app).commands[name].params if not getattr(each, "hidden", False)]
    assert {flag for each in options for flag in each.opts if flag.startswith("--")} <= told


def test_every_bundled_game_is_listed():
    listed = re.findall(r"\[`(\w+)`\]\(\.\./src/kibitz/games/\1\.", COMMANDS)
    assert sorted(listed) == sorted(game.name for game in kibitz.games().games)


def test_the_commands_page_quotes_what_simulate_prints(cli):
    command, quoted = re.search(r"```console\n\$ kibitz (.*)\n([^`]*)```", COMMANDS).groups()
    printed = [line.rstrip() for line in cli(*shlex.split(command), COLUMNS="100").stdout.splitlines()]
    assert [line for line in quoted.splitlines() if line not in printed and line != "…"] == []


def test_the_search_page_quotes_what_inference_gains(cli):
    page = (DOCS / "search.md").read_text(encoding="utf-8")
    game, flags, quoted = re.search(r"\$ kibitz compare (tests/\S+) (.*)\n([^`]*)```", page).groups()
    printed = cli("compare", str(DOCS.parent / game), *shlex.split(flags), COLUMNS="100").stdout.splitlines()
    assert set(quoted.splitlines()) - {"…"} <= {line.rstrip() for line in printed}


# Each constant, and the words of the page around its value.
BOUNDS = {
    "adapters.actions._MOST_WHOLE": "holds {} options",
    "adapters.vector.MOST_GAMES": "| {} games in a vector",
    "analysis.simulate.conditions._MOST_TOKENS": "| {} names",
    "analysis.simulate.find.MOST_MATCHES": "first {} matches",
    "analysis.notation.patterns.MOST_FACES": "kept from again | {} |",
    "analysis.notation.reader.MOST_CHARACTERS": "| {} characters",
    "analysis.notation.weights.MOST_VALUES": "| {} of each",
    "analysis.report.report.MOST_PROFILES": "| {} games or settings",
    "analysis.variants.grid.MOST_VARIANTS": "| {} settings",
    "players.learned.network.MOST_SCORED": "| {} options are scored",
    "engine.learned.subjects.MOST_SUBJECTS": "up to {} cards or options",
    "players.learned.network.MOST_ROWS": "| {} rows of the network",
    "engine.training.teaching.MOST_STRATEGIES": "the first {} strategies",
    "cards.limits.MOST_CARDS": "| Cards | {},",
    "cards.limits.MOST_CARDS_FOR_SUBSETS": "`subsets` | {} |",
    "cards.limits.MOST_ITEMS": "of a trial | {} |",
    "cards.limits.MOST_SEATS": "| Players | {} |",
    "compiler.machine.DEEPEST_RECURSION": "| {} levels of recursion",
    "engine.checks.trials._MOST_GAMES": "up to {} games on the Python engine",
    "engine.core.impact_sums.MOST_OPTIONS": "| {} different options",
    "engine.core.interface.DEFAULT_MAX_STEPS": "| {} [steps]",
    "engine.observation.account.records.MOST_FORKS": "first {} steps of a game",
    "engine.observation.account.twins._MOST_STEPS": "has {} steps for a choice",
    "engine.observation.features.recall.MOST_SEATS": "| {} seats, and for `position.features()`",
    "engine.observation.features.recall.REMEMBERED": "the last {} choices",
    "engine.observation.features.survey._MOST_FEATURES": "the {} commonest entries",
    "engine.observation.leaks.origins._MOST_LEAKS": "Up to {} are reported",
    "engine.observation.leaks.runners._MOST_FORKS": "first {} steps of up to",
    "engine.observation.leaks.runners.NativeRunner.budget_for_choices": "trial games of {} steps in all",
    "engine.observation.leaks.runners.NativeRunner.budget_for_twins": "twins have taken {} steps",
    "engine.observation.leaks.runners.PythonRunner.budget_for_choices": "or {} if the rules do not compile",
    "engine.observation.leaks.runners.PythonRunner.budget_for_twins": "do not compile get {} steps",
    "engine.observation.leaks.twin_trials._MOST_GAMES": "steps of up to {} games",
    "engine.search.replays.MOST_DEALS": "up to {} deals",
    "engine.core.series.MOST_VALUES": "| {} different values",
    "engine.solving.explorer.DEFAULT_MAX_STATES": "| {} positions",
    "engine.solving.solution.MOST_SEATS": "| {} seats, and 4 MB",
    "engine.core.tallies.MOST_GROUPS": "| {} groups",
    "engine.core.tallies.MOST_TALLIES": "| {} different tallies",
    "players.search.agents.MOST_BUDGET": "and {} `rollouts`",
    "recycle.checker.grammar.MOST_OPERANDS": "inside one pair of brackets | {} |",
    "recycle.reader.MOST_DEPTH": "| Nested brackets | {} |",
    "rules.actions.MOST_ITEMS": "| {} items",
    "rules.decks.card_builder.MOST_CARDS": "| {} cards",
    "rules.decks.grid.MOST_CELLS": " {} cells",
    "rules.source.error_messages.MOST_DEPTH": "| {} nested calls",
    "rules.seat_layout.MOST_PLAYERS": "| {} seats |",
    "analysis.playtest.review._MOST_CHOICES": "at {} of a seat's choices",
    "report.play.prompts.MOST_OPTIONS": "A table lists {} options",
    "workbench.limits.ANSWER_SECONDS": "a move | {} seconds",
    "workbench.limits.MOST_COMMENT": "comments of {} characters",
    "workbench.limits.MOST_COMMENTS": "and {} comments",
    "workbench.limits.MOST_CONNECTIONS": "| {} pages open",
    "workbench.limits.MOST_MESSAGES": "{} messages in",
    "workbench.limits.MOST_MESSAGE_BYTES": "message | {} bytes",
    "workbench.limits.MOST_NAME": "{} characters in a name",
    "workbench.limits.MOST_REQUESTS": "| {} requests",
    "workbench.limits.MOST_SEATS": "each with {} seats",
    "workbench.limits.MOST_SETTINGS": "| {} settings of",
    "workbench.limits.MOST_TABLES": "| {} tables in play",
    "workbench.work.afterwards.MOST_FRAMES": "a replay {} moves",
}


@pytest.mark.parametrize("constant", BOUNDS)
def test_the_limits_page_has_the_bounds_of_the_source(constant):
    if constant.startswith("adapters.vector"):
        pytest.importorskip("gymnasium")
    assert BOUNDS[constant].format(f"{resolve_name(f'kibitz.{constant}'):,}") in LIMITS
