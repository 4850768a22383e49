"""The tables of `cards`."""

import shlex
from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from kibitz.analysis.cards.results import COMBO, FINE, STAPLE, STRONG, UNCLEAR, WEAK, Card, Cards
from kibitz.analysis.stats.estimates import stretched
from kibitz.analysis.variants.grid import value_text
from kibitz.report.formats.headings import learners_heading
from kibitz.report.formats.numbers import cells, fixed, interval_header
from kibitz.report.formats.terminal import paragraph, printed, table
from kibitz.rules.phrases import counted, listed

_MOST_ROWS = 60


@printed
def show(result: Cards) -> Iterator[RenderableType]:
    asks, others = (listed(map(_question, each)) for each in (result.asks, result.other_asks))
    yield learners_heading(
        result,
        "what each card is worth",
        f"Taking one means choosing it in {asks}." * (result.asks != [None])
        + f" For {others}, use --ask." * bool(result.other_asks),
    )
    shown = most_telling(result.cards, _MOST_ROWS)
    yield _figures(result, "Card", [each.card for each in shown], shown)
    if len(shown) < len(result.cards):
        yield paragraph(f"{counted(len(result.cards) - len(shown), 'more card')}: see --csv or --json.")
    yield paragraph(method(result))
    if result.pairs:
        rows = [(" + ".join(each.cards), *fixed(each.together, 2), each.verdict) for each in result.pairs]
        yield table(["Pair", "Together", interval_header(result.level), "Verdict"], rows)
        yield paragraph("Together: how much of the two cards' worth is one and the same, so that each needs the other.")
    if prices := [(each, each.card) for each in result.prices if each.card]:
        names = [f"{each.setting}={value_text(each.value)}" for each, _ in prices]
        yield _figures(result, "Setting", names, [card for _, card in prices])
    if result.notes:
        yield paragraph(*result.notes)
    yield paragraph(*findings(result), *result.advice, style="bold")


def _question(ask: str | None) -> str:
    return '""' if ask is None else f'"{ask}"'


def most_telling(cards: Sequence[Card], count: int) -> list[Card]:
    """The two ends of the list."""
    return list(cards) if len(cards) <= count else [*cards[: count // 2], *cards[-count // 2 :]]


def method(result: Cards) -> str:
    figure = "win share" if result.played_for == "win" else "score"
    return (
        f"In the games that offer a seat the card: how often it takes it, its {figure} when it may, and when it may "
        "not. Worth is that gap in log-odds, where 0.4 is about ten points of an even game. Due is the worth of other "
        "cards of its kind and cost. The intervals cover the luck of learning, and hold for all the cards at once."
    )


def _figures(result: Cards, title: str, names: Sequence[str], cards: Sequence[Card]) -> RenderableType:
    is_share, has_costs = result.played_for == "win", any(each.cost is not None for each in cards)
    withouts = cells([each.without for each in cards], is_share)
    if is_share:
        withouts = [(f"{each.without.mean:.0%}", _whole_percents(each)) for each in cards]
    rows = [
        (
            name,
            *["" if card.cost is None else f"{card.cost:g}"] * has_costs,
            f"{card.taken:.0%}",
            f"{card.usual:.0%}" if is_share else f"{card.usual:,.4g}",
            *without,
            f"{card.worth.mean:z.2f}",
            f"{card.expected:.2f}",
            card.verdict,
        )
        for name, card, without in zip(names, cards, withouts, strict=True)
    ]
    figures = ["Taken", "With", "Without", interval_header(result.level), "Worth", "Due", "Verdict"]
    return table([title, *["Cost"] * has_costs, *figures], rows)


def _whole_percents(card: Card) -> str:
    return fixed(stretched(card.without, 100), 0)[1] + "%"


def findings(result: Cards) -> Iterator[str]:
    for verdict, opening in ((STRONG, "Too strong"), (WEAK, "Too weak"), (UNCLEAR, "In doubt")):
        for reason in dict.fromkeys(each.reason for each in result.cards if each.verdict == verdict):
            yield f"{opening}: {listed(each.card for each in result.cards if each.reason == reason)} ({reason})."
    if staples := [each.card for each in result.cards if each.reason == STAPLE]:
        yield f"Taken for staples, and not judged: {listed(staples)}."
    for pair in result.pairs:
        names = " and ".join(pair.cards)
        if pair.verdict == COMBO and result.is_grave(pair):
            yield f"A combo: {names} are each worth much more with the other."
        elif pair.verdict == COMBO:
            yield f"A mild combo, which may be meant: {names}."
        elif pair.verdict == UNCLEAR and pair.together.low > 0:
            yield f"In doubt: {names} help each other, but are not shown to be a combo."
    if result.never_offered:
        yield f"Never on offer: {listed(result.never_offered)}."
    if all(each.verdict == FINE for each in result.cards):
        yield "No card is shown to be too strong or too weak."
    # Half of a combo is seldom mended by its price.
    in_combos = {name for pair in result.pairs if pair.verdict == COMBO for name in pair.cards}
    first = min(result.cards, key=lambda each: (each.verdict != STRONG, each.card in in_combos))
    if first.verdict == STRONG and (vary := first.values_to_try()) and not result.prices:
        yield f"To find its price, add: --vary {shlex.quote(vary)}"
