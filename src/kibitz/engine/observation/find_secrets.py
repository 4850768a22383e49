"""Works out what views must leave out: what twins have shown to be secret, and what a few plain games show."""

import io
import warnings
from collections.abc import Collection, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from kibitz.engine.core.disk_cache import cached
from kibitz.engine.core.observer import Question, TableObserver
from kibitz.engine.cpython.worker import PLAYING, trial_worker
from kibitz.engine.observation.leaks.findings import Findings
from kibitz.engine.observation.leaks.twin_trials import try_twins
from kibitz.engine.observation.live_variables import live_variables
from kibitz.engine.observation.secrets import WAITING, Secrets, mask_of
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.observation.views.view import SeatCopier, named_fields
from kibitz.rules.errors import KibitzWarning
from kibitz.rules.game import Game
from kibitz.rules.phrases import listed
from kibitz.rules.seen import HIDDEN, SeenPile, is_plain, label, parts_of

_STEPS_PER_GAME = 600
_MOST_GAMES, _GAMES_WITH_NOTHING_HIDDEN, _MOST_WORK = 60, 2, 8000  # work is counted in steps
_WORK_PER_VIEW = 10
_LONG_TEXT = 40


def find_secrets(
    game: Game, hide: Collection[str] = (), reveal: Collection[str] = (), *, warn: bool = True, natively: bool = True
) -> Secrets:
    """`hide` and `reveal` name fields, variables ("function.name") and questions, and overrule what is found."""

    def find() -> Secrets:
        return _PlainGames(game, try_twins(game, hide, reveal, natively=natively)).secrets()

    with PLAYING, redirect_stdout(io.StringIO()):
        secrets = cached(game, ("secrets", sorted(hide), sorted(reveal), natively), find)
    if warn:
        warn_of(secrets, hide)
    return secrets


def warn_of(secrets: Secrets, hidden_on_purpose: Collection[str]) -> None:
    fields = [f"self.{name}" for name in secrets.secret_fields if name not in hidden_on_purpose]
    if fields:
        warnings.warn(
            f"views hide {listed(fields)}, in whole or in part, since hidden cards or dice show there.\n"
            "If the cards are seen, call show() in the rules. If a field is meant to be public, name it in reveal=.",
            KibitzWarning,
            stacklevel=1,
        )


class _PlainGames(TableObserver):
    def __init__(self, game: Game, findings: Findings) -> None:
        super().__init__()
        self._findings, self._game = findings, game
        tried = frozenset({*findings.compared, *findings.choices.revealed}) if findings.has_secrets else None
        self._secrets = Secrets(
            findings.choices, findings.secret_parts(), tried, secret_fields=findings.secret_fields()
        )
        self._worker = trial_worker(game, _STEPS_PER_GAME)
        self._views = SeatViews(self._worker, self._secrets)
        self._worker.observe(self)
        self._names: set[str] = set()
        self._naming_cards: set[str] = set()
        self._texts: dict[str, set[str]] = {}
        self._lines: set[int] = set()
        self._work = 0

    def secrets(self) -> Secrets:
        self._worker.try_out(self._play)
        fixed = {name: min(texts) for name, texts in self._texts.items() if len(texts) == 1}
        names = {*self._names, *self._findings.compared, *filter(None, self._worker.table.questions)}
        return replace(
            self._secrets,
            naming_cards=frozenset(self._naming_cards),
            fixed={name: text for name, text in fixed.items() if len(text) > _LONG_TEXT},
            names=frozenset(names - {""}),
        )

    def _play(self) -> None:
        for number in range(_MOST_GAMES if self._findings.has_secrets else _GAMES_WITH_NOTHING_HIDDEN):
            if self._worker.play_trial(number) is not None and number % 3 == 0:
                with suppress(Exception):
                    self._look()
            self._work += self._worker.table.steps + self._worker.table.options // 20
            if self._work > _MOST_WORK:
                return

    def on_start(self) -> None:
        self._lines = set()

    def on_question(self, question: Question) -> None:
        decisions = self._worker.table.decisions
        if self._views.site not in self._lines or decisions.bit_count() == 1:
            self._lines.add(self._views.site)
            self._look()

    def _look(self) -> None:
        views, seat = self._views, self._worker.table.number % self._game.players
        self._work += _WORK_PER_VIEW
        copier, unmasked = (SeatCopier(self._game, seat, views.known) for _ in range(2))
        hidden, masks = copier.hidden_cards(), self._secrets.masks(seat, WAITING)
        fields = dict(named_fields(self._game))
        for name, value in (fields | live_variables(views.calls)).items():
            self._names.add(name)
            seen = copier.copy(value, (name,), mask_of(name, masks))
            if name in fields and len(texts := self._texts.setdefault(name, set())) < 2:
                texts.add(label(seen if name not in masks else unmasked.copy(value, (name,)), (name,)))
            if hidden and name not in self._naming_cards and not hidden.isdisjoint(_leaves(seen)):
                self._naming_cards.add(name)


def _leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    if is_plain(value) and value is not HIDDEN and type(value).__hash__ is not None:
        yield type(value), value
    if type(value) is not SeenPile and depth < 5:
        for part in (parts_of(value) or {}).values():
            yield from _leaves(part, depth + 1)
