"""The declaration of the gradients of softmax and of its logarithm, whose aclnn functions check the same."""

from collections.abc import Callable
from typing import Any

from opgold import declare
from opgold.declare import TensorSpec, dtypes, socs

from . import _tensors

_DTYPES = declare.on_socs((dtypes.FLOAT16, dtypes.FLOAT32, dtypes.BFLOAT16), without=[socs.ASCEND310B])
_UNLESS_EMPTY = declare.unchecked_if(
    "before ascend950 if an input is empty",
    lambda grad_output, output, soc: soc != socs.ASCEND950 and any(x and not x.size for x in (grad_output, output)),
)
_OUT_DTYPES = {soc: (*supported, dtypes.FLOAT64) for soc, supported in _DTYPES.items()}


def operator(api: str, graph: declare.NameMap, note: str) -> Callable[[Callable[..., Any]], declare.Declaration]:
    return declare.operator(
        aclnn=f"{api}(aclTensor *gradOutput, aclTensor *output, int64_t dim, aclTensor *out)",
        graph=graph,
        inputs={
            "grad_output": declare.tensor(_tensors.ALONG_DIM, _DTYPES, scalar_ok=True, wrong_shape=_UNLESS_EMPTY),
            "output": declare.like("grad_output", wrong_shape=_UNLESS_EMPTY, wrong_dtype=_UNLESS_EMPTY),
        },
        outputs={"out": declare.like("grad_output", or_float32=True, free_dtype=True, wrong_shape=_UNLESS_EMPTY)},
        rules=[
            declare.rank_at_most(["grad_output"], 8, _UNLESS_EMPTY),
            declare.dtype_supported("out", _OUT_DTYPES, declare.UNCHECKED),
        ],
        dtype_status=_UNLESS_EMPTY,
        accuracy="sum",
        skips_empty=True,
        quantities=declare.around_axis("grad_output", "dim", "row_length"),
        notes=(
            note,
            _tensors.FLOAT32_NOTE,
            "The result is rounded to the dtype of the inputs before it is cast to the dtype of `out`, which may be "
            "float64 on any SoC. The API would cast the result to an integer or a complex dtype too; that is not "
            "covered.",
            "Before ascend950, with an empty input, the API checks only for nulls.",
        ),
    )


def _has_empty_input(grad_output: TensorSpec, output: TensorSpec) -> bool:
    """An empty grad_output or output."""
    return not (grad_output.size and output.size)


_RULES = ("dtype", "output_dtype", "dim_range", "output_shape", "max_rank", "out_shape")
HISTORY = [declare.added_check("9.2.0", *_RULES, socs=socs.ASCEND950, when=_has_empty_input)]
