"""Plugins in all their forms, and what goes wrong with them."""

import json
import os

import numpy as np
import pytest

from opgold.cases.loader.selection import Selection
from opgold.cases.loader.suite import load_suite
from opgold.golden.ttk.finding import Plugins
from opgold.golden.ttk.messages import PluginError
from tests.helpers import ROOT, files_under, result_rows, spawn
from tests.importers.helpers import DECLARATION, TWICE, load, made, only_case, plugin, skip_reasons, table, write

DOUBLES = "def golden(x, **kwargs): return x * 2"
FORMS = {
    "function": (DECLARATION, DOUBLES),
    "without keywords": (DECLARATION, "def golden(x): return [(x * 2,)]"),
    "spec by name": ("", "class TwiceTestSpec:\n def golden(self, **kwargs): return self * 2"),
    "listed spec": ("__spec__ = {'twice': 'Any'}\n", DOUBLES + "\nclass Any: golden = staticmethod(golden)"),
    "spec before function": (DECLARATION, "def golden(x): 1 / 0\nclass TwiceTestSpec:\n def golden(x): return x * 2"),
    "spec without golden": (DECLARATION, DOUBLES + "\nclass TwiceTestSpec: tolerance = {}"),
    "class": (
        "",
        "class G:\n def __init__(self, by): self.by = by\n def __call__(self, any): return any * self.by\n"
        "class TwiceTestSpec: golden = G",
    ),
    "torch": (DECLARATION, "import torch\ndef golden(x, **_): return torch.from_numpy(x).requires_grad_() * 2"),
    "wider": (DECLARATION, "def golden(x, **_): return x.astype(np.float64).ravel() * 2"),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_of_a_golden(tmp_path, form):
    declaration, text = FORMS[form]
    [x], [y] = made(tmp_path, {**TWICE, "attributes": "{'by': 2, '#inner': 1}"}, text, declaration)
    assert np.array_equal(y, x * 2)


@pytest.mark.parametrize("name", ["numpy.cumsum", "torch.cumsum"])
def test_a_dotted_name_gets_the_attributes_that_it_knows(tmp_path, name):
    row = {
        **TWICE,
        "input_dtypes": "int32",
        "output_dtypes": "int32",
        "attributes": "{'axis': 0, 'dim': 0, 'other': 1}",
    }
    row["attributes"] = row["attributes"].replace("'axis': 0, " if "torch" in name else "'dim': 0, ", "")
    [x], [y] = made(tmp_path, row, f"class TwiceTestSpec: golden = {name!r}", "")
    assert np.array_equal(y, x.cumsum(0))


def test_what_a_golden_is_given(tmp_path):
    row = {
        **TWICE,
        "input_shapes": "((), None, ((2,), (3,)), (2,), (9,), (2,))",
        "input_dtypes": "('bf16', None, 'int4', 'int64', 'uint1', 'complex32')",
        "input_formats": "('ND', 'ND', 'NHWC')",
        "attributes": "{'axis': [3, 4], 'members': (-8, 7), 'mode': 'a', '@own': 1}",
    }
    text = """
        from ttk.utilities import numpy_bfloat16
        from ttk.utilities.dtypes import numpy_to_torch_tensor, torch_to_numpy_tensor
        def golden(scalar, absent, members, axes, bits, halves, *, mode, **told):
            assert (scalar.shape, scalar.dtype, absent) == ((1,), numpy_bfloat16(), None)
            assert torch_to_numpy_tensor(numpy_to_torch_tensor(scalar)).tobytes() == scalar.tobytes()
            assert [each.astype(int).tolist() for each in members] == [[-8, -8], [7, 7, 7]]
            assert (axes.tolist(), mode, bits.shape, halves.shape) == ([3, 4], "a", (2,), (2, 2))
            assert told["input_dtypes"] == ("bfloat16", None, ("int4", "int4"), "int64", "uint1", "complex32")
            assert told["input_ori_formats"][:4] == ("ND", "ND", ("NHWC", "NHWC"), "ND")
            assert (told["short_soc_version"], told["testcase_name"]) == ("Ascend910B", "row0")
            assert not {"@own", "members", "input_ranges"} & told.keys()
            return np.ones(told["output_ori_shapes"][0])
    """
    assert made(tmp_path, row, text, soc="ascend910b")[1][0].sum() == 200


def test_the_definition_names_the_inputs(tmp_path):
    write(tmp_path / "op_host/twice_def.cpp", '// Input("old")\nthis->Input("data"); this->Output("data");')
    plugin(tmp_path / "tests/assets", DOUBLES)
    case = only_case(tmp_path / "tests/st", {**TWICE, "attributes": "{'data': 3}"}, plugins=[tmp_path])
    assert {name: set(each.golden.data.flat) for name, each in case.source.data_of(case).expected.items()} == {
        "data_out": {6}
    }


@pytest.mark.parametrize(
    ("logical", "written", "shape", "held"),
    [
        ((2, 19, 1, 3), "NCHW", (2, 2, 1, 3, 16), "NC1HWC0"),
        ((17, 5), "ND", (1, 2, 16, 16), "FRACTAL_NZ"),
        ((3, 2, 20, 5), "HWCN", (12, 1, 16, 16), "FRACTAL_Z"),
    ],
)
def test_the_padding_of_a_blocked_format_is_zero(tmp_path, logical, written, shape, held):
    layout = {"input_shapes": shape, "input_formats": held, "input_ori_shapes": logical, "input_ori_formats": written}
    [x], _ = made(tmp_path, {**TWICE, **layout, "input_data_ranges": "(1, 2)"}, DOUBLES)
    assert np.count_nonzero(x) == np.prod(logical)
    assert x.flat[0] > 0 == x.flat[-1]


def test_an_input_function_sets_the_inputs_and_a_golden_cannot(tmp_path):
    text = "def first(x, input_ranges, **_): return [np.full(x.shape, input_ranges[0][1])]"
    plugin(tmp_path, text, '__input__ = {"kernel": {"twice": "first"}}\n', "input.py")
    [x], [y] = made(tmp_path, {**TWICE, "input_data_ranges": "(0, 5)"}, "def golden(x, **_):\n x *= 2\n return x")
    assert (set(x.flat), set(y.flat)) == ({5}, {10})


@pytest.mark.parametrize(
    ("standard", "promote", "width"), [("binary_equal", False, 2), ("cross_check", False, 4), ("binary_equal", True, 4)]
)
def test_inputs_are_promoted_where_asked(tmp_path, standard, promote, width):
    text = f"""
        class TwiceTestSpec:
            tolerance = {{"float16": {{"standard": {standard!r}}}}}
            def golden(x, output_dtypes, **_): return np.array([x.itemsize, np.dtype(output_dtypes[0]).itemsize])
    """
    row = {**TWICE, "input_dtypes": "fp16", "output_dtypes": "fp16", "output_shapes": "(2,)"}
    assert made(tmp_path, row, text, "", promote=promote)[1][0].tolist() == [width, width]


RANDOM = """
    import random, torch, helper
    rng, calls = np.random.default_rng(), []
    def golden(x, **_):
        calls.append(1)
        helper.calls.append(1)
        chance = random.random() + np.random.rand() + torch.rand(1).item() + rng.random() + hash("text") % 7
        return x + chance + len(calls) + len(helper.calls)
"""


def test_a_case_gets_the_same_bytes_alone_or_among_others(tmp_path):
    write(tmp_path / "plugins/helper.py", "calls = []")
    command = ["gen", table(tmp_path, TWICE, TWICE, TWICE), "--plugins", plugin(tmp_path / "plugins", RANDOM), "--out"]
    assert spawn(*command, tmp_path / "all", "-j", 1).returncode == 0
    assert spawn(*command, tmp_path / "one", "--case", "twice/row2").returncode == 0
    assert files_under(tmp_path / "one/twice/row2") == files_under(tmp_path / "all/twice/row2")
    x, y = (
        [np.fromfile(tmp_path / f"all/twice/row{at}/{name}.bin", "f4")[0] for at in (1, 2)]
        for name in ("x", "output_0")
    )
    assert abs((y[0] - x[0]) - (y[1] - x[1])) > 0.01
    assert sorted(path.name for path in (tmp_path / "plugins").iterdir()) == ["golden.py", "helper.py"]


def test_goldens_are_kept_until_the_plugin_or_its_helper_changes(tmp_path, opgold):
    helper = write(tmp_path / "common/factors.py", "TWO = 2")
    text = f"import sys\nsys.path.append({str(helper.parent)!r})\nimport factors\n"
    text += "def golden(x, **_): return x * factors.TWO"
    command = ["gen", table(tmp_path, TWICE), "--plugins", plugin(tmp_path / "p", text), "--out", tmp_path / "g"]
    assert "1 written" in opgold(*command).stdout
    assert "1 kept as current" in opgold(*command).stdout
    helper.write_text("TWO = 3")
    assert "1 rewritten as stale" in opgold(*command).stdout
    assert opgold("verify", tmp_path / "g").returncode == 0


def test_a_plugin_runs_only_when_named_and_selected(tmp_path, opgold):
    for op in ("twice", "other"):
        marking = f"open({str(tmp_path / op)!r} + '.ran', 'w')\n{DOUBLES}"
        plugin(tmp_path / op, marking, DECLARATION.replace("twice", op))
    table(tmp_path, TWICE, {**TWICE, "op_name": "other"})
    out = ["--out", tmp_path / "g"]
    assert "give its golden.py with --plugins" in opgold("gen", tmp_path, *out).stdout
    assert "ok (by its plugin)" in opgold("list", tmp_path, "--plugins", tmp_path).stdout
    assert not list(tmp_path.glob("*.ran"))
    for selection in (["--op", "twice"], ["--skip-op", "other"]):
        assert opgold("gen", tmp_path, "--plugins", tmp_path, *selection, *out).returncode == 0
    assert [path.name for path in tmp_path.glob("*.ran")] == ["twice.ran"]


def test_one_plugin_leaves_nothing_behind_for_the_next(tmp_path):
    made(tmp_path / "a", TWICE, f"import os\nos.environ['LEFT'] = np.left = '1'\n{DOUBLES}")
    text = "import os\ndef golden(x, **_): return x * 0 + ('LEFT' in os.environ or hasattr(np, 'left'))"
    assert not made(tmp_path / "b", TWICE, text)[1][0].any()


@pytest.mark.parametrize(
    ("text", "reason", "cause"),
    [
        ("def golden(x, **_):\n return {}['key']", "plugin_error", "golden.py:4: its golden raised KeyError: 'key'"),
        ("import no_such_package", "missing_package", "golden.py:3: its import needs no_such_package"),
        ("def golden(x, **_): raise SystemExit(3)", "plugin_error", "raised SystemExit: 3"),
        ("import os\ndef golden(x, **_): os.abort()", "plugin_crash", "SIGABRT (Aborted) during its golden"),
        ("def golden(x, **_):\n while True: pass", "plugin_timeout", "no answer within 3 s, during its golden"),
        ("", "plugin_error", "it declares golden, which golden.py does not define"),
        ("def golden(x, **_): pass", "plugin_error", "returns no array"),
        ("def golden(x, **_): return 'UNSUPPORTED'", "plugin_error", "not an array of numbers"),
        ("def golden(x, **_): return []", "plugin_error", "returns no array"),
        ("def golden(x, **_): return x + 300", "plugin_error", "which int8 cannot hold"),
    ],
)
def test_a_fault_of_a_plugin_is_named_and_costs_only_its_case(tmp_path, text, reason, cause):
    with pytest.raises(PluginError) as error:
        made(tmp_path / "bad", {**TWICE, "output_dtypes": "int8"}, text, timeout=3 if "while" in text else 300)
    assert error.value.reason == reason
    assert cause in error.value.message
    assert made(tmp_path / "good", TWICE, DOUBLES)[1][0].any()


def test_the_nearest_plugin_serves_and_a_tie_is_an_error(tmp_path):
    for name in ("main", "experimental"):
        plugin(tmp_path / name / "assets", DOUBLES)
    assert only_case(tmp_path / "main/st", TWICE, plugins=[tmp_path]).source.row.plugin.home == tmp_path / "main/assets"
    assert "each have a golden for twice" in only_case(tmp_path, TWICE, plugins=[tmp_path]).skip_reason.message


def test_a_plugin_that_does_not_parse_is_an_error_for_its_cases_alone(tmp_path):
    cases = load(table(tmp_path, TWICE, {**TWICE, "op_name": "other"}), plugins=[plugin(tmp_path, "def golden(:")])
    assert skip_reasons(cases) == [("error", "plugin_error"), ("skip", "no_golden")]
    assert "line 3" in cases[0].skip_reason.message


def test_a_kernel_row_has_no_backend(tmp_path):
    ended = spawn("run", table(tmp_path, TWICE), "--plugins", plugin(tmp_path, DOUBLES), "--out", tmp_path / "r")
    assert ended.returncode == 2
    [row] = result_rows(tmp_path / "r").values()
    assert (row["outcome"], row["reason"]) == ("skip", "no_backend")


@pytest.fixture
def checker(tmp_path, opgold):
    """Stores one row, and gives a function that checks a changed copy of its golden."""

    def store(spec="", dtype="float32", golden="x * 2", **cells):
        row = {**TWICE, "input_shapes": "(2000,)", "output_shapes": "(2000,)", "output_dtypes": dtype, **cells}
        plugin(tmp_path, f"class TwiceTestSpec:\n def golden(x, **_): return {golden}\n {spec}", "")
        assert opgold("gen", table(tmp_path, row), "--plugins", tmp_path, "--out", tmp_path / "g").returncode == 0

        def check(change, *flags):
            change(np.fromfile(tmp_path / "g/twice/row0/output_0.bin", dtype)).astype(dtype).tofile(tmp_path / "y.bin")
            return opgold("check", tmp_path / "g/twice/row0", tmp_path / "y.bin", *flags)

        return check

    return store


def next_up(values):
    return np.nextafter(values, np.inf, dtype=values.dtype)


def one_off(by):
    return lambda values: values + by * (np.arange(values.size) == 7)


def test_by_default_every_element_must_be_near(checker):
    check = checker()
    assert [check(change).returncode for change in (next_up, one_off(0.005), lambda y: y.astype("f2"))] == [0, 1, 1]
    assert check(one_off(0.005), "--policy", "cann").returncode == 0


@pytest.mark.parametrize("golden", ["x * 1e-7", "np.where(np.arange(x.size) % 4, -1e9, x)"])
def test_small_outputs_are_held_to_their_own_size(checker, golden):
    assert checker(golden=golden)(lambda y: np.where(np.abs(y) < 10, 0, y)).returncode == 1


def test_a_sum_that_cancels_passes(checker, tmp_path):
    check = checker(golden="x.sum(0, np.float64)", input_shapes="(4096, 2000)")
    terms = np.fromfile(tmp_path / "g/twice/row0/x.bin", "f4").reshape(4096, -1)
    assert [check(lambda _, some=some: some.cumsum(0)[-1]).returncode for some in (terms, terms[1:])] == [0, 1]


@pytest.mark.parametrize(
    ("dtype", "entry", "passing", "failing"),
    [
        ("float32", {"standard": "binary_equal"}, lambda y: y, next_up),
        ("float32", {"standard": "stat_rel_err", "threshold": 0.01}, lambda y: y * 1.005, lambda y: y * 1.02),
        ("float32", {"standard": "IsClose", "rtol": 0, "atol": 0.1}, lambda y: y + 0.09, lambda y: y + 0.11),
        ("float32", {"standard": "mixed", "max_abs_error_limit": 2}, one_off(1), one_off(3)),
        ("float32", {"standard": "cross_check", "level": "L0"}, next_up, one_off(0.005)),
        ("int8", {"standard": "quant"}, lambda y: y + 1, one_off(2)),
        ("int8", {"standard": "stat_rel_err"}, lambda y: y, one_off(1)),
    ],
)
def test_the_tolerance_of_a_spec_decides(checker, dtype, entry, passing, failing):
    check = checker(f"tolerance = { ({dtype: entry}) }", dtype, "np.rint(x * 9)" if dtype == "int8" else "x * 2")
    assert (check(passing).returncode, check(failing).returncode) == (0, 1)


def test_close_takes_the_tolerances_of_the_row(checker):
    check = checker(precision_tolerances="((0.05, 0),)")
    assert [check(lambda y, by=by: y * by, "--policy", "close").returncode for by in (1.04, 1.06)] == [0, 1]
    assert check(lambda y: y * 1.04).returncode == 1


def test_the_compare_of_a_spec_decides_but_only_runs_when_named(checker, tmp_path):
    check = checker(
        "def compare(y, golden, compare_context):\n  n = compare_context.attributes['valid']\n"
        "  return {'pass': (y[:n] == golden[:n]).all(), 'precision': 1,"
        " 'error_info': compare_context.csv_fields['remark']}",
        attributes="{'valid': 5}",
        remark="own words",
    )
    assert check(one_off(9), "--plugins", tmp_path).returncode == 0
    failed = check(next_up, "--plugins", tmp_path)
    assert (failed.returncode, "fails the plugin's compare: precision 1; own words" in failed.stdout) == (1, True)
    assert check(one_off(9), "--plugins", tmp_path, "--policy", "cann").returncode == 1
    unnamed = check(lambda y: y)
    assert (unnamed.returncode, "give --plugins" in unnamed.stderr) == (2, True)
    plugin(tmp_path, "class TwiceTestSpec: pass", "")
    assert "its plugin has changed" in check(lambda y: y, "--plugins", tmp_path).stderr


@pytest.mark.parametrize("answer", ["None", "[]", "{'pass': 'no'}", "{'precision': 100}", "1 / 0"])
def test_a_compare_without_an_answer_is_no_pass(checker, tmp_path, answer):
    assert checker(f"def compare(*_): return {answer}")(lambda y: y, "--plugins", tmp_path).returncode == 2


def test_pre_compare_comes_before_the_rule(checker, tmp_path):
    check = checker("def pre_compare(y, golden): return np.sort(y), np.sort(golden)")
    assert [check(change, "--plugins", tmp_path).returncode for change in (np.flip, one_off(1))] == [0, 1]


def test_a_golden_may_leave_an_output_out_and_give_another_its_shape(tmp_path, opgold):
    row = {**TWICE, "output_shapes": "((1,), (200,))", "attributes": "{'limit': inf}"}
    plugin(tmp_path, "def golden(x, **_): return None, x[0, :3]")
    made = opgold("gen", table(tmp_path, row), "--plugins", tmp_path, "--out", tmp_path / "g")
    assert "gives output_1 the shape [3], where the row has [200]" in made.stderr
    folder = tmp_path / "g/twice/row0"
    assert json.loads((folder / "manifest.json").read_text())["attrs"] == {"limit": "inf"}
    for files in (["output_1.bin"], ["x.bin", "output_1.bin"]):
        checked = opgold("check", folder, *(folder / name for name in files))
        assert (checked.returncode, "NOT COMPARED twice/row0 output_0" in checked.stdout) == (0, True)


def test_without_a_header_the_golden_gives_the_order_of_an_aclnn_row(tmp_path):
    row = {
        "api_name": "aclnnScale",
        "tensor_view_shapes": "((5,), (5,))",
        "tensor_dtypes": "bf16",
        "scalar_dtypes": "f32",
    }
    text = "def golden(self, mode, by, out, **_): return self * by if mode == 'times' else out"
    declaration = '__golden__ = {"aclnn": {"aclnnScale": "golden"}}\n'
    [x, by], [y] = made(tmp_path, {**row, "attributes": "{'by': 4, 'mode': 'times'}"}, text, declaration)
    assert (by.shape, y.tolist()) == ((), (4 * x).tolist())


def test_a_stored_golden_of_a_plugin_keeps_opening(opgold):
    folder = ROOT / "tests/stored/plugin_format_1/twice/row0"
    assert [opgold("check", folder, folder / name).returncode for name in ("output_0.bin", "x.bin")] == [0, 1]


def test_a_row_stays_with_its_plugin_when_its_operator_is_bundled_later(tmp_path, opgold):
    """Release 0.1.0 had tanh, and not neg. The plugins are wrong, which crosscheck sees for both."""
    for op in ("neg", "tanh"):
        plugin(tmp_path / op, DOUBLES, DECLARATION.replace("twice", op))
    rows = table(tmp_path, *({**TWICE, "op_name": op} for op in ("neg", "tanh")))
    assert [case.source.has_contract for case in load(rows, plugins=[tmp_path])] == [False, True]
    assert [case.source.has_contract for case in load(rows)] == [True, True]
    assert opgold("gen", rows, "--plugins", tmp_path, "--out", tmp_path / "g").returncode == 0
    from_the_store = load_suite([rows], Selection(plugins=Plugins(stored=tmp_path / "g")))
    assert [case.source.has_contract for case in from_the_store] == [False, True]
    assert opgold("crosscheck", rows, "--plugins", tmp_path).stdout.count("0 agree, 1 differ") == 2


def test_a_plugin_may_take_an_array_of_one_element_for_a_number(tmp_path):
    row = {**TWICE, "input_shapes": "((4, 50), (1,))", "input_data_ranges": "((-1, 1), (3, 3))"}
    [x, _], [golden] = made(tmp_path, row, "def golden(x, times, **_): return x * int(times)")
    assert np.array_equal(golden, x.astype("f4") * 3)


def test_a_package_on_the_python_path_is_imported_once(tmp_path, monkeypatch):
    """TensorFlow cannot be imported again, as the user's own files are for each case."""
    write(tmp_path / "site/once-1.dist-info/METADATA", "")
    write(tmp_path / "site/once.py", "import builtins\nassert not hasattr(builtins, 'once')\nbuiltins.once = 1\n")
    monkeypatch.setenv("PYTHONPATH", f"{tmp_path / 'site'}{os.pathsep}{os.environ.get('PYTHONPATH', '')}")
    folder = plugin(tmp_path / "plugins", "import once\ndef golden(x, **_): return x")
    ended = spawn("gen", table(tmp_path, TWICE, TWICE), "--plugins", folder, "-j1", "--out", tmp_path / "g")
    assert ended.returncode == 0, ended.stderr
