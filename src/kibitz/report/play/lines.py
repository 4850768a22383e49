"""A scene as lines for a terminal."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise

from kibitz.report.play.scene import BOARD, CARDS, DICE, MARKET, TRACK, VALUE, Block, Face, Item, Scene, Word

_WIDEST_TITLE = 24
_LONGEST_VALUE = 400  # characters, but for `look`
_TOP_OF_A_HEAP = 5


def news_line(words: Sequence[Word]) -> str:
    texts = [word.text for word in words]
    for place, (word, following) in enumerate(pairwise(words)):
        texts[place] += "," * bool((word.face and following.face) or (word.die and following.die))
    return " ".join(texts)


def table_lines(scene: Scene, *, in_full: bool) -> Iterator[tuple[str, str | None]]:
    """Each is a head, with the text that may be wrapped after it. A star marks what has changed."""
    blocks = [block for block in scene.blocks if in_full or not block.is_fixed]
    margin = max((len(block.title) for block in blocks if len(block.title) <= _WIDEST_TITLE), default=0)
    others = sorted({block.seat for block in blocks if block.seat is not None} - {scene.seat})
    for seat in [*others, None, scene.seat]:
        if own := [block for block in blocks if block.seat == seat]:
            yield "Table" if seat is None else f"Seat {seat}" + " (you)" * (seat == scene.seat), None
        for block in own:
            head = f"{'*' if block.is_new else ' '} {block.title:<{margin}}  "
            if block.kind == BOARD:
                yield from (
                    (f"{head if n == 0 else ' ' * len(head)}{each}", None) for n, each in enumerate(_board(block))
                )
                continue
            text = _text(block, in_full)
            if len(text) > _LONGEST_VALUE and not in_full and block.kind != MARKET:
                text = f"{text[: _LONGEST_VALUE // 4]} … {text[-_LONGEST_VALUE // 2 :]} (look shows it all)"
            yield head, text
    yield from _card_texts(scene, blocks, in_full)


def _card_texts(scene: Scene, blocks: Sequence[Block], in_full: bool) -> Iterator[tuple[str, str | None]]:
    """What the seat's own cards do, unless the menu is about to say it."""
    offered = {option.face for option in scene.prompt.options} if scene.prompt else set()
    items = [
        item for each in blocks if in_full or (each.is_hand and each.seat in (scene.seat, None)) for item in each.items
    ]
    texts = {
        item.text: text
        for item in items
        if item.face not in offered and not item.is_object and (text := _printed(item.face))
    }
    yield from [("Cards", None)] * bool(texts)
    yield from ((f"  {name}: ", text) for name, text in texts.items())


def _printed(face: Face | None) -> str:
    if face is None:
        return ""
    fields = (f"{name} {value}".strip() for name, value in face.fields)
    return ", ".join(filter(None, [face.kind, face.cost and f"cost {face.cost}", *fields, face.text]))


def _text(block: Block, in_full: bool) -> str:
    if block.kind == MARKET:
        return ", ".join(f"{_priced(item)} ×{item.count}" for item in block.items)
    if block.kind == TRACK:
        return ", ".join(f"{item.name}: {_value(item)}" for item in block.items)
    if block.kind == VALUE:
        return ", ".join(map(_value, block.items)) or "-"
    if block.kind == DICE:
        return " ".join(item.text or f"{item.count} hidden" for item in block.items) or "-"
    assert block.kind == CARDS
    if block.is_heap and len(block.items) > 2 * _TOP_OF_A_HEAP and not in_full:
        return f"{block.size} cards, the latest {_runs(block.items[-_TOP_OF_A_HEAP:])}"
    text = _runs(block.items) or "-"
    return f"{text}, among them {_runs(block.among)}" if block.among else text


def _priced(item: Item) -> str:
    return item.text + (f" (cost {item.face.cost})" if item.face and item.face.cost else "")


def _value(item: Item) -> str:
    return item.text + (f" (was {item.was})" if 0 < len(item.was) <= _WIDEST_TITLE else "")


def _runs(items: Sequence[Item]) -> str:
    runs = []
    for name, run in groupby(items, _card_name):
        count = sum(item.count for item in run)
        runs += [f"{count} hidden"] if not name else [f"{name} ×{count}"] if count > 2 else [name] * count
    return ", ".join(runs)


def _card_name(item: Item) -> str:
    """Fields that play may change are always spelt out."""
    text = f"{item.text} ({_printed(item.face)})" if item.is_object and _printed(item.face) else item.text
    return f"{item.name or item.number}: {text}" if item.name or item.number else text


def _board(block: Block) -> list[str]:
    texts = [item.text or "." for item in block.items]
    width, margin, across = max(map(len, [*texts, *block.columns])), max(map(len, block.rows)), len(block.columns)
    header = " ".join(f"{column:>{width}}" for column in block.columns)
    lines = [
        " ".join(f"{text:>{width}}" for text in texts[n * across : (n + 1) * across]) for n in range(len(block.rows))
    ]
    body = [f"{row:>{margin}} | {line}" for row, line in zip(block.rows, lines, strict=True)]
    return [*body, f"{'':{margin}} +{'-' * (len(header) + 1)}", f"{'':{margin}}   {header}"]
