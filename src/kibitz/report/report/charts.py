"""The charts of one game in a report."""

from collections.abc import Sequence

from kibitz.analysis.report.results import Profile, Report
from kibitz.analysis.shape.results import RANK, SCORE, WIN
from kibitz.report.cards.charts import charts as cards_charts
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.charts.estimates import Measure, intervals
from kibitz.report.formats.charts.histograms import histogram
from kibitz.report.formats.charts.labels import figures, lines_show, side_name, text, tip
from kibitz.report.formats.charts.posteriors import Posterior, posteriors
from kibitz.report.formats.charts.roles import roles_chart
from kibitz.report.report import side_by_side_charts
from kibitz.report.routes.charts import charts as routes_charts
from kibitz.report.shape import unfolding
from kibitz.report.shape.charts import measures_chart
from kibitz.report.shape.lead_charts import lead_charts, options_chart
from kibitz.rules.phrases import counted, listed

_MOST_SIDES, _MOST_TALLIES = 16, 4


def charts(result: Report) -> list[Chart]:
    """All of one game's charts, or those in which several stand side by side."""
    level, profiles, counts = result.level, result.profiles, result.seat_counts
    if len(profiles) > 1:
        found = side_by_side_charts.charts(profiles, level)
    else:
        [one] = profiles
        found = [*outcomes(one, level, counts), *skill(one, level), *lengths(one, level, counts), *course(one, level)]
        found = [*cards(one), *found, *routes(one), *tallies(one, level), *measures(one)]
    for chart in found:
        chart.title.text = text(f"{result.game}: {chart.title.text[0].lower()}{chart.title.text[1:]}")
    return found


def outcomes(profile: Profile, level: float, seat_counts: Sequence[Profile] = ()) -> list[Chart]:
    found: list[Chart] = []
    note, palette = _played(profile, level), _palette(profile, [each.agent for each in profile.lineups])
    decided = [each for each in profile.lineups if each.sides]
    if profile.played_for == RANK and decided:
        rows = [
            {"name": side_name(side.seats), "series": lineup.agent, **figures(side.win, percent=True)}
            for lineup in decided
            for side in lineup.sides[:_MOST_SIDES]
        ]
        cut = f" These are the first {_MOST_SIDES} seats." * (len(profile.sides) > _MOST_SIDES)
        found.append(
            intervals(
                rows,
                "Seat" if len(profile.sides) == profile.players else "Team",
                Measure("Share of the wins", level, percent=True),
                title="Does the seat matter?",
                note=f"{note} The dashed line is the fair share.{cut}",
                line=(1 / len(profile.sides), "The fair share"),
                series="Players",
                palette=_palette(profile, [each.agent for each in decided]),
            )
        )
    for name in dict.fromkeys(name for each in profile.lineups for name in each.roles):
        roles = {each.agent: each.roles[name] for each in profile.lineups if name in each.roles}
        found.append(roles_chart(name, roles, f"Does the {name} matter?", note, level, _palette(profile, list(roles))))
    if profile.played_for != WIN:
        scores = {each.agent: [each.score] for each in profile.lineups}
        note += " All seats are pooled." * (profile.players > 1) + " The lowest score wins." * profile.lowest_wins
        found.append(histogram(scores, title="Final scores", note=note, across="Score", level=level, palette=palette))
    return [*found, *side_by_side_charts.outcomes(seat_counts, level, side_by_side_charts.BY_COUNT)]


def skill(profile: Profile, level: float) -> list[Chart]:
    entrants = profile.entrants
    if not entrants:
        return []
    is_ranked, by_score = profile.played_for == RANK, profile.played_for == SCORE
    seated = "Each takes every place in turn, against random players." if is_ranked else "Each plays the whole game."
    luck = (1 / len(profile.sides), "What luck alone gives") if is_ranked else None
    dashes = " The dashed line is what luck alone gives." * is_ranked
    palette = _palette(profile, [each.agent for each in entrants])
    rows = [
        {"name": each.agent, "series": each.agent, "games": each.games}
        | figures(each.score or each.win, percent=not by_score)
        for each in entrants
    ]
    ranking = intervals(
        rows,
        "Player",
        Measure("Mean score" if by_score else "Win share", level, percent=not by_score),
        title="How well does each player do?",
        note=f"{seated} {lines_show(level)}{dashes}",
        line=luck,
        series="Player",
        palette=palette,
        tips=[tip("games", "Games", ",")],
    )
    if by_score:
        return [ranking]
    laws = [Posterior(each.agent, 1 + each.wins, 1 + each.games - each.wins, each.win) for each in entrants]
    note = (
        f"Posterior curves, from a uniform prior. Fewer games make a wider curve. {lines_show(level, 'Shaded areas')}"
    )
    title = "How sure is that?"
    return [ranking, posteriors(laws, title=title, note=note, level=level, line=luck, palette=palette)]


def lengths(profile: Profile, level: float, seat_counts: Sequence[Profile] = ()) -> list[Chart]:
    if not any(each.decisions.mean for each in profile.lineups):
        return []
    spreads = {each.agent: [each.decisions] for each in profile.lineups}
    own = histogram(
        spreads,
        title="The length of a game",
        note=_played(profile, level),
        across="Decisions in a game",
        level=level,
        palette=_palette(profile, list(spreads)),
    )
    return [own, *side_by_side_charts.lengths(seat_counts, level, side_by_side_charts.BY_COUNT)]


def tallies(profile: Profile, level: float) -> list[Chart]:
    """Those without keys that vary from game to game. In a game with no decisions, they tell its length."""
    first, note = profile.lineups[0], _played(profile, level)
    names = [name for name, spread in first.tallies.items() if spread.sd and not name.endswith("]")]
    found: list[Chart] = []
    for name in names[:_MOST_TALLIES]:
        spreads = {each.agent: [each.tallies[name]] for each in profile.lineups if name in each.tallies}
        palette, across = _palette(profile, list(spreads)), f"{name} in a game"
        found.append(histogram(spreads, title=f"Tally: {name}", note=note, across=across, level=level, palette=palette))
    return found


def course(profile: Profile, level: float) -> list[Chart]:
    plays = profile.options_by_decision
    options = options_chart(plays, "Do the options narrow?", level, _palette(profile, list(plays)))
    learned = (
        unfolding.charts(profile.expert.unfolding, level, "") if profile.expert and profile.expert.unfolding else []
    )
    return [
        *learned,
        *([] if options is None else [options]),
        *(lead_charts(profile.shape, "") if profile.shape else []),
    ]


def cards(profile: Profile) -> list[Chart]:
    return cards_charts(profile.expert.cards, is_named=False)[:1] if profile.expert and profile.expert.cards else []


def routes(profile: Profile) -> list[Chart]:
    found = profile.expert and profile.expert.routes
    return routes_charts(found, is_named=False) if found and len(found.routes) > 1 else []


def measures(profile: Profile) -> list[Chart]:
    chart = measures_chart({profile.label: profile.shape}, "The measures") if profile.shape else None
    return [] if chart is None else [chart]


def _played(profile: Profile, level: float) -> str:
    runs = listed(f"{counted(each.finished, 'game')} by {each.agent}" for each in profile.lineups)
    return f"{runs}. {lines_show(level)}"


def _palette(profile: Profile, agents: Sequence[str]) -> list[str]:
    """An agent has one colour in all of a game's charts."""
    order = list(dict.fromkeys([*(each.agent for each in profile.lineups), *(each.agent for each in profile.entrants)]))
    colours = side_by_side_charts.agent_colours(order)
    return [colours[order.index(agent)] for agent in agents]
