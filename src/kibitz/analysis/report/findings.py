"""What one profile shows, in a designer's words."""

from collections.abc import Callable, Iterator

from kibitz.analysis.report.fairness import lineup_evidence, seat_findings
from kibitz.analysis.report.results import GOOD, NOTE, PROBLEM, Entrant, Evidence, Finding, Lineup, Profile
from kibitz.analysis.report.role_findings import role_findings
from kibitz.analysis.report.simultaneous_intervals import Claims
from kibitz.analysis.report.wording import among, number, percent, played_by, points, ranged, roughly, sentence
from kibitz.analysis.shape.results import RANK, SCORE, WIN
from kibitz.analysis.shape.sentences import decided
from kibitz.analysis.stats.estimates import Estimate, clipped, gap
from kibitz.players.catalogue import OPTIMAL, RANDOM
from kibitz.rules.phrases import counted, listed

_NOTABLE_RATIO = 0.1
_NOTABLE_WINS = 0.02
_MOST_EVIDENCE = 6
_ALL_BUT_ALWAYS = 0.99


def findings_of(profile: Profile, claims: Claims) -> list[Finding]:
    """Problems first."""
    found = [*_unfinished(profile), *role_findings(profile, claims)]
    if profile.played_for == RANK:
        found += [*seat_findings(profile, claims), *_skill(profile, claims), *_length(profile, claims)]
        found += [*_scores(profile, claims), *_suspense(profile, claims)]
    else:
        found += [_result(profile, claims, is_won=True)] if profile.can_be_lost else []
        found += [_result(profile, claims, is_won=False)] if profile.played_for == SCORE else []
        found += [*_skill(profile, claims), *_length(profile, claims)]
    return sorted([*found, *_best_play(profile)], key=lambda finding: finding.tone != PROBLEM)


def _unfinished(profile: Profile) -> Iterator[Finding]:
    for stall in profile.stalls:
        headline = f"The game does not end {played_by(stall.agent, profile.players)}."
        yield Finding(
            profile.label, "endless", PROBLEM, headline, [Evidence(stall.agent, None, stall.message)], gravity=1.0
        )
    if cut := [each for each in profile.lineups if each.unfinished]:
        worst = max(cut, key=lambda each: each.unfinished / each.games)
        headline = (
            f"{worst.unfinished:,} of {counted(worst.games, 'game')} did not end {among(worst)}. "
            "All other figures leave those out."
        )
        evidence = [Evidence(each.agent, each.games, f"{each.unfinished:,} passed the limit on steps") for each in cut]
        yield Finding(profile.label, "endless", PROBLEM, headline, evidence, gravity=worst.unfinished / worst.games)


def _result(profile: Profile, claims: Claims, *, is_won: bool) -> Finding:
    """How well it goes, where nobody plays against anybody."""
    figures = [(each, claims.sides(each)[0] if is_won else claims.score(each)) for each in profile.lineups]
    sign = -1 if profile.lowest_wins and not is_won else 1
    # The best that is shown, so that a few lucky games do not make the headline.
    best, figure = max(figures, key=lambda pair: min(sign * pair[1].low, sign * pair[1].high))
    say = percent if is_won else number
    opening = f"The game is won {roughly(figure)} of the time" if is_won else f"The score averages {say(figure.mean)}"
    least = _NOTABLE_WINS if is_won else _NOTABLE_RATIO * abs(figures[0][1].mean)
    kind, headline = "wins" if is_won else "score", f"{opening} {among(best)}."
    evidence = lineup_evidence(figures, is_share=is_won)
    return Finding(profile.label, kind, NOTE, headline, evidence, _change(figures, least, say))


def _change(figures: list[tuple[Lineup, Estimate]], least: float, say: Callable[[float], str]) -> str:
    (first, before), *others = figures
    changed = [(each, after) for each, after in others if gap(before, after) > least]
    parts = [f"{say(figure.mean)} {among(each)}" for each, figure in changed]
    return f"It is {say(before.mean)} {among(first)}, but {listed(parts)}." if changed else ""


def _skill(profile: Profile, claims: Claims) -> Iterator[Finding]:
    random = profile.lineups[0]
    if random.options.mean == random.decisions.mean:
        evidence = [Evidence(RANDOM, random.finished, "no decision had more than one option")]
        yield Finding(profile.label, "skill", NOTE, "Nobody ever had a choice, so skill played no part.", evidence)
        return
    skilled = [each for each in profile.entrants if each.agent != RANDOM]
    if not skilled:
        words = "write a short strategy, as the rules reference shows, and run this again"
        headline = "Only random players played, and real play can be nothing like theirs."
        if len(profile.lineups) == 1:
            yield Finding(profile.label, "skill", NOTE, headline, [Evidence(RANDOM, random.finished, words)])
        return
    is_share = profile.played_for != SCORE
    sign = -1 if profile.lowest_wins and not is_share else 1
    figures = {each.agent: claims.standing(each) for each in profile.entrants}
    fair = 1 / len(profile.sides)
    baseline = figures.get(RANDOM) or Estimate(fair, fair, fair)

    def lead(one: Estimate, other: Estimate) -> float:
        return gap(one, other) * (1 if sign * one.mean > sign * other.mean else -1)

    # Of equals, the one that has beaten the others.
    in_order = sorted(skilled, key=lambda each: each.agent != profile.lineups[:2][-1].agent)
    best = max(in_order, key=lambda each: (lead(figures[each.agent], baseline), sign * figures[each.agent].mean))
    if lead(figures[in_order[0].agent], baseline) > 0 and not gap(figures[best.agent], figures[in_order[0].agent]):
        best = in_order[0] if is_share and figures[best.agent].mean > _ALL_BUT_ALWAYS else best
    pays = lead(figures[best.agent], baseline) > 0
    if pays:
        headline = f"Skill pays: {_feat(profile, best, figures[best.agent], baseline)}."
    else:
        tried = listed(each.agent for each in skilled)
        headline = f"Skill is not shown to pay: {tried} may do no better than random play."
        if all(lead(figures[each.agent], baseline) < 0 for each in skilled):
            headline = f"Random play does better than {tried}."
    evidence = []
    for each in profile.entrants[:_MOST_EVIDENCE]:
        figure = figures[each.agent]
        words = ranged(figure, is_share=is_share) + " against random players" * (profile.played_for == RANK)
        if lead(figure, baseline) < 0:
            words += ", worse than random"
        elif len(figures) > 1 and all(lead(figure, other) > 0 for other in figures.values() if other is not figure):
            words += ", the best of these"
        evidence.append(Evidence(each.agent, each.games, words))
    yield Finding(profile.label, "skill", GOOD if pays else NOTE, headline, evidence)


def _feat(profile: Profile, best: Entrant, figure: Estimate, baseline: Estimate) -> str:
    if best.score is not None:
        return f"{best.agent} scores about {number(best.score.mean)}, where random play scores {number(baseline.mean)}"
    if profile.played_for == WIN:
        return f"{best.agent} wins about {points(best.win.mean - baseline.mean)} more often than random play"
    won, fair = roughly(figure), percent(baseline.mean)
    return f"{best.agent} takes {won} of the wins from random players, where luck gives {fair}"


def _length(profile: Profile, claims: Claims) -> Iterator[Finding]:
    figures = [(each, claims.length(each)) for each in profile.lineups]
    if not any(figure.mean for _, figure in figures):
        return
    lineup, figure = figures[min(1, len(figures) - 1)]
    evidence = [
        Evidence(each.agent, each.finished, f"{ranged(found, is_share=False)}{_usual_range(each)}")
        if each.decisions.sd
        else Evidence(each.agent, each.finished, f"{number(found.mean)} in every game")
        for each, found in figures
    ]
    size = f"{'about ' * bool(lineup.decisions.sd)}{number(figure.mean)} decision{'s' * (figure.mean != 1)}"
    caution = _change(figures, _NOTABLE_RATIO * figures[0][1].mean, number)
    yield Finding(profile.label, "length", NOTE, f"A game takes {size} {among(lineup)}.", evidence, caution)


def _usual_range(lineup: Lineup) -> str:
    """The values that leave out no more than a twentieth of the games on each side."""
    spread, so_far, inside = lineup.decisions, 0, []
    for bar in spread.histogram:
        if so_far + bar.games > lineup.finished / 20 and so_far < lineup.finished * 19 / 20:
            inside.append(bar.value)
        so_far += bar.games
    return f"; nine in ten took {inside[0]:,.0f} to {inside[-1] + max(spread.bin_width - 1, 0):,.0f}"


def _scores(profile: Profile, claims: Claims) -> Iterator[Finding]:
    """Where seats compete, the level of the scores is news only if skill moves it."""
    figures = [(each, claims.score(each)) for each in profile.lineups]
    scale = max(abs(figures[0][1].mean), profile.lineups[0].score.sd)
    if caution := _change(figures, _NOTABLE_RATIO * scale, number):
        lineup, figure = max(figures, key=lambda pair: gap(pair[1], figures[0][1]))
        headline = f"A seat scores about {number(figure.mean)} {among(lineup)}."
        yield Finding(profile.label, "score", NOTE, headline, lineup_evidence(figures, is_share=False), caution)


def _suspense(profile: Profile, claims: Claims) -> Iterator[Finding]:
    if (shape := profile.shape) is None or shape.decided_at is None:
        return
    games = shape.games - shape.skilled.unfinished
    at = clipped(claims.mean(shape.decided_at, games))
    words = (
        f"{ranged(at, is_share=True)} of the decisions pass before the winner wins over nine in ten random rollouts, "
        "and goes on doing so"
    )
    headline = f"{sentence(decided(at))} {played_by(shape.skilled.agent, profile.players)}."
    yield Finding(profile.label, "suspense", NOTE, headline, [Evidence(shape.skilled.agent, games, words)])


def _best_play(profile: Profile) -> Iterator[Finding]:
    best = next((each for each in profile.exact if each.agent == OPTIMAL), None)
    if best is None or not best.aim or best.endless > 1e-9:
        return
    others = [each for each in profile.exact if each is not best]
    tone = NOTE
    if profile.played_for == RANK and best.aim == SCORE:
        return
    if profile.played_for == RANK:
        ahead = max(range(len(best.wins)), key=best.wins.__getitem__)
        side = f"seat {profile.sides[ahead][0]}" + "'s team" * (len(profile.sides[ahead]) > 1)
        headline = f"With perfect play by both sides, {side} has a win share of {percent(best.wins[ahead])}."
        tone = PROBLEM if max(best.wins) - min(best.wins) >= 2 * _NOTABLE_WINS else NOTE
        if max(best.wins) - min(best.wins) < 1e-9:
            headline, tone = "With perfect play by both sides, neither has an edge.", GOOD
        figures = [(each, f"{side} has {each.wins[ahead]:.4%}") for each in (best, *others)]
    else:
        is_won = profile.played_for == WIN or (profile.can_be_lost and best.aim == WIN)
        value = {each.agent: each.wins[0] if is_won else each.score for each in profile.exact}
        equals = [each.agent for each in others if abs(value[each.agent] - value[OPTIMAL]) < 1e-9]
        feat = f"wins {percent(value[OPTIMAL])} of games" if is_won else f"scores {number(value[OPTIMAL])} on average"
        headline = f"Perfect play {feat}" + (f", and so does {equals[0]}." if equals else ".")
        figures = [(each, f"{value[each.agent]:{'.4%' if is_won else ',.6g'}}") for each in (best, *others)]
    evidence = [Evidence(each.agent, None, f"{words}, exactly") for each, words in figures[:_MOST_EVIDENCE]]
    yield Finding(profile.label, "exact", tone, headline, evidence, gravity=max(best.wins) - min(best.wins))
