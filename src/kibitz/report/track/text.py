"""The tables of `track`."""

from collections.abc import Iterator, Sequence

from kibitz.analysis.track.track import TileOdds, TrackOdds
from kibitz.report.formats import odds_text as odds
from kibitz.report.formats.plain_tables import first_that_fits, grid, printed_blocks, prose
from kibitz.rules.phrases import counted, listed


def board(result: TrackOdds) -> str:
    length = f" of {counted(result.length, 'tile')}" if result.length else ""
    start = f"tile {result.start}" if result.start else "just before tile 1"
    return f"a {'loop' if result.loop else 'line'}{length}, from {start}"


def jumps(result: TrackOdds) -> str:
    return listed(f"{source} to {target}" for source, target in result.jumps)


@printed_blocks
def show(result: TrackOdds, *, every_row: bool = False) -> Iterator[list[str]]:
    yield prose(
        f"{counted(result.throws, 'throw')} of {' '.join(result.die.split())} on {board(result)}",
        f"Jumps: {jumps(result)}" if result.jumps else "",
    )
    best = next((row for row in result.tiles if row.tile == result.best), None)
    if best:
        likeliest = odds.with_fraction(odds.exact_percent(best.p), best.p_exact)
        yield prose(f"Tile {best.tile} is the likeliest: {likeliest}")
    else:
        yield prose("No tile can be landed on.")

    rows: Sequence[TileOdds] = result.tiles
    if not every_row and len(rows) > odds.SHORT_TABLE and not result.loop:
        visible = [index for index, row in enumerate(rows) if row.p >= odds.INVISIBLE] or [0]
        rows = rows[visible[0] : visible[-1] + 1]
    repeats = result.loop or any(row.expected > row.p * (1 + 1e-9) for row in rows)
    tile = ["Tile", *(str(row.tile) for row in rows)]
    chance = odds.percent_column("At least once" if repeats else "Chance", (row.p for row in rows))
    fractions = odds.fraction_columns(row.p_exact for row in rows)
    expected = [["Expected landings", *(f"{row.expected:.6f}" for row in rows)]] if repeats else []
    columns = first_that_fits([tile, chance, *fractions, *expected], [tile, chance, *expected])
    yield grid(columns, [row.p for row in rows])
    yield odds.left_out(len(result.tiles) - len(rows), "tile")

    if result.games and result.level:
        simulated = [row.simulated for row in rows if row.simulated]
        columns = [tile, chance, *odds.share_columns([each.p for each in simulated], result.level)]
        if repeats:
            columns.append(["Expected", *expected[0][1:]])
            columns += odds.amount_columns([each.expected for each in simulated], result.level)
        yield prose(f"Simulated: {counted(result.games, 'game')}, seed {result.seed}")
        yield grid(columns)
    yield odds.how_it_was_read(result)
