"""The checks on `-o` that come before any work."""

from collections.abc import Mapping
from pathlib import Path

from rltui.errors import InputError, Place, at


def figure_path(name: str | None, its_options: Mapping[str, object]) -> Path | None:
    """`its_options` are the flags, with their values, that mean nothing without a figure."""
    if name is None:
        for flag, value in its_options.items():
            if value:
                raise InputError("this is for a figure; add -o FILE.svg", Place(flag))
        return None
    from rltui import figures

    with at(Place("-o")):
        path = figures.checked_path(name)
        figures.check_installed()
    return path
