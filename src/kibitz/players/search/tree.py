"""The tree of `mcts`, which is a hash table of moves. Both engines run this source."""

import math
from typing import Annotated

from kibitz.rules.dialect import add_words, apart, multiply_words, shared, shift_word, word
from kibitz.rules.records import Array, Pointer, Record, Word, allocate

DEEPEST = 256
FREE = 0  # the key in a slot that holds no move
ROOT = 1  # its key


class TreeMove(Record):
    key: Word
    tries: int
    visits: int  # the tries that were not discarded
    offers: int
    reward: float
    is_proved: bool
    proved_rewards: Array[float]  # by seat


class PathStep(Record):
    move: Pointer[TreeMove]
    mover: int
    is_certain: bool  # whether nothing was left to chance before the next step
    open_rivals: int  # how many of the other options are not proved
    best_rival: Pointer[TreeMove]  # of those that are; the move itself if none is


class Tree(Record):
    slot_bits: int
    is_open: bool  # whether the re-deal changes nothing, so that a line of play can be proved
    can_prove: bool  # the same, and no choice on this path was made at the same time as another
    is_for_score: bool  # whether there is no opponent, and no way to lose has been seen
    seeks_rare_scores: bool  # the same, in all of this game's searches
    lowest: float  # of the scores so far, in a game that is played for a score
    highest: float
    mode_after_root: int  # in which this rollout goes on from its first move
    path_key: Word
    depth: int
    path: Annotated[Array[PathStep], DEEPEST]
    moves: Array[TreeMove]

    @shared
    def find(self, key: int, players: int) -> TreeMove:
        """The move with this key, or the free slot that it would get."""
        slot = shift_word(key, 64 - self.slot_bits)
        while True:
            move = self.moves.at(slot, players)
            if move.key == key or move.key == FREE:
                return move
            slot = (slot + 1) & ((1 << self.slot_bits) - 1)

    @apart
    def empty(self, players: int) -> None:
        self.is_for_score = self.seeks_rare_scores = False
        self.lowest, self.highest = math.inf, -math.inf
        for slot in range(1 << self.slot_bits):
            self.moves.at(slot, players).key = FREE

    @shared
    def scaled(self, reward: float) -> float:
        """Win shares are left as they are. Scores are put between 0 and 1."""
        span = self.highest - self.lowest
        return reward if span < 0 else (reward - self.lowest) / span if span else 0.5


@shared
def mixed(key: int, number: int) -> int:
    bits = multiply_words(
        add_words(multiply_words(key, word(0xD1342543DE82EF95)), word(number)), word(0x9E3779B97F4A7C15)
    )
    return (bits ^ shift_word(bits, 29)) | 1


def slot_bits(iterations: int) -> int:
    return iterations.bit_length() + 1


def new_tree(iterations: int, players: int) -> Tree:
    return allocate(Tree, 1 << slot_bits(iterations), players)
