"""What differs between two versions, in words."""

import difflib
from collections.abc import Iterator
from itertools import islice

from kibitz.workbench.history import History, Version
from kibitz.workbench.snapshots import is_rules

_MOST_LINES = 300


def changes(old: Version | None, new: Version) -> list[str]:
    if old is None:
        return []
    edited = [name for name in sorted(old.files | new.files) if old.files.get(name) != new.files.get(name)]
    (ours, our_cards), (theirs, their_cards) = _values(old), _values(new)
    told = [
        f"{name} {ours[name] or '–'} → {text or '–'}" for name, text in theirs.items() if ours.get(name, text) != text
    ]
    told += [f"{name} added" for name in their_cards if name not in our_cards]
    told += [f"{name} removed" for name in our_cards if name not in their_cards]
    files = [f"{name} edited" for name in edited if is_rules(name) or not told]
    return [*files, *told, *[f"seed {old.seed} → {new.seed}"] * (old.seed != new.seed)]


def _values(version: Version) -> tuple[dict[str, str], dict[str, None]]:
    """Of each parameter and each field of a card, and then the cards' names."""
    values, cards = {each["name"]: each["default"] for each in version.about["parameters"]}, dict[str, None]()
    for deck in version.about["decks"]:
        for row in filter(lambda row: row["name"], deck["rows"]):
            cards[row["name"]] = None
            pairs = zip(deck["columns"], row["values"], strict=True)
            values |= {f"{row['name']}.{column['field']}": value for column, value in pairs if column["field"]}
    return values | version.settings, cards


def edited_lines(history: History, old: Version, new: Version) -> list[str]:
    """Of the rules, as a unified diff."""
    return list(islice(_edited_lines(history, old, new), _MOST_LINES)) if old.files != new.files else []


def _edited_lines(history: History, old: Version, new: Version) -> Iterator[str]:
    before, after = history.files(old), history.files(new)
    for name in sorted(before | after):
        if is_rules(name) and before.get(name) != after.get(name):
            was, now = (files.get(name, b"").decode(errors="replace").splitlines() for files in (before, after))
            yield name
            yield from islice(difflib.unified_diff(was, now, n=2, lineterm=""), 2, None)
