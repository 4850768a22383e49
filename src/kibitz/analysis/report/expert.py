"""What `report --expert` adds to a profile: play by learned players, their cards, their routes and their games."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

import numpy as np

from kibitz.analysis.cards.cards import judge_cards
from kibitz.analysis.cards.results import COMBO, STRONG, WEAK, Cards
from kibitz.analysis.cards.survey import Survey
from kibitz.analysis.report.results import Entrant, ExpertReview, Lineup, Profile
from kibitz.analysis.report.tournament import lineup_of
from kibitz.analysis.routes.routes import find_routes
from kibitz.analysis.runs.learners import Learners
from kibitz.analysis.runs.study import Study, TaskProgress
from kibitz.analysis.shape.results import RANK, SCORE
from kibitz.analysis.shape.shares import wins_and_decided
from kibitz.analysis.shape.unfolding import USUAL_SECONDS, NothingToWatch, unfold
from kibitz.analysis.stats.estimates import share
from kibitz.engine.learned.subjects import Subjects
from kibitz.engine.training.census import NothingToJudge
from kibitz.engine.training.playtest import Games, Playtest
from kibitz.engine.training.practice import AT_RANDOM, FIRST_GUEST, LEARNER
from kibitz.players.agent import Agent
from kibitz.players.catalogue import all_strategies
from kibitz.players.factory import AgentBuilder
from kibitz.players.lessons import CASUAL, EXPERT, STOPS
from kibitz.rules.card_edits.catalogue import catalogue_of
from kibitz.rules.errors import KibitzError

# As shares of the decisions that one player learned from.
_FOR_A_LINEUP, _FOR_A_MATCH, _FOR_UNFOLDING = 0.05, 0.005, 0.04
_LEAST_GAMES, _MOST_GAMES = 20, 10_000


class Reviewer:
    """`profile` grows part by part, so that Ctrl-C loses only the part in hand."""

    def __init__(self, study: Study, profile: Profile, effort: float, progress: TaskProgress) -> None:
        self._study, self.profile, self._effort, self._progress = study, profile, effort, progress
        self._review = ExpertReview()

    def run(self) -> None:
        study = self._study
        try:
            learners = Learners.of(study, None, self._effort, self._progress)
        except NothingToJudge as error:
            self.profile.notes.append(f"No card or route is judged, as {error}.")
            learners = Learners(Subjects(), self._effort, study.plan.seed, self._progress)
        facts = catalogue_of(study.game)
        if any(each.is_card and facts[each.name].is_ranked for each in learners.subjects.listed):
            self.profile.notes.append(
                "No card is judged, as ranks are meant to differ. To judge them, use: kibitz cards"
            )
            learners.subjects = Subjects()
        survey = Survey(learners, facts, study.plan.tail, None)
        if any(each.is_card for each in learners.subjects.listed):
            self._add(cards=(cards := judge_cards(study, survey)))
            self.profile.notes.extend(cards.notes)
            if cards.interrupted:
                raise KeyboardInterrupt
        else:
            learners.train_all(study)
            self.profile.notes.extend(learners.doubts())
        with learners.playtest(study, f"play by {EXPERT}", self._guests()) as playtest:
            self._seat_experts(learners, playtest)
        if learners.subjects.listed:
            self._add(routes=find_routes(study, learners))
        self._ask_casual_players(replace(learners, players=[]), survey)

    def _add(self, **parts: object) -> None:
        self._review = replace(self._review, **parts)  # type: ignore[arg-type]
        self.profile = replace(self.profile, expert=self._review)

    def _games(self, learners: Learners, playtest: Playtest, share: float) -> int:
        return min(max(learners.affordable(playtest, share), _LEAST_GAMES), _MOST_GAMES)

    def _lineup(self, name: str, playtest: Playtest, games: int) -> Lineup | None:
        seats, profile = [LEARNER] * playtest.seats, self.profile
        totals = playtest.totals(*(Games(at, np.arange(games), lineup=seats) for at in range(len(playtest.players))))
        return lineup_of(self._study, name, totals, profile.sides, profile.played_for) if totals.finished else None

    def _guests(self) -> Sequence[Agent]:
        """The best of the simple players, if it is not at the learners' table anyway, and is quick."""
        names = [
            each.agent for each in self.profile.lineups[1:2] if each.agent not in all_strategies(self._study.rules)
        ]
        with suppress(KibitzError):
            built = map(AgentBuilder(self._study.rules, self._study.game).build, names)
            return [each for each in built if not (each.search or each.lesson or each.aim)]
        return ()

    def _seat_experts(self, learners: Learners, playtest: Playtest) -> None:
        profile, names = self.profile, [each.name for each in playtest.practice.setup.agents]
        if (experts := self._lineup(EXPERT, playtest, self._games(learners, playtest, _FOR_A_LINEUP))) is None:
            profile.notes.append("The learned players' games did not end, so they are left out.")
            return
        (random, *others), games = profile.lineups, self._games(learners, playtest, _FOR_A_MATCH)
        entrant, champion = self._entrant(experts, playtest, games, AT_RANDOM), LEARNER
        for rival in [each for each in others[:1] if each.agent in names[FIRST_GUEST:]]:
            match = self._entrant(experts, playtest, 3 * games, names.index(rival.agent, FIRST_GUEST))
            champion = names.index(rival.agent, FIRST_GUEST) if self._is_beaten(match, rival) else LEARNER
            self._add(rival=rival.agent, against_rival=match)
        name = EXPERT if champion == LEARNER else names[champion]
        lineups = [random, experts, *others] if champion == LEARNER else [random, others[0], experts, *others[1:]]
        self.profile = replace(self.profile, lineups=lineups, entrants=[entrant, *profile.entrants])
        games, seats = self._games(learners, playtest, _FOR_UNFOLDING), [champion] * playtest.seats
        self._add(champion=name)
        with suppress(NothingToWatch):
            self._add(unfolding=unfold(playtest, seats, name, games, USUAL_SECONDS, self._study.plan.tail))

    def _is_beaten(self, ours: Entrant, rival: Lineup) -> bool:
        profile = self.profile
        if profile.played_for == RANK:
            return ours.win.high < 1 / len(profile.sides)
        if ours.score is None:
            return ours.win.high < rival.sides[0].win.low
        return ours.score.low > rival.score.high if profile.lowest_wins else ours.score.high < rival.score.low

    def _entrant(self, experts: Lineup, playtest: Playtest, games: int, others: int) -> Entrant:
        """From every place in turn. Where there are no opponents, it is their own games."""
        sides = [tuple(each) for each in self.profile.sides]
        if self.profile.played_for != RANK:
            all_seats, score = experts.sides[0], experts.score if self.profile.played_for == SCORE else None
            return Entrant(EXPERT, experts.decided, all_seats.wins, all_seats.win, score)
        wins, decided, each = Fraction(), 0, -(-games // len(sides))
        for place, side in enumerate(sides):
            seats, numbers = [LEARNER if seat in side else others for seat in range(playtest.seats)], np.arange(each)
            wanted = (Games(at, place * each + numbers, lineup=seats) for at in range(len(playtest.players)))
            own, whole = wins_and_decided(playtest.totals(*wanted), side, sides)
            wins, decided = wins + own, decided + whole
        return Entrant(EXPERT, decided, float(wins), share(wins, max(decided, 1), self._study.plan.tail), None)

    def _ask_casual_players(self, casual: Learners, experts: Survey) -> None:
        study, review = self._study, self._review
        casual.train_another(study, stop=STOPS[CASUAL])
        with casual.playtest(study, f"play by {CASUAL}") as playtest:
            games = max((each.games for each in self.profile.lineups if each.agent == EXPERT), default=_LEAST_GAMES)
            lineup = self._lineup(CASUAL, playtest, games // 2)
            self._add(casual=lineup)
            if lineup is not None and review.unfolding is not None:
                games, tail = review.unfolding.games // 2, study.plan.tail
                self._add(casual_unfolding=unfold(playtest, None, CASUAL, games, USUAL_SECONDS, tail))
            if review.cards is not None and (accused := _accused(review.cards, experts)):
                survey = Survey(casual, experts.facts, experts.tail, (experts.games or 0) * 2 // 3 + 1)
                survey.covers_learning = False
                survey.measure(playtest, accused)
                combos = [pair for pair in experts.tried_pairs if _is_combo(review.cards, [*map(experts.name, pair)])]
                survey.measure_pairs(playtest, combos)
                self._add(casual_cards=survey.cards(experts.standings()), casual_pairs=survey.pairs)
        if review.routes is not None and review.routes.dominant is not None:
            self._add(casual_routes=find_routes(study, casual))


def _is_combo(cards: Cards, names: Sequence[str]) -> bool:
    return any(each.verdict == COMBO and each.cards == sorted(names) for each in cards.pairs)


def _accused(cards: Cards, survey: Survey) -> list[int]:
    names = {each.card for each in cards.cards if each.verdict in (STRONG, WEAK)}
    names.update(name for each in cards.pairs if each.verdict == COMBO for name in each.cards)
    return [number for number in survey.subjects if survey.name(number) in names]
