"""What native code has in place of the learned players' calls on CPython."""

from typing import TYPE_CHECKING, Any

from kibitz.compiler import machine
from kibitz.compiler.block import Block
from kibitz.compiler.intrinsics import trap
from kibitz.compiler.library.host import ask as ask_host
from kibitz.compiler.program import Program
from kibitz.engine.learned import choices, encoding
from kibitz.engine.learned.records import LearnedTable, learned_table
from kibitz.engine.native import resumable
from kibitz.engine.observation.account.host import NATIVE_OVERLOADS
from kibitz.engine.observation.features.kernel import VIEW_OVERLOADS, VIEWS, ViewRegisters
from kibitz.engine.observation.features.viewer import Viewer
from kibitz.players.learned.rows import NATIVE_ROWS
from kibitz.rules.records import Pointer, Registers

if TYPE_CHECKING:
    from kibitz.engine.learned.host import LearnedHost


class LearnedRegisters(Registers):
    table: Pointer[LearnedTable]


_LEARNED = LearnedRegisters.in_native_code()


def learned_overloads(viewer: Viewer) -> dict[Any, Any]:
    def serves_a_view() -> bool:
        if not VIEWS.wants_view:
            return False
        VIEWS.wants_view = False
        choices.write_view(viewer)
        return True

    return {
        **NATIVE_OVERLOADS,
        **VIEW_OVERLOADS,
        **NATIVE_ROWS,
        resumable.serves_a_view: serves_a_view,
        learned_table: lambda: _LEARNED.table,
        choices.is_climbed: lambda name, at: ask_host(choices.is_climbed, bool, (name, at)),
        encoding.too_large: lambda: trap(machine.FAULT),
    }


def attach(host: "LearnedHost", block: Block, program: Program) -> None:
    host.attach(block, program.legend)
    views = block.registers(ViewRegisters)
    views.features, views.groups, block.registers(LearnedRegisters).table = host.features, host.groups, host.learned
