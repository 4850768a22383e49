"""Which library function stands in for which of Python's."""

from collections.abc import Callable
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

OVERLOADS: dict[Any, Any] = {}
METHODS: dict[tuple[type, str], Any] = {}


def overload(*originals: Any) -> Callable[[Function], Function]:
    def register(function: Function) -> Function:
        OVERLOADS.update(dict.fromkeys(originals, function))
        return function

    return register


def method(names: str, *classes: type) -> Callable[[Function], Function]:
    """`names` are separated by spaces."""

    def register(function: Function) -> Function:
        METHODS.update({(cls, name): function for cls in classes for name in names.split()})
        return function

    return register


def memoised(function: Function) -> Function:
    """Its result depends on its arguments alone, and costs more to work out than to look up."""
    function.__dict__["kibitz_memoised"] = True
    return function


def find_method(cls: type, name: str) -> Any:
    """The twin of one of Python's own methods, or None."""
    for base in cls.__mro__:
        if (base, name) in METHODS or name in vars(base):
            found = METHODS.get((base, name))
            return found.__func__ if isinstance(found, classmethod) else found
    return None
