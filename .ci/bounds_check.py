"""Are the bounds in pyproject.toml true? Wheels must exist for each platform, and the oldest versions must work."""

import os
import re
import shlex
import subprocess
import sys
import tempfile
import tomllib
from pathlib import Path

from workbench_check import play_at_the_workbench

CHECKOUT = Path(__file__).resolve().parent.parent
PROJECT = CHECKOUT / "pyproject.toml"

# The oldest and the newest Python that docs/installing.md promises for each.
PLATFORMS = {
    "x86_64-pc-windows-msvc": ("3.11", "3.15"),
    "x86_64-apple-darwin": ("3.11", "3.13"),
    "aarch64-apple-darwin": ("3.11", "3.15"),
    "aarch64-manylinux_2_28": ("3.11", "3.15"),
    "x86_64-manylinux_2_28": ("3.11", "3.15"),
}

# Beside the README's commands, these reach the libraries that those do not. Each has the exit status that it must give.
MORE_COMMANDS = {
    "--help": 0,
    "simulate --help": 0,
    "simulate": 2,
    "compare orchard --games 2000 --plot orchard.png": 0,
    "dice 2d6 --plot dice.svg": 0,
    "simulate river_barons --games 5 --engine python --csv": 0,
}


def run(command: list[str | Path], status: int = 0, **options) -> str:
    done = subprocess.run(command, capture_output=True, encoding="utf-8", **options)
    if done.returncode != status or "Traceback" in done.stderr or "does not compile" in done.stderr:
        sys.exit(f"bounds-check: {shlex.join(map(str, command))} gave {done.returncode}:\n{done.stderr}")
    return done.stdout


def uv(*arguments: str | Path) -> str:
    return run([sys.executable, "-m", "uv", "--no-python-downloads", *arguments])


def resolve(platform: str, python: str) -> None:
    """pip takes the newest version that the bounds allow, wheel or not. So that is the one that must have a wheel."""
    target = ["--python", sys.executable, "--python-platform", platform, "--python-version", python]
    command = ["pip", "compile", PROJECT, "--no-header", "--no-annotate", *target]
    with_wheels = set(uv(*command, "--only-binary", ":all:").split())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "direct.in").write_text("\n".join(tomllib.loads(PROJECT.read_text())["project"]["dependencies"]))
        command[2] = Path(folder, "direct.in")
        newest = set(uv(*command, "--no-deps").split())
    if lacking := newest - with_wheels:
        sys.exit(f"bounds-check: {', '.join(sorted(lacking))} has no wheel for Python {python} on {platform}")


def try_oldest(folder: Path) -> None:
    uv("venv", "--python", sys.executable, folder / "venv")
    install = ["pip", "install", "--python", folder / "venv"]
    uv(*install, "--only-binary", ":all:", "--resolution", "lowest-direct", "--requirements", PROJECT)
    uv(*install, "--no-deps", "--reinstall-package", "kibitz", CHECKOUT)

    readme = (CHECKOUT / "README.md").read_text(encoding="utf-8")
    name, rules = re.search(r"Save this as `(.+?)`.*?```python\n(.*?)```", readme, re.DOTALL).groups()
    (folder / name).write_text(rules, encoding="utf-8")
    shell = "".join(re.findall(r"```sh(.*?)```", readme, re.DOTALL))
    commands = re.findall(r"^(?:\.venv/bin/)?kibitz (.*)", shell, re.MULTILINE)
    if not commands:
        sys.exit("bounds-check: the README has no commands to try")

    program = folder / "venv" / ("Scripts" if os.name == "nt" else "bin") / "kibitz"
    environment = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
    environment["KIBITZ_CACHE"] = str(folder / "cache")
    for line, status in (dict.fromkeys(commands, 0) | MORE_COMMANDS).items():
        if line.split()[0] != "open":
            run([program, *shlex.split(line, comments=True)], status, env=environment, cwd=folder)
    play_at_the_workbench(program, name, environment, folder)


def main() -> None:
    for platform, pythons in PLATFORMS.items():
        for python in pythons:
            resolve(platform, python)
    with tempfile.TemporaryDirectory() as folder:
        try_oldest(Path(folder))
    print("bounds-check: wheels exist for every platform, and the oldest versions run the README's commands")


if __name__ == "__main__":
    main()
