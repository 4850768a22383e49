"""Can say, at any moment of a game in CPython, what each seat sees and has seen."""

import zlib
from collections.abc import Iterator, Sequence
from typing import Any

from kibitz.engine.core.observer import PICK, ChanceEvent, Question, TableObserver
from kibitz.engine.cpython.worker import PythonWorker
from kibitz.engine.observation.live_variables import live_variables
from kibitz.engine.observation.secrets import Secrets
from kibitz.engine.observation.views.face_down import blind_options
from kibitz.engine.observation.views.labels import OptionLabels
from kibitz.engine.observation.views.seat_history import SeatHistories
from kibitz.engine.observation.views.view import View, view_of
from kibitz.rules.seats import ALL_SEATS
from kibitz.rules.seen import label
from kibitz.rules.source.call_stack import Call, users_calls

_LONGEST_OFFER = 80
_DEEPEST_OPTION = 6


class SeatViews(TableObserver):
    def __init__(self, worker: PythonWorker, secrets: Secrets | None = None) -> None:
        """It joins the worker's observers by itself. The game must be in its starting position."""
        super().__init__()
        self.table, self.game = worker.table, worker.setup.game
        self.names, self.secrets = OptionLabels(self.game), secrets or Secrets()
        self.histories = worker.observe(SeatHistories(self.table, self.names))
        worker.observe(self)

    def on_start(self) -> None:
        self.known = self.histories.known
        self.question: Question | None = None  # that is being answered, as its seat sees it
        self.true_options: Sequence[Any] = ()
        self.calls: list[Call] = []  # that have led to it
        self.site = 0  # the line of the latest choice
        self._seals = 0
        self._sealed: list[list[str | None]] = []
        self._announced: dict[tuple[int, str], str] = {}

    def log(self, seat: int) -> list[str]:
        """All that the seat has seen happen, in order."""
        return self.histories.logs[seat]

    def view(self, seat: int) -> View:
        variables = live_variables(self.calls) if self.question is not None else None
        question = self.question
        if question is not None and question.seat != seat:
            question = question._replace(ask=self._overheard(question.ask))
        return view_of(self.game, seat, self.known, question, variables, self.secrets)

    def labels(self, options: Sequence[Any], seat: int = 0) -> list[str] | None:
        """None for a range, which may be huge."""
        return None if isinstance(options, range) else self.names.of(options, seat, self.known)

    def on_chance(self, event: ChanceEvent, index: int) -> None:
        if event.kind == PICK and self.table.thinking is None:
            value, site = event.outcomes[index], _site_of(users_calls())
            for seat, log in enumerate(self.histories.logs):
                if event.seen_by == ALL_SEATS:
                    log.append(f"chance picks {self.concealed(value, seat, site)}")
                elif event.seen_by >> seat & 1:
                    log.append(f"chance picks {self.name(value, seat)}")

    def on_foresee(self, seat: int, options: int) -> None:
        self._seals += 1

    def on_question(self, question: Question) -> None:
        self._announce()
        seen = blind_options(self.game, question.seat, question.options, self.histories, self.secrets)
        self.question, self.true_options, self.calls = question._replace(options=seen), question.options, users_calls()
        self.site = _site_of(self.calls)

    def on_choice(self, question: Question, index: int) -> None:
        seat, seen = question.seat, self.question
        assert seen is not None
        self.question, self.calls = None, []
        self.log(seat).append(f"seat {seat} {self.offer(seen, seat)}: {self.name(seen.options[index], seat)}")
        self._sealed.append(self._as_others_see(question, index))
        self._seals -= question.sealed
        if not self._seals or not question.sealed:
            for texts in self._sealed:
                for log, text in zip(self.histories.logs, texts, strict=True):
                    if text is not None:
                        log.append(text)
            self._sealed = []

    def offer(self, question: Question, seen_by: int) -> str:
        """The question as a seat remembers it. Only the one that is asked sees the options."""
        seat, ask, about, options, *_ = question
        if seen_by != seat:
            return f"chooses{_asked(self._overheard(ask))}"
        labels = self.labels(options, seat)
        names = repr(options) if labels is None else f"[{', '.join(labels)}]"
        if len(names) > _LONGEST_OFFER:
            names = f"{len(options)} options #{zlib.crc32(names.encode()):08x}"
        return f"chooses{_asked(ask)}{'' if about is None else ' about ' + self.name(about, seat)} from {names}"

    def concealed(self, value: Any, seat: int, site: int) -> str:
        """An option or a pick, without the cards that the seat must not learn."""
        if self._stands_for_a_card(value, site):
            return "?"
        if site in self.secrets.choices.open_lines or not self.unseen_by(value) >> seat & 1:
            return self.name(value, seat)
        if type(value) in (tuple, list) and not self.histories.unseen_by(value):
            return f"({', '.join(self.concealed(part, seat, site) for part in value)})"
        return "?"

    def _stands_for_a_card(self, value: Any, site: int) -> bool:
        open_words = self.secrets.choices.stand_ins.get(site)
        return open_words is not None and not (isinstance(value, str) and value in open_words)

    def _overheard(self, ask: str | None) -> str | None:
        """The latest question, for the seats that are not asked."""
        return (
            None if self.site in self.secrets.choices.private_asks and ask not in self.secrets.choices.revealed else ask
        )

    def unseen_by(self, value: Any) -> int:
        seats = 0
        for _, unseen in self.hidden_parts(value):
            seats |= unseen
        return seats

    def hidden_parts(self, value: Any, depth: int = 0) -> Iterator[tuple[Any, int]]:
        """The cards in it that some seats may not see, and those seats."""
        if unseen := self.histories.unseen_by(value):
            yield value, unseen
        elif depth < _DEEPEST_OPTION and self.histories.card_types:
            for part in self.names.inside(value):
                yield from self.hidden_parts(part, depth + 1)

    def _as_others_see(self, question: Question, index: int) -> list[str | None]:
        mover, ask, about, options, lean, _, seen_by = question
        site, is_subset = self.site, lean is not None
        value = about if is_subset else options[index]
        head, is_open = f"seat {mover} chooses{_asked(self._overheard(ask))}", ask in self.secrets.choices.revealed
        unseen = 0 if is_open or site in self.secrets.choices.open_lines else self.unseen_by(value)
        if ask in self.secrets.choices.hidden or (not is_open and self._stands_for_a_card(value, site)):
            unseen = ALL_SEATS
        if seen_by != ALL_SEATS:
            unseen = ~seen_by
        is_secret = ask in self.secrets.choices.hidden or seen_by != ALL_SEATS
        texts: list[str | None] = []
        for seat in range(self.table.players):
            if seat == mover or (is_subset and unseen >> seat & 1):
                # How many items were asked about would tell where the chosen ones lie.
                texts.append(None)
            elif is_subset:
                texts.append(f"{head} about {self.name(about, seat)}: {options[index]}")
            elif unseen >> seat & 1:
                answer = "?" if is_secret else self.concealed(value, seat, site)
                texts.append(f"{head}: {answer}")
            else:
                texts.append(f"{head}: {self.name(value, seat)}")
        return texts

    def _announce(self) -> None:
        """Other fields follow from the events, but these may tell something new."""
        for seat in range(self.table.players if self.secrets.choices.revealed else 0):
            fields = view_of(self.game, seat, self.known, None, None, self.secrets).fields
            for name in self.secrets.choices.revealed:
                if name in fields and self._announced.get((seat, name)) != (text := label(fields[name], (name,))):
                    self._announced[seat, name] = text
                    self.histories.logs[seat].append(f"{name} is {text}")

    def name(self, value: Any, seat: int) -> str:
        return self.names.of((value,), seat, self.known)[0]


def _site_of(calls: Sequence[Call]) -> int:
    return calls[-1].line_number if calls else 0


def _asked(ask: str | None) -> str:
    return "" if ask is None else f" {label(ask)}"
