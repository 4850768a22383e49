"""Which setting meets my target?"""

from kibitz.analysis.balancing.results import Balance
from kibitz.analysis.balancing.searching import balance

__all__ = ["Balance", "balance"]
