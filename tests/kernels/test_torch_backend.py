"""`--backend torch`, and the deadline on `cpu`."""

import json
import shlex
from types import SimpleNamespace

import pytest
import torch

import opgold as library
from opgold.runners.torch.devices import launching
from tests.helpers import load, spawn

KERNELS = """
import ctypes, os, time, warnings
import torch

def softmax(self, dim):
    return self.double().softmax(dim).to(self.dtype)

def filled(self, out, dim=-1):
    out.copy_(softmax(self, dim))

def unwritten(self, dim, out):
    out[1:] = softmax(self, dim)[1:]

def zeroes(self, dim):
    return (softmax(self, dim), self.zero_())[0]

def overrun(self, dim, out):
    out.as_strided([1], [1], out.storage_offset() - 1).zero_()
    filled(self, out, dim)

def dense(self, dim):
    return softmax(self.as_strided(self.shape, torch.empty(self.shape).stride()), dim)

def nothing(self):
    pass

def lacking(self):
    raise NotImplementedError("not yet")

def raising(self):
    raise RuntimeError("no")

def fragile(self, dim):
    if self.shape[0] == 3:
        ctypes.string_at(0)
    time.sleep(99 * (self.shape[0] == 4))
    return softmax(self, dim)

def long_rows(self, dim):
    return softmax(self, dim) * (1 + (self.shape[-1] > 20))

def warns(self, dim):
    warnings.warn("CAUTION: The operator is not supported and will fall back to run on the CPU.")
    return softmax(self, dim)

def prints(self, dim):
    os.write(2, b"[W] The operator will fall back to run on the CPU.")
    return softmax(self, dim)

def misspelt(self, axis):
    pass
"""
SUITE = """
op: softmax
cases:
  plain: {self: {dtype: float32, shape: [2, 50]}}
  stepped: {self: {dtype: float16, shape: [2, 5], strides: [12, 2]}}
  bad_axis: {self: {dtype: float32, shape: [2, 5]}, dim: 2, expect: reject}
"""


@pytest.fixture
def kernels(tmp_path):
    (tmp_path / "kernels.py").write_text(KERNELS)
    return tmp_path / "kernels.py"


def verdicts(kernel, suite=SUITE, **options):
    results = library.run_cases(load(suite), "torch", kernel=kernel and str(kernel), **options)
    assert not results.on_device.any()
    return [row.reason or row.outcome for row in results.fillna({"reason": ""}).itertuples()]


@pytest.mark.parametrize(
    ("name", "plain", "stepped"),
    [
        ("softmax", "pass", "pass"),
        ("filled", "pass", "pass"),
        ("unwritten", "unwritten", "unwritten"),
        ("nothing", "unwritten", "unwritten"),
        ("zeroes", "input_modified", "input_modified"),
        ("overrun", "overrun", "overrun"),
        ("dense", "pass", "overread"),
        ("lacking", "not_supported", "not_supported"),
        ("raising", "wrongly_rejected", "wrongly_rejected"),
        ("warns", "cpu_fallback", "cpu_fallback"),
        ("prints", "cpu_fallback", "cpu_fallback"),
    ],
)
def test_a_function_gets_the_checks_of_a_device_call(kernels, name, plain, stepped):
    assert verdicts(f"{kernels}:{name}") == [plain, stepped, "aclnn_only"]


def test_negative_cases_count_only_if_asked_for(kernels):
    assert verdicts(f"{kernels}:softmax", all_cases=True)[2] == "pass"
    assert verdicts("torch:exp", all_cases=True) == ["mismatch", "mismatch", "wrongly_accepted"]


def test_a_crash_or_a_hang_costs_one_case(kernels):
    suite = "op: softmax\nbase: {dtype: float32, shape: [3, 5]}\nvary: {shape: [[4, 5], [5, 5]]}"
    assert verdicts(f"{kernels}:fragile", suite, timeout=3) == ["crash", "timeout", "pass"]


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ({"kernel": "{}"}, "FILE.py:NAME"),
        ({"kernel": "{}x.py:f"}, "no such file"),
        ({"kernel": "{}:softmx"}, "did you mean 'softmax'"),
        ({"kernel": "{}:misspelt"}, "unknown argument 'axis'"),
        ({"kernel": "no_such_module:f"}, "cannot be imported"),
        ({"torch_device": "npu"}, "torch_npu"),
        ({"torch_device": "gpu"}, "cannot use the device 'gpu"),
    ],
)
def test_bad_usage_is_named(kernels, options, named):
    options = {name: value.format(kernels) for name, value in options.items()}
    with pytest.raises(ValueError, match=named):
        library.run_cases(load(SUITE), "torch", **options)


def test_a_run_with_its_report_its_rerun_line_and_shrink(kernels, suite, tmp_path):
    words = [suite(SUITE), "--backend", "torch", "--kernel", "kernels:long_rows"]
    ended = spawn("run", *words, "--out", "run", "-j1", cwd=tmp_path)
    assert ended.returncode == 1
    assert "torch backend, kernels:long_rows on cpu (no accelerator): not a device result" in ended.stdout
    [rerun] = library.load_results(tmp_path / "run").query("outcome == 'fail'").rerun
    assert "1 failed" in spawn(*shlex.split(rerun)[1:], cwd="/").stdout
    assert "[21]" in spawn("shrink", "softmax/plain", *words, cwd=tmp_path).stdout
    kernels.write_text(KERNELS + "# mended\n")
    assert "other code" in spawn("run", *words, "--out", "run", "--resume", cwd=tmp_path).stderr


def test_torchs_own_operators_pass_in_float32_and_are_called_in_the_dtype_of_the_case():
    cases = library.load_cases(dtypes="float32")
    results = library.run_cases(cases, "torch")
    # Where aclnn departs from torch: it reduces in float32, counts a scalar as set, and floors an infinite quotient.
    departures = {"mean/to-float16", "prod/to-float16", "nonzero/scalar", "floor_divide/special_values"}
    # On some CPUs, oneDNN's erf errs by 11 roundoffs, which is twice what gelu allows.
    departures |= {
        f"gelu/{name}" for name in ("worked_example_erf", "special_values_erf", "erf.base", "erf.range-tail")
    }
    assert set(results[results.outcome.isin(["fail", "error"])].case) <= departures
    unmatched = {"batch_norm", "batch_norm_backward", "rms_norm_grad", "fused_matmul", "npu_format_cast"}
    unmatched |= {"trans_quant_param", "matmul_weight_nz"}  # torch lacks these calls, or their dtype or format
    valid = {case.op for case in cases if case.available and case.expect == "ok"}
    assert set(results[results.outcome == "pass"].op) >= valid - unmatched
    halves = library.run_cases(library.load_cases(ops="reflection_pad_grad", dtypes="float16"), "torch")
    assert "mismatch" in set(halves.reason)  # on the CPU, it adds in 16 bits


def test_a_device_is_waited_for_timed_by_events_and_has_hf32_pinned(monkeypatch):
    log, milliseconds = [], []
    event = SimpleNamespace(record=lambda: log.append("record"), elapsed_time=lambda end: 1.5)
    npu = SimpleNamespace(Event=lambda enable_timing: event, synchronize=lambda: log.append("wait"))
    npu.matmul, npu.conv = SimpleNamespace(allow_hf32=False), SimpleNamespace(allow_hf32=True)
    monkeypatch.setattr(torch, "npu", npu, raising=False)
    with launching(SimpleNamespace(type="npu"), milliseconds, hf32=False):
        log.append(npu.conv.allow_hf32)
    assert (log, milliseconds, npu.conv.allow_hf32) == (["wait", "record", False, "record", "wait"], [1.5], True)


OWN = """
import time
from opgold import declare

@declare.operator(inputs={"x": declare.tensor(dtypes=declare.FLOATS)}, outputs={"out": declare.like("x")})
def thrice(x):
    return x * 3

@thrice.in_torch
def _(x):
    time.sleep(99 * (len(x) == 4))
    return x.float() * 3
"""


@pytest.mark.parametrize("backend", ["cpu", "torch"])
def test_the_torch_code_of_an_own_operator_has_a_deadline(tmp_path, backend):
    (tmp_path / "thrice.py").write_text(OWN)
    (tmp_path / "thrice.yaml").write_text("op: thrice\nbase: {dtype: float16, shape: [4]}\nvary: {shape: [[5]]}")
    results = library.run_cases(library.load_cases(ops=[tmp_path, "thrice"]), backend, timeout=3)
    assert (list(results.outcome), results.reason[0]) == (["fail", "pass"], "timeout")


def test_dtype_selects_cases_and_shards_of_gen_make_the_whole(opgold, tmp_path):
    words = ["--op", "exp", "--dtype", "fp16", "--dtype", "bfloat16"]
    records = list(map(json.loads, opgold("list", "--json", *words).stdout.splitlines()))
    assert {each["tensors"][0]["dtype"] for each in records} == {"float16", "bfloat16"}
    for which in (1, 2):
        assert opgold("gen", *words, "--shard", f"{which}/2", "--out", tmp_path).returncode == 0
        stored = {f"exp/{each.name}" for each in (tmp_path / "exp").iterdir()}
        assert stored == {each["case"] for each in records[:: 3 - which]}
    assert "did you mean 'float16'" in opgold("list", "--dtype", "flaot16").stderr
