"""A real `dask scheduler` and real `dask worker` processes, on loopback."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import distributed

import kibitz
from kibitz.report.formats.as_json import as_json

LOOPBACK = "127.0.0.1"

# Each compile ends by renaming its entry in the cache, and every process of a worker notes that.
_COUNTING = """\
import os, sys
def note(event, arguments):
    if event == "os.rename" and str(arguments[1]).endswith(".program") and ".tuned" not in str(arguments[1]):
        with open({log!r}, "a") as log:
            print(arguments[1], file=log)
sys.addaudithook(note)
"""


class Worker:
    """Its working folder, its cache and its temporary files are its own."""

    def __init__(self, address, folder, source, has_nanny, environment):
        self.folder, self._log = folder, folder / "compiles"
        (folder / "tmp").mkdir(parents=True)
        self._log.touch()
        (folder / "sitecustomize.py").write_text(_COUNTING.format(log=str(self._log)))
        own = {
            "KIBITZ_CACHE": str(folder / "cache"),
            "TMPDIR": str(folder / "tmp"),
            "PYTHONPATH": os.pathsep.join(map(str, [folder, source])),
        }
        flags = ["--name", folder.name, "--nthreads", "2", "--memory-limit", "0"]
        flags.append("--nanny" if has_nanny else "--no-nanny")
        self.process = _dask(["worker", address, *flags], folder, own | environment)

    def compiles(self):
        return len(self._log.read_text().splitlines())


class Scheduler:
    def __init__(self, folder):
        self._folder, self._started, self.workers = folder, 0, []
        file = folder / "scheduler.json"
        # A scheduler needs only Dask.
        (folder / "kibitz.py").write_text("raise ImportError('this machine has no kibitz')")
        flags = ["--port", "0", "--scheduler-file", str(file)]
        self.process = _dask(["scheduler", *flags], folder, {"PYTHONPATH": str(folder)})
        wait_until(lambda: file.exists() and file.read_text().rstrip().endswith("}"))
        self.address = json.loads(file.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start_worker(self, source=None, has_nanny=False, **environment):
        self._started += 1
        folder = self._folder / f"worker-{self._started}"
        source = source or Path(kibitz.__file__).parent.parent
        self.workers.append(Worker(self.address, folder, source, has_nanny, environment))
        return self.workers[-1]

    def wait(self):
        wait_until(lambda: len(self.client.nthreads()) == len(self.workers))

    def kill(self, worker):
        self.workers.remove(worker)
        worker.process.kill()
        worker.process.wait()

    def plays(self):
        """How many stretches each worker has played, by its folder's name."""

        def count(dask_worker):
            ended = {event[0] for event in dask_worker.state.log if event[1:3] == ("executing", "memory")}
            return dask_worker.name, sum(str(key).startswith("kibitz-play") for key in ended)

        return dict(self.client.run(count).values())

    def stop(self):
        self.client.close()
        for worker in list(self.workers):
            self.kill(worker)
        self.process.kill()
        self.process.wait()


def _dask(arguments, folder, environment):
    quiet = ["--host", LOOPBACK, "--no-dashboard", "--dashboard-address", f"{LOOPBACK}:0"]
    with (folder / "log").open("w") as log:
        command = [sys.executable, "-m", "dask", *arguments, *quiet]
        return subprocess.Popen(command, cwd=folder, env=os.environ | environment, stdout=log, stderr=log)


def wait_until(holds):
    deadline = time.monotonic() + 120
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def figures(result):
    """All of a result but its times."""
    return {key: value for key, value in json.loads(as_json(result)).items() if key != "seconds"}
