"""Derived bounds for plugins that compute in torch."""

import json

import numpy as np
import pytest

from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.tensors import Tensor
from opgold.runners.verdicts import judge_outputs, rules_note
from tests.importers.helpers import TWICE, only_case, plugin

SILU = """
    import torch
    def golden(x, **kwargs):
        wide = torch.from_numpy({before}.astype(np.float32))
        return ((wide * torch.sigmoid(wide)).numpy(){after}).astype(x.dtype)
"""
PLAIN, DERIVED = "judged by the plain rule for plugins", "judged by a bound derived from the plugin"


def made(folder, text, dtype="float32", **cells):
    row = {**TWICE, **dict.fromkeys(("input_dtypes", "output_dtypes"), repr((dtype,))), **cells}
    case = only_case(folder, row, plugins=[plugin(folder, text)])
    return case, case.source.data_of(case)


def verdict(case, data, values):
    [(name, expected)] = data.expected.items()
    actual = Tensor(expected.golden.dtype, expected.golden.dtype.round(values))
    return judge_outputs(case, data, {name: actual}, "default", Tolerances())[name].verdict


@pytest.mark.parametrize(("dtype", "error"), [("float32", 2e-5), ("float16", 4e-3), ("bfloat16", 3e-2)])
def test_a_derived_bound_passes_another_formula_and_fails_a_small_error(tmp_path, dtype, error):
    case, data = made(tmp_path, SILU.format(before="x", after=""), dtype)
    x = data.inputs["x"].wide()
    right = x / (1 + np.exp(-x))
    assert rules_note(data, "default") == DERIVED
    assert verdict(case, data, right).passed
    assert "derived bound" in verdict(case, data, right).comparison
    assert not verdict(case, data, right * (1 + error)).passed


@pytest.mark.parametrize(("before", "after"), [("(x * 1.1)", ""), ("x", " * 1.1"), ("x", "[::-1]")])
def test_what_numpy_has_done_gets_no_bound(tmp_path, before, after):
    case, data = made(tmp_path, SILU.format(before=before, after=after))
    assert rules_note(data, "default") == PLAIN
    assert verdict(case, data, data.expected["output_0"].golden.wide() * (1 + 2e-5)).passed


def test_the_bits_of_bfloat16_may_pass_through_another_dtype(tmp_path):
    text = """
        import torch
        def golden(x, **kwargs):
            return torch.from_numpy(x.view(np.int16)).view(torch.bfloat16).exp().view(torch.int16).numpy().view(x.dtype)
    """
    assert rules_note(made(tmp_path, text, "bfloat16")[1], "default") == DERIVED


def test_a_bound_that_says_little_gives_way_to_the_plain_rule(tmp_path):
    text = """
        import torch
        def golden(x, **kwargs):
            return ((torch.from_numpy(x) + 1e6) - 1e6).numpy()
    """
    assert rules_note(made(tmp_path, text)[1], "default") == PLAIN


def test_the_standard_of_a_spec_comes_first(tmp_path):
    text = SILU.format(before="x", after="") + (
        "    class TwiceTestSpec:\n        tolerance = {'float32': {'standard': 'binary_equal'}}\n"
    )
    assert rules_note(made(tmp_path, text)[1], "default") == "judged by the spec's standard (binary)"


def test_a_stored_golden_is_the_plugins_own_and_keeps_its_bound(tmp_path, opgold):
    _, data = made(tmp_path, SILU.format(before="x", after=""))
    assert opgold("gen", tmp_path / "cases.csv", "--plugins", tmp_path, "--out", tmp_path / "out").returncode == 0
    folder = tmp_path / "out/twice/row0"
    golden = np.fromfile(folder / "output_0.bin", np.float32)
    assert golden.tobytes() == data.expected["output_0"].golden.data.tobytes()
    assert "reference" in {each["role"] for each in json.loads((folder / "manifest.json").read_text())["tensors"]}
    for factor, status in ((1, 0), (1 + 2e-5, 1)):
        (golden * np.float32(factor)).tofile(tmp_path / "mine.bin")
        ended = opgold("check", folder, tmp_path / "mine.bin")
        assert (ended.returncode, DERIVED in ended.stdout) == (status, True)
