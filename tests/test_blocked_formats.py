"""Blocked formats and packed 4-bit elements, with operators of a user's own, on every route."""

import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

import opgold as api
from opgold.cases.generate.shrinking import smaller_cases
from opgold.cases.loader.writing import as_yaml
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.expected import generate_inputs
from opgold.golden.store.fingerprint import identity
from opgold.golden.tensor.blocks import Blocks
from opgold.runners.cann.aclnn.binding import bind
from opgold.runners.sim.build import SOURCES, compile_library
from opgold.system.errors import InputError
from tests.helpers import explicit, load, own_cases, shaped, spawn

OPERATORS = {
    "project": """
@declare.operator(
    aclnn="aclnnProject(const aclTensor *x, const aclTensor *weight, aclTensor *out)",
    graph="Project",
    inputs={"x": declare.tensor("m k", declare.FLOATS), "weight": declare.tensor("k n", like="x", padding="free")},
    outputs={"out": declare.tensor("m n", like="x")},
    accuracy="sum",
)
def project(x, weight):
    return x @ weight

@project.in_torch
def _(x, weight):
    return x.float() @ weight.float()
""",
    "relay": """
PACKS = {dtypes.INT32: dtypes.INT4}

@declare.operator(
    aclnn="aclnnRelay(const aclTensor *x, aclTensor *out)",
    graph="Relay",
    inputs={"x": declare.tensor(None, [*declare.FLOATS, dtypes.INT4, dtypes.INT8, dtypes.INT64], packs=PACKS)},
    outputs={"out": declare.like("x", padding="zero", packs=PACKS)},
    accuracy="exact",
)
def relay(x):
    return x.data

@relay.in_torch
def _(x):
    return x
""",
}
PROJECT = """
op: project
cases:
  nz: &nz {x: {dtype: float16, shape: [3, 20]}, weight: {dtype: float16, shape: [20, 35], format: FRACTAL_NZ}}
  transposed: {<<: *nz, weight: {dtype: float16, shape: [20, 35], format: FRACTAL_NZ, strides: [1, 20]}}
  out: {<<: *nz, out: {format: FRACTAL_NZ}}
  whole_blocks: {x: {dtype: float16, shape: [3, 32]}, weight: {dtype: float16, shape: [32, 32], format: FRACTAL_NZ}}
"""
RELAY = """
op: relay
cases:
  batch: {x: {dtype: int8, shape: [2, 3, 17, 33], format: FRACTAL_NZ}}
  column: {x: {dtype: float16, shape: [19, 1], format: FRACTAL_NZ, strides: [1, 19]}, out: {format: FRACTAL_NZ}}
  row: {x: {dtype: float16, shape: [1, 19], format: FRACTAL_NZ, strides: [1, 1]}, out: {format: FRACTAL_NZ_C0_32}}
  c0: {x: {dtype: float32, shape: [5, 19], format: FRACTAL_NZ, c0: 16}}
  five: {x: {dtype: float16, shape: [2, 19, 2, 3], format: NC1HWC0}, out: {format: FRACTAL_Z}}
  z: {x: {dtype: float16, shape: [18, 19, 2, 3], format: FRACTAL_Z}, out: {format: NC1HWC0}}
  six: {x: {dtype: float16, shape: [2, 19, 4, 2, 3], format: NDC1HWC0}, out: {format: FRACTAL_Z_3D}}
  z3d: {x: {dtype: float16, shape: [18, 19, 4, 2, 3], format: FRACTAL_Z_3D}, out: {format: NDC1HWC0}}
  int4: {x: {dtype: int4, shape: [3, 67], format: FRACTAL_NZ}}
  packed: {x: {dtype: int4, shape: [3, 16], packed_in: int32}, out: {packed_in: int32, format: FRACTAL_NZ}}
  packed_transposed: {x: {dtype: int4, shape: [16, 3], packed_in: int32, strides: [1, 16]}}
  packed_nz: {x: {dtype: int4, shape: [72, 3], packed_in: int32, format: FRACTAL_NZ, strides: [1, 72]}}
"""
KERNELS = """
import torch

def matrix(stored):
    return stored.permute(1, 2, 0, 3).flatten(2).flatten(0, 1).float()

def right(x, weight, weight_shape):
    return (x.float() @ matrix(weight)[: weight_shape[0], : weight_shape[1]]).half()

def row_major(x, weight, weight_shape):
    return (x.float() @ weight.flatten()[: x.shape[1] * weight_shape[1]].view(weight_shape).float()).half()

def whole_blocks(x, weight, weight_shape):
    rows = matrix(weight)[:, : weight_shape[1]]
    return (torch.nn.functional.pad(x.float(), (0, len(rows) - x.shape[1])) @ rows).half()

def copy(x):
    return x.clone()

def only_the_column(x, out):
    out[..., 0] = x[..., 0]
"""
PROGRAM = """
import numpy as np, sys
stored = np.fromfile("weight.bin", np.float16)
k, n = map(int, sys.argv[1].split(","))
blocks = stored.reshape(*map(int, sys.argv[2].split(","))).transpose(1, 2, 0, 3)
weight = stored[: k * n].reshape(k, n) if sys.argv[3:] else blocks.reshape(16 * len(blocks), -1)[:k, :n]
(np.fromfile("x.bin", np.float16).reshape(-1, k) @ weight.astype(np.float32)).astype(np.float16).tofile("out.bin")
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    ops = tmp_path_factory.mktemp("blocked") / "ops"
    ops.mkdir()
    for (name, source), suite in zip(OPERATORS.items(), (PROJECT, RELAY), strict=True):
        (ops / f"{name}.py").write_text(f"from opgold import declare\nfrom opgold.declare import dtypes\n{source}")
        (ops / f"{name}.yaml").write_text(suite)
    (ops.parent / "kernels.py").write_text(KERNELS)
    (ops.parent / "program.py").write_text(PROGRAM)
    return ops


@pytest.fixture(scope="module")
def cases(folder):
    return {case.id: case for case in api.load_cases(ops=[folder, *OPERATORS])}


@pytest.fixture(scope="module")
def catalogue(folder):
    return Catalogue((folder,))


def outcomes(cases, backend, **options):
    frame = api.run_cases(cases, backend, **options)
    return [(row.outcome, row.reason, row.message) if row.outcome != "pass" else "pass" for row in frame.itertuples()]


@pytest.mark.parametrize(
    ("name", "shape", "storage", "place"),
    [
        ("FRACTAL_NZ", (2, 17, 19), (2, 3, 2, 16, 8), lambda b, m, n: (b, n // 8, m // 16, m % 16, n % 8)),
        ("NC1HWC0", (2, 9, 3, 4), (2, 2, 3, 4, 8), lambda n, c, h, w: (n, c // 8, h, w, c % 8)),
        ("NDC1HWC0", (2, 9, 5, 3, 4), (2, 5, 2, 3, 4, 8), lambda n, c, d, h, w: (n, d, c // 8, h, w, c % 8)),
        (
            "FRACTAL_Z",
            (17, 9, 3, 4),
            (24, 2, 16, 8),
            lambda n, c, h, w: ((c // 8 * 3 + h) * 4 + w, n // 16, n % 16, c % 8),
        ),
        (
            "FRACTAL_Z_3D",
            (17, 9, 5, 3, 4),
            (120, 2, 16, 8),
            lambda n, c, d, h, w: (((d * 2 + c // 8) * 3 + h) * 4 + w, n // 16, n % 16, c % 8),
        ),
    ],
)
def test_each_element_has_its_place(name, shape, storage, place):
    data, right = np.arange(np.prod(shape)).reshape(shape), np.full(storage, -1)
    right[place(*np.indices(shape))] = data
    blocks = Blocks(name, shape, 8)
    assert np.array_equal(blocks.pack(data, np.array(-1)), right)
    assert np.array_equal(blocks.unpack(right), data)
    if name == "FRACTAL_NZ":
        assert np.array_equal(Blocks(name, (2, 19, 17), 8, True).pack(data.swapaxes(1, 2), np.array(-1)), right)


@pytest.mark.parametrize(
    ("case", "at", "described"),
    [
        ("project/nz", 1, (1, 29, (20, 35), (35, 1), (3, 2, 16, 16))),
        ("project/transposed", 1, (1, 29, (20, 35), (1, 20), (2, 3, 16, 16))),
        ("relay/row", 1, (1, 51, (1, 19), (19, 1), (1, 1, 16, 32))),
        ("relay/int4", 0, (29, 29, (3, 67), (67, 1), (2, 1, 16, 64))),
        ("relay/packed", 0, (3, 2, (3, 2), (2, 1), (3, 2))),
        ("relay/packed_transposed", 0, (3, 2, (2, 3), (1, 2), (3, 2))),
        ("relay/packed_nz", 0, (3, 29, (9, 3), (1, 9), (2, 1, 16, 8))),
    ],
)
def test_what_a_device_is_told(cases, case, at, described):
    _, it = bind(cases[case], generate_inputs(cases[case])).arguments[at]
    assert (it.dtype, it.format, it.shape, it.strides, it.storage_shape) == described


@pytest.mark.parametrize("backend", ["cpu", "sim"])
def test_every_layout_goes_there_and_back(cases, backend):
    assert outcomes(cases.values(), backend) == ["pass"] * len(cases)


def test_a_graph_gets_the_layouts_that_ge_has(cases):
    found = dict(zip(cases, outcomes(cases.values(), "sim-graph"), strict=True))
    skipped = {name: each[2] for name, each in found.items() if each != "pass" and each[0] == "skip"}
    assert list(found.values()).count("pass") == len(cases) - len(skipped) == 10, found
    assert "GE takes a C0 of 16 for out, and the case has 8" in skipped["relay/packed"]


def test_the_files_hold_the_blocks(folder, opgold, tmp_path):
    assert opgold("gen", "--ops", folder, "--case", "project/out", "--out", tmp_path).returncode == 0
    stored, actual = tmp_path / "project/out", tmp_path / "actual.bin"
    entries = {each["name"]: each for each in json.loads((stored / "manifest.json").read_text())["tensors"]}
    keys = ("shape", "format", "storage_shape")
    assert [entries["weight"][key] for key in keys] == [[20, 35], "FRACTAL_NZ", [3, 2, 16, 16]]
    golden = api.load_golden(stored)
    weight = np.fromfile(stored / "weight.bin", np.float16).reshape(3, 32, 16).swapaxes(0, 1).reshape(32, 48)
    assert np.array_equal(weight, np.pad(golden.inputs["weight"], [(0, 12), (0, 13)]))

    def check(data):
        data.tofile(actual)
        return opgold("check", stored, actual, "--ops", folder)

    out = np.fromfile(stored / "out.bin", np.float16).reshape(3, 1, 16, 16)
    out[:, :, 3:] = np.nan
    assert check(out).returncode == 0
    assert check(golden.goldens["out"]).returncode == check(np.resize(golden.goldens["out"], out.shape)).returncode == 1
    out[2, 0, 1, 2] += 1
    assert "[1, 34]" in check(out).stdout
    assert opgold("verify", tmp_path / "project").returncode == 0


def test_an_input_file_is_logical_or_holds_the_storage(catalogue, tmp_path):
    data = np.arange(1, 41, dtype=np.float16).reshape(2, 20)
    stored = Blocks("FRACTAL_NZ", data.shape, 16).pack(data, np.zeros((), np.float16))
    np.save(tmp_path / "logical.npy", data)
    np.save(tmp_path / "stored.npy", stored)
    stored.tofile(tmp_path / "stored.bin")
    for name in ("logical.npy", "stored.npy", "stored.bin"):
        x = shaped("float16", 2, 20, format="FRACTAL_NZ", file=str(tmp_path / name))
        assert np.array_equal(generate_inputs(explicit("relay", catalogue=catalogue, x=x))["x"].data, data)


def test_a_row_major_weight_passed_as_nz_fails(folder, cases):
    chosen = [cases["project/nz"], cases["project/whole_blocks"]]
    command = f"{sys.executable} {folder.parent / 'program.py'} {{weight.shape}} {{weight.storage_shape}}"
    assert outcomes(chosen, "exec", command=command) == ["pass"] * 2
    assert [each[:2] for each in outcomes(chosen, "exec", command=f"{command} row_major")] == [("fail", "mismatch")] * 2
    kernel = f"{folder.parent / 'kernels.py'}:"
    assert outcomes(chosen, "torch", kernel=f"{kernel}right") == ["pass"] * 2
    assert [each[:2] for each in outcomes(chosen, "torch", kernel=f"{kernel}row_major")] == [("fail", "mismatch")] * 2


def test_nightly_finds_a_kernel_that_reads_free_padding(folder):
    suite = folder.parent / "nightly" / "project.yaml"
    suite.parent.mkdir()
    suite.write_text("op: project\nnightly: [block]\nbase: {dtype: float16, shape: [3, 20], n: 35}")
    source = (folder / "project.py").read_text().replace('padding="free"', 'padding="free", format="FRACTAL_NZ"')
    suite.with_suffix(".py").write_text(source)
    cases = api.load_cases(ops=[suite.parent, "project"], tier="nightly")
    shapes = {case.inputs["weight"].shape for case in cases}
    assert {(20, 1), (1, 35), (1, 1), (16, 16), (17, 1), (15, 35), (20, 33)} <= shapes
    chosen, kernel = [case for case in cases if case.inputs["weight"].shape == (17, 1)], folder.parent / "kernels.py"
    assert [case.name.partition("float16")[2] for case in chosen] == ["", "-padding_nan", "-padding_largest"]
    assert outcomes(chosen, "torch", kernel=f"{kernel}:right") == outcomes(chosen, "sim") == ["pass"] * 3
    zeros, nan, _ = outcomes(chosen, "torch", kernel=f"{kernel}:whole_blocks")
    assert (zeros, nan[:2]) == ("pass", ("fail", "mismatch"))
    suite.with_suffix(".py").write_text(source.replace('padding="free", ', ""))
    listed = spawn("list", "--ops", suite.parent, "--op", "project", "--tier", "nightly").stdout
    assert ("block-" in listed, "padding" in listed) == (True, False)


def test_a_kernel_must_zero_the_padding_where_that_is_declared(folder, catalogue):
    case = explicit(
        "relay", catalogue=catalogue, x=shaped("float16", 3, 1, format="FRACTAL_NZ"), out={"format": "FRACTAL_NZ"}
    )
    packed = explicit(
        "relay", catalogue=catalogue, x=shaped("int4", 3, 8, packed_in="int32"), out={"packed_in": "int32"}
    )
    both = [case, replace(packed, name="packed")]
    assert outcomes(both, "torch", kernel=f"{folder.parent / 'kernels.py'}:copy") == ["pass"] * 2
    [found] = outcomes([case], "torch", kernel=f"{folder.parent / 'kernels.py'}:only_the_column")
    assert "out: 240 of 253 elements of the padding are not 0, first at [0, 0, 0, 1]" in found[2]


@pytest.mark.parametrize(
    ("x", "words"),
    [
        (shaped("float16", 5, format="FRACTAL_NZ"), "rank 2 or more"),
        (shaped("float16", 1, 1, 2, 2, 16, format="NC1HWC0"), "must be the logical one, in the order NCHW"),
        (shaped("float16", 2, 3, format="FRACTAL_NZ", strides=[4, 1]), "the only view"),
        (shaped("float16", 2, 3, format="FRACTAL_NZ", storage_shape=[2, 3]), "its storage shape would be"),
        (shaped("float16", 2, 3, format="FRACTAL_NZ_C0_32", c0=16), "its C0 cannot be 16"),
        (shaped("int64", 2, 3, format="FRACTAL_NZ"), "give `c0`"),
        (shaped("float16", 2, 3, c0=16), "need a blocked format"),
        (shaped("int4", 2, 12, packed_in="int32"), "a multiple of 8"),
        (shaped("int8", 2, 8, packed_in="int32"), "4-bit elements"),
    ],
)
def test_a_valid_case_that_cannot_be_laid_out_is_an_error(catalogue, x, words):
    with pytest.raises(InputError, match=f"suite.yaml:.*cannot lay out: .*{words}"):
        explicit("relay", catalogue=catalogue, x=x)


def test_a_negative_is_laid_out_unless_its_format_is_the_fault(catalogue):
    weight = shaped("float16", 5, 4, format="FRACTAL_NZ")
    case = explicit("project", catalogue=catalogue, x=shaped("float16", 2, 3), weight=weight, expect="reject")
    assert case.record["tensors"][1]["storage_shape"] == [1, 1, 16, 16]
    [labelled] = [each for each in own_cases("gelu") if each.name == "private_format"]
    assert labelled.record["tensors"][0].keys().isdisjoint({"c0", "storage_shape"})


def test_a_case_is_written_and_shrunk_with_its_layout(cases, catalogue):
    for case in cases.values():
        [again] = load(as_yaml(case, "again"), catalogue=catalogue)
        assert (identity(again), again.record["outputs"]) == (identity(case), case.record["outputs"]), case.id
    smaller = [each for ways in smaller_cases(cases["relay/packed_nz"]) for each in ways]
    assert any(each.inputs["x"].is_transposed and each.inputs["x"].shape == (8, 3) for each in smaller)
    assert all(each.inputs["x"].is_blocked and each.inputs["x"].packed_in for each in smaller)


DEVICE = """
#include <string.h>
#include "sim.h"
static int32_t kernel(const aclOpExecutor *plan, void *const data[], void *workspace) {
    memcpy(data[1], data[0], size_of(plan->tensors[0]) * width_of(plan->tensors[0]));
    return OK;
}
EXPORT int32_t aclnnRelayGetWorkspaceSize(aclTensor *x, aclTensor *out, uint64_t *size, aclOpExecutor **executor) {
    return finish_phase_1((aclOpExecutor){kernel, {x, out}, 1, 1}, size, executor);
}
DEFINE_PHASE_2(aclnnRelay)
"""


def test_the_program_of_repro_has_the_blocks(folder, opgold, tmp_path):
    assert opgold("repro", "relay/five", "--ops", folder, "--out", tmp_path / "it").returncode == 0
    (tmp_path / "relay.c").write_text(DEVICE)
    compile_library(tmp_path / "device.so", [f"-I{SOURCES}", tmp_path / "relay.c", *SOURCES.glob("*.c")])
    compiler = ["g++", "-std=c++17", "-Wall", "-Werror", "repro.cpp", tmp_path / "device.so", "-o", "repro"]
    subprocess.run(compiler, cwd=tmp_path / "it", check=True)
    assert subprocess.run(["./repro"], cwd=tmp_path / "it", check=False).returncode == 0
    stored = np.fromfile(tmp_path / "it/x.bin", np.float16)
    stored[::-1].tofile(tmp_path / "it/x.bin")
    assert subprocess.run(["./repro"], cwd=tmp_path / "it", check=False).returncode == 1


def test_the_golden_of_a_format_cast_is_the_blocks(opgold, tmp_path):
    assert opgold("gen", "--case", "npu_format_cast/worked_example", "--out", tmp_path).returncode == 0
    stored = np.fromfile(tmp_path / "npu_format_cast/worked_example/dst.bin", np.int8).reshape(16, 32)
    assert np.array_equal(stored, np.pad([[1, 2, 3], [4, 5, 6]], [(0, 14), (0, 29)]))
