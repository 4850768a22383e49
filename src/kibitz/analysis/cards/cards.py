"""The function `cards`."""

import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from statistics import fmean
from typing import Any

from kibitz.analysis.cards.prices import PriceSearch, advice
from kibitz.analysis.cards.results import Cards
from kibitz.analysis.cards.survey import Survey, with_partners
from kibitz.analysis.plan import ClusterSource, Number, make_plan, read_count, read_effort
from kibitz.analysis.runs.learners import LEARNERS, Learners
from kibitz.analysis.runs.study import Interrupted, Study, TaskProgress, open_study
from kibitz.analysis.variants.grid import Vary, read_vary, variants
from kibitz.rules.card_edits.catalogue import catalogue_of
from kibitz.rules.errors import KibitzError, UsageError
from kibitz.rules.loading.game_lookup import GameSource
from kibitz.rules.loading.open_rules import Rules
from kibitz.rules.parameters import Settings, is_card_field, read_settings
from kibitz.rules.phrases import brief, counted, listed

MOST_GAMES = 20_000  # for one card
_SELDOM_WON = 0.03


def cards(
    game: GameSource,
    *,
    ask: str | None = None,
    effort: Number = None,
    vary: Vary = None,
    set: Settings = None,
    games: Number = None,
    seed: Number = None,
    jobs: Number = None,
    cluster: ClusterSource = None,
    sigma: Number = None,
    progress: TaskProgress | None = None,
) -> Cards:
    """What is each card worth to good players, and is that too much or too little for its kind and cost?

    `ask` names the question whose options are judged. With `vary`, such as "Hag.cost=3..9", it suggests a value.
    Raises `KibitzError` for faulty rules or input. Ctrl-C raises `Interrupted`, which holds what is whole.
    """
    began, settings = time.perf_counter(), read_settings(set)
    plan = make_plan(seed=0 if seed is None else seed, jobs=jobs, cluster=cluster, sigma=sigma)
    if not isinstance(ask, (str, type(None))):
        raise UsageError(f"ask must be a question's name, not {brief(ask)}")
    times_usual, each_card = read_effort(effort), None if games is None else read_count("games", games, 1, MOST_GAMES)
    suggested: dict[str, Any] = {}

    def open_at(changes: dict[str, Any]) -> AbstractContextManager[Study]:
        return open_study(game, settings | suggested | changes, (), plan, None)

    with open_at({}) as study:
        varied = _read_values(study.rules, vary, settings)
    with open_at({}) as study:
        survey = Survey(Learners.of(study, ask, times_usual, progress), catalogue_of(study.game), plan.tail, each_card)
        searches = [PriceSearch(survey, open_at, setting, values) for setting, values in varied.items()]
        result = judge_cards(study, survey)
    try:
        for search in [] if result.interrupted else searches:
            price = search.run(is_first=not suggested)
            suggested[price.setting] = price.value
            result.advice.append(advice(price))
    except KeyboardInterrupt:
        result = replace(result, interrupted=True)
    result = replace(
        result,
        seconds=time.perf_counter() - began,
        games=result.games + sum(each.games for each in searches),
        prices=[price for each in searches for price in each.prices],
        suggested=suggested,
    )
    if result.interrupted:
        raise Interrupted(result)
    return result


def _read_values(rules: Rules, vary: Vary, settings: dict[str, Any]) -> dict[str, list[Any]]:
    """Every one is tried out now, so that a slip costs no training."""
    found = {}
    for setting, values in read_vary(vary).items():
        if not is_card_field(setting):
            raise UsageError(
                f"cards varies a card's field, as in Hag.cost=3..9, and {setting} is none\nFor a parameter, use sweep."
            )
        grid = variants(rules, {setting: values}, settings)
        for variant in (grid[0], grid[-1]):
            rules.build(variant.settings, warns=False)
        found[setting] = [variant.set[setting] for variant in grid]
    return found


def judge_cards(study: Study, survey: Survey) -> Cards:
    """After Ctrl-C it has the learners that were whole, unless there is none."""
    learners, began, is_interrupted = survey.learners, time.perf_counter(), False
    try:
        while len(survey.trials) < LEARNERS:
            learners.train_another(study)
            with learners.playtest(study, f"judging cards with player {len(learners.players)}") as playtest:
                survey.measure(playtest)
        with learners.playtest(study, "judging pairs of cards") as playtest:
            survey.measure_pairs(playtest)
    except KeyboardInterrupt:
        if not survey.trials:
            raise
        is_interrupted = True
    if not (judged := survey.cards()):
        raise KibitzError(
            "no card was on offer often enough to be judged\nTry more --games, or name a question with --ask."
        )
    return Cards(
        game=study.rules.name,
        seed=learners.seed,
        effort=learners.effort,
        engine=survey.engine,
        interrupted=is_interrupted,
        level=study.plan.level,
        seconds=time.perf_counter() - began,
        played_for="score" if survey.for_score else "win",
        asks=list(dict.fromkeys(ask for each in survey.subjects.values() for ask in each.asks)),
        other_asks=list(learners.subjects.other_asks),
        learners=len(survey.trials),
        decisions=sum(each.schooling.decisions for each in learners.players[: len(survey.trials)]),
        games=learners.games,
        cards=with_partners(judged, survey.pairs),
        pairs=survey.pairs,
        never_offered=survey.never_offered(),
        notes=[*learners.doubts(), *_notes(survey)],
    )


def _notes(survey: Survey) -> Iterator[str]:
    if len(survey.trials) == 1:
        yield "With one learner, the intervals take learners to differ as much as they usually do."
    won = fmean(float(each.free.mean()) for each in survey.trials)
    if not survey.for_score and not _SELDOM_WON < won < 1 - _SELDOM_WON:
        yield f"These players win {won:.0%} of their games, so rare games decide each verdict. Even that out first."
    if rare := survey.too_rare():
        yield f"Too seldom on offer to be judged: {listed(rare)}."
    if unfinished := sum(each.unfinished for each in survey.trials):
        yield f"{counted(unfinished, 'free game')} did not end. Such a game counts as lost."
