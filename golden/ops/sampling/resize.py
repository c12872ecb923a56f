"""Resize: scale the height and width of each image, by the nearest pixel or by interpolating between four."""

import numpy as np

from opgold import declare
from opgold.declare import Arguments, Array, BoundedArray, DType, Shape, Tensor, TensorSpec, dtypes, socs, torch

from . import _images, _linear, _nearest

Scales = tuple[float, ...]
DTYPES = declare.on_socs((dtypes.FLOAT16, dtypes.FLOAT32), on_950=[dtypes.BFLOAT16], without=[socs.ASCEND310B])
_MODES, _SLACK = ("nearest", "bilinear"), 1e-5
_BY_SIZES = {"scales_h": 0, "scales_w": 0, "align_corners": False}


def _shape(self: TensorSpec, scales: Scales, slack: float = 0) -> Shape:
    lengths = (self.shape[axis] * (float(np.float32(scales[axis])) + slack) for axis in _images.image_axes(self))
    return _images.resized(self, tuple(map(int, lengths)))


def _is_close(self: TensorSpec, scales: Scales, out: TensorSpec) -> bool:
    ranges = zip(_shape(self, scales, -_SLACK), out.shape, _shape(self, scales, _SLACK), strict=False)
    return out.format != self.format or (out.rank == 4 and all(low <= length <= high for low, length, high in ranges))


@declare.rule(
    "self is NCHW, or on ascend950 NHWC",
    declare.unchecked_if("for NHWC", lambda self: self.format == "NHWC"),
)
def format(self: TensorSpec, soc: str) -> bool:
    return self.format == declare.NCHW or (self.format, soc) == ("NHWC", socs.ASCEND950)


@declare.rule(
    "scales gives the height and the width 1 to 2^31 - 1 pixels",
    declare.UNCHECKED,
    needs=["self_rank", "scales_count", "self_not_empty", format],
)
def scales_range(self: TensorSpec, scales: Scales) -> bool:
    fits = all(0 < scales[axis] < 2**31 for axis in _images.image_axes(self))
    return fits and all(0 < length < 2**31 for length in _images.lengths_of(self.but(shape=_shape(self, scales))))


def scales_only_the_image(self: TensorSpec, scales: Scales) -> bool:
    """
    aclnnResize.md requires a scale of 1 for the batch and the channels. aclnn_resize.cpp does not read those two
    scales.
    """
    return all(each == 1 for axis, each in enumerate(scales) if axis not in _images.image_axes(self))


@declare.operator(
    aclnn="aclnnResize(aclTensor *self, aclFloatArray *scales, char *mode, aclTensor *out)",
    inputs={"self": declare.tensor(dtypes=DTYPES, format=declare.NCHW)},
    outputs={
        "out": declare.tensor(
            lambda self, scales: _shape(self, scales),
            like="self",
            format_of="self",
            needs=[scales_range],
            is_copy=lambda mode: mode == "nearest",
            wrong_shape=declare.unchecked_if("for lengths that a scale within 1e-5 gives", _is_close),
        )
    },
    rules=[
        *(declare.rank_in("self", [4]), declare.count_in("scales", [4]), format),
        declare.same_format(["self", "out"]).but(needs=[scales_range]),
        *(declare.not_empty("self", declare.UNCHECKED), scales_range),
        declare.one_of("mode", _MODES, declare.unchecked_if("if it starts so", lambda mode: mode.startswith(_MODES))),
    ],
    dtype_status=declare.unchecked_if("for bfloat16", lambda self: self.dtype == dtypes.BFLOAT16),
    accuracy="sum",
    no_factors=["scales"],
    well_defined=[scales_only_the_image],
    notes=(
        "A new length is the old length times its scale in float32, rounded down. The pixels then follow from the two "
        "lengths, and not from the scale.",
        "The modes are judged as [upsample_nearest2d](upsample_nearest2d.md) and "
        "[upsample_bilinear2d](upsample_bilinear2d.md) without `align_corners`. Use those operators to run the "
        "kernels in a graph.",
        "Before ascend950 the code accepts bfloat16 and NHWC, although the document excludes them there.",
    ),
)
def resize(
    self: Tensor, out: TensorSpec, actual_out: Tensor | None, soc: str, scales: Scales, mode: str = "nearest"
) -> BoundedArray | Array:
    if mode == "nearest":
        return _nearest.sampled(self, out, actual_out, _BY_SIZES)
    return _linear.sampled(self, out, {**_BY_SIZES, "soc": soc})


@resize.in_torch
def _in_torch(self: "torch.Tensor", out: TensorSpec, mode: str) -> "torch.Tensor":
    by_bits = mode == "nearest" and out.dtype.bits == 16  # a cast would change a NaN
    x = _images.torch_first(self.view(torch.int16) if by_bits else self, out).float().contiguous()
    y = _images.torch_laid_out(torch.nn.functional.interpolate(x, _images.lengths_of(out), mode=mode), out)
    return y.short() if by_bits else y


@resize.factors
def _factors(
    dtype: DType,
    shape: Shape,
    range: declare.Range | None,
    size: tuple[declare.Count, declare.Count],
    channels_last: declare.Flag = False,
) -> Arguments:
    """`shape` has its channels first, whatever `channels_last` says. `size` is the size of the new image."""
    self = _images.random_image(dtype, shape, range, "NHWC" if channels_last else declare.NCHW)
    scales = ((new + 0.25) / max(old, 1) for new, old in zip(size, (1, 1, *shape)[-2:], strict=True))
    height, width = (float(np.float32(each)) for each in scales)
    return {"self": self, "scales": (1.0, height, width, 1.0) if channels_last else (1.0, 1.0, height, width)}
