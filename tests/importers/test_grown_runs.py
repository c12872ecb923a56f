"""Grown cases on each backend, stored, and shrunk."""

import shlex
import sys
from dataclasses import replace

import pytest

import opgold
from opgold.golden.spec.graph import Attr, AttrType
from opgold.system.errors import NotCoveredError
from tests.helpers import result_rows, spawn
from tests.importers.folders import GATE, GATE_ROWS, folder_of, gate, grown, row
from tests.importers.helpers import load, write

KERNELS = """
import os

def right(x, scale):
    first, second = x.float().chunk(2, -1)
    return (first * second * scale).to(x.dtype)

def short_rows_only(x, scale):
    if x.shape[-1] > 64 or not x.numel():
        raise ValueError("the row is too long")
    return right(x, scale)

def one_tile(x, scale):
    y = right(x, scale)
    y[:, 100:] = 0
    return y

def never(x, scale):
    raise ValueError("no")

def dying(x, scale):
    return right(x, scale) if x.shape[-1] <= 64 else os.abort()
"""
PROGRAM = """
import os, sys
import numpy as np
x = np.fromfile("x.bin", np.float32).reshape(-1, int(sys.argv[1]))
first, second = np.split(x, 2, 1)
(first * second * np.float32(sys.argv[2])).tofile("y.bin")
if x.shape[1] > 64:
    exec(sys.argv[3])
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    found = gate(tmp_path_factory.mktemp("with space 算子"))
    write(found.parent / "kernels.py", KERNELS)
    return found


@pytest.fixture(scope="module")
def cases(folder):
    """A short row and a long one."""
    found = [case for case in grown(folder, 3000, keyword="edge- and float32") if case.main_input.size]
    return [next(case for case in found if case.main_input.shape[1] in each) for each in (range(65), range(256, 999))]


def reasons(cases, backend, **options):
    frame = opgold.run_cases(cases, backend, **options).fillna({"reason": ""})
    return list(zip(frame["outcome"], frame["reason"], strict=True))


@pytest.mark.parametrize(
    ("kernel", "of_the_long_row"),
    [("short_rows_only", ("skip", "refused")), ("one_tile", ("fail", "mismatch")), ("dying", ("fail", "crash"))],
)
def test_only_a_clean_refusal_is_no_failure(folder, cases, kernel, of_the_long_row):
    assert reasons(cases, "torch", kernel=f"{folder.parent}/kernels.py:{kernel}") == [("pass", ""), of_the_long_row]


@pytest.mark.parametrize(
    ("ending", "expected"),
    [
        ("sys.exit(2)", ("skip", "refused")),
        ("sys.exit(139)", ("fail", "crash")),
        ("sys.exit('ERROR: AddressSanitizer')", ("fail", "crash")),
        ("open('y.bin', 'ab').write(bytes(4))", ("fail", "overrun")),
    ],
)
def test_a_program_refuses_by_its_status(folder, cases, ending, expected):
    command = shlex.join(
        [sys.executable, str(write(folder.parent / "program.py", PROGRAM)), "{x.shape[1]}", "{scale}", ending]
    )
    assert reasons(cases, "exec", command=command) == [("pass", ""), expected]


def test_a_written_row_may_not_be_refused_and_a_run_of_refusals_is_not_green(folder, tmp_path):
    kernel = f"{folder.parent}/kernels.py:never"
    assert set(reasons(load(folder, plugins=[folder]), "torch", kernel=kernel)) == {("fail", "wrongly_rejected")}
    flags = [
        "--plugins",
        folder,
        "--tier",
        "nightly",
        "-k",
        ".dtype-",
        "--backend",
        "torch",
        "--kernel",
        kernel,
        "-j",
        1,
    ]
    ended = spawn("run", folder, *flags, "--out", tmp_path)
    assert (ended.returncode, "refused" in ended.stdout) == (2, True)
    assert {each["reason"] for each in result_rows(tmp_path).values()} == {"refused"}


def test_stored_cases_replay_on_a_graph_without_their_plugin(folder, tmp_path, opgold):
    chosen = ["--tier", "nightly", "-k", ".dtype- or .empty-"]
    assert opgold("gen", folder, "--plugins", folder, *chosen, "--out", tmp_path / "data").returncode == 0
    stored = {f"mine/{each.name}" for each in (tmp_path / "data/mine").iterdir()}
    ways = {"sim-graph": ["--plugins", folder], "torch": ["--kernel", f"{folder.parent}/kernels.py:right"]}
    for backend, flags in ways.items():
        ended = spawn(
            "run",
            folder,
            *chosen,
            "--data",
            tmp_path / "data",
            "--backend",
            backend,
            *flags,
            "-j",
            1,
            "--out",
            tmp_path / backend,
        )
        assert ended.returncode == 0, ended.stdout + ended.stderr
        assert {name: each["outcome"] for name, each in result_rows(tmp_path / backend).items()} == dict.fromkeys(
            stored, "pass"
        )


def test_a_failure_shrinks_to_a_row_that_fails_alike(folder, cases, tmp_path, opgold):
    flags = ["--plugins", folder, "--backend", "torch", "--kernel", f"{folder.parent}/kernels.py:one_tile"]
    ended = opgold("shrink", cases[1].id, folder, *flags, "--out", tmp_path / "small.csv")
    assert ended.returncode == 0, ended.stderr
    [small] = load(tmp_path / "small.csv", plugins=[folder])
    assert (small.inputs["x"].shape, small.outputs["y"].shape) == ((1, 202), (1, 101))
    assert reasons([small], "torch", kernel=flags[-1]) == [("fail", "mismatch")]


PROTO = """REG_OP(Mine)
    .DYNAMIC_INPUT(x, TensorType::ALL()).INPUT(axes, TensorType::ALL()).OPTIONAL_INPUT(bias, TensorType::ALL())
    .OUTPUT(y, TensorType::ALL())
    .ATTR(scale, Float, 1.0).ATTR(dst, Type, DT_FLOAT).ATTR(pads, ListInt, {}).REQUIRED_ATTR(N, Int)
    .OP_END_FACTORY_REG(Mine)"""


def test_a_row_is_a_node_with_the_ports_and_attribute_types_of_its_proto(tmp_path):
    attributes = {"axes": [1], "scale": 2, "dst": 1, "pads": [[0, 1], [2, 3]], "for_the_plugin": 1}
    written = row([((2, 3), (2, 4)), (1,)], [(2, 7)], ["float32", "int64"], **attributes)
    folder = folder_of(tmp_path, GATE, [written, {**written, "attributes": "{'scale': 'big'}"}])
    with pytest.raises(NotCoveredError, match="neither a proto nor a definition"):
        (case := load(folder)[0]).source.graph_call_of(case)
    folder = folder_of(tmp_path / "other", GATE, [written, {**written, "attributes": "{'scale': 'big'}"}])
    write(folder / "op_graph/mine_proto.h", PROTO)
    good, bad = load(folder)
    call = good.source.graph_call_of(good)
    ports = [(each.name, len(each.members), each.is_list, each.value_dependent) for each in call.inputs]
    assert ports == [("x", 2, True, False), ("axes", 1, False, True), ("bias", 0, False, False)]
    assert [
        replace(each, value=repr(each.value) if each.name != "dst" else each.value.name) for each in call.attributes
    ] == [
        Attr("scale", AttrType.FLOAT, "2.0"),
        Attr("dst", AttrType.TYPE, "float16"),
        Attr("pads", AttrType.LIST_INT, "(0, 1, 2, 3)"),
        Attr("N", AttrType.INT, "2"),
    ]
    with pytest.raises(NotCoveredError, match="scale is Float, which cannot hold 'big'"):
        bad.source.graph_call_of(bad)


def test_a_backend_gets_the_shape_of_the_golden_where_the_row_has_another(tmp_path):
    folder = folder_of(tmp_path, GATE, [{**GATE_ROWS[0], "output_shapes": "((5, 12),)"}])
    kernel = write(
        tmp_path / "kernel.py", KERNELS + "def filling(x, scale, output_0):\n    output_0.copy_(right(x, scale))"
    )
    assert reasons(load(folder, plugins=[folder]), "torch", kernel=f"{kernel}:filling") == [("pass", "")]
