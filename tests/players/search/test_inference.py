"""The deals that replays find agree with all that the seat has seen, and are as frequent as counting says."""

from collections import Counter, defaultdict
from itertools import permutations, product
from math import sqrt
from pathlib import Path

import pytest

import kibitz
from kibitz.engine.core.streams import first_state
from kibitz.engine.cpython.worker import trial_worker
from kibitz.engine.observation.account.records import CHOICE
from kibitz.engine.observation.account.twins import forget_the_truth, next_deal, replay_script
from kibitz.engine.observation.leaks import runners
from kibitz.engine.observation.leaks.twin_trials import try_twins
from kibitz.engine.replay.script import Script
from kibitz.rules.loading.open_rules import open_rules
from tests.players.search import inferring


@pytest.fixture
def dealer(monkeypatch, tmp_path):
    """Native code that does for a test what it does for `infer=true`, in place of the trials' own tasks."""

    def start_chain(game):
        return replay_script(game) and forget_the_truth(game)

    def deals(game):
        choices = try_twins(game, natively=False).choices
        with monkeypatch.context() as patch:
            # The cache knows kibitz's own functions by their files, and so cannot tell this program from the usual one.
            patch.setenv("KIBITZ_CACHE", str(tmp_path))
            patch.setattr(runners, "replay_changed", next_deal)
            patch.setattr(runners.kernel, "try_twins", start_chain)
            runner = runners.NativeRunner(game, choices, None)
        record = runner.record

        def after(path, choices, seat, count, seed):
            for at, index in enumerate(path):
                record.script.steps[at].index = index
            record.script.length, record.stop_at, record.seat = len(path), choices, seat
            record.stream, record.stops_before_sealed = first_state(seed, 0, 0), True
            runner.run(runners.TRY_TWINS)
            for _ in range(count):
                record.steps = 0
                assert runner.run(runners.REPLAY_CHANGED)
                yield [record.twin.forks[at] for at in range(record.twin.length)]

        return after

    return deals


def path_of(position):
    return [step.index for step in position.path]


def replayed(first, forks):
    position = first.copy()
    for fork in forks:
        if fork.count > 1 or fork.kind == CHOICE:
            position.stop = position.walk.after(position.seed, position.stop, fork.index)
    return position


def test_no_deal_of_hearts_gives_a_seat_a_suit_that_it_has_shown_it_lacks(dealer):
    first, voids_met, cards_moved, cards = kibitz.start("hearts", explicit_chance=True), 0, 0, 0
    with open_rules("hearts") as rules:
        after = dealer(rules.build(None))
        for seed in range(12):
            position, voids, plays = kibitz.start("hearts", seed), defaultdict(set), 20 + 2 * seed
            for play in range(plays):
                card, seat = position.options[(seed + play) % len(position.options)], position.seat
                led = position.view().trick[0].suit if play % 4 else card.suit
                voids[seat] |= {led.name} - {card.suit.name}
                position.apply(card)
            truth = [set(map(str, position.view(seat).hands[seat])) for seat in range(4)]
            for forks in after(path_of(position), plays, position.seat, 4, seed):
                twin = replayed(first, forks)
                assert twin.history(twin.seat) == position.history(position.seat)
                for seat in set(range(4)) - {position.seat}:
                    hand = twin.view(seat).hands[seat]
                    assert not voids[seat] & {card.suit.name for card in hand}
                    voids_met += len(voids[seat])
                    cards, cards_moved = cards + len(hand), cards_moved + len(set(map(str, hand)) - truth[seat])

    assert voids_met > 50
    # With no voids, two cards in three would lie in another hand.
    assert cards_moved > cards / 3


def exact_clues():
    """The dice, the bonus and the extra, given that 6 is announced."""
    for faces in product((1, 2, 3), repeat=2):
        for bonus, weight in enumerate((3, 2, 1)):
            for extra in range(faces[0]):
                if (rest := 6 - sum(faces) - bonus - extra) in ((1, 2) if bonus else (0,)):
                    yield (*faces, bonus, extra), weight / faces[0] / (2 if rest else 1)


def exact_follows():
    """The cards of seat 1 and the discard of seat 2, given that seat 0 has c1, and that b1 and then a1 were played."""
    for cards in permutations(["a1", "a1", "a2", "b1", "b1", "b2", "c2"]):
        first, second = cards[:3], cards[3:6]
        if "b1" in first and not any(card[0] == "a" for card in first):
            for place, discard in enumerate(second):
                if "a1" in second[:place] + second[place + 1 :]:
                    yield (tuple(sorted(first)), discard), 1.0


class Story(Script):
    """The outcomes and the options that a path takes."""

    def __init__(self, game, path):
        super().__init__(path)
        worker, self.told = trial_worker(game, 100), []
        worker.observe(self)
        worker.try_out(lambda: worker.play_trial(0))

    def on_chance(self, event, index):
        self.told.append(event.outcomes[index])

    def on_choice(self, question, index):
        self.told.append(question.options[index])


@pytest.mark.parametrize(
    ("game", "moves", "exact_deals", "summary"),
    [
        (inferring.Clues, [3, 1, 0, 2], exact_clues, lambda told: tuple(told[:4])),
        (
            inferring.Follow,
            ["c1", "b1", "b1", "b2", "a1", "a2", "c2", "a2", "b1", "a1"],
            exact_follows,
            lambda told: (tuple(sorted(told[1:4])), told[7]),
        ),
    ],
)
def test_deals_are_as_frequent_as_exact_counting_says(dealer, game, moves, exact_deals, summary):
    position, exact, counted, chains, choices = (
        kibitz.start(game, explicit_chance=True),
        Counter(),
        Counter(),
        10_000,
        0,
    )
    for move in moves:
        choices += position.seat is not None
        position.apply(move)
    for deal, weight in exact_deals():
        exact[deal] += weight
    with open_rules(game) as rules:
        after, path = dealer(built := rules.build(None)), path_of(position)
        # The first deal of each chain, which is the one that the true deal could sway the most.
        paths = Counter(
            tuple(f.index for f in forks) for seed in range(chains) for forks in after(path, choices, 0, 1, seed)
        )
        for twin, count in paths.items():
            counted[summary(Story(built, twin).told)] += count

    assert counted.keys() == exact.keys() and len(exact) > 5
    for deal, weight in exact.items():
        chance = weight / exact.total()
        # Sound code misses five standard errors for about one deal in 1.7 million.
        assert counted[deal] / chains == pytest.approx(chance, abs=5 * sqrt(chance * (1 - chance) / chains))


def test_a_search_that_finds_no_other_deal_in_time_warns_with_the_line():
    line = Path(inferring.__file__).read_text().split("\n").index("class Needle(Game):") + 3

    with pytest.warns(kibitz.KibitzWarning, match=rf"inferring.py:{line}: search players can cheat"):
        kibitz.simulate(inferring.Needle, "mc", games=10, seed=1, jobs=1)


@pytest.mark.parametrize("game", ["kuhn_poker", "tall_tales"])
def test_both_engines_infer_alike(game):
    settings = {"players": 2, "dice": 1} if game == "tall_tales" else None
    agents = ["mcts:iterations=3,infer=true", "random"]
    python, native = (
        kibitz.simulate(game, agents, set=settings, games=4, seed=2, jobs=1, engine=engine)
        for engine in ("python", "native")
    )

    assert (python.seats, python.rollouts, python.decisions) == (native.seats, native.rollouts, native.decisions)
