"""What the trial games have shown of some rules. It holds nothing of the rules' own making, so it can be cached."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from kibitz.compiler import outline
from kibitz.compiler.outline import Root
from kibitz.engine.observation.account.records import DECLARED, SEALED_PICK
from kibitz.engine.observation.choice_secrecy import ChoiceSecrecy
from kibitz.engine.observation.secrets import ANY, AT_THE_END, OWN, TO_MOVE, WAITING, SecretPart
from kibitz.rules.seats import ALL_SEATS

OFFERS = -1  # the role of what `choose_together` offers to the other seats

_ENOUGH_MOMENTS = 25  # without a difference, to show that the seat to move may see a value
_ENOUGH_DIFFERENCES = 10  # for each seat that met any, to show that the other seats would have


class Example(NamedTuple):
    """Two twins that differ when a seat is to move."""

    root: Root
    steps: tuple[str | int, ...]  # attributes, and places among items
    seat: int
    causes: int
    scripts: tuple[tuple[int, ...], ...]

    @property
    def is_meant(self) -> bool:
        """Whether it may come of `seen_by=` alone."""
        return bool(self.causes & DECLARED)

    @property
    def is_of_sealed_picks(self) -> bool:
        return self.causes == SEALED_PICK


@dataclass(slots=True)
class Difference:
    """All that is known of one part of the position."""

    root: Root
    steps: tuple[str | int, ...]  # attributes, the seats whose entries they may be, and ANY
    count: int = 0
    is_meant: bool = True
    met_by: set[tuple[int, int]] = field(default_factory=set)  # situations, with seats

    @property
    def path(self) -> tuple[str | int, ...] | None:
        """As in a view, if a view has it."""
        if self.root.role in (OFFERS, outline.PENDING):
            return None
        return self.steps if self.root.role == outline.GAME else (name_of(self.root), *self.steps)


def name_of(root: Root) -> str:
    return root.function if root.role == outline.PLACE else f"{root.function}.{root.name}"


@dataclass(frozen=True, slots=True)
class Findings:
    choices: ChoiceSecrecy = field(default_factory=ChoiceSecrecy)
    has_secrets: bool = False
    has_secret_outcomes: bool = False  # by `seen_by=`
    differences: tuple[Difference, ...] = ()
    examples: tuple[Example, ...] = ()  # one for each field or variable that a search player must not use
    sound_lines: frozenset[int] = frozenset()  # at whose choices none of those has been met
    compared: Mapping[str, int] = field(default_factory=dict)  # each variable's moments with its seat to move
    games: int = 0

    def secret_parts(self) -> tuple[SecretPart, ...]:
        parts: dict[SecretPart, None] = {}
        for each in self.differences:
            if not (path := each.path):
                continue
            is_well_known = each.count >= _ENOUGH_DIFFERENCES * len({seat for _, seat in each.met_by})
            for situation, seat in sorted(each.met_by):
                # The seat to move sees a value that others must not, as a card just drawn, only on good evidence.
                moments = self.compared.get("" if each.root.role == outline.GAME else str(path[0]), 0)
                is_exact = each.is_meant and is_well_known
                if situation == WAITING and (moments < _ENOUGH_MOMENTS or (len(path) > 1 and not is_exact)):
                    situation = TO_MOVE
                if is_exact:
                    parts[SecretPart(path, situation, 1 << seat)] = None
                else:
                    parts |= dict.fromkeys(SecretPart(its, situation, ALL_SEATS) for its in _for_any_seat(path, seat))
        return tuple(parts)

    def secret_fields(self) -> tuple[str, ...]:
        """Those that are masked during play, though the rules have not asked for it."""
        fields = (each for each in self.differences if each.root.role == outline.GAME and not each.is_meant)
        in_play = (each for each in fields if any(situation != AT_THE_END for situation, _ in each.met_by))
        return tuple(sorted({str(each.steps[0]) for each in in_play if each.steps} - set(self.choices.revealed)))


def _for_any_seat(path: tuple[str | int, ...], seat: int) -> list[tuple[str | int, ...]]:
    """What a seat may not know of itself, it may not know of others."""
    paths: list[tuple[str | int, ...]] = [()]
    for step in path:
        steps = [step] if isinstance(step, str) else [OWN, ANY] if step == seat else [ANY]
        paths = [(*before, each) for before in paths for each in steps]
    return paths
