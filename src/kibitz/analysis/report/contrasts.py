"""What differs between several profiles."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from kibitz.analysis.report.fairness import change_with_skill, clearest, edges_of
from kibitz.analysis.report.findings import findings_of
from kibitz.analysis.report.results import GOOD, NOTE, PROBLEM, Entrant, Evidence, Finding, Lineup, Profile
from kibitz.analysis.report.simultaneous_intervals import Claims
from kibitz.analysis.report.wording import among, number, percent, played_by, ranged, sentence
from kibitz.analysis.shape.results import RANK, SCORE, WIN
from kibitz.analysis.stats.estimates import Estimate, gap
from kibitz.rules.phrases import listed

_PROBLEMS = {
    "endless": "Some games do not end",
    "roles": "The roles are uneven",
    "ties": "Many games end in a tie for first place",
    "no winner": "Many games have no winner",
    "exact": "Perfect play favours one side",
}
_NOUNS = {"with": "settings", "in": "games"}


@dataclass(frozen=True, slots=True)
class _Entry:
    label: str
    agent: str
    who: str
    games: int
    figure: Estimate


def contrasts(profiles: Sequence[Profile], claims: Claims, subject: str) -> list[Finding]:
    """`subject` is what the profiles differ in, as in "the number of players"."""
    is_one_game = len({profile.game for profile in profiles}) == 1
    at = "with" if is_one_game else "in"

    def playing_for(aim: str) -> list[Profile]:
        return [profile for profile in profiles if profile.played_for == aim]

    def compared(kind: str, noun: str, some: Sequence[Profile], of: Callable[[Lineup], Estimate]) -> Iterator[Finding]:
        def entries(pick: Callable[[Profile], Lineup]) -> list[_Entry]:
            pairs = [(each.label, pick(each)) for each in some]
            return [_Entry(label, lineup.agent, among(lineup), lineup.finished, of(lineup)) for label, lineup in pairs]

        skilled = entries(lambda profile: profile.lineups[:2][-1])
        return _contrast(kind, noun, subject, at, skilled, entries(lambda profile: profile.lineups[0]))

    found = [*_problems(profiles, claims, at), *_seats(playing_for(RANK), claims, at)]
    found += compared("wins", "chance of winning", playing_for(WIN), lambda lineup: claims.sides(lineup)[0])
    if is_one_game:
        found += compared("score", "mean score", playing_for(SCORE), claims.score)
        rivals = [each for each in playing_for(RANK) if each.entrants and len(each.sides) == len(profiles[0].sides)]
        best = [(each.label, _leading_strategy(each)) for each in rivals]
        standings = [
            _Entry(label, each.agent, f"for {each.agent}", each.games, claims.standing(each)) for label, each in best
        ]
        found += _contrast("skill", "win share against random players", subject, at, standings, standings)
    timed = [profile for profile in profiles if profile.lineups[0].decisions.mean]
    return [*found, *compared("length", "number of decisions", timed, claims.length)]


def _problems(profiles: Sequence[Profile], claims: Claims, at: str) -> Iterator[Finding]:
    """A reader who stops at the overview must still learn of these."""
    found = [each for profile in profiles for each in findings_of(profile, claims) if each.tone == PROBLEM]
    for kind, words in _PROBLEMS.items():
        if some := [each for each in found if each.kind == kind]:
            where = listed(dict.fromkeys(each.about for each in some))
            evidence = [Evidence("", None, each.headline, each.about) for each in some]
            yield Finding("", kind, PROBLEM, f"{words} {at} {where}.", evidence)


def _leading_strategy(profile: Profile) -> Entrant:
    names = [lineup.agent for lineup in profile.lineups[1:2]]
    return next((each for each in profile.entrants if each.agent in names), profile.entrants[0])


def _seats(profiles: Sequence[Profile], claims: Claims, at: str) -> Iterator[Finding]:
    every = {profile.label: found for profile in profiles if (found := edges_of(profile, claims))}
    if len(every) < 2:
        return
    edges = {label: clearest(found) for label, found in every.items()}
    evidence = [Evidence(edge.lineup.agent, edge.lineup.decided, edge.details, label) for label, edge in edges.items()]
    label, edge = max(edges.items(), key=lambda pair: (pair[1].least, pair[1].most))
    tried, caution = f"{'at' if at == 'with' else 'in'} any of the {len(edges)} {_NOUNS[at]} tried", ""
    if edge.least:
        headline = f"{sentence(at)} {label}, {edge.claim} {among(edge.lineup)}."
        caution = change_with_skill(every[label], claims)
    elif edge.tone == GOOD:
        who = played_by(listed(dict.fromkeys(each.lineup.agent for each in edges.values()), "or"), edge.lineup.players)
        headline = f"{sentence(edge.claim)} {who}, {tried}."
    else:
        headline = f"No {edge.noun} is shown to have an edge {tried}, but it takes more games to rule one out."
    yield Finding("", "seats", edge.tone, headline, evidence, caution)


def _contrast(
    kind: str, noun: str, subject: str, at: str, skilled: list[_Entry], random: list[_Entry]
) -> Iterator[Finding]:
    if len(skilled) < 2:
        return
    is_share = kind in ("wins", "skill")
    say = percent if is_share else number
    entries = skilled if _extremes(skilled) or not _extremes(random) else random
    caution = ""
    if extremes := _extremes(entries):
        low, high = (entries[index] for index in extremes)
        who = ["", f", {low.who}"]
        if low.agent != high.agent:
            who = [f" {low.who}", f" {high.who}"]
        headline = (
            f"The {noun} goes from {say(low.figure.mean)} {at} {low.label}{who[0]} "
            f"to {say(high.figure.mean)} {at} {high.label}{who[1]}."
        )
        first, second = (random[index] for index in extremes)
        if first.figure.low > second.figure.high:
            caution = f"{sentence(first.who)} it is the other way round: "
            caution += f"{say(first.figure.mean)} and {say(second.figure.mean)}."
    else:
        headline = f"The {noun} is not shown to depend on {subject}."
    evidence = [
        Evidence(each.agent, each.games, ranged(each.figure, is_share=is_share), each.label) for each in entries
    ]
    yield Finding("", kind, NOTE, headline, evidence, caution)


def _extremes(entries: Sequence[_Entry]) -> tuple[int, int] | None:
    """The lowest and the highest, if they are shown to differ."""
    low = min(range(len(entries)), key=lambda index: entries[index].figure.high)
    high = max(range(len(entries)), key=lambda index: entries[index].figure.low)
    return (low, high) if gap(entries[low].figure, entries[high].figure) else None
