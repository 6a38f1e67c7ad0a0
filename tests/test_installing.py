import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import hatchling.build

from rltui.world import bundled
from tests.support.terminal import PATIENCE

ROOT = Path(__file__).parents[1]


def test_a_wheel_built_from_the_sdist_runs_and_recompiles_after_an_upgrade(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    sdist = hatchling.build.build_sdist(tmp_path)
    shutil.unpack_archive(tmp_path / sdist, tmp_path, "gztar")
    monkeypatch.chdir(tmp_path / sdist.removesuffix(".tar.gz"))
    site = tmp_path / "site"
    with zipfile.ZipFile(tmp_path / hatchling.build.build_wheel(tmp_path)) as wheel:
        wheel.extractall(site)
    assert sorted(file.stem for file in (site / "rltui" / "worlds").iterdir()) == sorted(
        bundled.names()
    )

    def start():
        command = [
            sys.executable,
            "-m",
            "rltui",
            "mean",
            "--alpha",
            "0.5",
            "--samples",
            "8",
            "--format",
            "csv",
        ]
        return subprocess.Popen(
            command,
            cwd=site,
            stdout=subprocess.PIPE,
            text=True,
            env={
                **os.environ,
                "RLTUI_COMPILE": "always",
                "NUMBA_CACHE_DIR": str(tmp_path / "cache"),
            },
        )

    at_once = [start(), start()]
    assert all("0.5,4.0," in each.communicate(timeout=PATIENCE)[0] for each in at_once)
    assert len(list((tmp_path / "cache").rglob("*.bin"))) == 1

    helper = site / "rltui" / "agents" / "schedule.py"
    helper.write_text(
        helper.read_text("utf-8").replace("        return a\n", "        return a / 2\n"),
        "utf-8",
    )
    assert "0.5,2.0," in start().communicate(timeout=PATIENCE)[0]
