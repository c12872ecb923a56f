"""`opgold new --from`: what it infers from an operator's folder, and what it refuses."""

import ast

import numpy as np
import pytest

import opgold as api
from opgold.cli.commands.bindings import examine_bindings
from opgold.cli.scaffold.row_shapes import patterns_of
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.expected import generate
from tests.cann_sources.helpers import DEFINITION, PROTO, ROWS, operator_folder, row
from tests.helpers import files_under
from tests.importers.helpers import write


@pytest.fixture
def drafted(tmp_path, opgold):
    """What the command printed, the declaration, and the cases by name."""

    def draft(**parts):
        folder, out = operator_folder(tmp_path / "我的 tree", **parts), tmp_path / "mine"
        ended = opgold("new", "--from", folder, "--out", out)
        assert ended.returncode == 0, ended.stderr
        cases = {case.name: case for case in api.load_cases(ops=[out, "halve"])}
        return ended.stdout, (out / "halve.py").read_text(encoding="utf-8"), cases

    return draft


def test_a_draft_has_the_dtypes_the_ties_the_rows_and_the_plugins_golden(drafted, tmp_path):
    said, source, cases = drafted()
    assert "covers 4 of 4 kernel rows" in said
    assert '"*a 2*b@axis *c"' in source
    base = cases["base"]
    assert {soc: set(map(str, each)) for soc, each in base.operator.dtypes.items()} == {
        "ascend310p": {"float16"},
        "ascend950": {"float16", "bfloat16", "float32"},
    }
    assert {"row1", "row2", "row3"} <= cases.keys()
    data = generate(base)
    first, second = np.split(data.inputs["x"].wide(), 2, base.attributes["axis"])
    np.testing.assert_array_equal(data.expected["y"].golden.data, (first + second + 0.5).astype(np.float16))
    lines = examine_bindings(Catalogue.of([tmp_path / "mine"]), [tmp_path / "我的 tree"])
    assert [mark for mark, text in lines if text.startswith("halve ")] == ["ok"]


def test_the_golden_corrects_rows_whose_output_shapes_are_placeholders(drafted):
    said, source, cases = drafted(rows=[{**each, "output_shapes": "ELEWISE"} for each in ROWS])
    assert "of the goldens, as the rows have others" in said
    assert (cases["row1"].outputs["y"].shape, "checks_shape" in source) == ((4, 3, 5), False)


def test_a_shape_that_the_rows_do_not_explain_is_left_open(drafted):
    _, source, cases = drafted(golden="", rows=[row((6, 40), 1, out=(7,)), row((8, 3), 0, "float16", out=(5, 11))])
    assert "checks_shape=False" in source
    assert {name: case.outputs["y"].shape for name, case in cases.items()} == {"row0": (7,), "row1": (5, 11)}
    with pytest.raises(NotImplementedError):
        generate(cases["row0"])


@pytest.mark.parametrize("absent", [("proto", "rows"), ("definition", "rows", "golden"), ("definition",)])
def test_a_part_of_a_folder_is_enough(drafted, absent):
    _, _, cases = drafted(**dict.fromkeys(absent, ""))
    call = next(case.source.graph_call_of(case) for case in cases.values())
    assert [port.name for port in call.inputs] == ["x", "scale"]


def test_text_from_the_folder_stays_text(drafted):
    text = '"""\\n{{ 7 * 7 }} # 中文: [x'
    attributes = f'.ATTR(lambda, String, "{text.replace(chr(34), chr(92) + chr(34))}").ATTR(shape, ListFloat, {{}})'
    odd = {**ROWS[1], "testcase_name": "a: [b] #c", "attributes": "{'axis': 0, 'for_plugin': 3}"}
    other = {**ROWS[3], "attributes": "{'axis': 0, 'lambda': 'given'}"}
    _, source, cases = drafted(proto=PROTO.replace(".ATTR(", attributes + ".ATTR("), rows=[odd, other])
    ast.parse(source)
    case = cases["a:_[b]_#c"]
    given = {each.name: (each.type.value, each.value) for each in case.source.graph_call_of(case).attributes}
    assert given["lambda"] == ("String", text.replace("\\n", "\n"))
    assert given["shape"] == ("ListFloat", ())
    assert cases["row1"].attributes["lambda_"] == "given"


def test_dtypes_that_go_together_become_a_rule(drafted, tmp_path):
    scale = "ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT})"
    definition = DEFINITION.replace(scale, "ParamType(REQUIRED).DataType({DT_FLOAT, DT_INT8, DT_INT8})")
    drafted(definition=definition.replace("{ge::DT_FLOAT16}", "kTypes"), proto="", rows=())
    base = "{dtype: float16, shape: [2], axis: 0, scale_dtype: int8}"
    (tmp_path / "more.yaml").write_text(f"op: halve\nbase: {base}\nvary: {{scale_dtype: [float32]}}\n")
    cases = api.load_cases(tmp_path / "more.yaml", ops=[tmp_path / "mine"])
    assert [case.validation.broken for case in cases] == [(), ("combination_dtype",)]


@pytest.mark.parametrize(
    ("inputs", "output", "wanted"),
    [
        ({"x": [(2, 3), (5, 7)], "w": [(3, 4), (7, 9)]}, [(2, 4), (5, 9)], {"x": "a b", "w": "b c", "y": "a c"}),
        ({"x": [(2, 3), (4, 5, 7)], "w": [(3,), (7,)]}, [(2, 1), (4, 5, 1)], {"x": "*a b", "w": "b", "y": "*a 1"}),
        ({"x": [(2, 3), (5, 7)], "w": [(9,), (4,)]}, [(2, 11), (5, 13)], {}),
    ],
)
def test_the_shapes_that_rows_have_in_common(inputs, output, wanted):
    assert patterns_of(inputs, {"y": output}, {}, []) == wanted


@pytest.mark.parametrize(
    ("parts", "flags", "cause"),
    [
        ({"proto": "", "definition": ""}, [], "it has no *_proto.h and no *_def.cpp"),
        ({"definition": DEFINITION.replace("(kTypes)", "(Types())")}, [], "halve_def.cpp: the definition cannot be"),
        ({"definition": "", "proto": PROTO.replace(".INPUT(x", ".OPTIONAL_INPUT(x")}, [], "needs an input that is not"),
        ({}, ["--header", "a.h"], "or give --from FOLDER"),
    ],
)
def test_a_folder_that_gives_no_draft_says_why_and_nothing_is_written(tmp_path, opgold, parts, flags, cause):
    folder = operator_folder(tmp_path, **{"rows": (), **parts})
    ended = opgold("new", *flags, "--from", folder, "--out", tmp_path / "mine")
    assert (ended.returncode, cause in ended.stderr, (tmp_path / "mine").exists()) == (2, True, False), ended.stderr


def test_a_table_that_cannot_be_read_is_named_and_passed_over(drafted, tmp_path):
    write(tmp_path / "我的 tree/halve/tests/st/ttk_old.csv", "testcase_name,op_name,stc_inputs\n")
    said, _, _ = drafted(golden="")
    assert ("legacy format" in said, "covers 4 of 4" in said) == (True, True)


def test_a_second_draft_overwrites_nothing(drafted, tmp_path, opgold):
    drafted(rows=())
    (tmp_path / "mine/halve.py").unlink()
    before = files_under(tmp_path / "mine")
    assert opgold("new", "--from", tmp_path / "我的 tree/halve", "--out", tmp_path / "mine").returncode == 2
    assert files_under(tmp_path / "mine") == before
