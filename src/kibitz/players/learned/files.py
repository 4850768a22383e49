"""A saved player. The file is a stored format: a NumPy archive of two tables and a header in JSON, with no pickle."""

import io
import json
import math
import os
import zipfile
from dataclasses import asdict
from typing import Any

import numpy as np

from kibitz.players.learned.inputs import Input, Inputs
from kibitz.players.learned.network import FIRST_INPUT, FIRST_TRAIT, GAIN, MOST_ROWS
from kibitz.players.learned.player import Model, Player, Schooling, aligned
from kibitz.players.learned.rows import NARROW, WIDE
from kibitz.rules.errors import KibitzError

FORMAT, VERSION = "kibitz player", 1
MOST_BYTES = 64 << 20  # of a file, and of what it unpacks to


class _Newer(Exception):
    pass


def as_bytes(player: Player) -> bytes:
    model = player.model
    header = {
        "format": FORMAT,
        "version": VERSION,
        "schooling": asdict(player.schooling),
        "cut": player.cut,
        "patience": player.patience,
        "score_offset": player.score_offset,
        "score_scale": player.score_scale,
        "shapes": player.shapes,
        "inputs": model.inputs.listed,
        "traits": model.traits.listed,
    }
    file, text = io.BytesIO(), np.frombuffer(json.dumps(header).encode(), np.uint8)
    narrow = np.delete(model.narrow, GAIN, axis=0)
    np.savez_compressed(file, header=text, wide=model.wide.astype("<f2"), narrow=narrow.astype("<f2"))
    return file.getvalue()


def load(path: str | os.PathLike[str]) -> Player:
    name = os.fspath(path)
    if not os.path.isfile(name := os.path.expanduser(name)):
        raise KibitzError(f"{name}: there is no such file\nSave a player with: kibitz learn GAME --out FILE")
    try:
        with open(name, "rb") as file:
            return from_bytes(file.read(MOST_BYTES), name)
    except OSError as error:
        raise KibitzError(f"{name}: the file cannot be read: {error.strerror}") from None


def is_a_player(path: str | os.PathLike[str]) -> bool:
    """Even a damaged one."""
    with open(path, "rb") as file:
        return file.read(40)[30:] == b"header.npy"


def from_bytes(data: bytes, name: str) -> Player:
    try:
        return _read(data)
    except _Newer as newer:
        cause = f"this player was saved in version {newer} of the format, and this kibitz reads up to {VERSION}"
        raise KibitzError(f"{name}: {cause}\nUpgrade kibitz, or learn it again.") from None
    except Exception:
        # Damage can raise nearly anything, in the archive, in NumPy or in JSON.
        cause = "this saved player is damaged" if data.startswith(b"PK") else "this is not a saved player"
        raise KibitzError(f"{name}: {cause}\nSave one with: kibitz learn GAME --out FILE") from None


def _read(data: bytes) -> Player:
    _require(sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()) <= MOST_BYTES)
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        header = json.loads(archive["header"].tobytes())
        _require(header["format"] == FORMAT and type(header["version"]) is int)
        if header["version"] > VERSION:
            raise _Newer(header["version"])
        wide, narrow = aligned(archive["wide"]), aligned(np.insert(archive["narrow"], GAIN, 0, axis=0))
    inputs, traits = _inputs(header["inputs"]), _inputs(header["traits"])
    # Native code checks no index, so every row that the inputs can name must be there.
    _require(wide.shape == (FIRST_INPUT + inputs.rows, WIDE) and narrow.shape == (FIRST_TRAIT + traits.rows, NARROW))
    _require(bool(np.abs(wide).max() < 1e5 and np.abs(narrow).max() < 1e5))
    cut, patience, shapes = float(header["cut"]), int(header["patience"]), header["shapes"]
    _require(0 <= cut <= 1 and 0 <= patience < 2**62 and isinstance(shapes, dict))
    offset, scale = float(header["score_offset"]), float(header["score_scale"])
    _require(math.isfinite(offset + scale))
    model = Model(inputs, traits, wide, narrow)
    return Player(model, shapes, cut, patience, offset, scale, _schooling(header["schooling"]))


def _inputs(rows: list[list[Any]]) -> Inputs:
    listed = tuple(Input(str(a), float(b), int(c), int(d), float(e), float(f)) for a, b, c, d, e, f in rows)
    for each in listed:
        _require(each.name != "" and each.buckets >= 1 and 1e-60 < each.unit < 1e60 and abs(each.lowest) < 2**62)
        _require(math.isfinite(each.centre) and (each.scale == 0 or 1e-60 < each.scale < 1e60))
    inputs = Inputs(listed)
    _require(inputs.names == sorted(set(inputs.names)) and inputs.rows <= MOST_ROWS)
    return inputs


def _schooling(plain: dict[str, Any]) -> Schooling:
    _require(0 <= plain["progress"] <= 1 and plain["decisions"] >= 0)
    return Schooling(
        game=str(plain["game"]),
        players=int(plain["players"]),
        rules=str(plain["rules"]),
        decisions=int(plain["decisions"]),
        progress=float(plain["progress"]),
        for_score=bool(plain["for_score"]),
        teacher=None if plain["teacher"] is None else str(plain["teacher"]),
        tallies=tuple(map(str, plain["tallies"])),
        is_rising=bool(plain["is_rising"]),
        beaten_by=tuple(map(str, plain["beaten_by"])),
        never_wins=bool(plain["never_wins"]),
    )


def _require(truth: bool) -> None:
    if not truth:
        raise ValueError
