"""Plays one game at one setting, by every kind of player."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from kibitz.analysis.games import summary_of
from kibitz.analysis.report.exact import exact_values
from kibitz.analysis.report.game_budget import FEWEST_GAMES, SEARCHED, WATCHED, watching_price
from kibitz.analysis.report.results import Entrant, Profile
from kibitz.analysis.report.tournament import Sizes, Tournament
from kibitz.analysis.runs.study import Study
from kibitz.analysis.shape.game_sums import OptionsRecord
from kibitz.analysis.shape.results import PRESENT, RANK, SCORE, OptionsAt, Shape
from kibitz.analysis.shape.shape import play_survey, shape_of
from kibitz.analysis.variants.grid import Variant
from kibitz.engine.endless_games import NeverEnds
from kibitz.players.catalogue import RANDOM, AgentSource, all_strategies, required_parameters, strategies_of
from kibitz.players.search.arena import MOST_SEATS
from kibitz.rules.game import Game
from kibitz.rules.loading.open_rules import Rules

# Each with its rollouts. The second is for games in which the first would take too long.
SEARCHERS = {"mc": 10, "mc:rollouts=3": 3}
_MOST_SKILLED_LINEUPS = 3


@dataclass(frozen=True, slots=True)
class ProfileRequest:
    label: str
    variant: Variant
    agents: Sequence[AgentSource] | None  # None is all of the game's strategies
    sizes: Sizes
    announce: Callable[[str], None]
    too_many_options: float = math.inf  # in a game, for an attempt at exact values


def full_profile(study: Study, request: ProfileRequest) -> Profile:
    notes: list[str] = []
    entrants = _usual_entrants(study.rules, notes) if request.agents is None else request.agents
    searchers = _searchers(study, request.sizes, notes)
    seated = [RANDOM, *entrants, *searchers]
    request.announce("compiling")
    random, *others = study.start(seated)
    tried = [agent for agent in dict.fromkeys(others[: len(entrants)]) if agent != random]
    games = Tournament(study, random, request.sizes, request.announce)
    has_choices = games.options > games.decisions
    if not has_choices:
        tried = []
    searcher, searched = _affordable(games, others[len(entrants) :], notes) if has_choices else (None, 0)
    tried = [agent for agent in tried if agent != searcher]

    standings = {agent: entrant for agent in tried if (entrant := games.entrant(agent))}
    ranked = sorted(tried, key=lambda agent: -_merit(games, standings[agent]) if agent in standings else 0.0)
    ranked = _champion_first(games, ranked, [agent for agent in ranked if agent in standings])
    skilled: list[int] = []
    for agent in ranked:
        if len(skilled) < (1 if request.agents is None else _MOST_SKILLED_LINEUPS) and games.everywhere(agent):
            skilled.append(agent)
    if games.played_for != RANK and (baseline := games.entrant(random)):
        standings[random] = baseline
    elif searcher is not None and (rival := games.entrant(searcher, searched)):
        standings[searcher] = rival

    # Watching is slow, and the program is the same, so only these last games are watched.
    shape, courses = None, {}
    if games.decisions and study.seating.players <= MOST_SEATS:
        study.start(seated, is_watched=True)
        if searcher is not None and (shape := _shape(games, random, searcher, searched)):
            skilled.append(searcher)
            courses = {play.agent: play.options_by_decision for play in (shape.random, shape.skilled)}
            if games.played_for != RANK and (last := games.entrant(searcher)):
                standings[searcher] = last
        courses = courses or {games.name(agent): _course(games, agent) for agent in [random, *skilled[:1]]}
    profile = _profile(games, request, [random, *skilled], notes)
    request.announce("solving")
    exact, why_not = exact_values(games, [random, *ranked], request.too_many_options)
    return replace(
        profile,
        entrants=sorted(standings.values(), key=lambda entrant: -_merit(games, entrant)),
        options_by_decision=courses,
        shape=shape,
        exact=exact,
        why_not_exact=why_not,
    )


def _champion_first(games: Tournament, ranked: list[int], rivals: list[int]) -> list[int]:
    """Two strategies may both beat random players every time, and one still beat the other."""
    if games.played_for != RANK or not rivals:
        return ranked
    champion = rivals[0]
    for challenger in rivals[1:_MOST_SKILLED_LINEUPS]:
        champion = challenger if games.beats(challenger, champion) else champion
    return sorted(ranked, key=lambda agent: agent != champion)


def brief_profile(study: Study, request: ProfileRequest) -> Profile:
    """Only the line-ups: random, and each of the request's agents."""
    request.announce("compiling")
    agents = study.start([RANDOM, *(request.agents or ())])
    games = Tournament(study, agents[0], request.sizes, request.announce)
    return _profile(games, request, agents, [])


def _profile(games: Tournament, request: ProfileRequest, agents: Sequence[int], notes: list[str]) -> Profile:
    study = games.study
    lineups = [lineup for agent in agents if (lineup := games.lineup(agent))]
    return Profile(
        label=request.label,
        game=study.rules.name,
        summary=_summary(study.rules),
        set=request.variant.set,
        settings=request.variant.settings,
        engine=study.engine.name,
        players=study.seating.players,
        sides=[list(side) for side in games.sides],
        played_for=games.played_for,
        lowest_wins=study.seating.lowest_wins,
        lineups=lineups,
        entrants=[],
        stalls=games.stalls,
        options_by_decision={},
        shape=None,
        exact=[],
        why_not_exact="",
        notes=notes,
        strategies=_described(study),
    )


def _described(study: Study) -> dict[str, str]:
    known = all_strategies(study.rules)
    texts = {each.name: getattr(known.get(each.name.partition(":")[0]), "__doc__", None) for each in study.setup.agents}
    return {name: summary_of(text) for name, text in texts.items() if name.partition(":")[0] in known and text}


def _summary(rules: Rules) -> str:
    own = vars(rules.game_class).get("__doc__") if rules.game_class is not Game else None
    in_file = rules.namespace.get("__doc__") if rules.namespace.get("__name__") != "__main__" else None
    words = in_file or own
    return summary_of(words) if isinstance(words, str) else ""


def _usual_entrants(rules: Rules, notes: list[str]) -> list[AgentSource]:
    entrants: list[AgentSource] = []
    for name, strategy in strategies_of(rules).items():
        if needed := required_parameters(strategy):
            notes.append(f"{name} did not play, as it needs a value for {needed[0]}: add -a {name}:{needed[0]}=VALUE.")
        else:
            entrants.append(name)
    return entrants


def _searchers(study: Study, sizes: Sizes, notes: list[str]) -> list[str]:
    if sizes.search_games == 0:
        return []
    if "mc" in all_strategies(study.rules):
        notes.append("kibitz's look-ahead player did not play, as a strategy of the game's takes its name, mc.")
    elif study.seating.players > MOST_SEATS:
        notes.append(f"mc did not play, as it takes games of up to {MOST_SEATS} seats.")
    else:
        return list(SEARCHERS)
    return []


def _affordable(games: Tournament, searchers: Sequence[int], notes: list[str]) -> tuple[int | None, int]:
    """The strongest search player that can have enough games, and how many."""
    sizes = games.sizes
    if searchers and games.is_untold_team:
        notes.append(
            "All seats had the same score in every game, so they are taken to play together. mc did not play, as it "
            "would see only ties. For it to play, put all seats in one team, with self.teams."
        )
        return None, 0
    if not searchers or sizes.search_games:
        return (searchers[0], sizes.search_games or 0) if searchers else (None, 0)
    # For each game in every seat there are three in which it has one side.
    runs = 1 + 3 / len(games.sides) if games.played_for == RANK else 1

    def paid(price: float) -> int:
        price = runs * price + 4 * watching_price(games.decisions)
        # Games that stand side by side should have the same player, even if that leaves them few games.
        least = min(SEARCHED.games(price, math.sqrt(sizes.effort)), FEWEST_GAMES)
        return max(SEARCHED.games(price, sizes.effort), least)

    for agent in searchers:
        if paid(games.foreseen_price(agent)) < FEWEST_GAMES:
            continue
        games.announce(f"trying {games.name(agent)}")
        try:
            number = paid(games.price(agent))
        except NeverEnds as error:
            games.note_stall(agent, error)
            return None, 0
        if number >= FEWEST_GAMES:
            if agent != searchers[0]:
                notes.append(
                    f"Looking ahead is slow in this game, so mc has {SEARCHERS[games.name(agent)]} rollouts for each "
                    "option, not 10. It plays worse, and noise inflates Spread and Drama more."
                )
            return agent, min(number, sizes.games or number)
    notes.append(
        "Looking ahead is too slow in this game, so mc did not play, and nothing is known of who leads when. "
        f"To wait for it, add --search-games {FEWEST_GAMES}."
    )
    return None, 0


def _shape(games: Tournament, random: int, searcher: int, number: int) -> Shape | None:
    study, rollouts = games.study, SEARCHERS[games.name(searcher)]
    games.announce(f"play by {games.name(searcher)}")
    plan, study.plan = study.plan, replace(study.plan, games=number)
    try:
        survey = play_survey(study, [random, searcher], rollouts, PRESENT)
    except NeverEnds as error:
        games.note_stall(searcher, error)
        return None
    finally:
        study.plan = plan
    if study.interrupted:
        raise KeyboardInterrupt
    games.adopt(searcher, survey.skilled)
    return shape_of(study, survey, rollouts, PRESENT)


def _course(games: Tournament, agent: int) -> list[OptionsAt]:
    record, sizes = OptionsRecord(), games.sizes
    paid = WATCHED.games(games.price(agent) + watching_price(games.decisions), sizes.effort)
    number = min(max(paid, FEWEST_GAMES // 2), games.games_for(agent))
    games.study.watch([([games.new_run(agent)], number)], lambda run: record.add(run.totals.watched))
    if games.study.interrupted:
        raise KeyboardInterrupt
    return record.by_decision(games.study.plan.tail)


def _merit(games: Tournament, entrant: Entrant) -> float:
    if games.played_for != SCORE or entrant.score is None:
        return entrant.win.mean
    return -entrant.score.mean if games.study.seating.lowest_wins else entrant.score.mean
