import pytest
import yaml

from opgold import load_cases


@pytest.fixture
def write(tmp_path):
    """A suite with one case, `it`, in the folder that the test's data files go to."""

    def written(op, /, **arguments):
        path = tmp_path / "suite.yaml"
        path.write_text(yaml.safe_dump({"op": op, "cases": {"it": arguments}}, sort_keys=False), encoding="utf-8")
        return path

    return written


@pytest.fixture
def case_of(write):
    return lambda op, /, **arguments: load_cases(write(op, **arguments))[0]


@pytest.fixture
def settled(monkeypatch):
    """As if each file had been written long ago, so that what is known of it is kept."""
    monkeypatch.setattr("opgold.golden.data.recorded._SETTLING_NANOSECONDS", -(10**9))
