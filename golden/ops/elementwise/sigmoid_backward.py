"""SigmoidBackward: `grad_output * output * (1 - output)`, where `output` is the result of sigmoid."""

from opgold import declare
from opgold.declare import BoundedArray, Complex, DType, socs, torch

from ._checks import unless_bfloat16
from ._gradients import gradient, node, prototype
from ._values import ALL_FLOATS, COMPLEX, intermediate


def _reference(grad_output: BoundedArray, output: BoundedArray, dtype: DType, soc: str) -> BoundedArray:
    held_in = intermediate(dtype, soc)
    if isinstance(dtype, Complex):
        output = declare.bounded(output.value.conj(), output.error, dtype=dtype)
    rest = (1 - output).cast(held_in)
    return declare.either((grad_output * rest).cast(held_in) * output, grad_output * (rest * output).cast(held_in))


OPERATOR = gradient(
    "sigmoid_backward",
    "output",
    api=prototype("aclnnSigmoidBackward", "output"),
    dtypes=declare.on_socs((*ALL_FLOATS, *COMPLEX), without=[socs.ASCEND310B]),
    reference=_reference,
    in_torch=lambda grad_output, output: torch.ops.aten.sigmoid_backward(grad_output, output),
    statuses={"output_dtype": unless_bfloat16("output"), "out_dtype": unless_bfloat16("out")},
    ranges={"output": (0, 1)},
    kernels=[
        declare.NameMap(
            "sigmoid_grad",
            {"y": "output", "dy": "grad_output"},
            ignored={"complex_conj": None},
            node=node("z", broadcasts=False),
        )
    ],
    notes=(
        "The products may be computed in either order. As in torch, a complex `output` is conjugated.",
        "Upstream's golden.py does not conjugate, but the function tells its kernel to conjugate.",
    ),
)
