"""A convolution's geometry in three axes, and the routes that upstream chooses from it."""

import math
from dataclasses import dataclass
from typing import Literal

from benchmarks.fixes.trigger import Call, align_up, ceil_div

CORES, L1, UB, L0C = 32, 524288, 253952, 262144  # of ascend950


@dataclass(frozen=True)
class Axis:
    """Of the plain convolution: for a transposed one, `image` is the length of its result."""

    image: int = 1
    out: int = 1
    kernel: int = 1
    stride: int = 1
    dilation: int = 1
    before: int = 0
    after: int = 0

    @property
    def span(self) -> int:
        return (self.kernel - 1) * self.dilation + 1

    @property
    def pads(self) -> int:
        return self.before + self.after

    @property
    def unread(self) -> int:
        """How many positions at the end of the image no window reaches."""
        return max(0, self.image + self.before - (self.out - 1) * self.stride - self.span)

    @property
    def implied_before(self) -> int:
        """The pad of the spread gradient, when the input's gradient is computed as a convolution."""
        return self.span - 1 - self.before

    @property
    def implied_after(self) -> int:
        return self.image - (self.out - 1) * self.stride - 1 + self.before


@dataclass(frozen=True)
class Conv:
    dtype: str  # in which the products are made
    batch: int
    cin: int
    cout: int
    groups: int
    d: Axis
    h: Axis
    w: Axis

    @property
    def axes(self) -> tuple[Axis, Axis, Axis]:
        return self.d, self.h, self.w

    @property
    def itemsize(self) -> int:
        return {"float32": 4, "float16": 2, "bfloat16": 2}.get(self.dtype, 1)

    @property
    def k0(self) -> int:
        return 32 // self.itemsize

    @property
    def taps(self) -> int:
        return self.h.kernel * self.w.kernel

    @property
    def pixels(self) -> int:
        return self.h.image * self.w.image

    @property
    def out_pixels(self) -> int:
        return self.h.out * self.w.out

    @property
    def group_in(self) -> int:
        return self.cin // self.groups

    @property
    def group_out(self) -> int:
        return self.cout // self.groups

    @property
    def is_plain(self) -> bool:
        return self.groups == 1 and all(axis.pads == 0 and axis.dilation == 1 for axis in self.axes)

    @property
    def is_one_window(self) -> bool:
        """The kernel covers the image, so that the API makes a matrix product of the call."""
        return self.is_plain and self.itemsize > 1 and all(axis.kernel == axis.image for axis in self.axes)

    def merged_groups(self, in_block: int, out_block: int = 16) -> int:
        """How many groups are computed as one, so that their channels fill whole blocks."""
        needs = in_block // math.gcd(self.group_in, in_block), out_block // math.gcd(self.group_out, out_block)
        return min(math.lcm(*needs), self.groups)


def conv_of(call: Call) -> Conv | None:
    """None if a tensor is empty, since no kernel runs then."""
    x, weight, attrs = call["x"], call["weight"], call.attrs
    is_backward = call.op == "convolution_backward"
    y = call["grad_output" if is_backward else "y"]
    if not (x.size and weight.size and y.size):
        return None
    dtypes = {x.dtype, weight.dtype, y.dtype if is_backward else x.dtype}
    dtype = x.dtype if len(dtypes) == 1 else "float32"
    if attrs["cube_math_type"] == 2 and dtype in ("float32", "bfloat16"):
        dtype = "float16"
    image, out = (y, x) if call.op == "conv_transpose" or attrs.get("transposed") else (x, y)
    pads = attrs["padding"] if len(attrs["padding"]) > x.rank - 2 else [pad for pad in attrs["padding"] for _ in "ab"]
    columns = image.shape[2:], out.shape[2:], weight.shape[2:], attrs["stride"], attrs["dilation"]
    axes = [Axis(*row) for row in zip(*columns, pads[::2], pads[1::2], strict=True)]
    if is_backward and x.rank == 3 and attrs["groups"] > 1 and attrs["dilation"][0] != 45:
        axes.append(Axis())  # the API lays such a signal along the height
    d, h, w = [Axis()] * (3 - len(axes)) + axes
    return Conv(dtype, x.shape[0], image.shape[1], out.shape[1], attrs["groups"], d, h, w)


def plain_gradient(call: Call, index: int) -> Conv | None:
    """The convolution, if it is not transposed and the mask asks for this gradient."""
    return conv_of(call) if call.attrs["output_mask"][index] and not call.attrs["transposed"] else None


def input_gradient(call: Call) -> Conv | None:
    """The convolution, if ascend950 runs the kernel that input gradients and transposed convolutions share."""
    if call.op == "conv_transpose":
        conv = conv_of(call)
        is_product = conv and call["x"].rank == 3 and conv.is_one_window
        return None if is_product and ("bias" not in call.tensors or call["weight"].shape[2] == 1) else conv
    conv = plain_gradient(call, 0)
    if conv and conv.is_plain and all(a.kernel == a.stride and a.out * a.kernel == a.image for a in conv.axes):
        is_pointwise = conv.batch == 1 and conv.taps * conv.d.kernel == 1
        if is_pointwise or conv.h.stride != conv.w.stride or conv.h.stride > 2:
            return None
    return None if conv and conv.is_one_window else conv


def rows_under(block: int, width: int) -> int:
    """How many rows a block of pixels can touch."""
    return ceil_div(block, width) if block % width == 0 or width % block == 0 else block // width + 2


def kernel_cut(conv: Conv) -> Literal["none", "rows", "taps"]:
    """How the input gradient cuts a kernel whose pads or whose rows are too large for one load."""
    h, w = conv.h, conv.w

    def fits(span: int, taps: int) -> bool:
        rows = min(rows_under(1024, w.image) - 1 + span, (h.out - 1) * h.stride + 1)
        return 32 * rows * w.out * w.stride + 512 * taps <= L1

    if max(w.implied_before, w.implied_after, w.dilation) > 255:
        return "taps"
    if fits(h.span, conv.taps) and max(h.implied_before, h.implied_after, h.dilation) <= 255:
        return "none"
    return "rows" if fits(1, w.kernel) else "taps"


def holds_all_channels(conv: Conv) -> bool:
    """Whether the split by both strides keeps both operands whole in L1."""
    h, w = conv.h, conv.w
    width = ceil_div(w.image, 2)
    pixels, blocks, n = ceil_div(h.image, 2) * width, ceil_div(conv.cout, conv.k0), align_up(conv.cin, 16)
    rows = min(rows_under(min(pixels, 256), width) - 1 + ceil_div(h.kernel, 2), h.out)
    gradient, weight = 32 * rows * w.out * blocks, 32 * n * ceil_div(h.kernel, 2) ** 2 * 4 * blocks
    has_better_blocks = pixels // 512 * conv.d.image * conv.batch >= CORES and n <= 128 and conv.cin >= 16
    fits = n <= 256 and (blocks == 1 or gradient <= L1 // 2) and gradient + weight <= L1
    return fits and 1 in (conv.d.out, conv.d.kernel) and not has_better_blocks


def stride_split(conv: Conv) -> Literal["none", "height", "both"]:
    """Along which axes the input gradient splits a strided kernel into dense ones."""
    h, w = conv.h, conv.w
    if conv.groups > 1 or any(axis.dilation > 1 or axis.before != axis.after for axis in (h, w)):
        return "none"
    if conv.pixels < 256 and conv.cout <= conv.k0:
        return "none"
    if h.stride == w.stride == 2 and 2 <= h.kernel == w.kernel <= 4 and (w.image % 2 == 0 or w.image <= 512):
        is_wide = w.image > 16 or (w.image >= 12 and ceil_div(h.image, 2) * ceil_div(w.image, 2) > 256)
        is_tiny = conv.cin == conv.cout == 1 and h.kernel == 2
        if not is_tiny and (w.image > 2 if holds_all_channels(conv) else is_wide):
            return "both"
    if 2 <= h.stride <= h.kernel <= 16 and min(conv.cin, conv.cout) >= 16 and w.image >= 32:
        rows = min(rows_under(256, w.image) - 1 + ceil_div(h.kernel, h.stride), h.out)
        if 32 * rows * w.out * w.stride + 512 * ceil_div(h.kernel, h.stride) * w.kernel <= L1:
            return "height"
    return "none"


def base_block(conv: Conv, pixels: int, *, is_pointwise: bool) -> tuple[int, int]:
    """The pixels and channels of the input gradient's block, before it is balanced over the cores."""
    best_m, best_n = (256, 256) if is_pointwise else (512, 128)
    all_m, all_n = align_up(pixels, 16), align_up(conv.group_in, 16)
    m, n = min(best_m, all_m), min(best_n, all_n)
    if n < best_n:
        m = min(512 if n == 16 else 1024, L0C // 4 // n // 16 * 16, all_m)
    if m < best_m:
        n = min(1024, L0C // 4 // m // 16 * 16, all_n)
    return m, n


def general_block(conv: Conv) -> tuple[int, int]:
    cut = kernel_cut(conv)
    is_pointwise = conv.taps * conv.d.kernel == 1 or cut == "taps" or (cut == "rows" and conv.w.image == 1)
    return base_block(conv, conv.pixels, is_pointwise=is_pointwise)


def splits_long_sum(conv: Conv) -> bool:
    """Whether the input gradient sums over the output channels in several passes."""
    cut = kernel_cut(conv)
    taps = {"none": conv.taps, "rows": conv.w.kernel, "taps": 1}[cut]
    limit = 32768 if cut == "none" else 8192
    per_pass = max((conv.cout if taps >= limit else limit // taps) // conv.k0 * conv.k0, 1)
    is_long = align_up(conv.cout, conv.k0) * taps >= limit and conv.cout > per_pass
    return is_long and conv.groups == 1 and stride_split(conv) == "none"


def skips_a_block(conv: Conv) -> bool:
    """Whether no tap reaches a whole slice of the depth, or a block's worth of last rows."""
    d = conv.d
    has_gaps = d.out * d.kernel < d.image
    if not has_gaps:
        reached = {o * d.stride + k * d.dilation - d.before for o in range(d.out) for k in range(d.kernel)}
        has_gaps = not reached.issuperset(range(d.image))
    return has_gaps or conv.h.unread * conv.w.image >= 256
