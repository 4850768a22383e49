"""Finds out by trial games what a game may offer and show. A small game is played in every possible way.

The trials have a seed of their own and a budget in steps, so the same rules give the same findings in every process.
"""

import io
import math
from collections import Counter
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field

from kibitz.adapters.actions import Action, is_huge
from kibitz.adapters.features import Feature, Flattener, event_of
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.observer import ChanceEvent, Question
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.replay.script import Fork, Script
from kibitz.engine.stepper.stops import Offer, chance_offer, choice_offer
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.seen import is_plain
from kibitz.rules.source.function_text import nested_code
from kibitz.rules.state.reachable import find_reachable

STEPS_PER_GAME = 3000
_FEWEST_GAMES, _MOST_GAMES = 8, 2000
# Work is counted in steps. An option, an event or an item of a view counts as part of one.
_MOST_WORK, _MOST_WORK_ON_VIEWS, _MOST_WORK_ON_THE_TREE = 50_000, 25_000, 20_000
_PER_OPTION, _PER_FEATURE, _PER_EVENT = 0.05, 0.1, 0.5
_MOST_LEAVES = 3000
_CHANCE_WORDS = frozenset({"roll", "pick", "shuffle", "draw", "deal", "move_all"})


@dataclass(slots=True)
class TrialFindings:
    cards: list[str]
    is_complete: bool = False  # whether every possible game has been played
    actions: Counter[Action] = field(default_factory=Counter)  # in how many games each was offered
    outcomes: Counter[Action] = field(default_factory=Counter)
    features: Counter[Feature] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    endings: set[tuple[tuple[float, ...], int, int]] = field(default_factory=set)
    blind_questions: set[str | None] = field(default_factory=set)  # they offer cards that the seat has not seen
    most_choices: int = 0
    most_chances: int = 0
    longest_log: int = 0
    may_lack_choices: bool = False
    may_be_cut_short: bool = False
    may_have_chance: bool = False
    may_have_secrets: bool = False


def survey(setup: Setup, secrets: Secrets, games: int | None) -> TrialFindings:
    """With a number of games, that many are played whatever they cost."""
    with redirect_stdout(io.StringIO()):
        return _TrialPlayer(setup, secrets).survey(games)


class _Route(Script[int]):
    """Takes the branches in `entries`, and after them the first each time. Unless it is on the tree, it only notes."""

    found: TrialFindings
    flattener: Flattener
    is_on_the_tree = False
    work = work_on_views = 0.0
    view_share = 1.0  # of the choices, at which a view is looked at

    def __init__(self, views: SeatViews) -> None:
        super().__init__()
        self._views, self._table = views, views.table

    def on_start(self) -> None:
        super().on_start()
        self.actions: set[tuple[str | None, str]] = set()
        self.outcomes: set[tuple[str | None, str]] = set()
        self.widths: list[int] = []
        self.chances = 0
        self._views_due = self._table.number * 0.618 % 1

    def outcome(self, event: ChanceEvent) -> int | None:
        if len(event.outcomes) == 1:
            return None
        self.chances += 1
        labels = self._views.labels(event.outcomes)
        if not self.is_on_the_tree and labels is not None and all(map(is_plain, event.outcomes)) and not event.weights:
            self._offer = Offer(event.kind, options=event.outcomes, labels=labels)
        else:
            self._offer = chance_offer(event, labels)
        self._note(self.outcomes, event.kind, self._offer)
        return self.follow(event)

    def answer(self, question: Question) -> int | None:
        (seat, ask, about, options, *_), views = question, self._views
        self._offer = choice_offer(seat, ask, about, options, views.labels(options, seat))
        assert views.question is not None
        if (seen := views.question.options) is options:
            self._note(self.actions, ask, self._offer)
        else:
            self.found.blind_questions.add(ask)
            self._note(self.actions, ask, choice_offer(seat, ask, about, seen, views.labels(seen, seat)))
        self._views_due += self.view_share * (len(self.widths) >= len(self.entries))
        if self._views_due >= 1:
            self._views_due -= 1
            self.look(seat)
            self.look((seat + 1 + self._table.decisions) % self._table.players)
        return self.follow(question)

    def covers(self, fork: Fork) -> bool:
        return self.is_on_the_tree

    def index_of(self, entry: int, fork: Fork) -> int:
        self.widths.append(len(self._offer.options))
        return entry if self._offer.moves is None else self._offer.moves[entry]

    def past_the_end(self, fork: Fork) -> int:
        return self.index_of(0, fork)

    def on_foresee(self, seat: int, options: int) -> None:
        self.found.may_have_secrets = True

    def look(self, seat: int) -> None:
        features = self.flattener.features(self._views.view(seat))
        self.found.features.update(features.keys())
        self.work_on_views += 2 + _PER_FEATURE * len(features)

    def _note(self, noted: set[tuple[str | None, str]], ask: str | None, offer: Offer) -> None:
        self.work += 1
        if not is_huge(offer.options):
            self.work += _PER_OPTION * len(offer.options)
            noted.update([(ask, text) for text in offer.labels or map(str, offer.options)])


class _TrialPlayer:
    def __init__(self, setup: Setup, secrets: Secrets) -> None:
        self._worker = trial_worker(setup.game, min(setup.max_steps, STEPS_PER_GAME))
        self._goes_to_the_limit = setup.max_steps <= STEPS_PER_GAME
        self._views = views = SeatViews(self._worker, secrets)
        self._route = route = self._worker.observe(_Route(views))
        piles = [holder for holder in views.names.holders if isinstance(holder, Pile)]
        cards = list(dict.fromkeys(name for pile in piles for name in views.names.of(pile._cards)))
        self._found = route.found = TrialFindings(cards)
        route.flattener = Flattener(cards)
        functions = find_reachable([setup.game]).functions
        words = {name for each in functions for code in nested_code(each.__code__) for name in code.co_names}
        # RECYCLE games roll and draw inside kibitz's own functions.
        is_recycle = any(cls.__module__.startswith("kibitz.cards") for cls in type(setup.game).__mro__)
        self._found.may_have_chance = is_recycle or not _CHANCE_WORDS.isdisjoint(words)
        has_secrets = secrets.variables is not None or bool(secrets.choices.hidden)
        self._found.may_have_secrets = has_secrets or "choose_together" in words

    def survey(self, games: int | None) -> TrialFindings:
        def play_trials() -> None:
            self._found.is_complete = self._play_the_tree()
            if not self._found.is_complete:
                self._play_at_random(games)

        self._worker.try_out(play_trials)
        return self._found

    def _play_the_tree(self) -> bool:
        script, route, is_whole = self._route, list[int](), True
        while script.work + script.work_on_views < _MOST_WORK_ON_THE_TREE:
            script.entries, script.is_on_the_tree = route, True
            is_whole &= self._game(0)
            # Knuth's estimate: the leaves that the tree has, if all its games are like this one.
            if not is_whole or math.prod(script.widths) > _MOST_LEAVES:
                return False
            route = route + [0] * (len(script.widths) - len(route))
            while route and route[-1] + 1 == script.widths[len(route) - 1]:
                route.pop()
            if not route:
                return True
            route[-1] += 1
        return False

    def _play_at_random(self, games: int | None) -> None:
        script, found = self._route, self._found
        script.entries, script.is_on_the_tree = (), False
        script.work = script.work_on_views = 0.0
        # Each game of the tree is much like the last, so they say nothing of how rare an option is.
        found.actions, found.outcomes = (Counter(dict.fromkeys(each, 1)) for each in (found.actions, found.outcomes))
        for number in range(games or _MOST_GAMES):
            script.view_share = 1 if script.work_on_views <= script.work * _MOST_WORK_ON_VIEWS / _MOST_WORK else 0.02
            script.view_share = min(script.view_share, 20 / max(found.most_choices, 1))
            self._game(number)
            if games is None and number >= _FEWEST_GAMES and script.work > _MOST_WORK:
                return

    def _game(self, number: int) -> bool:
        """Whether it has been played as far as a real game would go."""
        table, script, views, found = self._worker.table, self._route, self._views, self._found
        is_whole = False
        with suppress(Exception):
            if (judged := self._worker.play_trial(number)) is not None:
                found.endings.add((tuple(map(float, judged[0])), int(judged[1]), judged[2]))
                script.look(number % table.players)
            is_whole = judged is not None or (table.out_of_steps and self._goes_to_the_limit)
        script.work += 1 + _PER_EVENT * len(views.log(0))
        found.actions.update(Action(*pair) for pair in script.actions)
        found.outcomes.update(Action(*pair) for pair in script.outcomes)
        for log in views.histories.logs if script.is_on_the_tree else [views.log(number % table.players)]:
            found.events.update(set(map(event_of, log)))
            found.longest_log = max(found.longest_log, len(log))
        found.most_choices = max(found.most_choices, table.decisions)
        found.most_chances = max(found.most_chances, script.chances)
        found.may_be_cut_short |= table.out_of_steps
        found.may_lack_choices |= not table.decisions
        found.may_have_chance |= script.chances > 0
        found.may_have_secrets |= any(holder._viewers != ALL_SEATS for holder in views.histories.holders.values())
        return is_whole
