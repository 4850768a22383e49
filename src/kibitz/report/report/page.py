"""What stands on the page, and in which order."""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.analysis.report.results import ExpertReview, Finding, Profile, Report
from kibitz.analysis.shape.results import RANK, SCORE, WIN
from kibitz.analysis.variants.grid import label_of
from kibitz.report.cards.text import method
from kibitz.report.formats.charts.base import Chart
from kibitz.report.formats.numbers import interval_header
from kibitz.report.formats.page.rendering import PageChart, figure_of, render
from kibitz.report.report import charts, side_by_side_charts
from kibitz.report.report.page_tables import (
    Cell,
    PageTable,
    card_tables,
    exact_table,
    lineups_table,
    matchup_tables,
    meanings,
    overview_table,
    unfolding_meanings,
)
from kibitz.rules.phrases import counted

_OUTCOMES = {RANK: "Who wins?", WIN: "How often is it won?", SCORE: "What does it score?"}
_MEASURES = (
    "Mark Goadrich's measures, each from 0 to 1. They rest on {games} for each kind of player, "
    "and each interval stands alone. Spread and Drama are corrected for the noise of few rollouts."
)


@dataclass(frozen=True, slots=True)
class Section:
    heading: str
    figures: Sequence[PageChart] = ()
    tables: Sequence[PageTable] = ()
    intro: str = ""
    meanings: Sequence[tuple[str, Cell, str]] = ()


@dataclass(frozen=True, slots=True)
class Chapter:
    heading: str  # none if the page has only one
    facts: Sequence[str]
    summary: str
    findings: Sequence[Finding]
    sections: Sequence[Section]
    caveats: Sequence[str] = ()


def chapters(result: Report) -> list[Chapter]:
    level, profiles = result.level, result.profiles
    if len(profiles) == 1:
        [only] = profiles
        sections = _sections(only, level, result.seat_counts)
        return [Chapter("", _facts(only), only.summary, result.findings, sections, _caveats(only))]

    def about(label: str) -> list[Finding]:
        return [finding for finding in result.findings if finding.about == label]

    is_one_game = len({each.game for each in profiles}) == 1
    figures = _figures(side_by_side_charts.charts(profiles, level))
    overview = Section("Side by side", figures, [overview_table(profiles, level)])
    found = [Chapter("", [], profiles[0].summary * is_one_game, about(""), [overview])]
    for each in profiles:
        summary = each.summary * (not is_one_game)
        found.append(
            Chapter(each.label, _facts(each), summary, about(each.label), _sections(each, level), _caveats(each))
        )
    return found


def _figures(drawn: Sequence[Chart]) -> list[PageChart]:
    return [figure_of(chart) for chart in drawn]


def _caveats(profile: Profile) -> list[str]:
    return [*profile.notes, *(profile.shape.notes if profile.shape else ())]


def _facts(profile: Profile) -> list[str]:
    facts = [counted(profile.players, "player")]
    if profile.played_for == RANK:
        facts += [f"{len(profile.sides)} teams"] * (len(profile.sides) < profile.players)
    else:
        facts += ["co-operative"] * (profile.players > 1)
    facts += ["lowest score wins"] * (profile.lowest_wins and profile.played_for != WIN)
    return [*facts, *(label_of({name: value}) for name, value in profile.settings.items())]


def _sections(profile: Profile, level: float, seat_counts: Sequence[Profile] = ()) -> list[Section]:
    shape = profile.shape
    tables = [lineups_table(profile, level), *([exact_table(profile)] if profile.exact else [])]
    review = profile.expert or ExpertReview()
    found = [
        Section(
            "What is each card worth?",
            _figures(charts.cards(profile)),
            [*card_tables(review.cards)],
            (review.cards and method(review.cards)) or "",
        ),
        Section(
            _OUTCOMES[profile.played_for],
            _figures(charts.outcomes(profile, level, seat_counts)),
            [*matchup_tables(profile, level)],
        ),
        Section(
            "In which ways is it won?",
            _figures(charts.routes(profile)),
            (),
            review.routes.verdict if review.routes else "",
        ),
        Section("Does skill pay?", _figures(charts.skill(profile, level))),
        Section("How long does it take?", _figures(charts.lengths(profile, level, seat_counts))),
        Section("What happens in a game?", _figures(charts.tallies(profile, level))),
        Section(
            "How does a game unfold?",
            _figures(charts.course(profile, level)),
            meanings=unfolding_meanings(review.unfolding),
        ),
    ]
    if shape is not None:
        intro = _MEASURES.format(games=counted(shape.games, "game"))
        found.append(Section("The shape of the game", _figures(charts.measures(profile)), (), intro, meanings(shape)))
    return [
        *(section for section in found if section.figures or section.meanings),
        Section("The figures", tables=tables, intro=profile.why_not_exact),
    ]


def report_page(result: Report) -> bytes:
    profiles = result.profiles
    return render(
        "report.html",
        title=result.game,
        result=result,
        chapters=chapters(result),
        level=interval_header(result.level).removesuffix("interval").strip() or "nearly 100%",
        strategies={name: words for profile in profiles for name, words in profile.strategies.items()},
        agents=list(dict.fromkeys(each.agent for profile in profiles for each in profile.lineups)),
        searchers=list(
            dict.fromkeys((each.shape.skilled.agent, each.shape.rollouts) for each in profiles if each.shape)
        ),
        engines=list(dict.fromkeys(profile.engine for profile in profiles)),
    )
