"""Reads the rules as they are now: their files, parameters, decks and strategies."""

import hashlib
import os
import time
import typing
from collections.abc import Sequence
from enum import Enum
from typing import Any

from kibitz.analysis.games import summary_of
from kibitz.analysis.runs.trace_command import as_typed
from kibitz.engine.cluster.user_files import UserFiles, files_opened
from kibitz.engine.core.interface import DEFAULT_MAX_STEPS, Batch, Setup
from kibitz.engine.core.shared_programs import constants_of
from kibitz.engine.cpython.worker import trial_worker
from kibitz.players.catalogue import required_parameters, strategies_of
from kibitz.report.play.field_hints import FieldHints
from kibitz.rules.decks.files import recorded
from kibitz.rules.decks.sheets_read import sheets_read
from kibitz.rules.errors import KibitzError
from kibitz.rules.game import Game
from kibitz.rules.loading.open_rules import Rules, open_rules
from kibitz.rules.parameters import REQUIRED, Parameter
from kibitz.rules.seat_layout import seating_of
from kibitz.workbench.history import SUFFIX
from kibitz.workbench.processes import Channel
from kibitz.workbench.snapshots import Snapshot, Source
from kibitz.workbench.work.decks import decks_of, pictures_of
from kibitz.workbench.work.notes import notes_taken

PARAMETERS = "parameters"
_TRIAL_GAMES, _TRIAL_STEPS = 3, 2000


def describe(channel: Channel, source: Source, wanted: dict[str, str], seed: int) -> tuple[Snapshot, dict[str, Any]]:
    """Settings that the rules have no place for, or that they now have anyway, are dropped."""
    if not source.is_bundled:
        try:
            os.chdir(source.file.parent)
        except OSError as error:
            raise KibitzError(f"cannot open the folder {source.file.parent}: {error.strerror}") from None
    files = UserFiles()
    with (
        notes_taken() as notes,
        recorded() as read,
        files_opened() as opened,
        sheets_read() as sheets,
        open_rules(source.argument) as rules,
    ):
        # The page needs them even if the game cannot be built without a value for one.
        channel.send(PARAMETERS, parameters := [_control(each) for each in rules.parameters.values()])
        usual = {each["name"]: each["default"] for each in parameters}
        settings = {name: text for name, text in wanted.items() if name in usual and text != usual[name]}
        game = rules.build(settings)
        decks, pictures = decks_of(game, sheets), pictures_of(game, sheets, source, [*read.values()])
        if edits := _edits(wanted, decks):
            game = rules.build(settings := settings | edits)
        FieldHints(game)
        about = _about(rules, game) | {"parameters": parameters, "decks": decks, "pictures": pictures}
        about["shape"] = _shape(game)
        about |= _pace(game, seed)
        files.add_loaded()
        for path in [str(source.file), *sorted(opened)]:
            files.add_file(path)
        files.refuse_edits()
    kept = files.files | {str(deck.path): deck.data for deck in read.values()}
    named = {source.name_of(path): data for path, data in kept.items() if not path.endswith((SUFFIX, ".pyc"))}
    return Snapshot(source, named, dict(sorted(settings.items())), seed), about | {"notes": notes}


def _edits(wanted: dict[str, str], decks: Sequence[dict[str, Any]]) -> dict[str, str]:
    usual: dict[str, set[str]] = {}
    for deck in decks:
        for row in deck["rows"]:
            for column, value in zip(deck["columns"], row["values"], strict=True):
                if column["field"] and value is not None:
                    usual.setdefault(f"{row['name']}.{column['field']}", set()).add(value)
    return {name: text for name, text in wanted.items() if usual.get(name, {text}) != {text}}


def _control(parameter: Parameter) -> dict[str, Any]:
    kind, default, choices = parameter.kind, parameter.default, []
    if typing.get_origin(kind) is typing.Literal:
        choices = list(map(str, typing.get_args(kind)))
    elif isinstance(kind, type) and issubclass(kind, Enum):
        choices = list(kind.__members__)
    form = "switch" if kind is bool else "number" if kind in (int, float, int | float) else "text"
    text = None if default is REQUIRED else as_typed(default)
    return {"name": parameter.name, "default": text, "form": "choice" if choices else form, "choices": choices}


def _about(rules: Rules, game: Game) -> dict[str, Any]:
    words = rules.namespace.get("__doc__") or vars(rules.game_class).get("__doc__")
    strategies = {name: each for name, each in strategies_of(rules).items() if not required_parameters(each)}
    return {
        "name": rules.name,
        "summary": summary_of(words if isinstance(words, str) else None),
        "players": seating_of(game).players,
        "teams": [list(team) for team in seating_of(game).teams],
        "strategies": {name: summary_of(each.__doc__) for name, each in strategies.items()},
    }


def _shape(game: Game) -> str:
    """It is the same for two versions that differ only in some numbers."""
    scan = constants_of(Setup(game, ()))
    others = [each for each in scan.values if type(each) not in (int, float)]
    return hashlib.sha256(ascii((scan.shape, others)).encode()).hexdigest()


def _pace(game: Game, seed: int) -> dict[str, float]:
    """A few random games find most mistakes before a version is made of them, and tell how long a game is."""
    worker, began, steps, decisions, games = trial_worker(game, DEFAULT_MAX_STEPS), time.process_time(), 0, 0, 0
    while games < _TRIAL_GAMES and steps < _TRIAL_STEPS:
        worker.play(Batch((0,) * game.players, seed, games, 1))
        steps, decisions, games = steps + worker.table.steps, decisions + worker.table.decisions, games + 1
    return {"steps": steps / games, "decisions": decisions / games, "seconds": (time.process_time() - began) / games}
