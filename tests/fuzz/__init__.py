"""Feeds damaged and made-up input to every reader. Each must answer or refuse: no traceback, hang or runaway memory.

python -m tests.fuzz --seconds 60 [READER...]
"""
