"""Findings on the seats: edges, ties, and games that nobody wins."""

from collections.abc import Iterator
from dataclasses import dataclass

from kibitz.analysis.report.results import GOOD, NOTE, PROBLEM, Evidence, Finding, Lineup, Profile
from kibitz.analysis.report.simultaneous_intervals import Claims
from kibitz.analysis.report.wording import among, percent, points, ranged, roughly, sentence
from kibitz.analysis.shape.sentences import side_words
from kibitz.analysis.stats.estimates import Estimate, gap

_FELT = 0.02  # an edge that is shown to be this large is a problem
_TIGHT = 0.03  # a bound that is this close rules one out
_NOTABLE_CHANGE = 0.01
_SOME_TIES, _MANY_TIES = 0.02, 0.2


@dataclass(frozen=True, slots=True)
class Edge:
    """A line-up's most uneven side: the one whose edge is best shown, or else the one that looks furthest off."""

    lineup: Lineup
    seats: list[int]
    win: Estimate
    fair: float
    least: float  # it is shown to be off by this much, which may be 0
    most: float  # and no side is off by more than this

    @property
    def tone(self) -> str:
        if self.least:
            return PROBLEM if self.least >= min(_FELT, self.fair / 10) else NOTE
        return GOOD if self.most <= _TIGHT else NOTE

    @property
    def noun(self) -> str:
        return "seat" if all(len(side.seats) == 1 for side in self.lineup.sides) else "side"

    @property
    def claim(self) -> str:
        if not self.least:
            return f"no {self.noun} is off by more than {points(self.most, up=True)}"
        way = "too often" if self.win.mean > self.fair else "too seldom"
        return f"{side_words(self.seats)} wins about {points(abs(self.win.mean - self.fair))} {way}"

    @property
    def details(self) -> str:
        if not self.least:
            return f"{self.claim} from the fair {percent(self.fair)}"
        won = ranged(self.win, is_share=True)
        return f"{side_words(self.seats)} takes {won} of the wins, where {percent(self.fair)} is fair"


def edge_of(lineup: Lineup, claims: Claims) -> Edge | None:
    if not (wins := claims.sides(lineup)):
        return None
    fair = 1 / len(wins)
    even = Estimate(fair, fair, fair)
    # Of two sides, name the one that gains.
    named = [pair for pair in zip(lineup.sides, wins, strict=True) if len(wins) > 2 or pair[1].mean >= fair]
    side, win = max(named, key=lambda pair: (gap(pair[1], even), abs(pair[1].mean - fair)))
    most = max(max(each.high - fair, fair - each.low) for each in wins)
    return Edge(lineup, side.seats, win, fair, gap(win, even), most)


def edges_of(profile: Profile, claims: Claims) -> list[Edge]:
    return [edge for lineup in profile.lineups if (edge := edge_of(lineup, claims))]


def clearest(edges: list[Edge]) -> Edge:
    """The edge that is best shown, or else the tightest bound. Skilled players' comes first, if it settles anything."""
    if felt := [edge for edge in edges[1:] if edge.tone == PROBLEM]:
        return max(felt, key=lambda edge: edge.least)
    if any(edge.least for edge in edges):
        return max(edges, key=lambda edge: edge.least)
    return next((edge for edge in edges[1:] if edge.tone == GOOD), min(edges, key=lambda edge: edge.most))


def seat_findings(profile: Profile, claims: Claims) -> Iterator[Finding]:
    if edges := edges_of(profile, claims):
        edge = clearest(edges)
        headline = f"{sentence(edge.claim)} {among(edge.lineup)}."
        if not edge.least and edge.tone != GOOD:
            headline = _unsettled(edge, max(edges, key=lambda each: each.most))
        evidence = [Evidence(each.lineup.agent, each.lineup.decided, each.details) for each in edges]
        caution, gravity = change_with_skill(edges, claims), abs(edge.win.mean - edge.fair)
        named = side_words(edge.seats)
        yield Finding(profile.label, "seats", edge.tone, headline, evidence, caution, gravity=gravity, named=named)
    ties = [(each, claims.share(each.tied, each.finished)) for each in profile.lineups]
    yield from _share_of_games(profile, "ties", ties, "end in a tie for first place")
    unwon = [(each, claims.share(each.finished - each.decided, each.finished)) for each in profile.lineups]
    yield from _share_of_games(profile, "no winner", unwon, "have no winner")


def _unsettled(tightest: Edge, widest: Edge) -> str:
    """A bound holds only for the players who earned it."""
    least, most = points(tightest.most, up=True), points(widest.most, up=True)
    others = f", and one of {most} {among(widest.lineup)}" * (widest is not tightest)
    return (
        f"No {tightest.noun} is shown to have an edge, but one of {least} is possible {among(tightest.lineup)}{others}."
    )


def change_with_skill(edges: list[Edge], claims: Claims) -> str:
    first, *others = (edge.lineup for edge in edges)
    named = clearest(edges).seats
    changes = [
        (gap(before, after), side.seats, before, after, other)
        for other in others
        for side, before, after in zip(first.sides, claims.sides(first), claims.sides(other), strict=True)
    ]
    if not (notable := [change for change in changes if change[0] >= _NOTABLE_CHANGE]):
        return ""
    _, seats, before, after, other = max(notable, key=lambda change: (change[1] == named, change[0]))
    return (
        f"{sentence(side_words(seats))} takes {percent(before.mean)} of the wins {among(first)}, "
        f"and {percent(after.mean)} {among(other)}."
    )


def _share_of_games(profile: Profile, kind: str, shares: list[tuple[Lineup, Estimate]], verb: str) -> Iterator[Finding]:
    lineup, most = max(shares, key=lambda pair: pair[1].low)
    if most.low < _SOME_TIES:
        return
    headline = f"{sentence(roughly(most))} of games {verb} {among(lineup)}."
    tone = PROBLEM if most.low >= _MANY_TIES else NOTE
    first, before = shares[0]
    other, after = max(shares, key=lambda pair: gap(before, pair[1]))
    caution = ""
    if gap(before, after) >= _SOME_TIES:
        caution = f"It is {percent(before.mean)} {among(first)}, and {percent(after.mean)} {among(other)}."
    yield Finding(
        profile.label, kind, tone, headline, lineup_evidence(shares, is_share=True), caution, gravity=most.mean / 2
    )


def lineup_evidence(figures: list[tuple[Lineup, Estimate]], *, is_share: bool) -> list[Evidence]:
    return [Evidence(each.agent, each.finished, ranged(figure, is_share=is_share)) for each, figure in figures]
