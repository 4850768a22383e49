"""What each figure means for this game, in a designer's words. No sentence claims what the intervals leave open."""

from collections.abc import Sequence

from kibitz.analysis.runs.contests import Seats
from kibitz.analysis.shape.results import Pace, Rung
from kibitz.analysis.stats.estimates import Estimate
from kibitz.rules.phrases import listed

NO_OPPONENTS = {
    "fairness": "Nobody plays against anybody, so no seat can be favoured.",
    "drama": "There is no opponent to come back against.",
    "security": "There is no opponent to hold a lead over.",
}
NO_DECISIONS = "Nobody made a decision in any game."
NO_WINNER = "Too few games had a winner."
NO_ROLLOUTS = "Every rollout broke or never ended, so nothing is known of who led."
NO_SCALE = "The game is played for a score, which has no scale from a sure loss to a sure win."
NO_LOSSES = "Random play never lost, so skill has nothing to add."
TWO_SIDES = "It takes three sides for a loser to pick the winner."
NO_REPLAYS = "It takes many replays, which a search player or the solver cannot give."

_VERY_END = 0.97
_DRAMA_OF_NOISE = 0.02  # the correction can leave this much in a game of few decisions


def fairness(first: Estimate, wins: Sequence[Estimate], sides: Sequence[Seats]) -> str:
    """`wins` are all the sides' shares, with intervals that hold all at once."""
    fair = 1 / len(sides)
    first_side = next(side for side in sides if 0 in side)
    opening = (
        f"Among random players {side_words(first_side)} takes {first.mean:.1%} of the wins, where {fair:.1%} is fair"
    )
    uneven = [(win, side) for win, side in zip(wins, sides, strict=True) if not win.low <= fair <= win.high]
    if not uneven:
        return f"{opening}, and no {'seat' if max(map(len, sides)) == 1 else 'side'} is shown to have an edge."
    win, side = max(uneven, key=lambda pair: abs(pair[0].mean - fair))
    verdict = "an advantage" if win.mean > fair else "a handicap"
    if side == first_side or len(sides) == 2:
        return f"{opening}: that is {'an advantage' if first.mean > fair else 'a handicap'}."
    return f"{opening}, and {side_words(side)} has {verdict}, with {win.mean:.1%}."


def convergence(slope: Estimate) -> str:
    if slope.low <= 0 <= slope.high:
        return "The number of options shows no trend as the game goes on."
    verb, change = ("narrow", "fewer") if slope.mean < 0 else ("widen", "more")
    if abs(slope.mean) > 2 / 3:
        return f"The options {verb} as the game goes on: about {abs(slope.mean):,.1f} {change} at each decision."
    return f"The options {verb} as the game goes on: one {change} about every {1 / abs(slope.mean):,.0f} decisions."


def spread(published: Estimate, corrected: Estimate | None, is_cooperative: bool) -> str:
    if corrected is None:
        return "With one rollout for each option, what a choice is worth cannot be told from noise."
    if corrected.low <= 0:
        if published.mean == 0:
            return "No choice made any difference to the chooser's prospects."
        return "No option is shown to be better than another: any real gap is lost in the noise of the rollouts."
    unit = "in the chance of winning" if is_cooperative else "of the way from last place to first"
    size = f"{corrected.mean:.1%}" if corrected.mean >= 0.001 else "under 0.1%"
    return f"Choices matter: on average the option that looks best beats the one that looks worst by {size} {unit}."


def drama(published: Estimate, corrected: Estimate | None) -> str:
    if published.mean == 0:
        return "The eventual winner never looked to be behind, so there were no comebacks."
    if corrected is None:
        return "With one rollout for each option, a comeback cannot be told from noise."
    if corrected.low <= _DRAMA_OF_NOISE:
        return "The eventual winner does seem to trail at times, but it takes more rollouts to tell that from noise."
    depth = "far" if corrected.low >= 0.5 else "well" if corrected.low >= 0.3 else "at least a little"
    return f"There is room for a comeback: on the way, the eventual winner is on average {depth} short of a clear lead."


def security(decided_at: Estimate) -> str:
    return f"This counts the noise of few rollouts as a lead too. Without it, {decided(decided_at)}."


def decided(at: Estimate) -> str:
    if at.mean >= _VERY_END:
        return "nothing looks decided until the very end"
    return f"the winner looks all but sure after about {at.mean:.0%} of the game"


def far_behind(sides: int) -> float:
    """A chance from which to win is a comeback: half an even share."""
    return 0.5 / max(sides, 2)


def unfolding(at: Estimate | None, comebacks: Estimate | None, kings: Estimate | None, sides: int) -> dict[str, str]:
    found, who = {}, "the winner" if sides > 1 else "the outcome"
    if at is not None:
        found["decided_at"] = (
            "Nothing is decided until the very end."
            if at.mean >= _VERY_END
            else f"{who.capitalize()} is all but sure from the start."
            if at.mean <= 1 - _VERY_END
            else f"{who.capitalize()} is all but sure after about {at.mean:.0%} of the game."
        )
    if comebacks is not None:
        found["comebacks"] = f"{comebacks.mean:.0%} of the wins come back from a chance under {far_behind(sides):.0%}."
    if kings is not None:
        found["kingmaking"] = (
            f"In about {kings.mean:.0%} of games or more, a seat that cannot win picks the winner."
            if kings.mean
            else f"No seat was found to pick the winner for others, which leaves room for {kings.high:.1%} of games."
        )
    return found


def pace(found: Pace) -> str:
    turns = f" in {found.turns.mean:,.0f} turns" if found.turns else ""
    words = (
        f"A game has about {found.choices.mean:,.0f} choices{turns}, and takes {_duration(found.minutes.mean)} "
        f"at {found.seconds_per_choice:g} s for each."
    )
    if found.longest_wait is None or not found.longest_wait.mean:
        return words
    return f"{words} Its longest wait is about {_duration(found.longest_wait.mean * found.seconds_per_choice / 60)}."


def _duration(minutes: float) -> str:
    return f"{minutes:,.0f} minutes" if minutes >= 2 else f"{60 * minutes:.0f} seconds"


def order(rotated: Estimate, sides: Sequence[Seats]) -> str:
    fair, who = 1 / len(sides), "player" if max(map(len, sides)) == 1 else "side"
    return (
        f"{_skill(rotated.low > fair, rotated.high < fair)}: from each place in turn, a skilled {who} takes "
        f"{rotated.mean:.1%} of the wins against random ones, where luck alone gives {fair:.1%}."
    )


def order_in_first_place(win: Estimate) -> str:
    return f"From the first seat, skilled play takes {win.mean:.1%} of the wins against random players."


def order_together(gain: Estimate, skilled: Estimate, random: Estimate) -> str:
    return (
        f"{_skill(gain.low > 0, gain.high < 0)}: skilled play wins {skilled.mean:.1%} of the games, "
        f"and random play {random.mean:.1%}."
    )


def order_of_scores(skilled: Estimate, random: Estimate) -> str:
    return (
        f"The game is played for a score, so there are no wins to share: skilled play scores {skilled.mean:,.4g} "
        f"on average, and random play {random.mean:,.4g}."
    )


def ladder(rungs: Sequence[Rung], lowest_wins: bool) -> str:
    def beats(index: int, other: int) -> bool:
        ours, theirs = rungs[index], rungs[other]
        if ours.rating is not None:
            win = ours.step if other else ours.win
            return win is not None and win.low > 0.5
        one, two = ours.score or ours.win, theirs.score or theirs.win
        if one is None or two is None:
            return False
        return one.high < two.low if ours.score and lowest_wins else one.low > two.high

    lowest, top = rungs[0].agent, len(rungs) - 1
    steps = [index for index in range(1, len(rungs)) if beats(index, index - 1)]
    if len(steps) == top:
        return "Skill pays all the way up: each rung does better than the one below."
    if steps and steps[-1] == top:
        return f"Skill still pays at the top: {rungs[top].agent} does better than the rung below."
    if steps:
        return f"Skill pays up to {rungs[steps[-1]].agent}: no higher rung is shown to beat the one below it."
    if better := [rungs[index].agent for index in range(1, len(rungs)) if beats(index, 0)]:
        return f"No single step is shown to pay, but {better[-1]} does better than {lowest}."
    return f"No rung is shown to do better than {lowest}: for these players, it may all be luck."


def _skill(pays: bool, backfires: bool) -> str:
    return "Skill pays" if pays else "Looking ahead backfires" if backfires else "Skill is not shown to pay"


def side_words(seats: Sequence[int]) -> str:
    return f"seat {seats[0]}" if len(seats) == 1 else f"the team of seats {listed(map(str, seats))}"
