"""Damage to short texts."""

NUMBERS = [
    *("0", "1", "-1", "2", "7", "-0", "+3", "007", "0.5", ".5", "5.", "1e3", "1e-3", "1e99", "1e400", "1e-400", "1_0"),
    *(
        "1_",
        "1__0",
        "1/3",
        "1/0",
        "50%",
        "nan",
        "inf",
        "-inf",
        "0x10",
        "1j",
        "²",
        "٣",
        "１２",
        "½",
        "1,000",
        "1e999999999",
    ),
    *(str(2**31), str(2**63), str(-(2**63) - 1), str(2**64), "9" * 30, "9" * 400, "9" * 5000, "0." + "0" * 400 + "1"),
]
ODD = [
    *" \t\n\r\0\x1b\\'\"`,;:=<>!()[]{}.+-*/%#$&|~^@_",
    "..",
    "...",
    "é",
    "İ",
    "ß",
    "\u202e",
    "\u00a0",
    "🎲",
    "\udcff",
]


def damaged(text, chance, words=()):
    """A third are left whole."""
    for _ in range(chance.choice([0, 0, 1, 1, 2, 4])):
        start = chance.randrange(len(text) + 1)
        new = chance.choice(["", chance.choice(ODD), chance.choice(NUMBERS), chance.choice(words or ODD)])
        if chance.random() < 0.04:
            new = (new[:10] or text[start : start + 3]) * chance.choice([30, 300, 3000])
        text = text[:start] + new + text[start + chance.choice([0, 0, 1, 2, 5]) :]
    return text


def number(chance):
    return chance.choice(NUMBERS) if chance.random() < 0.3 else str(chance.randint(0, 6))
