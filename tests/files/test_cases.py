import json
import pickle
import shlex
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import yaml

from opgold import load_cases, load_golden, run_cases
from opgold.cases.loader.writing import entry_of
from opgold.golden.conclusive import with_final_data
from opgold.golden.data import recorded
from opgold.golden.data.files.saved_tensor import SavedTensor
from opgold.golden.expected import generate, generate_inputs
from opgold.golden.tensor.storage import in_file
from tests.helpers import CATALOGUE, given, home_soc, own_cases, result_rows, shaped, spawn

X = np.random.default_rng(0).standard_normal((40, 50)).astype(np.float32)


def from_files(case, folder):
    """The same call, with the bytes of each input in a raw file."""
    entry, specs = entry_of(case, with_its_data=False), case.inputs
    for name, tensor in generate_inputs(case).items():
        spec = specs[name]
        (folder / f"{name}.bin").write_bytes(in_file(spec, tensor).device_bytes().tobytes())
        described = {"file": f"{name}.bin", **shaped(spec.dtype.name, *spec.shape, format=spec.format)}
        described |= {"packed_in": spec.packed_in.name} if spec.packed_in else {}
        if spec.is_view or spec.is_blocked:
            layout = spec.layout
            described |= {
                "strides": list(layout.strides),
                "offset": layout.offset,
                "storage_shape": list(layout.storage_shape),
            }
        listed, _, at = name.rpartition("_")
        if at.isdigit() and listed in entry:
            entry[listed][int(at)] = described
        else:
            entry[name] = described
    (folder / "suite.yaml").write_text(yaml.safe_dump({"op": case.op, "cases": {case.name: entry}}))
    return load_cases(folder / "suite.yaml", soc=case.soc)[0]


@pytest.mark.parametrize("op", CATALOGUE.names)
@pytest.mark.slow
def test_the_same_bytes_from_files_get_the_same_goldens_and_bounds(op, tmp_path):
    valid = [case for case in own_cases(op, home_soc(op)) if case.expect == "ok"]
    small = [case for case in valid if sum(spec.size for spec in (case.inputs | case.outputs).values()) < 10**5]
    for case in map(with_final_data, small[:: max(len(small) // 8, 1)]):
        again = from_files(case, tmp_path)
        assert (again.validation, again.outputs) == (case.validation, case.outputs), case.id
        ours, theirs = generate(case).expected, again.source.data_of(again).expected
        for name, expected in ours.items():
            assert expected.golden.has_bits_of(theirs[name].golden), case.id
            if expected.unrounded:
                assert np.array_equal(expected.unrounded.scale, theirs[name].unrounded.scale), case.id


@pytest.mark.parametrize("is_settled", [False, True])
@pytest.mark.parametrize("change", ["value", "cut", "removed"])
def test_a_file_that_changes_after_the_load_is_an_error(case_of, tmp_path, request, change, is_settled):
    if is_settled:
        request.getfixturevalue("settled")
    np.save(path := tmp_path / "x.npy", X)
    case = case_of("exp", self={"file": "x.npy"})
    np.save(path, X)  # the same again is no change
    assert list(run_cases([case])["outcome"]) == ["pass"]
    if change == "removed":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:-1] + (b"\0" if change == "value" else b""))
    [row] = run_cases([case]).itertuples()
    assert (row.outcome, row.reason, str(path) in row.message) == ("error", "changed_file", True)


def test_so_is_one_that_the_contract_has_read(case_of, tmp_path):
    np.save(tmp_path / "pads.npy", np.array([[1, 2]]))
    case = case_of("pad_v2", x=shaped("int8", 3), paddings={"file": "pads.npy"})
    assert case.outputs["y"].shape == (6,)
    np.save(tmp_path / "pads.npy", np.array([[2, 1]]))
    assert list(run_cases([case])["reason"]) == ["changed_file"]


@pytest.mark.usefixtures("settled")
def test_stored_goldens_follow_the_data(opgold, write, tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", X)
    suite, out = write("exp", self={"file": "x.npy"}), tmp_path / "goldens"
    assert "1 written" in opgold("gen", suite, "--out", out).stdout
    with monkeypatch.context() as patch:
        patch.delattr("opgold.cli.commands.generating.load_suite")  # the cache stamp answers
        assert "1 kept" in opgold("gen", suite, "--out", out).stdout
    np.save(tmp_path / "x.npy", np.asfortranarray(X))
    assert "1 kept" in opgold("gen", suite, "--out", out).stdout
    np.save(tmp_path / "x.npy", X[::-1])
    assert list(run_cases(load_cases(suite), data=out)["reason"]) == ["stale_data"]
    assert "1 rewritten as stale" in opgold("gen", suite, "--out", out).stdout
    assert np.array_equal(load_golden(out / "exp/it").inputs["self"], X[::-1])
    assert list(run_cases(load_cases(suite), data=out)["outcome"]) == ["pass"]
    (tmp_path / "x.npy").unlink()
    assert opgold("gen", suite, "--out", out).returncode == 2


def test_resume_and_baselines_know_other_data_from_a_moved_file(write, tmp_path):
    np.save(tmp_path / "x.npy", X)
    suite, out = write("exp", self={"file": "x.npy"}), tmp_path / "out"
    assert spawn("run", suite, "--out", out).returncode == 0
    before = result_rows(out)["exp/it"]
    (tmp_path / "x.npy").rename(tmp_path / "y.npy")
    write("exp", self={"file": "y.npy"})
    assert "1 of 1 cases done" in spawn("run", suite, "--out", out, "--resume").stderr
    assert subprocess.run(shlex.split(before["rerun"]), cwd="/", check=False).returncode == 0
    np.save(tmp_path / "y.npy", X + 1)
    assert "cannot be resumed" in spawn("run", suite, "--out", out, "--resume").stderr
    assert run_cases(load_cases(suite))["identity"][0] != before["identity"]


def test_the_other_commands_take_such_a_case(opgold, write, tmp_path):
    np.save(tmp_path / "x.npy", X)
    suite = write("exp", self={"file": "x.npy"})
    assert opgold("gen", suite, "--out", tmp_path / "g").returncode == 0
    [listed] = json.loads(opgold("list", suite, "--json").stdout)["tensors"]
    assert listed.items() <= load_golden(tmp_path / "g/exp/it").manifest["tensors"][0].items()
    assert (listed["shape"], listed["independent"]) == ([40, 50], True)
    for factor, status in ((1, 0), (1.0001, 1)):
        np.save(tmp_path / "y.npy", np.exp(X) * np.float32(factor))
        assert opgold("check", tmp_path / "g/exp/it", tmp_path / "y.npy").returncode == status
    for command in ("repro", "export"):
        assert opgold(command, suite, "--out", tmp_path / command).returncode == 0
        assert X.tobytes() in [path.read_bytes() for path in (tmp_path / command).rglob("*.bin")]
    np.save(tmp_path / "x.npy", X * 0)
    assert "has the same value in all 2000 elements" in opgold("lint", suite).stdout


def test_pytest_collects_such_a_case_on_its_workers(write, tmp_path):
    np.save(tmp_path / "x.npy", X)
    command = [
        sys.executable,
        "-m",
        "pytest",
        "-p",
        "opgold.pytest_plugin",
        "-n1",
        write("exp", self={"file": "x.npy"}),
    ]
    assert "1 passed" in subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout


def test_marks_and_views_lie_over_the_data(case_of, tmp_path):
    np.save(tmp_path / "x.npy", X)
    np.save(tmp_path / "rows.npy", np.broadcast_to(X[0], X.shape))
    case = case_of(
        "add",
        self={"file": "x.npy", "at": {0: "inf", -1: 2}, "strides": [1, 43], "offset": 3},
        other={"file": "rows.npy", "strides": [0, 1]},
    )
    marked = np.concatenate([[np.inf], X.ravel()[1:-1], [2]]).reshape(X.shape)
    assert np.array_equal(generate_inputs(case)["self"].data, marked)
    assert np.array_equal(np.load(tmp_path / "x.npy"), X)
    assert list(run_cases([case], "sim")["outcome"]) == ["pass"]


@pytest.mark.parametrize("stray", [40, -1])
@pytest.mark.parametrize("size", [50, 100_000])
def test_an_index_out_of_range_is_a_load_error(case_of, tmp_path, stray, size):
    np.save(tmp_path / "i.npy", index := np.append(np.arange(size) % 40, stray))
    calls = {
        "index_select": lambda i: {"self": shaped("float32", 40, 2), "index": i, "dim": 0},
        "embedding_backward": lambda i: {"grad": shaped("float32", size + 1, 2), "indices": i, "num_weights": 40},
    }
    for op, arguments in calls.items():
        said = rf"suite.yaml:3: .*_range.* from i.npy, with values from {index.min()} to {index.max()}"
        with pytest.raises(ValueError, match=said):
            case_of(op, **arguments({"file": "i.npy"}))
        mended = case_of(op, **arguments({"file": "i.npy", "at": {-1: 0}}))
        assert list(run_cases([mended])["outcome"]) == ["pass"]


def test_where_indices_meet_any_of_the_writes_passes(opgold, write, tmp_path):
    np.save(tmp_path / "i.npy", np.array([1, 1, 0]))
    suite = write("scatter", self=given("int8", [0, 0]), index={"file": "i.npy"}, src=given("int8", [5, 6, 7]), dim=0)
    opgold("gen", suite, "--out", tmp_path)
    for winner, status in ((5, 0), (6, 0), (7, 1)):
        np.save(tmp_path / "y.npy", np.int8([7, winner]))
        assert opgold("check", tmp_path / "scatter/it", tmp_path / "y.npy").returncode == status


@pytest.mark.usefixtures("settled")
def test_a_large_mask_is_not_held_by_its_case(case_of, tmp_path):
    mask = np.zeros(2**24 + 1, bool)
    mask[[5, -1]] = True
    np.save(tmp_path / "mask.npy", mask)
    case = case_of(
        "index_put", self=shaped("int8", mask.size), indices=[{"file": "mask.npy"}], values=shaped("int8", 2)
    )
    assert (case.expect, len(pickle.dumps(case)) < 10_000) == ("ok", True)


def test_long_counts_reach_the_device_from_their_file(case_of, tmp_path):
    np.save(tmp_path / "repeats.npy", repeats := np.arange(70_000) % 3)
    case = case_of("repeat_interleave", self=shaped("int8", repeats.size), repeats={"file": "repeats.npy"}, dim=0)
    assert case.outputs["out"].shape == (repeats.sum(),)
    assert list(run_cases([case], "sim")["outcome"]) == ["pass"]
    np.save(tmp_path / "repeats.npy", repeats[::-1])
    assert list(run_cases([case])["reason"]) == ["changed_file"]


@pytest.mark.usefixtures("settled")
def test_a_large_file_is_hashed_once_for_all_cases_and_commands(suite, tmp_path, monkeypatch):
    np.save(tmp_path / "x.npy", np.zeros(2**23 + 1, np.float32))
    path = suite("op: exp\ncases: {a: {self: {file: x.npy}}, b: {self: {file: x.npy}}}")
    passes, pieces = [], SavedTensor.pieces
    monkeypatch.setattr(SavedTensor, "pieces", lambda saved: passes.append(saved) or pieces(saved))
    first = load_cases(path)
    recorded._remembered.cache_clear()  # as in another process
    assert (load_cases(path)[1].arguments, len(passes)) == (first[1].arguments, 1)
    np.save(tmp_path / "x.npy", np.ones(2**23 + 1, np.float32))
    assert load_cases(path)[1].arguments != first[1].arguments


def test_weak_data_is_called_inconclusive_and_not_replaced(case_of, tmp_path):
    np.save(tmp_path / "x.npy", x := np.float32([1e8, 1.5, -1e8, 0.25, 3e7, -3e7]))
    case = case_of("sum", self={"file": "x.npy"}, dim=[0])
    for each in (case, replace(case, seed=1)):
        data = each.source.data_of(each)
        assert (data.inputs["self"].data.tolist(), data.is_replaced) == (x.tolist(), False)
    assert list(run_cases([case])["reason"]) == ["inconclusive"]
