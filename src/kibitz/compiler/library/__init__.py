"""Python's builtins and standard library, written in the subset. This code is compiled, and never run by CPython.

A test on types (`isinstance`, the length of a fixed tuple) is decided by the compiler, and costs nothing.
An iterator here is a value, so each is looped over or passed on once. A bare `raise` is for the very
exception that CPython raises. Where we only cannot go on, `give_up()` hands the game to CPython.
"""
