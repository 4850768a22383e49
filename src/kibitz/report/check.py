"""The output of `check`."""

import os

from kibitz.analysis.check.check import Check
from kibitz.analysis.check.findings import DOUBT, OPEN_SECRET, UNRUN, Finding
from kibitz.analysis.check.profile import Profile
from kibitz.report.formats.safe_text import inert_lines
from kibitz.report.formats.sheets import Sheet, fields, sheets_from
from kibitz.rules.phrases import counted, players_in_words

_MOST_UNRUN = 20
_MOST_SLOW, _LEAST_SHARE, _LONGEST_LINE = 10, 0.02, 70
_TITLES = {"endless": "endless game", "unusable": "unusable strategy"}


def show(result: Check) -> None:
    """As plain lines, so that a command can be copied whole."""
    unrun = [each for each in result.notes if each.kind == UNRUN]
    blocks = [_effort(result)]
    blocks += [_described(each) for each in result.notes if each.kind != UNRUN]
    if unrun:
        games = counted(result.games_followed, "game")
        heading = f"Lines that never ran in {games} followed line by line, which need not be a fault:"
        more = [f"and {len(unrun) - _MOST_UNRUN:,} more, which --json lists"] * (len(unrun) > _MOST_UNRUN)
        blocks.append("\n".join([heading, *(each.message for each in unrun[:_MOST_UNRUN]), *more]))
    blocks += map(_slowest_lines, result.profiles)
    for number, fault in enumerate(result.faults, 1):
        blocks.append(f"Fault {number}: {_TITLES.get(fault.kind, fault.kind)}\n{_described(fault)}")
    verdict = "No fault found: no crash, endless game, leak or peek."
    if any(each.kind == OPEN_SECRET for each in result.notes):
        verdict = "No fault found, if the secrets above are meant to be known."
    if any(each.kind == DOUBT for each in result.notes):
        verdict = "No fault found, if all that is noted above is meant."
    blocks.append(verdict if result.sound else f"Found {counted(len(result.faults), 'fault')}.")
    print(inert_lines("\n\n".join(blocks)), flush=True)


def _effort(result: Check) -> str:
    lines = [
        f"{result.game}: {counted(result.games, 'game')}, seed {result.seed}",
        f"Checked in {result.seconds:.1f} s on the {result.engine} engine.",
    ]
    width = max(len(f"{each.games:,}") for each in result.lineups)
    for each in result.lineups:
        troubles = [f", {n:,} {word}" for n, word in ((each.crashed, "failed"), (each.unfinished, "unfinished")) if n]
        lines.append(f"  {each.games:>{width},} with {players_in_words(each.agents)}{''.join(troubles)}")
    if result.choices_watched:
        lines.append(f"Watched {counted(result.choices_watched, 'choice')} of the strategies for peeks.")
    return "\n".join(lines)


def _slowest_lines(profile: Profile) -> str:
    slow = [each for each in profile.lines[:_MOST_SLOW] if each.share.mean >= _LEAST_SHARE]
    places = [f"{os.path.basename(each.file)}:{each.line}" for each in slow]
    width = max(map(len, places), default=0)
    lines = [f"Where the time goes with {profile.agent} in every seat, from {counted(profile.samples, 'sample')}:"]
    for each, place in zip(slow, places, strict=True):
        text = each.text if len(each.text) <= _LONGEST_LINE else each.text[: _LONGEST_LINE - 3] + "..."
        lines.append(f"  {each.share.mean:4.0%}  {place:{width}}  {text}")
    if profile.samples:
        lines.append(f"  {max(1 - sum(each.share.mean for each in slow), 0):4.0%}  all else")
    return "\n".join(lines)


def _described(finding: Finding) -> str:
    return finding.message + ("" if finding.command is None else f"\nTo watch that game: {finding.command}")


def sheets(result: Check) -> list[Sheet]:
    findings = [
        [each.kind, each in result.faults, each.file, each.line, each.last_line, each.games, each.message, each.command]
        for each in [*result.faults, *result.notes]
    ]
    columns = ["kind", "is_fault", "file", "line", "last_line", "games", "message", "command"]
    lineups = (fields(each, "agents", "games", "crashed", "unfinished") for each in result.lineups)
    times: list[list[str | float]] = [
        [profile.agent, each.file, each.line, each.text, each.share.mean, each.share.low, each.share.high]
        for profile in result.profiles
        for each in profile.lines
    ]
    timed = Sheet("profile", ["agent", "file", "line", "text", "share", "share_low", "share_high"], times)
    return [Sheet("findings", columns, findings), *sheets_from(lineups=lineups), *[timed] * bool(result.profiles)]
