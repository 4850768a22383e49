"""The function `routes`."""

import time
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from kibitz.analysis.plan import ClusterSource, Number, make_plan, read_count, read_effort
from kibitz.analysis.routes.habits import Habits, Signature
from kibitz.analysis.routes.results import Matchup, Route, Routes
from kibitz.analysis.routes.search import RouteSearch, Table
from kibitz.analysis.runs.learners import Learners
from kibitz.analysis.runs.study import Study, TaskProgress, open_study
from kibitz.analysis.stats.estimates import Estimate, clipped, negated
from kibitz.engine.learned.subjects import Subjects
from kibitz.rules.card_edits.catalogue import CardFacts, catalogue_of
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.parameters import Settings
from kibitz.rules.phrases import counted, listed

_SHARE_OF_TRAINING = 0.005  # for one figure
_LEAST_GAMES, _USUAL_MOST_GAMES, MOST_GAMES = 30, 1000, 5000
_SMALL_KIND = 3
_EARLY, _LATE, _NAMED = 0.35, 0.65, 2


def routes(
    game: GameSource,
    *,
    ask: str | None = None,
    effort: Number = None,
    set: Settings = None,
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    sigma: Number = None,
    progress: TaskProgress | None = None,
) -> Routes:
    """In which different ways do good players win, how do those fare against each other, and does one dominate?

    Raises `KibitzError` for faulty rules or input. After Ctrl-C, the players that were whole need not learn again.
    """
    began = time.perf_counter()
    plan = make_plan(seed=0 if seed is None else seed, jobs=jobs, cluster=cluster, sigma=sigma)
    times_usual, each_figure = read_effort(effort), None if games is None else read_count("games", games, 2, MOST_GAMES)
    with open_study(game, set, (), plan, None) as study:
        learners = Learners.of(study, ask, times_usual, progress)
        learners.train_all(study)
        return replace(find_routes(study, learners, each_figure), seconds=time.perf_counter() - began)


def find_routes(study: Study, learners: Learners, games: int | None = None) -> Routes:
    began, before = time.perf_counter(), learners.games
    staples = _staples(learners.subjects, catalogue_of(study.game))
    with learners.playtest(study, "finding routes") as playtest:
        usual = min(max(learners.affordable(playtest, _SHARE_OF_TRAINING), _LEAST_GAMES), _USUAL_MOST_GAMES)
        search = RouteSearch(playtest, games or usual, study.plan.tail, staples)
        table, terms = search.run(), playtest.terms

    def shown(result: Estimate) -> Estimate:
        return clipped(result) if not terms.for_score else negated(result) if terms.lowest_wins else result

    shares = search.free.habits.share_of_each(table.signatures) if len(table.signatures) > 1 else [1.0]
    found = [
        _route(learners.subjects, mark, played.habits, share, shown(win))
        for mark, played, share, win in zip(table.signatures, table.alone, shares, table.wins, strict=True)
    ]
    found = [replace(each, name=each.name or _doing_without(found)) for each in found]
    names = [each.name for each in found]
    order = sorted(range(len(found)), key=lambda at: (-found[at].share, -table.wins[at].mean))
    meetings = [(one, other) for one in order for other in order if (one, other) in table.matchups]
    return Routes(
        game=study.rules.name,
        seed=learners.seed,
        effort=learners.effort,
        engine=playtest.practice.engine.name,
        interrupted=False,
        level=study.plan.level,
        seconds=time.perf_counter() - began,
        played_for="score" if terms.for_score else "win",
        even_share=None if terms.is_one_side else 1 / len(terms.sides),
        learners=len(learners.players),
        games=learners.games - before,
        routes=[found[at] for at in order],
        matchups=[Matchup(names[one], names[other], shown(table.matchups[one, other])) for one, other in meetings],
        dominant=None if table.dominant is None else names[table.dominant],
        verdict=_verdict(table, names),
        notes=list(learners.doubts()),
    )


def _staples(subjects: Subjects, facts: Mapping[str, CardFacts]) -> set[int]:
    """Cards of a kind that has few, such as money or land, in a game that has a larger kind."""
    kinds = {at: facts[each.name].kind for at, each in enumerate(subjects.listed, 1) if each.is_card}
    sizes = Counter(kinds.values())
    return {at for at, kind in kinds.items() if sizes[kind] <= _SMALL_KIND < max(sizes.values())}


def _doing_without(routes: Sequence[Route]) -> str:
    others = [name for each in routes for name in each.takes]
    return f"without {listed(others[:_NAMED], 'or')}" if others else "a little of everything"


def _route(subjects: Subjects, mark: Signature, habits: Habits, share: float, win: Estimate) -> Route:
    """An option of several questions counts as one."""
    counts, times, whens = habits.counts.mean(0), dict[str, float](), dict[str, float]()
    for at in sorted(mark, key=lambda at: -counts[at]):
        name = subjects.listed[at - 1].name
        times[name] = times.get(name, 0.0) + float(counts[at])
        whens.setdefault(name, habits.time(at))
    words = [name + (" early" if when < _EARLY else " late" * (when > _LATE)) for name, when in whens.items()]
    return Route(" and ".join(words[:_NAMED]), [*times], [*times.values()], share, win)


def _verdict(table: Table, names: list[str]) -> str:
    if len(names) == 1:
        return "Good players take much the same things in every game, and barring those brings out no other route."
    if table.dominant is not None:
        others = [f'"{name}"' for at, name in enumerate(names) if at != table.dominant]
        return f'One route dominates: "{names[table.dominant]}" beats {listed(others)}.'
    places = range(len(names))
    if all(any(table.beats(other, at) for other in places if other != at) for at in places):
        return f"None of the {counted(len(names), 'route')} dominates: each is beaten by another."
    return f"None of the {counted(len(names), 'route')} is shown to beat all the others."
