"""Puts a question to a person, and ties its options to the cards and squares that they mean."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from kibitz.engine.observation.views.view import View
from kibitz.engine.trace.names import is_record
from kibitz.report.play.blocks import BlockMaker
from kibitz.report.play.boards import Grid, is_point
from kibitz.report.play.faces import in_words
from kibitz.report.play.scene import BOARD, CARDS, MARKET, Block, Option, Prompt
from kibitz.report.play.tabletop import is_nameless
from kibitz.rules.seen import SeenPile, is_plain, label
from kibitz.rules.value_text import attributes_of

MOST_OPTIONS = 5000  # that are listed
_MOST_NUMBERS, _MANY_OPTIONS, _MOST_SOURCES = 60, 12, 4
_SURE = 0.9


def prompt_of(view: View, maker: BlockMaker, limits: tuple[int, int] | None) -> Prompt:
    ask = "" if view.ask in (None, "move") or is_nameless(view.ask or "") else in_words(view.ask or "")
    prompt = Prompt(ask, None if view.about is None else maker.item(view.about), [], limits=limits)
    values = view.options
    if limits is None and (len(values) > MOST_OPTIONS or _is_long_run(values)):
        # As text, since JavaScript's own numbers stop short of 64 bits.
        first, step = (values[0], values[1] - values[0]) if _is_long_run(values) else (1, 1)
        prompt.numbers = str(first), str(step), str(len(values))
        prompt.legend = "" if _is_long_run(values) else "There are too many options to list. Give the number of one."
        return prompt
    seen: set[str] = set()
    for index, value in enumerate(values):
        item = maker.item(value, view.ask)
        if limits is not None or not is_plain(value) or item.label not in seen:
            prompt.options.append(Option(index, _worded(value, item.text, maker), item.face))
        seen.add(item.label)
    if limits is None:
        _group(prompt, values, maker)
    return prompt


def _is_long_run(values: Sequence[Any]) -> bool:
    if len(values) <= _MOST_NUMBERS or isinstance(values, range):
        return len(values) > _MOST_NUMBERS
    return all(type(each) is int for each in values) and list(values) == list(range(values[0], values[-1] + 1))


def _worded(value: Any, text: str, maker: BlockMaker) -> str:
    if value is None:
        return "None"
    if type(value) is tuple and value:
        return (", " if all(type(part) is int for part in value) else " ").join(map(maker.words, value))
    return in_words(text) if text.isidentifier() else text


def _group(prompt: Prompt, values: Sequence[Any], maker: BlockMaker) -> None:
    """Many options with parts, such as bids, go in a row for each first part."""
    for option in prompt.options:
        value = values[option.index]
        is_written_out = is_record(value) and is_plain(value) and option.text.startswith(f"{type(value).__name__}(")
        fields = attributes_of(value) if is_written_out else {}
        parts = [f"{in_words(name)} {maker.words(part)}" for name, part in fields.items()]
        parts = list(map(maker.words, value)) if type(value) is tuple else parts
        if len(parts) > 1 and len(prompt.options) > _MANY_OPTIONS and option.face is None:
            option.group, option.text = parts[0], ", ".join(parts[1:])
        elif fields and option.face is None:
            option.text = f"{type(value).__name__}: {', '.join(parts)}"


def sources(values: Sequence[Any], blocks: Sequence[Block]) -> Iterator[Block]:
    """The piles that hold all the cards among these options."""
    piles = [(block, {item.label for item in block.items}) for block in blocks if block.kind in (CARDS, MARKET)]
    on_the_table = {each for _, labels in piles for each in labels}
    wanted = {label(value) for value in values if type(value) is int}
    for value in values:
        parts = [label(each) for each in (value, *_parts(value)) if not isinstance(each, int)]
        wanted.update([each for each in parts if each in on_the_table][:1])
    yield from (block for block, labels in piles if wanted and wanted <= labels)


def link(
    prompt: Prompt, view: View, blocks: Sequence[Block], grids: Mapping[str, Grid], habit: Callable[[Block], float]
) -> None:
    """`habit` is the share of such questions, in trial games, whose cards all lay in that pile."""
    waiting = {option.index: (option, view.options[option.index]) for option in prompt.options}
    by_key = {block.key: block for block in blocks}
    for index, (option, value) in list(waiting.items()):
        if type(value) is SeenPile and (pile := by_key.get(label(value))) is not None:
            pile.spot, option.spots = pile.key, [pile.key]
            del waiting[index]
    piles = [block for block in blocks if block.kind in (CARDS, MARKET)]
    for _ in range(_MOST_SOURCES if piles else 0):
        matches = [_matches(block, waiting, view.seat, is_usual=habit(block) >= _SURE) for block in piles]
        ranks = [
            (len(found), habit(each), each.seat == view.seat, each.is_hand)
            for each, found in zip(piles, matches, strict=True)
        ]
        block, found = piles[best := ranks.index(max(ranks))], matches[best]
        # If the options differ in nothing but their cards, a click on the card says all.
        rests = {rest for _, rest in found.values()}
        for index, (labels, rest) in found.items():
            option, _ = waiting.pop(index)
            option.spots, option.needs_button = (
                [f"{block.key}#{each}" for each in labels],
                len(rests) > 1 and bool(rest),
            )
        linked = {each for labels, _ in found.values() for each in labels}
        for item in block.items:
            item.spot = f"{block.key}#{item.label}" if item.label in linked else item.spot
    boards = sorted((block for block in blocks if block.kind == BOARD), key=lambda each: each.seat != view.seat)
    for block in boards:
        _link_squares(block, grids[block.key], waiting)
    if any(type(value) is int for _, value in waiting.values()):
        # The number may be the place of something in a list.
        for block in (each for each in piles if all(item.is_object and not item.name for item in each.items)):
            for place, item in enumerate(block.items):
                item.number = str(place)


def _matches(
    block: Block, waiting: Mapping[int, tuple[Option, Any]], seat: int, is_usual: bool
) -> dict[int, tuple[list[str], tuple[str, ...]]]:
    """For each option that names a card of the block, that card's label, and those of the option's other parts."""
    held = {item.label for item in block.items if item.label and item.count}
    # A number, a word or a part may equal a card by chance.
    is_likely = is_usual or (block.is_hand and block.seat in (seat, None))
    found: dict[int, tuple[list[str], tuple[str, ...]]] = {}
    for index, (option, value) in waiting.items():
        parts = [label(part) for part in _parts(value)]
        named = [label(part) for part in _parts(value) if not isinstance(part, int) and label(part) in held]
        if label(value) in held:
            if is_usual or (not isinstance(value, int) and (is_likely or (option.face and not block.is_heap))):
                found[index] = [label(value)], ()
        elif named and is_likely:
            found[index] = named[:1], tuple(each for each in parts if each != named[0])
    return found


def _parts(value: Any) -> Sequence[Any]:
    if isinstance(value, (tuple, list)):
        return value
    return list(attributes_of(value).values()) if is_record(value) and is_plain(value) else ()


def _points(value: Any) -> tuple[list[tuple[int, ...]], bool]:
    """Those that an option names, and whether it says no more than that."""
    parts = list(_parts(value))
    if points := [tuple(part) for part in parts if is_point(part)]:
        return points, len(points) == len(parts)
    numbers = [part for part in parts if type(part) is int]
    if len(numbers) in (2, 4):
        return list(zip(numbers[::2], numbers[1::2], strict=True)), len(numbers) == len(parts)
    return [], False


def _link_squares(block: Block, grid: Grid, waiting: dict[int, tuple[Option, Any]]) -> None:
    squares = {square[0]: item for square, item in zip(grid.squares, block.items, strict=True)}
    free = [index for index, item in squares.items() if not item.text]
    numbers = {value for _, value in waiting.values() if type(value) is int}
    # A number is a column if just the columns with room are offered, and a square if only free squares are.
    axis = 0 if grid.is_by_column else 1
    are_columns = numbers == {index[axis] for index in free if is_point(index)}
    for index, (option, value) in list(waiting.items()):
        points: Sequence[Any]
        points, is_whole = (
            ([value] * (are_columns or numbers <= {*free}), False) if type(value) is int else _points(value)
        )
        if type(value) is int and are_columns:
            chosen = [[item for at, item in squares.items() if at[axis] == value and not item.text]]
        else:
            chosen = [[squares[point]] for point in points] if all(point in squares for point in points) else []
        if chosen:
            option.spots = [f"{block.key}#{items[0].name}" for items in chosen]
            option.needs_button = not is_whole and not (type(value) is int and are_columns)
            for spot, items in zip(option.spots, chosen, strict=True):
                for item in items:
                    item.spot = spot
            del waiting[index]
