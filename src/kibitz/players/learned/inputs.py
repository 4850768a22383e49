"""Which features a network takes in, and how: each has a row for each bucket of its values, and one for their size.

Features go by name, so a network's rows carry over to other inputs, and to other rules.
"""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from kibitz.players.learned.network import MOST_ROWS, Code
from kibitz.rules.records import Array, allocate

Table = NDArray[np.float32]

# For one feature. An option that is a whole number is often a place or a card, which has to be told from the next.
VIEW_BUCKETS, OPTION_BUCKETS, FRACTION_BUCKETS = 64, 1024, 32
_SIZE = 3  # of a feature at its farthest. Beside a bucket's 1, it makes smooth trends the first thing learned
_LEAST_SEEN, _LEAST_SEEN_ALIKE = 2, 50


class Input(NamedTuple):
    name: str
    unit: float  # the width of a bucket
    lowest: int  # the middle of the first, in units
    buckets: int
    centre: float  # its size is measured from here,
    scale: float  # and in steps of this. It is 0 for a feature that has had only one value

    @property
    def rows(self) -> int:
        return self.buckets + (self.scale != 0)

    def bucket_of(self, value: float) -> int:
        return min(max(math.floor(value / self.unit + 0.5) - self.lowest, 0), self.buckets - 1)


class Seen(NamedTuple):
    """What some views, or some options, have shown of one feature. Its zeros are left out."""

    times: int
    low: float
    high: float
    mean: float
    is_whole: bool


class Sample(NamedTuple):
    names: Sequence[str]  # by column
    terms: NDArray[np.int64]  # columns and values. Each view or option begins with a 0

    @property
    def size(self) -> int:
        return int((self.terms == 0).sum())


@dataclass(frozen=True, slots=True)
class Inputs:
    listed: tuple[Input, ...] = ()  # in the order of their names

    @property
    def rows(self) -> int:
        return sum(each.rows for each in self.listed)

    @property
    def names(self) -> list[str]:
        return [each.name for each in self.listed]

    def placed(self) -> Iterator[tuple[int, Input]]:
        row = 0
        for each in self.listed:
            yield row, each
            row += each.rows

    def codes(self, columns: Mapping[str, int], count: int, first_row: int) -> Array[Code]:
        codes = allocate(Array[Code], count)
        for row, each in self.placed():
            code = codes[columns[each.name]]
            code.first_row, code.last_bucket = first_row + row, float(each.buckets - 1)
            code.per_unit, code.offset = 1 / each.unit, 0.5 - each.lowest
            if each.scale:
                code.size_row, code.centre, code.per_scale = first_row + row + each.buckets, each.centre, 1 / each.scale
        return codes

    def fitted_to(self, sample: Sample, *, are_traits: bool = False) -> "Inputs":
        """With the features that the sample shows to tell something new, and with buckets for the values in it."""
        found = {each.name: each for each in self.listed}
        seen, room = _telling(sample, found.keys()), MOST_ROWS - self.rows
        for name in sorted(seen, key=lambda name: (-seen[name].times, name)):
            fitted = _fitted(name, seen[name], found.get(name), are_traits)
            if (more := fitted.rows - (found[name].rows if name in found else 0)) <= room:
                found[name], room = fitted, room - more
        return Inputs(tuple(found[name] for name in sorted(found)))

    def carried(self, table: Table, to: "Inputs", *, rescales: bool = True) -> Table:
        """The table has a row for each of these inputs. In the new one, what is new adds nothing."""
        old = {each.name: (row, each) for row, each in self.placed()}
        sources, factors = np.zeros(to.rows, np.int64), np.zeros((to.rows, 1), np.float32)
        for row, each in to.placed():
            if each.name in old:
                first, before = old[each.name]
                for bucket in range(each.buckets):
                    sources[row + bucket] = first + before.bucket_of((each.lowest + bucket) * each.unit)
                factors[row : row + each.buckets] = 1
                if each.scale and before.scale:
                    sources[row + each.buckets] = first + before.buckets
                    factors[row + each.buckets] = each.scale / before.scale if rescales else 1
        return table[sources] * factors if len(table) else np.zeros((to.rows, table.shape[1]), np.float32)


def _telling(sample: Sample, in_use: Iterable[str]) -> dict[str, Seen]:
    """Leaves out those that never change, and all but one of those that are always in proportion."""
    is_start = sample.terms == 0
    numbers, pairs = np.cumsum(is_start)[~is_start], sample.terms[~is_start].view(np.uint32).reshape(-1, 2)
    columns, values = pairs[:, 0].astype(np.int64), pairs[:, 1].view(np.float32).astype(np.float64)
    count, samples, kept = len(sample.names), int(is_start.sum()), set(in_use)
    times, totals = np.bincount(columns, minlength=count), np.bincount(columns, values, count)
    lows, highs = np.full(count, np.inf), np.full(count, -np.inf)
    np.minimum.at(lows, columns, values)
    np.maximum.at(highs, columns, values)
    fractions = np.bincount(columns, values != np.rint(values), count)
    # Two sums with random weights are in the same ratio only for features that are in proportion.
    weights = 1 + np.random.default_rng(0).random((2, samples + 1))
    first, second = (np.bincount(columns, values * each[numbers], count) for each in weights)
    found, ratios = {}, set()
    # Of several that are alike, the shortest name is likeliest to be the one that the others follow from.
    for column in sorted(
        times.nonzero()[0].tolist(), key=lambda at: (sample.names[at] not in kept, *_brevity(sample.names[at]))
    ):
        name, seen = sample.names[column], int(times[column])
        ratio = seen, f"{first[column] / (second[column] or 1):.11e}"
        is_fixed = seen == samples and lows[column] == highs[column]
        if name in kept or not (is_fixed or seen < _LEAST_SEEN or (ratio in ratios and seen >= _LEAST_SEEN_ALIKE)):
            mean = float(totals[column] / seen)
            found[name] = Seen(seen, float(lows[column]), float(highs[column]), mean, not fractions[column])
            ratios.add(ratio)
    return found


def _brevity(name: str) -> tuple[int, str]:
    return len(name), name


def _fitted(name: str, seen: Seen, before: Input | None, is_trait: bool) -> Input:
    low, high, most_buckets = seen.low, seen.high, OPTION_BUCKETS if is_trait else VIEW_BUCKETS
    if before is not None:
        old_low, old_high = before.lowest * before.unit, (before.lowest + before.buckets - 1) * before.unit
        # Good play may keep to a small part of what random play reaches, and needs to tell its values apart.
        if not (before.unit > 1 and seen.times > 1000 and 2 * (high - low) < old_high - old_low):
            low, high = min(low, old_low), max(high, old_high)
    is_whole = seen.is_whole and (before is None or before.unit >= 1)
    buckets = most_buckets if is_whole and high - low < most_buckets else FRACTION_BUCKETS
    unit = math.ldexp(1, math.frexp((high - low) / buckets)[1]) if high > low else 1.0
    unit = max(unit, 1.0) if is_whole else unit
    lowest, highest = (math.floor(value / unit + 0.5) for value in (low, high))
    if high == low:
        return Input(name, unit, lowest, 1, 0.0, 0.0)
    if before and before.scale:
        centre = before.centre
    elif is_trait and min(abs(low), abs(high)) <= high - low:
        # A 0 has no terms. From any other centre, the option 0 would be scored as if it lay there.
        centre = 0.0
    else:
        # A count that is mostly 1 then costs only one row.
        centre = float(round(seen.mean)) if is_whole else seen.mean
    return Input(name, unit, lowest, highest - lowest + 1, centre, max(high - centre, centre - low) / _SIZE)
