"""Every seat is told who chooses, so the designer is warned where that depends on a secret."""

import pytest

from kibitz.engine.trace.telling_turns import telling_turns
from kibitz.rules.loading.open_rules import open_rules
from tests.workbench.client import Host

RULES = """\
from kibitz import *

class Night(Game):
    def __init__(self):
        super().__init__(4)
        self.box = Pile(["wolf", "lamb", "lamb", "lamb"], seen_by=NOBODY)
        self.roles = [Pile(seen_by=seat) for seat in range(4)]

    def play(self):
        self.box.shuffle()
        for seat in range(4):
            self.box.draw(self.roles[seat])
            choose(seat, range(roll(20) + 1))
        wolf = [role[0] for role in self.roles].index("wolf")
        {}
        return [choose(seat, range(4)) == wolf for seat in range(4)]
"""
TELLING = "choose(wolf, range(4), seen_by=wolf)"


@pytest.mark.parametrize(
    ("night", "lines"),
    [
        (TELLING, [15]),
        ("choose_some(wolf, range(4))", [15]),
        ("choose(roll(4, seen_by=NOBODY) - 1, range(4))", [15]),
        ("choose(choose(0, range(4), seen_by=0), range(4))", [15]),
        ("wolf == 2 and choose(2, range(4), seen_by=2)", [15]),
        ("choose_together({seat: range(4) for seat in range(4)}, seen_by=NOBODY)[wolf]", []),
        ("choose_some(1, range(5), at_most=2, seen_by=1)", []),
        ("announce(wolf); " + TELLING, []),
        ("choose(roll(4) - 1, range(4), seen_by=NOBODY)", []),
    ],
)
def test_a_turn_that_depends_on_a_secret_is_found(tmp_path, night, lines):
    (file := tmp_path / "night.py").write_text(RULES.format(night))
    with open_rules(str(file)) as rules:
        assert [place.line for place in telling_turns(rules.build())] == lines


def test_the_page_of_playtests_warns(server):
    (server.folder / "nuit d'été.py").write_text(RULES.format(TELLING))
    host = Host(server.game("nuit%20d'%C3%A9t%C3%A9.py"))
    host.send("tab", name="playtests")
    [warning] = host.wait(lambda state: state.get("giveaways") is not None)["giveaways"]
    assert warning.startswith("nuit d'été.py:15: who is asked here depends on a secret") and TELLING in warning
    host.close()
