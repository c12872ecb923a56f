"""The readers of protos and definitions."""

from textwrap import dedent

import pytest

from opgold.golden.cann_sources.folders import Sources
from opgold.golden.cann_sources.records import Attribute, Parameter
from opgold.golden.cann_sources.tokens import UnreadableError
from opgold.golden.spec.graph import AttrType
from tests.cann_sources.helpers import DEFINITION, PROTO, operator_folder
from tests.importers.helpers import write

FLOATS = ("float32", "float16", "bfloat16")


def proto(tmp_path, body):
    write(tmp_path / "op_graph/it_proto.h", f"REG_OP(It)\n{body}\n.OP_END_FACTORY_REG(It)")
    return Sources(tmp_path).proto("it")


def definition(tmp_path, body, before="", members=""):
    text = f"{before}\nclass It : public OpDef {{\npublic:\nexplicit It(const char* name) : OpDef(name) {{\n{body}\n"
    write(tmp_path / "op_host/it_def.cpp", f'{text}AICore().AddConfig("ascend950"); }}\nprivate:\n{members}}};')
    return Sources(tmp_path).definition("It")


def dtypes_of(found):
    return [each.dtypes for each in found.kernels["ascend950"].combinations]


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: ("// 中文 \" '\n" + text).encode("gb18030"),
        lambda text: text.encode("utf-16"),
    ],
    ids=["clean", "bom_crlf", "gb18030", "utf_16"],
)
def test_a_folder_gives_ports_attributes_and_the_dtypes_of_each_chip(tmp_path, saved):
    folder = operator_folder(tmp_path / "我的 ops", saved(dedent(PROTO)), saved(dedent(DEFINITION)))
    sources = Sources(folder)
    found, defined = sources.proto("halve"), sources.definition("Halve")
    assert sources.types == ["Halve"]
    assert found.inputs == (Parameter("x", dtypes=FLOATS), Parameter("scale", "optional", ("float32",)))
    attributes = (Attribute("axis", AttrType.INT, True), Attribute("bias", AttrType.FLOAT, default=0.5))
    assert found.attributes == defined.attributes == attributes
    assert dtypes_of(defined) == [(dtype, "float32", dtype) for dtype in FLOATS]
    [older] = defined.kernels["ascend310p"].combinations
    assert (older.dtypes, older.formats) == (("float16", "float32", "float16"), ("ND",) * 3)


def test_a_proto_has_aliases_symbols_and_lists(tmp_path):
    found = proto(
        tmp_path,
        """.DYNAMIC_INPUT(x, "T").INPUT(at, TensorType({TensorType::IndexNumberType(), ge::DT_QINT8}))
        .DYNAMIC_OUTPUT(y, "U").DATATYPE(T, TensorType::FLOAT()).DATATYPE(U, Promote({"T", "T"}))""",
    )
    assert found.inputs[0] == Parameter("x", "list", ("float16", "bfloat16", "float32"), "T")
    assert found.inputs[1].dtypes == ("int32", "int64", "qint8")
    assert found.outputs == (Parameter("y", "list", (), "U"),)


@pytest.mark.parametrize(
    ("written", "default"),
    [
        ("Int, -0x10", -16),
        ("Int, DT_INT64", 9),
        ("Int, kFromElsewhere", None),
        ("Float, 1e-5f", 1e-5),
        ("Float, 1", 1.0),
        ("Bool, true", True),
        ('String, "a, // \\"b)"', 'a, // "b)'),
        ("Type, DT_BF16", "bfloat16"),
        ("ListInt, {1, -2}", (1, -2)),
        ("ListListInt, {{1}, {}}", ((1,), ())),
        ("ListFloat, {}", ()),
        ("Tensor, Tensor()", None),
    ],
)
def test_the_default_of_an_attribute(tmp_path, written, default):
    [found] = proto(tmp_path, f".ATTR(it, {written})").attributes
    assert (found.default, type(found.default), found.required) == (default, type(default), False)


@pytest.mark.parametrize(
    ("before", "body", "members"),
    [
        ("#define BOTH(...) {__VA_ARGS__}\n#define IN(n) Input(#n)", "IN(x).DataType(BOTH(DT_INT8, DT_BOOL));", ""),
        ("#if 0\nbroken (\n#else\nstd::array<T, 2> k{DT_INT8, DT_BOOL};\n#endif", 'Input("x").DataType({k});', ""),
        ("", 'for (auto n : {"x"}) { this->Input(n).DataType({DT_INT8, DT_BOOL}); }', ""),
        ("", 'auto add = [this](const char* n) { Input(n).DataType({DT_INT8, DT_BOOL}); };\nadd("x");', ""),
        ("", 'Add(*this, "x");', "void Add(OpDef& op, Name n, T t = DT_BOOL) { op.Input(n).DataType({DT_INT8, t}); }"),
        (
            'std::map<std::string, std::vector<T>> m = {{"a", {DT_INT8, DT_BOOL}}};',
            'Input("x").DataType(m.find("a")->second);',
            "",
        ),
        (
            "T Of(int i) { switch (i) { case 0: case 2: return DT_INT8; default: return DT_BOOL; } }",
            'std::vector<T> v; for (size_t i = 0; i < 2; ++i) { v.push_back(Of(i)); }\nInput("x").DataType(v);',
            "",
        ),
        ('#include "shared.h"', 'Input("x").DataType(kShared);', ""),
    ],
    ids=["macros", "conditions", "range_for", "lambda", "method", "map", "loop_and_switch", "header"],
)
def test_the_ways_in_which_a_definition_builds_its_lists(tmp_path, before, body, members):
    write(tmp_path / "op_host/shared.h", "const std::vector<ge::DataType> kShared = {ge::DT_INT8, ge::DT_BOOL};")
    assert dtypes_of(definition(tmp_path, body, before, members)) == [("int8",), ("bool",)]


def test_plain_lists_are_parallel_and_the_others_cross(tmp_path):
    found = definition(
        tmp_path,
        """std::vector<ge::Format> FORMAT_ND(2, ge::FORMAT_ND);
        Input("x").DataType({DT_INT8, DT_BOOL}).Format({ge::FORMAT_NCHW, ge::FORMAT_ND});
        Input("at").ValueDepend(OPTIONAL).DataTypeList({DT_INT32, DT_INT64});
        Output("y").ParamType(DYNAMIC).OutputShapeDependOnCompute().DataType({DT_INT16, DT_UINT8})
            .Format(FORMAT_ND);""",
    )
    pairs = (("int8", "int16"), ("bool", "uint8"))
    assert dtypes_of(found) == [(x, at, y) for x, y in pairs for at in ("int32", "int64")]
    assert [each.formats[0] for each in found.kernels["ascend950"].combinations] == ["NCHW", "NCHW", "ND", "ND"]
    assert [each.value_dependent for each in found.inputs] == [False, True]
    assert (found.outputs[0].kind, found.outputs[0].shape_from_data) == ("list", True)


def test_a_configuration_is_copied_when_it_is_added(tmp_path):
    body = """Input("x").DataType({DT_INT8}); OpAICoreConfig c; AICore().AddConfig("ascend910b", c);
        c.Input("x").DataType({DT_BOOL}); AICore().AddConfig("ascend910", c);"""
    kernels = definition(tmp_path, body).kernels
    found = {soc: each.inputs[0].dtypes for soc, each in kernels.items()}
    assert found == {"ascend910b": ("int8",), "ascend910": ("bool",), "ascend950": ("int8",)}


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ('Input("x").DataType(kElsewhere);', "defines the list kElsewhere"),
        ('Input("x").DataType(Build());', "it calls Build"),
        ('if (kFlag) { Input("x"); }', "cannot work out `kFlag`"),
        ('Input("x").DataType({DT_INT8}); Output("y").DataType({DT_INT8, DT_BOOL});', "have 1 and 2 entries"),
        ('Input("x").DataType({DT_INT8);', "brackets do not match"),
        ("for (int i = 0; true; ++i) {}", "too long to follow"),
        ("It(name);", "nest too deeply"),
        ('Attr("a").AttrType(OPTIONAL);', "attribute of type unknown"),
    ],
)
def test_a_definition_that_cannot_be_followed_says_why(tmp_path, body, cause):
    with pytest.raises(UnreadableError, match=r"it_def\.cpp: the definition cannot be read") as error:
        definition(tmp_path, body)
    assert cause in str(error.value)


def test_an_install_has_many_protos_in_a_header_and_one_bad_one_costs_no_other(tmp_path):
    control = "REG_OP(Branch).INPUT(x, TensorType::ALL()).GRAPH(body).OP_END_FACTORY_REG(Branch)\n"
    write(tmp_path / "9.0/opp/built-in/op_proto/inc/all_ops.h", control + dedent(PROTO))
    write(tmp_path / "9.0/opp/tests/op_graph/halve_proto.h", "REG_OP(Halve).OP_END_FACTORY_REG(Halve)")
    (tmp_path / "latest").mkdir()
    (tmp_path / "latest/opp").symlink_to(tmp_path / "9.0/opp")
    (tmp_path / "9.0/opp/loop").symlink_to(tmp_path / "latest")
    sources = Sources(tmp_path / "latest")
    assert [each.name for each in sources.proto("Halve").inputs] == ["x", "scale"]
    assert (sources.proto("Other"), sources.definition("Halve")) == (None, None)
    with pytest.raises(UnreadableError, match=r"all_ops\.h: the proto of Branch cannot be read: it has `GRAPH"):
        sources.proto("branch")


def test_the_inputs_that_the_host_reads_are_found_beside_the_definition(tmp_path):
    folder = operator_folder(tmp_path)
    code = """constexpr size_t SCALE = 1;
        IMPL_OP_OPTILING(Other).TilingInputsDataDependency({0});
        IMPL_OP_INFERSHAPE(Halve).InferShape(Infer).InputsDataDependency({SCALE});"""
    write(folder / "op_host/arch35/halve_infershape.cpp", code)
    assert Sources(tmp_path).read_on_host("halve") == {1}
