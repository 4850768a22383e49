"""The sheets of `diff`."""

from kibitz.analysis.diff import Diff
from kibitz.report.formats.role_tables import matchup_records
from kibitz.report.formats.sheets import Sheet, fields, sheets_from


def sheets(result: Diff) -> list[Sheet]:
    return sheets_from(
        figures=(fields(each, "figure", "old", "new", "difference", "changed") for each in result.figures),
        findings=({"finding": each} for each in result.findings),
        matchups=(
            record
            for age, row in zip(("old", "new"), result.rows, strict=True)
            for record in matchup_records(row.roles, rules=age)
        ),
        run=[fields(result, "old", "new", "games", "seed", "engine", "level", "changed", "agents")],
    )
