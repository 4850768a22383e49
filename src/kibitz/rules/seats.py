"""Seats, and who may see a thing."""

from collections.abc import Iterable
from enum import Enum
from typing import TypeAlias

from kibitz.rules.dialect import shared
from kibitz.rules.errors import RulesError
from kibitz.rules.numpy_values import plain
from kibitz.rules.table import table


class Audience(Enum):
    EVERYONE = "everyone"
    NOBODY = "nobody"

    def __repr__(self) -> str:
        return self.name


EVERYONE = Audience.EVERYONE
NOBODY = Audience.NOBODY
ALL_SEATS = -1  # as a mask, which has a bit for each seat

Viewers: TypeAlias = Audience | int | Iterable[int]


def viewer_mask(viewers: Viewers) -> int:
    """One bit for each seat that sees. All bits are set for `EVERYONE`."""
    if isinstance(viewers, Audience):
        return ALL_SEATS if viewers is EVERYONE else 0
    if isinstance(viewers, int):
        return _seat_bit(viewers)
    if not isinstance(viewers, Iterable):
        return _seat_bit(viewers)
    mask = 0
    for seat in viewers:
        mask |= _seat_bit(seat)
    return mask


def _seat_bit(seat: object) -> int:
    if isinstance(seat, bool) or not isinstance(seat, int) or seat < 0:
        raise RulesError(f"{seat!r} is no seat", "Give EVERYONE, NOBODY, a seat's number or several of them.")
    return 1 << seat


def check_viewers(viewers: Viewers) -> None:
    mask = viewer_mask(viewers)
    if mask > 0:
        check_seat(mask.bit_length() - 1)


@shared
def check_seat(seat: object) -> None:
    players, seat = table().players, seat if isinstance(seat, int) else plain(seat)
    if not isinstance(seat, int) or not 0 <= seat < players:
        raise RulesError(
            f"there is no seat {seat!r}",
            f"This game has seats 0 to {players - 1}."
            if players > 1
            else "This game has only seat 0. For more, call super().__init__(players) in __init__.",
        )
