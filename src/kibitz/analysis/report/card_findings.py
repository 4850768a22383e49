"""Findings on cards that are too strong, too weak, or strong only together."""

import shlex
from collections.abc import Iterator, Sequence

from kibitz.analysis.cards.results import COMBO, FINE, MUCH, STRONG, UNCLEAR, WEAK, Card, Cards, Pair
from kibitz.analysis.cards.verdicts import SELDOM
from kibitz.analysis.report.casual_players import among_casual
from kibitz.analysis.report.results import GOOD, NOTE, PROBLEM, Evidence, ExpertReview, Finding
from kibitz.analysis.report.wording import number, ranged
from kibitz.players.lessons import EXPERT
from kibitz.rules.phrases import listed

_WINS_PER_LOG_ODDS = 0.25  # in an even game
_MOST_EVIDENCE = 3


class CardFindings:
    def __init__(self, about: str, cards: Cards, review: ExpertReview, game: str) -> None:
        """`game` is as a command has it, with its settings."""
        self._about, self._cards, self._review, self._game = about, cards, review, game
        self._casual = {each.card: each for each in review.casual_cards}
        self._is_share = cards.played_for == "win"

    def __iter__(self) -> Iterator[Finding]:
        strong, weak, unclear = (
            [each for each in self._cards.cards if each.verdict == verdict] for verdict in (STRONG, WEAK, UNCLEAR)
        )
        combos = [each for each in self._cards.pairs if each.verdict == COMBO]
        yield from (self._strong(each) for each in strong if not any(each.card in pair.cards for pair in combos))
        yield from map(self._combo, combos)
        if weak:
            yield self._weak(weak[::-1])
        if not strong and not weak:
            words = f"in doubt: {listed(each.card for each in unclear)}" if unclear else "none is in doubt"
            headline = "No card is shown to be too strong or too weak."
            yield Finding(self._about, "cards", NOTE if unclear else GOOD, headline, [Evidence(EXPERT, None, words)])

    def _say(self, result: float) -> str:
        return f"{result:.0%}" if self._is_share else number(result)

    def _evidence(self, card: Card) -> Evidence:
        words = (
            f"{card.card} is taken in {card.taken:.0%} of the games that offer it. With it {self._say(card.usual)}, "
            f"without it {ranged(card.without, is_share=self._is_share)}"
        )
        if card.forced and card.taken < SELDOM:
            words += f", and {self._say(card.forced.mean)} if it must be taken"
        return Evidence(EXPERT, card.games, words)

    def _command(self, card: Card) -> str:
        if vary := card.values_to_try():
            return f"kibitz cards {self._game} --vary {shlex.quote(vary)}"
        return f"kibitz cards {self._game} --set {shlex.quote(f'{card.card}.copies=0')}"

    def _strong(self, card: Card) -> Finding:
        cost = "" if card.cost is None else f" for its cost of {card.cost:g}"
        headline = (
            f"{card.card} is too strong{cost}: a seat that must do without it {'wins' if self._is_share else 'scores'} "
            f"about {self._say(card.without.mean)}, and not {self._say(card.usual)}."
        )
        casual = ""
        if theirs := self._casual.get(card.card):
            details = f"They take it in {theirs.taken:.0%} of the games that offer it."
            casual = among_casual(
                holds=theirs.verdict == STRONG, is_ruled_out=theirs.excess.high < MUCH, details=details
            )
        next_steps = casual, self._command(card), _WINS_PER_LOG_ODDS * card.excess.mean
        return Finding(self._about, "cards", PROBLEM, headline, [self._evidence(card)], "", *next_steps)

    def _combo(self, pair: Pair) -> Finding:
        own = [each for each in self._cards.cards if each.card in pair.cards]
        strong = [each.card for each in own if each.verdict == STRONG]
        headline = f"{listed(pair.cards)} are a combo: each is worth much more with the other."
        headline += f" That makes {listed(strong)} too strong." * bool(strong)
        shared = f"they share {ranged(pair.together, is_share=False)} of their worth, in log-odds"
        evidence = [Evidence(EXPERT, pair.games, shared), *map(self._evidence, own)]
        verdict = next((each.verdict for each in self._review.casual_pairs if each.cards == pair.cards), None)
        casual = "" if verdict is None else among_casual(holds=verdict == COMBO, is_ruled_out=verdict == FINE)
        next_steps = casual, self._command(own[0]), _WINS_PER_LOG_ODDS * max(own[0].excess.mean, MUCH)
        tone = PROBLEM if self._cards.is_grave(pair) else NOTE
        return Finding(self._about, "combos", tone, headline, evidence, "", *next_steps)

    def _weak(self, weak: Sequence[Card]) -> Finding:
        names, verb = [each.card for each in weak], "is" if len(weak) == 1 else "are"
        headline = f"{listed(names)} {verb} too weak: good players do about as well without."
        also = [name for name in names if name in self._casual and self._casual[name].verdict == WEAK]
        details = f"That is shown for {listed(also)}." * (0 < len(also) < len(names))
        casual = among_casual(holds=bool(also), details=details) if self._casual else ""
        # Dead cards spoil no game, but each makes it smaller.
        next_steps = casual, self._command(weak[0]), min(0.1 + 0.1 * len(weak) / len(self._cards.cards), 0.14)
        evidence = [*map(self._evidence, weak[:_MOST_EVIDENCE])]
        return Finding(self._about, "cards", PROBLEM, headline, evidence, "", *next_steps)
