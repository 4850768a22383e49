"""The map of the source matches the source."""

import re
import tomllib
from pathlib import Path

ROOT = Path(__file__).parents[2]
SOURCE = ROOT / "src" / "kibitz"
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
PATHS = set(re.findall(r"`([\w/]+(?:/|\.py))`", PAGE))


def test_every_path_on_the_page_exists():
    folders = ROOT, SOURCE, SOURCE / "compiler", SOURCE / "engine" / "observation", SOURCE / "engine" / "solving"
    assert len(PATHS) > 50
    assert {path for path in PATHS if not any((folder / path).exists() for folder in folders)} == set()


def test_every_package_and_every_folder_of_the_engine_is_on_the_page():
    packages = [*SOURCE.glob("*/__init__.py"), *SOURCE.glob("engine/*/__init__.py")]
    assert {f"{path.parent.relative_to(SOURCE).as_posix()}/" for path in packages} - PATHS == set()


def test_the_packages_are_listed_in_the_order_that_is_enforced():
    contracts = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["tool"]["importlinter"]
    layers = [layer.strip("()") for layer in contracts["contracts"][0]["layers"]]
    assert re.findall(r"^\| `(\w+)/` \|", PAGE, re.MULTILINE) == layers
