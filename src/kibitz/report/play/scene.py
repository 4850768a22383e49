"""What lies on the table, as one seat sees it. The terminal and the browser both draw this."""

from dataclasses import dataclass, field

VALUE, CARDS, MARKET, DICE, BOARD, TRACK = "value", "cards", "market", "dice", "board", "track"


@dataclass(frozen=True, slots=True)
class Face:
    """What is printed on a card."""

    name: str
    rank: str = ""  # these two only for a playing card
    suit: str = ""
    cost: str = ""
    kind: str = ""
    fields: tuple[tuple[str, str], ...] = ()
    text: str = ""
    colour: str = ""
    picture: str = ""


@dataclass(slots=True)
class Item:
    """A card, a run of hidden cards, a stack in a market, a die, a square, or an entry of a track."""

    text: str = ""  # none for what is hidden, and for an empty square
    name: str = ""  # of an entry or a square
    face: Face | None = None
    number: str = ""  # of its place in a list, while an option may mean that
    count: int = 1
    colour: str = ""
    seat: int | None = None  # that it stands for
    spot: str = ""  # by which options point at it
    is_new: bool = False
    was: str = ""
    is_object: bool = field(default=False, metadata={"private": True})  # whether play may change its fields
    label: str = field(default="", metadata={"private": True})  # of its value, to match it with options


@dataclass(slots=True)
class Block:
    kind: str
    key: str  # its path in the rules
    title: str
    seat: int | None  # whose it is
    items: list[Item]
    among: list[Item] = field(default_factory=list)  # cards that are known to lie at some of the hidden places
    rows: list[str] = field(default_factory=list)  # of a board, whose items go row by row
    columns: list[str] = field(default_factory=list)
    spot: str = ""
    is_hand: bool = False
    is_heap: bool = False  # a pile of which only the top matters much
    is_fixed: bool = False
    is_new: bool = False
    was: str = ""
    pattern: str = field(default="", metadata={"private": True})  # its key, less the indexes

    @property
    def size(self) -> int:
        return sum(item.count for item in self.items)

    @property
    def contents(self) -> list[tuple[str, str, int, Face | None]]:
        return [(item.name, item.text, item.count, item.face) for item in [*self.items, *self.among]]


@dataclass(slots=True)
class Option:
    index: int
    text: str
    face: Face | None = None
    group: str = ""  # among many options, what it shares with its neighbours
    spots: list[str] = field(default_factory=list)  # to click, in this order
    needs_button: bool = True  # whether those leave part of it unsaid


@dataclass(slots=True)
class Prompt:
    ask: str
    about: Item | None
    options: list[Option]
    legend: str = ""
    limits: tuple[int, int] | None = None  # if several are to be taken
    are_dice: bool = False
    numbers: tuple[str, str, str] | None = None  # the first, the step and how many, in place of too many options


@dataclass(frozen=True, slots=True)
class Word:
    """Part of a line of news."""

    text: str
    seat: int | None = None  # that it names
    face: Face | None = None
    die: int = 0  # the number of its sides


@dataclass(slots=True)
class Scene:
    seat: int
    blocks: list[Block]
    prompt: Prompt | None = None
    news: list[list[Word]] = field(default_factory=list)  # since the seat last chose
    earlier: list[list[Word]] = field(default_factory=list)
