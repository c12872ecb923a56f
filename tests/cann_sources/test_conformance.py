"""The check of a graph binding against its proto, with a fault planted on either side."""

import pytest

from opgold.cli.commands.bindings import examine_bindings
from opgold.golden.catalogue.lookup import Catalogue
from tests.cann_sources.helpers import DEFINITION, PROTO, operator_folder
from tests.importers.helpers import write

OPERATOR = """
    from opgold import declare
    from opgold.declare import dtypes

    @declare.operator(
        graph="Halve",
        inputs={
            "x": declare.tensor("*a 2*n@axis *b", declare.on_950(*declare.FLOATS)),
            "scale": declare.tensor("1", dtypes.FLOAT32, optional=True),
        },
        outputs={"y": declare.tensor("*a n *b", like="x")},
    )
    def halve(x, scale, axis: int, bias=0.5):
        raise NotImplementedError
"""
SUITE = "op: halve\nbase: {dtype: float16, shape: [4, 6], axis: 1}\nvary: {dtype: all, scale: [true]}\n"


def examined(tmp_path, old="", new="", side="proto"):
    texts = {"proto": PROTO, "definition": DEFINITION, "ours": OPERATOR}
    assert old in texts[side]
    texts[side] = texts[side].replace(old, new) if old else texts[side]
    write(tmp_path / "ours/halve.py", texts["ours"])
    write(tmp_path / "ours/halve.yaml", SUITE)
    folder = operator_folder(tmp_path / "tree", texts["proto"], texts["definition"])
    lines = list(examine_bindings(Catalogue.of([tmp_path / "ours"]), [folder.parent]))
    assert {mark for mark, text in lines if not text.startswith("halve ")} == {"no proto"}
    [line] = [line for line in lines if line[1].startswith("halve ")]
    return line


def test_a_binding_by_name_alone_fits(tmp_path):
    assert examined(tmp_path)[0] == "ok"


@pytest.mark.parametrize(
    ("side", "old", "new", "said"),
    [
        ("proto", "(Halve)", "(HalVe)", "its type is HalVe, but opgold creates Halve"),
        ("proto", ".OUTPUT(y,", ".OUTPUT(z,", "its outputs are (z), but opgold has (y)"),
        ("ours", 'graph="Halve"', 'graph=declare.NameMap("halve", {"scale": "scale", "x": "x"})', "has (scale, x)"),
        ("proto", "OPTIONAL_INPUT", "INPUT", "it requires scale, which opgold leaves unconnected"),
        ("proto", ".OUTPUT", ".DYNAMIC_OUTPUT", "y is a list"),
        ("proto", "(axis, Int)", "(axis, ListInt)", "axis is ListInt, but opgold passes Int"),
        ("proto", "ATTR(bias,", "ATTR(offset,", "it has no attribute bias"),
        ("proto", ".ATTR(", ".REQUIRED_ATTR(mode, String).ATTR(", "requires the attribute mode"),
        ("definition", "(OPTIONAL).DataTypeList", "(OPTIONAL).ValueDepend(OPTIONAL).DataTypeList", "host reads scale"),
        ("definition", '.Follow("x")', '.Follow("x").OutputShapeDependOnCompute()', "y depends on the data"),
        ("definition", ", ge::DT_BF16}", "}", "its definition for ascend950 has no bfloat16 for x"),
        ("definition", "DataTypeList({ge::DT_FLOAT})", "DataTypeList({ge::DT_INT8})", "has no float32 for scale"),
        ("definition", "DataTypeList({ge::DT_FLOAT})", 'Follow("x")', "no combination of x float16, scale float32"),
        (
            "definition",
            "ge::DT_BF16}",
            "ge::DT_BF16, ge::DT_INT8}",
            "takes x int8, y int8, but opgold expects a refusal",
        ),
    ],
)
def test_a_planted_fault_is_a_mismatch(tmp_path, side, old, new, said):
    mark, text = examined(tmp_path, old, new, side)
    assert (mark, said in text) == ("MISMATCH", True), text


def test_without_a_definition_the_proto_has_the_dtypes(tmp_path):
    mark, text = examined(tmp_path, DEFINITION, "", "definition")
    assert mark == "ok", text
    write(tmp_path / "other/op_graph/halve_proto.h", PROTO.replace(", DT_BF16", ""))
    lines = examine_bindings(Catalogue.of([tmp_path / "ours"]), [tmp_path / "other"])
    assert any(mark == "MISMATCH" and "its proto has no bfloat16 for x" in text for mark, text in lines)


def test_what_only_documents_promise_is_named_and_excuses_nothing_else(tmp_path):
    ports = ".INPUT(x, TensorType::ALL()).INPUT({}, TensorType::ALL()).INPUT(constant_values, TensorType::ALL())"
    ports = ports.replace("TensorType::ALL()", '"T"') + '.OUTPUT(y, "T")'
    for name, wanted in (("paddings", "ok"), ("pads", "MISMATCH")):
        write(tmp_path / name / "pad_v2_proto.h", f"REG_OP(PadV2){ports.format(name)}.OP_END_FACTORY_REG(PadV2)")
        [(mark, text)] = [line for line in examine_bindings(Catalogue(), [tmp_path / name]) if line[0] != "no proto"]
        assert (mark, "documents promise for constant_values" in text) == (wanted, wanted == "ok"), text
