"""Each element plus the one before it, and its position. The first of each is undefined or exact."""

from dataclasses import replace

import numpy as np

from opgold.declare import (
    FLOATS,
    INVALID,
    Api,
    CType,
    DTypeName,
    Input,
    Operator,
    Output,
    Parameter,
    Partly,
    Refusal,
    Shape,
    Sum,
    TensorSpec,
    dtypes,
    no_private_format,
    on_socs,
    rank_at_most,
    rule,
)


@rule("x has an axis", refusal=Refusal((161002,)))
def has_an_axis(x):
    return x.rank > 0


def reference(x):
    wide = x.wide()
    value = wide + np.roll(wide, 1, -1)
    places = np.broadcast_to(np.arange(x.shape[-1], dtype=np.int32), x.shape)
    return Sum(value, abs(value) * 2.0**-24), Partly(places.copy(), places == 0)


def counterpart(x):
    import torch

    return x.float() + x.float().roll(1, -1), torch.arange(x.shape[-1], dtype=torch.int32).expand(x.shape)


def build(dtype: DTypeName, shape: Shape):
    return {"x": TensorSpec(dtype, shape)}


DRAFT = Operator(
    name="running_pairs",
    inputs=(Input("x"),),
    attributes=(),
    outputs=(
        Output("sums", lambda x: TensorSpec(x.dtype, x.shape), "pointwise"),
        Output("places", lambda x: TensorSpec(dtypes.INT32, x.shape), "exact"),
    ),
    dtypes=on_socs(FLOATS),
    rules=(has_an_axis, rank_at_most(["x"], 8, refusal=INVALID), no_private_format(["x"], refusal=INVALID)),
    apis=(Api("aclnnRunningPairs", tuple(Parameter(name, CType.TENSOR, name) for name in ("x", "sums", "places"))),),
    reference=reference,
    counterpart=reference,
    build=build,
    null_refusal=has_an_axis.refusal,
    settled=(lambda x: x.size > 0,),
)
OPERATOR = replace(DRAFT, counterpart=counterpart)
