import re

import numpy as np
import pytest

from opgold.cases.importers import atk
from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.expected import generate, generate_inputs
from opgold.golden.store.fingerprint import case_hash
from opgold.system.errors import InputError
from tests.helpers import result_rows, spawn
from tests.importers.helpers import atk_file, atk_pad, attribute, load, skip_reasons, tensor_item, write


def convolution(output_padding=(0, 0), bias=()):
    tensors = [tensor_item("fp16", shape) for shape in ([1, 2, 5, 5], [3, 2, 3, 3])]
    numbers = [attribute(each) for each in ((2, 1), (1, 0), (1, 1))]
    rest = [attribute(False, "attr_bool"), attribute(output_padding), attribute(1), attribute(0, "int8_t")]
    layout = attribute("NCHW", "non_param", name="format")
    inputs = [*tensors, tensor_item("fp16", list(bias), required=False), *numbers, *rest, layout]
    return {"aclnn_name": "aclnnConvolution", "inputs": inputs}


def test_inputs_bind_by_position(tmp_path):
    pad, plain, biased = load(
        atk_file(tmp_path, atk_pad(tensor_item("int8", [2, 3]), value=7.9), convolution(), convolution(bias=[3]))
    )
    data = generate(pad)
    assert np.array_equal(
        data.expected["y"].golden.data, np.pad(data.inputs["x"].data, [(0, 0), (1, 2)], constant_values=7)
    )
    assert (plain.outputs["y"].shape, plain.attributes["stride"]) == ((1, 3, 3, 3), (2, 1))
    assert ["bias" in case.inputs for case in (plain, biased)] == [False, True]


@pytest.mark.parametrize(
    ("dtype", "written", "holds"),
    [
        ("int32", [5, 2], lambda x: set(x) == {2, 3, 4, 5}),
        ("int32", "( 0, 3 ]", lambda x: set(x) == {1, 2, 3}),
        ("fp16", "[0.999, 1)", lambda x: x.max() < 1),
        ("int64", [1, 5, 9], lambda x: set(x) == {1, 5, 9}),
        ("bf16", ["nan"], lambda x: np.isnan(x).all()),
        ("int8", "inf", lambda x: set(x) == {127}),
        ("bool", [True, False], lambda x: 0.4 < x.mean() < 0.6),
        ("fp32", ["-inf", "inf"], lambda x: np.isfinite(x).all() and x.max() > 1e30),
        (
            "fp32",
            {"name": "nd", "mean": [50, 50], "std": [2, 2]},
            lambda x: abs(x.mean() - 50) + abs(x.std() - 2) < 0.2,
        ),
    ],
)
def test_the_forms_of_a_range(tmp_path, dtype, written, holds):
    [case] = load(atk_file(tmp_path, atk_pad(tensor_item(dtype, [4096], written))))
    assert holds(generate_inputs(case)["x"].wide())


def test_what_cannot_be_bound_is_skipped_and_counted(tmp_path):
    cases = [
        atk_pad(),
        {"aclnn_name": "Celu", "inputs": []},
        convolution(output_padding=(1, 0)),
        atk_pad(tensor_item("fp32", [2], "null")),
        {**atk_pad(), "inputs": atk_pad()["inputs"][:2]},
        atk_pad(pad=(-9, 0)),
        atk_pad(pad=(-9, 0), expected_error_msg="out of range"),
    ]
    ended = spawn("run", atk_file(tmp_path, *cases), "--out", tmp_path / "r")
    assert ended.returncode == 0
    rows = list(result_rows(tmp_path / "r").values())
    assert [row["reason"] for row in rows] == ["", "no_operator", *["not_covered"] * 4, ""]
    assert rows[-1]["expect"] == "reject"
    assert "1 skipped (no_operator): no operator of opgold has aclnnCelu" in ended.stdout
    assert "4 skipped (not_covered), such as: conv2d does not cover it: it passes (0, 0) for outputP" in ended.stdout


@pytest.mark.parametrize(
    ("body", "rewrites"),
    [
        ("self.layout = input_data.kwargs['format']", False),
        ("input_data.kwargs['self'] = 1", True),
        ("x = input_data.args[0]; x.clamp_(0, 1)", True),
        ("mend(input_data)", True),
    ],
)
def test_an_executor_that_rewrites_inputs_is_noticed_and_not_run(tmp_path, body, rewrites):
    text = f"1 / 0\n@register('own')\nclass Api(BaseApi):\n def init_by_input_data(self, input_data): {body}\n"
    write(tmp_path / "executor_pad.py", text)
    cases = load(atk_file(tmp_path, atk_pad(api_type="own"), atk_pad(api_type="function")))
    assert skip_reasons(cases) == [("skip", "needs_executor") if rewrites else None, None]


OWN_OPERATOR = """
    from opgold import declare

    @declare.operator(
        aclnn="aclnnTimes(aclTensor *x, double factor, aclTensor *out)",
        inputs={"x": declare.tensor(dtypes=declare.FLOATS)},
        outputs={"out": declare.like("x")},
    )
    def times(x, factor=1.0):
        return x * factor
"""
READING = """
    from opgold import declare

    @declare.executor(aclnnTimes="{}")
    def halving(x, divisor):
        return x, 1 / divisor
"""
EXECUTOR = """
    1 / 0
    @register("own")
    class Api(BaseApi):
        def init_by_input_data(self, input_data):
            input_data.kwargs["divisor"] = {} / input_data.kwargs["divisor"]
"""


def test_a_reading_holds_only_for_the_executor_that_was_read(tmp_path):
    def loaded(folder, executor):
        write(tmp_path / folder / "executor.py", executor)
        inputs = [tensor_item("fp32", [2], name="x"), attribute(4, name="divisor")]
        file = atk_file(tmp_path / folder, {"aclnn_name": "Times", "api_type": "own", "inputs": inputs})
        return load(file, catalogue=Catalogue((tmp_path / "ops",)))[0]

    write(tmp_path / "ops/times.py", OWN_OPERATOR)
    [digest] = re.findall(r"digest (\w+)", loaded("unread", EXECUTOR.format(1)).skip_reason.message)
    write(tmp_path / "ops/_executors.py", READING.format(digest))
    assert loaded("commented", EXECUTOR.format(" 1") + "    # a remark\n").attributes["factor"] == 0.25
    assert loaded("changed", EXECUTOR.format(2)).skip_reason.reason == "needs_executor"


def as_if_beside(monkeypatch, tmp_path, api, digest, **inputs):
    monkeypatch.setattr(atk, "digests_in", lambda _: {"own": digest})
    named = [
        [{**each, "name": name} for each in item] if isinstance(item, list) else {**item, "name": name}
        for name, item in inputs.items()
    ]
    [case] = load(atk_file(tmp_path, {"aclnn_name": api, "api_type": "own", "inputs": named}), soc="ascend910b")
    return case


def test_a_gradient_of_upsampling_is_written_as_the_forward_call(monkeypatch, tmp_path):
    placeholders = {"outputSize_int": attribute((9,)), "intputSize_int": attribute((9, 9, 9)), "scales": attribute(9)}
    inputs = {"input": tensor_item("fp32", [1, 1, 2]), "size": attribute(6), **placeholders}
    case = as_if_beside(monkeypatch, tmp_path, "UpsampleNearest1dBackward", "b13ed50a", **inputs)
    assert generate(case).expected["grad_input"].golden.wide().tolist() == [[[3, 3]]]


def test_a_quantised_product_has_placeholders_and_int4_as_int32(monkeypatch, tmp_path):
    null, flags = tensor_item("bool", []), {"transposeX1": attribute(0, "bool"), "transposeX2": attribute(1, "bool")}
    operands = {"x1": tensor_item("int32", [3, 16]), "x2": tensor_item("int32", [5, 16])}
    rest = {"Scale": tensor_item("fp32", [5]), "Offset": null, "pertokenScaleOptional": tensor_item("fp32", [3])}
    rest |= {"bias": null, "out": tensor_item("bf16", [])}
    case = as_if_beside(monkeypatch, tmp_path, "QuantMatmulV4", "01c60479", **operands, **rest, **flags)
    assert list(map(str, (case.inputs | case.outputs).values())) == [
        *("int4[3, 16] in int32", "int4[5, 16] in int32", "float32[3]", "float32[5]", "bfloat16[3, 5]")
    ]


def test_a_scalar_between_the_infinities_is_a_finite_value_of_its_dtype(tmp_path):
    inputs = [tensor_item("fp16", [3]), attribute(["-inf", "inf"], "fp16", "scalar")]
    cases = load(atk_file(tmp_path, *[{"aclnn_name": "GtScalar", "inputs": inputs}] * 8))
    numbers = {case.attributes["other"] for case in cases}
    assert len(numbers) == 8
    assert all(np.isfinite(each) and np.float16(each) == each for each in numbers)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (7, "not an ATK case"),
        (atk_pad(tensor_item("fp31", [2])), "unknown dtype"),
        (atk_pad({"type": "tensor"}), "has no 'dtype'"),
    ],
)
def test_a_bad_case_costs_that_case(tmp_path, bad, cause):
    cases = load(atk_file(tmp_path, atk_pad(), bad, atk_pad()))
    assert skip_reasons(cases) == [None, ("error", "bad_row"), None]
    assert "atk_cases.json:3: " in cases[1].skip_reason.message
    assert cause in cases[1].skip_reason.message


def test_a_file_as_windows_saves_it_gives_the_same_cases(tmp_path):
    path = atk_file(tmp_path, atk_pad(value=[1, 9]))
    [clean] = load(path)
    [saved] = load(write(path, b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n").replace(b"fp32", b"FP32")))
    assert case_hash(saved) == case_hash(clean)


@pytest.mark.parametrize(
    ("text", "cause"), [("[\n{},\n]", "3: not valid JSON"), ('{"cases": []}', "1: an ATK file is a JSON array")]
)
def test_a_file_that_is_no_array_of_cases_says_so(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load(write(tmp_path / "a.json", text))


def test_many_operators_that_did_not_run_share_a_line(tmp_path):
    others = ({"aclnn_name": f"Other{number}", "inputs": []} for number in range(30))
    ended = spawn("run", atk_file(tmp_path, atk_pad(), *others), "--out", tmp_path / "r")
    assert ["30", "other", "operators", "0", "0", "0", "0", "30"] in map(str.split, ended.stdout.splitlines())
    assert "30 of the operators that did not run" in (tmp_path / "r/report.html").read_text(encoding="utf-8")
    assert len(result_rows(tmp_path / "r")) == 31


@pytest.mark.parametrize(("high", "largest"), [(2, 2), (3, 2), (4, None)])
def test_indices_leave_out_an_upper_end_that_is_the_length_of_the_axis(tmp_path, high, largest):
    inputs = [tensor_item("fp16", [3]), attribute(0), tensor_item("int64", [200], [0, high])]
    [case] = load(atk_file(tmp_path, {"aclnn_name": "Gather", "inputs": inputs}))
    assert (None if case.skip_reason else generate_inputs(case)["index"].data.max()) == largest


def test_unpooling_gets_the_size_and_the_indices_that_leave_each_pixel_in_place(monkeypatch, tmp_path):
    inputs = {"self": tensor_item("fp32", [2, 3, 4]), "indices": tensor_item("int32", [2, 3, 4])}
    case = as_if_beside(monkeypatch, tmp_path, "MaxUnpool2d", "0361d8e7", **inputs, outputSize=attribute((38, 55)))
    assert np.array_equal(generate(case).expected["out"].golden.data, generate_inputs(case)["self"].data)


def test_a_mask_gets_its_probability_rounded_to_the_dtype_that_is_named(monkeypatch, tmp_path):
    inputs = {"shape": attribute((10, 13)), "prob": attribute(0.3, "double"), "seed": attribute(1)}
    inputs |= {"offset": attribute(4), "probDataType": attribute("bfloat16", "torch_dtype")}
    case = as_if_beside(monkeypatch, tmp_path, "DropoutGenMaskV2", "78d4dd1e", **inputs)
    assert (case.attributes["prob"], case.outputs["out"].shape) == (0.30078125, (32,))
