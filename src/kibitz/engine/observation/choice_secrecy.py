"""Which of the rules' choices give a hidden card away. Trial games find that out, and all else goes by it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from kibitz.rules.table import current

# How secret a question is.
NAMES_OPENLY, STANDS_FOR_CARDS, HAS_PRIVATE_ASK, IS_HIDDEN, IS_REVEALED = (1 << bit for bit in range(5))


@dataclass(frozen=True, slots=True)
class ChoiceSecrecy:
    """By the number of the line that chooses. At any other line, an option that holds a hidden card is a secret."""

    open_lines: frozenset[int] = frozenset()  # their options only name cards, as a claim does
    # Their options stand for hidden cards, as the cards' names do: all but these words.
    stand_ins: Mapping[int, frozenset[str]] = field(default_factory=dict)
    private_asks: frozenset[int] = frozenset()  # their `ask` depends on what other seats cannot see
    # The names of questions and fields for which the user has overruled all that.
    hidden: frozenset[str] = frozenset()
    revealed: tuple[str, ...] = ()

    def of_question(self, line: int, ask: str | None) -> int:
        return (
            NAMES_OPENLY * (line in self.open_lines)
            | STANDS_FOR_CARDS * (line in self.stand_ins)
            | HAS_PRIVATE_ASK * (line in self.private_asks and ask not in self.revealed)
            | IS_HIDDEN * (ask in self.hidden)
            | IS_REVEALED * (ask in self.revealed)
        )


# Native code asks the host, which answers once for each question.


def question_secrecy(line: int, ask: str | None) -> int:
    secrecy: int = current.account.choices.of_question(line, ask)
    return secrecy


def is_open_word(line: int, word: str) -> bool:
    return word in current.account.choices.stand_ins[line]
