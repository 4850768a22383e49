"""Each command and its flags. A flag goes to the analysis as the argument of its name."""

import math
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from inspect import Parameter
from typing import TYPE_CHECKING, Any

from typer import Context, Exit, Typer

import kibitz
from kibitz.cli import completion
from kibitz.cli.command_runner import FAULTY_INPUT, answer
from kibitz.cli.options import argument, option, repeated, required, switch, with_flags
from kibitz.cli.progress import ProgressBar, ProgressLine
from kibitz.report.formats.safe_text import inert
from kibitz.report.topics import show
from kibitz.rules.errors import UsageError

if TYPE_CHECKING:
    from kibitz.analysis.convert import Conversion

app = Typer(
    rich_markup_mode=None,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def command(*flags: Parameter, **settings: Any) -> Callable[[Callable[[Context], None]], Callable[..., None]]:
    """The help lists the flags in this order."""
    return lambda run: app.command(context_settings=settings)(with_flags(run, flags))


_rules = partial(argument, autocompletion=completion.games)
_agents = partial(repeated, "--agent -a", "AGENT", name="agents")
_games = partial(option, "--games", "N")

# The flags that commands share. Numbers stay text here: the analyses read and check them.
GAME = _rules("game", "GAME", "A bundled game's name, or a rules file.")
AGENTS = _agents("random, or a strategy such as hold:at=25. One fills every seat; several fill them in order.")
SET = repeated("--set", "NAME=VALUE", "A game parameter. May repeat.")
VARY = repeated("--vary", "NAME=VALUES", "A parameter and its values, as 5..12 or 1,2,4. May repeat.")
GAMES = _games("How many games, such as 500 or 1e7. The default is 10,000.")
SIMULATED_GAMES = _games("Also simulate so many games, such as 500 or 1e6.")
SEED = option("--seed", "N", "The same seed gives the same result. The default is a fresh one.")

SIGMA = option("--sigma", "S", "Intervals cover as much as S standard deviations do. The default is 95%.")
PRIOR = option(
    "--prior",
    "uniform|jeffreys|A,B",
    "The Beta prior of a win share. The default is uniform.",
    autocompletion=completion.one_of("uniform", "jeffreys"),
)
PRECISION = option("--precision", "WIDTH", "Play until no win interval is wider. --games is then the limit.")
INTERVALS = SIGMA, PRIOR, PRECISION

ENGINE = option(
    "--engine",
    "native|python",
    "With native, rules that do not compile are an error.",
    autocompletion=completion.one_of("native", "python"),
)
JOBS = option("--jobs", "N", "Threads. The default is every core.")
CLUSTER = option(
    "--cluster",
    "ADDRESS",
    "Play on a Dask cluster: a scheduler's address, or local.",
    autocompletion=completion.one_of("local"),
)
MAX_STEPS = option(
    "--max-steps", "N", "A game with more rolls, draws and choices is unfinished. The default is 100,000."
)
RUNNING = ENGINE, JOBS, CLUSTER, MAX_STEPS

EVERY_ROW = switch("--all", "List even the rows at the ends that are under 0.0001%.", name="every_row")
PLOT = option("--plot", "FILE", "Also draw charts, to a .png, .svg or .html file.")
CSV = option("--csv", "[FILE]", "The tables as CSV: to a .csv file, or else to standard output.")
JSON = switch("--json", "Print one JSON object, and nothing else, on standard output.", name="as_json")
OUTPUTS = PLOT, CSV, JSON


@command(CSV, JSON)
def games(context: Context) -> None:
    """List the bundled games, with their parameters and strategies."""
    answer(kibitz.games, context.params)


@command(argument("name", "NAME", "The game's name, or a path."), JSON)
def new(context: Context) -> None:
    """Write a small commented rules file to start from."""
    answer(kibitz.new, context.params)


CHECK_AGENTS = _agents("A strategy to try, such as hold:at=25. May repeat. The default is all of the game's.")
CHECK_GAMES = _games("How many games for each lineup. The default is as many as take a few seconds, compiling apart.")
PROFILE = switch("--profile", "Also show which lines of the rules take the time.")


@command(GAME, CHECK_AGENTS, SET, CHECK_GAMES, PROFILE, SEED, ENGINE, JOBS, MAX_STEPS, CSV, JSON)
def check(context: Context) -> None:
    """Are my rules sound? The exit status is 1 if a fault is found."""
    if not answer(kibitz.check, context.params, ProgressBar()).sound:
        raise Exit(FAULTY_INPUT)


OPPONENTS = _agents("random, a strategy, mc, mcts or optimal. One fills every other seat; several fill them in order.")
SEAT = option("--seat", "N", "Your seat. The default is 0.")


@command(GAME, OPPONENTS, SEAT, SET, SEED, ENGINE, MAX_STEPS, JSON)
def play(context: Context) -> None:
    """Let me try it, against the computer."""
    from kibitz.cli.human_player import play as take_seat

    if reconfigure := getattr(sys.stdin, "reconfigure", None):
        reconfigure(errors="replace")
    if sys.stdin is not None and sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  (gives `input` the arrow keys)
    answer(take_seat, context.params)


PLACE = Parameter.replace(
    _rules("game", "[GAME|FOLDER]", "A bundled game's name, a rules file or a folder. The default is this folder."),
    default=None,
)
PORT = option("--port", "N", "The port to listen on. The default is one that is free.")
NO_BROWSER = switch("--no-browser", "Print the address, and open no page.")
SHARE = switch("--share", "Let playtesters on this network take seats, each by a link.")

QUICK = switch("--quick", "Train no expert until the page asks for one.")
OPEN_EFFORT = option("--effort", "N", "The learned players learn N times as long as usual.")


@command(PLACE, PORT, NO_BROWSER, SHARE, QUICK, OPEN_EFFORT, JOBS, JSON)
def open(context: Context) -> None:
    """Let me work on it, and play it, in a browser."""
    from kibitz.cli.workbench import serve

    serve(context.params)


BY = option("--by", "TALLY", "Split the results by a tally's value.")
IMPACT = switch("--impact", "Which option is too strong? What taking each one does.")
TRACE = option("--trace", "N", "Tell game N of the seed, move by move.")
FIND = option("--find", "CONDITION", 'Find games, such as "rounds>20".')


@command(GAME, AGENTS, SET, GAMES, SEED, BY, IMPACT, TRACE, FIND, *INTERVALS, *RUNNING, *OUTPUTS)
def simulate(context: Context) -> None:
    """Who wins, and how long does it take?"""
    result = answer(kibitz.simulate, context.params, ProgressBar())
    if getattr(result, "fault", None) is not None:
        raise Exit(FAULTY_INPUT)


ENTRANTS = _agents("An agent to try. May repeat. The default is all of the game's strategies, and random.")
ROTATE = switch("--rotate", "Try each agent in every seat.")
ROUND_ROBIN = switch("--round-robin", "Set the agents against each other.")


@command(GAME, ENTRANTS, SET, GAMES, SEED, ROTATE, ROUND_ROBIN, *INTERVALS, *RUNNING, *OUTPUTS)
def compare(context: Context) -> None:
    """Which strategy is best?"""
    answer(kibitz.compare, context.params, ProgressBar())


LESSON = (
    option("--out -o", "FILE", "Save the player, for -a expert:file=FILE."),
    option("--effort", "N", "How long it learns, as a multiple of the usual. The default is 1."),
    option("--from", "FILE|STRATEGY", "Go on from a saved player, or begin by copying a strategy.", name="from_"),
    option("--toward", "TALLY", "Early on, also reward this tally."),
    option("--against", "AGENT", "Learn the best reply to this agent."),
    option(
        "--for",
        "win|score",
        "What it plays for. The default is the win.",
        name="for_",
        autocompletion=completion.one_of("win", "score"),
    ),
    option("--seed", "N", "The same seed gives the same player. The default is 0, as for the agent expert."),
)


@command(GAME, *LESSON, SET, SIGMA, JOBS, CLUSTER, *OUTPUTS)
def learn(context: Context) -> None:
    """How well can it be played? A player teaches itself the game."""
    answer(kibitz.learn, context.params)


ASK = option("--ask", "NAME", "The question whose options are judged. The default is the one in which cards are taken.")
EFFORT = option("--effort", "N", "How long the players learn, as a multiple of the usual. The default is 1.")
LEARNERS_SEED = option("--seed", "N", "The same seed gives the same players and games. The default is 0.")
PRICES = repeated("--vary", "CARD.FIELD=VALUES", "Suggest one of these values, as in Hag.cost=3..9. May repeat.")
CARD_GAMES = _games("How many games each of the three players has for each figure. The default fits the game.")


@command(GAME, ASK, PRICES, EFFORT, SET, CARD_GAMES, LEARNERS_SEED, SIGMA, JOBS, CLUSTER, *OUTPUTS)
def cards(context: Context) -> None:
    """Which card is too strong, which is dead, and what should it cost?"""
    from kibitz.analysis.cards.cards import cards as judge

    answer(judge, context.params, ProgressLine(_progress_in_words))


@command(GAME, ASK, EFFORT, SET, CARD_GAMES, LEARNERS_SEED, SIGMA, JOBS, CLUSTER, *OUTPUTS)
def routes(context: Context) -> None:
    """In which ways do good players win, and does one dominate?"""
    answer(kibitz.routes, context.params, ProgressLine(_progress_in_words))


SOLVE_AGENTS = _agents(
    "optimal (the default), equilibrium, worst, random or a strategy. One fills every seat; several fill them in order."
)
REGRET = option("--regret", "STRATEGY", "How much this strategy gives away, and where.")
DISTRIBUTION = option("--distribution", "TALLY", "The odds of each value of a tally, or of decisions.")
FEWEST = option("--fewest", "TALLY", "Have optimal play for the lowest mean of this tally, or of decisions.")
MOST = option("--most", "TALLY", "Have it play for the highest.")
MAX_STATES = option("--max-states", "N", "Give up beyond this many. The default is 2e7.")
MAX_MEMORY = option("--max-memory", "MB", "Give up beyond this much. The default is 2048.")
HIDDEN_ENGINE = option("--engine", None, "", hidden=True)
_BAR, _BAR_PER_DIGIT = 30, 3


@command(
    GAME, SOLVE_AGENTS, SET, FEWEST, MOST, REGRET, DISTRIBUTION, MAX_STATES, MAX_MEMORY, JOBS, HIDDEN_ENGINE, *OUTPUTS
)
def solve(context: Context) -> None:
    """What is the exact answer?"""
    answer(kibitz.solve, context.params, ProgressLine(_solving_in_words))


def _solving_in_words(task: str, states: int) -> str:
    """Nobody knows beforehand how many there are, so the bar grows with their logarithm."""
    filled = min(round(_BAR_PER_DIGIT * math.log10(states + 1)), _BAR)
    bar = f" [{'#' * filled}{'.' * (_BAR - filled)}]" if sys.stderr.isatty() else ""
    return f"{task}:{bar} {states:,} states"


SHAPE_GAMES = _games("How many games for each line-up of players. The default is 2,000.")
ROLLOUTS = option("--rollouts", "N", "How often the skilled player tries out each option. The default is 10.")
SCALE = option("--scale", "present|legacy", "How ranks become estimates. legacy is CardStock's scale until mid-2019.")
LADDER = switch("--ladder", "Also set stronger players against weaker ones.")
RUNGS = repeated("--rung", "AGENT", "A player for a ladder of your own, weakest first. May repeat.", name="rungs")


WATCHED = _agents("Also say when this player's games are decided, and their pace. A learned player gives the chances.")
SECONDS = option("--seconds-per-choice", "S", "How long a person takes over a choice, for the pace. The default is 10.")


@command(GAME, WATCHED, SECONDS, SET, SHAPE_GAMES, SEED, ROLLOUTS, SCALE, LADDER, RUNGS, SIGMA, *RUNNING, *OUTPUTS)
def shape(context: Context) -> None:
    """How does it feel to play?"""
    answer(kibitz.shape, context.params, ProgressBar())


SUBJECTS = _rules("game", "GAME...", "A bundled game's name, or a rules file. Several stand side by side.", list[str])
OUT = option("--out -o", "FILE.html", "The page to write. The default is GAME-report.html.")
SKILLED = _agents(
    "A skilled player to set beside random play. May repeat. The default is all of the game's strategies."
)
REPORT_SIZES = (
    _games("How many games for each line-up of players. The default is up to 100,000, and fewer for a heavy game."),
    option(
        "--search-games",
        "N",
        "How many games the look-ahead player mc plays; 0 leaves it out. The default is up to 2,000.",
    ),
    switch("--only-these-seats", "Do not also play the game with 2 to 5 players."),
)


EXPERT = switch("--expert", "Have players learn the game, and judge its cards, roles and routes. It takes minutes.")


@command(
    SUBJECTS, OUT, EXPERT, EFFORT, SKILLED, SET, VARY, *REPORT_SIZES, SEED, SIGMA, ENGINE, JOBS, MAX_STEPS, *OUTPUTS
)
def report(context: Context) -> None:
    """What is there to know about this game? One page of findings and charts."""
    from kibitz.report.report import publish, text

    flags = context.params
    if flags["out"] is None:
        flags["out"] = _usual_page_name(flags["game"])
    line = ProgressLine(_progress_in_words)

    def preview(result: Any) -> None:
        line.clear()
        text.show_first_findings(result)

    answer(partial(publish.report, preview=preview), flags, line)


def _usual_page_name(names: list[str]) -> str:
    stems = (os.path.splitext(os.path.basename(name))[0] for name in names)
    return re.sub(r"[^\w-]+", "_", "-".join(dict.fromkeys(stems)))[:50].lstrip("-") + "-report.html"


def _progress_in_words(task: str, played: int, planned: int) -> str:
    return inert(task) + (f", {played:,} of {planned:,}" if planned else f", {played:,} games" * bool(played))


@command(GAME, VARY, AGENTS, SET, GAMES, PRECISION, SEED, SIGMA, PRIOR, MAX_STEPS, ENGINE, JOBS, CLUSTER, *OUTPUTS)
def sweep(context: Context) -> None:
    """What does this rule change do?"""
    answer(kibitz.sweep, context.params, ProgressBar())


OLD = _rules("old", "OLD", "The rules before the edit.")
NEW = _rules("new", "NEW", "The rules after it.")


@command(OLD, NEW, AGENTS, SET, GAMES, SEED, PRECISION, SIGMA, PRIOR, ENGINE, MAX_STEPS, JOBS, CLUSTER, *OUTPUTS)
def diff(context: Context) -> None:
    """Did my edit help?"""
    answer(kibitz.diff, context.params, ProgressBar())


TARGETS = repeated(
    "--target", "TARGET", "win=0.75, fair, decisions=20..30, or a tally, as in rounds<=12. May repeat.", name="targets"
)
RECHECK = repeated(
    "--recheck",
    "AGENT",
    "Also try the best setting with this agent, or with none. The default is the game's strategies.",
)
BALANCE_GAMES = _games("The most games for one setting. The default is 40,000, or 2,500 with a search player.")


@command(GAME, VARY, TARGETS, AGENTS, SET, RECHECK, BALANCE_GAMES, SEED, SIGMA, *RUNNING, *OUTPUTS)
def balance(context: Context) -> None:
    """Which setting meets my target?"""
    answer(kibitz.balance, context.params, ProgressBar())


# An expression may start with a minus sign, so unknown flags have to reach the command.
# So does -h, or it would be found inside -4d6kh3.
_DICE_SETTINGS = {"ignore_unknown_options": True, "help_option_names": ["--help"]}

WORDS = argument("words", "EXPR", 'Such as 4d6kh3, "2d10+3 >= 14", "8d10!cs>=7" or "alike(2d6, d8) >= 2".', list[str])


@command(WORDS, SIMULATED_GAMES, SEED, SIGMA, EVERY_ROW, *OUTPUTS, **_DICE_SETTINGS)
def dice(context: Context) -> None:
    """What are the odds of this roll?"""
    if "-h" in context.params["words"]:
        print(context.get_help())
    else:
        answer(_dice_odds, context.params, ProgressBar(), partial(show, every_row=context.params["every_row"]))


def _dice_odds(words: list[str], **arguments: Any) -> object:
    for word in words:
        if word.startswith("--"):
            raise UsageError(f"dice has no option {word!r}\nIts options are listed by: kibitz dice --help")
    return kibitz.dice(" ".join(words), **arguments)


DECK = required("--deck", "N", "The cards in the deck.", int)
CARDS = required("--cards", "N", "The cards drawn.", int)
WANT = required(
    "--want",
    "WANT",
    'Copies in the deck, then how many to draw: "4>=1", "24=2..4". May repeat, for different cards.',
    list[str],
)


@command(DECK, CARDS, WANT, *OUTPUTS)
def draw(context: Context) -> None:
    """What are the odds of this hand?"""
    answer(kibitz.draw, context.params)


DIE = required("--die", "EXPR", "One throw, as any dice expression: d6, 2d6, 2d4kh1.")
THROWS = required("--throws", "N", "How many throws.", int)
TILES = option("--tiles", "N", "The length of the track. The default is a line with no end.", int)
LOOP = switch("--loop", "Tile 1 follows the last tile.")
START = option("--start", "TILE", "Where the piece starts. 0 is before tile 1.", int, default=0)
JUMP = repeated("--jump", "FROM:TO", "A ladder or a snake, such as 4:14. May repeat.")


@command(DIE, THROWS, TILES, LOOP, START, JUMP, SIMULATED_GAMES, SEED, SIGMA, EVERY_ROW, *OUTPUTS)
def track(context: Context) -> None:
    """Which tile is landed on most?"""
    answer(kibitz.track, context.params, ProgressBar(), partial(show, every_row=context.params["every_row"]))


@command(argument("game", "GAME.rcy", "A RECYCLE file."), JSON)
def convert(context: Context) -> None:
    """Print a RECYCLE game as Python."""
    answer(kibitz.convert, context.params, show=_print_python)


def _print_python(result: "Conversion") -> None:
    # Python reads its source as UTF-8, whatever the terminal's encoding is.
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(encoding="utf-8")
    print(result.python, end="")
