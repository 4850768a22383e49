"""Keeps compiled programs on disk. A cache that cannot be read or written only costs time."""

import contextlib
import dataclasses
import hashlib
import io
import os
import pickle
import re
import struct
import tempfile
import time
import zlib
from enum import Enum
from pathlib import Path
from typing import Any

from kibitz.compiler import llvm
from kibitz.compiler.errors import OutsideSubset
from kibitz.compiler.fingerprint import Fingerprint, surroundings
from kibitz.compiler.program import Draft, Program, Source
from kibitz.compiler.slots import NumberNeeded, Varying

_SUFFIX, _TUNED = ".program", ".tuned"
_MOST_BYTES = 256 << 20
_CHECKSUM_BYTES = 32
# KIBITZ_CACHE may name a folder that holds the user's own files too.
_ENTRY, _DRAFT = re.compile(r"[0-9a-f]{64}(\.tuned)?\.program"), re.compile(r"tmp\w{8}\.draft")
_DRAFT_SECONDS = 3600  # after which the process that was writing one must have been killed
_PICKLING_ERRORS = (pickle.PicklingError, AttributeError, TypeError, RecursionError)

# Shared programs that the disk would not take, by their digests.
_UNWRITTEN: dict[str, bytes] = {}


def folder() -> Path:
    if chosen := os.environ.get("KIBITZ_CACHE"):
        return Path(os.path.expanduser(chosen))
    import platformdirs

    return platformdirs.user_cache_path("kibitz")


def compiled(source: Source) -> Program:
    """Raises `OutsideSubset` if the source does not compile."""
    source = dataclasses.replace(source, may_draft=source.may_draft and not os.environ.get("KIBITZ_TUNE"))
    program = _program(source)
    if program.draft is None:
        return program
    code = _read(_digest_of(program.draft)) if source.may_draft else tuned_code(program.draft)
    return program if code is None else dataclasses.replace(program, object_code=code, draft=None)


def tuned_code(draft: Draft) -> bytes:
    if (code := _read(digest := _digest_of(draft))) is None:
        code = llvm.object_code(zlib.decompress(draft.ir).decode())
        with contextlib.suppress(OSError):
            _write(code, digest)
    return code


def _digest_of(draft: Draft) -> str:
    return hashlib.sha256(surroundings() + draft.ir).hexdigest() + _TUNED


def _program(source: Source) -> Program:
    if source.varying is not None and (shared := _shared(source, source.varying)) is not None:
        return shared
    source = dataclasses.replace(source, varying=None)
    fingerprint = Fingerprint(source)
    program = _unpacked(_read(fingerprint.digest), fingerprint.objects)
    if program is None:
        program = _compile(source)
        with contextlib.suppress(OSError, *_PICKLING_ERRORS):
            _write(_packed(program, fingerprint), fingerprint.digest)
    return program


def _shared(source: Source, varying: Varying) -> Program | None:
    """The program for all sources that differ only in the varying values, filled with this one's. None if none is."""
    from kibitz.compiler.constant_scan import ConstantScan

    scan = ConstantScan(varying.roots)
    places = tuple((place, texts) for place, texts in varying.places if place < len(scan.values))
    if any(type(scan.values[place]) is str and scan.values[place] not in texts for place, texts in places):
        return None
    try:
        with scan.with_slots(places) as originals:
            fingerprint = Fingerprint(source)
            # A tuple that is still held somewhere has become two, and `is` could tell.
            if any(isinstance(each, tuple) and id(each) in fingerprint.numbers for each in originals.values()):
                return None
            body = _shared_body(source, fingerprint)
    except NumberNeeded:
        return None
    program = _unpacked(body, [originals.get(id(each), each) for each in fingerprint.objects])
    if program is None:
        return None
    image = bytearray(program.image)
    for patch in program.patches:
        image[patch.address : patch.address + patch.width] = _word(scan.values[places[patch.slot][0]], program)[
            : patch.width
        ]
    return dataclasses.replace(program, image=bytes(image))


def _word(value: Any, program: Program) -> bytes:
    if isinstance(value, Enum):
        value = [member.name for member in type(value)].index(value.name)
    elif isinstance(value, str):
        value = program.strings.index(value)
    return struct.pack("<d" if isinstance(value, float) else "<q", value)


def _shared_body(source: Source, fingerprint: Fingerprint) -> bytes:
    """Empty if the compiler needs one of the values. That is kept too, so that it is found out once."""
    body = _UNWRITTEN.get(fingerprint.digest, _read(fingerprint.digest))
    if body is None:
        try:
            body = _packed(_compile(source), fingerprint)
        except (OutsideSubset, NumberNeeded, *_PICKLING_ERRORS):
            body = b""
        try:
            _write(body, fingerprint.digest)
        except OSError:
            _UNWRITTEN[fingerprint.digest] = body
    return body


def _compile(source: Source) -> Program:
    # The compiler proper takes longer to import than an entry takes to load.
    from kibitz.compiler.pipeline import compile_program

    return compile_program(source)


def _packed(program: Program, fingerprint: Fingerprint) -> bytes:
    class Pickler(pickle.Pickler):
        """The user's classes and objects are stored as their places in the fingerprint."""

        def persistent_id(self, value: Any) -> int | None:
            return fingerprint.numbers.get(id(value))

    body = io.BytesIO()
    Pickler(body).dump(program)
    return body.getvalue()


def _unpacked(body: bytes | None, objects: list[Any]) -> Program | None:
    class Unpickler(pickle.Unpickler):
        def persistent_load(self, number: Any) -> Any:
            return objects[number]

    try:
        return Unpickler(io.BytesIO(body)).load() if body else None
    except (pickle.UnpicklingError, ImportError, AttributeError):
        return None


def _read(digest: str) -> bytes | None:
    path = folder() / (digest + _SUFFIX)
    try:
        entry = path.read_bytes()
    except OSError:
        return None
    checksum, body = entry[:_CHECKSUM_BYTES], entry[_CHECKSUM_BYTES:]
    # Damaged object code would crash the process.
    if checksum != _checksum(body, digest):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    return body


def _write(body: bytes, digest: str) -> None:
    write_whole(folder() / (digest + _SUFFIX), _checksum(body, digest) + body)
    _trim(folder())


def write_whole(path: Path, entry: bytes) -> None:
    """A reader finds the old entry or the new one, and never a part."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".draft")
    try:
        with open(handle, "wb") as file:
            file.write(entry)
        with contextlib.suppress(OSError):
            path.rmdir()
        os.replace(draft, path)
    finally:
        Path(draft).unlink(missing_ok=True)


def _checksum(body: bytes, digest: str) -> bytes:
    return hashlib.sha256(digest.encode() + body).digest()


def _trim(directory: Path) -> None:
    """Drop the entries that were used longest ago. Another process may be doing so too."""
    entries = []
    for entry in directory.iterdir():
        with contextlib.suppress(OSError):
            if _ENTRY.fullmatch(entry.name):
                entries.append((entry.stat(), entry))
            elif _DRAFT.fullmatch(entry.name) and entry.stat().st_mtime < time.time() - _DRAFT_SECONDS:
                entry.unlink()
    kept = 0
    for status, entry in sorted(entries, key=lambda pair: -pair[0].st_mtime):
        kept += status.st_size
        if kept > _MOST_BYTES:
            with contextlib.suppress(OSError):
                entry.unlink()
