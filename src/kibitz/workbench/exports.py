"""What the browser downloads. The server itself writes to none of the user's files."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from kibitz.workbench.history import History, Version

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠](?![\d.,]*$)")


def deck_file(deck: Mapping[str, Any], settings: Mapping[str, str]) -> bytes:
    """The whole sheet with the trials in it, so that it can take the place of the file that it came from."""
    sheet = deck["sheet"] or {
        "rows": {1: [each["header"] for each in deck["columns"]]},
        "delimiter": ",",
        "decimal": ".",
    }
    rows = {int(number): list(cells) for number, cells in sheet["rows"].items()}
    indexes = sheet.get("indexes") or range(len(deck["columns"]))
    for place, row in enumerate(deck["rows"], 2):
        cells = rows.setdefault(row.get("number", place), [each or "" for each in row["cells"]])
        for column, index in zip(deck["columns"], indexes, strict=True):
            if (text := settings.get(f"{row['name']}.{column['field']}")) is not None:
                cells += [""] * (index + 1 - len(cells))
                text = "" if text == "None" == column["blank"] else text
                cells[index] = text.replace(".", sheet["decimal"]) if column["is_number"] else text
    file, width = io.StringIO(), max(map(len, rows.values()))
    for number in range(1, max(rows) + 1):
        cells = rows.get(number, [])
        # After a tab in quotes a spreadsheet sees no formula, and `read_cards` reads the same text as before.
        guarded = [f"\t{each}" if _FORMULA.match(each) else each for each in cells]
        quoting: Any = csv.QUOTE_MINIMAL if guarded == cells else csv.QUOTE_ALL
        writer = csv.writer(file, delimiter=sheet["delimiter"], lineterminator="\n", quoting=quoting)
        writer.writerow(guarded + [""] * (width - len(cells)))
    return file.getvalue().encode("utf-8" if file.getvalue().isascii() else "utf-8-sig", "replace")


def version_archive(history: History, version: Version) -> bytes:
    """Its files, its settings and seed, and the results of its runs."""
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in history.files(version).items():
            parts = [part.replace(":", "") for part in PurePosixPath(name).parts if part not in ("/", "..")]
            archive.writestr("/".join(parts), data)
        runs = [
            {**key._asdict(), "result": history.result(key)} for key in history.runs() if key.version == version.number
        ]
        archive.writestr("kibitz-runs.json", json.dumps({"set": version.settings, "seed": version.seed, "runs": runs}))
    return file.getvalue()


def games_file(history: History) -> bytes:
    """Every game that people have played, without the seats' links."""
    games = [
        asdict(record)
        | {"seats": [{"agent": seat.agent, "name": seat.name} for seat in record.seats]}
        | {"moves": [each._asdict() for each in history.moves(record.number)]}
        | {"comments": [each._asdict() for each in history.comments(record.number)]}
        for record in history.tables()
    ]
    return json.dumps({"games": games}).encode()
