"""Whether a finding among good players also holds among casual ones."""

_OPENINGS = {
    True: "It holds among casual players too",
    False: "It does not hold among casual players",
    None: "Among casual players it is not shown",
}


def among_casual(*, holds: bool, is_ruled_out: bool = False, details: str = "") -> str:
    return f"{_OPENINGS[True if holds else False if is_ruled_out else None]}. {details}".strip()
