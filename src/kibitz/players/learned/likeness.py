"""Traits that tell how an option is like what its seat sees, such as how many cards of its rank lie in a pile.

A network would have to learn that once for each rank. A *likeness* is named for the two features that it joins, with
a ? for the option's value. Its own value is that of the second:

    option.rank = ? and pool total.rank = ?
    option.rank = ? and trick top.rank - ?
    option[0] = ? and hands[option[1]] has ?      where the option also names a seat
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.players.learned.inputs import Input, Inputs, Sample
from kibitz.players.learned.network import FIRST_TRAIT, MOST_JOINS, Join, Joins
from kibitz.rules.records import Array, allocate

Numbers = NDArray[np.int64]

_CATEGORY = re.compile(r"(.+?(?: = | has ))(.+)", re.DOTALL)  # a stem, and a value
_FIELD = re.compile(r"(.+)(\.\w+)", re.DOTALL)
_NAMES_A_SEAT = re.compile(r"(.+) is (me|\+\d+)")
_OF_A_SEAT = re.compile(r"(.+?)\[(me|\+\d+)](.*)", re.DOTALL)
_LEAST_VALUES = 3  # fewer are soon learned one by one
_PLAIN_CARD = 4  # fields
_MOST_SAMPLED = 20_000  # options


class _Pair(NamedTuple):
    """A trait of an option and a feature of the view, for one value of the ?."""

    trait: str
    seen: str
    stem: str  # what stands before the ? in the name, on either side
    other: str
    number: int | None = None  # that the trait must have, if it is no category
    also: str = ""  # another trait that the option must have
    less: int = 0

    @property
    def likeness(self) -> str:
        return f"{self.stem}? and {self.other}?"


def sample_likenesses(
    views: Sample, options: Sample, view_of_option: Numbers, inputs: Inputs, traits: Inputs
) -> Sample:
    """Those that the options have had, between features that a network takes in."""
    pairs = _pairs(inputs, traits)
    counts = Counter(pair.likeness for pair in pairs)
    pairs = [pair for pair in pairs if counts[pair.likeness] >= _LEAST_VALUES]
    names = {name: number for number, name in enumerate(dict.fromkeys(["", *(pair.likeness for pair in pairs)]))}
    if not pairs or not len(options.terms):
        return Sample(list(names), np.zeros(0, np.int64))
    columns = {name: column for column, name in enumerate(views.names)}
    seen, offered = _Log(views), _Log(options)
    count = min(int(np.searchsorted(view_of_option, seen.count)), _MOST_SAMPLED)
    found_in, terms = [np.arange(count)], [np.zeros(count, np.int64)]
    for pair in pairs:
        having, values = offered.having(columns[pair.trait])
        having = having[(having < count) & (True if pair.number is None else values == pair.number)]
        having = having[offered.values_at(columns[pair.also], having) != 0] if pair.also else having
        values = seen.values_at(columns[pair.seen], view_of_option[having])
        found_in.append(having[values != 0])
        bits = (values[values != 0] - np.float32(pair.less)).view(np.uint32).astype(np.int64)
        terms.append(bits << 32 | names[pair.likeness])
    return Sample(list(names), np.concatenate(terms)[np.argsort(np.concatenate(found_in), kind="stable")])


def joins_of(inputs: Inputs, traits: Inputs, columns: Mapping[str, int]) -> Joins:
    """As native code reads them. The columns are those of the view's features, and of the traits' codes."""
    placed, by_row = {each.name: (FIRST_TRAIT + row, each) for row, each in traits.placed()}, defaultdict(list)
    pairs = [pair for pair in _pairs(inputs, traits) if pair.likeness in placed]
    for pair in pairs:
        first, trait = placed[pair.trait]
        for bucket in range(trait.buckets) if pair.number is None else [trait.bucket_of(pair.number)]:
            by_row[first + bucket].append(pair)
    joins = allocate(Joins, FIRST_TRAIT + traits.rows)
    joins.listed = allocate(Array[Join], MOST_JOINS)
    for row, listed in by_row.items():
        joins.by_row[row].first = joins.count
        for pair in listed[: MOST_JOINS - joins.count]:
            join, joins.count = joins.listed[joins.count], joins.count + 1
            join.seen, join.likeness = columns[pair.seen], columns[pair.likeness]
            join.also, join.less = placed[pair.also][0] if pair.also else 0, float(pair.less)
        joins.by_row[row].end = joins.count
    return joins


def _pairs(inputs: Inputs, traits: Inputs) -> list[_Pair]:
    own = [each for each in traits.listed if not each.name.endswith("?")]
    seats, pairs = defaultdict(list), []
    for found in filter(None, (_NAMES_A_SEAT.fullmatch(each.name) for each in own)):
        seats[found[2]].append(found[1])
    for pair in islice(chain(_equalities(inputs, own), _differences(inputs, own)), MOST_JOINS):
        pairs.append(pair)
        if owned := _OF_A_SEAT.fullmatch(pair.other):
            for part in seats[owned[2]]:
                pairs.append(pair._replace(other=f"{owned[1]}[{part}]{owned[3]}", also=f"{part} is {owned[2]}"))
    return pairs


def _equalities(inputs: Inputs, traits: Sequence[Input]) -> Iterator[_Pair]:
    stems = defaultdict(list)  # by value
    for found in filter(None, map(_CATEGORY.fullmatch, inputs.names)):
        # That the same choice has lately been made seldom matters, and every game would pay for it.
        if not found[1].startswith("recent["):
            stems[found[2]].append(found[1])
    categories = list(filter(None, (_CATEGORY.fullmatch(each.name) for each in traits)))
    # A card that has a suit or a kind is matched by that, and not as a whole.
    wholes = {f"{field[1]} = " for found in categories if (field := _FIELD.fullmatch(found[1].removesuffix(" = ")))}
    for name, stem, value in ((found[0], found[1], found[2]) for found in categories if found[1] not in wholes):
        yield from (_Pair(name, other + value, stem, other) for other in stems[value])
    for trait in traits:
        endings = (" has ", f" total{field[2]} = ") if (field := _FIELD.fullmatch(trait.name)) else " has "
        for number in _numbers(trait):
            for other in (each for each in stems[str(number)] if each.endswith(endings)):
                yield _Pair(trait.name, f"{other}{number}", f"{trait.name} = ", other, number)


def _differences(inputs: Inputs, traits: Sequence[Input]) -> Iterator[_Pair]:
    """From the numbers of plain cards that lie in known places."""
    numbers = [each.name for each in inputs.listed if each.scale and not _CATEGORY.fullmatch(each.name)]
    stems = {found[1] for found in filter(None, map(_CATEGORY.fullmatch, inputs.names))}
    fields = [found for each in traits if (found := _FIELD.fullmatch(each.name.partition(" = ")[0]))]
    sizes = Counter(card for card, _ in {found.groups() for found in fields})
    for trait in traits:
        field = _FIELD.fullmatch(trait.name)
        if _numbers(trait) and (field is None or sizes[field[1]] <= _PLAIN_CARD):
            ending = field[2] if field else ""
            others = [each for each in numbers if each.endswith((f" top{ending}", f"]{ending}"))]
            # A card that is a number is also told as a category, unlike an item of a list.
            for other in (each for each in others if field or f"{each} = " in stems):
                for number in _numbers(trait):
                    yield _Pair(trait.name, other, f"{trait.name} = ", f"{other} - ", number, less=number)


def _numbers(trait: Input) -> range:
    """Those that it tells apart, if it is a whole number that may stand for a card."""
    is_number = trait.unit == 1 and trait.buckets > 1 and not _CATEGORY.fullmatch(trait.name)
    is_amount = " → " in trait.name and trait.name.endswith("[]")  # as in `option → coins[]`
    return range(trait.lowest, trait.lowest + trait.buckets * (is_number and not is_amount))


class _Log:
    """A sample, by its columns."""

    def __init__(self, sample: Sample) -> None:
        is_start = sample.terms == 0
        pairs = sample.terms[~is_start].view(np.uint32).reshape(-1, 2)
        order = np.argsort(pairs[:, 0], kind="stable")
        self.count, self._numbers = sample.size, (np.cumsum(is_start)[~is_start] - 1)[order]
        self._values = pairs[order, 1].view(np.float32)
        self._starts = np.searchsorted(pairs[order, 0], np.arange(len(sample.names) + 1))

    def having(self, column: int) -> tuple[Numbers, NDArray[np.float32]]:
        """The numbers of the views or options that have the feature, and its values there."""
        span = slice(self._starts[column], self._starts[column + 1])
        return self._numbers[span], self._values[span]

    def values_at(self, column: int, wanted: Numbers) -> NDArray[np.float32]:
        (numbers, values), found = self.having(column), np.zeros(self.count, np.float32)
        found[numbers] = values
        return found[wanted]
