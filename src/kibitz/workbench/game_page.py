"""One open page of a game: what it asks for, and what it is shown."""

import asyncio
import json
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from kibitz.analysis.plan import read_seed
from kibitz.rules.errors import KibitzError
from kibitz.workbench import limits
from kibitz.workbench.history import NO_VERSION, PLAYTEST, PRACTICE, RunKey
from kibitz.workbench.playtests import people_shown, tables_shown
from kibitz.workbench.project import Project
from kibitz.workbench.runs import EXPERT, FIGURES, FINDINGS, LEARNERS, RANDOM, is_learned, short_name
from kibitz.workbench.tables import add_table
from kibitz.workbench.versions import changes, edited_lines
from kibitz.workbench.workbench import Workbench

_SECONDS_BETWEEN_TABLE_NEWS = 0.3


def jobs_shown(project: Project) -> list[dict[str, Any]]:
    fields = "number", "title", "words", "share"
    return [{name: getattr(job, name) for name in fields} for job in project.runs.jobs.values() if job.title]


class GamePage:
    """The page has parts, and is sent each only when it differs from what it has."""

    def __init__(self, bench: Workbench, project: Project, send: Callable[[str], None]) -> None:
        self._bench, self._project, self._send = bench, project, send
        self._history, self._runs = project.history, project.runs
        self._pinned: tuple[int, int] | None = None  # a version and another, in place of the latest two
        self._player, self._shows_playtests = RANDOM, False
        self._sent: dict[str, str] = {}
        self._timers: dict[str | None, asyncio.TimerHandle] = {}
        self._changes = cache(self._changes_between)
        project.join(self, self._plan_update)
        self._plan_update(None)

    def close(self) -> None:
        self._project.leave(self)
        for timer in self._timers.values():
            timer.cancel()

    def hear(self, message: Mapping[str, Any]) -> None:
        project, (version, against) = self._project, self._compared
        match message:
            case {"type": "set", "name": name, "value": value}:
                name = limits.checked_text(name, "A setting's name", limits.MOST_SETTING)
                given = {} if value is None else {name: limits.checked_text(value, "A setting", limits.MOST_SETTING)}
                self._set({key: text for key, text in project.settings.items() if key != name} | given, project.seed)
            case {"type": "seed", "value": str(seed)}:
                self._set(project.settings, read_seed(seed))
            case {"type": "reset", "cards": bool(cards)}:
                self._set({key: text for key, text in project.settings.items() if ("." in key) != cards}, project.seed)
            case {"type": "restore", "version": int(number)} if number in self._history.versions:
                self._set(dict(self._history.versions[number].settings), self._history.versions[number].seed)
            case {"type": "compare", "version": int(new), "against": int(old)}:
                if new not in self._history.versions or old not in (NO_VERSION, *self._history.versions):
                    raise KibitzError("There is no such version.")
                pair = new, NO_VERSION if old == new else old
                self._pinned = None if pair == (project.current, project.against) else pair
            case {"type": "player", "name": str(name)} if name in self._players():
                self._player = name
            case {"type": "run", "kind": "figures"} if version:
                self._runs.forget_setbacks()
                self._runs.want_figures(version, against, self._agent)
            case {"type": "run", "kind": "findings", "by_expert": bool(by_expert)} if version:
                self._runs.forget_setbacks()
                self._runs.want_findings(version, project.options.agent(EXPERT) if by_expert else "")
            case {"type": "tab", "name": name}:
                self._shows_playtests = name == "playtests"
            case {"type": "resume"}:
                project.resume()
            case {"type": "cancel", "job": int(number)}:
                self._runs.cancel(number)
            case {"type": "table", "kind": kind, "seats": list(seats)} if kind in (PRACTICE, PLAYTEST):
                wanted = read_seed(message["seed"]) if message.get("seed") else None
                number = add_table(project, seats, kind, wanted)
                self._send(json.dumps({"type": "table", "kind": kind, "number": number}))
                # It is set while the links are handed out.
                self._bench.table(project, number).start()
            case {"type": "retry", "table": int(number)} if 0 < number < 2**63:
                self._bench.table(project, number).start()
            case {"type": "remove", "table": int(number)} if 0 < number < 2**63:
                self._bench.close_table(project, number, "The designer has removed this table.")
                self._history.remove_table(number)
            case _:
                raise KibitzError("The workbench does not know that request.")
        self._plan_update(None)

    def _set(self, settings: dict[str, str], seed: int) -> None:
        if len(settings) > limits.MOST_SETTINGS:
            raise KibitzError(f"A version can have up to {limits.MOST_SETTINGS:,} settings. Export the deck first.")
        self._pinned = None
        self._project.set(settings, seed)

    @property
    def _compared(self) -> tuple[int, int]:
        return self._pinned or (self._project.current, self._project.against)

    def _strategies(self) -> list[str]:
        version = self._history.versions.get(self._compared[0])
        return list(version.about["strategies"]) if version else []

    def _players(self) -> list[str]:
        return list(dict.fromkeys([RANDOM, *self._strategies(), *LEARNERS[1:]]))

    @property
    def _agent(self) -> str:
        if self._player in self._strategies():
            return self._player
        return self._project.options.agent(self._player) if self._player in LEARNERS else RANDOM

    def _plan_update(self, part: str | None) -> None:
        if part not in self._timers:
            delay = _SECONDS_BETWEEN_TABLE_NEWS if part == "tables" else 0
            self._timers[part] = asyncio.get_running_loop().call_later(delay, self._update, part)

    def _update(self, part: str | None) -> None:
        del self._timers[part]
        parts: dict[str, Any] = {"jobs": jobs_shown(self._project)}
        if part is None:
            parts |= {"game": self._game(), "controls": self._controls(), "versions": self._versions()}
            parts |= {"figures": self._figures(), "findings": self._findings(), "faults": self._faults()}
            if self._shows_playtests and self._project.current:
                parts["giveaways"] = self._runs.giveaways(self._project.current)
        if part != "jobs":
            parts["tables"] = tables_shown(self._bench, self._project)
            parts["people"] = people_shown(self._project, self._compared[0])
        texts = {name: json.dumps(value) for name, value in parts.items()}
        if news := [f'"{name}":{text}' for name, text in texts.items() if text != self._sent.get(name)]:
            self._sent |= texts
            self._send(f'{{"type":"state",{",".join(news)}}}')

    def _game(self) -> dict[str, Any]:
        project = self._project
        about = project.version.about if project.version else {"name": project.source.file.stem}
        facts = {name: about.get(name) for name in ("name", "summary", "players", "strategies", "notes")}
        where = {"file": str(project.source.file), "history": str(self._history.file)}
        return facts | where | {"is_shared": self._bench.is_shared, "is_bundled": project.source.is_bundled}

    def _controls(self) -> dict[str, Any]:
        project = self._project
        decks = project.version.about["decks"] if project.version else []
        decks = [deck | {"sheet": None, "decimal": (deck["sheet"] or {}).get("decimal", ".")} for deck in decks]
        wanted = {"settings": project.settings, "seed": str(project.seed), "version": project.current}
        return {"parameters": project.parameters, "decks": decks, **wanted}

    def _changes_between(self, old: int, new: int) -> list[str]:
        return changes(self._history.versions.get(old), self._history.versions[new])

    def _versions(self) -> dict[str, Any]:
        runs: dict[int, dict[str, None]] = {}
        for key in self._runs.stored:
            runs.setdefault(key.version, {})[short_name(key.agent) if key.kind == FIGURES else key.kind] = None
        listed = [
            {"number": each.number, "made": each.made, "parent": each.parent, "settings": each.settings}
            | {
                "seed": str(each.seed),
                "changes": self._changes(each.parent, each.number),
                "runs": [*runs.get(each.number, ())],
            }
            for each in reversed(self._history.versions.values())
        ]
        return {"current": self._project.current, "all": listed}

    def _figures(self) -> dict[str, Any]:
        """Until the wanted ones are there, the nearest to them stay on the page."""
        (version, against), agent, runs = self._compared, self._agent, self._runs
        key = RunKey(FIGURES, version, against, agent)
        state = {"version": version, "against": against, "player": short_name(agent), "players": self._players()}
        state |= {"is_pinned": self._pinned is not None, "is_reading": self._project.is_reading}
        if not version:
            return state
        is_open = key not in runs.stored and key not in runs.failures and key not in runs.cancelled
        if is_open and not is_learned(agent) and not self._project.is_reading:
            runs.want_figures(version, against, agent)
        state |= {"is_done": key in runs.stored, "is_coming": is_open and runs.is_planned(version, against, agent)}
        state["changes"] = self._changes(against, version)
        if against:
            state["lines"] = edited_lines(self._history, *(self._history.versions[each] for each in (against, version)))
        known = [each for each in [*runs.stored, *runs.interim] if each.kind == FIGURES and each.agent == agent]
        if known:
            before = self._history.versions[version].parent if self._pinned else self._project.against
            nearest = max(
                reversed(known), key=lambda each: (each == key, each.version == version, each.version == before)
            )
            state["shown"] = (runs.interim.get(nearest) or self._history.shown(nearest)) | nearest._asdict()
        return state

    def _findings(self) -> dict[str, Any]:
        version, runs = self._compared[0], self._runs
        known = [each for each in runs.stored if each.kind == FINDINGS]
        nearest = max(
            reversed(known),
            key=lambda each: (each.version == version, each.version == version and bool(each.agent)),
            default=None,
        )
        is_running = any(each.kind == FINDINGS and each.version == version for each in runs.jobs)
        is_coming = (
            is_running or runs.is_planned(*self._compared, RANDOM) or (self._project.is_reading and not self._pinned)
        )
        return {"version": version, "shown": nearest and nearest._asdict(), "is_coming": is_coming}

    def _faults(self) -> dict[str, Any]:
        version = self._compared[0]
        failures = (text for key, text in self._runs.failures.items() if key.version == version)
        was_cancelled = any(key.version == self._project.current for key in self._runs.cancelled)
        return {"rules": self._project.fault, "runs": list(dict.fromkeys(failures))[:1], "was_cancelled": was_cancelled}
