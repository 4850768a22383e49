"""Masked Court: a bluffing game for three or four courtiers, who compete for favour.

The deck has six each of five characters, and you hold three cards. On your turn, lay one face down and name any
character. In turn, the others may doubt you. If one does, the card is shown: a liar pays the doubter 2 favour and gets
no effect, but a wrong doubter pays you 2. A card that nobody doubts is buried unseen. Then draw a card.
The Duchess gains 3. The Thief takes 2 from a rival. The Spy gains 1 and sees a rival's hand. The Guard gains 2 and
stops Thieves and Judges until your next turn. The Judge names a rival and a character, and takes 3 if they hold it.
Nobody pays more than they have. Everyone starts with 4 favour. The game ends after the round in which someone reaches
25, or after twelve rounds, and the most favour wins.
"""

from kibitz import NOBODY, Game, Pile, announce, choose, pick, strategy

CHARACTERS = ["duchess", "thief", "spy", "guard", "judge"]
COPIES = 6
FINE = 2


class MaskedCourt(Game):
    def __init__(self, players=4, goal=25, rounds=12):
        super().__init__(players)
        self.goal = goal
        self.rounds = rounds
        self.deck = Pile(CHARACTERS * COPIES, seen_by=NOBODY)
        self.hands = [Pile(seen_by=seat, ordered=False) for seat in range(players)]
        self.masks = [Pile(seen_by=seat) for seat in range(players)]
        self.buried = Pile(seen_by=NOBODY)
        self.unmasked = Pile()
        self.favour = [4] * players
        self.guarded = [False] * players
        self.caught = [0] * players
        self.cleared = [0] * players

    def rivals(self, seat):
        return [(seat + step) % self.players for step in range(1, self.players)]

    def targets(self, seat):
        return [rival for rival in self.rivals(seat) if not self.guarded[rival]]

    def pay(self, payer, payee, amount):
        amount = min(amount, self.favour[payer])
        self.favour[payer] -= amount
        self.favour[payee] += amount

    def claim_stands(self, seat, claim):
        for rival in self.rivals(seat):
            if choose(rival, ["believe", "doubt"], ask="doubt", about=(seat, claim)) == "doubt":
                if self.masks[seat].draw(self.unmasked) == claim:
                    self.cleared[seat] += 1
                    self.pay(rival, seat, FINE)
                    return True
                self.caught[seat] += 1
                self.pay(seat, rival, FINE)
                return False
        self.masks[seat].draw(self.buried)
        return True

    def take_effect(self, seat, character):
        if character == "duchess":
            self.favour[seat] += 3
        elif character == "guard":
            self.favour[seat] += 2
            self.guarded[seat] = True
        elif character == "spy":
            self.favour[seat] += 1
            self.hands[choose(seat, self.rivals(seat), ask="spy on")].show(to=seat)
        elif character == "thief" and self.targets(seat):
            self.pay(choose(seat, self.targets(seat), ask="rob"), seat, 2)
        elif character == "judge" and self.targets(seat):
            charges = [(rival, name) for rival in self.targets(seat) for name in CHARACTERS]
            rival, name = choose(seat, charges, ask="accuse")
            is_guilty = name in self.hands[rival]
            announce(is_guilty)
            if is_guilty:
                self.pay(rival, seat, 3)

    def play(self):
        self.deck.shuffle()
        for hand in self.hands:
            self.deck.deal(hand, 3)
        for _ in range(self.rounds):
            for seat, hand in enumerate(self.hands):
                self.guarded[seat] = False
                hand.move(choose(seat, hand, ask="lay", seen_by=seat), self.masks[seat])
                claim = choose(seat, CHARACTERS, ask="claim")
                if self.claim_stands(seat, claim):
                    self.take_effect(seat, claim)
                if not self.deck:
                    self.buried.move_all(self.deck)
                    self.unmasked.move_all(self.deck)
                    self.deck.shuffle()
                self.deck.draw(hand)
            if max(self.favour) >= self.goal:
                break
        return self.favour


@strategy
def courtier(game, seat, options, *, ask, about):
    """Mostly tell the truth, bluff with poor cards at a trusting table, and doubt by record and by counting cards."""
    hand = game.hands[seat]

    def unseen(name):
        return COPIES - hand.count(name) - game.unmasked.count(name)

    loot = max([game.favour[rival] for rival in game.targets(seat)], default=0)
    worth = {"duchess": 3, "guard": 2.3, "thief": 1.3 * min(loot, 2), "judge": 0.65 * min(loot, 3), "spy": 1.1}

    if ask == "lay":
        return max(options, key=lambda name: worth[name])
    if ask == "claim":
        truth = game.masks[seat].top
        turns = game.caught[seat] + game.cleared[seat]
        is_trusted = game.cleared[seat] >= game.caught[seat] and turns <= 3
        nothing_to_lose = game.favour[seat] == 0
        if worth[truth] < 2 and (is_trusted or nothing_to_lose) and pick([True, False], weights=[2, 3]):
            return max(["duchess", "guard", "thief"], key=unseen)
        return truth
    if ask == "doubt":
        speaker, claim = about
        if unseen(claim) == 0 or game.favour[seat] == 0:
            return "doubt"
        lies = (game.caught[speaker] + 1) / (game.caught[speaker] + game.cleared[speaker] + 2.5)
        odds = lies / (1 - lies) * (worth[claim] + 1) / 3.3 * sum(unseen(name) for name in CHARACTERS) / 5
        odds /= unseen(claim)
        is_leader = game.favour[speaker] == max(game.favour)
        prize = min(FINE, game.favour[speaker]) + worth[claim] * (0.6 if is_leader else 0.2)
        risk = min(FINE, game.favour[seat]) * (1.6 if is_leader else 1.2)
        return "doubt" if odds * prize > risk else "believe"
    if ask == "accuse":
        # People play their good cards and are left holding the poor ones.
        return max(options, key=lambda c: (min(game.favour[c[0]], 3), unseen(c[1]) - worth[c[1]], game.favour[c[0]]))
    return max(options, key=lambda rival: game.favour[rival])
