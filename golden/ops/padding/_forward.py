"""Pads that copy from the tensor itself."""

from collections.abc import Mapping, Sequence
from typing import Any

from opgold import declare
from opgold.declare import Array, Ints, Tensor, TensorSpec, dtypes, socs, torch

from . import _axes, _bindings, _rules

WHOLE_BYTES = tuple(dtype for dtype in dtypes.DTYPES if dtype.bits >= 8)
CROP_NOTES = (
    "A negative pad crops after the other side is padded, as in torch. Upstream's docs do not mention this, and only "
    "the kernel of ascend950 is published. So nightly cases do not crop on the other SoCs, or for complex dtypes.",
    "With a batch axis, an axis may be cropped to nothing, which torch mostly rejects.",
)


def _kernel_is_unpublished(self: TensorSpec, soc: str) -> bool:
    return soc != socs.ASCEND950 or isinstance(self.dtype, declare.Complex)


plain_format = declare.no_private_format(["self"], declare.UNCHECKED)
lone_crop_within_axis = _rules.lone_crop_within_axis.but(
    status=declare.unchecked_if("before ascend950, or if self is complex", _kernel_is_unpublished, declare.INNER_TILING)
)


def crops_only_in_a_published_kernel(self: TensorSpec, padding: Ints, soc: str) -> bool:
    """
    A negative pad before ascend950, or of a complex dtype. aclnnReflectionPad2d.md and similar documents do not mention
    negative pads, and those kernels are not published.
    """
    return min(padding, default=0) >= 0 or not _kernel_is_unpublished(self, soc)


def node(*without: declare.DType, **checks: bool) -> declare.Node:
    """MirrorPad and PadV3 share their tiling."""
    real = (each for each in WHOLE_BYTES if not isinstance(each, declare.Complex) and each not in without)
    return declare.Node("y", declare.on_950(*real), checks=checks)


def pad(
    function: str,
    sources: _axes.Sources,
    torch_mode: str,
    supported: Mapping[str, Sequence[declare.DType]],
    *,
    rules: Sequence[declare.Rule],
    besides_2d: Sequence[int] = (1, 3),
    wrong_shape: declare.Status = declare.INVALID,
    **rest: Any,
) -> declare.Declaration:
    """`function` has a place for the number of axes. `rest` goes to `declare.operator`."""

    def shape(self: TensorSpec, padding: Ints) -> declare.Shape:
        return _axes.resized(self.shape, padding)

    out = declare.tensor(shape, like="self", format_of="self", needs=["crop_within_axis"], wrong_shape=wrong_shape)

    @declare.operator(
        aclnn=_bindings.functions(function + "(aclTensor *self, aclIntArray *padding, aclTensor *out)", besides_2d),
        inputs={"self": declare.tensor(dtypes=supported, copied=True)},
        outputs={"out": out},
        rules=[declare.same_format(["self", "out"]), *_rules.SHAPE_RULES, _rules.unbatched_not_empty, *rules],
        skips_empty=True,
        quantities=_axes.quantities("out"),
        **rest,
    )
    def declared(self: Tensor, padding: Ints) -> Array:
        padded = self.data
        for axis, left, right in _axes.shrinking_first(padding):
            padded = padded.take(sources(self.shape[axis], left, right), axis)
        return padded

    @declared.in_torch
    def _in_torch(self: "torch.Tensor", padding: Ints) -> "torch.Tensor":
        return _axes.torch_pad(self, padding, torch_mode)

    return declared
