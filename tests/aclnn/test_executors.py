"""CANN lets a caller destroy only a repeatable executor. Phase 2 releases any other."""

import shutil
import subprocess

import pytest

from opgold.runners.cann.runtime import device
from opgold.runners.sim.build import built_library
from tests.aclnn.helpers import named, run_all, verdicts

UNSAFE_TO_LAUNCH = "arg_max_grad/d_limit"
ACCEPTING = """
int32_t aclDestroyAclOpExecutor(aclOpExecutor *);
int32_t aclnnArgMaxGradGetWorkspaceSize(void *x, void *i, void *u, int64_t d, void *y, uint64_t *size, void **it)
{{
    int32_t status = finish_phase_1((aclOpExecutor){{.reshapes = {reshapes}}}, size, (aclOpExecutor **)it);
    {more};
    return status;
}}
DEFINE_PHASE_2(aclnnArgMaxGrad)
"""


@pytest.fixture
def accepted(cann, tmp_path, monkeypatch):
    def run(count, reshapes=0, more=""):
        cann.vendor(tmp_path / "vendor", ACCEPTING.format(reshapes=reshapes, more=more))
        monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
        return run_all(named(UNSAFE_TO_LAUNCH) * count, "aclnn")

    return run


def test_an_executor_that_is_not_launched_is_destroyed(accepted, cann, monkeypatch):
    monkeypatch.setattr(device, "MOST_ABANDONED_EXECUTORS", 1)
    assert verdicts(accepted(3)) == [("fail", "wrongly_accepted")] * 3
    assert [status for _, status in cann.log("finalize")] == [0, 0]  # the probe's worker, and one more


def test_the_simulated_device_refuses_to_destroy_one_that_is_not_repeatable(accepted):
    [result] = accepted(1, more="aclDestroyAclOpExecutor(*it)")
    assert (result.reason, "an executor that is not repeatable" in result.message) == ("harness_error", True)


def test_a_worker_that_had_to_abandon_many_is_replaced(accepted, cann, monkeypatch):
    monkeypatch.setattr(device, "MOST_ABANDONED_EXECUTORS", 2)
    assert verdicts(accepted(5, reshapes=1)) == [("fail", "wrongly_accepted")] * 5
    assert [status for _, status in cann.log("finalize")] == [0] * 4


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
def test_a_repro_destroys_it_too(opgold, tmp_path):
    assert opgold("repro", UNSAFE_TO_LAUNCH, "--out", tmp_path / "it").returncode == 0
    (tmp_path / "plant.cpp").write_text(
        'extern "C" void opgoldSimPlant(const char *); int planted = (opgoldSimPlant("no_axis_limit"), 0);'
    )
    subprocess.run(["g++", "-std=c++17", "it/repro.cpp", "plant.cpp", built_library()], cwd=tmp_path, check=True)
    ending = subprocess.run([tmp_path / "a.out"], cwd=tmp_path / "it", capture_output=True, text=True, check=False)
    assert ("phase 1 returned 0" in ending.stdout, "aclFinalize" in ending.stdout) == (True, False), ending.stdout
