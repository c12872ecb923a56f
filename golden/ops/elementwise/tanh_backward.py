"""TanhBackward: `grad_output * (1 - output * output)`, where `output` is the result of tanh."""

from opgold import declare
from opgold.declare import BoundedArray, DType, socs, torch

from ._gradients import gradient, node, one_dtype, prototype
from ._values import ALL_FLOATS, intermediate


def _reference(grad_output: BoundedArray, output: BoundedArray, dtype: DType, soc: str) -> BoundedArray:
    held_in = intermediate(dtype, soc)
    return grad_output * (1 - (output * output).cast(held_in)).cast(held_in)


OPERATOR = gradient(
    "tanh_backward",
    "output",
    api=prototype("aclnnTanhBackward", "output"),
    dtypes=declare.on_socs(ALL_FLOATS, without=[socs.ASCEND310B]),
    casts_out=False,
    reference=_reference,
    in_torch=lambda grad_output, output: torch.ops.aten.tanh_backward(grad_output, output),
    rules=[one_dtype("output")],
    kernels=[
        declare.NameMap(
            "tanh_grad", {"y": "output", "dy": "grad_output"}, ignored={"complex_conj": None}, node=node("z")
        )
    ],
    notes=(
        "The square may be rounded: to float32 on ascend950, and to the inputs' dtype elsewhere.",
        "Upstream's golden.py computes float64 in float32.",
    ),
)
