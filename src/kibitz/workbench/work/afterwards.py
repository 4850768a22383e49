"""Hints, reviews and replays. Each plays a table's game again from its stored moves."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from kibitz.analysis.playtest import hint as hints
from kibitz.analysis.playtest import review as reviews
from kibitz.analysis.playtest.sitting import Sitting, live_game, open_table
from kibitz.analysis.runs.study import Study
from kibitz.engine.core.interface import GameFault
from kibitz.report.formats.as_json import as_data
from kibitz.report.formats.numbers import cells
from kibitz.workbench.history import Move, TableRecord
from kibitz.workbench.processes import Channel
from kibitz.workbench.snapshots import Snapshot
from kibitz.workbench.work.frames import FrameMaker
from kibitz.workbench.work.table import sitting_of

MOST_FRAMES = 2000


def hint(
    channel: Channel, snapshot: Snapshot, record: TableRecord, moves: Sequence[Move], seat: int, expert: str
) -> Any:
    sitting = sitting_of(record, moves)
    with snapshot.in_force() as source, open_table(source, snapshot.settings, sitting) as study:
        return as_data(hints.hint(study, sitting, seat, expert))


def review(
    channel: Channel, snapshot: Snapshot, record: TableRecord, moves: Sequence[Move], seat: int, expert: str
) -> dict[str, Any]:
    from kibitz.report.formats.page.rendering import figure_of
    from kibitz.report.play.charts import review_chart

    sitting = sitting_of(record, moves)
    with snapshot.in_force() as source, open_table(source, snapshot.settings, sitting) as study:
        result = reviews.review(study, sitting, seat, expert, channel.progress)
        options = _option_names(study, sitting, seat, {each.step for each in result.mistakes})
    mistakes = [
        {"step": each.step, "number": each.number, "cost": cells([each.cost], not result.is_for_score)[0]}
        | {"taken": options[each.step][each.taken], "better": options[each.step][each.better]}
        for each in result.mistakes
    ]
    return {"result": as_data(result), "chart": as_data(figure_of(review_chart(result))), "mistakes": mistakes}


def _option_names(study: Study, sitting: Sitting, seat: int, steps: set[int]) -> dict[int, list[str]]:
    game, names = live_game(study, sitting), {}
    layout = FrameMaker(game, seat, {}).layout

    def note() -> None:
        if game.step in steps:
            view, item = game.view(seat), game.turn().limits is not None
            layout.tabletop.learn([*view.options, view.about])
            about, ask = layout.tabletop.name(view.about), f" ({view.ask})" * bool(view.ask)
            named = layout.hints.names(view.ask)
            texts = [(type(each) is int and named.get(each)) or layout.name(each) for each in view.options]
            names[game.step] = [f"yes to {about}{ask}", f"no to {about}"] if item else texts

    game.at_question = note
    game.play_through()
    return names


def replay(
    channel: Channel,
    snapshot: Snapshot,
    pictures: Mapping[str, str],
    record: TableRecord,
    moves: Sequence[Move],
    seat: int,
) -> list[str]:
    """As one seat saw it: a frame before each stored move, and one for where the game has got to."""
    sitting, frames = sitting_of(record, moves), list[str]()
    with snapshot.in_force() as source, open_table(source, snapshot.settings, sitting) as study:
        game = live_game(study, sitting)
        maker, last = FrameMaker(game, seat, pictures), max(sitting.picks, default=0)

        def show() -> None:
            assert game.question is not None
            mover, is_beyond = game.question.seat, game.step > last and len(game.question.options) > 1
            if game.is_amid_subset:
                return
            if game.step in sitting.picks or is_beyond or game.turns():
                channel.progress("replaying", game.step, last + 1)
                frames.append(maker.frame(game.turn() if mover == seat else None, step=game.step, waiting=[mover]))
                maker.note_choice()
            if is_beyond or len(frames) >= MOST_FRAMES:
                game.table.stop()

        game.at_question = show
        game.at_end = lambda: frames.append(maker.frame(step=game.step + 1, waiting=[]))
        with suppress(GameFault):
            game.play_through()
    return frames
