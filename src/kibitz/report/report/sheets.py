"""The sheets of `report`."""

from collections.abc import Callable, Iterator

from kibitz.analysis.report.results import Finding, Profile, Report
from kibitz.analysis.shape.results import MEASURES
from kibitz.report.cards.sheets import sheets as cards_sheets
from kibitz.report.formats.role_tables import matchup_records, role_records
from kibitz.report.formats.sheets import Record, Sheet, fields, interval, sheets_from
from kibitz.report.routes.sheets import sheets as routes_sheets


def sheets(result: Report) -> list[Sheet]:
    profiles = result.profiles
    everything = [*profiles, *(each for each in result.seat_counts if each.players != profiles[0].players)]
    found = sheets_from(
        findings=map(_finding, [*result.findings, *result.more_findings]),
        sides=({"about": each.label, **record} for each in everything for record in _sides(each)),
        figures=({"about": each.label, **record} for each in everything for record in _figures(each)),
        entrants=({"about": each.label, **record} for each in profiles for record in _entrants(each)),
        measures=({"about": each.label, **record} for each in profiles for record in _measures(each)),
        exact=({"about": each.label, **record} for each in profiles for record in _exact(each)),
        roles=(record for each in profiles for record in _of_roles(each, role_records)),
        matchups=(record for each in profiles for record in _of_roles(each, matchup_records)),
    )
    if review := profiles[0].expert:
        found += [each for each in cards_sheets(review.cards) if each.name != "run"] if review.cards else []
        found += routes_sheets(review.routes)[:1] if review.routes else []
    return [sheet for sheet in found if sheet.rows]


def _finding(finding: Finding) -> Record:
    evidence = "; ".join(f"{f'{each.about} {each.players}'.strip()}: {each.words}" for each in finding.evidence)
    return (
        fields(finding, "about", "kind", "tone", "headline", "caution")
        | {"evidence": evidence}
        | (fields(finding, "casual", "command") if finding.command else {})
    )


def _of_roles(profile: Profile, records: Callable[..., Iterator[Record]]) -> Iterator[Record]:
    for lineup in profile.lineups:
        yield from records(lineup.roles, about=profile.label, agent=lineup.agent)


def _sides(profile: Profile) -> Iterator[Record]:
    for lineup in profile.lineups:
        for side in lineup.sides:
            yield {"agent": lineup.agent, **fields(side, "seats"), "games": lineup.decided, **fields(side, "win")}


def _figures(profile: Profile) -> Iterator[Record]:
    for lineup in profile.lineups:
        own = [("score", lineup.score), ("decisions", lineup.decisions), ("options", lineup.options)]
        for name, spread in (*own, *lineup.tallies.items()):
            record: Record = {"agent": lineup.agent, "figure": name, "games": lineup.finished}
            yield record | interval("mean", spread) | {"sd": spread.sd}


def _entrants(profile: Profile) -> Iterator[Record]:
    return (fields(each, "agent", "games", "win") | interval("score", each.score) for each in profile.entrants)


def _measures(profile: Profile) -> Iterator[Record]:
    for name in MEASURES:
        if figure := getattr(profile.shape, name, None):
            yield {"measure": name, **interval("value", figure)}


def _exact(profile: Profile) -> Iterator[Record]:
    for each in profile.exact:
        for seats, win in zip(profile.sides, each.wins, strict=True):
            side: Record = {"agent": each.agent, "seats": " ".join(map(str, seats)), "win": win}
            yield side | fields(each, "score", "decisions", "endless")
