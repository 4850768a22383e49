"""Lets setups that differ only in some numbers, strings or enum members share one compiled program."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from kibitz.compiler.slots import Places, Varying
from kibitz.engine.core.interface import Setup

if TYPE_CHECKING:
    from kibitz.compiler.constant_scan import ConstantScan


@dataclass(frozen=True, slots=True)
class SharingSetup(Setup):
    slots: Places = ()  # they change how soon play starts, and no result


def constants_of(setup: Setup) -> "ConstantScan":
    from kibitz.compiler.constant_scan import ConstantScan

    return ConstantScan(_roots(setup))


def varying_in(setup: Setup) -> Varying | None:
    return Varying(_roots(setup), setup.slots) if isinstance(setup, SharingSetup) and setup.slots else None


def _roots(setup: Setup) -> tuple[object, ...]:
    return setup.game, *((agent.answer, agent.memories) for agent in setup.agents)
