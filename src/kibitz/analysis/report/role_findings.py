"""Findings on factions, roles and characters."""

from collections.abc import Iterator

from kibitz.analysis.report.results import GOOD, NOTE, PROBLEM, Evidence, Finding, Lineup, Profile
from kibitz.analysis.report.simultaneous_intervals import Claims
from kibitz.analysis.report.wording import among, percent, points, ranged, roughly
from kibitz.analysis.runs.roles import Matchup
from kibitz.analysis.stats.estimates import Estimate, gap

_FELT = 0.05  # two roles that are shown to lie so far apart are a problem
_TIGHT = 0.06  # and none that could lie further apart than this is none
_LOPSIDED = 0.2  # a match-up that is shown to be so far from the mean


def role_findings(profile: Profile, claims: Claims) -> Iterator[Finding]:
    for name in dict.fromkeys(name for lineup in profile.lineups for name in lineup.roles):
        lineups = [each for each in profile.lineups if name in each.roles]
        yield _extremes(profile, name, lineups, claims)
        yield from _pairs(profile, name, lineups[:2][-1], claims)


def _wins(lineup: Lineup, name: str, claims: Claims) -> dict[str, Estimate]:
    roles = lineup.roles[name]
    return {key: claims.role(win.mean, roles.games[key]) for key, win in roles.wins.items()}


def _ends(wins: dict[str, Estimate]) -> tuple[str, str]:
    """The best and the worst that are shown, so that a few lucky games name neither."""
    best = max(wins, key=lambda key: wins[key].low)
    return best, min((key for key in wins if key != best), key=lambda key: wins[key].high)


def _extremes(profile: Profile, name: str, lineups: list[Lineup], claims: Claims) -> Finding:
    """Among the best players, unless only others show anything."""
    figures = [(each, _wins(each, name, claims)) for each in [*lineups[1:], lineups[0]]]

    def apart(wins: dict[str, Estimate]) -> float:
        return gap(*(wins[key] for key in _ends(wins)))

    lineup, wins = next((pair for pair in figures if apart(pair[1])), figures[0])
    best, worst = _ends(wins)
    widest = max(each.high for each in wins.values()) - min(each.low for each in wins.values())
    if apart(wins):
        tone = PROBLEM if apart(wins) >= _FELT else NOTE
        headline = (
            f"By {name}, {best} wins {roughly(wins[best])} of its games and {worst} {roughly(wins[worst])}, "
            f"{among(lineup)}."
        )
    else:
        tone, most = GOOD if widest <= _TIGHT else NOTE, points(widest, up=True)
        headline = f"No {name} is shown to win more than another {among(lineup)}. Any gap is under {most}."
    evidence = [
        Evidence(each.agent, each.finished, "; ".join(f"{key} {ranged(own[key], is_share=True)}" for key in _ends(own)))
        for each, own in figures
    ]
    changes = [
        f"{best} wins {percent(wins[best].mean)} {among(lineup)}, and {percent(own[best].mean)} {among(each)}."
        for each, own in figures
        if best in own and gap(own[best], wins[best]) >= _FELT
    ]
    return Finding(
        profile.label,
        "roles",
        tone,
        headline,
        evidence,
        "".join(changes[:1]),
        gravity=wins[best].mean - wins[worst].mean,
        named=best,
    )


def _pairs(profile: Profile, name: str, lineup: Lineup, claims: Claims) -> Iterator[Finding]:
    roles = lineup.roles[name]
    matchups = [each for each in roles.matchups if not roles.together or each.role <= each.opponent]
    if len(matchups) < 2 + (not roles.together):
        return

    def words(matchup: Matchup) -> str:
        return f"{matchup.role} {'with' if roles.together else 'against'} {matchup.opponent}"

    wins = {words(each): claims.role(each.win.mean, each.games) for each in matchups}
    best, worst = _ends(wins)
    evidence = [Evidence(lineup.agent, None, f"{key} wins {ranged(wins[key], is_share=True)}") for key in (best, worst)]
    if roles.together and (apart := gap(wins[best], wins[worst])):
        headline = (
            f"The best pair is {best}, which wins {roughly(wins[best])}, and the worst is {worst}, which wins "
            f"{roughly(wins[worst])}, {among(lineup)}."
        )
        yield Finding(
            profile.label,
            "matchups",
            PROBLEM if apart >= 2 * _FELT else NOTE,
            headline,
            evidence,
            gravity=wins[best].mean - wins[worst].mean,
            named=best,
        )
    elif not roles.together and wins[best].low - roles.mean >= _LOPSIDED:
        headline = f"The most one-sided match-up is {best}, which wins {roughly(wins[best])} {among(lineup)}."
        yield Finding(
            profile.label,
            "matchups",
            PROBLEM,
            headline,
            evidence[:1],
            gravity=(wins[best].mean - roles.mean) / 4,
            named=best,
        )
