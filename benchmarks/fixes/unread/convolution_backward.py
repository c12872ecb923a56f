"""Bugs of aclnnConvolutionBackward's own routes, and of the kernel for the weight's gradient."""

from benchmarks.fixes.read._convolution import CORES, L0C, L1, Conv, conv_of, plain_gradient, rows_under
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

OP = "convolution_backward"


def _weight_gradient(call: Call) -> Conv | None:
    """The convolution, if the weight's gradient is asked for and is no matrix product."""
    conv = conv_of(call) if call.attrs["output_mask"][1] else None
    return None if conv and conv.is_one_window and not call.attrs["transposed"] else conv


def _cuts_kernel(conv: Conv) -> bool:
    """Whether ascend950 takes a tap at a time, as the kernel is beyond the instruction's limits or beyond L1."""
    h, w = conv.h, conv.w
    is_beyond = any(a.stride > 63 or max(a.kernel, a.dilation, a.before, a.after) > 255 for a in (h, w))
    least = h.span * min((min(conv.k0, w.out) - 1) * w.stride + w.span, w.image) * 16 * conv.itemsize
    return is_beyond or conv.taps * conv.k0 > 65536 or least > L1


def _first_block(conv: Conv) -> tuple[int, int, int]:
    """The rows and columns of the weight's block, and the input channels that a core takes at once."""
    lengths = align_up(conv.group_out, 16), align_up(conv.group_in, 16) * conv.taps
    m, n = (align_up(length // ceil_div(length, 256), 16) for length in lengths)
    channels = max(n // (16 * conv.taps), 1) * 16
    return m, min(n, channels * conv.taps), channels


def _block_count(conv: Conv, m: int, channels: int) -> int:
    return ceil_div(conv.group_out, m) * ceil_div(conv.group_in, channels) * conv.d.kernel * conv.groups


def _depth(conv: Conv, m: int, n: int) -> int:
    """How many pixels L0 takes at once."""
    k, width = 32768 // (max(m, n) * conv.itemsize) // 16 * 16, conv.w.out
    if align_up(conv.out_pixels, 16) < k:
        return align_up(conv.out_pixels, 16)
    return k // width * width if width < k and width % 16 == 0 else k


def _rows_for_few_blocks(conv: Conv, m: int, n: int, channels: int) -> int:
    """The block's rows after the tiling has tried to make the count of blocks divide the cores."""
    count, images, rows = _block_count(conv, m, channels), conv.batch * conv.d.out, align_up(conv.cout, 16)
    if count >= CORES or (CORES % count == 0 and max(images, conv.h.out) >= CORES // count):
        return m
    for parts in range(min(rows // 16, CORES) // _block_count(conv, rows, channels), 0, -1):
        tried = align_up(ceil_div(rows, parts), 16)
        share, rest = divmod(CORES, _block_count(conv, tried, channels))
        if not rest and (images >= share or _depth(conv, tried, n) >= share * conv.w.out):
            return m if tried * n * 4 > L0C else tried
    return m


@trigger(
    "ops-nn b31abc97c",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 8, 2, 3, 4], format: NCDHW}
    weight: {dtype: float16, shape: [4, 8, 1, 1, 1], format: NCDHW, strides: [1, 4, 1, 1, 1]}
""",
)
def views_in_the_pointwise_product(call: Call) -> bool:
    """For one 3d image and a pointwise kernel, the weight and the gradient were reshaped without being made
    contiguous.
    """
    conv = plain_gradient(call, 0)
    if not conv or call["x"].rank != 5 or conv.batch > 1 or conv.itemsize == 1 or not conv.is_plain:
        return False
    pixels = conv.pixels * conv.d.image
    if pixels == 1 or any(axis.kernel > 1 or axis.stride > 1 for axis in conv.axes):
        return False
    fits = (conv.cin * conv.cout + (conv.cin + conv.cout) * pixels) * conv.itemsize <= 2**27
    return fits and not (call["weight"].is_contiguous and call["grad_output"].is_contiguous)


@trigger(
    "ops-nn 4bf092c72",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [2, 4, 2, 20, 20], format: NCDHW}
    weight: {dtype: float16, shape: [4, 4, 3, 16, 16], format: NCDHW}
    padding: [1, 0, 0]
""",
)
def flags_of_skipped_blocks_overflow(call: Call) -> bool:
    """A core whose depth lay in the padding set a flag for each block that it skipped, and only 15 can be pending.

    A necessary condition: it does not follow the depths to their cores.
    """
    conv = _weight_gradient(call)
    if not conv or conv.itemsize == 1 or not conv.d.pads or conv.batch * conv.d.out * conv.h.out == 1:
        return False
    m, n, channels = _first_block(conv)
    return ceil_div(channels * conv.taps, n) >= 15 and 0 < _block_count(conv, m, channels) % CORES <= CORES // 2


@trigger(
    "ops-nn c48642413",
    OP,
    soc="ascend910b",
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 4, 6, 6000]}
    weight: {dtype: float16, shape: [4, 4, 3, 3]}
""",
)
def deterministic_rows_beyond_l1(call: Call) -> bool:
    """In deterministic mode a 2d weight's gradient went to the 3d kernel, which cannot cut rows that are too long
    for L1.
    """
    conv = _weight_gradient(call)
    if not conv or call["x"].rank == 5 or any(max(a.before, a.after) >= a.span for a in (conv.h, conv.w)):
        return False
    h, w = conv.h, conv.w
    stride = 1 if h.kernel == 1 and not h.pads else h.stride
    rows = ceil_div(16, w.out) + (max(16, w.out) % min(16, w.out) > 0)
    return (align_up((h.span + (rows - 1) * stride) * w.image, 16) + 16) * 16 * conv.itemsize > L1


@trigger(
    "ops-nn 96129fcbf",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 4, 4, 200]}
    weight: {dtype: float16, shape: [4, 4, 3, 3]}
    stride: [1, 64]
""",
)
def clearing_races_with_a_cut_kernel(call: Call) -> bool:
    """With the kernel cut into taps, the product that clears L0C did not wait on the flags of the real products.

    A necessary condition: the two must also overlap in time.
    """
    conv = _weight_gradient(call)
    return bool(conv and _cuts_kernel(conv))


@trigger(
    "ops-nn af7f9fe98",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float16, shape: [1, 128, 63, 192]}
    weight: {dtype: float16, shape: [256, 128, 1, 1]}
    stride: [2, 2]
""",
)
def smaller_share_needs_more_rows(call: Call) -> bool:
    """Splitting the rows among the cores shortened the load, which then could touch more rows than L1 had been
    checked for.

    The tiling is restated for one group and rows that are not cut, without its last resorts.
    """
    conv = _weight_gradient(call)
    if not conv or conv.groups > 1 or conv.itemsize == 1 or conv.w.out > 512 or _cuts_kernel(conv):
        return False
    h, w = conv.h, conv.w
    m, n, channels = _first_block(conv)
    m = _rows_for_few_blocks(conv, m, n, channels)
    k, tail = _depth(conv, m, n), _block_count(conv, m, channels) % CORES
    if not k or not 0 < tail <= CORES // 2:
        return False

    def fits(pixels: int, buffers: int) -> bool:
        rows = (rows_under(pixels, w.out) - 1) * h.stride + h.span
        return (pixels * m + rows * w.image * channels) * conv.itemsize * buffers <= L1

    most = ceil_div(conv.out_pixels, k)
    tried = [(min(step, most), 2) for step in range(8, 1, -1)] + [
        (min(step, most), 1) for step in (*range(16, 1, -2), 1)
    ]
    step, buffers = next(((step, buffers) for step, buffers in tried if fits(step * k, buffers)), (0, 0))
    images = conv.batch * conv.d.out
    own_images, own_rows = ceil_div(images, CORES // tail), ceil_div(h.out, CORES // tail)
    has_worse_tail = 0 < images % own_images / own_images < h.out % own_rows / own_rows
    if (
        not step
        or own_rows == h.out
        or not (ceil_div(images, own_images) < ceil_div(h.out, own_rows) or has_worse_tail)
    ):
        return False
    k = align_up(min(k, own_rows * w.out), 16)
    return not fits(k * min(step, ceil_div(own_rows * w.out, k)), buffers)


@trigger(
    "ops-nn ce686b184",
    OP,
    example="""
op: convolution_backward
cases:
  example:
    x: {dtype: float32, shape: [1, 4, 1, 6, 6], format: NCDHW}
    weight: {dtype: float32, shape: [32, 4, 3, 3, 3], format: NCDHW}
    padding: [1, 0, 0]
""",
)
def float32_cleared_with_stale_l0a(call: Call) -> bool:
    """The product that clears a float32 block left gaps in L0A, so a block that met only padding could become NaN.

    A necessary condition: all of a core's share of some tap must lie in the padding.
    """
    conv = _weight_gradient(call)
    if not conv or conv.dtype != "float32":
        return False
    if _cuts_kernel(conv):
        return any(axis.pads for axis in conv.axes)
    return conv.d.pads > 0 or max(conv.h.before, conv.h.after) >= conv.h.span
