"""Every kind of parameter, from an operator's declaration to C and back."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.fields import Int, Ints
from opgold.golden.spec.operator import Api, Attribute, Input, Operator, Output
from opgold.golden.spec.signature import CType, Parameter
from opgold.golden.store.manifest import read_manifest
from opgold.golden.store.reading import replay
from opgold.golden.store.writing import store
from opgold.golden.tensor.codes import DTYPE_CODES, FORMAT_CODES
from opgold.golden.tensor.dtypes import BFLOAT16, DTYPES, FLOAT16, FLOAT64, INT32
from opgold.golden.tensor.tensors import PLAIN_FORMATS, PRIVATE_FORMATS, TensorSpec
from tests.aclnn.helpers import named, run_one, verdicts
from tests.helpers import explicit, given, shaped, tensor

# In the order of `values` in every_type.c.
SEEN = [2, 1, 3, 2, 20, 47, 1, 1, 1.5, 2, -4, 2**40, 0.25, 1, 0, 1, 1, 1, 1, 1, -128, -(2**31), 1, 1, 0.5, 0.1, 27]
PARAMETERS = (
    Parameter("members", CType.TENSOR_LIST, ("member", "absent")),
    Parameter("selfRef", CType.TENSOR, "own", becomes=("doubled",)),
    Parameter("absent", CType.TENSOR, "absent"),
    Parameter("scalar", CType.SCALAR, "scalar"),
    Parameter("scalars", CType.SCALAR_LIST, lambda data: [data["scalar"], tensor(FLOAT16, -4)]),
    Parameter("ints", CType.INT_ARRAY, "ints"),
    Parameter("floats", CType.FLOAT_ARRAY, "floats"),
    Parameter("bools", CType.BOOL_ARRAY, lambda: [True, False]),
    Parameter("empty", CType.INT_ARRAY, lambda: ()),
    Parameter("null", CType.INT_ARRAY, "absent"),
    Parameter("text", CType.STRING, lambda: "模式"),
    Parameter("noText", CType.STRING, lambda: None),
    Parameter("flag", CType.BOOL, lambda: True),
    Parameter("i8", CType.INT8, "small"),
    Parameter("i32", CType.INT32, lambda: -(2**31)),
    Parameter("i64", CType.INT64, lambda: 1 - 2**63),
    Parameter("u64", CType.UINT64, lambda: 2**64 - 1),
    Parameter("f32", CType.FLOAT, lambda: 0.5),
    Parameter("f64", CType.DOUBLE, lambda: 0.1),
    Parameter("dtype", CType.DTYPE, lambda: BFLOAT16),
    Parameter("copies", CType.TENSOR_LIST, ("copy",)),
    Parameter("report", CType.TENSOR, "report"),
)
COMMON = {"dtypes": {"ascend950": (INT32,)}, "rules": (), "in_torch": None, "build": None}
EVERY_TYPE = Operator(
    name="every_type",
    inputs=(Input("member"), Input("own"), Input("absent", optional=True), Input("scalar"), Input("floats")),
    attributes=(Attribute("ints", Ints, default=(7, 2**40)), Attribute("small", Int, default=-128)),
    outputs=(
        Output("copy", lambda member: TensorSpec(INT32, member.shape), "exact"),
        Output("doubled", lambda own: TensorSpec(INT32, own.shape), "exact"),
        Output("report", lambda: TensorSpec(FLOAT64, (len(SEEN),)), "exact"),
    ),
    apis=(Api("aclnnEveryType", PARAMETERS),),
    reference=lambda member, own: (member.data, own.data * 2, np.array(SEEN, np.float64)),
    **COMMON,
)
POSITIVE = Operator(
    name="positive",
    inputs=(Input("x"),),
    attributes=(Attribute("miscount", Int, default=0),),
    outputs=(Output("y", lambda x: TensorSpec(INT32, (x.size,)), "exact", shape_from_data=True),),
    apis=(
        Api(
            "aclnnPositive",
            (
                Parameter("self", CType.TENSOR, "x"),
                Parameter("miscount", CType.INT64, "miscount"),
                Parameter("out", CType.TENSOR, "y"),
            ),
        ),
    ),
    reference=lambda x: x.data[x.data > 0],
    **COMMON,
)


@pytest.fixture
def operators(cann, tmp_path, monkeypatch):
    cann.vendor(tmp_path / "vendor", Path(__file__).with_name("every_type.c"))
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    for name in ("every_type", "positive"):
        (tmp_path / f"{name}.py").write_text(f"from {__name__} import {name.upper()}\n\nOPERATOR = {name.upper()}\n")
    return Catalogue((tmp_path,))


def every_type(operators, **changes):
    return explicit(
        "every_type",
        catalogue=operators,
        member=shaped("int32", 4, strides=[3], offset=2, storage_shape=[4, 5], format="NCL"),
        own=given("int32", [[1, -1], [3, 4]]) | {"strides": [1, 4]},
        scalar=given("float16", [1.5]),
        floats=given("float32", [3, 0.25]),
        **changes,
    )


def test_every_dtype_and_format_has_a_code_of_its_own():
    assert len({DTYPE_CODES[dtype.name] for dtype in DTYPES}) == len(DTYPES)
    assert len({FORMAT_CODES[name] for name in PLAIN_FORMATS + PRIVATE_FORMATS}) == len(FORMAT_CODES)


def test_every_type_arrives(operators):
    assert {parameter.type for parameter in PARAMETERS} == set(CType)
    result = run_one(every_type(operators), "aclnn", repeat=2)
    assert (result.outcome, result.elements) == ("pass", 8 + len(SEEN)), result.message
    assert run_one(every_type(operators, small=5), "aclnn").worst_index == f"[{SEEN.index(-128)}]"


def test_a_number_that_does_not_fit_is_not_wrapped(operators):
    result = run_one(every_type(operators, small=128), "aclnn")
    assert (result.outcome, "128 does not fit int8_t" in result.message) == ("error", True)


def test_an_output_that_no_parameter_gives_is_an_error(operators, monkeypatch):
    forgetful = (PARAMETERS[0], replace(PARAMETERS[1], becomes=()), *PARAMETERS[2:])
    monkeypatch.setitem(globals(), "EVERY_TYPE", replace(EVERY_TYPE, apis=(Api("aclnnEveryType", forgetful),)))
    result = run_one(every_type(operators), "aclnn")
    assert (result.outcome, "declared to give doubled" in result.message) == ("error", True)


def test_whichever_creation_fails_everything_is_freed_once(operators, cann, monkeypatch):
    creations = 19  # 4 buffers, 4 tensors, 3 scalars, 4 arrays, 3 lists and the workspace
    outcomes = []
    for nth in range(1, creations + 2):
        monkeypatch.setenv("FAIL_CREATION", str(nth))
        outcomes.append(run_one(every_type(operators), "aclnn").outcome)
    assert outcomes == ["error"] * creations + ["pass"]
    # The simulated aclFinalize fails after any leak, double free or use after free.
    assert [status for _, status in cann.log("finalize")] == [0] * len(cann.log("device"))


def test_a_leak_is_an_error(cann, tmp_path, monkeypatch):
    leaking = 'int32_t aclnnArgMaxGradGetWorkspaceSize(void) { new_object("tensor", 1); return INVALID; }'
    cann.vendor(tmp_path / "vendor", f"{leaking}\nDEFINE_PHASE_2(aclnnArgMaxGrad)")
    monkeypatch.setenv("ASCEND_CUSTOM_OPP_PATH", str(tmp_path / "vendor"))
    result = run_one(*named("arg_max_grad/dtype-bool"), "aclnn")
    assert (result.outcome, "a tensor was leaked" in result.message) == ("error", True)
    assert cann.log("finalize")[-1][1] != 0


@pytest.mark.parametrize(
    ("values", "miscount", "verdict"),
    [
        ([3, -1, 0, 5], 0, ("pass", "")),
        ([-1, -1], 0, ("pass", "")),
        ([3, -1, 0, 5], -1, ("fail", "mismatch")),
        ([3, -1, 0, 5], 1, ("fail", "unwritten")),
        ([3, 5], 1, ("fail", "mismatch")),  # more than the buffer holds
    ],
)
def test_a_shape_that_depends_on_the_data(operators, values, miscount, verdict):
    result = run_one(explicit("positive", catalogue=operators, x=given("int32", values), miscount=miscount), "aclnn")
    assert verdicts([result]) == [verdict], result.message


def test_such_a_golden_is_stored_in_its_real_shape(operators, tmp_path):
    case = explicit("positive", catalogue=operators, x=given("int32", [3, -1, 5]))
    store(tmp_path, case)
    assert replay(tmp_path, case).expected["y"].golden.data.tolist() == [3, 5]
    assert read_manifest(tmp_path / case.id).outputs[0].shape == (3,)
