"""Uses an installed kibitz's workbench as its pages do: fetches them, waits for figures, and plays a game."""

import asyncio
import json
import re
import subprocess
from pathlib import Path
from urllib.parse import quote, urljoin

from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

SECONDS = 240


def play_at_the_workbench(program: str | Path, game: str, environment: dict[str, str], folder: Path) -> None:
    command = [program, "open", game, "--no-browser", "--quick", "--port", "0"]
    with subprocess.Popen(command, env=environment, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
        try:
            asyncio.run(asyncio.wait_for(_use(server.stdout.readline().strip()), SECONDS))
        finally:
            server.terminate()


async def _fetch(address: str) -> None:
    """With all that it names, as a browser would. A missing file raises."""
    text = (await AsyncHTTPClient().fetch(address)).body.decode()
    for name in re.findall(r'(?:="|from ")((?:/static|\.)/[\w.]+)"', text):
        await _fetch(urljoin(address, name))


async def _until(socket, is_wanted):
    while not is_wanted(message := json.loads(await socket.read_message())):
        faults = message.get("faults", {})
        if fault := message.get("fault") or faults.get("rules") or faults.get("runs"):
            raise SystemExit(f"the workbench says: {fault}")
    return message


async def _use(address: str) -> None:
    for page in ("", "../../", f"../../qr.svg?link={quote(address)}"):
        await _fetch(urljoin(address, page))
    designer = await websocket_connect(f"ws{address[4:]}socket")
    players = (await _until(designer, lambda state: state.get("game", {}).get("players")))["game"]["players"]
    await _until(designer, lambda state: state.get("figures", {}).get("is_done"))
    designer.write_message(
        json.dumps({"type": "table", "kind": "practice", "seats": [""] + ["random"] * (players - 1)})
    )
    number = (await _until(designer, lambda message: message["type"] == "table"))["number"]
    await _fetch(table := f"{address}tables/{number}/")
    seat = await websocket_connect(f"ws{table[4:]}socket")
    while "ending" not in (frame := await _until(seat, lambda message: {"prompt", "ending"} & message.keys())):
        seat.write_message(json.dumps({"type": "move", "turn": frame["turn"], "pick": 0}))
    for socket in (designer, seat):
        socket.close()
