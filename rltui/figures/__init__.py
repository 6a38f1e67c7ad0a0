"""Figures for print. Only this file may be imported before Matplotlib is known to be there."""

import os
from pathlib import Path

from rltui.errors import InputError, quoted


def check_installed() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError:
        raise InputError(
            'figures need Matplotlib; install the extra with `pip install ".[plot]"` in rltui\'s '
            "folder, or with `pip install matplotlib`"
        ) from None


def checked_path(name: str | Path) -> Path:
    """Refuse, before any work is done, a file that no figure can be written to."""
    path = Path(name)
    if path.suffix.lower() not in (".svg", ".png", ".pdf"):
        raise InputError(f"{quoted(name)} is no name for a figure; end it with .svg, .png or .pdf")
    if os.path.isdir(path) or not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(f"cannot write {quoted(name)}; name a file in a folder that exists")
    return path
