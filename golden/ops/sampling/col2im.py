"""Col2im: add the columns of `self`, one for each window, into an image with the lengths `output_size`."""

import math
from typing import Any

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Attribute, DType, Ints, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _axis_maps
from ._axis_maps import AxisMap

_DEFAULTS = {"output_size": None, "kernel_size": None, "dilation": (1, 1), "padding": (0, 0), "stride": (1, 1)}
_WINDOW = list(_DEFAULTS)[1:]
_VALUES = [*(f"{name}_positive" for name in _DEFAULTS if name != "padding"), "padding_not_negative"]


def _window_counts(given: Arguments) -> list[int]:
    axes = zip(*(given[name] for name in _DEFAULTS), strict=True)
    return [(size + 2 * pad - step * (kernel - 1) - 1) // stride + 1 for size, kernel, step, pad, stride in axes]


@declare.rule("the dilated kernel fits the padded image", declare.UNCHECKED, needs=_VALUES)
def kernel_fits(**given: Any) -> bool:
    return min(_window_counts(given)) > 0


@declare.rule(
    "self has a row for each channel and each element of the kernel, and a column for each window",
    needs=["self_rank", kernel_fits],
)
def self_shape(self: TensorSpec, **given: Any) -> bool:
    rows, columns = self.shape[-2:]
    return rows % math.prod(given["kernel_size"]) == 0 and columns == math.prod(_window_counts(given))


def _image(self: TensorSpec, output_size: Ints, kernel_size: Ints) -> Shape:
    return (*self.shape[:-2], self.shape[-2] // math.prod(kernel_size), *output_size)


def _by_tap(self: TensorSpec, kernel_size: Ints) -> Shape:
    return self.shape[0], self.shape[1] // math.prod(kernel_size), math.prod(kernel_size), self.shape[2]


def _write(self: TensorSpec, **given: Any) -> Arguments:
    if self.rank != 3:
        raise declare.NotCoveredError("the kernel needs a batch axis")
    return {"output_size": declare.constant(dtypes.INT32, given["output_size"])} | {
        name: given[name] for name in _WINDOW
    }


def fits_32_bits(self: TensorSpec, out: TensorSpec, **given: Any) -> bool:
    """A size or an attribute beyond 2^31 - 1. col2im_tiling_arch35.cpp rejects some, and its kernel narrows others."""
    return max(self.size, out.size, *(2 * each for name in _DEFAULTS for each in given[name] or ())) < 2**31


_NODE = declare.Node("grad_in", declare.on_950(*declare.FLOATS), shapes={"self": _by_tap}, in_tables=False)


@declare.operator(
    aclnn=declare.aclnn(
        """aclnnIm2colBackward(aclTensor *gradOutput, aclIntArray *inputSize, aclIntArray *kernelSize,
            aclIntArray *dilation, aclIntArray *padding, aclIntArray *stride, aclTensor *out)""",
        {"gradOutput": "self", "inputSize": "output_size"},
    ),
    graph=declare.Kernel("col2im", {"grad_out": "self", "output_size": None}, write=_write, node=_NODE),
    inputs={"self": declare.tensor(dtypes=dict.fromkeys(socs.FROM_A2, declare.FLOATS))},
    attributes=[Attribute(name, Ints, default=default, pointer=True) for name, default in _DEFAULTS.items()],
    outputs={"out": declare.tensor(_image, like="self", or_float32=True, free_dtype=True, needs=[self_shape])},
    rules=[
        declare.rank_in("self", (2, 3)),
        *(declare.count_in(name, [2]) for name in _DEFAULTS),
        declare.each_positive("output_size", declare.UNCHECKED),
        *(declare.none_negative(name) if name == "padding" else declare.each_positive(name) for name in _WINDOW),
        *(kernel_fits, self_shape),
    ],
    accuracy="sum",
    no_factors=["output_size"],
    quantities=[declare.size_of("windows", "self", -1), declare.size_of("plane_size", "out", -2)],
    skips_empty=True,
    well_defined=[fits_32_bits],
    notes=(
        "The operator is the backward function of im2col, and torch's `fold`. A pixel that no window reaches gets 0.",
        "16-bit floats are checked against the error bound of a float32 sum, which is rounded to the dtype of `self` "
        "before it is cast to the dtype of `out`. Only the kernel of ascend950 is published, so the same is assumed "
        "for A2 and A3.",
        "The graph node follows the kernel's definition, since upstream publishes no proto for it.",
    ),
)
def col2im(self: Tensor, out: TensorSpec, **given: Any) -> declare.BoundedArray:
    kernel, counts = given["kernel_size"], _window_counts(given)

    def along(at: int) -> AxisMap:
        size, taps, step, pad, stride = (given[name][at] for name in _DEFAULTS)
        pixels = (np.arange(taps)[:, None] * step + np.arange(counts[at]) * stride - pad).ravel()
        inside = np.flatnonzero((pixels >= 0) & (pixels < size))
        return AxisMap(1 + at, size, pixels.size, pixels[inside], inside).transposed()

    def by_axis(columns: declare.Array) -> declare.Array:
        split = columns.reshape(-1, *kernel, *counts).swapaxes(2, 3)
        return split.reshape(-1, kernel[0] * counts[0], kernel[1] * counts[1])

    maps, terms = [along(0), along(1)], declare.bounded(self).moved(by_axis)
    sums = declare.fold(_axis_maps.applying(maps), terms, count=_axis_maps.term_counts(maps, 3))
    return sums.reshape(out.shape).cast(self.dtype)


@col2im.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec, **given: Any) -> "torch.Tensor":
    image = torch.nn.functional.fold(self.float(), *(given[name] for name in _DEFAULTS))
    return image.to(self.dtype).to(declare.torch_dtype(out.dtype))


@col2im.factors
def _factors(
    dtype: DType,
    shape: Shape,
    kernel_size: Ints,
    dilation: Ints,
    padding: Ints,
    stride: Ints,
    range: declare.Range | None,
) -> Arguments:
    """`shape` is the shape of the image."""
    size = (1, 1, *shape)[-2:]
    lists = dict(zip(_DEFAULTS, (size, kernel_size, dilation, padding, stride), strict=True))
    sound = {name: [max(each, name != "padding") for each in (*values, 1, 1)[:2]] for name, values in lists.items()}
    rows, columns = (
        math.prod((*shape[-3:-2], *sound["kernel_size"])),
        math.prod(max(n, 1) for n in _window_counts(sound)),
    )
    self = declare.random_tensor(dtype, (*shape[:-3], rows, columns)[len(shape) < 3 :], range, declare.FLOATS)
    return {"self": self, "output_size": size}
