"""Which entry of an observation of a view each native feature is."""

from kibitz.adapters.features import Encoder, Feature
from kibitz.compiler import outline
from kibitz.engine.observation.features import nodes
from kibitz.engine.observation.features.names import FeatureNames
from kibitz.engine.observation.leaks.findings import name_of


def released_column(names: FeatureNames, node: int, encoder: Encoder) -> int:
    named = names.named[node]
    above = names.named[named.parent]
    is_of_a_record = named.how == nodes.SIZE and above.how == nodes.CLASS and above.step is not tuple
    is_classless = named.how == nodes.CLASS and (named.step is tuple or not named.name)
    if named.how in (nodes.STOP, nodes.KIND) or is_of_a_record or is_classless:
        return nodes.LEFT_OUT
    place, value = _feature(names, node)
    if value is not None and names.secrets.fixed.get(place) == value:
        return nodes.LEFT_OUT
    column = encoder.column((place, value))
    return nodes.NEEDS_CPYTHON if column is None else column


def _feature(names: FeatureNames, node: int) -> Feature:
    named = names.named[node]
    if named.how in (nodes.IS, nodes.EQUALS, nodes.HAS):
        return _place(names, named.parent) + " has" * (named.how == nodes.HAS), names.cards.full(named.step)
    if named.how == nodes.CLASS:
        return _place(names, node), named.step.__name__
    if named.how == nodes.SAME_AS:
        return _place(names, named.parent), _place(names, named.step)
    return _place(names, node) + " number" * (named.how == nodes.PLACE), None


def _place(names: FeatureNames, node: int) -> str:
    named = names.named[node]
    if node < nodes.TOP_NODES:
        return named.name
    if named.how == nodes.ROOT:
        return "" if named.step.role == outline.GAME else name_of(named.step)
    above = _place(names, named.parent)
    if named.how == nodes.FIELD:
        return f"{above}.{named.step}" if above else named.step
    if named.how in (nodes.INDEX, nodes.PLACE, nodes.KEY):
        return f"{above}[{names.cards.full(named.step)}]"
    return above + {nodes.CLASS: "", nodes.SIZE: " size", nodes.TOP: " top"}.get(named.how, " (no view has this)")
