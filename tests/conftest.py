import sys
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from opgold.cli import main

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=150, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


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
