"""Plays variants of a game, one after another.

Each has the rules opened afresh whenever it plays, so an `__init__` that changes its module cannot reach the others.
"""

import dataclasses
import re
import sys
import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from kibitz.analysis.plan import Plan
from kibitz.analysis.runs.study import Seconds, Study, open_study
from kibitz.analysis.variants.grid import Variant, Vary, variants
from kibitz.analysis.variants.paired_difference import Slice, Sliced, cuts_between, slice_of
from kibitz.compiler.slots import Places
from kibitz.engine.core.batches import Progress, Run
from kibitz.engine.core.shared_programs import constants_of
from kibitz.players.catalogue import AgentSource
from kibitz.rules.decks.files import recorded
from kibitz.rules.errors import KibitzError, KibitzWarning, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import listed
from kibitz.rules.source.function_text import is_loaded, source_text
from kibitz.rules.source.places import short_path

if TYPE_CHECKING:
    from kibitz.engine.training.teaching import Firsts

_FALLBACKS_TRIED = 2  # variants of one shape that do not compile, before the rest are not tried
_NO_PARAMETERS = "A game's parameters are the keyword arguments of its __init__."


@dataclass(slots=True, eq=False)
class VariantRun:
    """One variant, and its games so far. `study` and `run` are there once it has played."""

    game: GameSource
    variant: Variant
    seed: int
    where: str  # for messages: "with ravens=5"
    shape: object = None  # those of one shape may share a program; None if it is not to be compiled
    slots: Places = ()
    engine: str = ""
    played: int = 0
    slices: list[Slice] = field(default_factory=list)
    study: Study = field(init=False)
    run: Run = field(init=False)

    @property
    def sliced(self) -> Sliced:
        return Sliced(self.run.totals, self.slices)


class VariantRunner:
    def __init__(self, plan: Plan, progress: Progress | None) -> None:
        self.plan = plan
        self.played = self.planned = 0
        self._progress = progress or (lambda played, planned: None)
        self._compiling = self._running = 0.0
        self._said: set[str] = set()
        self._contents: dict[str, object] = {}  # of the files that the rules were made from
        self._vetted: set[object] = set()
        self._firsts: Firsts = {}
        self._engines: dict[object, Counter[str]] = defaultdict(Counter)

    @property
    def seconds(self) -> Seconds:
        return Seconds(self._compiling, self._running)

    @contextmanager
    def rules(self, game: GameSource, agents: Sequence[AgentSource]) -> Iterator[Rules]:
        held = [getattr(agent, "func", agent) for agent in agents if callable(agent)]
        with self.each_warning_once(), open_rules(game, held) as rules:
            yield rules

    def grid(self, game: GameSource, vary: Vary, settings: Settings, agents: Sequence[AgentSource]) -> list[VariantRun]:
        with self.rules(game, agents) as rules:
            grid = variants(rules, vary, settings, agents)
            if not grid[0].set:
                names = listed(rules.parameters)
                known = f"The parameters of {rules.name} are: {names}." if names else _NO_PARAMETERS
                raise UsageError(f"nothing is varied\nSay what, as in --vary NAME=5..12. {known}")
        return [VariantRun(game, variant, self.plan.seed, f"with {variant.label}") for variant in grid]

    def prepare(self, trials: Sequence[VariantRun]) -> None:
        """Build every game, so that a bad setting is found before any is played, and find the values that differ."""
        firsts: dict[object, list[object]] = {}
        differing: dict[object, dict[int, set[str]]] = defaultdict(lambda: defaultdict(set))
        for trial in trials:
            with blaming(trial), self.each_warning_once(), self._open(trial, self.plan) as study:
                study.fill_seats(study.seat(trial.variant.agents))
                if self.plan.engine == "python" or study.setup.is_serial:
                    continue
                constants = constants_of(study.setup)
            trial.shape = shape = (id(trial.game), study.seating, constants.shape)
            for place, pair in enumerate(
                zip(firsts.setdefault(shape, constants.values), constants.values, strict=True)
            ):
                if _text_of(pair[0]) != _text_of(pair[1]):
                    differing[shape][place].update(each for each in pair if type(each) is str)
        slots = {
            shape: tuple((place, tuple(sorted(texts))) for place, texts in sorted(places.items()))
            for shape, places in differing.items()
        }
        for trial in trials:
            trial.slots = slots.get(trial.shape, ())

    def play(self, trials: Sequence[VariantRun], games: int, *, paired: bool = False, warns: bool = True) -> None:
        """Play on until each has this many games."""
        self.planned = max(self.planned, self.played + sum(games - trial.played for trial in trials))
        for trial in trials:
            with blaming(trial):
                self._play(trial, games, paired, warns)

    def _play(self, trial: VariantRun, games: int, paired: bool, warns: bool) -> None:
        engines = self._engines[trial.shape]
        is_hopeless = trial.engine == "python" or (engines["python"] >= _FALLBACKS_TRIED and not engines["native"])
        plan = dataclasses.replace(self.plan, engine="python") if is_hopeless and trial.shape else self.plan
        with ExitStack() as closing:
            with self.each_warning_once():
                study = closing.enter_context(self._open(trial, plan))
                lineup = study.fill_seats(study.start(trial.variant.agents, slots=trial.slots))
            closing.callback(self.put_away, study)
            if not trial.played:
                trial.run = study.new_run(lineup, trial.seed)
            trial.study, trial.engine, run = study, study.engine.name, trial.run
            engines[trial.engine] += 1
            run.cuts = cuts_between(trial.played, games) if paired else []
            study.extend([run], [games])
            trial.slices += [slice_of(totals) for _, totals in sorted(run.slices.items())]
            self.played += games - trial.played
            trial.played, run.slices = games, {}
            self._progress(self.played, self.planned)
            if warns:
                with self.each_warning_once(trial.where):
                    study.warn([run], looks_further=(id(trial.game), study.seating) not in self._vetted)
                self._vetted.add((id(trial.game), study.seating))

    @contextmanager
    def _open(self, trial: VariantRun, plan: Plan) -> Iterator[Study]:
        def show_progress(played: int, planned: int) -> None:
            self._progress(self.played + played - trial.played, self.planned)

        settings, agents = trial.variant.settings, trial.variant.agents
        with recorded() as decks, open_study(trial.game, settings, agents, plan, show_progress) as study:
            self._refuse_edits(_loaded_texts() | {str(deck.path): deck.data for deck in decks.values()})
            study.firsts = self._firsts
            yield study

    def _refuse_edits(self, contents: Mapping[str, object]) -> None:
        for file, content in contents.items():
            if self._contents.setdefault(file, content) != content:
                raise KibitzError(f"{short_path(file)} was changed while it was being played\nRun this again.")

    def put_away(self, study: Study) -> None:
        self._compiling += study.seconds.compile
        self._running += study.seconds.run
        study.stop()

    @contextmanager
    def each_warning_once(self, where: str = "") -> Iterator[None]:
        """A warning that begins with a count is said for the first variant only, and `where` names that one."""
        caught: list[warnings.WarningMessage] = []
        try:
            with warnings.catch_warnings(record=True) as caught:
                warnings.simplefilter("always", KibitzWarning)
                yield
        finally:
            for warning in caught:
                text = gist = str(warning.message)
                if where and re.match(r"[\d,]+ of ", text):
                    text, gist = f"{where}, {text}", " ".join(re.findall("[a-z]{6,}", text.partition("\n")[0]))
                if gist not in self._said:
                    self._said.add(gist)
                    warnings.warn(text, warning.category, stacklevel=1)


def _text_of(value: object) -> str:
    """Each variant has its own copy of an enum's class."""
    return value.name if isinstance(value, Enum) else repr(value)


def _loaded_texts() -> dict[str, object]:
    """Of the files that were run to open the rules."""
    files = (getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values()))
    return {file: source_text(file) for file in files if isinstance(file, str) and is_loaded(file)}


@contextmanager
def blaming(trial: VariantRun) -> Iterator[None]:
    try:
        yield
    except KibitzError as error:
        error.args = (f"{error}\nThat was {trial.where}.",)
        raise


def engine_of(trials: Sequence[VariantRun]) -> str:
    return "python" if any(trial.engine == "python" for trial in trials) else "native"
