"""Two histories that are the same to a seat give it equal features, bit for bit, and a public difference does not."""

import os
import struct
from dataclasses import replace
from random import Random

import pytest

from kibitz.engine.core.interface import Setup
from kibitz.engine.core.streams import first_state
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.account.records import CHOICE
from kibitz.engine.observation.features.hosts import NativeFeatures, PythonFeatures
from kibitz.engine.observation.features.recall import Recall
from kibitz.engine.observation.features.survey import survey
from kibitz.engine.observation.find_secrets import find_secrets
from kibitz.engine.observation.knowledge import KNOWN
from kibitz.engine.observation.leaks.runners import PLAY_AT_RANDOM, REPLAY_CHANGED, NativeRunner
from kibitz.engine.observation.views.seat_views import SeatViews
from kibitz.engine.replay.script import Script
from kibitz.players.agent import Agent
from kibitz.rules.loading.game_lookup import bundled_names
from kibitz.rules.loading.open_rules import open_rules
from tests.engine.observation.generated_games import rules_text

GENERATED = range(int(os.environ.get("KIBITZ_GENERATED_GAMES", 3)))
NOTHING_HIDDEN = {"connect_four", "orchard", "pig"}
_SEED = 77  # not that of the trials by which kibitz finds secrets


class Subject:
    """A game, with a way to find its twins and a way to write its features."""

    def __init__(self, game, *, natively=True, plant=lambda secrets: secrets):
        self.game, self.secrets = game, find_secrets(game, warn=False)
        self.runner = NativeRunner(game, self.secrets.choices, None)
        host = NativeFeatures if natively else PythonFeatures
        self.host = host(Setup(game, (Agent("random", None),)), plant(self.secrets))
        self.host.most_trial_views //= 10
        self.host.name_by(survey(self.host))

    def bits(self, path, seat):
        found = self.host.features_after(path, seat)
        return [
            {name: struct.pack("<d", value) for name, value in each.items()} for each in (found.view, *found.options)
        ]

    def games(self, count):
        record = self.runner.record
        for number in range(count):
            record.seat, record.stream = number % self.game.players, first_state(_SEED, number, 0)
            self.runner.run(PLAY_AT_RANDOM)
            yield record.seat, Random(number)

    def twins(self, games):
        """A seat, and the paths of two other histories that it cannot tell apart, up to some choice."""
        record = self.runner.record
        for seat, random in self.games(games):
            forks = [record.history.forks[at] for at in range(record.history.length)]
            hidden = [at for at, fork in enumerate(forks) if not fork.is_open and fork.count > 1]
            for changed in random.sample(hidden, min(len(hidden), 8)):
                change = record.change
                change.count, change.forks[0], change.later_choices = 1, changed, random.randrange(3)
                change.is_redrawn, change.must_differ, change.relabels = True, True, random.random() < 0.7
                self.runner.run(REPLAY_CHANGED)
                ours, theirs = (choice_points(each, seat) for each in (record.history, record.twin))
                # The twin has left the history at its last sight or before.
                shared = [sights for sights in theirs if sights in ours and ours[sights] > changed][:-1]
                for sights in shared[:2] + shared[2:][-1:]:
                    yield seat, path_of(record.history, ours[sights]), path_of(record.twin, theirs[sights])

    def log(self, path, seat):
        """In the words of a seat's history, which owe nothing to sights or features."""
        worker = trial_worker(self.game, 10_000)
        views = SeatViews(worker, self.secrets)
        worker.observe(_UpTo(path, worker.table))
        worker.try_out(lambda: worker.play_trial(0))
        return views.log(seat)


class _UpTo(Script):
    def __init__(self, path, table):
        super().__init__(path)
        self.table = table

    def past_the_end(self, fork):
        if len(getattr(fork, "outcomes", "many")) > 1:
            self.table.stop()


def path_of(history, length):
    return [history.forks[at].index for at in range(length)]


def choice_points(history, seat):
    forks = [(history.forks[at], at) for at in reversed(range(history.length))]
    return dict(sorted({fork.sights: at for fork, at in forks if fork.kind == CHOICE}.items()))


def leaks(subject, games):
    """How many pairs of twins were tried, and the features in which any pair differed."""
    tried, differing = 0, set()
    for seat, ours, theirs in subject.twins(games):
        tried += 1
        if tried % 25 == 1:
            assert subject.log(ours, seat) == subject.log(theirs, seat)
        one, other = subject.bits(ours, seat), subject.bits(theirs, seat)
        assert len(one) == len(other)
        differing |= {name for a, b in zip(one, other, strict=True) for name, _ in a.items() ^ b.items()}
    return tried, sorted(differing)


def unnoticed_differences(subject, games):
    """How many choices were made otherwise in a seat's sight, and those that left its features as they were."""
    tried, unnoticed = 0, []
    for seat, random in subject.games(games):
        history = subject.runner.record.history
        choices = [
            at for at in range(history.length) if history.forks[at].kind == CHOICE and history.forks[at].count > 1
        ]
        for at in random.sample(choices[:40], min(len(choices), 2)):
            path, fork = path_of(history, at), history.forks[at]
            paths = [*path, fork.index], [*path, (fork.index + 1) % fork.count]
            logs = [subject.log(each, seat) for each in paths]
            if logs[0] != logs[1] and not (fork.is_sealed and fork.seat == seat):
                tried += 1
                unnoticed += [logs[0][-3:]] if subject.bits(paths[0], seat) == subject.bits(paths[1], seat) else []
    return tried, unnoticed


def generated(folder, seed):
    (path := folder / "generated.py").write_text(rules_text(seed))
    return path


# The variants of Pairs hide their cards as it does.
@pytest.mark.parametrize("name", sorted({*bundled_names()} - {"pairs_calamities", "pairs_continuous", "pairs_port"}))
def test_a_bundled_game(name):
    with open_rules(name) as rules:
        subject = Subject(rules.build(None))
        if name == "tall_tales":
            # Each round ends with all its dice shown, so only a game that is cut short has any left to change.
            subject.runner.record.most_forks = 50
        twins, differing = leaks(subject, 40)
        differences, unnoticed = unnoticed_differences(subject, 40 if name == "dim_sum_trolley" else 12)

    assert (differing, unnoticed) == ([], [])
    assert differences > 3
    assert twins == 0 if name in NOTHING_HIDDEN else twins > 20


@pytest.mark.parametrize("seed", GENERATED)
def test_a_generated_game(tmp_path, seed):
    with open_rules(generated(tmp_path, seed)) as rules:
        subject = Subject(rules.build(None))
        twins, differing = leaks(subject, 150)
        differences, unnoticed = unnoticed_differences(subject, 40)

    assert (differing, unnoticed) == ([], [])
    assert twins > 500 and differences > 20


def test_rules_that_do_not_compile_keep_their_secrets_too(tmp_path):
    with open_rules(generated(tmp_path, 0)) as rules:
        twins, differing = leaks(Subject(rules.build(None), natively=False), 15)

    assert differing == [] and twins > 50


def test_a_planted_secret_in_a_variable_is_caught(tmp_path):
    with open_rules(generated(tmp_path, 0)) as rules:
        _, differing = leaks(Subject(rules.build(None), plant=lambda secrets: replace(secrets, parts=())), 30)

    assert differing


def test_a_planted_look_at_hidden_cards_is_caught(monkeypatch):
    with open_rules("kuhn_poker") as rules:
        subject = Subject(rules.build(None), natively=False)
        monkeypatch.setattr(Recall, "group_at", lambda *place: KNOWN)
        _, differing = leaks(subject, 30)

    assert "hands[+1] has Card.KING" in differing
