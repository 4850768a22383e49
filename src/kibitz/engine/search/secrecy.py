"""Settles, before a run, how its search players are to be kept from cheating."""

from dataclasses import dataclass, replace

from kibitz.cards.card_game import CardGame
from kibitz.compiler import outline
from kibitz.engine.core.interface import Setup
from kibitz.engine.core.shared_programs import varying_in
from kibitz.engine.observation.account.host import AccountHost
from kibitz.engine.observation.account.tracker import TableLayout
from kibitz.engine.observation.leaks.findings import Example, Findings
from kibitz.engine.observation.leaks.origins import locate_leaks
from kibitz.engine.observation.leaks.twin_trials import secret_outcomes, try_twins
from kibitz.rules.phrases import counted
from kibitz.rules.records import numbers_of
from kibitz.rules.source.places import located, place_of


@dataclass(frozen=True, slots=True)
class SearchSecrecy:
    findings: Findings
    may_replay: bool
    open_stores: tuple[Example, ...] = ()  # hidden cards show in these stores of RECYCLE's, which every player can read

    def layout(self, setup: Setup) -> TableLayout:
        return TableLayout(setup.game, self.findings.choices.revealed)

    def new_account(self, host: AccountHost | None = None) -> AccountHost:
        """A table has only one, so that of its learned players may be given."""
        host = host or AccountHost(self.findings.choices)
        host.record.stops_before_sealed = host.record.varies_tie_breaks = True
        if self.findings.examples:
            leaky = numbers_of(host.record.leaky)
            leaky[:] = memoryview(b"\1" * len(leaky)).cast("?")
            for line in self.findings.sound_lines:
                leaky[line] = False
        return host


def with_secrecy(setup: Setup) -> Setup:
    """The game must be in its starting position."""
    searches = [agent.search for agent in setup.agents if agent.search]
    if setup.secrecy is not None or not searches:
        return setup
    findings = try_twins(setup.game, varying=varying_in(setup))
    stores: tuple[Example, ...] = ()
    if isinstance(setup.game, CardGame):
        stores = tuple(each for each in findings.examples if each.root.role == outline.GAME)
        if stores:
            findings = try_twins(setup.game, reveal={str(each.steps[0]) for each in stores}, varying=varying_in(setup))
    may_replay = bool(findings.examples) or findings.has_secret_outcomes
    may_replay |= findings.has_secrets and any(search.infers for search in searches)
    # A solved choice sorts the shuffled cards, and a replay would not.
    return replace(setup, secrecy=SearchSecrecy(findings, may_replay and not any(a.aim for a in setup.agents), stores))


def replaying(setup: Setup) -> SearchSecrecy | None:
    """If the setup's search players may deal by replay."""
    secrecy: SearchSecrecy | None = setup.secrecy
    return secrecy if secrecy is not None and secrecy.may_replay else None


def open_stores(setup: Setup) -> list[str]:
    """A warning for each."""
    why = "Every player can read a store, so a search player goes by the true value."
    advice = "If it is meant to be a secret, leave it in its card, and read it after the choice."
    leaks = locate_leaks(setup.game, setup.secrecy.open_stores)
    return [leak.message(", so search players can cheat", why, advice) for leak in leaks]


def doubts_about_deals(setup: Setup, searches: int) -> list[str]:
    """Warnings, for a run in which so many searches could not find enough twins in time."""
    why = f"For {counted(searches, 'choice')}, too few other games that look the same were found in time."
    advice = (
        "Leave the secret in a Pile or Dice, and read it after the choice. If it is seen, call show() or announce()."
    )
    if leaks := locate_leaks(setup.game, setup.secrecy.findings.examples):
        return [leak.message(", so search players can cheat", why, advice) for leak in leaks]
    if places := secret_outcomes(setup.game):
        return [located(places[0], "search players can cheat, since they may see this secret", why)]
    advice = "Without infer=true, they deal afresh all that is hidden."
    return [located(place_of(setup.game.play), "search players may know more than they should", why, advice)]
