"""Graph calls that no bundled operator makes. The simulated GE holds the node that arrives against the call."""

import subprocess
from contextlib import closing
from dataclasses import replace

import pytest

from opgold.golden.catalogue.lookup import OperatorFile
from opgold.golden.spec.graph import Attr, AttrType, Member, Port
from opgold.golden.spec.input_specs import constant
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT32, INT32, INT64
from opgold.golden.tensor.tensors import TensorSpec
from opgold.runners.cann.graph import errors, nodes
from opgold.runners.cann.graph.program import write_program
from opgold.runners.cann.runtime.messages import Status, Step
from opgold.runners.execute import execute
from opgold.runners.sim.graph import backend
from tests.aclnn.helpers import job_of
from tests.graph.helpers import cases, run_one
from tests.helpers import explicit, shaped

TENSOR = constant(INT64, [2**40, -1])
EVERY_TYPE = {
    AttrType.INT: -(2**63),
    AttrType.FLOAT: 1e-6,
    AttrType.BOOL: True,
    AttrType.STRING: 'a "模式"',
    AttrType.TYPE: BFLOAT16,
    AttrType.TENSOR: TENSOR,
    AttrType.BYTES: b"\0\xff",
    AttrType.LIST_INT: (2**40, -1),
    AttrType.LIST_FLOAT: (float("inf"), -0.0),
    AttrType.LIST_BOOL: (False, True),
    AttrType.LIST_STRING: ("", "b"),
    AttrType.LIST_TYPE: (INT32, FLOAT32),
    AttrType.LIST_TENSOR: (TENSOR, constant(INT32, [7])),
    AttrType.LIST_LIST_INT: ((1, 2), (), (3,)),
}
EMPTY = {kind: () for kind in AttrType if kind.name.startswith("LIST")}
ONE = Member(constant(INT32, [1]))
UNJUDGED = Member(TensorSpec(INT32, (2,)))


@pytest.fixture
def changed(monkeypatch):
    """A case of exp, whose graph call has these changes. Each is a function of the field's value."""

    def make(op="exp", **changes):
        case = explicit(op, self=shaped("float32", 2, 3, 4)) if op == "exp" else cases(op)[0]
        call = case.source.graph_call_of(case)
        call = replace(call, **{name: change(getattr(call, name)) for name, change in changes.items()})
        monkeypatch.setattr(OperatorFile, "graph_call_of", lambda self, case: call)
        return case

    return make


def attributes(values):
    return lambda _: tuple(Attr(kind.name.lower(), kind, value) for kind, value in values.items())


def with_member(**changes):
    def change(ports):
        member = ports[0].members[0]
        spec = replace(member.spec, **changes.get("spec", {}))
        return (replace(ports[0], members=(replace(member, **{**changes, "spec": spec}),)),)

    return change


@pytest.fixture(scope="module")
def run():
    """With one worker, which takes seconds to load torch."""
    setup = job_of("sim-graph", graph_shapes=list(nodes.SHAPES)).setup
    with closing(setup.backend):
        yield lambda case: execute(case, setup)


def assert_passes(result):
    assert result.outcome == "pass", result.message


@pytest.mark.parametrize("values", [EVERY_TYPE, EMPTY])
def test_every_type_of_attribute_arrives(run, changed, values):
    assert set(EVERY_TYPE) == set(AttrType)
    assert_passes(run(changed(attributes=attributes(values))))


def test_an_attribute_that_is_changed_on_its_way_is_noticed(run, changed, monkeypatch):
    monkeypatch.setattr(nodes, "_attribute", lambda each: (each.name, "Int", 1))
    assert "where the case has" in run(changed(attributes=attributes({AttrType.BOOL: True}))).message


def test_a_number_that_does_not_fit_is_not_wrapped(run, changed):
    assert run(changed(attributes=attributes({AttrType.INT: 2**63}))).outcome == "error"


def test_lists_and_absent_ports_keep_their_places(run, changed):
    def inputs(ours):
        first, last = Port("first", (ONE,) * 2, True), Port("last", (ONE,) * 11, True, value_dependent=True)
        return first, Port("absent", ()), Port("none", (), True), *ours, last, Port("single", (ONE,))

    def outputs(ours):
        early, next_one, late = (Port(name, (UNJUDGED,) * 2, True) for name in ("early", "next", "late"))
        return early, next_one, Port("absent", ()), *ours, Port("none", (), True), late

    assert_passes(run(changed(inputs=inputs, outputs=outputs)))


def test_a_list_between_outputs_is_skipped(run, changed):
    case = changed(outputs=lambda ours: (*ours, Port("list", (UNJUDGED,), True), Port("last", ())))
    assert run(case).reason == "not_supported"


def test_a_node_with_constants_alone_is_not_folded(run, changed, monkeypatch):
    monkeypatch.delitem(nodes.AS_GIVEN, "ge.oo.constantFolding")
    assert_passes(run(changed(inputs=lambda ours: (replace(ours[0], value_dependent=True),))))


@pytest.mark.parametrize(
    "member",
    [
        {"spec": {"shape": (4, 2, 3)}, "axes": (2, 0, 1)},
        {"spec": {"shape": (24,)}},
        {"spec": {"shape": (1, 2, 3, 4), "format": "NHWC"}},
        {"spec": {"shape": (1, 2, 3, 4), "format": "FRACTAL_NZ"}, "origin_shape": (5, 3), "origin_format": "ND"},
    ],
)
@pytest.mark.parametrize("side", ["inputs", "outputs"])
def test_layouts(run, changed, side, member):
    assert_passes(run(changed(**{side: with_member(**member)})))


def test_an_unknown_format_is_skipped(run, changed):
    assert run(changed(inputs=with_member(spec={"format": "NYUV"}))).reason == "not_supported"


def test_an_output_shaped_by_data_must_have_the_shape_of_the_golden(run):
    assert_passes(run(*cases("nonzero/base")))
    assert run_one("nonzero/base", faults=["wrong_inferred_shape"]).reason == "mismatch"


@pytest.mark.parametrize("case", ["pad_v2/base", "pad_v2/paddings-too_few"])
@pytest.mark.parametrize("side", ["inputs", "outputs"])
def test_a_port_that_the_installed_operator_lacks_is_no_refusal(run, changed, case, side):
    result = run(changed(case, **{side: lambda ours: (replace(ours[0], name="other"), *ours[1:])}))
    assert (result.reason, f"has no {side[:-1]} named other" in result.message) == ("signature_mismatch", True)


def test_more_outputs_than_opgold_knows_of(run, changed, monkeypatch):
    node_for = backend.SimulatedGraphBackend.node_for

    def with_one_more(self, case, call, *rest):
        return node_for(self, case, replace(call, outputs=(Port("more", (UNJUDGED,)), *call.outputs)), *rest)

    monkeypatch.setattr(backend.SimulatedGraphBackend, "node_for", with_one_more)
    assert run(changed()).reason == "signature_mismatch"


def test_the_program_of_any_node_compiles(changed, tmp_path):
    lists = {"inputs": lambda ours: (*ours, Port("more", (ONE, ONE), True))}
    write_program(changed(attributes=attributes(EVERY_TYPE), **lists), tmp_path, Tolerances())
    subprocess.run(["g++", "-std=c++17", "-Wall", "-Werror", "-fsyntax-only", tmp_path / "repro.cpp"], check=True)


UNSUPPORTED = "EZ3002: Optype [Reshape] of Ops kernel [AIcoreEngine] is unsupported. Reason: {}\nEZ3003: No engine."
NOT_IN_STORE = "[tbe-custom]:op type Reshape is not found in this op store."


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        (UNSUPPORTED.format(f"{NOT_IN_STORE}[Static shape check]:data type DT_BOOL of input [x] is bad."), None),
        ("EZ9999: tiling failed, as the shape [507015, 245000] is too large. error code:4294967295", None),
        ("EZ9999: Call InferShapeAndType for node:node(PadV2) failed.", None),
        (UNSUPPORTED.format(NOT_IN_STORE * 2), "install"),
        ("EZ0501: IR for Op [node], optype [PadV2], is not registered.", "install"),
        ("EZ9999: Cannot find infer_shape func of node node[PadV2].", "install"),
        ("E40020: Failed to import the Python module tbe.", "install"),
        ("EZ3003: No supported Ops kernel and engine are found for [node].", "engine"),
        ("E19999: Run graph failed, error code:507015, session_id:1", "device"),
        ("EZ9999: The error from device(0), there is an aicore error exception", "device"),
        ("EE1002: Stream synchronize timeout.", "device"),
        ("EL0004: Failed to allocate memory.", "memory"),
    ],
)
def test_what_an_error_text_means(text, meaning):
    status = Status(Step.RUN_GRAPH, 0xFFFFFFFF, text)
    tests = {
        "install": errors.is_install_fault,
        "engine": errors.has_no_engine,
        "device": errors.is_device_fault,
        "memory": errors.is_out_of_memory,
    }
    assert [name for name, holds in tests.items() if holds(status)] == ([meaning] if meaning else [])
