import shutil

import pytest

from opgold.runners.cann.runtime import device
from opgold.runners.sim.graph.build import built_home


@pytest.fixture
def ge_home(tmp_path, monkeypatch):
    """The simulated GE as an install, without a runtime."""
    home = tmp_path / "my cann 工具"
    shutil.copytree(built_home(), home)
    monkeypatch.setenv("ASCEND_HOME_PATH", str(home))
    monkeypatch.setattr(device, "PAUSES", (0, 0, 0))
    return home
