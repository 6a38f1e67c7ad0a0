"""Load a class from a user's Python file, as the file and its helpers are at this moment."""

import os
import sys
from itertools import count
from pathlib import Path
from types import ModuleType

from rltui import files
from rltui.agents.user_errors import InterfaceError, reporting_errors_in
from rltui.errors import InputError, Place, at, unknown

_numbers = count()
# For each folder that an agent came from, the modules that were loaded before its code first ran.
_loaded_before: dict[Path, set[str]] = {}


def load_class(path: str, name: str) -> tuple[type, tuple[Path, ...]]:
    """The class, and the files that it came from. With no name, it is the file's only agent."""
    source, folder = files.read_text(Path(path)), Path(path).resolve().parent
    _prepare_imports(folder)
    files.record_opened_files()
    module = ModuleType(f"rltui_agent_{next(_numbers)}")
    module.__file__ = str(Path(path).resolve())
    sys.modules[module.__name__] = module  # Dataclasses look their module up.
    # Python trusts a cached helper whose size is the same and that was saved in the same second.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        with reporting_errors_in(path):
            exec(compile(source, path, "exec", dont_inherit=True), module.__dict__)
    finally:
        sys.dont_write_bytecode = before

    classes = {key: value for key, value in vars(module).items() if isinstance(value, type)}
    with at(Place(path)):
        name = name or _only_agent(classes, module)
        if not classes:
            raise InputError(f"the file defines no class; add class {name}")
        if name not in classes:
            raise unknown("class", name, classes)
    return classes[name], (Path(path), *_helpers(folder).values())


def _only_agent(classes: dict[str, type], module: ModuleType) -> str:
    """A class that others are built on does not count."""
    own = {
        each: name
        for name, each in classes.items()
        if each.__module__ == module.__name__ and hasattr(each, "update")
    }
    bases = {base for each in own for base in each.__mro__[1:]}
    names = [name for each, name in own.items() if each not in bases]
    if not names:
        raise InterfaceError("the file defines no class with a method called update")
    if len(names) > 1:
        raise InputError(f"the file defines {' and '.join(names)}; name one, as in FILE.py:Class")
    return names[0]


def _prepare_imports(folder: Path) -> None:
    """Helpers beside the file can be imported, and none is left over from an earlier load."""
    for earlier in _loaded_before:
        for name in _helpers(earlier):
            del sys.modules[name]
    if folder not in _loaded_before:
        _loaded_before[folder] = set(sys.modules)
    # It goes after the libraries, but before other agents' folders, whose helpers may be namesakes.
    others = [str(each) for each in _loaded_before if each != folder]
    place = min(
        (sys.path.index(each) for each in others if each in sys.path), default=len(sys.path)
    )
    if str(folder) not in sys.path[:place]:
        sys.path.insert(place, str(folder))


def _helpers(folder: Path) -> dict[str, Path]:
    """The modules that agents have imported from a folder."""
    found = {}
    for name in sys.modules.keys() - _loaded_before[folder]:
        top = name.partition(".")[0]
        file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
        if top != "rltui" and file.startswith((f"{folder / top}.py", f"{folder / top}{os.sep}")):
            found[name] = Path(file)
    return found
