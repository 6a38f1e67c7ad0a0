"""The worlds that come with rltui. This module stays light, for `rltui worlds` and completion."""

from pathlib import Path

import tomli

from rltui import files

DEFAULT = "four-by-three"
_ALIASES = {"maximization-bias": "maximisation-bias"}


def folder_of(kind: str) -> Path:
    """A wheel has the folder inside the package. In a clone it lies beside the package."""
    package = Path(__file__).parents[1]
    return package / kind if (package / kind).is_dir() else package.parent / kind


def names() -> list[str]:
    """The default world, then the others in alphabetical order."""
    found = (file.stem for file in folder_of("worlds").glob("*.txt"))
    return sorted(found, key=lambda name: (name != DEFAULT, name))


def list_accepted_names() -> list[str]:
    """Return every name that opens a bundled world: `names()` and their alternative spellings."""
    return [*names(), *_ALIASES]


def text(name: str) -> str:
    return files.read_text(folder_of("worlds") / f"{_ALIASES.get(name, name)}.txt")


def described(name: str) -> dict[str, str]:
    """A world's title and what it teaches."""
    settings = tomli.loads(text(name).partition("\n---\n")[0])
    return {"name": name, "title": settings["title"], "about": settings["about"]}
