"""The lessons that come with rltui. This module stays light, for `rltui lessons` and completion."""

import tomli

from rltui import files
from rltui.world.bundled import folder_of

FIRST = "tour"
_NAMES = (FIRST, "planning", "lecture", "control")  # In the order to take them.


def names() -> list[str]:
    return list(_NAMES)


def text(name: str) -> str:
    return files.with_plain_newlines(files.read_text(folder_of("lessons") / f"{name}.txt"))


def described(name: str) -> dict[str, str]:
    settings = tomli.loads(text(name).partition("\n[")[0])
    return {"name": name, "title": settings["title"], "about": settings["about"]}
