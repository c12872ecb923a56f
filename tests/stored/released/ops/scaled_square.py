"""scaled_square, through aclnnScaledSquare. Fill each place that is marked TODO.

Each function takes the arguments that it needs, by name. `opgold ops scaled_square --ops .` shows the contract so far.
"""

from opgold.declare import (
    Api,
    Attribute,
    CType,
    DTypeName,
    Input,
    Operator,
    Output,
    Parameter,
    Rank,
    Real,
    Shape,
    TensorSpec,
    dtypes,
    rank_at_most,
    socs,
    with_rank,
    within,
)

# TODO: the dtypes of x on each SoC that has the operator.
DTYPES = dict.fromkeys((*socs.A2_A3, socs.ASCEND950), (dtypes.FLOAT16, dtypes.BFLOAT16, dtypes.FLOAT32))


def infer_out(x):
    # TODO: the dtype and the shape of out.
    return TensorSpec(x.dtype, x.shape)


def reference(x, scale):
    value = scale * x.wide() ** 2
    return within(value, 3 * 2**-24 * abs(value) + abs(scale) * 2**-149)


def counterpart(x, scale):
    return x.float().square() * scale


def build(
    dtype: DTypeName,
    shape: Shape,
    rank: Rank | None = None,
    scale: Real = 1.0,
):
    """The arguments of one case. Its parameters are the factors of `base` and `vary`."""
    # TODO: derive each tensor from the factors.
    shape = with_rank(shape, rank)
    return {
        "x": TensorSpec(dtype, shape),
        "scale": scale,
    }


API = Api(
    "aclnnScaledSquare",
    (
        Parameter("x", CType.TENSOR, "x"),
        Parameter("scale", CType.DOUBLE, "scale"),
        Parameter("out", CType.TENSOR, "out"),
    ),
)

OPERATOR = Operator(
    name="scaled_square",
    # TODO: a header does not tell inputs from outputs, so check these.
    inputs=(Input("x"),),
    outputs=(
        Output("out", infer_out, "pointwise"),  # or "exact", or "sum"
    ),
    attributes=(Attribute("scale", Real),),
    dtypes=DTYPES,
    # TODO: what else the function refuses. Null pointers, DTYPES and the outputs have their rules already.
    rules=(rank_at_most(["x"], 8),),
    apis=(API,),
    reference=reference,
    counterpart=counterpart,
    build=build,
)
