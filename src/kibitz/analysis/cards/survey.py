"""Measures every card with each learner, and pools what they show."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from statistics import fmean

import numpy as np

from kibitz.analysis.cards.pairs import Two, is_common, likely_pairs, race
from kibitz.analysis.cards.results import COMBO, STRONG, WEAK, Card, Pair
from kibitz.analysis.cards.trials import Contrast, Trials
from kibitz.analysis.cards.verdicts import SELDOM, Standing, judge, judge_pair
from kibitz.analysis.runs.learners import Learners
from kibitz.analysis.stats.estimates import Estimate, clipped, negated
from kibitz.analysis.stats.luck_of_learning import Figure, Measured, Pooled, pooled
from kibitz.engine.learned.host import Restriction
from kibitz.engine.training.playtest import Playtest
from kibitz.rules.card_edits.catalogue import CardFacts

# For each learner, as shares of the decisions that it learned from.
_FOR_CARDS, _FOR_PAIRS = 0.38, 0.14
_LEAST_GAMES, _MOST_GAMES, _FEWEST_OFFERS = 40, 4000, 10  # for one card
_FREE_GAMES = 4  # times as many, since a card is on offer only in some
_LEAST_WORTH_IN_A_PAIR = 0.15
_LIKED_CARDS = 3  # of each kind, that are also forced
_LEAST_SCALE = 0.5  # learners differ more on a larger worth, but even on none


class Survey:
    def __init__(self, learners: Learners, facts: Mapping[str, CardFacts], tail: float, games: int | None) -> None:
        self.learners, self.facts, self.tail, self.games = learners, facts, tail, games
        subjects = dict(enumerate(learners.subjects.listed, 1))
        self.subjects = {number: each for number, each in subjects.items() if each.is_card} or subjects
        self.trials: list[Trials] = []  # by learner, as are the next two
        self._barred: list[dict[int, Contrast]] = []
        self._owed: list[dict[int, Contrast]] = []
        self.pairs: list[Pair] = []
        self.tried_pairs: list[Two] = []
        self.for_score = self.lowest_wins = False
        self.engine = ""
        self.covers_learning = True  # or else its intervals are of just these players

    def measure(self, playtest: Playtest, only: Sequence[int] | None = None) -> None:
        """With the next learner."""
        terms, self.engine = playtest.terms, playtest.practice.engine.name
        self.for_score, self.lowest_wins = terms.for_score, terms.lowest_wins
        if self.games is None:
            each = self.learners.affordable(playtest, _FOR_CARDS) // (len(self.subjects) * 4 // 3 + _FREE_GAMES)
            self.games = min(max(each, _LEAST_GAMES if playtest.practice.is_native else _FEWEST_OFFERS), _MOST_GAMES)
        trials = Trials(playtest, len(self.trials), _FREE_GAMES * self.games)
        offers = {number: trials.with_offers([number], self.games) for number in only or self.subjects}
        offers = {number: games for number, games in offers.items() if len(games) >= min(_FEWEST_OFFERS, self.games)}
        bars = {number: (Restriction((number,)), games) for number, games in offers.items()}
        forced = self._to_force(trials, list(offers))
        debts = {number: (Restriction((), (number,)), offers[number][: -(-self.games * 2 // 3)]) for number in forced}
        trials.play(playtest, [*bars.values(), *debts.values()])
        barred, owed = ({number: trials.contrast(*each) for number, each in tried.items()} for tried in (bars, debts))
        self._barred, self._owed, self.trials = [*self._barred, barred], [*self._owed, owed], [*self.trials, trials]

    def _to_force(self, trials: Trials, numbers: list[int]) -> list[int]:
        """Those that are seldom taken, and a few of their kind that are liked, to compare with."""
        taken = {each: trials.taken[each].sum() / trials.offered[each].sum() for each in numbers}
        seldom = [each for each in numbers if taken[each] < 1.5 * SELDOM]
        liked = [each for each in sorted(numbers, key=lambda each: -taken[each]) if each not in seldom]
        by_kind = {kind: [each for each in liked if self._kind(each) == kind] for kind in map(self._kind, seldom)}
        return seldom + [each for alike in by_kind.values() for each in alike[:_LIKED_CARDS]]

    def _kind(self, number: int) -> str | None:
        subject = self.subjects[number]
        return self.facts[subject.name].kind if subject.is_card and subject.name in self.facts else subject.asks[0]

    def _facts(self, number: int) -> CardFacts:
        subject, unknown = self.subjects[number], CardFacts(None, None, None, {})
        return self.facts.get(subject.name, unknown) if subject.is_card else unknown

    def name(self, number: int) -> str:
        subject = self.subjects[number]
        is_shared = sum(each.name == subject.name for each in self.subjects.values()) > 1
        return f"{subject.name} ({subject.asks[0] or 'unnamed'})" if is_shared else subject.name

    def _share(self, number: int) -> tuple[float, float]:
        """Of the games in which it was on offer, and of those in which it was taken."""
        offered, taken = (
            sum(int(getattr(each, at)[number].sum()) for each in self.trials) for at in ("offered", "taken")
        )
        return offered / sum(len(each.free) for each in self.trials), taken / max(offered, 1)

    def standings(self) -> dict[int, Standing]:
        worths, harms = self._losses(self._barred), self._losses(self._owed)
        offered = np.hstack([each.offered[:, :_MOST_GAMES] for each in self.trials]).astype(np.float32)
        together, by_chance = offered @ offered.T / offered.shape[1], np.outer(offered.mean(1), offered.mean(1))
        strangers = [frozenset(np.flatnonzero(row).tolist()) for row in together <= by_chance / 4]
        return {
            at: Standing(
                at, self._kind(at), self._facts(at).cost, self._share(at)[1], worth, harms.get(at), strangers[at]
            )
            for at, worth in worths.items()
        }

    def cards(self, peers: Mapping[int, Standing] | None = None) -> list[Card]:
        """The most overpowered first. `peers` stand in for the cards that were not measured here."""
        standings = self.standings()
        everyone = list({**(peers or {}), **standings}.values())
        tail, found = self.tail / max(len(standings), 1), []
        withouts, forceds = self._results(self._barred, tail), self._results(self._owed, tail)
        for number, standing in standings.items():
            judged, facts = judge(standing, everyone, tail), self._facts(number)
            contrasts = [each[number] for each in self._barred if number in each]
            card = Card(
                card=self.name(number),
                kind=standing.kind,
                cost=standing.cost,
                offered=self._share(number)[0],
                taken=standing.taken,
                usual=fmean(each.free for each in contrasts) * (-1 if self.for_score and self.lowest_wins else 1),
                without=withouts[number],
                forced=forceds.get(number),
                worth=standing.worth.estimate(tail),
                expected=judged.expected,
                excess=judged.excess,
                verdict=judged.verdict,
                reason=judged.reason,
                games=sum(each.games for each in contrasts),
                cost_field=facts.cost_field,
            )
            harm = standing.harm.mean if standing.harm and judged.verdict == WEAK else 0.0
            excess = 0.0 if judged.is_staple else judged.excess.mean - max(harm, 0.0)
            found.append(((judged.verdict != STRONG, judged.verdict == WEAK, -excess, number), card))
        return [card for _, card in sorted(found, key=lambda each: each[0])]

    def _results(self, tried: Sequence[Mapping[int, Contrast]], tail: float) -> dict[int, Estimate]:
        by_card = _by_card(tried)
        figures = [
            Figure(
                [one.restricted for one in each],
                fmean(one.slope for one in each) * self._scale([one.loss for one in each]),
            )
            for each in by_card.values()
        ]
        found = (each.estimate(tail) for each in pooled(figures))
        shown = (clipped(each) if not self.for_score else negated(each) if self.lowest_wins else each for each in found)
        return dict(zip(by_card, shown, strict=True))

    def _scale(self, losses: Sequence[Measured]) -> float:
        return math.hypot(_LEAST_SCALE, fmean(each.mean for each in losses)) * self.covers_learning

    def _losses(self, tried: Sequence[Mapping[int, Contrast]]) -> dict[int, Pooled]:
        losses = {number: [one.loss for one in each] for number, each in _by_card(tried).items()}
        return dict(zip(losses, pooled([Figure(each, self._scale(each)) for each in losses.values()]), strict=True))

    def never_offered(self) -> list[str]:
        """Those that are made like the cards that were. The rest may be tokens or roles."""
        forms = {number: tuple(self._facts(number).numbers) for number, each in self.subjects.items() if each.is_card}
        usual = {form for number, form in forms.items() if self._share(number)[0]}
        return [self.name(number) for number, form in forms.items() if form in usual and not self._share(number)[0]]

    def too_rare(self) -> list[str]:
        measured = _by_card(self._barred)
        return [self.name(number) for number in self.subjects if number not in measured and self._share(number)[0]]

    def measure_pairs(self, playtest: Playtest, only: Sequence[Two] | None = None) -> None:
        standings = self.standings()
        games = max(min(self.learners.affordable(playtest, _FOR_PAIRS), 3 * _MOST_GAMES), 6 * (self.games or 0))
        wanted = likely_pairs(self.trials, self._merits(), games) if only is None else only
        raced = race(playtest, self.trials, [each for each in wanted if is_common(self.trials, each)], games)
        figures, found = pooled([Figure(each, self._scale(each)) for each, _ in raced.values()]), []
        for pair, figure in zip(raced, figures, strict=True):
            together = figure.estimate(self.tail / len(raced))
            verdict = judge_pair(together, [standings[each].worth.mean for each in pair])
            found.append(Pair(sorted(map(self.name, pair)), together, verdict, raced[pair][1]))
        self.tried_pairs = list(raced)
        self.pairs = sorted(found, key=lambda each: -each.together.low - each.together.mean)

    def _merits(self) -> dict[int, float]:
        standings = self.standings()
        judged = {at: judge(each, list(standings.values()), self.tail) for at, each in standings.items()}
        return {
            at: each.worth.mean + judged[at].excess.mean
            for at, each in standings.items()
            if each.worth.mean > _LEAST_WORTH_IN_A_PAIR and not judged[at].is_staple
        }


def with_partners(cards: Sequence[Card], pairs: Sequence[Pair]) -> list[Card]:
    """A strong card that is half of a combo says so."""
    partners = {
        one: other for pair in pairs[::-1] if pair.verdict == COMBO for one, other in (pair.cards, pair.cards[::-1])
    }
    return [
        replace(each, reason=f"{each.reason}, largely together with {partners[each.card]}")
        if each.verdict == STRONG and each.card in partners
        else each
        for each in cards
    ]


def _by_card(tried: Sequence[Mapping[int, Contrast]]) -> dict[int, list[Contrast]]:
    numbers = sorted({number for each in tried for number in each})
    return {number: [each[number] for each in tried if number in each] for number in numbers}
