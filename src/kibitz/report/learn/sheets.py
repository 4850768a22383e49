"""The sheets of `learn`."""

from kibitz.analysis.learn import Learning
from kibitz.report.formats.sheets import Sheet, fields, sheets_from

_MATCH = "agent", "games", "unfinished", "win", "score", "agent_win", "agent_score"


def sheets(result: Learning) -> list[Sheet]:
    run = "game", "seed", "effort", "engine", "interrupted", "level", "decisions", "played_for", "verdict"
    return sheets_from(
        against=(fields(each, *_MATCH) for each in [*result.against, *result.earlier]),
        curve=(
            {"decisions": point.decisions, **fields(each, *_MATCH)} for point in result.curve for each in point.against
        ),
        run=[fields(result, *run)],
    )
