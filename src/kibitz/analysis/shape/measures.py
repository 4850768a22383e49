"""The games that `shape` plays, and the measures that they give."""

from collections.abc import Sequence
from dataclasses import dataclass

from kibitz.analysis.runs.contests import against_field, run_seed
from kibitz.analysis.runs.study import Study
from kibitz.analysis.shape import sentences, shares
from kibitz.analysis.shape.game_sums import LeadsRecord, OptionsRecord
from kibitz.analysis.shape.ladder import LadderRuns, seat_score
from kibitz.analysis.shape.leads import Scale
from kibitz.analysis.shape.results import LEGACY, RANK, SCORE, WIN, Play
from kibitz.analysis.simulate.simulate import seat_results, team_results, tied_share
from kibitz.analysis.stats.estimates import Estimate, clipped, plain, share, spread, stretched
from kibitz.engine.core.batches import Run
from kibitz.engine.core.series import Series

_FEW_GAMES, _DOUBT_OF_FEW = 100, 50


@dataclass(frozen=True, slots=True)
class Measured:
    words: str  # what the figure means, or why there is none
    figure: Estimate | None = None
    corrected: Estimate | None = None


class ShapeRuns:
    def __init__(self, study: Study, agents: Sequence[int], played_for: str, rollouts: int, scale: str) -> None:
        """`agents` are the random player, the skilled one, and then the rungs of the ladder, if there is one."""
        random, skilled, *rungs = agents
        self._study, self._tail, self._sides = study, study.plan.tail, study.seating.sides
        self.played_for = played_for
        self.scale = Scale(study.seating, played_for == WIN, scale == LEGACY and played_for == RANK)
        seats = study.seating.players
        self.random = study.new_run([random] * seats, study.plan.seed)
        # With no opponents, Order sets these two runs against each other, so they must not share their luck.
        self.skilled = study.new_run([skilled] * seats, run_seed(study, played_for != RANK))
        first_side_first = sorted(self._sides, key=min) if played_for == RANK else []
        self._stints = against_field(study, skilled, random, first_side_first)
        self.ladder = LadderRuns(study, rungs, played_for) if rungs else None
        self._random_options, self._skilled_options = OptionsRecord(), OptionsRecord()
        self.leads = LeadsRecord(self.scale, rollouts)
        games = study.plan.games
        self._contests = [([self.random, self.skilled, *(stint.run for stint in self._stints[:1])], games)]
        if self._stints:
            self._contests.append(([stint.run for stint in self._stints[1:]], -(-games // len(self._sides))))
        if self.ladder:
            self._contests += [(runs, -(-games // len(runs))) for runs in self.ladder.contests]
        self.runs = [run for runs, _ in self._contests for run in runs]

    def play(self) -> None:
        self._study.watch(self._contests, self._fold)

    def _fold(self, run: Run) -> None:
        if run is self.random:
            self._random_options.add(run.totals.watched)
        elif run is self.skilled:
            self._skilled_options.add(run.totals.watched)
            if self.played_for != SCORE:
                self.leads.add(run.totals.watched)

    def summary(self, run: Run) -> Play:
        study, totals = self._study, run.totals
        wins = shares.side_shares(totals, self._sides, self._tail) if self.played_for == RANK else []
        options = self._random_options if run is self.random else self._skilled_options
        return Play(
            agent=study.setup.agents[run.lineup[0]].name,
            games=run.played,
            unfinished=totals.unfinished,
            seats=seat_results(study, run, totals),
            teams=team_results(study, totals),
            tied=tied_share(study, run, totals),
            fairness=shares.least_fairness(wins),
            decisions=spread(totals.decisions, self._tail, floor=0),
            options_by_decision=options.by_decision(self._tail),
        )

    def findings(self) -> dict[str, Measured]:
        found = {"convergence": self._convergence(), "spread": self._spread()}
        if self.played_for == RANK:
            return {**found, **self._comebacks(), "fairness": self._fairness(), "order": self._order()}
        lacking = {name: Measured(reason) for name, reason in sentences.NO_OPPONENTS.items()}
        return {**found, **lacking, "order": self._order_together()}

    def _fairness(self) -> Measured:
        totals, sides = self.random.totals, self._sides
        if (first := shares.side_share(totals, self._stints[0].seats, sides, self._tail)) is None:
            return Measured(sentences.NO_WINNER)
        # An edge that few games can show is so large that it is likelier to be a fluke.
        tail = self._tail / (_DOUBT_OF_FEW if totals.finished < _FEW_GAMES else 1)
        words = sentences.fairness(first, shares.side_shares(totals, sides, tail), sides)
        return Measured(words, shares.fairness(first, len(sides)))

    def _convergence(self) -> Measured:
        if (figure := self._mean(self._random_options.convergence)) is None:
            return Measured(sentences.NO_DECISIONS)
        return Measured(sentences.convergence(stretched(figure, -2, 1)), clipped(figure))

    def _spread(self) -> Measured:
        if self.played_for == SCORE:
            return Measured(sentences.NO_SCALE)
        if (published := self._mean(self.leads.spread)) is None:
            return Measured(self._why_no_leads())
        corrected = self._mean(self.leads.corrected_spread)
        words = sentences.spread(published, corrected, self.played_for == WIN)
        return Measured(words, clipped(published), corrected and clipped(corrected))

    def _comebacks(self) -> dict[str, Measured]:
        drama, security = self._mean(self.leads.drama), self._mean(self.leads.security)
        if drama is None or security is None or (decided := self.decided_at()) is None:
            return dict.fromkeys(("drama", "security"), Measured(self._why_no_leads()))
        corrected = self._corrected_drama()
        return {
            "drama": Measured(sentences.drama(drama, corrected), clipped(drama), corrected),
            "security": Measured(sentences.security(decided), clipped(security)),
        }

    def decided_at(self) -> Estimate | None:
        figure = self._mean(self.leads.decided_at)
        return figure and clipped(figure)

    def _corrected_drama(self) -> Estimate | None:
        """Few rollouts miss real comebacks as well as making up false ones, so the interval spans both figures."""
        least, most = self._mean(self.leads.corrected_drama), self._mean(self.leads.present_drama)
        if least is None or most is None:
            return None
        return clipped(Estimate(least.mean, min(least.low, most.low), max(least.high, most.high)))

    def _why_no_leads(self) -> str:
        if not self._skilled_options.convergence.count:
            return sentences.NO_DECISIONS
        return sentences.NO_WINNER if self.leads.spread.count else sentences.NO_ROLLOUTS

    def _order(self) -> Measured:
        sides = self._sides
        first, rotated = (shares.rotated_share(each, sides, self._tail) for each in (self._stints[:1], self._stints))
        if first is None:
            return Measured(sentences.NO_WINNER)
        published = clipped(shares.order(first, len(sides)))
        if rotated is None:
            return Measured(sentences.order_in_first_place(first), published)
        return Measured(sentences.order(rotated, sides), published, shares.order(rotated, len(sides)))

    def _order_together(self) -> Measured:
        both = self.skilled.totals, self.random.totals
        if self.played_for == SCORE:
            return Measured(sentences.order_of_scores(*(seat_score(totals, self._tail) for totals in both)))
        skilled, random = (share(totals.wins([]), totals.finished, self._tail) for totals in both)
        if (gain := shares.order_together(skilled, random)) is None:
            return Measured(sentences.NO_LOSSES)
        return Measured(sentences.order_together(gain, skilled, random), clipped(gain), gain)

    def _mean(self, series: Series) -> Estimate | None:
        return plain(spread(series, self._tail)) if series.count else None
