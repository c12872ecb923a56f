"""The folder of an invented operator, Halve, in the forms that upstream's folders have."""

from tests.importers.helpers import table, write

PROTO = """
    /** REG_OP(Old) is gone. */
    REG_OP(Halve)
        .INPUT(x, TensorType({DT_FLOAT, DT_FLOAT16, DT_BF16}))  // .INPUT(gone, TensorType::ALL())
        .OPTIONAL_INPUT(scale, TensorType({DT_FLOAT}))
        .OUTPUT(y, TensorType({DT_FLOAT, DT_FLOAT16, DT_BF16}))
        .REQUIRED_ATTR(axis, Int)
        .ATTR(bias, Float, 0.5f)
        .OP_END_FACTORY_REG(Halve)
"""
DEFINITION = """
    #include "register/op_def_registry.h"
    namespace ops {
    static const std::vector<ge::DataType> kTypes = {ge::DT_FLOAT, ge::DT_FLOAT16, ge::DT_BF16};
    class Halve : public OpDef {
    public:
        explicit Halve(const char* name) : OpDef(name)
        {
            this->Input("x").ParamType(REQUIRED).DataType(kTypes);
            this->Input("scale").ParamType(OPTIONAL).DataTypeList({ge::DT_FLOAT});
            this->Output("y").ParamType(REQUIRED).Follow("x");
            this->Attr("axis").AttrType(REQUIRED).Int();
            this->Attr("bias").AttrType(OPTIONAL).Float(0.5);
            this->AICore().AddConfig("ascend950");
            OpAICoreConfig older;
            older.Input("x").ParamType(REQUIRED).DataType({ge::DT_FLOAT16});
            this->AICore().AddConfig("ascend310p", older);
        }
    };
    OP_ADD(Halve);
    }
"""
GOLDEN = """
    import numpy as np

    __golden__ = {"kernel": {"halve": "golden"}}

    def golden(x, scale, *, axis, bias=0.5, **kwargs):
        first, second = np.split(x.astype(np.float32), 2, axis)
        return ((first + second) * (1 if scale is None else scale) + bias).astype(x.dtype)
"""


def row(shape, axis, dtype="float32", out=None, **more):
    out = out or tuple(length // 2 if at == axis % len(shape) else length for at, length in enumerate(shape))
    shapes = {"input_shapes": repr((shape, None)), "output_shapes": repr((out,))}
    dtypes = {"input_dtypes": repr((dtype, "float32")), "output_dtypes": repr((dtype,))}
    return {"op_name": "halve", **shapes, **dtypes, "attributes": repr({"axis": axis}), **more}


ROWS = (row((6, 40), 1), row((8, 3, 5), 0, "float16"), row((2, 4, 7, 9), -3), row((14,), 0, "bfloat16"))


def operator_folder(root, proto=PROTO, definition=DEFINITION, golden=GOLDEN, rows=ROWS, name="halve"):
    folder = root / name
    for path, text in (
        (f"op_graph/{name}_proto.h", proto),
        (f"op_host/{name}_def.cpp", definition),
        ("tests/assets/golden.py", golden),
    ):
        if text:
            write(folder / path, text)
    if rows:
        table(folder / "tests/st", *rows, name=f"ttk_kernel_{name}.csv")
    return folder
