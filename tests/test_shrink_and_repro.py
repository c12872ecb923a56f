import shutil
import subprocess

import pytest
import yaml

from opgold.cases.loader.writing import as_yaml
from opgold.golden.expected import generate_inputs
from opgold.runners.sim.build import built_library
from tests.aclnn.helpers import run_one
from tests.helpers import bundled, given, load, shaped

GENERATED = """
op: pad_v2
nightly: [argument, view, data, random]
base: {dtype: complex64, shape: [3, 4], paddings: [[1, 0], [2, 2]]}
vary: {dtype: [bool, float16, uint64, hifloat8]}
"""


def test_any_case_can_be_written_and_read_back_with_the_same_data():
    small = [case for case in (*bundled(), *load(GENERATED, tier="nightly", seed=3)[::7]) if case.inputs]
    for case in small:
        [again] = load(as_yaml(case, "用例"), seed=99)
        assert (again.validation, again.attributes) == (case.validation, case.attributes), case.id
        specs = [
            {name: (str(spec), spec.layout) for name, spec in (it.inputs | it.outputs).items()} for it in (case, again)
        ]
        assert specs[0] == specs[1], case.id
        if case.expect == "ok":
            data = [{name: each.data.tobytes() for name, each in generate_inputs(it).items()} for it in (case, again)]
            assert data[0] == data[1], case.id


@pytest.mark.parametrize(
    ("case_id", "fault", "reason", "most_elements"),
    [
        ("repeat_interleave_grad/last_axis.shape-many_rows", "zero_repeats_last_axis", "unwritten", 5),
        ("repeat_interleave_grad/repeats-zeros_adjacent", "zero_repeats_inner_axis", "unwritten", 8),
        ("arg_max_grad/indices_shape-2_3_1_5", "any_indices_shape", "wrongly_accepted", 4),
        ("circular_pad_grad/3d.padding-equal_to_all", "pad_equal_to_axis_refused", "wrongly_rejected", 4),
        ("pad_v2/complex.base", "complex_pad_refused", "wrongly_rejected", 4),
        ("conv2d/groups-12", "overrun", "overrun", 3),
        ("conv2d/weight_pad.kernel-z735", "weight_pad_in_8_bits", "mismatch", 6000),
    ],
)
def test_shrinking_keeps_the_reason(opgold, tmp_path, case_id, fault, reason, most_elements):
    ending = opgold("shrink", case_id, "--backend", "sim", "--fault", fault, "--out", tmp_path)
    [path] = tmp_path.iterdir()
    [case] = load(text := path.read_text(encoding="utf-8"))
    assert (ending.returncode, "which is not a device" in text) == (0, True)
    assert (run_one(case, faults=[fault]).reason, run_one(case).outcome) == (reason, "pass")
    assert sum(spec.size for spec in (case.inputs | case.outputs).values()) <= most_elements, text


def test_a_view_is_kept_only_where_it_matters(opgold, suite, tmp_path):
    x, y = shaped("int16", 9, 40, strides=[1, 9]), {"strides": [200, 2]}
    path = suite(
        yaml.safe_dump({"op": "pad_v2", "cases": {"it": {"x": x, "paddings": given("int32", [1] * 4), "y": y}}})
    )
    assert (
        opgold("shrink", path, "--backend", "sim", "--fault", "gap_overrun", "--out", tmp_path / "it.yaml").returncode
        == 0
    )
    [case] = load((tmp_path / "it.yaml").read_text(encoding="utf-8"))
    assert (case.inputs["x"].is_view, case.outputs["y"].is_view, case.outputs["y"].size) == (False, True, 2)


def test_shrink_loses_no_file_and_needs_a_failure(opgold, suite, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failing = ["--backend", "sim", "--fault", "overrun"]
    assert "no failure to shrink" in opgold("shrink", "pad_v2/base", "--backend", "sim").stderr
    assert [opgold("shrink", "pad_v2/base", *failing, "--max-runs", 3).returncode for _ in range(2)] == [0, 2]
    [path] = tmp_path.iterdir()
    before = path.read_bytes()
    assert (opgold("shrink", path, *failing, "--out", path).returncode, path.read_bytes()) == (2, before)


PLANTER = """
#include <cstdlib>
extern "C" void opgoldSimPlant(const char *);
extern "C" const char *opgoldSimAudit();
static struct Planter {
    Planter() { opgoldSimPlant(std::getenv("FAULT")); }
    ~Planter() { if (opgoldSimAudit()) std::abort(); }
} planter;
"""
STRIDED = {
    "x": shaped("float4_e2m1", 3, 4, strides=[1, 3]),
    "paddings": given("int32", [1, 0, 2, 2]),
    "y": {"strides": [20, 2]},
}


@pytest.mark.skipif(not shutil.which("g++"), reason="needs g++")
@pytest.mark.parametrize(
    ("case_id", "faults"),
    [
        ("repeat_interleave_grad/last_axis.base", {"zero_repeats_last_axis": "6 of 54 elements of x_grad are bad"}),
        (
            "conv2d/base",
            {"workspace_overrun": "the workspace has", "nondeterministic": "FAIL", "input_modified": "x has"},
        ),
        ("arg_max_grad/d_limit", {"no_axis_limit": "phase 1 returned 0, and should return 561002"}),
        ("pad_v2/constant-nan", {"device_error": "synchronisation returned 507035"}),
        ('pad_v2/"用%n??)', {"gap_overrun": "was overwritten"}),
    ],
)
def test_a_repro_compiles_and_shows_the_fault_on_the_simulated_device(opgold, suite, tmp_path, case_id, faults):
    folder, own = tmp_path / "my repro", case_id not in {case.id for case in bundled()}
    suites = [suite(yaml.safe_dump({"op": "pad_v2", "cases": {case_id.split("/")[1]: STRIDED}}))] if own else []
    assert opgold("repro", case_id, *suites, "--out", folder).returncode == 0
    assert opgold("repro", case_id, *suites, "--out", folder).returncode == 2
    (folder / "planter.cpp").write_text(PLANTER)
    compiler = ["g++", "-std=c++17", "-Wall", "-Werror", "repro.cpp", "planter.cpp", built_library(), "-o", "repro"]
    subprocess.run(compiler, cwd=folder, check=True)
    for fault, text in {"": f"{case_id}, by the contract", **faults}.items():
        ending = subprocess.run(
            ["./repro"], cwd=folder, env={"FAULT": fault}, capture_output=True, text=True, check=False
        )
        assert (ending.returncode, text in ending.stdout) == (int(bool(fault)), True), ending.stdout


def test_a_call_that_no_device_checks_gets_no_repro(opgold, tmp_path):
    ending = opgold("repro", "repeat_interleave_grad/repeats-negative", "--out", tmp_path / "it")
    assert (ending.returncode, "runs on cpu only" in ending.stderr, list(tmp_path.iterdir())) == (2, True, [])
