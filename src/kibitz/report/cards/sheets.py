"""The sheets of `cards`."""

from kibitz.analysis.cards.results import Card, Cards, Price
from kibitz.analysis.variants.grid import value_text
from kibitz.report.formats.sheets import Record, Sheet, fields, interval, sheets_from


def sheets(result: Cards) -> list[Sheet]:
    return sheets_from(
        cards=map(_card, result.cards),
        pairs=(
            {"card": each.cards[0], "partner": each.cards[1]} | fields(each, "together", "verdict")
            for each in result.pairs
        ),
        prices=(_price(each, result) for each in result.prices),
        run=[
            fields(
                result, "game", "seed", "effort", "engine", "interrupted", "level", "played_for", "learners", "games"
            )
        ],
    )


def _card(card: Card) -> Record:
    figures = fields(card, "card", "verdict", "kind", "cost", "offered", "taken", "usual", "without")
    return figures | interval("forced", card.forced) | fields(card, "worth", "expected", "excess", "games", "reason")


def _price(price: Price, result: Cards) -> Record:
    record = fields(price, "setting", "learners") | {"value": value_text(price.value)}
    record["suggested"] = result.suggested.get(price.setting) == price.value
    return record | (_card(price.card) if price.card else {})
