"""Plays native games on one thread, while another looks at which line of the rules is running."""

import dataclasses
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from kibitz.compiler.machine import ProfileRegisters
from kibitz.compiler.program import Source
from kibitz.engine.core.interface import Batch
from kibitz.engine.native.engine import NativeEngine
from kibitz.rules.source.places import Place

LOOKS, _PAUSE_SECONDS = 3000, 0.0002
_ENDLESS = 2**62


class ProfiledEngine(NativeEngine):
    may_draft = False

    def source(self) -> Source:
        return dataclasses.replace(super().source(), is_profiled=True)

    def sample(self, lineup: tuple[int, ...], seed: int, looks: int = LOOKS) -> Counter[Place | None]:
        """How often each line was found running. None stands for kibitz's own work between games."""
        worker, found = self.worker(), Counter[int]()
        worker.on_trap = lambda game, totals: None
        registers = worker.host.block.registers(ProfileRegisters)
        with ThreadPoolExecutor(1, "kibitz worker") as pool:
            playing = pool.submit(worker.play, Batch(lineup, seed, 0, _ENDLESS))
            try:
                for _ in range(looks):
                    time.sleep(_PAUSE_SECONDS)
                    if worker.host.progress() is not None:
                        found[registers.line] += 1
            finally:
                worker.interrupt()
            playing.result()
        places = [None, *(Place(*each).original() for each in self.executable.program.lines)]
        samples = Counter[Place | None]()
        for number, count in found.items():
            place = places[number]
            samples[place and Place(place.file, place.line)] += count
        return samples
