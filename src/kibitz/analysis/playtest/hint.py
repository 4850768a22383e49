"""What would a good player do in my place?"""

from dataclasses import dataclass, replace

from kibitz.analysis.playtest.advice import planner_for, scripted_seats
from kibitz.analysis.playtest.sitting import Sitting, has_learned, live_game
from kibitz.analysis.runs.study import Study
from kibitz.engine.trace.live_game import LiveGame, Pick, Turn, plans_of
from kibitz.rules.errors import KibitzError

SEARCH = "mcts:iterations=3000"


@dataclass(frozen=True, slots=True)
class Hint:
    pick: Pick
    agent: str  # whose it is


def hint(study: Study, sitting: Sitting, seat: int, expert: str) -> Hint:
    """For the choice at which the sitting's picks end. The expert gives it if it is trained, and otherwise a search."""
    game = live_game(study, sitting)
    turns: list[Turn] = []
    game.at_question = lambda: turns.extend(game.turns().values())
    game.play_through()
    [turn] = turns
    if has_learned(study, expert):
        agents = [expert if number == seat else agent for number, agent in enumerate(sitting.agents)]
        game, agent = live_game(study, replace(sitting, agents=agents)), expert
        game.at_question = lambda: _stop_after(game, turn.step)
        game.play_through()
    else:
        agent = SEARCH
        _search(study, sitting, seat, game, turn.step)
    made = [each for each in game.made if each.step >= turn.step]
    if turn.limits is None:
        return Hint(made[0].index, agent)
    taken = [each.item or 0 for each in made if each.index == 0]
    # The last items are taken without a question, if they are needed.
    items = len(turn.view.options)
    return Hint([*taken, *range(items - max(turn.limits[0] - len(taken), 0), items)], agent)


def _stop_after(game: LiveGame, step: int) -> None:
    if game.step > step and not game.is_amid_subset:
        game.table.stop()


def _search(study: Study, sitting: Sitting, seat: int, game: LiveGame, step: int) -> None:
    """Plays the game on through one whole choice, which for a `choose_some` takes a search for each item."""
    planner, scripted = planner_for(study, sitting, seat, SEARCH), scripted_seats(study, sitting)
    game.at_question = lambda: _stop_after(game, step)
    while len(game.made) < step or (game.verdict is None and game.is_amid_subset):
        planner.plans[:] = plans_of(game.made, scripted, with_forced=False)
        if (index := planner.advice()) is None:
            raise KibitzError("The search saw no end to this game.")
        game.picks[len(game.made) + 1] = index
        game.play_through()
