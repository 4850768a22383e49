"""What each address gives."""

import asyncio
import io
import mimetypes
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any
from urllib.parse import quote

import segno
from jinja2 import Environment, PackageLoader
from tornado.web import Application

from kibitz.report.formats.page.templating import template
from kibitz.report.formats.safe_text import inert_lines
from kibitz.rules.errors import KibitzError
from kibitz.workbench import exports, limits, pictures
from kibitz.workbench.game_page import GamePage
from kibitz.workbench.guards import ForDesigner, ForSeat, Guarded, Page, Refusal, Socket
from kibitz.workbench.history import NO_VERSION, HistoryError, RunKey, Version
from kibitz.workbench.library import summary
from kibitz.workbench.processes import Process
from kibitz.workbench.project import Project
from kibitz.workbench.runs import FINDINGS
from kibitz.workbench.table_pages import DesignersTablePage, SeatPage
from kibitz.workbench.workbench import Workbench

_TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True)
_TYPES = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
_PING_SECONDS, _LONGEST_LINK = 20, 500


def application(bench: Workbench) -> Application:
    game, seat, number = r"/([^/]+)/games/([^/]+)/", r"/seat/([^/]+)/([^/]+)/", r"(\d{1,9})"
    routes: list[Any] = [
        (r"/static/([\w.-]+)", _Static),
        (seat, _SeatsPage),
        (seat + "socket", _SeatsSocket),
        (seat + r"pictures/(\w+)", _SeatsPicture),
        (r"/([^/]*)/?", _Library),
        (r"/([^/]+)/vega\.js", _Vega),
        (r"/([^/]+)/qr\.svg", _Code),
        (game, _Game),
        (game + "socket", _GameSocket),
        (game + f"findings/{number}", _Findings),
        (game + rf"decks/{number}\.csv", _Deck),
        (game + rf"versions/{number}\.zip", _Archive),
        (game + r"played\.json", _Played),
        (game + f"tables/{number}/", _Table),
        (game + f"tables/{number}/socket", _TableSocket),
        (game + rf"tables/{number}/pictures/(\w+)", _TablePicture),
    ]
    return Application(
        routes,
        bench=bench,
        default_handler_class=_Unknown,
        log_function=lambda handler: None,  # addresses hold tokens
        websocket_max_message_size=4 * limits.MOST_MESSAGE_BYTES,
        websocket_ping_interval=_PING_SECONDS,
    )


@cache
def _static_files() -> dict[str, Any]:
    """The report's look and its way of drawing charts are the workbench's too."""
    report = files("kibitz.report.formats.page") / "templates"
    ours = {each.name: each for each in (files(__package__) / "static").iterdir()}
    return ours | {name: report / name for name in ("page.css", "charts.js")}


def _page(name: str, /, **values: Any) -> bytes:
    return _TEMPLATES.get_template(name).render(**values).encode(errors="replace")


class _Unknown(Guarded):
    def prepare(self) -> None:
        super().prepare()
        raise Refusal(404, "There is no such page.")


class _Static(Guarded):
    def get(self, name: str) -> None:
        if name not in _static_files():
            raise Refusal(404, "There is no such file.")
        self.set_header("Content-Type", f"{_TYPES[Path(name).suffix]}; charset=utf-8")
        self.set_header("Cache-Control", "no-cache")
        self.write(_static_files()[name].read_bytes())


def _send_picture(handler: Guarded, project: Project, name: str | None) -> None:
    if name is None or not pictures.is_picture(path := project.source.path_of(name)):
        raise Refusal(404, "There is no such picture.")
    handler.set_header("Content-Type", pictures.TYPES[Path(path).suffix.lower()])
    handler.set_header("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; sandbox")
    handler.set_header("Cache-Control", "private, max-age=600")
    handler.write(Path(path).read_bytes())


class _SeatsPage(ForSeat):
    def get(self) -> None:
        self.write(_page("table.html", is_designer=False))


class _SeatsSocket(ForSeat, Socket):
    def page(self, *arguments: str) -> Page:
        return SeatPage(self.bench.table(self.project, self.table_number), self.seat, self)

    def rate(self) -> limits.Rate:
        return self.bench.table(self.project, self.table_number).rates[self.seat]

    def refusal_for(self, error: KibitzError) -> str:
        return "That could not be saved. Tell the designer." if isinstance(error, HistoryError) else str(error)


class _SeatsPicture(ForSeat):
    def get(self, mark: str) -> None:
        table = self.bench.tables.get((self.project.source.key, self.table_number))
        _send_picture(self, self.project, table.pictures[self.seat].get(mark) if table else None)


class _Library(ForDesigner):
    def get(self) -> None:
        games = [(each, summary(each.file)) for each in self.bench.library.sources().values()]
        own, bundled = ([game for game in games if game[0].is_bundled == kind] for kind in (False, True))
        self.write(
            _page("library.html", folder=self.bench.library.folder, own=own, bundled=bundled, token=self.bench.token)
        )


class _Vega(ForDesigner):
    async def get(self) -> None:
        bundling = self.settings.get("vega")
        if bundling is None or (bundling.done() and bundling.exception()):
            bundling = self.settings["vega"] = Process("findings:script", on_message=print).result
        self.set_header("Content-Type", "text/javascript; charset=utf-8")
        self.set_header("Cache-Control", "private, max-age=86400")
        self.write(await asyncio.shield(bundling))


class _Code(ForDesigner):
    def get(self) -> None:
        link = self.get_query_argument("link")[:_LONGEST_LINK]
        segno.make_qr(link).save(picture := io.BytesIO(), kind="svg", border=2, light="white", omitsize=True)
        self.set_header("Content-Type", "image/svg+xml")
        self.set_header("Cache-Control", "private, max-age=86400")
        self.write(picture.getvalue())


class _OfGame(ForDesigner):
    def version(self, key: str, number: str) -> Version:
        if (version := self.project(key).history.versions.get(int(number))) is None:
            raise Refusal(404, "There is no such version.")
        return version

    def download(self, name: str, data: bytes) -> None:
        self.set_header("Content-Type", mimetypes.guess_type(name)[0] or "application/octet-stream")
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(name, safe='')}")
        self.write(data)


class _Game(_OfGame):
    def get(self, key: str) -> None:
        self.write(_page("game.html", name=self.project(key).source.file.stem))


class _GameSocket(ForDesigner, Socket):
    def page(self, *arguments: str) -> Page:
        if (project := self.bench.project(arguments[0])) is None:
            raise KibitzError("There is no such game.")
        return GamePage(self.bench, project, self.send)


class _Findings(_OfGame):
    def get(self, key: str, number: str) -> None:
        run = RunKey(FINDINGS, int(number), NO_VERSION, self.get_query_argument("agent", ""))
        if (shown := self.project(key).history.shown(run)) is None:
            raise Refusal(404, "There are no such findings.")
        self.write(_page("findings.html", parts=template("parts.html", inert_lines).module, **shown))


class _Deck(_OfGame):
    def get(self, key: str, number: str) -> None:
        """With the trials that the page shows, even if no version has been made of them yet."""
        project = self.project(key)
        if int(number) >= len(decks := project.version.about["decks"] if project.version else []):
            raise Refusal(404, "There is no such deck.")
        deck = decks[int(number)]
        stem = deck["title"].partition(".")[0] if deck["sheet"] else "cards"
        self.download(f"{stem}-with-trials.csv", exports.deck_file(deck, project.settings))


class _Archive(_OfGame):
    def get(self, key: str, number: str) -> None:
        archive = exports.version_archive(self.project(key).history, self.version(key, number))
        self.download(f"{self.project(key).source.file.stem}-version-{number}.zip", archive)


class _Played(_OfGame):
    def get(self, key: str) -> None:
        self.download(
            f"{self.project(key).source.file.stem}-played.json", exports.games_file(self.project(key).history)
        )


class _Table(_OfGame):
    def get(self, key: str, number: str) -> None:
        if self.project(key).history.table(int(number)) is None:
            raise Refusal(404, "There is no such table.")
        self.write(_page("table.html", is_designer=True))


class _TableSocket(ForDesigner, Socket):
    def page(self, *arguments: str) -> Page:
        if (project := self.bench.project(arguments[0])) is None:
            raise KibitzError("There is no such game.")
        return DesignersTablePage(self.bench, project, int(arguments[1]), self)


class _TablePicture(_OfGame):
    def get(self, key: str, number: str, mark: str) -> None:
        history = self.project(key).history
        names = history.versions[record.version].about["pictures"] if (record := history.table(int(number))) else {}
        _send_picture(
            self, self.project(key), next((each for each in names.values() if pictures.mark_of(each) == mark), None)
        )
