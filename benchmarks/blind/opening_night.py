"""Opening Night, for 2 players. Two agents compete for four theatres, worth 3, 4, 4 and 5 points. The 32 actors have a
fame of 1 to 8 and one of four genres, and each theatre favours one genre. In each of two seasons both agents hold five
hidden cards and take ten turns: play an actor to your side of a theatre (three at most), then draw a card. Twice a
season you may play face down. A side's draw is its total fame, plus 2 for each actor of the favoured genre, plus 2 for
a pair of one genre or 6 for three. An actor of fame 1 is a heckler, who cancels the fame (not the bonuses) of the most
famous actor opposite; further hecklers on that side do nothing more. An actor of fame 2 is a prompter, who protects
that side from hecklers. At the season's end all is revealed, and the greater draw takes each theatre's points; nobody
takes a tied theatre. All the cards are reshuffled, and the other agent leads the second season. Most points wins, and
ties go to the greater total draw."""

from dataclasses import dataclass
from enum import Enum
from math import exp

from kibitz import NOBODY, Game, Pile, Result, choose, strategy, tally


class Genre(Enum):
    FARCE = "farce"
    TRAGEDY = "tragedy"
    OPERA = "opera"
    MIME = "mime"


@dataclass(frozen=True)
class Actor:
    fame: int
    genre: Genre


@dataclass(frozen=True)
class Theatre:
    points: int
    favours: Genre


THEATRES = {
    "Attic": Theatre(3, Genre.MIME),
    "Bijou": Theatre(4, Genre.FARCE),
    "Crown": Theatre(4, Genre.TRAGEDY),
    "Dome": Theatre(5, Genre.OPERA),
}
HECKLER, PROMPTER = 1, 2
CAST_SIZE = 3
HAND_SIZE = 5
TURNS = 10
COMPANY_BONUS = {2: 2, 3: 6}


def draw_of(cast, opposite, theatre):
    """How big a crowd this cast draws, against the cast opposite."""
    if not cast:
        return 0
    fames = [actor.fame for actor in cast]
    genres = [actor.genre for actor in cast]
    total = sum(fames) + 2 * genres.count(theatre.favours)
    total += COMPANY_BONUS.get(max(genres.count(genre) for genre in genres), 0)
    if PROMPTER not in fames and any(actor.fame == HECKLER for actor in opposite):
        total -= max(fames)
    return total


class OpeningNight(Game):
    def __init__(self, surprises=2):
        super().__init__(players=2)
        self.surprises = surprises
        self.deck = Pile([Actor(fame, genre) for genre in Genre for fame in range(1, 9)], seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(2)]
        self.billed = [{name: Pile() for name in THEATRES} for _ in range(2)]
        self.masked = [{name: Pile(seen_by=seat) for name in THEATRES} for seat in range(2)]
        self.surprises_left = [0, 0]
        self.turns_left = [0, 0]
        self.points = [0, 0]
        self.crowds = [0, 0]

    def play(self):
        for leader in (0, 1):
            self.deck.shuffle()
            for hand in self.hands:
                self.deck.deal(hand, HAND_SIZE)
            self.surprises_left = [self.surprises] * 2
            self.turns_left = [TURNS] * 2
            for _ in range(TURNS):
                self.turn(leader)
                self.turn(1 - leader)
            self.curtain_up()
        return Result(self.points, tiebreak=self.crowds)

    def room(self, seat, name):
        return CAST_SIZE - len(self.billed[seat][name]) - len(self.masked[seat][name])

    def turn(self, seat):
        hand = self.hands[seat]
        faces = ["up", "down"] if self.surprises_left[seat] else ["up"]
        spots = [(name, face) for name in THEATRES if self.room(seat, name) for face in faces]
        name, face = choose(seat, spots, ask="theatre")
        actor = choose(seat, hand, ask="actor", about=name, seen_by=seat)
        if face == "down":
            self.surprises_left[seat] -= 1
            hand.move(actor, self.masked[seat][name])
        else:
            hand.move(actor, self.billed[seat][name])
        self.turns_left[seat] -= 1
        self.deck.draw(hand)

    def curtain_up(self):
        for name, theatre in THEATRES.items():
            for seat in range(2):
                self.masked[seat][name].move_all(self.billed[seat][name])
            casts = [list(side[name]) for side in self.billed]
            draws = [draw_of(casts[seat], casts[1 - seat], theatre) for seat in range(2)]
            for seat in range(2):
                self.crowds[seat] += draws[seat]
                if draws[seat] > draws[1 - seat]:
                    self.points[seat] += theatre.points
                    tally("theatre won", at=name, seat=seat)
        for seat in range(2):
            self.hands[seat].move_all(self.deck)
            for pile in self.billed[seat].values():
                pile.move_all(self.deck)


def likely_extra(game, seat, turns):
    """The draw that an empty place on that seat's side is likely to add, with so many turns to go."""
    spare = len(THEATRES) * CAST_SIZE - TURNS
    return 6.5 * turns / (turns + spare)


def prospects(game, seat, name, actor=None):
    """The points that I expect from a theatre, if I add this actor to it now."""
    rival = 1 - seat
    theatre = THEATRES[name]
    mine = game.billed[seat][name] + game.masked[seat][name]
    if actor is not None:
        mine = mine + [actor]
    theirs = list(game.billed[rival][name])
    unknown = len(game.masked[rival][name])
    my_room, their_room = CAST_SIZE - len(mine), game.room(rival, name)
    my_turns, their_turns = game.turns_left[seat] - 1, game.turns_left[rival]

    lead = draw_of(mine, theirs, theatre) - draw_of(theirs, mine, theatre) - 6.5 * unknown
    lead += my_room * likely_extra(game, seat, my_turns) - their_room * likely_extra(game, rival, their_turns)
    if mine and my_room and my_turns:
        friends = [a for a in game.hands[seat] if a != actor and all(a.genre == b.genre for b in mine)]
        lead += 1.5 * min(len(friends), my_room)
    doubt = 0.6 + 0.8 * (unknown + min(my_room, my_turns) + min(their_room, their_turns))
    return theatre.points / (1 + exp(-lead / doubt))


def best_booking(game, seat, name):
    """The best actor for this theatre and the gain, less a little for using up a good card."""
    before = prospects(game, seat, name)
    thrift = 0.05 if game.turns_left[seat] > 2 else 0.0

    def gain(actor):
        keeping = 6 if actor.fame == HECKLER else actor.fame
        return prospects(game, seat, name, actor) - before - thrift * keeping

    actor = max(game.hands[seat], key=gain)
    return actor, gain(actor)


@strategy
def impresario(game, seat, options, *, ask, about):
    if ask == "actor":
        return best_booking(game, seat, about)[0]
    bookings = {name: best_booking(game, seat, name) for name, face in options if face == "up"}
    name = max(bookings, key=lambda n: bookings[n][1])
    actor = bookings[name][0]
    # Hide the cards that a rival would most like to know about, while the rival can still respond.
    startling = actor.fame in (HECKLER, 8) and game.room(1 - seat, name) > 0
    if (name, "down") in options and (startling or game.turns_left[seat] <= game.surprises_left[seat] + 1):
        return name, "down"
    return name, "up"
