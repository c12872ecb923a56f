import os
import sys
from pathlib import Path

import pytest

from opgold.runners.cann.runtime import device
from opgold.runners.sim.build import SOURCES
from tests.aclnn.conftest import link

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def install(tmp_path_factory):
    """The simulated device, which here passes for a real one, with the stand-ins in its bin."""
    home = tmp_path_factory.mktemp("toolkit")
    base = link(home / "lib64/libsimulated.so", "-DopgoldSimAudit=audit", *SOURCES.glob("*.c"))
    runtime = link(home / "lib64/libacl_rt.so", HERE / "watched_runtime.c", "-ldl", against=[base])
    link(home / "lib64/libnnopbase.so", "-xc", "/dev/null", against=[runtime])
    link(home / "lib64/libopapi_math.so", SOURCES / "kernels/pad_v2.c", against=[base])
    (home / "bin").mkdir()
    for name in ("npusim", "mssanitizer"):
        (tool := home / "bin" / name).write_text(f"#!{sys.executable} -S\n{(HERE / 'stand_in.py').read_text()}")
        tool.chmod(0o755)
    return home


@pytest.fixture
def toolkit(install, tmp_path, monkeypatch):
    monkeypatch.setenv("ASCEND_HOME_PATH", str(install))
    monkeypatch.setenv("ASCEND_OPP_PATH", str(install / "opp"))
    monkeypatch.setenv("PATH", str(install / "bin"), prepend=os.pathsep)
    monkeypatch.setattr(device, "PAUSES", (0, 0, 0))
    monkeypatch.chdir(tmp_path)
    return install
