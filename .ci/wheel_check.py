"""Builds the sdist, and from it the wheel, and uses that as a stranger would: in a fresh venv, with no C compiler.

With an argument, such as a git+file:// URL, it installs that instead.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import venv
import zipfile
from pathlib import Path

from workbench_check import play_at_the_workbench

CHECKOUT = Path(__file__).resolve().parent.parent
KINDS = {".py", ".rcy", ".csv", ".html", ".css", ".js", ".svg", ".typed"}


def require(holds: object, complaint: str) -> None:
    if not holds:
        sys.exit(f"wheel-check: {complaint}")


def build(folder: Path) -> Path:
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, CHECKOUT], check=True, stdout=subprocess.DEVNULL)
    [wheel] = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        packed = {name for name in archive.namelist() if ".dist-info/" not in name}
    source = CHECKOUT / "src"
    wanted = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.suffix in KINDS}
    require(packed >= wanted, f"the wheel lacks {sorted(wanted - packed)}")
    require(packed <= wanted, f"the wheel should not hold {sorted(packed - wanted)}")
    require(wheel.name.endswith("-py3-none-any.whl"), f"{wheel.name} is tied to a platform")
    return wheel


def try_out(requirement: str, folder: Path) -> None:
    venv.create(folder / "venv", with_pip=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    environment = {name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "CC", "CXX")}
    # Only ready-made wheels will do for what kibitz needs, since anything else might call for a compiler.
    install = [programs / "python", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile"]
    subprocess.run([*install, "--only-binary", ":all:", requirement], check=True, env=environment, cwd=folder)
    environment |= {"PATH": str(programs), "KIBITZ_CACHE": str(folder / "cache")}

    def kibitz(*arguments: str, status: int = 0) -> str:
        command = [shutil.which("kibitz", path=programs) or "kibitz", *arguments]
        done = subprocess.run(command, env=environment, cwd=folder, capture_output=True, encoding="utf-8")
        require(done.returncode == status, f"kibitz {' '.join(arguments)} gave {done.returncode}:\n{done.stderr}")
        return done.stderr if status else done.stdout

    require(kibitz("--version").startswith("kibitz "), "--version says nothing")
    comparison = json.loads(kibitz("compare", "orchard", "--games", "2000", "--json"))
    require(comparison["engine"] == "native", "Orchard did not run natively")
    kibitz("report", "pairs", "--games", "200", "--out", "pairs.html")
    require("Pairs" in (folder / "pairs.html").read_text(encoding="utf-8").title(), "the report is not about Pairs")
    for game in ("river_barons", "pairs_recycle"):
        kibitz("simulate", game, "--games", "5", "--engine", "python")
    kibitz("new", "trial")
    play_at_the_workbench(shutil.which("kibitz", path=programs), "trial.py", environment, folder)
    refusal = kibitz("simulate", "pig", "--cluster", "local", status=1)
    require("kibitz[cluster]" in refusal, f"without its extra, --cluster says:\n{refusal}")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        requirement = sys.argv[1] if len(sys.argv) > 1 else str(build(folder / "dist"))
        try_out(requirement, folder)
    print(f"wheel-check: {Path(requirement).name} installs and runs")


if __name__ == "__main__":
    main()
