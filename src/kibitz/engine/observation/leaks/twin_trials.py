"""Two games that look the same to a seat must hold the same values. Where they do not, a secret lies."""

import ast
from collections import Counter
from collections.abc import Collection
from types import CodeType

from kibitz.compiler import outline
from kibitz.compiler.errors import OutsideSubset
from kibitz.compiler.outline import Root
from kibitz.compiler.slots import Varying
from kibitz.engine.core.disk_cache import cached
from kibitz.engine.core.streams import first_state
from kibitz.engine.cpython.worker import PLAYING
from kibitz.engine.observation.account.outlines import parts_of
from kibitz.engine.observation.account.records import DECLARED, MOST_LINES, History
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy
from kibitz.engine.observation.leaks import kernel
from kibitz.engine.observation.leaks.choice_trials import find_choice_secrecy
from kibitz.engine.observation.leaks.findings import OFFERS, Difference, Example, Findings, name_of
from kibitz.engine.observation.leaks.origins import Leak, locate_leaks
from kibitz.engine.observation.leaks.runners import TRY_TWINS, NativeRunner, PythonRunner, Runner
from kibitz.engine.observation.leaks.unnamed_values import find_unnamed_secret
from kibitz.engine.observation.secrets import ANY, TO_MOVE
from kibitz.rules.game import Game
from kibitz.rules.records import numbers_of
from kibitz.rules.source.function_text import nested_code, syntax_tree
from kibitz.rules.source.places import Place
from kibitz.rules.state.reachable import find_reachable

_MOST_GAMES = 5000
_GAMES_PER_PYTHON_STEP = 0.004
_ENOUGH_MOMENTS = 25  # at a line, to show that it is sound
_UNREAD = (outline.LOOP_VARIABLE, outline.CAPTURED)


def try_twins(
    game: Game,
    hide: Collection[str] = (),
    reveal: Collection[str] = (),
    *,
    natively: bool = True,
    varying: Varying | None = None,
) -> Findings:
    """The trials have a seed of their own, so the same rules get the same findings in every process."""
    wishes = ChoiceSecrecy(hidden=frozenset(hide), revealed=tuple(sorted(reveal)))

    def find() -> Findings:
        try:
            runner = NativeRunner(game, wishes, varying) if natively else PythonRunner(game, wishes)
        except OutsideSubset:
            runner = PythonRunner(game, wishes)
        return _TwinTrials(runner).findings(has_secret_outcomes)

    with PLAYING:
        has_secret_outcomes = bool(secret_outcomes(game))
        if not (hide or has_secret_outcomes or _may_hide_cards_or_dice(game)):
            return Findings(wishes)
        return cached(game, ("twins", sorted(hide), wishes.revealed, natively), find)


def find_leaks(game: Game, *, natively: bool = True) -> list[Leak]:
    """The secrets of piles and dice that are still in a variable when a seat that has not seen them chooses."""
    examples = try_twins(game, natively=natively).examples
    return locate_leaks(game, [each for each in examples if not each.is_meant])


def secret_outcomes(game: Game) -> list[Place]:
    """Where the rules may pass `seen_by=` to anything but a pile or dice."""
    codes = [each.__code__ for each in find_reachable([game]).functions if _names_viewers(each.__code__)]
    places = []
    for code in codes:
        lines = {line for each in nested_code(code) for _, _, line in each.co_lines()}
        if (tree := syntax_tree(code.co_filename)) is None:
            places.append(Place(code.co_filename, code.co_firstlineno))
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call)) if tree else ()
        places += [Place(code.co_filename, at.lineno) for at in calls if at.lineno in lines and _is_secret_outcome(at)]
    return places


def _is_secret_outcome(node: ast.Call) -> bool:
    if all(each.arg != "seen_by" for each in node.keywords):
        return False
    return ast.unparse(node.func).rpartition(".")[2] not in ("Pile", "Dice", "pile", "Row")


def _names_viewers(code: CodeType) -> bool:
    constants = (constant for each in nested_code(code) for constant in each.co_consts)
    return any("seen_by" in (each if isinstance(each, tuple) else (each,)) for each in constants)


def _may_hide_cards_or_dice(game: Game) -> bool:
    if (layout := TableLayout(game)).offers_unseen_cards or layout.hides_anything():
        return True
    codes = [each.__code__ for each in find_reachable([game]).functions if each.__code__ is not _set_up_of(game)]
    return any(
        {"Pile", "Dice"} & set(inner.co_names) or _names_viewers(code) for code in codes for inner in nested_code(code)
    )


def _set_up_of(game: Game) -> object:
    return getattr(type(game).__init__, "__code__", None)


class _TwinTrials:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        runner.note_difference = self._note
        self._differences: dict[int, Difference] = {}  # by the key of the path
        self._examples: dict[object, Example] = {}
        self._leaky_lines: set[int] = set()
        self._games = 0

    def findings(self, has_secret_outcomes: bool) -> Findings:
        runner, counts = self._runner, self._runner.trial
        runner.go_by(find_choice_secrecy(runner))
        runner.during(self._play_trials)
        if isinstance(runner, PythonRunner) and not self._examples and counts.has_hidden:
            self._examples = dict(enumerate(find_unnamed_secret(runner)))
            self._leaky_lines.update(range(MOST_LINES if self._examples else 0))
        for path, difference in self._differences.items():
            difference.count = counts.differences[kernel.path_slot(path)]
        compared: Counter[str] = Counter()
        for label, root in enumerate(runner.reader.legend.labels[: kernel.MOST_LABELS]):
            if isinstance(root, Root) and root.role != outline.PENDING and counts.compared[label]:
                compared["" if root.role == outline.GAME else name_of(root)] += counts.compared_for_mover[label]
        is_everywhere = any(each.root.role == outline.GAME for each in self._examples.values())
        lines = () if is_everywhere else enumerate(numbers_of(counts.movers_tried).tolist())
        return Findings(
            choices=runner.choices,
            has_secrets=counts.has_hidden or runner.layout.hides_anything(),
            has_secret_outcomes=has_secret_outcomes or any(each.is_meant for each in self._examples.values()),
            differences=tuple(self._differences.values()),
            examples=tuple(self._examples.values()),
            sound_lines=frozenset(at for at, moments in lines if moments >= _ENOUGH_MOMENTS) - self._leaky_lines,
            compared=dict(compared),
            games=self._games,
        )

    def _play_trials(self) -> None:
        runner, record = self._runner, self._runner.record
        last_step, most = runner.steps + runner.budget_for_twins, _MOST_GAMES
        if isinstance(runner, PythonRunner):
            most = int(runner.budget_for_twins * _GAMES_PER_PYTHON_STEP)
        while self._games < most and runner.steps < last_step and not runner.is_stuck:
            record.seat, record.stream = self._games % runner.layout.players, first_state(1, self._games, 0)
            runner.run(TRY_TWINS)
            self._games += 1

    def _note(self, path: int, seat: int, situation: int, causes: int, line: int) -> None:
        runner, path = self._runner, path % 2**64
        at = runner.trial.at
        root = Root(OFFERS) if at == kernel.OFFERS_DIFFER else runner.reader.legend.labels[runner.trial.root]
        steps, places = self._steps_to(at)
        difference = self._differences.setdefault(path, Difference(root, steps))
        difference.met_by.add((situation, seat))
        difference.is_meant &= bool(causes & DECLARED)
        if situation != TO_MOVE or root.role in _UNREAD:
            return
        self._leaky_lines.add(line)
        name = (root, steps[:1]) if root.role == outline.GAME else root
        known = self._examples.get(name)
        if known is None or (known.is_meant and not causes & DECLARED):
            scripts = tuple(map(_indexes, (runner.record.history, runner.record.twin)))
            self._examples[name] = Example(root, places, seat, causes, scripts)

    def _steps_to(self, target: int) -> tuple[tuple[str | int, ...], tuple[str | int, ...]]:
        """From its root to a token of the history's outline: as in a mask, and by the places of the items."""
        tokens, labels, players = self._runner.trial.ours, self._runner.reader.legend.labels, self._runner.trial.players
        steps: list[str | int] = []
        places: list[str | int] = []
        at = 0
        while target >= 0 and tokens[at].end <= target:
            at = tokens[at].end
        while at < target:
            holder = tokens[at]
            place, at = next((n, part) for n, part in enumerate(parts_of(tokens, at)) if tokens[part].end > target)
            seat = place if holder.value == players else -1
            if holder.kind == outline.DICT:
                key, at = tokens[at + 1], tokens[at + 1].end
                seat = key.value if key.kind == outline.NUMBER and 0 <= key.value < players else -1
            is_field = holder.kind == outline.OBJECT
            steps.append(labels[tokens[at].step] if is_field else ANY if seat < 0 else seat)
            places.append(steps[-1] if is_field else place)
        return tuple(steps), tuple(places)


def _indexes(history: History) -> tuple[int, ...]:
    return tuple(history.forks[at].index for at in range(history.length))
