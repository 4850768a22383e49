"""What a player makes of a position whose features are given by name, as `Position.features` gives them."""

from collections.abc import Mapping, Sequence

from kibitz.players.learned.inputs import Inputs
from kibitz.players.learned.network import (
    FIRST_INPUT,
    FIRST_TRAIT,
    INPUT_BIAS,
    Decision,
    Layers,
    Weights,
    encode,
    evaluate,
)
from kibitz.players.learned.player import Player
from kibitz.players.learned.rows import term
from kibitz.rules.records import Words, allocate, numbers_of

Features = Mapping[str, float]


class NamedPolicy:
    def __init__(self, player: Player) -> None:
        self._player, model = player, player.model
        self._inputs, self._traits = _Encoder(model.inputs, FIRST_INPUT), _Encoder(model.traits, FIRST_TRAIT)
        self._weights, self._layers = allocate(Weights), allocate(Layers)
        self._weights.wide, self._weights.narrow = model.wide.ctypes.data, model.narrow.ctypes.data

    def chances(self, view: Features, options: Sequence[Features]) -> list[float]:
        """That it takes each option."""
        decision = allocate(Decision, 2 + 2 * len(view) + sum(1 + 2 * len(traits) for traits in options))
        decision.terms[0], decision.options = term(INPUT_BIAS, 1.0), len(options)
        decision.inputs = at = self._inputs.write(view, decision.terms, 1)
        for traits in options:
            end = self._traits.write(traits, decision.terms, at + 1)
            decision.terms[at], at = end - at - 1, end
        evaluate(self._weights, decision, self._layers)
        policy = numbers_of(self._layers.policy, len(options)).tolist()
        kept = [chance * (chance >= max(policy) * self._player.cut) for chance in policy]
        return [chance / sum(kept) for chance in kept]


class _Encoder:
    def __init__(self, inputs: Inputs, first_row: int) -> None:
        self._columns = {name: column for column, name in enumerate(inputs.names)}
        self._codes = inputs.codes(self._columns, len(self._columns), first_row)

    def write(self, features: Features, terms: Words, at: int) -> int:
        for name, value in sorted(features.items()):
            if value and name in self._columns:
                at = encode(self._codes[self._columns[name]], value, terms, at)
        return at
