"""A person takes a seat in the terminal."""

import shlex
import shutil
import sys
import textwrap
import warnings
from dataclasses import dataclass, replace

from kibitz.analysis.plan import Agents, Number, make_plan, read_agents, read_count
from kibitz.analysis.result import AnalysisResult
from kibitz.analysis.runs.study import Interrupted, Study, open_study
from kibitz.analysis.runs.trace_command import command_words
from kibitz.cli.menu import Menu, NotAnOption
from kibitz.engine.core.interface import Batch, GameFault
from kibitz.engine.search.secrecy import open_stores
from kibitz.engine.select import for_search_players
from kibitz.engine.trace.human_seat import PERSON, HumanSeat, HumanTurn
from kibitz.players.catalogue import RANDOM, AgentSource
from kibitz.report.formats.numbers import seats_in_words
from kibitz.report.formats.safe_text import inert
from kibitz.report.play.layout import Layout
from kibitz.report.play.lines import news_line, table_lines
from kibitz.report.trace import ending_in_words
from kibitz.rules.errors import KibitzError, KibitzWarning
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import counted, listed
from kibitz.rules.seat_layout import MOST_PLAYERS

_COMMANDS = {"hint": "hint", "?": "hint", "quit": "quit", "q": "quit", "exit": "quit", "look": "look", "help": "help"}
_HELP = (
    "Type an option's number, or its name, or enough of that to tell it from the others.",
    "hint asks a search what it would do, look shows the whole table, and quit leaves.",
    "A star marks what has changed since your last choice. Only look shows what never changes.",
    "If an option has such a name, type /hint or /quit.",
)


@dataclass(frozen=True, slots=True)
class Played(AnalysisResult):
    topic = "play"

    game: str
    seed: int
    seat: int
    agents: list[str]  # by seat
    picks: list[str]  # the person's, where there was a choice
    finished: bool
    scores: list[float] | None  # these two are None if the person left
    winners: list[int] | None


def play(
    game: GameSource,
    agent: Agents = None,
    *,
    agents: Agents = None,
    seat: Number = None,
    set: Settings = None,
    seed: Number = None,
    engine: str | None = None,
    max_steps: Number = None,
) -> Played:
    """Play one game yourself, on standard input and output. The agents fill the other seats, and the last repeats."""
    plan = make_plan(seed=seed, engine=engine, max_steps=max_steps)
    own = 0 if seat is None else read_count("seat", seat, 0, MOST_PLAYERS)
    others = read_agents(agent, agents) or [RANDOM]
    with open_study(game, set, others, plan, None) as study:
        return _Terminal(study, own, _lineup(study, own, others)).play()


def _lineup(study: Study, seat: int, others: list[AgentSource]) -> tuple[int, ...]:
    players, name = study.seating.players, study.rules.name
    if seat >= players:
        seats = f"seats 0 to {players - 1}" if players > 1 else "only seat 0"
        raise KibitzError(f"there is no seat {seat}: {name} has {seats}")
    if len(others) > max(players - 1, 1):
        raise KibitzError(f"{len(others)} agents were given, but {name} has {counted(players - 1, 'other seat')}")
    lineup = study.seat(others)
    lineup = (lineup + lineup[-1:] * players)[: players - 1]
    agents = study.setup.agents if lineup else ()
    study.setup = for_search_players(replace(study.setup, agents=(*agents, PERSON)))
    return (*lineup[:seat], len(agents), *lineup[seat:])


class _Terminal:
    def __init__(self, study: Study, seat: int, lineup: tuple[int, ...]) -> None:
        self._study, self._seat = study, seat
        agents = [study.setup.agents[index] for index in lineup]
        self._agents = [agent.name for agent in agents]
        self._human_seat = HumanSeat(study.setup, Batch(lineup, study.plan.seed, 0, 1), seat, study.plan.engine)
        self._layout = Layout(study.game, seat, self._human_seat.secrets)
        self._picks: list[tuple[int, str]] = []
        if any(agent.search for other, agent in enumerate(agents) if other != seat):
            for message in open_stores(study.setup):
                warnings.warn(message, KibitzWarning, stacklevel=1)

    def play(self) -> Played:
        self._welcome()
        try:
            while (turn := self._next_turn()).totals is None:
                self._show(turn)
                menu = Menu(turn.view.options, self._layout.tabletop, self._layout.hints.names(turn.view.ask))
                if (index := self._ask(turn, menu)) is None:
                    _say("You have left the game.")
                    return self._result()
                self._picks.append((index, menu.name(index)))
                _say(f"You choose {menu.name(index)}.")
                self._human_seat.choose(index)
        except KeyboardInterrupt:
            _say("", "You have left the game.")
            raise Interrupted(self._result()) from None
        self._show(turn)
        totals = turn.totals
        if not totals.finished:
            cause = f"the game was stopped after {counted(self._study.plan.max_steps, 'step')}, and may never end"
            raise KibitzError("\n".join([cause, "kibitz check can say where.", *self._way_back()]))
        scores = [float(series.sums()[0]) for series in totals.scores]
        winners = [seat for seat in range(totals.players) if totals.wins([seat])]
        _say("", *ending_in_words(scores, winners, bool(totals.cooperative)))
        if not totals.cooperative and len(winners) < totals.players:
            _say("You lose." if self._seat not in winners else "You share the win." if totals.tied else "You win!")
        return self._result(scores, winners)

    def _result(self, scores: list[float] | None = None, winners: list[int] | None = None) -> Played:
        name, seed, picks = self._study.rules.name, self._study.plan.seed, [name for _, name in self._picks]
        return Played(name, seed, self._seat, self._agents, picks, scores is not None, scores, winners)

    def _next_turn(self) -> HumanTurn:
        try:
            return self._human_seat.next_turn()
        except GameFault as fault:
            raise KibitzError("\n".join([str(fault), *self._way_back()])) from fault.__cause__

    def _way_back(self) -> list[str]:
        study, others = self._study, [name for seat, name in enumerate(self._agents) if seat != self._seat]
        words = command_words("play", study.rules, study.settings, others, study.plan.seed, study.plan.max_steps)
        if words is None:
            return []
        typed = shlex.join(["printf", r"%s\n", *(f"#{index + 1}" for index, _ in self._picks)])
        return [f"To get here again: {typed} | {shlex.join([*words, '--seat', str(self._seat)])}"]

    def _welcome(self) -> None:
        study, seat = self._study, self._seat
        places = {
            name: [n for n, each in enumerate(self._agents) if each == name and n != seat] for name in self._agents
        }
        others = [f"{name} in {seats_in_words(seats)}" for name, seats in places.items() if seats]
        partners = [str(each) for team in study.seating.teams if seat in team for each in team if each != seat]
        _say_wrapped(
            "",
            f"{study.rules.name}, seed {study.plan.seed}. You have seat {seat}"
            + (f", with {listed(others)}." if others else ".")
            + f" Your team has seat{'s' * (len(partners) > 1)} {listed(partners)} too." * bool(partners)
            + " The lowest score wins." * study.seating.lowest_wins,
        )
        _say("Type an option's number or name, or hint, help or quit.")

    def _show(self, turn: HumanTurn) -> None:
        self._scene = self._layout.scene(turn.view, turn.news, named=turn.named)
        self._layout.remember(turn.view)
        _say(*[""] * bool(self._scene.news))
        for line in self._scene.news:
            _say_wrapped("  ", news_line(line))
        self._show_table()

    def _show_table(self, *, in_full: bool = False) -> None:
        lines = list(table_lines(self._scene, in_full=in_full))
        _say(*[""] * bool(lines))
        for head, text in lines:
            if text is None:
                _say(head)
            else:
                _say_wrapped(inert(head), text)

    def _ask(self, turn: HumanTurn, menu: Menu) -> int | None:
        """None if the person leaves."""
        view = turn.view
        about = "" if view.about is None else f", about {self._layout.tabletop.name(view.about)}"
        question = ["", f"Your choice{'' if view.ask is None else ': ' + view.ask}{about}", *menu.lines(_width())]
        _say(*question)
        while (typed := _read_line()) is not None:
            command = None if menu.is_named(typed) else _COMMANDS.get(typed.lower().removeprefix("/"))
            if command == "quit":
                break
            if command == "hint":
                _say_wrapped("", self._hint(menu))
            elif command == "look":
                self._show_table(in_full=True)
                _say(*question)
            elif command == "help" or not typed:
                _say(*_HELP)
            else:
                try:
                    return menu.index_of(typed)
                except NotAnOption as refusal:
                    _say_wrapped("", str(refusal))
        return None

    def _hint(self, menu: Menu) -> str:
        if (index := self._human_seat.hint()) is not None:
            return f"Hint: {menu.name(index)}. That did best in a search that knows only what you know."
        if secrets := [f"{leak.name} at {leak.place}" for leak in self._human_seat.leaks]:
            return f"No hint: the rules copy a secret into {listed(secrets)}, where a search would see it."
        return "No hint: the search saw no end to this game."


def _say_wrapped(head: str, text: str) -> None:
    hang = " " * (len(head) if head.strip() else 2 * len(head))
    wrapper = textwrap.TextWrapper(_width(), head, hang, break_long_words=False, break_on_hyphens=False)
    _say(*wrapper.wrap(inert(text)) or [head])


def _say(*lines: str) -> None:
    print("".join(f"{inert(line)}\n" for line in lines), end="", flush=True)


def _width() -> int:
    return max(shutil.get_terminal_size((100, 24)).columns - 1, 40)


def _read_line() -> str | None:
    """None at the end of the input. What comes from a pipe is echoed, so that the transcript reads as it would."""
    try:
        typed = input("> ").strip()
    except UnicodeError:
        return ""
    except (EOFError, OSError, RuntimeError, ValueError):
        _say("")
        return None
    if not sys.stdin.isatty() and "ipykernel" not in sys.modules:
        _say(typed[:200])
    return typed
