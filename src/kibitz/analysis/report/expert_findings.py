"""The findings of `report --expert`: how grave each is, whether casual players meet it too, and what to try."""

import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from kibitz.analysis.cards.results import STRONG
from kibitz.analysis.report.card_findings import CardFindings
from kibitz.analysis.report.casual_players import among_casual
from kibitz.analysis.report.findings import findings_of
from kibitz.analysis.report.results import GOOD, NOTE, PROBLEM, Evidence, ExpertReview, Finding, Profile
from kibitz.analysis.report.simultaneous_intervals import Claims
from kibitz.analysis.report.wording import percent, ranged, roughly
from kibitz.analysis.routes.results import Routes
from kibitz.analysis.shape.results import RANK, Unfolding
from kibitz.analysis.stats.estimates import Estimate
from kibitz.players.lessons import EXPERT

MOST_FINDINGS = 7
_EARLY, _MUCH_KINGMAKING = 0.5, 0.1
_GRAVITY_OF_ONE_ROUTE = 0.09
# Findings that are no problems, in the order of their interest.
_INTEREST = ("roles", "matchups", "wins", "suspense", "routes", "seats", "combos", "cards", "skill", "pace")
_COMMANDS = {"routes": "routes", "cards": "cards", "endless": "check", "skill": "learn"}


def expert_findings(profile: Profile, review: ExpertReview, claims: Claims, game: str) -> list[Finding]:
    """The gravest first. `game` is as a command has it, with its settings."""
    casual = []
    if review.casual is not None:
        casual = findings_of(replace(profile, lineups=[review.casual], entrants=[], stalls=[], exact=[]), claims)
    # What only worse players show is no fault of the game.
    of_good_play = replace(profile, lineups=[each for each in profile.lineups if each.agent == review.champion])
    good = {each.kind: each for each in findings_of(of_good_play, claims)} if of_good_play.lineups else {}
    found = [
        _with_casual(_by_good_play(each, good), casual)
        for each in findings_of(profile, claims)
        if each.kind != "suspense" or review.unfolding is None
    ]
    if review.against_rival is not None and profile.played_for == RANK:
        found = [_head_to_head(each, review, len(profile.sides)) if each.kind == "skill" else each for each in found]
    if review.unfolding is not None:
        found += _unfolding(profile.label, review.unfolding, review.casual_unfolding)
    if review.cards is not None:
        found += CardFindings(profile.label, review.cards, review, game)
    if review.routes is not None and len(review.routes.routes) > 1:
        found.append(_routes(profile.label, review.routes, review.casual_routes))
    return sorted((replace(each, command=each.command or _command(each, review, game)) for each in found), key=_order)


def _order(finding: Finding) -> tuple[bool, float]:
    if finding.tone == PROBLEM:
        return False, -finding.gravity
    return True, _INTEREST.index(finding.kind) if finding.kind in _INTEREST else len(_INTEREST)


def _by_good_play(finding: Finding, good: dict[str, Finding]) -> Finding:
    if good and finding.kind in ("ties", "no winner") and finding.kind not in good:
        return replace(finding, tone=NOTE)
    if finding.kind == "seats" and finding.kind in good:
        return replace(good[finding.kind], evidence=finding.evidence, caution=finding.caution)
    return finding


def _head_to_head(skill: Finding, review: ExpertReview, sides: int) -> Finding:
    """Against random players, good players all look alike."""
    assert review.against_rival is not None
    win, games = review.against_rival.win, review.against_rival.games
    feat = f"{EXPERT} takes {roughly(win)} of the wins against {review.rival}, where {percent(1 / sides)} is even"
    evidence = [Evidence(EXPERT, games, f"{ranged(win, is_share=True)} against {review.rival}"), *skill.evidence]
    if review.champion != EXPERT:
        return replace(skill, headline=f"The findings are of {review.rival}'s play, as {feat}.", evidence=evidence)
    return replace(skill, headline=f"Skill pays: {feat}." if win.low > 1 / sides else skill.headline, evidence=evidence)


def _with_casual(finding: Finding, casual: Sequence[Finding]) -> Finding:
    if finding.tone != PROBLEM or not casual:
        return finding
    alike = [each for each in casual if each.kind == finding.kind]
    if (theirs := next((each for each in alike if each.named == finding.named), next(iter(alike), None))) is None:
        return replace(finding, casual=among_casual(holds=False))
    holds = theirs.tone == PROBLEM and theirs.named == finding.named
    return replace(finding, casual=among_casual(holds=holds, is_ruled_out=theirs.tone == GOOD, details=theirs.headline))


def _routes(about: str, routes: Routes, casual: Routes | None) -> Finding:
    is_share = routes.played_for == "win"
    verb, evidence = "wins" if is_share else "scores", []
    for each in routes.routes:
        words = f"{each.name} is chosen in {each.share:.0%} of games, and {verb} {ranged(each.win, is_share=is_share)}"
        evidence.append(Evidence(EXPERT, None, words))
    if routes.dominant is None:
        return Finding(about, "routes", NOTE, routes.verdict, evidence)
    ours, theirs = (
        {name for each in found.routes if each.name == found.dominant for name in each.takes} if found else set()
        for found in (routes, casual)
    )
    words = among_casual(holds=bool(ours & theirs)) if casual else ""
    return Finding(about, "routes", PROBLEM, routes.verdict, evidence, casual=words, gravity=_GRAVITY_OF_ONE_ROUTE)


def _unfolding(about: str, ours: Unfolding, casual: Unfolding | None) -> Iterator[Finding]:
    def finding(kind: str, name: str, excess: Callable[[Estimate], float]) -> Finding:
        """`excess` is how far a figure is shown to pass what is bearable."""
        figure, theirs = getattr(ours, name), getattr(casual, name, None)
        evidence = [Evidence(ours.agent, ours.games, ranged(figure, is_share=True))]
        if excess(figure) <= 0:
            return Finding(about, kind, NOTE, ours.sentences[name], evidence)
        words = among_casual(holds=excess(theirs) > 0, details=casual.sentences[name]) if casual and theirs else ""
        return Finding(about, kind, PROBLEM, ours.sentences[name], evidence, casual=words, gravity=excess(figure) / 2)

    if ours.decided_at is not None:
        found = finding("suspense", "decided_at", lambda at: _EARLY - at.high)
        yield replace(found, headline=f"{found.headline} {ours.sentences.get('comebacks', '')}".strip())
    if ours.kingmaking is not None:
        yield finding("kingmaking", "kingmaking", lambda games: games.low - _MUCH_KINGMAKING)
    minutes = Evidence(ours.agent, ours.games, f"{ranged(ours.pace.minutes, is_share=False)} minutes")
    yield Finding(about, "pace", NOTE, ours.sentences["pace"], [minutes])


def _command(finding: Finding, review: ExpertReview, game: str) -> str:
    """Where the mend is the designer's to think of, the command shows whether it has worked."""
    agent = f"-a {shlex.quote(review.champion or EXPERT)}"
    if finding.kind in _COMMANDS:
        return f"kibitz {_COMMANDS[finding.kind]} {game}"
    if finding.kind in ("suspense", "kingmaking", "pace"):
        return f"kibitz shape {game} {agent}"
    strong = next((each for each in review.cards.cards if each.verdict == STRONG), None) if review.cards else None
    if finding.kind in ("roles", "matchups") and strong and (vary := strong.values_to_try()):
        return f"kibitz sweep {game} {agent} --vary {shlex.quote(vary)}"
    if finding.tone == PROBLEM:
        file, *settings = shlex.split(game)
        return f"kibitz diff {shlex.join([file, 'EDITED.py', *settings])} {agent}"
    return f"kibitz simulate {game} {agent}"
