"""Starts `kibitz open`, and talks to it as its pages do."""

import asyncio
import json
import os
import subprocess
import sys
import threading
from functools import cache
from urllib.parse import urljoin, urlsplit

from tornado.httpclient import AsyncHTTPClient, HTTPRequest
from tornado.websocket import websocket_connect

SECONDS = 120


@cache
def _loop():
    """On a thread of its own, since Playwright keeps one running on the tests'."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, daemon=True).start()
    return loop


def _run(make):
    async def awaited():
        return await asyncio.wait_for(make(), SECONDS)

    return asyncio.run_coroutine_threadsafe(awaited(), _loop()).result()


def fetch(address, **options):
    return _run(lambda: AsyncHTTPClient().fetch(address, raise_error=False, **options))


class Server:
    def __init__(self, folder, *flags, port=0):
        command = [sys.executable, "-m", "kibitz", "open", "--no-browser", "--jobs", "1", "--port", str(port), *flags]
        environment = os.environ | {"XDG_DATA_HOME": str(folder / "data"), "KIBITZ_LOOP_SECONDS": "1"}
        self.folder, self._errors = folder, folder / "errors.log"
        with self._errors.open("w") as errors:
            self.process = subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.PIPE, stderr=errors)
        self.address = self.process.stdout.readline().decode().strip()
        self.port = urlsplit(self.address).port

    def game(self, name):
        return urljoin(self.address, f"/{self.address.split('/')[3]}/games/{name}/")

    def __enter__(self):
        return self

    def __exit__(self, *failure):
        with self.process:
            self.process.terminate()
        assert "Traceback" not in self._errors.read_text()


class Socket:
    def __init__(self, page, **headers):
        self.page, self.state, self._inbox = page, {}, asyncio.Queue()
        request = HTTPRequest(f"ws{page[4:]}socket", headers=headers)
        self._socket = _run(lambda: websocket_connect(request, on_message_callback=self._inbox.put_nowait))

    def send(self, kind, /, **values):
        self.send_text(json.dumps({"type": kind, **values}))

    def send_text(self, text):
        _run(lambda: self._socket.write_message(text))

    def close(self):
        _loop().call_soon_threadsafe(self._socket.close)

    def until(self, is_wanted):
        """The next such message. A connection that closes gives one last message, of the type "closed"."""
        while True:
            text = _run(self._inbox.get)
            message = json.loads(text) if text else {"type": "closed", "text": self._socket.close_reason}
            self.heard(message)
            if is_wanted(message):
                return message
            assert text, message

    def next(self, kind):
        return self.until(lambda message: message["type"] == kind)

    def heard(self, message):
        pass

    def question(self):
        """The next frame that asks something, or ends the game."""
        frame = self.until(lambda message: {"prompt", "ending"} & message.keys() or message.get("fault"))
        assert not frame.get("fault")
        return frame

    def answer(self, frame, pick=None):
        usual = [] if frame["prompt"].get("limits") else frame["prompt"]["options"][0]["index"]
        self.send("move", turn=frame["turn"], pick=usual if pick is None else pick)


class Designer(Socket):
    """It cancels the findings, which take the most time."""

    cancels = ("Findings",)

    def heard(self, message):
        if message["type"] == "state":
            self.state |= message
            for job in message.get("jobs", ()):
                if job["title"].startswith(self.cancels):
                    self.send("cancel", job=job["number"])

    def wait(self, holds):
        if not (self.state.get("figures") and holds(self.state)):
            self.until(lambda message: self.state.get("figures") and holds(self.state))
        return self.state

    def figures(self, version):
        state = self.wait(lambda state: state["figures"]["version"] == version and state["figures"].get("is_done"))
        return state["figures"]["shown"]

    def table(self, kind, seats, seed=1):
        """The address of each person's page."""
        self.wait(lambda state: state["game"]["players"] and not state["figures"]["is_reading"])
        self.send("table", kind=kind, seats=seats, seed=str(seed))
        number = self.next("table")["number"]
        if kind == "practice":
            return [f"{self.page}tables/{number}/"]
        state = self.wait(lambda state: state["tables"] and state["tables"][0]["number"] == number)
        return [seat["links"][0] for seat in state["tables"][0]["seats"] if "links" in seat]


class Host(Designer):
    """For tests of tables, which need no figures."""

    cancels = ("Findings", "Figures")
