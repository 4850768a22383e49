"""The tables of `simulate --impact`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest

from rich.console import RenderableType

from kibitz.analysis.simulate.impact import STRONG, WEAK, Impact, OptionImpact
from kibitz.analysis.stats.estimates import Estimate
from kibitz.engine.core.impact_sums import MOST_OPTIONS
from kibitz.report.formats.numbers import amount, fixed, interval_header, seats_in_words
from kibitz.report.formats.terminal import paragraph, table
from kibitz.rules.phrases import counted

Question = tuple[str | None, list[OptionImpact]]

MOST_ROWS = 30  # for each question
_MOST_QUESTIONS = 20
_MOST_NAMED = 5
_LONGEST_NAME = 80


def impact_tables(impact: Impact, level: float, is_random: bool) -> Iterator[RenderableType]:
    if not impact.options and not impact.left_out:
        yield paragraph("Nobody had a choice to make, so no option has an impact.", style="bold")
        return
    yield paragraph(method(impact, level), *_caveats(impact))
    questions = by_question(impact)
    for ask, options in most_asked(questions, _MOST_QUESTIONS):
        shown = most_telling(impact, options, MOST_ROWS)
        subject = "Option" if ask is None else f"Question: {ask}"
        headers = [subject, "Offered", "Taken", "Effect", interval_header(level), ""]
        yield table(headers, [_row(impact, option) for option in shown])
        if len(options) > len(shown):
            yield paragraph(f"{counted(len(options) - len(shown), 'more option')}: see --csv or --json.")
    if len(questions) > _MOST_QUESTIONS:
        yield paragraph(f"{counted(len(questions) - _MOST_QUESTIONS, 'more question')}: see --csv or --json.")
    yield paragraph(*findings(impact), style="bold")
    if is_random:
        yield paragraph("Random players waste what takes a plan to use. Try it with a strategy too: -a NAME or -a mc.")
    yield paragraph(
        "One pick says little of a card that takes a plan, or of its price. For that, use: kibitz cards GAME"
    )


def method(impact: Impact, level: float) -> str:
    outcome = "score" if impact.measure == "score" else "win share, in points,"
    return (
        f"Effect: what taking an option once adds to the seat's {outcome} against the others on offer. "
        f"The {interval_header(level)}s allow for the {counted(impact.tested, 'option')} tested."
    )


def by_question(impact: Impact) -> list[Question]:
    return [(ask, list(options)) for ask, options in groupby(impact.options, lambda option: option.ask)]


def most_asked(questions: list[Question], count: int) -> list[Question]:
    """Where some must be left out, those with a verdict stay."""
    ranked = sorted(questions, key=lambda question: -sum(option.taken for option in question[1]))
    kept = sorted(range(len(ranked)), key=lambda at: not any(option.verdict for option in ranked[at][1]))[:count]
    return [ranked[at] for at in sorted(kept)]


def most_telling(impact: Impact, options: Sequence[OptionImpact], count: int) -> list[OptionImpact]:
    """Those with the surest effects, and then the commonest, in their own order. Each kind of move gets its turn."""

    def interest(index: int) -> tuple[bool, float, int]:
        option = options[index]
        return option.verdict is not None, _sure_size(impact.effect(option)), option.offered

    ranked, kinds = sorted(range(len(options)), key=interest, reverse=True), defaultdict[str, list[int]](list)
    for index in ranked:
        # ("buy", card), Move(verb=buy, …) and "buy Hag" all begin with their kind.
        kinds[re.split(r"[ ,]", options[index].option)[0]].append(index)
    turns = [index for turn in zip_longest(*kinds.values()) for index in turn if index is not None]
    return [options[index] for index in sorted((turns if len(kinds) <= count / 2 else ranked)[:count])]


def _sure_size(effect: Estimate | None) -> float:
    return 0.0 if effect is None else max(effect.low, -effect.high, 0.0)


def findings(impact: Impact) -> list[str]:
    lines = []
    for verdict in (STRONG, WEAK):
        found = [option for option in impact.options if option.verdict == verdict]
        found.sort(key=lambda option: -_sure_size(impact.effect(option)))
        names = [
            f"{_short(each.option)} ({'' if each.ask is None else each.ask + ', '}{_cells(impact, each)[0]})"
            for each in found[:_MOST_NAMED]
        ]
        if found:
            more = f", and {len(found) - len(names):,} more" if len(found) > len(names) else ""
            lines.append(f"Clearly {verdict}er than most others: {', '.join(names)}{more}.")
    if not lines and not any(map(impact.effect, impact.options)):
        return ["No effect could be measured."]
    return lines or ["No option stands out. An effect within its interval may yet show with more games."]


def _caveats(impact: Impact) -> Iterator[str]:
    if impact.trials:
        yield (
            "A strategy's own picks say nothing of the others, so its effects come from "
            f"{counted(impact.trials, 'extra game')}, each with one pick made at random."
        )
    if impact.spoilt_trials:
        yield f"{impact.spoilt_trials:,} of them broke or never ended. The intervals allow for any outcome of those."
    if impact.untried_seats:
        yield (
            f"The strategy's picks in {seats_in_words(impact.untried_seats)} are counted but not measured: "
            "the solver has no answer to other picks."
        )
    for ask in impact.left_out[:_MOST_NAMED]:
        name = "the question with no name" if ask is None else f"the question {ask}"
        yield f"Left out: {name}, which has more than {MOST_OPTIONS:,} different options."


def _row(impact: Impact, option: OptionImpact) -> list[str]:
    counts = f"{option.offered:,}", f"{option.taken / option.offered:.1%}"
    return [_short(option.option), *counts, *_cells(impact, option), option.verdict or ""]


def _cells(impact: Impact, option: OptionImpact) -> tuple[str, str]:
    effect = impact.effect(option)
    if effect is None:
        return "", "no choice" if option.forced == option.offered else "not measured"
    if impact.measure == "score":
        mean, interval, _ = amount(effect, effect.high - effect.low)
        interval = interval if effect.high > effect.low else "no spread"
    else:
        points = Estimate(100 * effect.mean, 100 * effect.low, 100 * effect.high)
        mean, interval = fixed(points, 1 if points.high - points.low >= 1 else 2)
    size = mean.removeprefix("-")
    return size if not size.strip("0.") else mean if effect.mean < 0 else f"+{mean}", interval


def _short(name: str) -> str:
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
