"""Small operator folders in upstream's layout."""

from tests.importers.helpers import load, table, write

SPELLED = {"float32": "DT_FLOAT", "float16": "DT_FLOAT16", "bfloat16": "DT_BF16", "int32": "DT_INT32"}


def definition(name, inputs, outputs, more="", chips=("ascend950",)):
    """Each port has its dtypes, in parallel lists."""

    def port(kind, port_name, dtypes):
        listed, formats = (
            ", ".join(f"ge::{SPELLED[each]}" for each in dtypes),
            ", ".join(["ge::FORMAT_ND"] * len(dtypes)),
        )
        return f'this->{kind}("{port_name}").ParamType(REQUIRED).DataType({{{listed}}}).Format({{{formats}}});'

    ports = [port(kind, *each) for kind, side in (("Input", inputs), ("Output", outputs)) for each in side.items()]
    body = "\n".join([*ports, more, *(f'this->AICore().AddConfig("{chip}");' for chip in chips)])
    return f"class {name} : public OpDef {{ public: explicit {name}(const char* name) : OpDef(name) {{\n{body}\n}} }};"


def row(inputs, outputs, dtypes=("float32",), output_dtype="float32", ranges=((-1, 1),), **attributes):
    values = {
        "input_shapes": tuple(inputs),
        "input_dtypes": tuple(dtypes),
        "output_shapes": tuple(outputs),
        "output_dtypes": (output_dtype,),
        "input_data_ranges": tuple(ranges),
        "attributes": attributes,
    }
    return {"op_name": "mine", **{column: repr(value) for column, value in values.items()}}


def folder_of(root, golden, rows, defined=None):
    folder = root / "mine"
    (folder / "op_host").mkdir(parents=True)
    write(
        folder / "tests/assets/golden.py",
        f'import numpy as np\n__golden__ = {{"kernel": {{"mine": "golden"}}}}\n{golden}',
    )
    if rows:
        table(folder / "tests/st", *rows, name="ttk_kernel_mine_st.csv")
    if defined:
        write(folder / "op_host/mine_def.cpp", defined)
    return folder


def grown(folder, most_elements=3000, **selection):
    cases = load(folder, plugins=[folder], tier="nightly", most_elements=most_elements, **selection)
    return [case for case in cases if case.factor and not case.skip_reason]


def shapes_of(case):
    return [spec.shape for spec in (case.inputs | case.outputs).values()]


GATE = """
def golden(x, *, scale=1.0, **kwargs):
    half = x.shape[-1] // 2
    wide = x.astype(np.float32)
    return (wide[..., :half] * wide[..., half : 2 * half] * scale).astype(x.dtype)
"""
GATE_DEFINED = definition(
    "Mine",
    {"x": ["float32", "float16"]},
    {"y": ["float32", "float16"]},
    'this->Attr("scale").AttrType(OPTIONAL).Float(1.0);',
)
GATE_ROWS = [row([(5, 12)], [(5, 6)], scale=0.5), row([(9, 40)], [(9, 20)], scale=2.0)]


def gate(root, defined=GATE_DEFINED):
    """Its plugin takes an odd length too, though the operator has no meaning for one."""
    return folder_of(root, GATE, GATE_ROWS, defined)
