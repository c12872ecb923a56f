"""The nightly tier of an operator that has only a folder. Each plugin here takes some invalid call without a word."""

import itertools
import json
import math

import numpy as np
import pytest

from opgold.cases.grown.rows import growth
from opgold.golden.store.fingerprint import identity
from opgold.system.alarm import OutOfTime
from tests.importers.folders import GATE, GATE_ROWS, definition, folder_of, gate, grown, row, shapes_of
from tests.importers.helpers import attribute, load, table, tensor_item, write

WITH_INDICES = {"dtypes": ("float32", "int32")}


def inputs_of(case):
    return [each.wide() for each in case.source.data_of(case).inputs.values()]


def test_rows_grow_to_other_shapes_and_to_the_dtypes_of_the_definition(tmp_path):
    cases = grown(gate(tmp_path))
    shapes = {tuple(shapes_of(case)) for case in cases}
    assert len(shapes) > 60
    assert all(x[-1] % 2 == 0 and y == (x[0], x[1] // 2) for x, y in shapes)
    assert {0, 1, 65} <= {x[0] for x, _ in shapes}
    assert {(case.inputs["x"].dtype.name, case.outputs["y"].dtype.name) for case in cases} == {
        ("float32", "float32"),
        ("float16", "float16"),
    }


def test_the_seed_changes_only_the_random_cases_and_an_id_finds_its_call(tmp_path):
    folder = gate(tmp_path)
    first, second = ({case.id: case for case in grown(folder, 300, seed=seed)} for seed in (0, 1))
    fixed = [{name: identity(it) for name, it in each.items() if it.factor != "random"} for each in (first, second)]
    assert fixed[0] == fixed[1]
    assert {name for name, it in second.items() if it.factor == "random"}.isdisjoint(first)
    for wanted in {case.factor: case for case in second.values()}.values():
        [found] = load(*folder.rglob("*.csv"), plugins=[folder], ids=[wanted.id], seed=1)
        assert identity(found) == identity(wanted)


def test_only_the_dtypes_of_the_chip_are_used(tmp_path):
    other = """OpAICoreConfig old;
    old.Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    old.Output("y").ParamType(REQUIRED).DataType({ge::DT_FLOAT16}).Format({ge::FORMAT_ND});
    this->AICore().AddConfig("ascend910b", old);"""
    dtypes = ["float32", "bfloat16"]
    folder = gate(tmp_path, definition("Mine", {"x": dtypes}, {"y": dtypes}, other))
    for soc, allowed in (("ascend950", set(dtypes)), ("ascend910b", {"float16"})):
        assert {case.main_input.dtype.name for case in grown(folder, 200, soc=soc)} == allowed
    assert (
        "no kernel for ascend310p"
        in load(folder, plugins=[folder], tier="nightly", soc="ascend310p")[-1].skip_reason.message
    )


@pytest.mark.parametrize(("scale", "allowed"), [(0.5, {"float32"}), (2.0, {"float32", "int32"})])
def test_integers_do_not_get_an_attribute_with_a_fraction(tmp_path, scale, allowed):
    dtypes = ["float32", "int32"]
    defined = definition("Mine", {"x": dtypes}, {"y": dtypes})
    cases = grown(folder_of(tmp_path, GATE, [row([(5, 12)], [(5, 6)], scale=scale)], defined), 200)
    assert {case.main_input.dtype.name for case in cases} == allowed


def test_rows_with_other_strides_do_not_part_two_lengths(tmp_path):
    golden = "def golden(x, grad, *, strides, **kwargs):\n    return x * np.resize(grad, x.shape)"
    rows = [row([(3, 5, 12), (3, 5, 12 // n)], [(3, 5, 12)], strides=[1, n]) for n in (1, 2)]
    cases = grown(folder_of(tmp_path, golden, rows), 500)
    assert len(cases) > 10
    assert all(shapes_of(case)[1][2] == -(-shapes_of(case)[0][2] // case.attributes["strides"][1]) for case in cases)


def test_the_golden_gives_the_shapes_of_outputs_and_a_call_that_it_refuses_is_dropped(tmp_path):
    golden = "def golden(x, **kwargs):\n    assert x.shape[0] != 16\n    return np.pad(x, ((0, 0), (1, 2)))"
    shapes = list(map(shapes_of, grown(folder_of(tmp_path, golden, [row([(5, 12)], [(5, 15)])]), 500)))
    assert all(y == (x[0], x[1] + 3) for x, y in shapes)
    assert {15, 16, 17} & {x[0] for x, _ in shapes} == {15, 17}


def test_equal_lengths_stay_equal_unless_a_row_has_them_apart(tmp_path):
    golden = "def golden(x, w, **kwargs):\n    return x * np.resize(w, x.shape[-1])"
    rows = [row([(7, 7), (7,)], [(7, 7)]), row([(11, 20), (20,)], [(11, 20)])]
    shapes = [shapes_of(case) for case in grown(folder_of(tmp_path, golden, rows), 500) if "row0" in case.id]
    shapes += [shapes_of(case) for case in grown(folder_of(tmp_path / "one", golden, rows[:1]), 500)]
    assert all(x[1] == w[0] for x, w, _ in shapes)
    assert all(x[0] == x[1] for x, _, _ in shapes[-20:])
    assert any(x[0] != x[1] for x, _, _ in map(shapes_of, grown(tmp_path / "mine", 500)))


def test_a_length_that_all_rows_share_stays(tmp_path):
    golden = "def golden(boxes, **kwargs):\n    return boxes[:, -1] - boxes[:, 0]"
    cases = grown(folder_of(tmp_path, golden, [row([(n, 4)], [(n,)]) for n in (10, 33)]))
    assert len(cases) > 30
    assert {case.main_input.shape[1] for case in cases} == {4}


def test_an_attribute_that_repeats_a_length_follows_it_and_an_axis_does_not(tmp_path):
    golden = "def golden(x, *, width, axis, **kwargs):\n    return x.cumsum(axis % 3) / width"
    rows = [row([(2, 9, 20)], [(2, 9, 20)], width=20, axis=2), row([(3, 5, 11)], [(3, 5, 11)], width=11, axis=2)]
    cases = grown(folder_of(tmp_path, golden, rows), 500)
    assert len({case.attributes["width"] for case in cases}) > 10
    assert all(case.attributes == {"width": case.main_input.shape[2], "axis": 2} for case in cases)


def test_an_attribute_that_a_length_must_exceed_is_respected(tmp_path):
    golden = "def golden(x, *, k, **kwargs):\n    return np.resize(np.sort(x)[:, :k], (len(x), k))"
    rows = [row([(3, 30)], [(3, 6)], k=6), row([(4, 50)], [(4, 6)], k=6)]
    lengths = {case.main_input.shape[1] for case in grown(folder_of(tmp_path, golden, rows), 500)}
    assert min(lengths) == 7


@pytest.mark.parametrize("tables", [(50,), (50, 90)], ids=["one_row", "rows_that_show_the_tie"])
def test_indices_stay_below_their_length(tmp_path, tables):
    golden = "def golden(table, at, **kwargs):\n    return np.take(table, at, 0, mode='clip')"
    rows = [
        row([(n, n // 9), (n // 4,)], [(n // 4, n // 9)], ranges=[(-1, 1), (0, n - 1)], **WITH_INDICES) for n in tables
    ]
    pairs = [
        (len(found), at.max(initial=0)) for found, at in map(inputs_of, grown(folder_of(tmp_path, golden, rows), 900))
    ]
    assert all(most < length for length, most in pairs)
    assert min(length for length, _ in pairs) < 10
    assert (max(most for _, most in pairs) > 90) == (len(tables) > 1)


def test_indices_into_a_flat_tensor_stay_below_its_size(tmp_path):
    golden = "def golden(x, at, **kwargs):\n    return np.take(x, at, mode='wrap')"
    rows = [row([(9, 20), (6,)], [(6,)], ranges=[(-1, 1), (0, 179)], **WITH_INDICES)]
    pairs = [(x.size, at.max(initial=0)) for x, at in map(inputs_of, grown(folder_of(tmp_path, golden, rows), 500))]
    assert all(most < size for size, most in pairs)
    assert min(pairs)[0] < 50


def test_lengths_stay_within_their_axis(tmp_path):
    golden = "def golden(x, lengths, **kwargs):\n    return x * (np.arange(x.shape[1]) < lengths[:, None])"
    rows = [row([(b, n), (b,)], [(b, n)], ranges=[(-1, 1), (1, n)], **WITH_INDICES) for b, n in ((3, 40), (5, 17))]
    found = list(map(inputs_of, grown(folder_of(tmp_path, golden, rows), 500)))
    assert len({x.shape[1] for x, _ in found}) > 10
    assert all(((lengths >= 1) & (lengths <= x.shape[1])).all() for x, lengths in found)


@pytest.mark.parametrize(("update", "are_distinct"), [("x[at] = new", True), ("np.add.at(x, at, new)", False)])
def test_indices_differ_where_the_last_write_would_win(tmp_path, update, are_distinct):
    golden = f"def golden(x, at, new, **kwargs):\n    {update}\n    return x"
    shared = {"dtypes": ("float32", "int32", "float32")}
    rows = [
        row([(n, w), (m,), (m, w)], [(n, w)], ranges=[(-1, 1), (0, n - 1), (-1, 1)], **shared)
        for n, m, w in ((90, 3, 5), (70, 2, 9))
    ]
    found = [at for _, at, _ in map(inputs_of, grown(folder_of(tmp_path, golden, rows), 500))]
    assert max(map(len, found)) > 10
    assert all(len(np.unique(at)) == len(at) for at in found) == are_distinct


def test_a_mask_keeps_a_bit_for_each_element(tmp_path):
    golden = "def golden(x, mask, **kwargs):\n    return x * np.resize(np.unpackbits(mask), x.shape)"
    shared = {"dtypes": ("float32", "uint8"), "ranges": [(-1, 1), (0, 255)]}
    rows = [row([(9, 30), (48,)], [(9, 30)], **shared), row([(20, 50), (128,)], [(20, 50)], **shared)]
    shapes = list(map(shapes_of, grown(folder_of(tmp_path, golden, rows), 900)))
    assert len(shapes) > 30
    assert all(mask == (-(-math.prod(x) // 128) * 16,) for x, mask, _ in shapes)


def test_a_plugin_that_takes_its_shape_from_the_row_changes_only_what_the_rows_explain(tmp_path):
    golden = "def golden(x, **kwargs):\n    return np.resize(x, kwargs['output_ori_shapes'][0])"
    shapes = list(map(shapes_of, grown(folder_of(tmp_path, golden, [row([(5, 12)], [(5, 31)])]))))
    assert len(shapes) > 20
    assert {(x[1], y[1]) for x, y in shapes} == {(12, 31)}


def test_a_golden_that_drifts_on_a_long_axis_is_dropped(tmp_path):
    golden = "def golden(x, **kwargs):\n    return np.cumsum(x)[-1:]"
    rows = [row([(6,)], [(1,)], ["float16"], "float16", [(1, 2)])]
    lengths = {case.main_input.size for case in grown(folder_of(tmp_path, golden, rows), 9000)}
    assert 100 < max(lengths) < 3000  # from 4096 on, the sum in float16 stands still


def test_a_plugin_that_never_ends_on_a_call_costs_that_call(tmp_path):
    golden = "def golden(x, **kwargs):\n    while len(x) > 40:\n        pass\n    return x"
    lengths = {case.main_input.size for case in grown(folder_of(tmp_path, golden, [row([(6,)], [(6,)])]), 100)}
    assert 15 < max(lengths) <= 40


def test_lists_keep_their_members_and_blocks_their_size(tmp_path):
    golden = "def golden(parts, **kwargs):\n    return np.concatenate(parts, 0)"
    blocked = {
        **row([((2, 3, 5, 7, 16), (4, 3, 5, 7, 16))], [(6, 3, 5, 7, 16)]),
        **dict.fromkeys(("input_formats", "output_formats"), "('NC1HWC0',)"),
        **dict.fromkeys(("input_ori_formats", "output_ori_formats"), "('NCHW',)"),
        "input_ori_shapes": "(((2, 40, 5, 7), (4, 40, 5, 7)),)",
        "output_ori_shapes": "((6, 40, 5, 7),)",
    }
    cases = grown(folder_of(tmp_path, golden, [blocked]), 9000)
    assert len(cases) > 30
    for case in cases:
        (one, other, both), keywords = shapes_of(case), case.source.row.keywords
        assert (both, one[1::3]) == ((one[0] + other[0], *one[1:]), (3, 16))
        assert keywords["output_ori_shapes"] == ((both[0], 40, *both[2:4]),)


def test_the_cause_is_told_where_nothing_grows_and_a_skipped_plugin_never_runs(tmp_path):
    folder = folder_of(tmp_path, "import not_installed\n" + GATE, GATE_ROWS)
    *_, last = load(folder, plugins=[folder], tier="nightly")
    assert (last.skip_reason.reason, "needs not_installed" in last.skip_reason.message) == ("not_grown", True)
    assert len(load(folder, plugins=[folder], tier="nightly", skipped_ops=["mine"])) == len(GATE_ROWS)
    assert len(load(folder, plugins=[folder])) == len(load(folder, tier="nightly")) == len(GATE_ROWS)


def test_atk_cases_serve_as_examples_for_the_plugin_of_the_kernel(tmp_path):
    folder = gate(tmp_path)
    next(folder.rglob("*.csv")).unlink()
    entries = [
        {"id": at, "aclnn_name": "Mine", "inputs": [tensor_item("fp16", shape), attribute(0.25, "float", name="scale")]}
        for at, shape in enumerate(([3, 10], [7, 24]))
    ]
    write(folder / "tests/st/aclnnMine/atk_aclnnMine.json", json.dumps(entries))
    cases = grown(folder, 300)
    assert len(cases) > 30
    assert all(y == (x[0], x[1] / 2) for x, y in map(shapes_of, cases))
    assert {(case.op, case.attributes["scale"]) for case in cases} == {("aclnnMine", 0.25)}
    assert load(folder, plugins=[folder], ids=[cases[5].id])[0].record == cases[5].record


def test_the_rows_of_a_declared_operator_grow_by_its_contract(tmp_path):
    rows = [{**row([(n, 9)], [(n, 9)], axes=[-1]), "op_name": "softmax_v2"} for n in (4, 6)]
    cases = load(table(tmp_path, *rows), tier="nightly", most_elements=500)[2:]
    assert len({case.main_input.shape for case in cases}) > 30
    assert {(case.op, case.expect, case.source.has_contract) for case in cases} == {("softmax", "ok", True)}


def test_what_has_grown_is_kept_when_the_budget_runs_out(tmp_path, monkeypatch):
    whole = growth.grown_cases

    def cut_short(*arguments):
        yield from itertools.islice(whole(*arguments), 5)
        raise OutOfTime

    monkeypatch.setattr(growth, "grown_cases", cut_short)
    assert len({case.factor for case in grown(gate(tmp_path), None)}) == 5
