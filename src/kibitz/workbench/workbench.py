"""All that one server holds: its games, and the tables that are open."""

import secrets
from urllib.parse import quote

from kibitz.rules.errors import KibitzError
from kibitz.workbench import limits, network
from kibitz.workbench.history import history_file
from kibitz.workbench.library import Library
from kibitz.workbench.project import Project
from kibitz.workbench.runs import Options
from kibitz.workbench.tables import Table


class Workbench:
    def __init__(self, library: Library, options: Options, port: int, *, is_shared: bool) -> None:
        self.library, self.options, self.port, self.is_shared = library, options, port, is_shared
        self.token = secrets.token_urlsafe(24)
        self.projects: dict[str, Project] = {}
        self.tables: dict[tuple[str, int], Table] = {}

    @property
    def address(self) -> str:
        first = self.library.first
        return f"http://{network.LOOPBACK}:{self.port}/{self.token}/" + (f"games/{quote(first.key)}/" if first else "")

    def seat_links(self, key: str, token: str) -> list[str]:
        """By each of this machine's addresses."""
        hosts = (self.is_shared and network.own_addresses()) or [network.LOOPBACK]
        return [f"http://{host}:{self.port}/seat/{quote(key)}/{token}/" for host in hosts]

    def project(self, key: str, *, may_be_new: bool = True) -> Project | None:
        source = None if key in self.projects else self.library.sources().get(key)
        if source is not None and (may_be_new or history_file(source).exists()):
            self.projects[key] = Project(source, self.options)
        return self.projects.get(key)

    def table(self, project: Project, number: int) -> Table:
        key = project.source.key, number
        if key not in self.tables:
            if (record := project.history.table(number)) is None:
                raise KibitzError("There is no such table.")
            self._make_room()
            self.tables[key] = Table(project, record, lambda: self.close_table(project, number))
        return self.tables[key]

    def close_table(self, project: Project, number: int, reason: str = "The table has been closed.") -> None:
        if table := self.tables.pop((project.source.key, number), None):
            table.close(reason)

    def _make_room(self) -> None:
        running = [table for table in self.tables.values() if table.is_running]
        if len(running) >= limits.MOST_TABLES:
            if (empty := next((each for each in running if not any(each.browsers.values())), None)) is None:
                raise KibitzError(f"Up to {limits.MOST_TABLES} tables can be in play at once. Try again later.")
            self.close_table(empty.project, empty.number)
