"""What a player makes of a position whose features are given by name, as `Position.features` gives them."""

from collections.abc import Mapping, Sequence

import numpy as np

from kibitz.players.learned.likeness import joins_of
from kibitz.players.learned.network import (
    FIRST_INPUT,
    FIRST_TRAIT,
    INPUT_BIAS,
    Code,
    Decision,
    Layers,
    Weights,
    encode,
    encode_likenesses,
    evaluate,
)
from kibitz.players.learned.player import Player
from kibitz.players.learned.rows import term
from kibitz.rules.records import Array, Words, allocate, numbers_of

Features = Mapping[str, float]


class NamedPolicy:
    def __init__(self, player: Player) -> None:
        self._player, model = player, player.model
        names = dict.fromkeys([*model.inputs.names, *model.traits.names])
        self._columns = columns = {name: column for column, name in enumerate(names)}
        self._inputs = model.inputs.codes(columns, len(columns), FIRST_INPUT)
        self._traits = model.traits.codes(columns, len(columns), FIRST_TRAIT)
        self._joins = joins_of(model.inputs, model.traits, columns)
        self._weights, self._layers = allocate(Weights), allocate(Layers)
        self._weights.wide, self._weights.narrow = model.wide.ctypes.data, model.narrow.ctypes.data

    def chances(self, view: Features, options: Sequence[Features]) -> list[float]:
        """That it takes each option."""
        room = 2 + 2 * len(view) + sum(1 + 2 * (len(traits) + self._joins.count) for traits in options)
        decision, row = allocate(Decision, room), np.array([view.get(name, 0) for name in self._columns], np.float32)
        decision.terms[0], decision.options = term(INPUT_BIAS, 1.0), len(options)
        decision.inputs = at = self._write(view, self._inputs, decision.terms, 1)
        for traits in options:
            end = self._write(traits, self._traits, decision.terms, at + 1)
            end = encode_likenesses(self._joins, self._traits, row.ctypes.data, decision.terms, at + 1, end)
            decision.terms[at], at = end - at - 1, end
        evaluate(self._weights, decision, self._layers)
        policy = numbers_of(self._layers.policy, len(options)).tolist()
        kept = [chance * (chance >= max(policy) * self._player.cut) for chance in policy]
        return [chance / sum(kept) for chance in kept]

    def _write(self, features: Features, codes: Array[Code], terms: Words, at: int) -> int:
        for name, value in sorted(features.items()):
            if value and name in self._columns:
                at = encode(codes[self._columns[name]], value, terms, at)
        return at
