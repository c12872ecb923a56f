"""The geometry of a convolution in 1d to 3d, and the sizes that the nightly tier needs to know of one."""

import math

from opgold.declare import NCHW, Arguments, Ints, Shape, TensorSpec

FORMATS = {1: "NCL", 2: NCHW, 3: "NCDHW"}  # by `dims`, the number of axes of the image


def format_of(rank: int) -> str:
    return FORMATS.get(rank - 2, NCHW)


def is_transposed(given: Arguments) -> bool:
    """Of the operators of aclnnConvolution, only the transposed one has an output_padding."""
    return "output_padding" in given


def pad_pairs(padding: Ints, dims: int) -> list[tuple[int, int]]:
    """For each axis of the image, the pads before and after it."""
    if len(padding) == 2 * dims:
        return list(zip(padding[::2], padding[1::2], strict=True))
    return [(padding[axis], padding[axis]) for axis in range(dims)]


def torch_pads(padding: Ints, dims: int) -> list[int]:
    """As torch's `pad` takes them, from the last axis. Its convolutions only pad both ends of an axis alike."""
    return [each for pair in reversed(pad_pairs(padding, dims)) for each in pair]


def padded_image(x: TensorSpec, padding: Ints, dims: int) -> list[int]:
    return [x.shape[2 + axis] + sum(pads) for axis, pads in enumerate(pad_pairs(padding, dims))]


def output_image(
    x: TensorSpec, weight: TensorSpec, stride: Ints, padding: Ints, dilation: Ints, dims: int
) -> list[int]:
    padded = padded_image(x, padding, dims)
    return [(padded[i] - dilation[i] * (weight.shape[2 + i] - 1) - 1) // stride[i] + 1 for i in range(dims)]


def transposed_image(
    x: Shape, weight: Shape, stride: Ints, padding: Ints, dilation: Ints, output_padding: Ints
) -> list[int]:
    return [
        (x[2 + i] - 1) * stride[i] + (weight[2 + i] - 1) * dilation[i] + 1 + output_padding[i] - sum(pads)
        for i, pads in enumerate(pad_pairs(padding, len(x) - 2))
    ]


def implied_pads(weight: TensorSpec, padding: Ints, dilation: Ints) -> list[int]:
    """A kernel takes a transposed convolution as a plain one, with these pads before each axis."""
    pairs = pad_pairs(padding, weight.rank - 2)
    return [(weight.shape[2 + axis] - 1) * dilation[axis] - before for axis, (before, _) in enumerate(pairs)]


def largest_implied_pad(weight: TensorSpec, padding: Ints, dilation: Ints) -> int:
    return max([0, *implied_pads(weight, padding, dilation)])


def dilated_kernel_height(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[-2] * (weight.shape[-2] - 1) + 1


def dilated_kernel_width(weight: TensorSpec, dilation: Ints) -> int:
    return dilation[-1] * (weight.shape[-1] - 1) + 1


def kernel_taps(weight: TensorSpec) -> int:
    return math.prod(weight.shape[2:])


def output_pixels(y: TensorSpec) -> int:
    return math.prod(y.shape[2:])


def work_between(wide: TensorSpec, weight: TensorSpec, narrow: TensorSpec, padding: Ints, *, is_forward: bool) -> int:
    """Of one pass between the input of a plain convolution, `wide`, and its output. A forward pass costs less."""
    padded = math.prod(wide.shape[:2]) * math.prod(padded_image(wide, padding, wide.rank - 2))
    patches = math.prod(wide.shape[:2]) * kernel_taps(weight) * output_pixels(narrow) // (2 if is_forward else 1)
    products = narrow.size * math.prod(weight.shape[1:])
    steps = 1 if is_forward and weight.rank == 3 else weight.shape[2]  # of the reference
    return padded + weight.size + narrow.size * (1 + steps // 8) + patches + products // 64
