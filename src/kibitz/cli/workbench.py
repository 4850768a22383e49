"""`open`: starts the workbench, and says where it is."""

import json
import sys
import threading
import webbrowser
from collections.abc import Mapping
from typing import Any

from kibitz.analysis.plan import read_count, read_effort
from kibitz.cli.command_runner import plain_errors
from kibitz.workbench import network, server
from kibitz.workbench.runs import Options
from kibitz.workbench.workbench import Workbench


def serve(flags: Mapping[str, Any]) -> None:
    def announce(bench: Workbench) -> None:
        print(json.dumps({"address": bench.address}) if flags["as_json"] else bench.address, flush=True)
        notes = ["The workbench is at that address. Keep it to yourself. Ctrl-C stops it."]
        if bench.is_shared and (addresses := network.own_addresses()):
            notes.append(f"Playtesters can reach {addresses[0]}:{bench.port}. Their links are under Playtests.")
        elif bench.is_shared:
            notes.append("This machine is on no network, so the seats' links work only here.")
        print("\n".join(notes), file=sys.stderr, flush=True)
        if not flags["no_browser"]:
            threading.Thread(target=webbrowser.open, args=(bench.address,), daemon=True).start()

    with plain_errors():
        port = None if flags["port"] is None else read_count("port", flags["port"], 0, 65535)
        jobs = None if flags["jobs"] is None else read_count("jobs", flags["jobs"], 1, 10**6)
        options = Options(read_effort(flags["effort"]), flags["quick"], jobs)
        server.serve(flags["game"], options, port, flags["share"], announce)
