"""What a workbook's XML says that calamine does not pass on: it gives a failed formula as an empty cell."""

import io
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.etree.ElementTree import Element, iterparse
from zipfile import ZipFile

from kibitz.rules.decks.files import MOST_BYTES

NO_RESULT = "a formula with no saved result"


@dataclass(slots=True)
class Marks:
    """Rows and columns count from 0."""

    height: int = 0
    width: int = 0
    broken: dict[tuple[int, int], str] = field(default_factory=dict)
    merged: dict[tuple[int, int], int] = field(default_factory=dict)  # how many rows the cell covers

    def reach(self, height: int, width: int) -> None:
        self.height, self.width = max(self.height, height), max(self.width, width)


def read_marks(data: bytes) -> dict[str, Marks]:
    """Each sheet's, by its name."""
    with ZipFile(io.BytesIO(data)) as archive:
        parts = [each for each in archive.infolist() if each.filename.endswith((".xml", ".rels"))]
        if sum(each.file_size for each in parts) > MOST_BYTES:
            raise ValueError("too large")
        if "content.xml" in archive.namelist():
            return {
                _attribute(table, "name"): _ods_marks(table) for table in _elements(archive, "content.xml", "table")
            }
        targets = {
            link.get("Id"): posixpath.normpath(posixpath.join("/xl", link.get("Target", ""))).lstrip("/")
            for link in _elements(archive, "xl/_rels/workbook.xml.rels", "Relationship")
        }
        return {
            sheet.get("name", ""): _xlsx_marks(archive, targets[_attribute(sheet, "id")])
            for sheet in _elements(archive, "xl/workbook.xml", "sheet")
        }


def _elements(archive: ZipFile, part: str, *tags: str) -> Iterator[Element]:
    names = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
    with archive.open(names[part.lower()]) as file:
        for _, element in iterparse(file):
            if _local(element.tag) in tags:
                yield element
                element.clear()


def _local(name: str) -> str:
    return name.rpartition("}")[2]


def _attribute(element: Element, name: str, default: str = "") -> str:
    return next((value for key, value in element.items() if _local(key) == name), default)


def _xlsx_marks(archive: ZipFile, part: str) -> Marks:
    marks, row = Marks(), -1
    for element in _elements(archive, part, "row", "mergeCell"):
        if _local(element.tag) == "mergeCell":
            first, _, last = element.get("ref", "").partition(":")
            marks.merged[_place(first)] = _place(last or first)[0] - _place(first)[0] + 1
            continue
        row, column = int(element.get("r", row + 2)) - 1, -1
        for cell in element:
            place = _place(cell.attrib["r"]) if "r" in cell.attrib else (row, column + 1)
            column = place[1]
            parts = {_local(child.tag): child.text for child in cell}
            if parts:
                marks.reach(place[0] + 1, column + 1)
            if cell.get("t") == "e":
                marks.broken[place] = parts.get("v") or "#N/A"
            elif "f" in parts and not parts.get("v") and cell.get("t") not in ("str", "inlineStr"):
                marks.broken[place] = NO_RESULT
    return marks


def _place(reference: str) -> tuple[int, int]:
    match = re.fullmatch(r"([A-Z]{1,3})([1-9][0-9]{0,6})", reference.upper())
    if match is None:
        raise ValueError(reference)
    column = 0
    for letter in match[1]:
        column = 26 * column + ord(letter) - ord("A") + 1
    return int(match[2]) - 1, column - 1


def _ods_marks(table: Element) -> Marks:
    marks, row = Marks(), 0
    if sum(_repeats(each, "c") for each in table.iter() if _local(each.tag) == "s") > MOST_BYTES:
        raise ValueError("too many spaces")
    for line in (each for each in table.iter() if _local(each.tag) == "table-row"):
        height, column = _repeats(line, "number-rows-repeated"), 0
        for cell in line:
            width = _repeats(cell, "number-columns-repeated")
            kinds = [value for key, value in cell.items() if _local(key) == "value-type"]
            text = "".join(text for child in cell if _local(child.tag) == "p" for text in child.itertext())
            is_formula = bool(_attribute(cell, "formula"))
            if kinds or is_formula:
                marks.reach(row + height, column + width)
            if "error" in kinds or (
                is_formula and text.startswith(("#", "Err:")) and not _attribute(cell, "string-value")
            ):
                marks.broken[row, column] = text or "#N/A"
            elif is_formula and not kinds and not len(cell):
                marks.broken[row, column] = NO_RESULT
            if (spanned := _repeats(cell, "number-rows-spanned")) > 1:
                marks.merged[row, column] = spanned
            column += width
        row += height
    return marks


def _repeats(element: Element, name: str) -> int:
    repeats = int(_attribute(element, name, "1"))
    if not 1 <= repeats <= 1 << 24:
        raise ValueError(repeats)
    return repeats
