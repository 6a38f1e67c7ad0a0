"""The disk cache of machine code: one checksummed file for each kernel and signature.

A missing, damaged or unwritable file only costs a compilation, so nothing here raises `OSError`.
"""

import functools
import importlib.util
import os
import shutil
import sys
import time
import zlib
from contextlib import suppress
from pathlib import Path

_KERNEL_PACKAGES = ("compiled", "mdp", "agents", "run", "mean")
_CHECKSUM_BYTES = 4
_MAX_AGE_SECONDS = 30 * 24 * 3600


@functools.cache
def get_root_directory() -> Path:
    """Return the directory that holds the caches of all installed versions."""
    if numba_directory := os.environ.get("NUMBA_CACHE_DIR"):
        return Path(numba_directory, "rltui").absolute()
    import platformdirs

    return platformdirs.user_cache_path("rltui", appauthor=False) / "kernels"


@functools.cache
def compute_fingerprint() -> str:
    """Return a hash of all that determines the machine code, except the processor.

    A kernel inlines helpers from other files, so the hash covers whole packages.
    """
    package = Path(__file__).parents[1]
    sources = [file for name in _KERNEL_PACKAGES for file in (package / name).rglob("*.py")]
    sources = [*sorted(sources), package / "primitives.py"]
    numba = importlib.util.find_spec("numba")
    if numba and numba.origin:
        sources.append(Path(numba.origin).with_name("_version.py"))
    checksum = zlib.crc32(b"".join(file.read_bytes() for file in sources))
    return f"{sys.implementation.cache_tag}-{checksum:08x}"


def get_path(file_name: str) -> Path:
    """Return the path of a file in the cache of this version."""
    return get_root_directory() / compute_fingerprint() / file_name


def read_entry(path: Path) -> bytes | None:
    """Return the data in `path`, or None if it is missing or damaged.

    Damaged machine code can still unpickle, and would then crash the process.
    """
    try:
        content = path.read_bytes()
    except OSError:
        return None
    checksum, data = content[:_CHECKSUM_BYTES], content[_CHECKSUM_BYTES:]
    return data if data and checksum == _compute_checksum(data) else None


def write_entry(path: Path, data: bytes) -> None:
    """Store `data` in `path`. An interrupted write fails the checksum, and so counts as missing."""
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_compute_checksum(data) + data)


def delete_stale_versions(current_directory: Path) -> None:
    """Delete the siblings of `current_directory` that have not been written to for 30 days."""
    with suppress(OSError):
        for directory in current_directory.parent.iterdir():
            age = time.time() - directory.stat().st_mtime
            if directory != current_directory and age > _MAX_AGE_SECONDS:
                shutil.rmtree(directory)


def _compute_checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)
