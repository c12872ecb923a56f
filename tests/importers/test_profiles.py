"""`import` of the profiler's tables."""

import csv
import io
import re
from contextlib import suppress
from dataclasses import replace

import openpyxl
import pytest

from opgold import load_cases, run_cases
from opgold.cases.importers.exporting import kernel_row
from opgold.cases.importers.models.calls import LeftOutError
from opgold.cases.importers.models.kernels import Launch
from opgold.cases.importers.models.search import search
from opgold.cases.importers.tables import OP
from opgold.cases.loader.selection import Selection
from opgold.golden.expected import evaluate, generate, generate_inputs
from opgold.golden.spec.laying_out import special_tensors
from opgold.golden.tensor.tensors import TensorSpec
from opgold.system.errors import NotCoveredError
from tests.helpers import CATALOGUE, home_soc, is_always_repacked, operator_named, own_cases

TENSORS = [f"{side} {part}" for side in ("Input", "Output") for part in ("Shapes", "Data Types", "Formats")]
OLD, NEW = ["Name", "Type", "Duration(us)"], ["Op Name", "OP Type", "Task Duration(us)"]


def row(kind, inputs, outputs, time=1.5, dtypes=None, out_dtypes=None, layout="ND"):
    cells = [f"{kind}7", kind, time]
    for shapes, types in ((inputs, dtypes), (outputs, out_dtypes)):
        count = shapes.count(";") + 1
        cells += [f'"{shapes}"', types or ";".join(["FLOAT16"] * count), ";".join([layout] * count)]
    return cells


def text_of(*rows, header=(*OLD, *TENSORS), **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n", **dialect}).writerows([header, *rows])
    return text.getvalue()


LINEAR = row("MatMulV2", "8,32;16,32", "8,16")
SQUARE = row("MatMulV2", "8,32;32,32;32", "8,32", 40)
SOFTMAX = row("SoftmaxV2", "4,9", "4,9")
ALL_REDUCE = ["hcom_allReduce__1", "hcom_allReduce_", 90, *["N/A"] * 6]


@pytest.fixture
def imported(tmp_path, opgold):
    """It gives how the command ended, and the cases."""

    def call(content, *flags, name="profile.csv"):
        (file := tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        (out := tmp_path / "net.yaml").unlink(missing_ok=True)
        ended = opgold("import", file, "--out", out, *flags)
        return ended, load_cases(out) if out.exists() else []

    return call


def test_repeated_calls_become_one_case_and_every_row_is_counted(imported, tmp_path):
    blocked = row("MatMulV2", "2,1,16,16;1,2,16,16", "1,1,16,16", 3, layout="FRACTAL_NZ")
    gammas = [row("Lgamma", "4", "4", 2)] * 5
    ended, [case] = imported(text_of(LINEAR, *gammas, ALL_REDUCE, LINEAR, SQUARE, blocked))
    assert (ended.returncode, case.op, case.inputs["mat2"].shape, case.inputs["mat2"].strides) == (
        0,
        "matmul",
        (32, 16),
        (1, 32),
    )
    assert "# MatMulV2: 2 calls, 3.00 us" in (tmp_path / "net.yaml").read_text()
    totals = re.findall(r"(\d+) calls? +([\d.]+) us +[\d.]+%  (.*)", ended.stdout.split("\n\n")[0])
    assert totals == [
        ("2", "3.00", "in 1 case of 1 operator"),
        ("1", "40.00", "not determined by the available information"),
        ("6", "100.00", "of operators that opgold lacks"),
        ("1", "3.00", "in a blocked format"),
        ("10", "146.00", "in all"),
    ]
    assert ended.stdout.index("hcom_allReduce_") < ended.stdout.index("  Lgamma")  # by time, not by calls
    assert "unknown transpose_x2; 2 calls fit" in ended.stdout


@pytest.mark.parametrize(
    ("launch", "op", "attributes"),
    [
        (row("MatMulV3", "32,8;32,16;16", "8,16"), "addmm", {"beta": 1}),
        (row("MatMulV3", "8,32;32,16;", "8,16", dtypes="FLOAT16;FLOAT16;DT_UNDEFINED"), "matmul", {}),
        (row("BatchMatMul", "3,8,32;3,16,32", "3,8,16"), "matmul", {}),
        (row("Transpose", "2,3,4;3", "4,2,3", dtypes="FLOAT16;INT64"), "permute", {"dims": (2, 0, 1)}),
        (row("TransposeD", "1,5,1,7", "1,7,5,1"), "permute", {"dims": (0, 3, 1, 2)}),
        (row("ReduceSumD", "4,5,6", "4,6"), "sum", {"dim": (1,), "keepdim": False}),
        (row("ReduceMean", "4,4,6;2", "1,1,6", dtypes="FLOAT16;INT64"), "mean", {"dim": (0, 1), "keepdim": True}),
        (row("ConcatD", "2,3;2,5", "2,8"), "cat", {"dim": 1}),
        (row("ConcatV2", "2,3;4,3;", "6,3", dtypes="FLOAT16;FLOAT16;INT32"), "cat", {"dim": 0}),
        (row("SplitV", "2,9;2;1", "2,4;2,5", dtypes="FLOAT16;INT64;INT32"), "split", {"split_size": (4, 5), "dim": 1}),
        (row("GatherV2", "50,8;2,7;1", "2,7,8", dtypes="FLOAT16;INT32;INT64"), "index_select", {"dim": 0}),
        (row("GatherV3", "5,8;3;1", "5,3", dtypes="FLOAT16;INT64;INT64"), "index_select", {"dim": 1}),
        (row("ArgMaxV2", "4,9;1", "4", dtypes="FLOAT16;INT64", out_dtypes="INT32"), "argmax", {"dim": 1}),
        (row("Cast", "4,9", "4,9", dtypes="DT_BF16", out_dtypes="INT32"), "cast", {}),
        (row("RealDiv", "4,9;", "4,9", layout="FORMAT_NCHW"), "div", {"mode": 0}),
        (row("Pow", "4,9;", "4,9"), "pow", {}),
        (row("Conv2D", "1,8,14,14;4,8,1,1", "1,4,7,7", layout="NCHW"), "conv2d", {"stride": (2, 2), "groups": 1}),
    ],
    ids=lambda value: value[1] if isinstance(value, list) else "",
)
def test_what_the_shapes_settle_is_inferred(imported, launch, op, attributes):
    _, [case] = imported(text_of(launch))
    assert (case.op, {name: case.attributes[name] for name in attributes}) == (op, attributes)
    assert list(run_cases([case])["outcome"]) == ["pass"]


@pytest.mark.parametrize(
    ("launch", "unknown", "candidates"),
    [
        (SQUARE, "transpose_x2", 2),
        (SOFTMAX, "axes", 2),
        (row("Transpose", "4,4,6;3", "4,6,4", dtypes="FLOAT16;INT64"), "perm", 2),
        (row("ReduceSumD", "4,4", "4"), "axes", 2),
        (row("GeluV2", "4,9", "4,9"), "approximate", 2),
        (row("RmsNorm", "4,32;32", "4,32;4,1", out_dtypes="FLOAT16;FLOAT"), "epsilon", 1),
        (
            row(
                "LayerNormV4", "4,32;1;32;32", "4,32;4,1;4,1", 1, "FLOAT16;INT32;FLOAT16;FLOAT16", "FLOAT16;FLOAT;FLOAT"
            ),
            "epsilon",
            1,
        ),
        (row("Conv2DV2", "1,8,14,14;4,8,3,3", "1,4,14,14", layout="NCHW"), "strides, pads, dilations", 1),
        (row("PadV3", "4,9;4;", "4,11", dtypes="FLOAT16;INT64;FLOAT16"), "paddings", 4),
        (row("MaxPoolWithArgmaxV3", "1,2,8,8", "1,2,4,4;1,2,4,4", 1, None, "FLOAT16;INT32", "NCHW"), "ksize", 2),
        (row("TopKV2", "4,9;1", "4,3;4,3", 1, "FLOAT16;INT32", "FLOAT16;INT32"), "largest", 4),
    ],
    ids=lambda value: value[1] if isinstance(value, list) else "",
)
def test_the_rest_is_reported_and_written_only_as_candidates(imported, launch, unknown, candidates):
    ended, cases = imported(text_of(launch))
    assert (ended.returncode, cases) == (2, [])
    assert re.search(f"unknown .*{unknown}", ended.stdout)
    ended, cases = imported(text_of(launch), "--candidates")
    assert [".candidate-" in case.id for case in cases] == [True] * candidates
    assert "in 0 cases" in ended.stdout
    assert set(run_cases(cases)["outcome"]) == {"pass"}


def launch_of(case):
    """What a profiler would write of its kernel."""
    row, specs = kernel_row(case), case.inputs | case.outputs

    def seen(each):
        spec = specs[each] if isinstance(each, str) else each
        return spec and TensorSpec(spec.dtype, spec.shape, format=spec.format or "ND")

    is_hf32 = bool(re.search("'enable_hf32': True|'opImplMode': 64", row.cells.get("attributes", "")))
    return Launch(row.cells[OP], tuple(map(seen, row.inputs)), tuple(map(seen, row.outputs)), is_hf32)


@pytest.mark.parametrize("op", [name for name in CATALOGUE.names if operator_named(name).kernels])
def test_a_settled_call_is_the_call_that_was_made(op):
    """With the operator's own cases as the model, whose attributes are known."""
    soc, explained = home_soc(op), 0
    cases = own_cases(op, soc)
    most = max(10_000, *(spec.size + 1 for spec in cases[0].inputs.values()))  # some operators have no smaller call
    for case in cases:
        with suppress(NotCoveredError, LeftOutError):
            if not (case.main_input and case.main_input.rank) or special_tensors(case.arguments):
                continue
            if not all(0 < spec.size < most for spec in case.inputs.values()):
                continue
            found = search(launch_of(case), Selection(CATALOGUE, soc=soc))
            explained += 1
            if len(found.fits) == 1 and not found.open:
                [(fit, _)] = found.fits.values()
                data = generate(case)
                inputs = {
                    name: replace(each, data=each.data.reshape(fit.case.inputs[name].shape))
                    for name, each in data.inputs.items()
                    if name in fit.case.inputs
                }
                for name, expected in evaluate(fit.case, generate_inputs(fit.case) | inputs).items():
                    assert expected.golden.has_bits_of(data.expected[name].golden), case.id
    assert explained or is_always_repacked(op)


@pytest.mark.parametrize(
    ("content", "flags", "name"),
    [
        (text_of(LINEAR, ALL_REDUCE, header=(*NEW, *TENSORS)), [], "第 1 步.txt"),
        ("\ufeff" + text_of(LINEAR, [], ALL_REDUCE, lineterminator="\r\n"), [], "op_summary_1.csv"),
        ("第一步\n\n" + text_of(LINEAR, ALL_REDUCE, delimiter=";").replace("1.5", "1,5"), [], "p.csv"),
        (text_of(LINEAR, ALL_REDUCE, delimiter="\t").encode("utf-16"), ["--encoding", "utf-16"], "p.tsv"),
        (text_of(LINEAR, ALL_REDUCE).replace('"""', '"').replace("1.5", "1.5\t"), [], "p"),
    ],
    ids=["new_spelling", "bom_crlf", "title_semicolons", "utf_16_tabs", "plain_quotes"],
)
def test_a_file_as_people_save_it(imported, content, flags, name):
    clean, [case] = imported(text_of(LINEAR, ALL_REDUCE))
    ended, [other] = imported(content, *flags, name=name)
    assert (other.record, ended.stdout.splitlines()[1:]) == (case.record, clean.stdout.splitlines()[1:])


def test_a_workbook(imported):
    book = openpyxl.Workbook()
    for cells in ([*OLD, *TENSORS], LINEAR):
        book.active.append(cells)
    book.save(content := io.BytesIO())
    assert [case.op for case in imported(content.getvalue(), name="p.xlsx")[1]] == ["matmul"]


def test_a_bad_row_costs_that_row(imported):
    rows = [row("Mul", "4,x;4", "4"), row("Mul", "4;4", "4", "soon"), row("Mul", "4;4", "4", dtypes="FLOAT"), LINEAR]
    ended, [case] = imported(text_of(*rows, ["Total", "", 9, *[""] * 6]) + 'Mul9,Mul,1,"""4')
    assert (ended.returncode, case.op) == (1, "matmul")
    assert sorted(re.findall(r"profile.csv:(\d)", ended.stdout)) == ["2", "3", "4", "6", "7"]


def test_what_no_case_can_be(imported):
    rows = [row("Mul", "-1,4;4", "-1,4"), row("Mul", "3;4", "4"), row("Mul", "4;4", "5"), ["m", "Mul", 1, *["N/A"] * 6]]
    ended, cases = imported(text_of(*rows, row("Gelu", "1,2,4,4,16", "1,2,4,4,16", layout="NC1HWC0")))
    assert not cases
    for words in ("is dynamic", "rule 'broadcast'", "no call of the operator has these", "no shapes", "NC1HWC0"):
        assert words in ended.stdout


def test_a_profile_without_shapes_names_the_level(imported):
    assert "Level1" in imported(text_of(["m", "Mul", 1], header=OLD))[0].stderr


def test_an_empty_file_is_refused(imported):
    assert "the file is empty" in imported("")[0].stderr


def test_hf32_is_read_from_its_column(imported):
    wide = row("MatMulV3", "8,32;16,32", "8,16", 1, "FLOAT;FLOAT", "FLOAT")
    _, cases = imported(text_of([*wide, "YES"], [*wide, "NO"], header=(*NEW, *TENSORS, "HF32 Eligible")))
    assert [case.attributes["cube_math_type"] for case in cases] == [3, 0]


def test_a_folder_counts_each_kernel_once_and_flags_select(tmp_path, opgold):
    for name in ("kernel_details.csv", "op_summary_1.csv"):
        (tmp_path / name).write_text(text_of(LINEAR, row("Tanh", "4", "4")))
    ended = opgold("import", tmp_path, "--op", "tanh")
    assert re.findall("^op: (.*)", ended.stdout, re.MULTILINE) == ["tanh"]
    assert re.search("1 call .* not selected\n +2 calls .* in all", ended.stderr)
    assert "`opgold import` writes" in opgold("list", tmp_path / "kernel_details.csv").stderr
