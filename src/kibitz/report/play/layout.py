"""From a seat's view to a scene, with no help from the game's author."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from kibitz.engine.core.disk_cache import cached
from kibitz.engine.observation.knowledge import Knowledge
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.view import View, view_of
from kibitz.engine.trace.trial_views import trial_views
from kibitz.report.play import prompts
from kibitz.report.play.blocks import BlockMaker
from kibitz.report.play.faces import Faces
from kibitz.report.play.field_hints import FieldHints
from kibitz.report.play.news import NewsWriter
from kibitz.report.play.scene import CARDS, DICE, MARKET, TRACK, VALUE, Block, Item, Scene, Word
from kibitz.report.play.tabletop import Tabletop
from kibitz.rules.game import Game
from kibitz.version import __version__

_MOST_LEARNT, _MOST_NEWS, _EARLIER_EVENTS, _MOST_DICE = 1000, 2000, 60, 12
_MOST_BLANKS = 3


class Habits(NamedTuple):
    """What trial games have shown, by the patterns of blocks."""

    moving: set[str]
    resized: set[str]
    numbers: dict[str | None, set[int]]  # by field or question
    sources: dict[tuple[str | None, str, bool], float]  # by question, pattern and whether the pile is the seat's own


class Layout:
    """For one seat. It is given only views and logs, so it has no secret to let slip."""

    def __init__(self, game: Game, seat: int, secrets: Secrets, pictures: Mapping[str, str] | None = None) -> None:
        """The game must be in its starting position."""
        self.tabletop, self.hints = Tabletop(game), FieldHints(game)
        self._players = game.players
        self._faces = Faces(self.tabletop, self.tabletop.cards, pictures or {})
        self._maker = BlockMaker(game, self.tabletop, self._faces, self.hints)
        self._habits = cached(game, ("habits", __version__), lambda: _habits(game, secrets))
        self._maker.resized = self._habits.resized
        self.hints.guess_names(self._habits.numbers)
        start = self._maker.blocks(view_of(game, seat, Knowledge(game.players), screen=secrets))
        self._at_start = {block.key: block.contents for block in start}
        self._before: dict[str, Block] | None = None

    def name(self, value: Any) -> str:
        return self._maker.words(value)

    def remember(self, view: View | None) -> None:
        """Later scenes mark what differs from this view."""
        self._before = None if view is None else {block.key: block for block in self._maker.blocks(view)}

    def scene(
        self,
        view: View,
        log: Sequence[str],
        told: int = 0,
        named: Sequence[Any] = (),
        limits: tuple[int, int] | None = None,
    ) -> Scene:
        """The seat knew the first `told` events of its log when it last chose. `named` are the values in the log."""
        self.tabletop.learn([*named[-_MOST_LEARNT:], *islice(view.options, _MOST_LEARNT), view.about])
        scene = Scene(view.seat, self._maker.blocks(view))
        if view.options:
            scene.prompt = prompts.prompt_of(view, self._maker, limits)
        if scene.prompt is not None and limits is None:
            habit = self._habits.sources.get
            prompts.link(
                scene.prompt,
                view,
                scene.blocks,
                self._maker.grids,
                lambda block: habit((view.ask, block.pattern, block.seat == view.seat), 0.0),
            )
        blanks = [block.key for block in scene.blocks if block.kind == VALUE and not block.items and block.seat is None]
        for block in scene.blocks:
            block.is_fixed |= self._is_fixed(block) or (len(blanks) > _MOST_BLANKS and block.key in blanks)
            if self._before is not None:
                _mark(block, self._before.get(block.key))
        writer = NewsWriter(self._maker.places, self._faces.by_name)
        earlier, news = map(self.tabletop.news, (log[max(told - _EARLIER_EVENTS, 0) : told], log[told:][-_MOST_NEWS:]))
        scene.earlier, scene.news = writer.lines(earlier), writer.lines(news)
        for block in scene.blocks:
            is_trick = block.kind == CARDS and block.seat is None and not block.is_heap
            # Equal cards may have come from different seats.
            if is_trick and len({item.text for item in block.items}) == block.size <= self._players > 1:
                players = writer.players_of([*earlier, *news], block.key)
                for item in block.items:
                    item.seat = players.get(item.text)
        _add_dice(scene, view)
        return scene

    def _is_fixed(self, block: Block) -> bool:
        """One that random play left alone may still change in good play. It comes back as soon as it does."""
        if block.key == "heights" and any(grid.is_by_column for grid in self._maker.grids.values()):
            return True
        is_offered = bool(block.spot) or any(item.spot for item in block.items)
        if block.pattern in self._habits.moving or block.key not in self._at_start or is_offered:
            return False
        if block.kind in (CARDS, MARKET, DICE) and not block.items:
            return True
        field = block.pattern.replace("[]", "").rpartition(".")[2]
        return block.contents == self._at_start[block.key] and field not in self.hints.assigned


def _habits(game: Game, secrets: Secrets) -> Habits:
    tabletop = Tabletop(game)
    maker = BlockMaker(game, tabletop, Faces(tabletop, tabletop.cards, {}), FieldHints(game))
    habits, asked, held = (
        Habits(set(), set(), maker.numbers, {}),
        Counter[str | None](),
        Counter[tuple[str | None, str, bool]](),
    )
    lengths: dict[str, set[int]] = defaultdict(set)
    for views in trial_views(game, secrets):
        first: dict[str, Any] = {}
        for view in views:
            blocks = maker.blocks(view)
            first = first or {block.key: block.contents for block in blocks}
            habits.moving.update(block.pattern for block in blocks if block.contents != first.get(block.key))
            for block in blocks:
                lengths[block.pattern].add(len(block.items) if block.kind == TRACK else 0)
            asked[view.ask] += 1
            maker.note_numbers(view.ask, view.options[: prompts.MOST_OPTIONS])
            piles = prompts.sources(view.options[: prompts.MOST_OPTIONS], blocks)
            held.update({(view.ask, block.pattern, block.seat == view.seat) for block in piles})
    habits.resized.update(pattern for pattern, seen in lengths.items() if len(seen) > 1)
    habits.sources.update({key: count / asked[key[0]] for key, count in held.items()})
    return habits


def _mark(block: Block, before: Block | None) -> None:
    if before is None or before.contents == block.contents:
        block.is_new = before is None and bool(block.items)
        return
    block.is_new = True
    if block.kind == CARDS:
        block.was = str(before.size) if before.size != block.size else ""
        old = Counter((item.text, item.face) for item in before.items)
        for item in block.items:
            old[item.text, item.face] -= 1
            item.is_new = bool(item.text) and old[item.text, item.face] < 0
        return
    by_name = {item.name: item for item in before.items}
    olds = before.items if block.kind in (VALUE, DICE) else [by_name.get(item.name) for item in block.items]
    for item, was in zip_longest(block.items, olds[: len(block.items)]):
        item.is_new = was is None or (item.text, item.count) != (was.text, was.count)
        if item.is_new and was is not None and block.kind != DICE and (block.kind != VALUE or len(olds) == 1):
            item.was = str(was.count) if block.kind == MARKET else was.text


def _add_dice(scene: Scene, view: View) -> None:
    """Dice that the rules keep in no field are still on the table."""
    rolls: list[Word] = next((line[1:] for line in reversed(scene.news) if line[-1].die and line[1].die), [])
    if (prompt := scene.prompt) is not None and prompt.limits is not None:
        has_rolls = any(line[-1].die for line in [*scene.earlier[-3:], *scene.news])
        prompt.are_dice = has_rolls and all(type(each) is int and 1 <= each <= 6 for each in view.options)
        thrown = [[item.text for item in block.items] for block in scene.blocks if block.kind == DICE]
        prompt.are_dice |= sorted(option.text for option in prompt.options) in map(sorted, thrown)
        if prompt.are_dice:
            return
    if rolls and not any(block.kind == DICE and block.items for block in scene.blocks):
        dice = [Item(each.text, name=f"d{each.die}") for each in rolls[-_MOST_DICE:]]
        scene.blocks.insert(0, Block(DICE, "", "latest rolls", None, dice))
