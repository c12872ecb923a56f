"""What the gradients of all pads share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import DType, Ints, Shape, TensorSpec

from . import _axes, _bindings

_PARAMETERS = "(aclTensor *gradOutput, aclTensor *self, aclIntArray *padding, aclTensor *gradInput)"

same_format = declare.same_format(["grad_output", "self", "grad_input"], unless_null=True)
same_rank = declare.same_rank("grad_output", "self").but(needs=["rank"])


@declare.rule("the axes that are not padded have the same lengths in grad_output and self", needs=[same_rank])
def leading_lengths(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    return grad_output.shape[: -len(padding) // 2] == self.shape[: -len(padding) // 2]


@declare.rule("a padded axis of grad_output has the length of that axis in self plus both pads", needs=[same_rank])
def padded_lengths(grad_output: TensorSpec, self: TensorSpec, padding: Ints) -> bool:
    pads = _axes.axis_pads(padding)
    return all(grad_output.shape[axis] == self.shape[axis] + left + right for axis, left, right in pads)


def _unpadded(grad_output: TensorSpec, padding: Ints) -> TensorSpec:
    return TensorSpec(grad_output.dtype, _axes.resized(grad_output.shape, padding, -1), format=grad_output.format)


def gradient(
    function: str, supported: Mapping[str, Sequence[DType]], besides_2d: Sequence[int] = (1, 3), **rest: Any
) -> Callable[[Callable[..., Any]], declare.Declaration]:
    """`function` has a place for the number of axes. `rest` goes to `declare.operator`."""
    main = declare.tensor(dtypes=supported)

    def factors(dtype: DType, shape: Shape, padding: Ints, range: declare.Range | None) -> declare.Arguments:
        """`shape` is the shape of self."""
        grad_output = declare.random_tensor(dtype, _axes.resized(shape, padding), range, main.choices)
        return {"grad_output": grad_output, "self": TensorSpec(dtype, shape)}

    return declare.operator(
        aclnn=_bindings.functions(function + _PARAMETERS, besides_2d),
        inputs={"grad_output": main, "self": declare.tensor(like="grad_output", shape_only=True, derive=_unpadded)},
        outputs={"grad_input": declare.tensor(lambda self: self.shape, like="grad_output", format_of="grad_output")},
        accuracy="sum",
        factors=factors,
        quantities=_axes.quantities("grad_output"),
        **rest,
    )
