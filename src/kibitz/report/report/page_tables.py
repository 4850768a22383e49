"""The page's tables."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from kibitz.analysis.cards.results import Cards
from kibitz.analysis.report.results import Lineup, Profile
from kibitz.analysis.report.wording import among
from kibitz.analysis.shape.results import MEASURES, RANK, SCORE, WIN, Shape, Unfolding
from kibitz.report.formats.charts.labels import side_name
from kibitz.report.formats.numbers import cells, fixed, interval_header, mean_cells, share_cells
from kibitz.report.shape.unfolding import NAMES, figures_of

# A figure, and in small print its interval.
Cell: TypeAlias = tuple[str, str]

_BLANK = ("–", "")
_MOST_ROWS = 40
# The findings speak of these two from more games, so the measures' own verdicts would only blur them.
_DEFINITIONS = {
    "fairness": "How near the first seat comes to a fair share of the wins among random players. 1 is exactly fair.",
    "security": "How much of the game the eventual winner looked to be ahead. The noise of few rollouts counts too.",
    "order": "How much looking ahead gains over random play. 0 is nothing, and 1 is winning every game.",
}


@dataclass(frozen=True, slots=True)
class PageTable:
    title: str
    note: str
    headers: Sequence[str]
    rows: Sequence[tuple[str, Sequence[Cell]]]


def lineups_table(profile: Profile, level: float) -> PageTable:
    lineups = profile.lineups
    rows: list[tuple[str, Sequence[Cell]]] = [("Games", [(f"{each.games:,}", "") for each in lineups])]
    if any(each.unfinished for each in lineups):
        rows.append(("Unfinished", [(f"{each.unfinished:,}", "") for each in lineups]))
    if profile.can_be_lost:
        for place, seats in enumerate(profile.sides[:_MOST_ROWS]):
            name = f"Wins of {side_name(seats)}" if profile.played_for == RANK else "Games won"
            rows.append((name, [share_cells(each.sides[place].win) if each.sides else _BLANK for each in lineups]))
    if profile.played_for != WIN:
        rows.append(("Score", [mean_cells(each.score) for each in lineups]))
    rows.append(("Decisions", [mean_cells(each.decisions) for each in lineups]))
    labels = dict.fromkeys(label for each in lineups for label in each.tallies)
    # A tally with keys has many rows, which must not crowd the others out.
    tallies = sorted(
        (each for each in labels if each.partition("[")[0] not in lineups[0].roles), key=lambda each: "[" in each
    )
    rows += [(name, _tally_cells(lineups, name)) for name in tallies[:_MOST_ROWS]]
    note = f"Each kind of player takes every seat. Means per game, over their {interval_header(level)}s."
    note += f" These are the first {_MOST_ROWS} of {len(tallies):,} tallies." * (len(tallies) > _MOST_ROWS)
    return PageTable("Simulated", note, ["Players", *(each.agent for each in lineups)], rows)


def _tally_cells(lineups: Sequence[Lineup], name: str) -> list[Cell]:
    """A line-up of few games cannot tell that the tally is a count, but all of them together can."""
    spreads = [each.tallies.get(name) for each in lineups]
    floor = 0.0 if all(each.histogram[0].value >= 0 for each in spreads if each) else -math.inf
    return [mean_cells(replace(each, low=max(each.low, floor))) if each else ("0", "never") for each in spreads]


def matchup_tables(profile: Profile, level: float) -> Iterator[PageTable]:
    lineup = profile.lineups[:2][-1]
    for name, roles in lineup.roles.items():
        met = {(each.role, each.opponent): share_cells(each.win) for each in roles.matchups}
        keys, word = sorted(roles.wins, key=lambda key: -roles.wins[key].mean), "with" if roles.together else "against"
        rows = [(key, [share_cells(roles.wins[key]), *(met.get((key, each), _BLANK) for each in keys)]) for key in keys]
        note = f"How often each row wins, {among(lineup)}, over its {interval_header(level)}."
        yield PageTable(f"By {name}", note, [name, "In all", *(f"{word} {key}" for key in keys)], rows)


def exact_table(profile: Profile) -> PageTable:
    sides = profile.sides[:_MOST_ROWS] if profile.can_be_lost else []
    headers = [f"Wins of {side_name(seats)}" if profile.played_for == RANK else "Games won" for seats in sides]
    has_score, has_endless = profile.played_for != WIN, any(each.endless for each in profile.exact)
    headers += [*["Score"] * has_score, "Decisions", *["Never ends"] * has_endless]
    rows = []
    for each in profile.exact:
        texts = [f"{win:.4%}" for win in each.wins[: len(sides)]] + [f"{each.score:z,.4f}"] * has_score
        texts += [f"{each.decisions:,.4f}", *[f"{each.endless:.4%}"] * has_endless]
        rows.append((each.agent, [(cell, "") for cell in texts]))
    note = f"Worked out over every position, up to {max(each.states for each in profile.exact):,} of them."
    return PageTable("Exact", note, ["Players", *headers], rows)


def overview_table(profiles: Sequence[Profile], level: float) -> PageTable:
    def outcome(profile: Profile, lineup: Lineup) -> Cell:
        if profile.played_for == SCORE:
            return mean_cells(lineup.score)
        return share_cells(lineup.sides[0].win) if lineup.sides else _BLANK

    names = {RANK: "wins of the first side", WIN: "games won", SCORE: "score"}
    title = " or ".join(dict.fromkeys(names[each.played_for] for each in profiles)).capitalize()
    rows = [
        (
            profile.label * (lineup is profile.lineups[0]),
            [(lineup.agent, f"{lineup.games:,} games"), outcome(profile, lineup), mean_cells(lineup.decisions)],
        )
        for profile in profiles
        for lineup in profile.lineups
    ]
    return PageTable(
        "In figures", f"Means, over their {interval_header(level)}s.", ["Game", "Players", title, "Decisions"], rows
    )


def meanings(shape: Shape) -> list[tuple[str, Cell, str]]:
    """Each measure that the game has, with its figure and what that means."""
    return [
        (name.capitalize(), fixed(figure, 2), _DEFINITIONS.get(name) or shape.sentences[name])
        for name in MEASURES
        if (figure := shape.best_figure(name))
    ]


def card_tables(cards: Cards | None) -> Iterator[PageTable]:
    if cards is None:
        return
    if cards.pairs:
        pairs = [(" + ".join(each.cards), [fixed(each.together, 2), (each.verdict, "")]) for each in cards.pairs]
        note = "How much of the two cards' worth is one and the same, in log-odds. Only the likeliest pairs are tried."
        yield PageTable("Pairs", note, ["Cards", "Together", "Verdict"], pairs)
    is_share = cards.played_for == "win"
    rows: list[tuple[str, Sequence[Cell]]] = [
        (
            each.card,
            [
                _BLANK if each.cost is None else (f"{each.cost:g}", ""),
                (f"{each.taken:.0%}", ""),
                (f"{each.usual:.1%}" if is_share else f"{each.usual:,.4g}", ""),
                without,
                (each.verdict, ""),
            ],
        )
        for each, without in zip(cards.cards, cells([each.without for each in cards.cards], is_share), strict=True)
    ]
    note = f"In the games that offer it, over the {interval_header(cards.level)}."
    yield PageTable("Every card", note, ["Card", "Cost", "Taken", "With", "Without", "Verdict"], rows)


def unfolding_meanings(unfolding: Unfolding | None) -> list[tuple[str, Cell, str]]:
    if unfolding is None:
        return []
    shares = {name: share_cells(figure) for name, figure, is_share in figures_of(unfolding) if is_share}
    return [(NAMES[name], shares.get(name, ("", "")), words) for name, words in unfolding.sentences.items()]
