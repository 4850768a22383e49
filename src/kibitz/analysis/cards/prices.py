"""Searches the values of a card's field for one at which the card is worth what its peers are."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, TypeAlias

from kibitz.analysis.cards.results import MUCH, STRONG, WEAK, Card, Price
from kibitz.analysis.cards.survey import Survey
from kibitz.analysis.cards.verdicts import SELDOM
from kibitz.analysis.runs.study import Study
from kibitz.analysis.variants.grid import value_text
from kibitz.rules.card_edits.cards import folded
from kibitz.rules.card_edits.catalogue import catalogue_of
from kibitz.rules.errors import KibitzError
from kibitz.rules.phrases import listed

OpenAt: TypeAlias = Callable[[dict[str, Any]], AbstractContextManager[Study]]

# A card may be worth this much over its due. Where most of its kind are dead, it must be, to be taken at all.
_LEEWAY = MUCH / 2
# A card that is too strong bends every game. One that is a little weak is only taken less.
_COST_OF_STRENGTH, _COST_OF_WEAKNESS, _COST_OF_A_STEP = 2.0, 0.5, 0.04
_MOST_UNORDERED = 8


class PriceSearch:
    def __init__(self, base: Survey, open_at: OpenAt, setting: str, values: Sequence[Any]) -> None:
        self._base, self._open_at, self.setting = base, open_at, setting
        name, _, field = setting.rpartition(".")
        subject = next((at for at, each in base.subjects.items() if folded(each.name) == folded(name)), None)
        if subject is None:
            asks = listed(map(repr, next(iter(base.subjects.values())).asks))
            raise KibitzError(
                f"{name} is no option of the question {asks}\nName the question that offers it with --ask."
            )
        self._subject, facts = subject, base.facts.get(base.subjects[subject].name)
        self._is_cost = facts is not None and folded(facts.cost_field or "") == folded(field)
        self._is_ordered = all(type(each) in (int, float) for each in values)
        self._values = sorted(set(values)) if self._is_ordered else list(values)
        if len(values) > _MOST_UNORDERED and not self._is_ordered:
            raise KibitzError(f"{setting} can take up to {_MOST_UNORDERED} values that are not numbers")
        self._surveys: dict[int, Survey] = {}  # by the place of a value
        self._cards: dict[int, Card | None] = {}
        numbers = {folded(name): value for name, value in facts.numbers.items()} if facts else {}
        self._own_value = numbers.get(folded(field))

    @property
    def prices(self) -> list[Price]:
        return [
            Price(self.setting, self._values[at], len(self._surveys[at].trials), card)
            for at, card in sorted(self._cards.items())
        ]

    def run(self, *, is_first: bool) -> Price:
        """One learner finds the value, and all confirm it. If they do not, they try its neighbour."""
        places, name = list(range(len(self._values))), self._base.name(self._subject)
        if is_first and self._own_value in self._values:
            own = self._values.index(self._own_value)
            self._surveys[own] = self._base
            self._cards[own] = next((each for each in self._base.cards() if each.card == name), None)
        if self._is_ordered and not self._is_cost and self._excess(places[0]) < self._excess(places[-1]):
            places.reverse()

        def cost(place: int) -> float:
            return self._miss(place) + _COST_OF_A_STEP * places.index(place) * self._is_ordered

        best = min(self._bracket(places) if self._is_ordered else places, key=cost)
        learners = len(self._base.learners.players)
        excess = self._excess(best, learners)
        step = places.index(best) + (1 if excess > 0 else -1)
        if self._is_ordered and self._miss(best) > MUCH / 2 and 0 <= step < len(places):
            self._excess(places[step], learners)
            best = min(best, places[step], key=cost)
        return next(each for each in self.prices if each.value == self._values[best])

    def _bracket(self, places: list[int]) -> list[int]:
        """They run from the strongest to the weakest."""
        low, high = -1, len(places)
        while high - low > 1:
            middle = next((at for at in range(low + 1, high) if places[at] in self._cards), (low + high) // 2)
            low, high = (middle, high) if self._excess(places[middle]) > _LEEWAY else (low, middle)
        return places[max(low, 0) : high + 1]

    def _miss(self, place: int) -> float:
        excess, card = self._excess(place), self._cards[place]
        is_dead = card is None or card.taken < SELDOM / 2
        return max(_COST_OF_STRENGTH * (excess - _LEEWAY), -_COST_OF_WEAKNESS * excess, 0) + MUCH / 2 * is_dead

    def _excess(self, place: int, learners: int = 1) -> float:
        if place not in self._cards or len(self._surveys[place].trials) < learners:
            self._measure(place, learners)
        card = self._cards[place]
        return -2 * MUCH if card is None else card.excess.mean

    def _measure(self, place: int, count: int) -> None:
        base, value = self._base, self._values[place]
        with self._open_at({self.setting: value}) as study:
            if place not in self._surveys:
                learners = replace(base.learners, players=[], games=0)
                self._surveys[place] = Survey(learners, catalogue_of(study.game), base.tail, 2 * (base.games or 0))
            survey = self._surveys[place]
            while (done := len(survey.trials)) < count:
                survey.learners.train_another(study, base.learners.players[done])
                with survey.learners.playtest(study, f"{self.setting}={value_text(value)}") as playtest:
                    survey.measure(playtest, [self._subject])
        self._cards[place] = next(iter(survey.cards(base.standings())), None)

    @property
    def games(self) -> int:
        return sum(each.learners.games for each in self._surveys.values() if each is not self._base)


def advice(price: Price) -> str:
    setting, card = f"{price.setting}={value_text(price.value)}", price.card
    if card is None:
        return f"With {setting} it is never on offer, and no value that was tried does better."
    if card.verdict in (STRONG, WEAK):
        return f"No value that was tried settles it: with {setting}, the best of them, {card.card} is {card.verdict}."
    return (
        f"Try {setting}. Players that have adapted to it take {card.card} in {card.taken:.0%} of the games that "
        f"offer it. It is then worth {card.worth.mean:z.2f}, where {card.expected:.2f} is due: {card.verdict}."
    )
