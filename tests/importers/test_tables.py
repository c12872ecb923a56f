"""TTK tables: their cells, their columns, and the ways in which people save them."""

import csv
import io
import math

import numpy as np
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from opgold.cases.importers.cells import parse_cell
from opgold.cases.importers.tables import read_lines
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.expected import generate, generate_inputs
from opgold.golden.store.fingerprint import case_hash
from opgold.system.errors import InputError
from tests.helpers import result_rows, spawn
from tests.importers.helpers import (
    PAD,
    TWICE,
    atk_file,
    atk_pad,
    load,
    only_case,
    skip_reasons,
    table,
    table_text,
    write,
)

VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
    max_leaves=8,
)


@given(VALUES)
def test_a_cell_is_read_as_python_wrote_it(value):
    assert repr(parse_cell(repr(value))) == repr(value)


@given(st.text("()[]{},:'\"-+*.ejx01 \nfloatnNone_\\#"))
def test_any_text_is_a_value_or_a_clear_error(text):
    try:
        value = parse_cell(text)
    except InputError as error:
        value = str(error).startswith("cannot read") or error
    assert isinstance(value, None | int | float | complex | str | tuple | list | dict)


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("TRUE", True),
        ("1.00E-08", 1e-8),
        ("(-inf, float('inf'))", (-math.inf, math.inf)),
        ("-0", -0.0),
        ("1-2j", 1 - 2j),
    ],
)
def test_the_spellings_of_a_value(text, value):
    assert repr(parse_cell(text)) == repr(value)


@pytest.mark.parametrize(
    "code", ["open({!r}, 'w')", "[open({!r}, 'w') for _ in 'a']", "float(open({!r}, 'w'))", "9**9**9"]
)
def test_a_cell_is_never_evaluated(tmp_path, code):
    cell = code.format(str(tmp_path / "ran"))
    case = only_case(tmp_path, {**PAD, "attributes": f"{{'a': {cell}}}"})
    assert "cells are not evaluated" in case.skip_reason.message
    assert not (tmp_path / "ran").exists()


def test_a_row_of_a_declared_operator_needs_no_plugin(tmp_path):
    data = generate(only_case(tmp_path, PAD))
    padded = np.pad(data.inputs["x"].data, [(1, 0), (1, 2)], constant_values=7)
    assert np.array_equal(data.expected["y"].golden.data, padded)


CLEAN = table_text(PAD, {**PAD, "testcase_name": "中文"})
SAVED = {
    "byte-order mark": lambda text: "\ufeff" + text,
    "CRLF": lambda text: text.replace("\n", "\r\n"),
    "CR": lambda text: text.replace("\n", "\r"),
    "blank rows": lambda text: "\n,,,\n" + text.replace("\n", "\n , ,,\n\n"),
    "no last newline": str.rstrip,
    "Excel's words": lambda text: text.replace("True", "TRUE").replace("1e-08", "1.00E-08"),
    "letter case": lambda text: text.replace("float32", "FP32").replace("int32", "S32").replace("op_name", "Op_Name"),
    "spaces": lambda text: text.replace(',"', ', "').replace('",', '" ,').replace("op_name", " op_name "),
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "square brackets": lambda text: text.replace("(", "[").replace(")", "]"),
    "missing commas": lambda text: text.replace(",)", ")"),
    "bare dtypes": lambda text: text.replace("'float32'", "float32"),
    "a line break in a cell": lambda text: text.replace(", 'constant", ",\n'constant"),
}


@pytest.mark.parametrize("way", SAVED)
def test_a_table_as_people_save_it_gives_the_same_cases(tmp_path, way):
    clean, saved = (load(write(tmp_path / "t.csv", text.encode())) for text in (CLEAN, SAVED[way](CLEAN)))
    assert skip_reasons(saved) == [None, None]
    assert list(map(case_hash, saved)) == list(map(case_hash, clean))


def workbook(path, text, **cells):
    book = openpyxl.Workbook()
    book.active.append(["notes on another sheet"])
    sheet = book.create_sheet("cases")
    for row in csv.reader(io.StringIO(text)):
        sheet.append([{"True": True, "1e-08": 1e-8}.get(cell, cell) for cell in row])
    for place, value in cells.items():
        sheet[place] = value
    book.save(path)
    return path


def test_a_workbook_gives_the_same_cases(tmp_path):
    clean = load(write(tmp_path / "t.csv", CLEAN))
    assert list(map(case_hash, load(workbook(tmp_path / "t.xlsx", CLEAN)))) == list(map(case_hash, clean))


def test_a_formula_without_a_value_is_not_taken_as_an_empty_cell(tmp_path):
    first, second = load(workbook(tmp_path / "t.xlsx", CLEAN, H3="=H2"))
    assert first.skip_reason is None
    assert "t.xlsx:3: sheet cases: input_data_ranges: cannot read '=H2'" in second.skip_reason.message


def as_excel_saves(text, separator, encoding="utf-8-sig", top="", precision="1,00E-08"):
    saved = io.StringIO()
    rows = ([precision if cell == "1e-08" else cell for cell in row] for row in csv.reader(io.StringIO(text)))
    csv.writer(saved, delimiter=separator).writerows(rows)
    return (top + saved.getvalue()).encode(encoding)


@pytest.mark.parametrize(
    "way",
    [(";",), ("\t",), ("\t", "utf-16"), (",",), (";", "utf-8", "sep=;\r\n"), ("|", "utf-8-sig", '"sep=|"\n')],
    ids=["semicolons", "tabs", "unicode_text", "commas", "sep_line", "sep_line_with_bars"],
)
@pytest.mark.parametrize("precision", ["1,00E-08", "0,00000001"])
def test_a_table_as_excel_saves_it_in_any_locale_gives_the_same_lines(tmp_path, way, precision):
    clean = read_lines(write(tmp_path / "t.csv", CLEAN), "utf-8")
    saved = read_lines(write(tmp_path / "t.csv", as_excel_saves(CLEAN, *way, precision=precision)), "utf-8")
    assert [line.value("absolute_precision") for line in saved] == [1e-8, 1e-8]
    assert [{**line.cells, "absolute_precision": "1e-08"} for line in saved] == [line.cells for line in clean]
    assert [line.number for line in saved] == ([3, 4] if way[2:] else [2, 3])
    assert skip_reasons(load(tmp_path / "t.csv")) == [None, None]


def test_a_row_with_another_separator_than_its_header_names_it(tmp_path):
    pasted = as_excel_saves(CLEAN, ";", "utf-8").decode().splitlines()[1]
    *own, other = load(write(tmp_path / "t.csv", CLEAN + pasted))
    assert skip_reasons(own) == [None, None]
    assert "t.csv:4: its cells are separated by semicolons" in other.skip_reason.message


def test_another_encoding_is_named_and_can_be_given(tmp_path, opgold):
    encoding = "gb18030"
    path = write(tmp_path / "t.csv", CLEAN.encode(encoding))
    refused = opgold("list", path)
    assert refused.returncode == 2
    assert "not UTF-8 text" in refused.stderr
    assert "--encoding" in refused.stderr
    assert "pad_v2/中文" in opgold("list", path, "--encoding", encoding).stdout


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN.replace(",", "|"), "it has '|' between its columns, and not commas, semicolons or tabs"),
        (CLEAN.replace(",", "\N{FULLWIDTH COMMA}"), "it has a full-width comma between its columns"),
        ('"testcase_name;op_name;output_shapes"\n', "it has ';' between its columns within one cell"),
        ("My cases\n" + CLEAN, "remove the lines above the header on line 2"),
        ("testcase_name,op_name,stc_inputs,stc_outputs\n", "legacy format"),
        (CLEAN.replace("is_enabled", "attributes"), "the column attributes is there twice"),
        (CLEAN.replace("input_data_ranges", "input_data_range"), "did you mean input_data_ranges?"),
        ("", "the file is empty"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(tmp_path, content, cause):
    with pytest.raises(InputError, match=r"t\.csv:1: ") as error:
        load(write(tmp_path / "t.csv", content.encode()))
    assert cause in str(error.value)


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        ({"input_shapes": "((2, -3), (4,), (1,))"}, "input_shapes: expected up to 25 whole numbers from 0"),
        ({"input_shapes": "((2\N{FULLWIDTH COMMA}3), (4,), (1,))"}, "a full-width comma"),
        ({"input_shapes": "((2; 3); (4;); (1;))"}, "it has a semicolon"),
        ({"input_dtypes": "('float32', 'int32')"}, "input_dtypes: 2 entries for 3 parameters"),
        ({"input_dtypes": "('flaot32',)"}, "did you mean 'float32'?"),
        ({"input_dtypes": ""}, "tensor 0 has a shape, but no dtype"),
        ({"attributes": "{'paddings': [1, 2, 3]}"}, "paddings has the shape [3], but its tensor is int32[4]"),
        ({"attributes": "{'paddings': 1, 'paddings': 2}"}, "the key 'paddings' has two values"),
        ({"attributes": "{'paddings': 3000000000}"}, "does not fit int32"),
        ({"attributes": "[1]"}, "attributes: expected {'name': value"),
        ({"input_data_ranges": "(('low', 1),)"}, "input_data_ranges: expected a number"),
        ({"is_enabled": "2"}, "is_enabled: expected TRUE, FALSE"),
        ({"op_name": "../up"}, "expected a name"),
        ({"op_name": ""}, "expected a name"),
        ({"output_shapes": "(" * 5000}, "output_shapes: cannot read"),
    ],
)
def test_a_bad_row_costs_that_row(tmp_path, cells, cause):
    cases = load(table(tmp_path, PAD, {**PAD, **cells}, PAD))
    assert skip_reasons(cases) == [None, ("error", "bad_row"), None]
    assert f"{tmp_path / 'cases.csv'}:3: " in cases[1].skip_reason.message
    assert cause in cases[1].skip_reason.message


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (lambda line: line.replace('",1e-08', ",1e-08"), "a double quote is not closed"),
        (lambda line: line.replace('"', ""), "a cell with a comma needs quotes"),
    ],
)
def test_a_slip_in_the_quotes_does_not_swallow_the_next_rows(tmp_path, broken, cause):
    header, first, *rest = table_text(PAD, PAD, PAD).splitlines(keepends=True)
    cases = load(write(tmp_path / "t.csv", "".join([header, broken(first), *rest])))
    assert skip_reasons(cases) == [("error", "bad_row"), None, None]
    assert cause in cases[0].skip_reason.message


def test_a_bad_row_fails_each_command_while_the_rest_go_on(tmp_path, opgold):
    path = table(tmp_path, {**PAD, "input_shapes": "(("}, PAD, TWICE)
    listed, made = opgold("list", path), opgold("gen", path, "--out", tmp_path / "g")
    assert [line.split()[0] for line in listed.stdout.splitlines()] == ["pad_v2/row1", "twice/row2"]
    assert "1 written, 1 skipped, 1 failed" in made.stdout
    for ended in (listed, made):
        assert ended.returncode == 1
        assert f"{path}:2: input_shapes" in ended.stderr
    assert spawn("run", path, "--out", tmp_path / "r").returncode == 1
    rows = result_rows(tmp_path / "r").values()
    assert [(row["outcome"], row["reason"]) for row in rows] == [
        ("error", "bad_row"),
        ("pass", ""),
        ("skip", "no_golden"),
    ]


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ({"is_enabled": "FALSE"}, "disabled"),
        ({"is_enabled": "0", "input_shapes": "to do"}, "disabled"),
        ({"soc_series": "('Ascend910B',)"}, "unsupported_soc"),
        ({"soc_series": "('-Ascend950',)"}, "unsupported_soc"),
        ({"soc_series": "Ascend910B, Ascend950"}, None),
        ({"soc_series": "('-Ascend910B',)"}, None),
        ({"manual_input_binaries": "('x.bin', None, None)"}, "not_supported"),
        ({"manual_input_binaries": "{}"}, None),
        ({"output_shapes": "((3, 7),)"}, "not_covered"),
        ({"attributes": PAD["attributes"].replace("{", "{'mode': 'edge', ")}, "not_covered"),
    ],
)
def test_a_row_is_skipped_with_its_reason(tmp_path, cells, reason):
    assert skip_reasons([only_case(tmp_path, {**PAD, **cells})]) == [reason and ("skip", reason)]


def test_names_become_folders_and_stay_apart(tmp_path):
    names = ["a", "a", "../x y", "", "长" * 100, "长" * 101]
    first = table(tmp_path, *({**PAD, "testcase_name": name} for name in names))
    second = table(tmp_path, {**PAD, "testcase_name": "a"}, name="more.csv")
    cases = load(first, second)
    assert [case.name for case in cases[:4]] == ["a", "a_pad_v2_dup1", "_._x_y", "auto_testcase_name_4"]
    assert len({case.id for case in cases}) == len(cases)
    assert cases[-1].loaded_by == (str(first), str(second))
    assert [case.id for case in load(first, second, ids=[cases[-1].id])] == ["pad_v2/a_pad_v2_dup2"]


def test_a_tree_is_searched_and_an_unreadable_file_in_it_is_an_error(tmp_path):
    table(tmp_path / "pad/tests/st", PAD, name="any_name.csv")
    workbook(tmp_path / "book.xlsx", table_text({**TWICE, "testcase_name": "x"}))
    atk_file(tmp_path / "pad/tests/st/api", atk_pad())
    write(tmp_path / "old/ttk_old.csv", "testcase_name,op_name,stc_inputs\nx,old_op,()\n")
    write(tmp_path / "own.yaml", "op: pad_v2\nbase: {dtype: int8, shape: [2]}\n")
    for name, text in {
        "ci.yaml": "steps: []",
        "data.csv": "a,b\n1,2",
        "binary.json": "{}",
        "~$book.xlsx": "lock",
    }.items():
        write(tmp_path / name, text)
    found = {case.id: case.skip_reason and case.skip_reason.reason for case in load(tmp_path)}
    assert found == {
        "twice/x": "no_golden",
        "unread/ttk_old.csv": "bad_file",
        "pad_v2/base": None,
        "pad_v2/row0": None,
        "pad_v2/aclnnConstantPadNd-0": None,
    }
    assert {case.op for case in load(tmp_path, ops=["PadV2"])} == {"pad_v2"}
    assert [case.id for case in load(tmp_path, ops=["aclnnConstantPadNd"])] == ["pad_v2/aclnnConstantPadNd-0"]
    assert skip_reasons(load(tmp_path, ops=["old_op"])) == [("error", "bad_file")]
    with pytest.raises(InputError, match="unknown operator 'thrice'"):
        load(tmp_path, ops=["thrice"])


def test_larger_cases_are_skipped_and_counted(tmp_path, opgold):
    huge = {"input_shapes": "((70000, 100000), (4,), (1,))", "output_shapes": "((70001, 100003),)"}
    path = table(tmp_path, PAD, {**PAD, **huge})
    ended = opgold("gen", path, "--max-elements", "1e6", "--out", tmp_path / "g")
    assert ended.returncode == 0
    assert "1 skipped (too_large): it has 7,000,310,003 elements, and --max-elements is 1,000,000" in ended.stdout
    assert [skip_reasons(load(path, most_elements=most))[0] for most in (17, 18)] == [("skip", "too_large"), None]
    assert opgold("gen", path, "--max-elements", "5", "--out", tmp_path / "g").returncode == 2


def generated(folder, dtype, written, size=4096):
    row = {**TWICE, "input_shapes": f"(({size},),)", "input_dtypes": dtype, "input_data_ranges": written}
    [tensor] = generate_inputs(only_case(folder, row)).values()
    return tensor.wide()


@pytest.mark.parametrize(
    ("dtype", "written", "low", "high"),
    [
        ("fp16", "", -2, 2),
        ("fp16", "(None, 5)", -2, 5),
        ("f32", "(3, -1)", -1, 3),
        ("bf16", "(4,)", 4, 4),
        ("fp16", "(inf, inf)", math.inf, math.inf),
        ("fp16", "(0, 1e9)", 0, math.inf),
        ("int8", "(-inf, inf)", -128, 127),
        ("uint8", "(-1.5, 2.5)", 0, 3),
        ("uint64", "(0, inf)", 0, 2**64 - 1),
        ("int4", "(-100, 100)", -8, 7),
        ("bool", "", False, True),
        ("bool", "(0, 0)", False, False),
        ("fp8_e8m0", "(-1, inf)", 1 / 8, 128),
        ("hif8", "(-1, 1)", -1, 1),
    ],
)
def test_a_range_reaches_both_its_ends(tmp_path, dtype, written, low, high):
    values = generated(tmp_path, dtype, written)
    assert (values.min(), values.max()) == (low, high)


@pytest.mark.parametrize("size", [2, 7, 4096])
def test_extras_are_planted_whatever_the_size(tmp_path, size):
    values = generated(tmp_path, "float32", "((1, 2, nan, -0),)", size)
    assert np.isnan(values).any()
    assert np.signbit(values[values == 0]).any()


def test_the_whole_range_has_every_magnitude_and_no_nan(tmp_path):
    values = np.abs(generated(tmp_path, "float32", "(-inf, inf)"))
    assert not np.isnan(values).any()
    assert np.isinf(values).any()
    assert all(((10.0**power < values) & (values < 10.0 ** (power + 5))).any() for power in range(-35, 35, 5))


def test_a_row_goes_to_the_operator_that_serves_its_call(tmp_path):
    for name, rank in (("of_vectors", 1), ("of_matrices", 2)):
        (tmp_path / f"{name}.py").write_text(
            "from opgold import declare\n"
            "@declare.operator(\n"
            f"    graph=declare.Kernel('doubled', {{'x': 'x'}}, serves=lambda x: x.rank == {rank}),\n"
            "    inputs={'x': declare.tensor(dtypes=declare.FLOATS)},\n"
            "    outputs={'y': declare.like('x')},\n"
            ")\n"
            f"def {name}(x):\n"
            "    return x * 2\n"
        )
    common = {"op_name": "doubled", "input_dtypes": "('float32',)", "output_dtypes": "('float32',)"}
    shapes = ("((3,),)", "((3, 2),)")
    rows = [
        {"testcase_name": f"row{at}", "input_shapes": each, "output_shapes": each} for at, each in enumerate(shapes)
    ]
    cases = load(table(tmp_path, *(common | row for row in rows)), catalogue=Catalogue((tmp_path,)))
    assert [case.op for case in cases] == ["of_vectors", "of_matrices"]


@pytest.mark.parametrize(
    ("activation", "affine", "statistics", "op"),
    [
        ({}, "float16", (2, 3), "group_norm_silu"),
        ({"activate_silu": True}, "float16", (6,), "group_norm_silu"),
        ({"activate_silu": False}, "float16", (2, 3), "group_norm"),
        ({"activate_silu": False}, "float32", (2, 3), "group_norm_silu"),
    ],
)
def test_an_attribute_may_choose_the_operator_of_a_row(tmp_path, activation, affine, statistics, op):
    row = {"testcase_name": "row", "op_name": "group_norm_silu", "attributes": str({"num_groups": 3, **activation})}
    row |= {"input_shapes": "((2, 6, 5), (6,), (6,))", "output_shapes": str(((2, 6, 5), statistics, statistics))}
    row |= dict.fromkeys(("input_dtypes", "output_dtypes"), str(("float16", affine, affine)))
    [case] = load(table(tmp_path, row))
    assert (case.op, case.skip_reason, case.outputs["mean"].shape) == (op, None, (2, 3))
