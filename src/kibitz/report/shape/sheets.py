"""The sheets of `shape`."""

from collections.abc import Iterator

from kibitz.analysis.shape.results import MEASURES, Play, Rung, Shape
from kibitz.report.formats.records import per_game, run_record, seat_records, team_records
from kibitz.report.formats.sheets import Record, Sheet, fields, figure, sheets_from
from kibitz.report.shape.unfolding import figures_of


def sheets(result: Shape) -> list[Sheet]:
    unfolding = result.unfolding
    plays = {"random": result.random, "skilled": result.skilled}.items()
    return sheets_from(
        measures=(_measure(result, name) for name in MEASURES),
        seats=(record for name, play in plays for record in seat_records(play.seats, players=name)),
        teams=(record for name, play in plays for record in team_records(play.teams, players=name)),
        per_game=(record for name, play in plays for record in _per_game(name, play)),
        ladder=map(_rung, result.ladder.rungs if result.ladder else []),
        unfolding=per_game((name, each) for name, each, _ in (figures_of(unfolding) if unfolding else ())),
        calibration=(
            fields(each, "chance", "won", "positions") for each in (unfolding.calibration if unfolding else ())
        ),
        run=run_record(result, "rollouts", "scale"),
    )


def _measure(result: Shape, name: str) -> Record:
    return {
        "figure": name,
        **(figure("mean", getattr(result, name)) or dict.fromkeys(("mean", "low", "high"))),
        **figure("corrected", getattr(result.corrected, name, None)),
        "meaning": result.sentences.get(name) or f"Not measured. {result.reasons[name]}",
    }


def _per_game(name: str, play: Play) -> Iterator[Record]:
    fairness = [("fairness of all sides", play.fairness)] if play.fairness else []
    return per_game([("tied", play.tied), *fairness, ("decisions", play.decisions)], players=name)


def _rung(rung: Rung) -> Record:
    record = fields(rung, "agent", "games")
    for name in ("win", "step", "rating", "score"):
        record |= figure(name, getattr(rung, name))
    return record
