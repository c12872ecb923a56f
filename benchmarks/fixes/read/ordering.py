"""Fixes of Topk and Sort."""

from dataclasses import dataclass

from benchmarks.fixes.read._math import CORES, FLOATS, UB_BYTES, around
from benchmarks.fixes.trigger import Call, align_up, ceil_div, trigger

TOPK_UB = UB_BYTES - 32768  # less the share of SIMT
SORTED_WHOLE_ABOVE = 10_000_000


@dataclass(frozen=True)
class Selection:
    """A call of aclnnTopk, with its axis moved to the end."""

    dtype: str
    itemsize: int
    rows: int
    length: int
    k: int
    largest: bool
    is_sorted: bool

    @classmethod
    def of(cls, call: Call) -> "Selection":
        x, attrs = call["self"], call.attrs
        outer, length, inner = around(x, attrs["dim"])
        return cls(x.dtype, x.itemsize, outer * inner, length, attrs["k"], attrs["largest"], attrs["sorted"])

    @property
    def reaches_topk(self) -> bool:
        """The API of April 2026 neither returns early, copies nor sorts."""
        if not (self.rows and self.k):
            return False
        if self.k == self.length:
            return self.is_sorted and self.dtype == "int64" and self.length < 4 and self.rows * self.length < 180_000
        return not (self.is_sorted and self.k > 2000 and 2 * self.k >= self.length)

    @property
    def is_sorted_since_june(self) -> bool:
        """The routes to Sort that the API had gained by June 2026."""
        if self.dtype not in FLOATS:
            return self.is_sorted and self.itemsize >= 4 and self.length <= 1024
        fits = self.k >= 10_000 and self.length <= 100_000 if self.itemsize == 4 else 8900 < self.length <= 10_000
        return self.is_sorted and fits and self.k >= 0.3 * self.length

    @property
    def is_on_ai_cpu(self) -> bool:
        return takes_ai_cpu(self.dtype, self.rows * self.length, self.length)

    @property
    def reaches_kernel(self) -> bool:
        return self.reaches_topk and not self.is_on_ai_cpu

    @property
    def output_bytes(self) -> int:
        """UB for one row's values, and its indices in 64 and 32 bits."""
        return sum(align_up(self.k * size, 32) for size in (self.itemsize, 8, 4))

    @property
    def longest_tile(self) -> int:
        return 5120 if self.itemsize == 8 else 7680

    @property
    def merges_in_one_tile(self) -> bool:
        """A row has several tiles, and the k results of them all fit in one."""
        return self.length > self.longest_tile >= self.k * ceil_div(self.length, self.longest_tile)

    def multi_core_bytes(self, tile: int) -> int:
        """UB for a tile and the histograms of a core's tiles, without scratch."""
        rounds = ceil_div(ceil_div(self.length, tile), CORES)
        need = 2048 * (rounds + 1) + 2 * align_up(4 * rounds, 32) + (2 * self.itemsize + 16) * tile
        return need + ((self.itemsize + 12) * tile if tile < self.k else self.output_bytes)

    def scratch_bytes(self, tile: int) -> int:
        """What AscendC's radix select asks for, without the part for sorting k results."""
        copies = 1 if self.dtype.startswith("uint") and self.largest else 2
        return align_up(tile, 32) * (copies * self.itemsize + 8)

    def multi_core_tile(self) -> int | None:
        """The longest tile of a row that leaves UB room for the histograms of a core's tiles."""
        for tile in range(self.longest_tile, 0, -256):
            if self.multi_core_bytes(tile) + self.scratch_bytes(tile) <= TOPK_UB:
                return tile
        return None


def takes_ai_cpu(dtype: str, size: int, last_axis: int) -> bool:
    return dtype == "float64" or (dtype == "int64" and 65_000 < size < 25_000_000 and last_axis < 22)


@trigger(
    "ops-math 6d22f52ed",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: float16, shape: [10000001]}, k: 5, largest: false}
""",
)
def least_of_a_very_long_row(call: Call) -> bool:
    """The template that sorts rows of over ten million read the pointer to `largest` as the flag, so it always gave
    the greatest. It also reused a buffer without waiting, when a core copied more than one tile of the result."""
    top = Selection.of(call)
    has_second_tile = top.k > CORES * ((TOPK_UB - 32) // 8)
    return top.reaches_kernel and top.length > SORTED_WHOLE_ABOVE and (not top.largest or has_second_tile)


@trigger(
    "ops-math fdee8dede",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: float32, shape: [2, 13000]}, k: 10}
""",
)
def single_block_overruns_ub(call: Call) -> bool:
    """The tiling for rows that fit one core counted k elements for each input row, where the kernel holds the whole
    row, so the buffers passed the end of UB. The scratch for sorting the k results is left out of the sums."""
    top = Selection.of(call)
    if not top.reaches_kernel or top.is_sorted_since_june or (top.dtype in FLOATS and top.length <= 1024):
        return False
    counted, held = (align_up(n, 32) * top.itemsize + top.output_bytes for n in (top.k, top.length))
    for tile in range(10240 if top.itemsize == 8 else 15360, top.length - 1, -256):
        rows = tile // top.length
        if rows * counted + top.scratch_bytes(tile) <= TOPK_UB:
            return rows * held + top.scratch_bytes(top.length) > TOPK_UB
    return False


@trigger(
    "ops-math 5b4dc9e98",
    "sort",
    example="""
op: sort
cases:
  example: {self: {dtype: int8, shape: [1500000000], range: [0, 0]}, dim: 0}
""",
)
def radix_counts_reach_the_flag_bits(call: Call) -> bool:
    """Rows of 2^30 to 2^31 elements got 32-bit counters whose top two bits are flags between cores, and the kernel
    hung. A necessary condition: a count must also get that high."""
    return (
        call["self"].size > 0
        and call["self"].dtype != "float64"
        and 2**30 <= around(call["self"], call.attrs["dim"])[1] < 2**31
    )


@trigger(
    "ops-math e603eaf67",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: float32, shape: [7, 100000]}, k: 900}
""",
)
def last_round_sorts_a_missing_row(call: Call) -> bool:
    """Where several cores share each row and the rows take several rounds, the cores left without a row in the last
    round still sorted a result, past the end of the outputs. The tile is found without the scratch for sorting."""
    top = Selection.of(call)
    if not (top.reaches_kernel and top.is_sorted and top.k <= (1000 if top.itemsize == 8 else 2000)):
        return False
    tile = top.multi_core_tile()
    if tile is None or top.rows >= CORES or not tile < top.length <= tile * CORES // 2:
        return False
    at_once = CORES // ceil_div(top.length, tile)
    return not top.merges_in_one_tile and top.rows > at_once and top.rows % at_once != 0


@trigger(
    "ops-math 68a4cb694",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: float32, shape: [20000000]}, k: 5}
""",
)
def no_tile_for_a_very_long_row(call: Call) -> bool:
    """The tile of another template was searched for before the one for rows of over ten million was chosen, and
    the tiling failed when none fitted UB. The scratch for sorting is left out, so a few more calls failed."""
    top = Selection.of(call)
    return top.reaches_kernel and top.length > SORTED_WHOLE_ABOVE and top.multi_core_tile() is None


@trigger(
    "ops-math 35f917492",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: int16, shape: [3, 50, 20]}, k: 4, dim: 1}
""",
)
def inner_axis_not_padded_to_32(call: Call) -> bool:
    """The template for a short axis that is not the last gave radix select rows that were not padded to 32 elements.
    float32, and 16-bit floats up to 1024, take the merge sort, which was padded."""
    x, top = call["self"], Selection.of(call)
    if x.rank < 2 or call.attrs["dim"] % x.rank == x.rank - 1 or not (x.size and top.k):
        return False
    outer, length, inner = around(x, call.attrs["dim"])
    is_transposed = not 2 <= length <= 2048 or (inner * x.itemsize < 32 and outer >= 1024)
    is_copied = top.k == length and not top.is_sorted
    is_merged = x.dtype == "float32" or (x.dtype in FLOATS and length <= 1024)
    return length % 32 != 0 and not (
        is_transposed or is_copied or is_merged or takes_ai_cpu(x.dtype, x.size, x.shape[-1])
    )


@trigger(
    "ops-math a7fbb3e6b",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: int64, shape: [5, 2]}, k: 1, sorted: false}
""",
)
def no_single_block_for_a_tiny_row(call: Call) -> bool:
    """The tiling counted a whole tile for each row, so that for tiny rows not even the least tile fitted, and they
    fell to templates for long rows. The report's row of one int32 does not get past the API; one of two int64 does."""
    top = Selection.of(call)
    if not top.reaches_kernel or top.is_sorted_since_june or top.dtype in FLOATS or top.rows >= CORES:
        return False
    return 256 // top.length * (256 * top.itemsize + top.output_bytes) + top.scratch_bytes(256) > TOPK_UB


@trigger(
    "ops-math 58228609c",
    "topk",
    example="""
op: topk
cases:
  example: {self: {dtype: float64, shape: [3, 20]}, k: 4}
""",
)
def ai_cpu_indices_taken_as_int64(call: Call) -> bool:
    """The AI CPU writes int32 indices, and on ascend950 it was handed an int64 tensor with no cast after it."""
    top = Selection.of(call)
    return top.reaches_topk and top.is_on_ai_cpu


@trigger(
    "ops-math 7c5c297c7",
    "sort",
    example="""
op: sort
cases:
  example:
    self: {dtype: float32, shape: []}
""",
)
def axis_of_a_scalar_is_read(call: Call) -> bool:
    """The API read the length of the axis before it dealt with rank 0, and so read outside the shape. What it found
    there decided the route, so the condition is necessary."""
    return call["self"].rank == 0


@trigger(
    "ops-math 9fa704ee4",
    "sort",
    example="""
op: sort
cases:
  example:
    self: {dtype: float32, shape: [64, 20000]}
""",
)
def merge_round_reads_early(call: Call) -> bool:
    """Where one core merges a whole row, four blocks at a time, a round read the workspace without waiting for the
    round before to write it. This is a race, so the condition is necessary."""
    outer, length, inner = around(call["self"], call.attrs["dim"])
    block = UB_BYTES // 64
    return call["self"].dtype == "float32" and outer * inner >= CORES // 2 and 4 * block < length <= 256 * block


@trigger(
    "ops-math f0fe731bb",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [2, 7700]}
    k: 50
""",
)
def last_tile_shorter_than_k(call: Call) -> bool:
    """The template that selects from each tile, and then from their results, asked a last tile for more elements than
    it had. The scratch for sorting is left out, and so is a k over 2000, for which the tile changes."""
    top = Selection.of(call)
    if not top.reaches_kernel or top.k > 2000 or (top.rows >= CORES and top.length <= SORTED_WHOLE_ABOVE):
        return False
    return top.merges_in_one_tile and 0 < top.length % top.longest_tile < top.k


@trigger(
    "ops-math de29a208f",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [90000, 10000]}
    k: 4000
""",
)
def workspace_offset_over_32_bits(call: Call) -> bool:
    """With a core to each row, results too long to sort in UB go through the workspace, whose parts were found in 32
    bits."""
    top = Selection.of(call)
    if not (top.reaches_kernel and top.is_sorted and top.rows >= CORES and top.length <= SORTED_WHOLE_ABOVE):
        return False
    is_sorted_apart = top.k > 2000 or top.k * top.itemsize > 8000
    return is_sorted_apart and top.length > top.longest_tile and top.rows * top.k * (8 + top.itemsize) >= 2**32


@trigger(
    "ops-math f02530a71",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [2, 50000]}
    k: 5000
""",
)
def free_ub_wraps_below_zero(call: Call) -> bool:
    """The tiling took what a tile needs from the size of UB, unsigned. Where the longest tile needed more than all of
    it, that tile was kept, and the cores that share a row overran UB."""
    top = Selection.of(call)
    if not top.reaches_kernel or top.rows >= CORES or top.merges_in_one_tile:
        return False
    return top.longest_tile < top.length <= SORTED_WHOLE_ABOVE and top.multi_core_bytes(top.longest_tile) > TOPK_UB


@trigger(
    "ops-math b480d6735",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: float32, shape: [10000001]}
    k: 5
""",
)
def two_copies_of_a_row_aligned_as_one(call: Call) -> bool:
    """To sort rows of ten million or more, the kernel aligns two copies of a row one by one, and the tiling aligned
    their sum. The workspace could be a block short."""
    top = Selection.of(call)
    return top.reaches_kernel and top.length >= SORTED_WHOLE_ABOVE and 0 < top.length * top.itemsize % 32 <= 16


@trigger(
    "ops-math 1ce5c4e18",
    "topk",
    example="""
op: topk
cases:
  example:
    self: {dtype: int8, shape: [4294967297, 2]}
    k: 1
""",
)
def rows_counted_in_32_bits(call: Call) -> bool:
    """The tiling counted the rows in 32 bits."""
    top = Selection.of(call)
    return top.reaches_kernel and top.rows >= 2**32
