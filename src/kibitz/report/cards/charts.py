"""The charts of `cards`."""

from collections.abc import Sequence
from itertools import pairwise

import altair as alt

from kibitz.analysis.cards.results import FINE, STRONG, UNCLEAR, WEAK, Card, Cards
from kibitz.analysis.variants.grid import value_text
from kibitz.report.cards.text import most_telling
from kibitz.report.formats.charts.base import Chart, Row, axis, colours, layers, plot, titled
from kibitz.report.formats.charts.estimates import Measure, intervals
from kibitz.report.formats.charts.labels import estimate_tips, figures, lines_show, tip
from kibitz.report.formats.charts.theme import BLUE, GREY, INK, ORANGE, RED

_PAINTS = {STRONG: RED, WEAK: BLUE, UNCLEAR: ORANGE, FINE: GREY}
_MOST_ROWS, _MOST_LABELS, _LETTERS_ACROSS = 32, 8, 50
_WORTH = "Worth, in log-odds"


def charts(result: Cards, *, is_named: bool = True) -> list[Chart]:
    def title(words: str) -> str:
        return f"{result.game}: {words}" if is_named else words.capitalize()

    level, priced = result.level, [each for each in result.cards if each.cost is not None]
    shown = most_telling(result.cards, _MOST_ROWS)
    note = f"What a seat loses by doing without it. {lines_show(level)} They hold for all the cards at once."
    found: list[Chart] = [_worth_against_cost(priced, title("worth against cost"), note, level)] if priced else []
    found.append(_rows(shown, [each.card for each in shown], "Card", title("what is each card worth?"), note, level))
    if prices := [(each, each.card) for each in result.prices if each.card]:
        names = [f"{each.setting}={value_text(each.value)}" for each, _ in prices]
        note = f"Among players that have adapted to each value. {lines_show(level)}"
        found.append(_rows([card for _, card in prices], names, "Setting", title("which value?"), note, level))
    return found


def _row(card: Card) -> Row:
    return {"name": card.card, "series": card.verdict, "taken": card.taken, "reason": card.reason} | figures(card.worth)


def _tips() -> list[alt.Tooltip]:
    return [tip("taken", "Taken", ".0%"), tip("reason", "Why")]


def _rows(cards: Sequence[Card], names: Sequence[str], kind: str, title: str, note: str, level: float) -> Chart:
    rows = [{**_row(card), "name": name} for card, name in zip(cards, names, strict=True)]
    palette = [_PAINTS[verdict] for verdict in dict.fromkeys(each.verdict for each in cards)]
    style = {"line": (0.0, "Not missed at all"), "series": "Verdict", "palette": palette, "tips": _tips()}
    return intervals(rows, kind, Measure(_WORTH, level), title=title, note=note, **style)  # type: ignore[arg-type]


def _worth_against_cost(cards: Sequence[Card], title: str, note: str, level: float) -> Chart:
    costs = sorted({each.cost or 0 for each in cards})
    step = min((high - low for low, high in pairwise(costs)), default=1)
    named = _to_name(cards)
    rows = []
    for cost in costs:
        # Cards of one cost stand side by side, or their lines would hide each other.
        alike = sorted((each for each in cards if each.cost == cost), key=lambda each: each.worth.mean)
        for place, card in enumerate(alike):
            across = cost + step * min(0.1, 0.6 / len(alike)) * (place - (len(alike) - 1) / 2)
            rows.append({**_row(card), "cost": cost, "x": across, "label": card.card * (card in named)})
    verdicts = [each for each in _PAINTS if any(card.verdict == each for card in cards)]
    tips = [tip("name", "Card"), tip("cost", "Cost", ",.12~r"), *estimate_tips(_WORTH, level), *_tips()]
    span = alt.Scale(domain=[costs[0] - 0.6 * step, costs[-1] + 1.2 * step], nice=False)
    base = plot(rows).encode(
        x=alt.X("x:Q", title="Cost", scale=span, axis=axis(whole=step % 1 == 0)),
        color=colours("series", verdicts, [_PAINTS[each] for each in verdicts]),
        tooltip=tips,
    )
    lines = base.mark_rule(strokeWidth=1.5, opacity=0.55).encode(
        y=alt.Y("low:Q", title=_WORTH, scale=alt.Scale(padding=18, nice=False)), y2="high:Q"
    )
    dots = base.mark_point(filled=True, size=70, opacity=1).encode(y="mean:Q")
    words, is_weak = base.encode(text="label:N", color=alt.value(INK)), alt.datum.series == WEAK
    beside = words.mark_text(align="left", dx=8, fontSize=11).encode(y="mean:Q").transform_filter(~is_weak)
    # Weak cards lie in a crowd, along the foot.
    below = words.mark_text(dy=8, fontSize=11).encode(y="low:Q").transform_filter(is_weak)
    return titled(layers(lines, dots, beside, below), title, note, height=300)


def _to_name(cards: Sequence[Card]) -> list[Card]:
    """Those that stand out most, as long as their names do not lie on each other."""
    height = max(each.worth.high for each in cards) - min(each.worth.low for each in cards)
    width = max(each.cost or 0 for each in cards) - min(each.cost or 0 for each in cards)

    def covers(card: Card, other: Card) -> bool:
        apart, length = (other.cost or 0) - (card.cost or 0), width * len(card.card) / _LETTERS_ACROSS
        return abs(card.worth.mean - other.worth.mean) < height / 25 and 0 <= apart <= length

    named: list[Card] = []
    for card in sorted(cards, key=lambda each: (each.verdict != STRONG, each.verdict != WEAK, -abs(each.excess.mean))):
        stands_out = card.verdict in (STRONG, WEAK) or abs(card.excess.mean) > height / 8
        if stands_out and not any(covers(card, each) or covers(each, card) for each in named):
            named.append(card)
    return named[:_MOST_LABELS]
