"""Whatever has become of the cache, it only costs time."""

import errno
import json
import os
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import kibitz
from kibitz.compiler import cache

RULES = """
    class Seven(Game):
        def play(self):
            return [roll(1) + 6]
"""
POSIX = pytest.mark.skipif(os.name != "posix", reason="it needs POSIX users and limits")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def compiles(write, folder, monkeypatch):
    """A function that plays the game, checks its score, and tells whether that took a compile."""
    path, seen, compile_it = write(RULES), [], cache._compile
    monkeypatch.setattr(cache, "_compile", lambda source: seen.append(1) or compile_it(source))

    def compiles():
        seen.clear()
        assert kibitz.simulate(path, games=3, jobs=1, engine="native").seats[0].score.mean == 7
        return bool(seen)

    return compiles


def start(path, prelude="pass"):
    script = f"import kibitz.cli\n{prelude}\nkibitz.cli.main()"
    command = [sys.executable, "-c", script, "simulate", str(path), "--games", "3", "--engine", "native", "--json"]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def score_of(process):
    output, errors = process.communicate(timeout=120)
    assert (process.returncode, errors) == (0, "")
    return json.loads(output)["seats"][0]["score"]["mean"]


def test_two_processes_write_one_entry_at_once(write, folder, compiles):
    # Each waits with its draft written, until the other has one too.
    prelude = f"""
import glob, os, time
rename = os.replace
def replace(draft, path):
    while len(glob.glob({str(folder / "*.draft")!r})) < 2 and not os.path.exists(path):
        time.sleep(0.01)
    rename(draft, path)
os.replace = replace"""
    processes = [start(write(RULES), prelude), start(folder.parent / "rules.py", prelude)]

    assert list(map(score_of, processes)) == [7, 7]
    assert [entry.suffix for entry in folder.iterdir()] == [".program"]
    assert not compiles()


def test_a_reader_gets_all_of_an_entry_or_nothing_while_others_write_and_trim(folder, monkeypatch):
    class Key:
        def __init__(self, number):
            self.digest, self.body = f"{number:064x}", bytes([number]) * 50_000

    keys, errors = [Key(number) for number in range(4)], []
    monkeypatch.setattr(cache, "_MOST_BYTES", 120_000)

    def churn():
        try:
            for key in keys * 60:
                cache._write(key.body, key.digest)
        except Exception as error:
            errors.append(error)

    writers, hits = [threading.Thread(target=churn) for _ in range(2)], set()
    for writer in writers:
        writer.start()
    while any(writer.is_alive() for writer in writers):
        for key in keys:
            body = cache._read(key.digest)
            assert body in (None, key.body)
            hits.add(body is not None)

    assert (errors, hits) == ([], {False, True})
    assert len(list(folder.iterdir())) <= 2


def flipped(entry):
    data = bytearray(entry.read_bytes())
    data[len(data) // 2] ^= 1
    entry.write_bytes(data)


DAMAGE = {
    "empty": lambda entry: entry.write_bytes(b""),
    "only a checksum": lambda entry: entry.write_bytes(entry.read_bytes()[:32]),
    "one bit": flipped,
    "zeros": lambda entry: entry.write_bytes(bytes(entry.stat().st_size)),
    "a folder": lambda entry: entry.unlink() or entry.mkdir(),
    "a link to nothing": lambda entry: entry.unlink() or entry.symlink_to("nowhere"),
}


def test_a_damaged_entry_is_compiled_again_once(compiles, folder):
    compiles()
    (entry,) = folder.iterdir()
    for name, damage in DAMAGE.items():
        damage(entry)
        assert [compiles(), compiles()] == [True, False], name
        assert list(folder.iterdir()) == [entry]


def test_a_full_folder_in_an_entrys_place_is_left_alone(compiles, folder):
    compiles()
    (entry,) = folder.iterdir()
    entry.unlink()
    (entry / "inside").mkdir(parents=True)

    assert compiles()
    assert list(folder.rglob("*")) == [entry, entry / "inside"]


def test_a_folder_that_cannot_be_made(compiles, folder, monkeypatch):
    folder.write_text("a file")
    monkeypatch.setenv("KIBITZ_CACHE", str(folder / "below"))

    assert compiles()
    assert folder.read_text() == "a file"


def test_a_read_only_folder_still_serves_what_it_has(compiles, folder, monkeypatch):
    def refuse(*arguments, **named):
        raise OSError(errno.EROFS, "Read-only file system")

    compiles()
    monkeypatch.setattr(os, "utime", refuse)
    monkeypatch.setattr(cache.tempfile, "mkstemp", refuse)
    assert not compiles()
    (entry,) = folder.iterdir()
    flipped(entry)
    assert compiles()


@POSIX
def test_a_folder_without_the_right_to_write(write, folder):
    # Permissions mean nothing to root, so it is somebody else while it writes.
    prelude = f"""
import os
from kibitz.compiler import cache
write, me = cache._write, os.geteuid()
def as_another(*arguments):
    os.seteuid(me or 65534)
    try:
        write(*arguments)
    finally:
        os.seteuid(me)
cache._write = as_another
os.mkdir({str(folder)!r}, 0o555)"""

    assert score_of(start(write(RULES), prelude)) == 7
    assert list(folder.iterdir()) == []


@POSIX
def test_a_full_disk_leaves_no_draft(write, folder):
    prelude = """
import resource, sys
sys.dont_write_bytecode = True
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))"""

    assert score_of(start(write(RULES), prelude)) == 7
    assert list(folder.iterdir()) == []


def test_trimming_takes_the_drafts_of_killed_processes_and_nothing_of_the_users(compiles, folder, monkeypatch):
    folder.mkdir()
    kept = ["chapter.draft", "evening.program", "tmpin_works.draft"]
    for name in [*kept, "tmpkilled_1.draft", f"{0:064x}.program"]:
        (folder / name).write_text("text")
        if name != "tmpin_works.draft":
            os.utime(folder / name, (1e9, 1e9))
    monkeypatch.setattr(cache, "_MOST_BYTES", 0)

    assert compiles()
    assert sorted(entry.name for entry in folder.iterdir()) == kept


def test_the_folder_may_start_with_a_tilde(monkeypatch):
    monkeypatch.setenv("KIBITZ_CACHE", "~/somewhere")
    assert cache.folder() == Path.home() / "somewhere"


def test_rules_that_set_up_with_numpy_find_their_entry_in_another_process(write, folder, cli):
    path = write("""
        import numpy as np

        class Table(Game):
            def __init__(self):
                self.faces = np.loadtxt(["7 7"]).tolist()

            def play(self):
                return [self.faces[roll(2) - 1]]
    """)
    for seed in ("1", "2"):
        assert cli("simulate", str(path), "--games", "3", "--engine", "native", PYTHONHASHSEED=seed).returncode == 0
    assert sorted(entry.suffix for entry in folder.iterdir()) == [".program", ".trials"]
