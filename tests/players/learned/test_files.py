"""A saved player opens whole, or is refused in plain words."""

import io
import json
import pickle
import random
from dataclasses import replace

import numpy as np
import pytest

from kibitz import KibitzError
from kibitz.players.learned import files
from kibitz.players.learned.inputs import Input, Inputs
from kibitz.players.learned.player import Model, Player, Schooling

INPUTS = Inputs((Input("gold", 1.0, 1, 3, 2.0, 1.0), Input("hand has 8 ♥", 1.0, 1, 1, 0.0, 0.0)))


@pytest.fixture
def player():
    model = Model().carried(INPUTS, Inputs(INPUTS.listed[1:]))
    for table in (model.wide, model.narrow):
        table[:] = np.random.default_rng(1).normal(size=table.shape)
    schooling = Schooling("Toy", 2, "abc", 1000, 1.0, True, "hold", ("cures",), True, ("hold",))
    return Player(model.as_saved(), {"by_seat": ["gold"]}, 0.5, 99, 1.5, -0.25, schooling)


def with_header(player, **changes):
    parts = dict(np.load(io.BytesIO(files.as_bytes(player))))
    header = json.loads(parts["header"].tobytes()) | changes
    np.savez(file := io.BytesIO(), **parts | {"header": np.frombuffer(json.dumps(header).encode(), np.uint8)})
    return file.getvalue()


def facts(player):
    model = player.model
    rest = player.shapes, player.cut, player.patience, player.score_offset, player.score_scale, player.schooling
    return model.inputs, model.traits, model.wide.tobytes(), model.narrow.tobytes(), *rest


def test_it_comes_back_as_it_was(player):
    assert facts(files.from_bytes(files.as_bytes(player), "a")) == facts(player)


def test_any_damage_is_named_or_does_no_harm(player):
    whole, chance, refused = files.as_bytes(player), random.Random(1), 0
    for _ in range(300):
        at = chance.randrange(len(whole))
        data = whole[:at] + chance.choice([b"", bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]])
        try:
            assert facts(files.from_bytes(data, "a.player")) == facts(player)
        except KibitzError as error:
            refused += 1
            assert str(error).startswith(("a.player: this saved player is damaged", "a.player: this is not a saved"))
    assert refused > 250


@pytest.mark.parametrize(
    "changes",
    [
        {"inputs": [["gold", 1.0, 1, 3000, 2.0, 1.0]]},
        {"inputs": [["gold", 0.0, 1, 3, 2.0, 1.0], ["z", 1.0, 1, 1, 0.0, 0.0]]},
        {"inputs": [["gold", 1.0, 1, 3, 2.0, 1.0], ["gold", 1.0, 1, 1, 0.0, 0.0]]},
        {"traits": None},
        {"cut": float("nan")},
        {"schooling": {}},
    ],
)
def test_a_header_that_would_lead_native_code_astray_is_refused(player, changes):
    with pytest.raises(KibitzError, match="is damaged"):
        files.from_bytes(with_header(player, **changes), "a")


def test_weights_that_are_no_numbers_are_refused(player):
    model = player.model.copy()
    model.wide[0, 0] = np.nan

    with pytest.raises(KibitzError, match="is damaged"):
        files.from_bytes(files.as_bytes(replace(player, model=model)), "a")


def test_a_later_format_asks_for_an_upgrade(player):
    with pytest.raises(KibitzError, match=r"version 2 of the format.*\nUpgrade kibitz"):
        files.from_bytes(with_header(player, version=2), "a")


@pytest.mark.parametrize("data", [b"", b"Name,Cost\n", pickle.dumps({"wide": 1})])
def test_another_kind_of_file_is_named_as_such(data, tmp_path):
    (path := tmp_path / "deck.csv").write_bytes(data)

    with pytest.raises(KibitzError, match=r"deck\.csv: this is not a saved player"):
        files.load(path)
