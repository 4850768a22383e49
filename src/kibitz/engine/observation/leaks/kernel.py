"""One trial game: its twins at a few moments, and how their positions differ. Both engines run this source."""

from typing import Annotated, Any

from kibitz.compiler import outline
from kibitz.compiler.outline import MOST_TOKENS, Token
from kibitz.engine.observation.account.follower import TO_THE_END
from kibitz.engine.observation.account.outlines import begin_outline, key_of, may_change, outline_part, outline_position
from kibitz.engine.observation.account.records import CHOICE, MOST_LINES, account
from kibitz.engine.observation.account.tracker import mixed
from kibitz.engine.observation.account.twins import (
    Replayable,
    list_hidden,
    propose_change,
    replay_changed,
    replay_script,
)
from kibitz.engine.observation.account.witness import Witness
from kibitz.engine.observation.secrets import AT_THE_END, TO_MOVE, WAITING
from kibitz.rules.dialect import add_words, apart, shared, shift_word
from kibitz.rules.game import Game
from kibitz.rules.pile import Pile
from kibitz.rules.records import Array, Pointer, Record, Word, Words, overlay, size_of
from kibitz.rules.table import current

HOLDER = outline.FIRST_FREE_KIND  # a pile or a cup
MOST_LABELS = MOST_PATHS = 1 << 16
NO_TOKEN, OFFERS_DIFFER = -1, -2

_MOMENTS, _TWINS = 3, 6


class Trial(Record):
    players: int
    has_hidden: bool  # whether any fork has been hidden
    length: int  # of the latest outline
    offers: Word  # to other seats, at the latest stop
    ours: Pointer[Array[Token]]  # the outline of the history
    our_length: int
    our_offers: Word
    moments: Annotated[Array[int], _MOMENTS + 1]  # of the game in hand. No list outlives a replay
    situation: int
    line: int
    # Of the difference that the host is being told of.
    root: int
    at: int
    visits: Annotated[Array[int], MOST_LINES]  # the moments that have been looked at, by line
    movers: Annotated[Array[int], MOST_LINES]  # those of them at which the seat was to move
    movers_tried: Annotated[Array[int], MOST_LINES]  # and those of these that had a twin, or nothing hidden
    compared: Annotated[Array[int], MOST_LABELS]  # the moments with a twin, or nothing hidden, that have had each root
    compared_for_mover: Annotated[Array[int], MOST_LABELS]
    differences: Annotated[Array[int], MOST_PATHS]  # by `path_slot`


def trial() -> Trial:
    found: Trial = current.account.trial
    return found


def note_difference(path: int, seat: int, situation: int, causes: int, line: int) -> int:
    """Native code tells the host only of the first with these arguments."""
    current.account.note_difference(path, seat, situation, causes, line)
    return 0


def path_slot(path: int) -> int:
    return shift_word(path, 40) & (MOST_PATHS - 1)


class Onlooker:
    """Outlines the position at which a replay has stopped."""

    def __init__(self, game: Game, witness: Witness) -> None:
        self.game, self.witness = game, witness

    def look(self) -> None:
        witness = self.witness
        begin_outline()
        trial().length = outline_position(self.game, self.outline_holder)
        trial().offers = witness.others_offers if witness.seals else 0

    @shared
    def outline_holder(self, holder: Any, at: int) -> int:
        """Cards are the sights' business, but not what is written on them, nor those that a new pile is made with."""
        witness, end, known = self.witness, at + 1, 0
        if isinstance(holder, Pile):
            is_new = not 0 < holder._number <= len(witness.layout.piles)
            for place, card in enumerate(holder._cards):
                if witness.knows(holder, place, account().seat):
                    known = add_words(known, mixed(0, key_of(card)) if is_new else 0)
                    if may_change(card) and witness.sees(holder._viewers) and end < MOST_TOKENS:
                        end = outline_part(card, end)
        token = account().tokens[at]
        token.kind, token.value, token.key, token.end = HOLDER, shift_word(known, 1), 0, end
        return end


@apart
def play_at_random(game: Replayable) -> bool:
    """The game becomes the history and the script. Whether it has ended."""
    notes = account()
    notes.script.length, notes.stop_at = 0, TO_THE_END
    has_ended = replay_script(game)
    script, history = notes.script, notes.history
    script.length = history.length
    for at in range(history.length):
        script.steps[at].index, script.steps[at].look = history.forks[at].index, 0
    return has_ended


@apart
def try_twins(game: Replayable) -> None:
    notes, counts = account(), trial()
    has_ended = play_at_random(game)
    for each in range(_MOMENTS):
        counts.moments[each] = _pick_moment(each == 0)
    counts.moments[_MOMENTS] = TO_THE_END
    for each in range(_MOMENTS + (has_ended and notes.below(3) == 0)):
        notes.stop_at = counts.moments[each]
        if (
            (each == 0 or notes.stop_at != counts.moments[each - 1])
            and replay_script(game)
            and counts.length < MOST_TOKENS
        ):
            _keep_ours()
            is_hidden = list_hidden(notes.history, False) > 0
            counts.has_hidden |= is_hidden
            is_tried = not is_hidden
            for _ in range(_TWINS if is_hidden else 0):
                propose_change(notes.below(2) == 0)
                notes.change.must_differ = True
                if replay_changed(game) and notes.causes and counts.length < MOST_TOKENS:
                    _compare_positions()
                    is_tried = True
            if is_tried:
                _count_as_tried()


@shared
def _pick_moment(is_own: bool) -> int:
    """By the number of choices before it. Lines that have been looked at least often come first."""
    notes, best, record, choices = account(), TO_THE_END, 0.0, 0
    looks = trial().movers if is_own else trial().visits
    for at in range(notes.history.length):
        fork = notes.history.forks[at]
        if fork.kind == CHOICE:
            weight = (1.0 - notes.fraction()) / (1 + looks[fork.line % MOST_LINES])
            if weight > record and (fork.seat == notes.seat or not is_own):
                best, record = choices, weight
            choices += 1
    return best


def _keep_ours() -> None:
    notes, counts = account(), trial()
    ours, latest = overlay(Words, counts.ours), overlay(Words, notes.tokens)
    for at in range(counts.length * size_of(Token)):
        ours[at] = latest[at]
    counts.our_length, counts.our_offers = counts.length, counts.offers
    counts.situation = AT_THE_END if notes.stop_at == TO_THE_END else TO_MOVE if notes.mover == notes.seat else WAITING
    counts.line = 0 if counts.situation == AT_THE_END else notes.line % MOST_LINES
    counts.visits[counts.line] += 1
    counts.movers[counts.line] += counts.situation == TO_MOVE


def _count_as_tried() -> None:
    counts, at = trial(), 0
    counts.movers_tried[counts.line] += counts.situation == TO_MOVE
    while at < counts.our_length:
        label = counts.ours[at].step % MOST_LABELS
        counts.compared[label] += 1
        counts.compared_for_mover[label] += counts.situation == TO_MOVE
        at = counts.ours[at].end


def _compare_positions() -> None:
    counts, theirs = trial(), account().tokens
    ours, at = counts.ours, 0
    if counts.offers != counts.our_offers:
        _report(OFFERS_DIFFER, 0)
    while at < counts.our_length:
        counts.root = ours[at].step
        other = _counterpart(ours, at, theirs, counts.length)
        if other == NO_TOKEN:
            _report(at, mixed(0, counts.root))
        else:
            _compare(at, other, mixed(0, counts.root), NO_TOKEN)
        at = ours[at].end
    at = 0
    while at < counts.length:
        counts.root = theirs[at].step
        if _counterpart(theirs, at, ours, counts.our_length) == NO_TOKEN:
            _report(NO_TOKEN, mixed(0, counts.root))
        at = theirs[at].end


@shared
def _counterpart(tokens: Array[Token], root: int, others: Array[Token], length: int) -> int:
    """A function that calls itself has several roots of one name."""
    at = earlier = 0
    while at < root:
        earlier += tokens[at].step == tokens[root].step
        at = tokens[at].end
    at = 0
    while at < length:
        if others[at].step == tokens[root].step:
            if earlier == 0:
                return at
            earlier -= 1
        at = others[at].end
    return NO_TOKEN


@apart
def _compare(at: int, other: int, path: int, whole: int) -> None:
    """A difference is laid at the door of `whole`, if these are parts of something that can be hidden only whole."""
    ours, theirs = trial().ours, account().tokens
    one, kind = ours[at], ours[at].kind
    if not _are_alike(at, other):
        _report(at if whole == NO_TOKEN else whole, path)
        return
    if whole == NO_TOKEN and kind not in (outline.LIST, outline.DICT, outline.OBJECT):
        whole = at
    part, their_part, place = at + 1, other + 1, 0
    while part < one.end:
        skipped = kind == outline.DICT and ours[part].end > part + 2  # the pair's own token, and its key
        value, their_value = (ours[part + 1].end, theirs[their_part + 1].end) if skipped else (part, their_part)
        step = ours[part].step if kind == outline.OBJECT else _seat_of(at, part, place)
        _compare(value, their_value, mixed(path, step) if whole == NO_TOKEN else path, whole)
        part, their_part, place = ours[part].end, theirs[their_part].end, place + 1


def _seat_of(holder: int, part: int, place: int) -> int:
    """Whose entry of a list or a dict this may be, or -1."""
    ours, players = trial().ours, trial().players
    if ours[holder].kind == outline.DICT:
        key = ours[part + 1]
        return key.value if key.kind == outline.NUMBER and 0 <= key.value < players else -1
    return place if ours[holder].value == players else -1


def _are_alike(at: int, other: int) -> bool:
    """But for what their parts hold."""
    ours, theirs = trial().ours, account().tokens
    one, two = ours[at], theirs[other]
    if one.kind == outline.MENTION and two.kind == outline.MENTION:
        return _way_to(ours, one.value) == _way_to(theirs, two.value)
    if one.kind != two.kind or one.value != two.value:
        return False
    part, their_part = at + 1, other + 1
    while part < one.end and their_part < two.end:
        if ours[part].step != theirs[their_part].step:
            return False
        if one.kind == outline.DICT and ours[part + 1].key != theirs[their_part + 1].key:
            return False
        part, their_part = ours[part].end, theirs[their_part].end
    return part == one.end and their_part == two.end


@shared
def _way_to(tokens: Array[Token], target: int) -> int:
    at = way = place = 0
    while at != target:
        if tokens[at].end <= target:
            at, place = tokens[at].end, place + (way != 0)
        else:
            at, way, place = at + 1, mixed(mixed(way, place), tokens[at].step), 0
    return mixed(mixed(way, place), tokens[at].step)


@shared
def _report(at: int, path: int) -> None:
    counts = trial()
    counts.at = at
    counts.differences[path_slot(path)] += 1
    note_difference(path, account().seat, counts.situation, account().causes, counts.line)
