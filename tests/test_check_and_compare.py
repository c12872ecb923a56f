import numpy as np
import pytest

SUITE = """\
op: pad_v2
cases:
  copy: {x: {dtype: float32, values: [0, 1]}, paddings: {dtype: int32, values: [0, 0]}}
  refused: {x: {dtype: float32, values: [0, 1]}, paddings: {dtype: int32, values: [-3, 0]}, expect: reject}
---
op: repeat_interleave_grad
cases:
  sum: &sum {y_grad: {dtype: float32, values: [1000, 0.001, -1000, 1]}, repeats: {dtype: int32, values: [3, 1]}}
  loose: {<<: *sum, tolerance: {atol: 0.5}}
"""


@pytest.fixture
def check(opgold, suite, tmp_path):
    opgold("gen", suite(SUITE), "--out", tmp_path)

    def call(case, values, *more):
        return opgold("check", tmp_path / case, suite(np.array(values, "f4").tobytes(), "actual.bin"), *more)

    return call


@pytest.fixture
def compare(opgold, suite):
    def call(actual, golden, dtype, *more):
        return opgold("compare", suite(bytes(actual), "a.bin"), suite(bytes(golden), "g.bin"), "--dtype", dtype, *more)

    return call


@pytest.mark.parametrize(
    ("case", "values", "status"),
    [
        ("pad_v2/copy", [0, 1], 0),
        ("pad_v2/copy", [-0.0, 1], 1),
        ("pad_v2/copy", [0], 1),
        ("pad_v2/copy", [0, 1, 0], 1),
        ("pad_v2/copy", [], 1),
        ("pad_v2/refused", [0, 1], 2),
        ("repeat_interleave_grad/sum", [2**-10, 1], 0),  # what float32 makes of it, thousands of ULPs off
        ("repeat_interleave_grad/sum", [0, 1], 1),
        ("repeat_interleave_grad/sum", [0.001, 1.00001], 1),
        ("repeat_interleave_grad/loose", [0.001, 1.4], 0),
    ],
)
def test_check(check, case, values, status):
    assert check(case, values).returncode == status


def test_a_failure_gives_count_index_values_and_allowance(check):
    assert check("repeat_interleave_grad/sum", [0.001, 1.5]).stdout == (
        "FAIL repeat_interleave_grad/sum x_grad: 1 of 2 elements are bad; worst at index [1]: "
        "actual 1.5, expected 1 (unrounded 1), error 0.5, allowed 0\n"
        "  largest error 0.5, relative 0.5, 4.19e+06 ULP; MERE 0.25, MARE 0.5, RMSE 0.354; by the cann rule it fails\n"
    )


def test_check_needs_one_file_per_output(check, tmp_path):
    assert check("pad_v2/copy", [0, 1], tmp_path / "actual.bin").returncode == 2


@pytest.mark.parametrize(
    ("table", "status", "message"),
    [
        ("dtypes: {float32: {rtol: 1e-3}}", 0, ""),
        ("operators: {repeat_interleave_grad: {fp32: {atol: 1e-3}}}", 0, ""),
        ("operators: {conv2d: {float32: {atol: 1}}}", 1, ""),
        ("operators: {conv4d: {float32: {atol: 1}}}", 2, "table.yaml:1: operators.conv4d: unknown operator"),
        ("dtypes: {int32: {atol: 1}}", 2, "int32 is always compared bit for bit"),
        ("dtypes: {float32: {atol: inf}}", 2, "dtypes.float32.atol"),
        ("dtypes: {float32: {ulp: 2}, fp32: {ulp: 3}}", 2, "already has an entry"),
    ],
)
def test_a_tolerance_file(check, suite, table, status, message):
    ending = check("repeat_interleave_grad/sum", [0.001, 1.0001], "--tolerances", suite(table, "table.yaml"))
    assert (ending.returncode, message in ending.stderr) == (status, True)


def halves(*bits):
    return np.array(bits, np.uint16).tobytes()


@pytest.mark.parametrize(
    ("actual", "golden", "options", "status"),
    [
        (halves(0x3C01), halves(0x3C00), "float16", 0),
        (halves(0x3C02), halves(0x3C00), "float16", 1),
        (halves(0x3C01), halves(0x3C00), "float16 --exact", 1),
        (halves(0x3C01), halves(0x3C00), "int16", 1),
        (halves(0x7E00), halves(0x7C00), "float16", 1),
        (halves(0x3F81), halves(0x3F80), "bfloat16", 0),
        (halves(1), halves(1, 1), "float16", 1),
        (b"", halves(1), "float16", 1),
        (b"abc", b"abc", "float16", 2),
        (halves(1, 2), halves(1, 2), "float16 --shape 3", 2),
        (halves(1, 2), halves(1, 2), "float16 --shape two", 2),
        (halves(0x3C01), halves(0x3C00), "float16 --policy strict", 1),
        (halves(0x3C03), halves(0x3C00), "float16 --policy cann", 0),
        (halves(0x3C03), halves(0x3C00), "float16 --policy MIXED", 0),
        (halves(0x3C03), halves(0x3C00), "float16 --policy mere_mare", 1),
        (halves(0x3C01), halves(0x3C00), "int16 --policy cosine", 1),
        (halves(1), halves(1), "float16 --policy loose", 2),
        (halves(1), halves(1), "float16 --policy dual-l1", 2),
        (halves(1), halves(1), "float16 --hf32", 2),
        (halves(0x1000, 0x3F80), halves(0, 0x3F80), "float32", 1),
        (halves(0x1000, 0x3F80), halves(0, 0x3F80), "float32 --hf32", 0),
        (halves(0x4000, 0x3F80), halves(0, 0x3F80), "float32 --hf32", 1),
        (halves(0x7BFF, 0), halves(0x7C00, 0x7E00), "float16", 1),
        (halves(0x7BFF, 0), halves(0x7C00, 0x7E00), "float16 --saturation", 0),
        (halves(0x7C00, 0), halves(0x7C00, 0x7E00), "float16 --saturation", 1),
        (halves(0x7BFF, 0), halves(0x7C00, 0x7E00), "float16 --saturation --exact", 1),
        ([2], [1], "bool", 1),
        ([0x21, 0x73], [0x21, 0x03], "float4_e2m1 --shape 3", 0),  # the spare nibble
        ([0x21, 0x04], [0x21, 0x03], "float4_e2m1 --shape 3", 1),
    ],
)
def test_compare(compare, actual, golden, options, status):
    assert compare(actual, golden, *options.split()).returncode == status


def test_compare_gives_the_index_in_the_shape(compare):
    assert "index [1, 0]" in compare([0, 0, 5, 0], [0, 0, 0, 0], "int8", "--shape", "2,2").stdout


def test_compare_takes_the_peer_from_a_file(compare, suite):
    peers = [suite(halves(bits), f"{bits}.bin") for bits in (0x3C08, 0x3C01)]
    endings = [compare(halves(0x3C08), halves(0x3C00), "float16", "--policy", "L1", "--peer", peer) for peer in peers]
    assert [ending.returncode for ending in endings] == [0, 1]
    assert "fails dual-l1: MARE over the peer's 8 (limit 5)" in endings[1].stdout


def test_check_takes_torch_as_the_peer(check):
    found = [check("repeat_interleave_grad/sum", [2**-10, last], "--policy", "dual-l2").returncode for last in (1, 1.1)]
    assert found == [0, 1]


def test_a_table_of_tolerances_is_not_silently_ignored(check, suite):
    table = suite("dtypes: {float32: {ulp: 2}}", "table.yaml")
    ending = check("repeat_interleave_grad/sum", [0.001, 1], "--policy", "cann", "--tolerances", table)
    assert (ending.returncode, "those of cann are fixed" in ending.stderr) == (2, True)
