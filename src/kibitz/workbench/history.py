"""All that the workbench keeps of one game, in one SQLite file. A change to the format needs a migration here."""

import hashlib
import json
import os
import shutil
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import platformdirs

from kibitz.rules.errors import KibitzError
from kibitz.version import __version__
from kibitz.workbench.snapshots import Snapshot, Source

FORMAT, _APPLICATION = 1, int.from_bytes(b"kbtz")
SUFFIX = ".kibitz"
PRACTICE, PLAYTEST = "practice", "playtest"
NO_VERSION = 0

# Seeds are text, since they take all of 64 bits. Times are Unix seconds.
_SCHEMA = """
CREATE TABLE files (digest TEXT PRIMARY KEY, data BLOB NOT NULL);
CREATE TABLE versions (
    number INTEGER PRIMARY KEY, parent INTEGER NOT NULL, made REAL NOT NULL,
    files TEXT NOT NULL, settings TEXT NOT NULL, seed TEXT NOT NULL, about TEXT NOT NULL
);
CREATE TABLE latest (version INTEGER NOT NULL, against INTEGER NOT NULL);
CREATE TABLE runs (
    kind TEXT, version INTEGER, against INTEGER, agent TEXT,
    made REAL NOT NULL, kibitz TEXT NOT NULL, shown TEXT NOT NULL, result TEXT NOT NULL,
    PRIMARY KEY (kind, version, against, agent)
);
CREATE TABLE tables (
    number INTEGER PRIMARY KEY AUTOINCREMENT, version INTEGER NOT NULL, kind TEXT NOT NULL, seed TEXT NOT NULL,
    made REAL NOT NULL, was_helped INTEGER NOT NULL DEFAULT 0, outcome TEXT, seconds REAL, fault TEXT
);
CREATE TABLE seats (
    at_table INTEGER, seat INTEGER, agent TEXT, token TEXT UNIQUE, name TEXT NOT NULL DEFAULT '', review TEXT,
    PRIMARY KEY (at_table, seat)
);
CREATE TABLE moves (
    at_table INTEGER, step INTEGER, seat INTEGER NOT NULL, pick TEXT NOT NULL, words TEXT NOT NULL, seconds REAL,
    made REAL NOT NULL, PRIMARY KEY (at_table, step)
);
CREATE TABLE comments (at_table INTEGER, seat INTEGER, step INTEGER, text TEXT NOT NULL, made REAL NOT NULL);
"""


@dataclass(frozen=True, slots=True)
class Version:
    number: int
    parent: int  # that it was first made from
    made: float
    files: dict[str, str]  # the digest of each
    settings: dict[str, str]
    seed: int
    about: dict[str, Any]  # its parameters, decks and strategies


class RunKey(NamedTuple):
    kind: str
    version: int
    against: int
    agent: str


class Seat(NamedTuple):
    agent: str | None  # None for a person
    token: str | None
    name: str = ""


class Move(NamedTuple):
    step: int
    seat: int
    pick: int | list[int]
    words: str
    seconds: float | None  # that a person took over it
    made: float


class Comment(NamedTuple):
    seat: int
    step: int  # the latest that had been stored
    text: str
    made: float


@dataclass(frozen=True, slots=True)
class TableRecord:
    number: int
    version: int
    kind: str
    seed: int
    made: float
    was_helped: bool  # by a hint or an undo
    outcome: dict[str, Any] | None
    seconds: float | None
    fault: str | None
    seats: list[Seat]


def history_file(source: Source) -> Path:
    """Beside the game if that can be written, and otherwise among the user's data."""
    name = source.key.replace(":", ".") + SUFFIX
    beside, ours = source.file.with_name(name), platformdirs.user_data_path("kibitz", appauthor=False) / "history"
    if source.is_bundled:
        return ours / name
    if os.access(beside.parent, os.W_OK) and (not beside.exists() or os.access(beside, os.W_OK)):
        return beside
    file = ours / f"{_digest(os.fsencode(source.file))[:12]}-{name}"
    if beside.exists() and not file.exists():
        ours.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(beside, file)
    return file


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class HistoryError(KibitzError):
    """Its text names the file, and so is not for a playtester."""


class Overtaken(HistoryError):
    """Another server has moved at the same table."""


class History:
    """Each method that writes has committed by the time it returns. Several servers may share one file."""

    def __init__(self, file: Path) -> None:
        self.file, self._versions = file, dict[int, Version]()
        try:
            file.parent.mkdir(parents=True, exist_ok=True)
            # It holds the seats' links.
            os.close(os.open(file, os.O_CREAT, 0o600))
            self._db = sqlite3.connect(file)
            self._check_format()
        except (OSError, sqlite3.Error, ValueError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            is_locked = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
            advice = "Close the program that has it open." if is_locked else "To start a new one, move that file."
            raise KibitzError(f"cannot open the history {file}: {cause}\n{advice}") from None

    def _check_format(self) -> None:
        [application], [version], [tables] = (
            self._db.execute(query).fetchone()
            for query in ("PRAGMA application_id", "PRAGMA user_version", "SELECT count(*) FROM sqlite_master")
        )
        if not tables:
            marks = f"PRAGMA application_id = {_APPLICATION}; PRAGMA user_version = {FORMAT};"
            self._db.executescript(f"BEGIN; {_SCHEMA} {marks} COMMIT;")
        elif application != _APPLICATION:
            raise ValueError("it is another program's database")
        elif version > FORMAT:
            raise KibitzError(
                f"{self.file} has format {version}, and this kibitz reads up to {FORMAT}\nUpgrade kibitz."
            )
        elif self._db.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise ValueError("it is damaged")

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._db:
                self._db.execute("BEGIN IMMEDIATE")
                yield self._db
        except sqlite3.Error as error:
            raise HistoryError(f"cannot write to the history {self.file}: {error}") from None

    def _rows(self, query: str, *values: Any) -> list[Any]:
        try:
            return self._db.execute(query, values).fetchall()
        except sqlite3.Error as error:
            raise HistoryError(f"cannot read the history {self.file}: {error}") from None

    def _row(self, query: str, *values: Any) -> Any:
        return next(iter(self._rows(query, *values)), None)

    # Versions and runs.

    @property
    def versions(self) -> dict[int, Version]:
        rows = self._rows("SELECT * FROM versions WHERE number > ? ORDER BY number", next(reversed(self._versions), 0))
        self._versions |= {row[0]: _version(*row) for row in rows}
        return self._versions

    def add_version(self, snapshot: Snapshot, about: dict[str, Any], parent: int) -> Version:
        """One that is the same as an earlier one is that one."""
        files = {name: _digest(data) for name, data in sorted(snapshot.files.items())}
        row = (
            parent,
            time.time(),
            json.dumps(files),
            json.dumps(snapshot.settings),
            str(snapshot.seed),
            json.dumps(about),
        )
        with self._writing() as db:
            for known in self.versions.values():
                if (known.files, known.settings, known.seed) == (files, snapshot.settings, snapshot.seed):
                    # A picture may have been added since.
                    known.about.update(about)
                    return known
            db.executemany(
                "INSERT OR IGNORE INTO files VALUES (?, ?)", ((files[n], d) for n, d in snapshot.files.items())
            )
            number = db.execute("INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?)", row).lastrowid or 0
        return self.versions[number]

    def files(self, version: Version) -> dict[str, bytes]:
        query = "SELECT data FROM files WHERE digest = ?"
        return {name: self._rows(query, digest)[0][0] for name, digest in version.files.items()}

    def latest(self) -> tuple[int, int]:
        """The version in hand, and the one before it."""
        version, against = self._row("SELECT * FROM latest") or (NO_VERSION, NO_VERSION)
        return version, against

    def set_latest(self, version: int, against: int) -> None:
        with self._writing() as db:
            db.execute("DELETE FROM latest")
            db.execute("INSERT INTO latest VALUES (?, ?)", (version, against))

    def add_run(self, key: RunKey, shown: Any, result: Any) -> None:
        """`result` has the JSON keys of its command, and `shown` is what the page makes of it."""
        with self._writing() as db:
            row = *key, time.time(), __version__, json.dumps(shown), json.dumps(result)
            db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)

    def runs(self) -> list[RunKey]:
        """The oldest first."""
        return [RunKey(*row) for row in self._rows("SELECT kind, version, against, agent FROM runs ORDER BY rowid")]

    def shown(self, key: RunKey) -> Any:
        return self._of_run("shown", key)

    def result(self, key: RunKey) -> Any:
        return self._of_run("result", key)

    def _of_run(self, column: str, key: RunKey) -> Any:
        query = f"SELECT {column} FROM runs WHERE (kind, version, against, agent) = (?, ?, ?, ?)"
        return (row := self._row(query, *key)) and json.loads(row[0])

    # Tables.

    def add_table(self, version: int, kind: str, seed: int, seats: Sequence[Seat]) -> int:
        with self._writing() as db:
            row = version, kind, str(seed), time.time()
            number = (
                db.execute("INSERT INTO tables (version, kind, seed, made) VALUES (?, ?, ?, ?)", row).lastrowid or 0
            )
            db.executemany(
                "INSERT INTO seats VALUES (?, ?, ?, ?, ?, NULL)", ((number, n, *s) for n, s in enumerate(seats))
            )
        return number

    def tables(self) -> list[TableRecord]:
        return [self._table(*row) for row in self._rows("SELECT * FROM tables ORDER BY number")]

    def table(self, number: int) -> TableRecord | None:
        return (row := self._row("SELECT * FROM tables WHERE number = ?", number)) and self._table(*row)

    def _table(
        self, number: int, version: int, kind: str, seed: str, made: float, helped: int, *end: Any
    ) -> TableRecord:
        seats = self._rows("SELECT agent, token, name FROM seats WHERE at_table = ? ORDER BY seat", number)
        outcome, seconds, fault = end
        ending = outcome and json.loads(outcome), seconds, fault
        return TableRecord(
            number, version, kind, int(seed), made, bool(helped), *ending, [Seat(*each) for each in seats]
        )

    def seat_of(self, token: str) -> tuple[int, int] | None:
        """The table and the seat."""
        found = self._row("SELECT at_table, seat FROM seats WHERE token = ?", token)
        return (found[0], found[1]) if found else None

    def remove_table(self, table: int) -> None:
        with self._writing() as db:
            for name in ("seats", "moves", "comments"):
                db.execute(f"DELETE FROM {name} WHERE at_table = ?", (table,))
            db.execute("DELETE FROM tables WHERE number = ?", (table,))

    def add_moves(self, table: int, moves: Sequence[Move], earlier: int) -> None:
        """They follow that many moves."""
        with self._writing() as db:
            if self._row("SELECT count(*) FROM moves WHERE at_table = ?", table) != (earlier,):
                raise Overtaken("This table has been played in another `kibitz open`, so that move was not made.")
            rows = ((table, *each._replace(pick=json.dumps(each.pick))) for each in moves)  # type: ignore[arg-type]
            db.executemany("INSERT INTO moves VALUES (?, ?, ?, ?, ?, ?, ?)", rows)

    def moves(self, table: int) -> list[Move]:
        rows = self._rows("SELECT * FROM moves WHERE at_table = ? ORDER BY step", table)
        return [Move(step, seat, json.loads(pick), *rest) for _, step, seat, pick, *rest in rows]

    def move_counts(self) -> dict[int, int]:
        return dict(self._rows("SELECT at_table, count(*) FROM moves GROUP BY at_table"))

    def take_back(self, table: int, step: int) -> None:
        """That move, and all that followed it."""
        with self._writing() as db:
            db.execute("DELETE FROM moves WHERE at_table = ? AND step >= ?", (table, step))
            db.execute("UPDATE seats SET review = NULL WHERE at_table = ?", (table,))
            db.execute("UPDATE tables SET was_helped = 1, outcome = NULL, seconds = NULL WHERE number = ?", (table,))

    def note_help(self, table: int) -> None:
        self._write("UPDATE tables SET was_helped = 1 WHERE number = ?", table)

    def set_outcome(self, table: int, outcome: dict[str, Any], seconds: float) -> None:
        self._write("UPDATE tables SET outcome = ?, seconds = ? WHERE number = ?", json.dumps(outcome), seconds, table)

    def set_fault(self, table: int, fault: str | None) -> None:
        self._write("UPDATE tables SET fault = ? WHERE number = ?", fault, table)

    def set_name(self, table: int, seat: int, name: str) -> None:
        self._write("UPDATE seats SET name = ? WHERE (at_table, seat) = (?, ?)", name, table, seat)

    def set_review(self, table: int, seat: int, review: Any) -> None:
        self._write("UPDATE seats SET review = ? WHERE (at_table, seat) = (?, ?)", json.dumps(review), table, seat)

    def review(self, table: int, seat: int) -> Any:
        row = self._row("SELECT review FROM seats WHERE (at_table, seat) = (?, ?)", table, seat)
        return row and row[0] and json.loads(row[0])

    def add_comment(self, table: int, comment: Comment) -> None:
        self._write("INSERT INTO comments VALUES (?, ?, ?, ?, ?)", table, *comment)

    def comments(self, table: int) -> list[Comment]:
        rows = self._rows("SELECT * FROM comments WHERE at_table = ? ORDER BY rowid", table)
        return [Comment(*row[1:]) for row in rows]

    def _write(self, statement: str, *values: Any) -> None:
        with self._writing() as db:
            db.execute(statement, values)


def _version(number: int, parent: int, made: float, files: str, settings: str, seed: str, about: str) -> Version:
    return Version(number, parent, made, json.loads(files), json.loads(settings), int(seed), json.loads(about))
