import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from opgold.cli import main
from opgold.golden.catalogue.lookup import FOLDERS
from opgold.runners.cann.runtime.install import VARIABLES
from opgold.session.chips import CHIPS_FILE

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _apart_from_this_host(tmp_path_factory):
    """The tests give the same results on an Ascend host, and leave the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        for name in VARIABLES:
            patch.delenv(name, raising=False)
        patch.setenv("OPGOLD_EXPLAIN", "0")  # it costs seconds for each run that fails; its own tests give --explain
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(autouse=True)
def _without_the_users_operators(monkeypatch):
    monkeypatch.delenv(FOLDERS, raising=False)
    monkeypatch.delenv(CHIPS_FILE, raising=False)


@dataclass
class Exit:
    returncode: int
    stdout: str
    stderr: str


@pytest.fixture
def opgold(capsys, monkeypatch):
    """The command line in this process: quick, but not for `run`, which starts pytest itself."""

    def call(*arguments):
        monkeypatch.setattr(sys, "argv", ["opgold", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return Exit(stop.value.code, *capsys.readouterr())

    return call


@pytest.fixture
def suite(tmp_path):
    def write(text, name="suite.yaml"):
        path = tmp_path / name
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return write
