"""Writes down all that happens at a table, secrets too."""

from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple, cast

from kibitz.engine.core.interface import Batch
from kibitz.engine.core.observer import DRAW, PICK, ChanceEvent, Question, TableObserver
from kibitz.engine.cpython.table import PythonTable
from kibitz.engine.trace import events
from kibitz.engine.trace.events import Event
from kibitz.engine.trace.field_changes import Fields
from kibitz.engine.trace.names import TraceNames
from kibitz.rules.dice import Dice
from kibitz.rules.events import Lay, Lift
from kibitz.rules.game import Ending
from kibitz.rules.phrases import counted, listed
from kibitz.rules.pile import Pile
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.source.call_stack import Call, handwritten_calls, running_place, users_lines_followed
from kibitz.rules.source.places import Place, short_path

# Fields are compared after each line, up to this many changes between two steps and this many values in a game.
# Beyond either they are compared at the next event, and such a change has no line.
_CHANGES_IN_A_STEP = 100
_VALUES_COMPARED = 30_000_000
_PRINTS_IN_A_STEP = 100


@dataclass(slots=True)
class _OpenEvent:
    """An event that the next card or die may still belong to."""

    kind: str
    place: Place | None
    name: str
    to: str | None = None
    values: list[str] = field(default_factory=list)
    shuffled: int = 0


class _Asked(NamedTuple):
    """A question that has yet to be answered."""

    who: str
    offer: str
    place: Place | None
    details: dict[str, Any]


class Tracer(TableObserver):
    """It needs a table that tracks who knows what, since piles and dice report to no other."""

    def __init__(self, table: PythonTable) -> None:
        super().__init__()
        self._table = table
        self.to_tell: Callable[[int], bool] | None = None  # by the number of steps so far, whether to tell of it
        self._told: Callable[[int], bool] | None = None  # but not in the replays that look into a fault
        self._asked: _Asked | None = None
        self._transit: dict[Pile[Any], str] = {}

    def play(self, game: Batch, play_once: Callable[[], Ending]) -> Ending:
        table, output = self._table, cast(IO[str], self)
        self._told, self._is_busy = self.to_tell, True
        try:
            if self._told is None:
                return play_once()
            with redirect_stdout(output), users_lines_followed(self._follow):
                return play_once()
        finally:
            self._end()
            self.steps, self.counts = table.steps, (table.decisions, table.options, dict(table.tallies))

    def on_start(self) -> None:
        if self._told is None:
            return
        self.events: list[Event] = []
        self.names = TraceNames(self._table.game)
        self._fields = Fields(self._table.game, self.names, self._table.constants)
        self._open: _OpenEvent | None = None
        self._line: Place | None = None  # the user's that is running
        self._cups: dict[Dice, int] = {}  # the seats that had not seen each when it was last looked at
        self._compared = self._step_seen = self._changes = self._prints = self._last_told = 0
        self._printed = ""
        self._places: dict[Place, tuple[str, int]] = {}
        self._is_busy = False

    def _end(self) -> None:
        table = self._table
        if (asked := self._asked) is not None and table.failure is not None:
            self._add(events.CHOICE, f"{asked.who}: has to choose ({asked.offer})", asked.place, **asked.details)
        if self._told is not None and self._told(table.steps):
            self._catch_up(None)
            self._close()
        self._told = self._asked = None

    @property
    def is_telling(self) -> bool:
        watcher = self._table.observer
        return (
            self._told is not None and watcher is not None and not watcher.is_paused and self._told(self._table.steps)
        )

    def _follow(self, call: Call, event: str) -> bool:
        if event == "call":
            return self._table.thinking is None and not self._is_busy and call.is_written_by_hand
        if self._table.steps != self._step_seen:
            self._step_seen, self._changes, self._prints = self._table.steps, 0, 0
        if self._changes < _CHANGES_IN_A_STEP and self._compared < _VALUES_COMPARED and self.is_telling:
            self._compared += self._fields.size
            self._catch_up(self._line)
            callers = handwritten_calls(call)[:-1] if event == "return" else []
            self._line = (callers[-1] if callers else call).line
        else:
            self._line = None
        return True

    def _catch_up(self, place: Place | None) -> None:
        """Tell what has happened without a word to the table."""
        steps = self._table.steps
        if steps > self._last_told + 1 and self._told is not None and not self._told(self._last_told + 1):
            self._add(events.GAP, f"… {counted(steps - self._last_told - 1, 'step')} left out …", None)
            self._fields.changes()
        self._last_told, self._is_busy = steps, True
        for change in self._fields.changes():
            self._changes += 1
            values = [change.before or "", change.after or ""]
            self._add(events.CHANGE, events.change_in_words(change), place, name=change.name, values=values)
        self._is_busy = False
        for cup, unknown in self._cups.items():
            self._cups[cup] = cup._unknown
            if unknown & ~cup._unknown:
                self._add_shown(cup, cup._faces, ~cup._unknown, place)

    def tell(self, kind: str, text: str, **details: Any) -> None:
        self._catch_up(self._line)
        self._add(kind, text, running_place(), **details)

    def _add(self, kind: str, text: str, place: Place | None, **details: Any) -> None:
        self._close()
        if place is not None and place not in self._places:
            self._places[place] = short_path(place.original().file), place.original().line
        file, line = (None, None) if place is None else self._places[place]
        self.events.append(Event(kind, text, file, line, **details))

    def _close(self) -> None:
        held, self._open = self._open, None
        if held is None or not (held.values or held.shuffled):
            return
        if held.kind == events.ROLL:
            text = f"{held.name} rolls {', '.join(held.values)}"
        else:
            text = f"{held.name} → {held.to}: {events.cards_in_words(held.values, held.shuffled)}"
        self._add(held.kind, text, held.place, name=held.name, to=held.to, values=held.values)

    def say(self, value: Any) -> str:
        was_busy, self._is_busy = self._is_busy, True
        words = self.names.say(value)
        self._is_busy = was_busy
        return words

    def name(self, holder: Pile[Any] | Dice) -> str:
        if self.names.home(holder) is None:
            self.names.look_again(handwritten_calls())
        return self.say(holder)

    def on_shuffle(self, pile: Pile[Any]) -> None:
        if pile.ordered and self.is_telling:
            name = self.name(pile)
            self.tell(events.SHUFFLE, f"{name} is shuffled ({counted(len(pile), 'card')})", name=name)

    def on_pass_round(self, in_transit: Pile[Any]) -> None:
        self._transit[in_transit] = ""

    def on_lift(self, event: Lift[Pile[Any]]) -> None:
        self._source = event.pile

    def on_lift_all(self, pile: Pile[Any]) -> None:
        self._source = pile

    def on_lay(self, event: Lay[Pile[Any]]) -> None:
        if not self.is_telling:
            return
        source, (to, index, cards_before) = self._source, event
        self._catch_up(self._line)
        self.names.meet([to._cards[index]])
        if to in self._transit:
            self._transit[to] = self.name(source)
            return
        place, name, target = running_place(), self._transit.get(source) or self.name(source), self.name(to)
        target = f"under {target}" if to.ordered and index < cards_before else target
        held = self._open
        if held is None or (held.kind, held.place, held.name, held.to) != (events.MOVE, place, name, target):
            self._close()
            held = self._open = _OpenEvent(events.MOVE, place, name, target)
        if to._is_loose(index):
            held.shuffled += 1
        else:
            held.values.append(self.say(to._cards[index]))

    def on_show(self, pile: Pile[Any], viewers: int) -> None:
        if self.is_telling:
            self._catch_up(self._line)
            self._add_shown(pile, pile._cards, viewers, running_place())

    def on_show_card(self, pile: Pile[Any], place: int, viewers: int) -> None:
        if self.is_telling:
            name, card = self.name(pile), self.say(pile._cards[place])
            text = f"one card of {name} is shown to {self._audience(viewers)}: {card}"
            self.tell(events.SHOW, text, name=name, values=[card])

    def on_announce(self, value: Any, viewers: int) -> None:
        if self.is_telling:
            words = self.say(value)
            self.tell(events.SHOW, f"announced to {self._audience(viewers)}: {words}", values=[words])

    def _audience(self, viewers: int) -> str:
        seats = [str(seat) for seat in range(self._table.players) if viewers >> seat & 1]
        if len(seats) == self._table.players:
            return "everyone"
        return f"seat{'s' * (len(seats) > 1)} {listed(seats)}" if seats else "nobody"

    def _add_shown(self, holder: Pile[Any] | Dice, items: list[Any], viewers: int, place: Place | None) -> None:
        name, values = self.name(holder), list(map(self.say, items))
        text = f"{name} is shown to {self._audience(viewers)}: {events.cards_in_words(values, 0)}"
        self._add(events.SHOW, text, place, name=name, values=values)

    def on_throw(self, cup: Dice) -> None:
        if self.is_telling:
            self._catch_up(self._line)
            self._close()
            self._cups.pop(cup, None)

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        if event.kind == DRAW or not self.is_telling:
            return
        options, outcomes = event.outcomes, len(event.outcomes)
        if event.kind == PICK:
            shown, chosen = list(map(self.say, options[: events.MOST_OPTIONS])), self.say(options[index])
            text = f"chance picks {chosen} ({events.options_in_words(shown, outcomes)})"
            self.tell(events.PICK, text, options=shown, chosen=chosen)
        elif event.cup is not None:
            self._catch_up(self._line)
            if self._open is None or self._open.kind != events.ROLL:
                self._close()
                self._open = _OpenEvent(events.ROLL, running_place(), self.name(event.cup))
            self._open.values.append(str(index + 1))
            self._cups[event.cup] = event.cup._unknown
        elif outcomes > 1:
            self.tell(events.ROLL, f"d{outcomes} rolls {index + 1}", name=f"d{outcomes}", values=[str(index + 1)])

    def before_question(self, question: Question) -> None:
        self._asked = None
        if not self.is_telling:
            return
        seat, ask, about, options, *_ = question
        shown = [self.say(options[index]) for index in range(min(len(options), events.MOST_OPTIONS))]
        topic = None if about is None else self.say(about)
        subject = " about ".join(filter(None, [ask, topic])) if ask else topic and f"about {topic}"
        who, offer = f"seat {seat}" + f", {subject}" * bool(subject), events.options_in_words(shown, len(options))
        self._catch_up(self._line)
        self._asked = _Asked(who, offer, running_place(), {"seat": seat, "ask": ask, "about": topic, "options": shown})

    def on_choice(self, question: Question, index: int) -> None:
        asked, self._asked = self._asked, None
        if asked is not None:
            chosen, is_secret = self.say(question.options[index]), question.sealed or question.seen_by != ALL_SEATS
            text = f"{asked.who}: chooses {chosen}{' in secret' * is_secret} ({asked.offer})"
            self._add(events.CHOICE, text, asked.place, chosen=chosen, **asked.details)

    def on_tally(self, label: str, amount: float) -> None:
        if self.is_telling:
            values = [f"{amount:+.10g}", f"{self._table.tallies[label]:.10g}"]
            self.tell(events.TALLY, f"tally {label} {values[0]} (now {values[1]})", name=label, values=values)

    def write(self, text: str) -> int:
        """Stands in for standard output."""
        if self._told is not None and self._told(self._table.steps) and not self._is_busy:
            *lines, self._printed = (self._printed + text).split("\n")
            for line in lines[: max(_PRINTS_IN_A_STEP - self._prints, 0)]:
                self._prints += 1
                self._add(events.PRINT, f"prints: {line}", running_place(), values=[line])
        return len(text)

    def flush(self) -> None:
        """Likewise."""
