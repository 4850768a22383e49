"""Finds what the rules have copied out of hidden piles and dice, so that views can leave it out.

Two games that look the same to a seat must give it the same view. Whatever differs holds a secret. The trial games
have a seed of their own and a budget in steps, so the same rules get the same secrets in every process.
"""

import copy
import io
import warnings
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import replace
from typing import Any

from kibitz.engine.core.disk_cache import cached
from kibitz.engine.cpython.table import OutOfSteps
from kibitz.engine.cpython.worker import PLAYING, trial_worker
from kibitz.engine.observation.leaks.secret_options import find_picks
from kibitz.engine.observation.views.trial_games import CHOICE, TrialGame, TrialMoment, TrialScript
from kibitz.engine.observation.views.view import ANY, OWN, Mask, Secrets, mask_step
from kibitz.rules.errors import KibitzWarning
from kibitz.rules.game import Game
from kibitz.rules.phrases import listed
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.seen import HIDDEN, Path, SeenPile, home_of, is_plain, label, parts_of

_STEPS_PER_GAME = 600
_FIRST_GAMES, _FIRST_WORK = 60, 6000  # to learn which choices pick cards to be moved
_MOST_GAMES, _MOST_WORK = 150, 50_000  # work is counted in steps
_WORK_PER_VIEW = 10
_MOMENTS, _TWINS = 6, 6  # in each game
_ENOUGH_EVIDENCE = 25
_LONG_TEXT = 40


def find_secrets(game: Game, hide: Collection[str] = (), reveal: Collection[str] = (), *, warn: bool = True) -> Secrets:
    """`hide` and `reveal` name fields, variables ("function.name") and questions, and overrule what is found."""
    wishes = frozenset(hide), tuple(sorted(reveal))
    with PLAYING, redirect_stdout(io.StringIO()):
        secrets = cached(game, ("secrets", sorted(hide), wishes[1]), lambda: _SecretFinder(game, *wishes).secrets())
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


class _SecretFinder:
    def __init__(self, game: Game, hide: frozenset[str], reveal: tuple[str, ...]) -> None:
        self._worker = trial_worker(game, _STEPS_PER_GAME)
        self._table, self._trial = self._worker.table, TrialScript(self._worker)
        self._has_secrets = any(holder._viewers != ALL_SEATS for holder in self._trial.views.names.holders)
        self._hide, self._reveal, self._work = hide, reveal, 0
        self._masks: tuple[Mask, Mask, Mask] = {}, {}, {}  # for the mover, for others, and at the end
        self._picks = find_picks(game)
        self._fields: set[str] = set()
        self._variables: set[str] = set()
        self._compared: set[str] = set()
        self._compared_for_mover: Counter[str] = Counter()
        self._naming_cards: set[str] = set()
        self._texts: dict[str, set[str]] = {}
        self._visits: Counter[str] = Counter()

    def secrets(self) -> Secrets:
        self._worker.try_out(self._play_trials)
        return self._verdict()

    def _play_trials(self) -> None:
        for number in range(_FIRST_GAMES):
            self._has_secrets |= any(event.seen_by != ALL_SEATS for event in self._game(number).events)
            if self._work > (_FIRST_WORK if self._has_secrets else _FIRST_WORK // 4):
                break
        self._naming_cards.update(site for site, fates in self._trial.sites.items() if not _moves_cards(fates))
        self._trial.views.secrets = replace(self._about_choices(), doubts_cards=False)
        for number in range(_MOST_GAMES if self._has_secrets else 2):
            self._try_twins(number)
            if self._work > _MOST_WORK:
                break

    def _about_choices(self) -> Secrets:
        return Secrets(
            naming_cards=frozenset(self._naming_cards),
            hidden_questions=self._hide,
            private_picks=self._picks.names,
            private_asks=self._picks.private_asks,
        )

    def _verdict(self) -> Secrets:
        masks: list[Mask] = []
        for name, mask in self._masks[1].items():
            # The seat to move sees a value that others must not, as a card just drawn, only on good evidence.
            if mask is not True or self._compared_for_mover[name] < _ENOUGH_EVIDENCE:
                self._masks[0][name] = _joined(self._masks[0].get(name), mask)
        for found in self._masks:
            masks.append(_joined(copy.deepcopy(masks[-1]) if masks else dict.fromkeys(self._hide, True), found))
            for name in self._reveal:
                masks[-1].pop(name, None)
        fixed = {name: min(texts) for name, texts in self._texts.items() if len(texts) == 1}
        return replace(
            self._about_choices(),
            from_mover=masks[0],
            from_others=masks[1],
            between_choices=masks[2],
            variables=frozenset({*self._compared, *self._reveal}) if self._has_secrets else None,
            announced=self._reveal,
            fixed={name: text for name, text in fixed.items() if len(text) > _LONG_TEXT},
            names=frozenset({*self._fields, *self._variables, *filter(None, self._table.questions)}),
            secret_fields=tuple(sorted(self._fields & masks[1].keys())),
        )

    def _game(
        self,
        number: int,
        original: TrialGame | None = None,
        watched: Collection[int] = (),
        varied: Collection[int] = (),
    ) -> TrialGame:
        table, script = self._table, self._trial
        script.original, script.watched, script.varied, table.max_steps = original, watched, varied, _STEPS_PER_GAME
        if self._worker.play_trial(number) is not None:
            script.trial.has_ended = True
            with suppress(Exception, OutOfSteps):
                script.look(None)
        trial = script.trial
        trial.log = script.views.log(script.seat)
        events = table.steps + table.options // 20 + len(script.views.log(0)) // 2
        self._work += events + _WORK_PER_VIEW * len(trial.moments) + 1
        return trial

    def _try_twins(self, number: int) -> None:
        script, random = self._trial, self._trial.random.random
        script.seat = number % self._table.players
        first = self._game(number)
        # Lines of the rules that have been looked at least often come first.
        choices = [at for at, event in enumerate(first.events) if event.kind == CHOICE]
        watched = sorted(choices, key=lambda at: (self._visits[first.events[at].site] + 1) * random())[:_MOMENTS]
        self._visits.update(first.events[at].site for at in watched)
        if first.has_ended and number % 3 == 0:
            watched.append(len(first.events))
        first.moments = self._game(number, first, watched).moments if watched else {}
        for moment in first.moments.values():
            self._note(moment)
        for at in list(first.moments)[-_TWINS:]:
            script.unknown = first.moments[at].unknown
            secrets = [
                index
                for index, event in enumerate(first.events[:at])
                if not event.seen_by >> script.seat & 1 and all(card in script.unknown for card in event.cards)
            ]
            if not secrets:
                self._compared.update(first.moments[at].view.variables)
                continue
            # A large change shows the most, but a small one more often looks the same to the seat.
            recent = secrets[int(random() ** 0.3 * len(secrets)) :]
            varied = [secrets, recent, [recent[0]], [secrets[int(random() * len(secrets))]]][int(random() * 4)]
            twin = self._game(number, first, [each for each in watched if each <= at], set(varied))
            for place, theirs in twin.moments.items():
                ours = first.moments.get(place)
                if ours and place > twin.diverges_at and (ours.sights, ours.offer) == (theirs.sights, theirs.offer):
                    self._compare(ours, theirs)

    def _note(self, moment: TrialMoment) -> None:
        self._fields.update(moment.view.fields)
        self._variables.update(moment.view.variables)
        for name, value in moment.view.fields.items():
            if len(texts := self._texts.setdefault(name, set())) < 2:
                texts.add(label(value, (name,)))

    def _compare(self, ours: TrialMoment, theirs: TrialMoment) -> None:
        view = ours.view
        mask = self._masks[2 if view.to_move is None else view.to_move != view.seat]
        left, right = view.fields | view.variables, theirs.view.fields | theirs.view.variables
        self._compared.update(view.variables)
        self._compared_for_mover.update(left.keys() if view.to_move == view.seat else ())
        for name in left | right:
            if name not in left or name not in right:
                mask[name] = True
            elif found := self._difference(left[name], right[name], (name,)):
                mask[name] = _joined(mask.get(name), found)
            elif ours.hidden and name not in self._naming_cards and not ours.hidden.isdisjoint(_leaves(left[name])):
                self._naming_cards.add(name)

    def _difference(self, ours: Any, theirs: Any, path: Path) -> Mask:
        """A mask that hides it, or None."""
        if ours is theirs:
            return None
        left, right = parts_of(ours), parts_of(theirs)
        if left is None or right is None or is_plain(ours) or home_of(ours) not in (None, path):
            return label(ours, path) != label(theirs, path) or None
        if list(left) != list(right) or type(ours) is not type(theirs) or home_of(ours) != home_of(theirs):
            return True
        mask: Mask = None
        for step, part in left.items():
            if found := self._difference(part, right[step], (*path, step)):
                key = mask_step(step, ours, self._trial.seat, self._table.players)
                # What a seat may not know of itself, it may not know of others.
                mask = _joined(mask, {key: found, ANY: copy.deepcopy(found)} if key == OWN else {key: found})
        return mask


def _moves_cards(fates: Counter[str]) -> bool:
    """Whether a choice picks cards to be moved, which are secret, and does not just name them, as a claim does."""
    named, held, moved, face_down = fates["named"], fates["held"], fates["moved"], fates["face down"]
    if held >= 0.98 * named:
        return face_down >= 0.05 * held or moved >= 0.6 * held
    # A number may equal a card by chance. But then another choice has picked that card, when it is moved.
    return fates["moved by it alone"] > (0.3 if face_down else 0.6) * held


def _joined(one: Mask, other: Mask) -> Mask:
    if not one or other is True:
        return copy.deepcopy(other)
    if one is not True:
        for step, part in other.items():
            one[step] = _joined(one.get(step), part)
    return one


def _leaves(value: Any, depth: int = 0) -> Iterator[Any]:
    if is_plain(value) and value is not HIDDEN and type(value).__hash__ is not None:
        yield type(value), value
    if type(value) is not SeenPile and depth < 5:
        for part in (parts_of(value) or {}).values():
            yield from _leaves(part, depth + 1)
