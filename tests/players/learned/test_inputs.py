"""Which features become inputs, and how a network's rows follow their names."""

import numpy as np
import pytest

from kibitz.players.learned.inputs import FRACTION_BUCKETS, Inputs, Sample
from kibitz.players.learned.network import encode
from kibitz.players.learned.rows import row_of, term, value_of
from kibitz.rules.records import Words, allocate


def sample_of(views):
    names = ["", *sorted({name for view in views for name in view})]
    terms = [word for view in views for word in (0, *(term(names.index(k), v) for k, v in view.items() if v))]
    return Sample(names, np.array(terms, np.int64))


def summed(inputs, table, view):
    """What the view adds to the first layer."""
    columns = {name: column for column, name in enumerate(inputs.names)}
    codes, terms, count = inputs.codes(columns, len(columns), 1), allocate(Words, 20), 0
    for name, value in view.items():
        count = encode(codes[columns[name]], value, terms, count)
    return sum(table[row_of(terms[at]) - 1] * value_of(terms[at]) for at in range(count))


def test_what_tells_nothing_new_is_left_out():
    views = [{"fixed": 3, "gold": n % 7, "gold twice": n % 7 * 2, "wood": n % 5, "once": n == 9} for n in range(200)]

    assert Inputs().fitted_to(sample_of(views)).names == ["gold", "wood"]


def test_a_feature_that_comes_apart_later_is_taken_in_and_none_is_dropped():
    inputs = Inputs().fitted_to(
        sample_of([{"gold": n % 7, "gold twice": n % 7 * 2, "wood": n % 5} for n in range(200)])
    )

    later = inputs.fitted_to(sample_of([{"gold": n % 7, "gold twice": n % 3} for n in range(200)]))

    assert later.names == ["gold", "gold twice", "wood"]


@pytest.mark.parametrize("values", [range(1, 20), range(-500, 10**6, 997), [n / 1000 for n in range(1, 900)]])
def test_any_range_gets_buckets_that_tell_its_values_apart(values):
    [fitted] = Inputs().fitted_to(sample_of([{"x": value} for value in values])).listed

    assert (
        FRACTION_BUCKETS // 2
        <= len({fitted.bucket_of(value) for value in values})
        == fitted.buckets
        <= FRACTION_BUCKETS + 1
    )


def test_rows_carry_over_by_name_and_what_is_new_adds_nothing():
    old = Inputs().fitted_to(sample_of([{"gold": n % 7, "wood": n % 5} for n in range(200)]))
    new = old.fitted_to(sample_of([{"coal": n % 3, "gold": n % 19, "wood": n % 5} for n in range(200)]))
    table = np.random.default_rng(1).normal(size=(old.rows, 4)).astype(np.float32)

    carried = old.carried(table, new)

    assert new.rows > old.rows
    for gold in range(1, 7):
        view = {"gold": gold, "wood": 3}
        assert summed(new, carried, view | {"coal": 2}) == pytest.approx(summed(old, table, view), abs=1e-5)


def test_the_size_of_a_trait_runs_through_an_option_of_0():
    traits = Inputs().fitted_to(sample_of([{"bid": n % 6} for n in range(200)]), are_traits=True)
    sizes_only = np.eye(traits.rows)[-1]

    assert [summed(traits, sizes_only, {"bid": bid}) for bid in range(1, 6)] == pytest.approx([0.6, 1.2, 1.8, 2.4, 3])
