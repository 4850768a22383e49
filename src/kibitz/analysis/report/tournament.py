"""The runs behind one profile, each with as many games as it can afford."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction

from kibitz.analysis.report.cost_model import work_per_game
from kibitz.analysis.report.game_budget import FEWEST_GAMES, PLAIN, SEARCHED, game_price, search_price
from kibitz.analysis.report.results import Entrant, Lineup, Side, Stall
from kibitz.analysis.runs.contests import Seats, against_field
from kibitz.analysis.runs.roles import roles_of
from kibitz.analysis.runs.study import Study
from kibitz.analysis.shape.ladder import seat_score
from kibitz.analysis.shape.results import RANK, SCORE
from kibitz.analysis.shape.shape import what_is_played_for
from kibitz.analysis.shape.shares import pooled_wins, wins_and_decided
from kibitz.analysis.stats.estimates import share, spread
from kibitz.engine.core.batches import Run
from kibitz.engine.core.totals import Totals
from kibitz.engine.endless_games import NeverEnds
from kibitz.players.search.arena import MCTS

_TRIAL_GAMES = 8
_TRIAL_SEARCHES = 2
_MOST_IN_A_PLAY_OFF = 2000
_HEAVY_WORK, _HEAVY_PRICE = 1e6, 0.01  # games beyond these get a shorter trial


@dataclass(frozen=True, slots=True)
class Sizes:
    games: int | None  # None leaves it to the allowance
    search_games: int | None
    effort: float  # the share of the usual allowance


class Tournament:
    """Agents are indexes into the study's setup. Random play comes first, and shows what the seats play for."""

    def __init__(self, study: Study, random: int, sizes: Sizes, announce: Callable[[str], None]) -> None:
        self.study, self.sizes, self.announce = study, sizes, announce
        self.stalls: list[Stall] = []
        self._random = random
        self._runs: dict[int, Run | None] = {}
        self._prices: dict[int, float] = {}
        announce("random play")
        run = self.new_run(random)
        study.try_out(run, 1)
        work = work_per_game(study.setup, study.setup.agents[random], study.plan.seed)
        if work < _HEAVY_WORK:
            study.try_out(run, min(_TRIAL_GAMES, sizes.games or _TRIAL_GAMES))
        self._prices[random] = game_price(work, study.engine.name, run.totals)
        self._trial = run.totals
        self.play([run], self.games_for(random))
        self._runs[random] = run
        self.random = run.totals
        self.played_for = what_is_played_for(study, [run])
        # Seats that always end level, at a score that varies, play for it together even if they are no team.
        least, most = self.random.scores[0].bounds()
        self.is_untold_team = (
            self.played_for == RANK and least < most and self.random.shared_by_all == self.random.finished
        )
        if self.is_untold_team:
            self.played_for = SCORE
        self.decisions = float(self.random.decisions.sums()[0]) / self.random.finished
        self.options = float(self.random.options.sums()[0]) / self.random.finished

    @property
    def sides(self) -> Sequence[Seats]:
        seating = self.study.seating
        return seating.sides if self.played_for == RANK else [tuple(range(seating.players))]

    def name(self, agent: int) -> str:
        return str(self.study.setup.agents[agent].name)

    def new_run(self, agent: int) -> Run:
        return self.study.new_run([agent] * self.study.seating.players, self.study.plan.seed)

    def play(self, runs: Sequence[Run], games: int) -> None:
        """The games are shared among the runs."""
        plan = self.study.plan
        self.study.plan = replace(plan, games=max(games, sum(run.played for run in runs)))
        try:
            self.study.play([runs], list)
        finally:
            self.study.plan = plan
        if self.study.interrupted:
            raise KeyboardInterrupt

    def foreseen_price(self, agent: int) -> float:
        """That of a search player's game, if it lasts as long as a random one."""
        search = self.study.setup.agents[agent].search
        assert search is not None
        rollouts = search.budget * (self.decisions if search.kind == MCTS else self.options)
        return search_price(rollouts, self._prices[self._random])

    def price(self, agent: int) -> float:
        """That of one game with this agent in every seat. Raises `NeverEnds`."""
        if agent not in self._prices:
            study, player = self.study, self.study.setup.agents[agent]
            if player.search:
                run = self.new_run(agent)
                study.try_out(run, _TRIAL_SEARCHES if self.foreseen_price(agent) > _HEAVY_PRICE else _TRIAL_GAMES)
                self._prices[agent] = search_price(run.totals.rollouts / run.played, self._prices[self._random])
            else:
                work = work_per_game(study.setup, player, study.plan.seed)
                self._prices[agent] = game_price(work, study.engine.name, self._trial, has_strategy=True)
        return self._prices[agent]

    def games_for(self, agent: int) -> int:
        sizes = self.sizes
        if not self.study.setup.agents[agent].search:
            return sizes.games or max(PLAIN.games(self.price(agent), sizes.effort), FEWEST_GAMES)
        paid = max(SEARCHED.games(self.price(agent), sizes.effort), FEWEST_GAMES // 2)
        return sizes.search_games or min(paid, sizes.games or paid)

    def everywhere(self, agent: int) -> Run | None:
        """The agent's games in every seat, or None if they never end."""
        if agent not in self._runs:
            self.announce(f"play by {self.name(agent)}")
            run = self._runs[agent] = self.new_run(agent)
            try:
                self.play([run], self.games_for(agent))
            except NeverEnds as error:
                self.note_stall(agent, error)
        return self._runs[agent]

    def adopt(self, agent: int, run: Run) -> None:
        """Take games that were played elsewhere as the agent's own."""
        self._runs[agent] = run

    def note_stall(self, agent: int, error: NeverEnds) -> None:
        self._runs[agent] = None
        if self.name(agent) not in (stall.agent for stall in self.stalls):
            self.stalls.append(Stall(self.name(agent), str(error)))

    def lineup(self, agent: int) -> Lineup | None:
        if (run := self.everywhere(agent)) is None:
            return None
        return lineup_of(self.study, self.name(agent), run.totals, self.sides, self.played_for)

    def entrant(self, agent: int, games: int | None = None) -> Entrant | None:
        tail = self.study.plan.tail
        if self.played_for != RANK:
            if (run := self.everywhere(agent)) is None:
                return None
            wins, decided = _wins(run.totals, self.sides[0], self.sides, self.played_for)
            score = seat_score(run.totals, tail) if self.played_for == SCORE else None
            return Entrant(self.name(agent), decided, float(wins), share(wins, decided, tail), score)
        self.announce(f"{self.name(agent)} against random players")
        stints = against_field(self.study, agent, self._random, self.sides)
        try:
            each = -(-(games or self.games_for(agent)) // len(stints))
            self.play([stint.run for stint in stints], each * len(stints))
        except NeverEnds as error:
            self.note_stall(agent, error)
            return None
        wins, decided = pooled_wins(stints, self.sides)
        return Entrant(self.name(agent), decided, float(wins), share(wins, decided, tail), None) if decided else None

    def beats(self, challenger: int, holder: int) -> bool:
        """Whether it is shown to take more than its share from each place in turn, with the holder in the others."""
        self.announce(f"{self.name(challenger)} against {self.name(holder)}")
        stints = against_field(self.study, challenger, holder, self.sides)
        each = -(-min(self.games_for(challenger), self.games_for(holder), _MOST_IN_A_PLAY_OFF) // len(stints))
        try:
            self.play([stint.run for stint in stints], each * len(stints))
        except NeverEnds:
            return False
        wins, decided = pooled_wins(stints, self.sides)
        return bool(decided) and share(wins, decided, self.study.plan.tail).low > 1 / len(self.sides)


def lineup_of(study: Study, agent: str, totals: Totals, sides: Sequence[Sequence[int]], played_for: str) -> Lineup:
    tail, seats = study.plan.tail, [tuple(side) for side in sides]
    counts = [_wins(totals, side, seats, played_for) for side in seats]
    decided = counts[0][1]
    shown = zip(seats, counts, strict=True) if decided else []
    # Totals count a game with scores and no winner as tied, and one that all won together as not tied.
    unwon = totals.finished - decided - (totals.cooperative - int(totals.wins([])))
    return Lineup(
        agent=agent,
        players=totals.players,
        games=totals.finished + totals.unfinished,
        unfinished=totals.unfinished,
        decided=decided,
        tied=totals.tied - unwon + int(totals.wins([])) if played_for == RANK else 0,
        sides=[Side(list(side), float(wins), share(wins, decided, tail)) for side, (wins, _) in shown],
        score=seat_score(totals, tail),
        decisions=spread(totals.decisions, tail, floor=0),
        options=spread(totals.options, tail, floor=0),
        tallies=study.tallies(totals, totals.tallies),
        roles=roles_of(totals, tail),
    )


def _wins(totals: Totals, side: Seats, sides: Sequence[Seats], played_for: str) -> tuple[Fraction, int]:
    return wins_and_decided(totals, side, sides) if played_for == RANK else (totals.wins(side), totals.finished)
