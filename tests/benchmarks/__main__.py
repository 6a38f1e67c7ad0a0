"""Measure rltui beside its peers: uv run --group peers python -m tests.benchmarks [SECTION]..."""

import importlib
import os
import sys
import tempfile
from contextlib import chdir

from rltui.compiled.policy import policy

SECTIONS = (
    "startup",
    "app",
    "ssh",
    "leading",
    "commands",
    "learning",
    "solving",
    "teaching",
    "wide",
)


def main():
    chosen = sys.argv[1:] or SECTIONS
    if not set(chosen) <= set(SECTIONS):
        sys.exit(f"the sections are {', '.join(SECTIONS)}")
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Start-up is timed as users have it.
    policy.mode = "always"  # For calls in this process. Commands choose as they do for users.
    modules = {name: f"tests.benchmarks.{name}" for name in chosen}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        for name, module in modules.items():
            print(f"\n## {name}\n\n| Work | Measured | Target |\n|---|---|---|", flush=True)
            importlib.import_module(module).run()


main()
