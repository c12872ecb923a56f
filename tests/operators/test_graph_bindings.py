"""Which cases of the declared operators go to a graph, and as which node."""

import re

import pytest

from opgold.golden.catalogue.lookup import Catalogue
from opgold.golden.spec.graph import AttrType, members_of
from opgold.golden.tensor.dtypes import DTYPES
from opgold.golden.tensor.storage import carried
from opgold.system.errors import InputError, NotCoveredError
from tests.cann_sources.test_conformance import OPERATOR
from tests.helpers import CATALOGUE, explicit, given, home_soc, operator_named, own_cases, shaped
from tests.importers.helpers import load, table, write


def call_of(case):
    return case.source.graph_call_of(case)


def sent(op, soc="ascend950"):
    calls = {}
    for case in own_cases(op, soc):
        try:
            calls[case.name] = case, call_of(case)
        except NotCoveredError as error:
            calls[case.name] = case, str(error)
    return calls


def attributes(call):
    return {each.name: each.value for each in call.attributes}


@pytest.mark.parametrize("op", [name for name in CATALOGUE.names if CATALOGUE.operator_named(name).nodes])
def test_each_operator_has_cases_for_a_graph_with_every_output_on_a_port(op):
    if not operator_named(op).nodes:
        pytest.skip("it has no kernel with a proto")
    calls = [(case, call) for case, call in sent(op, home_soc(op)).values() if not isinstance(call, str)]
    assert any(case.expect == "ok" for case, _ in calls)
    for case, call in calls:
        specs = {name: carried(it) if it.is_repacked else it for name, it in (case.inputs | case.outputs).items()}
        named = [member for _, member in members_of(call.inputs + call.outputs) if member.name]
        assert {member.name for member in named} >= case.outputs.keys()
        assert all(
            (each.spec.dtype, each.spec.size) == (specs[each.name].dtype, specs[each.name].size) for each in named
        )
        assert set(call.unchecked) < set(case.validation.broken) or case.expect == "ok"


@pytest.mark.parametrize("op", ["pad_v2", "arg_max_grad", "repeat_interleave_grad", "circular_pad_grad", "conv2d"])
def test_the_first_five_send_every_valid_case_that_their_api_does_not_cast(op):
    left = {name: call for name, (case, call) in sent(op).items() if case.expect == "ok" and isinstance(call, str)}
    assert set(left) == ({"float32_as_float16", "mixed_dtypes"} if op == "conv2d" else set())


def test_pad_v2_sends_every_dtype_and_leaves_an_omitted_constant_unconnected():
    calls = [call for case, call in sent("pad_v2").values() if case.expect == "ok"]
    assert {call.inputs[0].members[0].spec.dtype for call in calls} == set(DTYPES)
    assert {len(call.inputs[2].members) for call in calls} == {0, 1}
    assert [port.value_dependent for port in calls[0].inputs] == [False, True, True]


@pytest.mark.parametrize(
    ("shape", "dtype", "pads", "is_held"),
    [
        ((3,), "int8", [-4, 3], True),
        ((3,), "int8", [-4, 1], False),  # the output is empty, so tiling never sees it
        ((3,), "int8", [-2, -2], True),
        ((2, 3), "float4_e2m1", [0, 0, 2, 0], True),
        ((2, 3), "float4_e2m1", [2, 0, 0, 0], False),  # tiling merges the two axes into an even one
        ((2, 3), "int8", [1, 1], True),  # aclnnConstantPadNd takes too few pads, and PadV2 does not
    ],
)
def test_a_negative_of_pad_v2_is_held_only_where_its_own_code_checks(shape, dtype, pads, is_held):
    case = explicit("pad_v2", x=shaped(dtype, *shape), paddings=given("int32", pads), expect="reject")
    if is_held:
        assert call_of(case).unchecked == ()
    else:
        with pytest.raises(NotCoveredError, match="not known to check the rule"):
            call_of(case)


@pytest.mark.parametrize(
    ("op", "arguments", "reason"),
    [
        ("add", {"self": shaped("float16", 2), "other": shaped("float32", 2)}, "does not cast"),
        ("exp", {"self": shaped("float64", 2)}, "Exp has no float64 on ascend950"),
        ("exp", {"self": shaped("float32", 2, strides=[2])}, "self is a view"),
        ("exp", {"self": shaped("float32", 0)}, "not known to take an empty tensor"),
        ("exp", {"self": shaped("float32", 2, format="NCL")}, "has the format NCL"),
        ("exp", {"self": shaped("float32", 2), "soc": "ascend910b"}, "no graph binding for ascend910b"),
        ("exp", {"self": shaped("int8", 2), "expect": "reject"}, "not known to check the rule dtype"),
        ("exp", {"self": None, "expect": "reject"}, "no null pointers"),
        ("softmax", {"self": shaped("float32")}, "takes no tensor of rank 0"),
        ("var", {"self": shaped("float32", 4), "out": {"dtype": "float16"}}, "infers the dtype of out"),
        ("argmax", {"self": shaped("float32", 4), "dim": 0, "out": {"shape": [1]}}, "infers the shape of out"),
        ("cast", {"self": shaped("bool", 4), "dtype": "uint16"}, "does not cast bool to uint16"),
    ],
)
def test_what_only_the_aclnn_function_does_is_not_sent(op, arguments, reason):
    with pytest.raises(NotCoveredError, match=reason):
        call_of(explicit(op, **arguments))


def test_a_transposed_operand_goes_as_it_is_stored_with_its_flag():
    call = call_of(explicit("matmul", self=shaped("float16", 2, 3, strides=[1, 2]), mat2=shaped("float16", 3, 5)))
    [member] = call.inputs[0].members
    assert (call.type, member.spec.shape, member.axes) == ("MatMulV3", (3, 2), (1, 0))
    assert (attributes(call)["transpose_x1"], attributes(call)["transpose_x2"]) == (True, False)


def test_a_1d_convolution_goes_as_an_image_of_one_row():
    tensors = {"x": shaped("float16", 2, 3, 9), "weight": shaped("float16", 4, 3, 2)}
    call = call_of(explicit("conv1d", **tensors, stride=[2], padding=[1, 0]))
    specs = [str(member.spec) for _, member in members_of(call.inputs + call.outputs)]
    assert specs == ["float16[2, 3, 1, 9] NCHW", "float16[4, 3, 1, 2] NCHW", "float16[2, 4, 1, 5] NCHW"]
    assert (attributes(call)["strides"], attributes(call)["pads"]) == ((1, 1, 1, 2), (0, 0, 1, 0))


def test_an_attribute_gets_the_type_of_the_proto():
    [dst_type] = call_of(explicit("cast", self=shaped("float32", 2), dtype="float16")).attributes
    [alpha] = call_of(explicit("add", self=shaped("float32", 2), other=shaped("float32", 2), alpha=3)).attributes
    assert [(each.type, repr(each.value)) for each in (dst_type, alpha)] == [
        (AttrType.INT, "1"),
        (AttrType.FLOAT, "3.0"),
    ]


def test_a_kernel_row_goes_to_its_own_kernel_or_to_none(tmp_path):
    shapes = {"input_shapes": "((1,), (4, 6))", "output_shapes": "(((2, 6), (2, 6)),)"}
    dtypes = {"input_dtypes": "('int32', 'float32')", "output_dtypes": "('float32',)"}
    row = {"op_name": "split", **shapes, **dtypes, "attributes": "{'split_dim': 0, 'num_split': 2}"}
    [alone] = load(table(tmp_path / "alone", row))
    with pytest.raises(NotCoveredError, match="neither a proto nor a definition"):
        call_of(alone)
    ports = '.INPUT(split_dim, "I").INPUT(x, "T").DYNAMIC_OUTPUT(y, "T").REQUIRED_ATTR(num_split, Int)'
    write(tmp_path / "split/op_graph/split_proto.h", f"REG_OP(Split){ports}.OP_END_FACTORY_REG(Split)")
    [case] = load(table(tmp_path / "split/tests", row))
    call = call_of(case)
    assert (case.source.has_contract, call.type) == (True, "Split")
    assert [member.name for _, member in members_of(call.inputs + call.outputs)] == ["", "self", "out_0", "out_1"]


@pytest.mark.parametrize(
    ("node", "slip"),
    [
        ('checks={"x_shap": True}', "names the rule 'x_shap'"),
        ('constants=["scales"]', "names the constant 'scales'"),
        ('attribute_types={"axis": "int"}', "names the attribute type 'int'"),
        ('not_sent={"why": lambda dim: dim}', "names the argument 'dim'"),
        ('outputs=["y", "z"]', "has 2 output(s), and the operator 1"),
    ],
)
def test_a_slip_in_a_node_is_named_when_the_operator_loads(tmp_path, node, slip):
    write(tmp_path / "halve.py", OPERATOR.replace('"Halve"', f'declare.Node(type="Halve", {node})'))
    with pytest.raises(InputError, match=re.escape(f"the node Halve {slip}")):
        Catalogue.of([tmp_path]).operator_named("halve")
