"""What an accelerator adds to a call, acted out on the CPU: races, and faults that outlast their launch."""

import itertools
from dataclasses import replace
from types import SimpleNamespace

import pytest
import torch

import opgold
from opgold.runners.torch.backend import TorchBackend
from opgold.runners.torch.devices import DeviceError, launching
from tests.kernels.test_torch_backend import OWN, verdicts

ILLEGAL = "CUDA error: an illegal memory access was encountered"
FAULTY = f"""
from opgold.runners.torch.devices import DeviceError

calls, is_spoilt = 0, False

def faults_in_the_second_launch(self, dim):
    global calls, is_spoilt
    calls += 1
    is_spoilt |= dim == 2 or (calls == 2 and self.shape[1] == 50)
    if is_spoilt:
        raise DeviceError("{ILLEGAL}")
    return self.double().softmax(dim).to(self.dtype)
"""


@pytest.mark.parametrize("raised", [None, RuntimeError("an error of a later call"), NotImplementedError()])
def test_a_fault_of_the_device_outranks_what_the_function_raises(monkeypatch, raised):
    faults = []

    def synchronize():
        if faults:
            raise RuntimeError(faults[0])

    def launch(*caused):
        with launching(SimpleNamespace(type="cuda"), [], hf32=False):
            faults.extend(caused)
            raise_or_return()

    def raise_or_return():
        if raised:
            raise raised

    event = SimpleNamespace(record=lambda: None, elapsed_time=lambda end: 1.0)
    monkeypatch.setattr(torch.cuda, "Event", lambda enable_timing: event)
    monkeypatch.setattr(torch.cuda, "synchronize", synchronize)
    if raised:
        with pytest.raises(type(raised)):
            launch()
    with pytest.raises(DeviceError, match=ILLEGAL):
        launch(ILLEGAL)


def test_a_fault_costs_one_case_and_is_no_refusal(tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    found = verdicts(f"{tmp_path}/faulty.py:faults_in_the_second_launch", all_cases=True)
    assert found == ["device_error", "pass", "device_error"]


def test_check_kernel_ends_with_the_call_that_spoilt_the_device():
    spoilt_by = []

    def kernel(x):
        if spoilt_by or len(x) > 100:
            spoilt_by.append(len(x))
            raise DeviceError(f"{ILLEGAL}\nCompile with TORCH_USE_CUDA_DSA")
        return x * 2

    with pytest.raises(AssertionError, match=f"device_error.*\n  the device reported: {ILLEGAL}\n") as caught:
        opgold.check_kernel(kernel, lambda x: x * 2, [(torch.ones(8),)], seconds=240)
    [length] = spoilt_by
    assert f"for x float32[{length}]" in str(caught.value)


@pytest.mark.parametrize("order", ["010101", "0100101"])
def test_a_race_is_not_taken_for_a_read_of_the_guards_or_the_poison(order):
    """By chance, its first results follow the guards, or the poison."""
    turns = itertools.chain(order, itertools.repeat("0"))

    def kernel(x):
        return (x / 3).nextafter(x) if next(turns) == "1" else x / 3

    assert opgold.check_kernel(kernel, lambda x: x / 3, [(torch.full([8], 1.25),)], seconds=0).passed


@pytest.fixture
def _as_if_on_a_device(monkeypatch):
    probe = TorchBackend.probe

    def named(settings):
        machine = probe(settings)
        return replace(machine, details=machine.details | {"hardware": "a card"})

    monkeypatch.setattr(TorchBackend, "probe", named)


@pytest.mark.usefixtures("_as_if_on_a_device")
def test_a_crash_on_the_host_is_not_held_against_the_device(tmp_path):
    crash = "len(x) == 4 and not torch.backends.mkldnn.enabled and ctypes.string_at(0)"  # only the first try is without
    (tmp_path / "thrice.py").write_text("import ctypes, torch" + OWN.replace("time.sleep(99 * (len(x) == 4))", crash))
    (tmp_path / "thrice.yaml").write_text("op: thrice\nbase: {dtype: float16, shape: [4]}\nvary: {shape: [[5]]}")
    results = opgold.run_cases(opgold.load_cases(ops=[tmp_path, "thrice"]), "torch")
    assert (list(results.outcome), results.reason[0]) == (["error", "pass"], "crash")
    assert "the device was not called" in results.message[0]
