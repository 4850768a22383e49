"""Loads what the children need, once, in the process from which they are forked."""

import gc
import signal
from importlib import import_module

from kibitz.workbench.processes import Channel

# Ctrl-C is the server's to answer.
signal.signal(signal.SIGINT, signal.SIG_IGN)
gc.set_threshold(50_000)
for _module in ("describe", "figures", "table"):
    import_module(f"{__package__}.{_module}")
# A first run loads whatever is imported only when it is needed.
import_module("kibitz").simulate("pig", games=1, engine="python")
gc.freeze()


def nothing(channel: Channel) -> None:
    """Starting a child is what loads this module."""
