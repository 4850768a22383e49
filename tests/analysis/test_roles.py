"""Factions and roles: their figures, and the intervals of those."""

from math import sqrt

import pytest

import kibitz
from kibitz import Game, KibitzError, Result, choose, pick, roll, tally


class Clash(Game):
    """A faction's might is its lots in a draw for the win."""

    def __init__(self, players=2, imp=1):
        super().__init__(players)
        self.might = {"imp": imp, "elf": 1, "orc": 3}

    def play(self):
        held = [pick(["imp", "elf", "orc"]) for _ in range(self.players)]
        for seat, faction in enumerate(held):
            tally("faction", at=faction, seat=seat)
            tally("coins", roll(2), at="gold", seat=seat)
            for _ in range(choose(seat, [1, 2])):
                tally("visited", at=roll(3), seat=seat)
        winner = pick(range(self.players), [self.might[faction] for faction in held])
        return [int(seat == winner) for seat in range(self.players)]


class Crew(Game):
    def __init__(self, players=2):
        super().__init__(players)

    def play(self):
        skills = [roll(2) for _ in range(self.players)]
        for seat, skill in enumerate(skills):
            tally("job", at="cook" if skill == 1 else "pilot", seat=seat)
        return roll(2 * self.players + 1) <= sum(skills)


class Pack(Game):
    """Two wolves against three, who change seats from game to game."""

    def __init__(self):
        super().__init__(5)

    def play(self):
        wolves = [first := roll(5) - 1, (first + 1) % 5]
        self.teams = [wolves, [seat for seat in range(5) if seat not in wolves]]
        for seat in range(5):
            tally("role", at="wolf" if seat in wolves else "villager", seat=seat)
        return Result([0] * 5, winners=self.teams[roll(4) > 1])


def holds(estimate, truth):
    return estimate.low < truth < estimate.high


def test_each_faction_and_match_up_has_its_share_and_other_tallies_are_no_roles():
    roles = kibitz.simulate(Clash, games=100_000, seed=1, sigma=5).roles

    met = {(each.role, each.opponent): each.win for each in roles["faction"].matchups}
    assert list(roles) == ["faction"]
    assert holds(roles["faction"].wins["orc"], 3 / 4) and holds(roles["faction"].wins["elf"], 3 / 8)
    assert holds(met["imp", "orc"], 1 / 4) and holds(met["imp", "elf"], 1 / 2) and len(met) == 6


def test_partners_have_the_wins_of_each_pair():
    jobs = kibitz.simulate(Crew, games=50_000, seed=1, sigma=5).roles["job"]

    met = {(each.role, each.opponent): each.win for each in jobs.matchups}
    assert jobs.together and holds(jobs.wins["pilot"], 0.7)
    assert holds(met["cook", "cook"], 0.4) and holds(met["cook", "pilot"], 0.6) and holds(met["pilot", "pilot"], 0.8)


def test_a_role_wins_when_its_team_does_and_its_holders_count_as_one_game():
    roles = kibitz.simulate(Pack, games=20_000, seed=1, sigma=5).roles["role"]

    assert holds(roles.wins["wolf"], 1 / 4) and holds(roles.wins["villager"], 3 / 4)
    assert roles.games == {"villager": 20_000, "wolf": 20_000}


@pytest.mark.parametrize("game", [Clash, Crew, Pack])
def test_both_engines_and_any_number_of_threads_agree(game):
    settings = {} if game is Pack else {"players": 3}
    results = [
        kibitz.simulate(game, set=settings, games=300, seed=2, **flags).roles
        for flags in ({"engine": "python"}, {"jobs": 1}, {"jobs": 5})
    ]

    assert results[0] and results[0] == results[1] == results[2]


def test_the_interval_holds_as_often_as_it_says_where_seats_share_a_role():
    runs, truth = 200, (2 + 4 * 1.5) / 11
    wins = [kibitz.simulate(Crew, set="players=5", games=200, seed=seed).roles["job"].wins for seed in range(runs)]

    # Sound code misses three and a half standard errors for about one seed in 4,000.
    assert sum(holds(each["pilot"], truth) for each in wins) / runs > 0.95 - 3.5 * sqrt(0.95 * 0.05 / runs)


def test_a_sweep_and_a_diff_tell_a_factions_change():
    class Stronger(Clash):
        def __init__(self):
            super().__init__(imp=3)

    row = kibitz.sweep(Clash, "imp=1,3", games=20_000, seed=1, sigma=5).rows[1]
    findings = kibitz.diff(Clash, Stronger, games=20_000, seed=1).findings

    assert holds(row.roles["faction"].wins["imp"], 5 / 8) and holds(row.difference.roles["faction"]["imp"], 1 / 4)
    assert any(each.startswith("The win share of faction imp rises from 3") for each in findings)


@pytest.mark.parametrize(("target", "best"), [("win[imp]=0.625", 3), ("fair[faction]=0.2", 2)])
def test_balance_can_aim_at_them(target, best):
    assert kibitz.balance(Clash, "imp=1,2,3,9", target, seed=1).best == {"imp": best}


@pytest.mark.parametrize(
    ("target", "cause"),
    [("win[ork]=0.5", "no seat had a role named 'ork'\nDid you mean 'orc'"), ("fair[coins]", "These do: faction")],
)
def test_an_unknown_one_is_named(target, cause):
    with pytest.raises(KibitzError, match=cause):
        kibitz.balance(Clash, "imp=1,2", target, seed=1)


@pytest.mark.parametrize(
    ("game", "headline"), [(Clash, "By faction, orc wins about 7"), (Crew, "The best pair is pilot with pilot")]
)
def test_the_report_names_them(game, headline, tmp_path):
    result = kibitz.report(game, out=tmp_path / "page.html", games=5000, search_games=0, only_these_seats=True, seed=1)

    assert any(each.headline.startswith(headline) and each.tone == "problem" for each in result.findings[:2])
