"""What stands in for a number that play only adds to. This is compiled."""

from typing import Any

from kibitz.compiler.intrinsics import in_strategy
from kibitz.compiler.library.syntax_support import give_up


def is_solving() -> bool:
    """Whether the solver collects the amounts at each stop. Otherwise a reward behaves as the number itself does."""
    return False


class Reward:
    """Each method checks what the search of the rules' text can only make likely, and traps if it does not hold."""

    def __init__(self, holder: object, amount: Any) -> None:
        self.holder = holder  # of the field; None for a local variable
        self.amount = amount
        self.is_in_use = False  # whether its value has been read, for an addition or for the result

    def begin(self, holder: object) -> "Reward":
        """Before the amount to add is worked out. Python would lose whatever that itself added."""
        if holder is not self.holder or self.is_in_use or in_strategy():
            give_up()
        self.is_in_use = True
        return self

    def add(self, amount: Any) -> None:
        self.amount, self.is_in_use = self.amount + amount, False

    def subtract(self, amount: Any) -> None:
        self.amount, self.is_in_use = self.amount - amount, False

    def start_at(self, amount: Any) -> None:
        self.amount, self.is_in_use = amount, False

    def read(self, holder: object) -> Any:
        """As a term of the result. Nothing may be added from now on."""
        if holder is not self.holder:
            give_up()
        self.is_in_use = True
        return 0 if is_solving() else self.amount
