"""A run on a scheduler with two workers equals the run on one machine."""

import functools
import importlib
import json
import subprocess
import sys
from contextlib import ExitStack
from textwrap import dedent

import pytest

import kibitz
from kibitz import KibitzError, KibitzWarning

pytest.importorskip("distributed", reason="needs the cluster extra")
from tests.engine.cluster.scheduler import figures

RACE = """
    class Race(Game):
        players = 2

        def __init__(self, goal=12):
            self.goal, self.places = goal, [0, 0]

        def play(self):
            while max(self.places) < self.goal:
                for seat in range(2):
                    self.places[seat] += roll(choose(seat, [4, 6], ask="die"))
                tally("rounds")
            return self.places

    @strategy
    def steady(game, seat, options, *, below=5):
        return 6 if game.places[seat] < below else 4
    """


def same(analysis, game, cluster, **flags):
    there = analysis(game, seed=7, cluster=cluster, **flags)
    assert figures(there) == figures(analysis(game, seed=7, **flags))
    return there


def test_both_workers_play_and_each_compiles_once(cluster, write):
    game = write(RACE + "# alone")
    plays, compiles = cluster.plays(), [worker.compiles() for worker in cluster.workers]

    def until_both_have_played(played, planned):
        if all(count > plays[name] for name, count in cluster.plays().items()):
            raise KeyboardInterrupt

    with pytest.raises(kibitz.Interrupted) as stop:
        kibitz.simulate(game, games=1e12, seed=7, cluster=cluster.address, progress=until_both_have_played)

    result = stop.value.result
    assert figures(result) == figures(kibitz.simulate(game, games=result.games, seed=7)) | {"interrupted": True}
    same(kibitz.simulate, game, cluster.address, games=100_000)
    assert [worker.compiles() for worker in cluster.workers] == [count + 1 for count in compiles]


def test_a_worker_under_a_nanny_plays(cluster, write):
    """That is how `dask worker` starts one, and it makes the worker a daemon."""
    name = cluster.start_worker(has_nanny=True).folder.name
    cluster.wait()

    def until_it_has_played(played, planned):
        if cluster.plays()[name]:
            raise KeyboardInterrupt

    game, flags = write(RACE), {"seed": 7, "engine": "python"}
    with pytest.raises(kibitz.Interrupted) as stop:
        kibitz.simulate(game, games=1e12, cluster=cluster.client, progress=until_it_has_played, **flags)

    assert stop.value.result.seats == kibitz.simulate(game, games=stop.value.result.games, **flags).seats


def test_the_rows_of_a_sweep_share_one_compile(cluster, write):
    before = [worker.compiles() for worker in cluster.workers]
    same(kibitz.sweep, write(RACE + "# swept"), cluster.address, vary="goal=10..14", games=3000)
    assert max(worker.compiles() - count for worker, count in zip(cluster.workers, before, strict=True)) == 1


@pytest.mark.filterwarnings("ignore:this finding changes with skill")
@pytest.mark.parametrize(
    ("analysis", "flags"),
    [
        ("simulate", {"by": "rounds", "impact": True, "agents": ["steady:below=7", "random"], "set": {"goal": 9}}),
        ("simulate", {"precision": 0.08}),
        ("compare", {"round_robin": True, "agents": ["steady", "random", "steady:below=9"]}),
        ("balance", {"vary": "goal=3..5", "target": "rounds=2"}),
    ],
)
def test_an_analysis_on_the_python_engine(analysis, flags, cluster, write):
    same(getattr(kibitz, analysis), write(RACE), cluster.client, games=900, engine="python", **flags)


def test_shape(cluster, write):
    same(kibitz.shape, write(RACE), cluster.client, games=24)


def test_diff(cluster, write):
    old, new = write(RACE, "old.py"), write(RACE.replace("[4, 6]", "[4, 8]"), "new.py")
    same(functools.partial(kibitz.diff, old), new, cluster.client, games=300, engine="python")


@pytest.mark.parametrize("game", ["river_barons", "pairs_recycle"])
def test_a_bundled_game(game, cluster):
    same(kibitz.simulate, game, cluster.client, games=10, engine="python")


def test_from_a_position(cluster, write):
    position = kibitz.start(write(RACE), seed=3, engine="python")
    position.apply(6)
    same(kibitz.simulate, position, cluster.client, games=200, engine="python")


def test_helper_modules_and_data_files_travel(cluster, write, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("\nSIDES = 9", "game/parts/dice.py")
    write("\nBONUS = 3", "game/late.py")
    (tmp_path / "game/cards.csv").write_text("name,points\nant,1\nbee,20\n")
    for name in ("game/board1.json", "far.json"):
        (tmp_path / name).write_text("[100, 200]")
    game = write(
        f"""
        import json, pathlib, kibitz
        from parts.dice import SIDES

        with open({str(tmp_path / "places")!r}, "a") as log:
            print(__file__, file=log)
        BOARD = json.loads((pathlib.Path(__file__).parent / f"board{{1}}.json").read_text())

        class Loot(Game):
            def __init__(self, extras=""):
                self.deck = Pile(kibitz.read_cards("cards.csv"))
                with open(extras) as file:
                    self.extras = json.load(file)

            def play(self):
                import late
                return [pick(list(self.deck)).points + roll(SIDES) + pick(BOARD) + pick(self.extras) + late.BONUS]
        """,
        "game/loot.py",
    )
    flags = {"games": 500, "seed": 7, "engine": "python", "set": {"extras": str(tmp_path / "far.json")}}
    here = kibitz.simulate(game, **flags)

    from kibitz.engine.cluster.pack import SetupPacker

    def parcel_then_spoil(packer, parcel=SetupPacker.parcel):
        packed = parcel(packer)
        for name in ("game/cards.csv", "game/board1.json", "far.json", "game/parts/dice.py"):
            (tmp_path / name).unlink()
        return packed

    monkeypatch.setattr(SetupPacker, "parcel", parcel_then_spoil)
    assert figures(kibitz.simulate(game, cluster=cluster.client, **flags)) == figures(here)
    places = set((tmp_path / "places").read_text().splitlines()) - {str(game)}
    assert places
    assert all(any(place.startswith(str(worker.folder)) for worker in cluster.workers) for place in places)


def test_only_what_the_rules_themselves_read_is_sent(write, tmp_path, monkeypatch):
    from kibitz.engine.cluster.pack import SetupPacker

    board, login = tmp_path / "board.txt", tmp_path / "login.txt"
    for file in (board, login):
        file.write_text("1")
    write(f"\nopen({str(login)!r}).close()", "site-packages/logs_in.py")
    monkeypatch.syspath_prepend(tmp_path / "site-packages")
    game = write(f"\n    import logs_in, pathlib\n    pathlib.Path({str(board)!r}).read_text()" + RACE)

    with ExitStack() as undo:
        undo.callback(sys.modules.pop, "logs_in", None)
        assert set(SetupPacker(game, None, [], undo).parcel().files) == {str(game), str(board)}


def test_a_scripts_function_may_import_a_module_in_play(cluster, write, tmp_path, monkeypatch):
    write("\nBONUS = 30", "late_rules/tables/bonus.py")
    monkeypatch.syspath_prepend(tmp_path)

    class Late(kibitz.Game):
        def play(self):
            from late_rules.tables import bonus

            return [kibitz.roll(6) + bonus.BONUS]

    same(kibitz.simulate, Late, cluster.client, games=300, engine="python")


def test_rules_that_fall_back_warn_once(cluster, write):
    game = write("""
        class Wordy(Game):
            def play(self):
                return [eval(f"{roll(6)} * 2")]
        """)
    with pytest.warns(KibitzWarning, match="Python engine") as warnings:
        there = kibitz.simulate(game, games=500, seed=7, cluster=cluster.client)
    assert len(warnings) == 1
    assert figures(there) == figures(kibitz.simulate(game, games=500, seed=7, engine="python"))


def test_an_imported_class_keeps_what_was_changed_and_its_own_cards(cluster, write, tmp_path, monkeypatch):
    (tmp_path / "chips.csv").write_text("name,points\nred,1\nblue,5\n")
    path = write(
        """
        import kibitz
        CHIPS, SIDES = kibitz.read_cards("chips.csv"), 6

        class Card:
            pass

        JOKER = Card()

        class Draw(Game):
            def __init__(self):
                self.cards = [JOKER, Card()]

            def play(self):
                return [roll(SIDES) + 100 * (pick(self.cards) is JOKER) + pick(CHIPS).points]
        """,
        "imported_draw.py",
    )
    monkeypatch.syspath_prepend(tmp_path)
    module = importlib.import_module("imported_draw")
    module.SIDES, game = 20, module.Draw()
    game.cards.append(module.JOKER)
    try:
        same(kibitz.simulate, game, cluster.client, games=300, engine="python")
        path.write_text(path.read_text().replace("100 *", "1000 *"))
        with pytest.raises(KibitzError, match=r"imported_draw.py:\d+: play has changed since it was imported"):
            kibitz.simulate(game, cluster=cluster.client, engine="python")
    finally:
        del sys.modules["imported_draw"]


def test_a_script_with_its_own_classes_and_no_main_guard(tmp_path):
    script = """
        import dataclasses, enum, functools, json, warnings
        import psutil, kibitz
        from kibitz import Game, Pile, choose, roll, strategy

        class Suit(enum.Enum):
            SUN, MOON = (1, "day"), (3, "night")

            def __init__(self, worth, time):
                self.worth = worth

        @dataclasses.dataclass(frozen=True, slots=True)
        class Card:
            rank: int
            suit: Suit

        @functools.cache
        def points(card):
            return card.rank * card.suit.worth

        class Grab(Game):
            def __init__(self):
                self.deck = Pile(Card(rank, suit) for rank in range(5) for suit in Suit)
                self.hand = Pile()

            def play(self):
                self.deck.shuffle()
                return [points(choose(0, list({self.deck.draw(self.hand), self.deck.draw(self.hand)}))) + roll(2)]

        @strategy
        def greedy(game, seat, options):
            return max(options, key=points)

        def last(game, seat, options):
            return options[-1]

        hosts = []

        def look(played, planned):
            for process in [psutil.Process(), *psutil.Process().children(recursive=True)]:
                hosts.extend(each.laddr.ip for each in process.net_connections() if each.status == "LISTEN")

        warnings.simplefilter("error", kibitz.KibitzWarning)
        flags = {"agents": ["greedy", last], "games": 5000, "seed": 7}
        there, here = kibitz.compare(Grab, cluster="local", progress=look, **flags), kibitz.compare(Grab, **flags)
        during, hosts = sorted(set(hosts)), []
        look(0, 0)
        print(json.dumps([there.agents == here.agents, there.engine, during, hosts]))
        """
    (tmp_path / "study.py").write_text(dedent(script))
    done = subprocess.run([sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert done.stderr == ""
    assert json.loads(done.stdout) == [True, "native", ["127.0.0.1"], []]


def test_the_command_prints_only_json(cli, write):
    write("""
        print("setting up")

        class Chatty(Game):
            def play(self):
                return [roll(6)]
        """)
    flags = ["simulate", "rules.py", "--seed", "7", "--games", "500", "--engine", "python", "--json"]
    there, here = cli(*flags, "--cluster", "local"), cli(*flags)
    assert json.loads(there.stdout)["seats"] == json.loads(here.stdout)["seats"]
    assert set(there.stderr.splitlines()) == {"setting up"}


@pytest.mark.filterwarnings("ignore:.*(still getting stronger|plays worse than)")
def test_a_training_gives_the_same_player_and_it_can_sit_there(cluster, write, tmp_path, monkeypatch):
    from kibitz.engine.cluster.training import ClusterHelp

    game, answer, answers = write(RACE), ClusterHelp._answer, []

    def patient_answer(help_, name, future, task):
        future.exception()
        answers.append(answer(help_, name, future, task))
        return answers[-1]

    def wait_for_the_workers(help_, name, sample, prepare=ClusterHelp._prepare):
        (helper := prepare(help_, name, sample)).preparing.exception()
        return helper

    monkeypatch.setattr(ClusterHelp, "_answer", patient_answer)
    monkeypatch.setattr(ClusterHelp, "_prepare", wait_for_the_workers)
    flags = {"effort": 0.005, "from_": "steady"}

    kibitz.learn(game, out=tmp_path / "there", cluster=cluster.address, **flags)
    kibitz.learn(game, out=tmp_path / "here", **flags)

    assert answers and all(answers)
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    same(kibitz.simulate, game, cluster.address, agents=[f"expert:file={tmp_path / 'here'}", "steady"], games=20_000)
