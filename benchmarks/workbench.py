"""How soon the workbench answers a change and a move in River Barons, when it is idle and when it is busy."""

import asyncio
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

from tornado.websocket import websocket_connect

from benchmarks.measuring import ROUNDS, print_table
from kibitz.rules.loading.game_lookup import rules_file

TABLES = 20
_SECONDS_TO_THINK = 2.0


class Page:
    """Speaks as a page's script does."""

    @classmethod
    async def open(cls, address: str) -> "Page":
        page = cls()
        page.state, page._inbox = {}, asyncio.Queue()
        page._socket = await websocket_connect(f"ws{address[4:]}socket", on_message_callback=page._inbox.put_nowait)
        return page

    def send(self, kind: str, /, **values: Any) -> None:
        self._socket.write_message(json.dumps({"type": kind, **values}))

    async def until(self, holds: Callable[[dict[str, Any]], Any]) -> dict[str, Any]:
        """`holds` is given the latest of each part of the page."""
        while True:
            self.state |= (message := json.loads(await self._inbox.get()))
            if holds(self.state if message["type"] == "state" else message):
                return message


def report() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder, bundled = Path(name), rules_file("river_barons")
        shutil.copy(bundled, folder)
        shutil.copytree(bundled.parent / "decks", folder / "decks")
        command = [sys.executable, "-m", "kibitz", "open", "river_barons.py", "--no-browser", "--quick", "--port", "0"]
        environment = os.environ | {"XDG_DATA_HOME": name, "KIBITZ_TUNE": ""}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(command, cwd=folder, env=environment, text=True, **pipes) as server:
            try:
                idle, busy = asyncio.run(_measure(server.stdout.readline().strip(), folder))
            finally:
                server.terminate()
    rows = [
        [
            name,
            *_cells(idle[name]),
            *_cells(busy[name]),
            f"{statistics.median(busy[name]) / statistics.median(idle[name]):.1f}",
        ]
        for name in idle
    ]
    headers = ["From", "Idle, median", "worst", "Busy, median", "worst", "Busy over idle"]
    print_table(
        f"River Barons. Busy is with {TABLES} tables in play, and an expert learning on every core", headers, rows
    )


def _cells(seconds: list[float]) -> list[str]:
    return [f"{1000 * each:,.0f} ms" for each in (statistics.median(seconds), max(seconds))]


async def _measure(address: str, folder: Path) -> tuple[dict[str, list[float]], dict[str, list[float]]]:
    designer, values = await Page.open(address), count(1)
    await _settle(designer)
    idle = await _changes(designer, folder, values)
    idle |= await _play(await _tables(designer, 1), 0.0, asyncio.Event())

    seats = await _tables(designer, TABLES)
    # A change stops its own game's work, so the job is that of the bundled copy.
    learner = await Page.open(address.replace(".py/", "/"))
    await _settle(learner)
    learner.send("player", name="expert")
    learner.send("run", kind="figures")
    await learner.until(lambda state: any(job["share"] for job in state["jobs"] if "learns" in job["title"]))
    playing = asyncio.create_task(_play(seats, _SECONDS_TO_THINK, enough := asyncio.Event()))
    changed = await _changes(designer, folder, values)
    enough.set()
    return idle, changed | await playing


async def _settle(designer: Page) -> None:
    """Lets the figures come, and cancels the findings."""
    await designer.until(lambda state: any(job["title"].startswith("Findings") for job in state.get("jobs", ())))
    designer.send("cancel", job=designer.state["jobs"][-1]["number"])
    await designer.until(lambda state: not state["jobs"])


async def _changes(designer: Page, folder: Path, values: Any) -> dict[str, list[float]]:
    rules, deck = folder / "river_barons.py", folder / "decks" / "river_barons.csv"
    changes: dict[str, Callable[[int], object]] = {
        "A card's cost, to the first figures": lambda n: designer.send("set", name="Fair.cost", value=str(5 + n)),
        "A parameter": lambda n: designer.send("set", name="max_rounds", value=str(100 + n)),
        "A save of the deck, with a new card": lambda n: deck.write_text(
            f"{deck.read_text()}New {n},trade,9,1,,,,,,2\n"
        ),
        "A save of the rules": lambda n: rules.write_text(f"{rules.read_text()}# {n}\n"),
    }
    seconds: dict[str, list[float]] = {name: [] for name in changes}
    for name, change in [*changes.items()] * ROUNDS:
        version, began = designer.state["versions"]["current"], time.perf_counter()
        change(next(values))
        await designer.until(lambda state, old=version: state["figures"].get("shown", {}).get("against") == old)
        seconds[name].append(time.perf_counter() - began)
        await _settle(designer)
    return seconds


async def _tables(designer: Page, tables: int) -> list[tuple[Page, dict[str, Any]]]:
    """A person against `raider` at each, with the first question."""
    seats = []
    for seed in range(tables):
        designer.send("table", kind="playtest", seats=["", "raider"], seed=str(seed + 1))
        number = (await designer.until(lambda message: message["type"] == "table"))["number"]
        await designer.until(lambda state, wanted=number: state["tables"] and state["tables"][0]["number"] == wanted)
        seat = await Page.open(designer.state["tables"][0]["seats"][0]["links"][0])
        seats.append((seat, await seat.until(lambda message: "prompt" in message)))
    return seats


async def _play(
    seats: list[tuple[Page, dict[str, Any]]], thought: float, enough: asyncio.Event
) -> dict[str, list[float]]:
    answered, asked, chance = [], [], random.Random(1)

    async def play(seat: Page, frame: dict[str, Any]) -> None:
        while not enough.is_set() and (prompt := frame.get("prompt")):
            await asyncio.sleep(chance.uniform(0, 2 * thought))
            pick = [*range(prompt["limits"][0])] if "limits" in prompt else chance.choice(prompt["options"])["index"]
            began = time.perf_counter()
            seat.send("move", turn=frame["turn"], pick=pick)
            frame = await seat.until(lambda message: message["type"] == "frame")
            answered.append(time.perf_counter() - began)
            if not {"prompt", "ending"} & frame.keys():
                frame = await seat.until(lambda message: {"prompt", "ending"} & message.keys())
            asked.append(time.perf_counter() - began)

    await asyncio.gather(*(play(*each) for each in seats))
    return {"A move, to its answer": answered, "A move, to the next question": asked}
