"""The contract of attention for inference. One query in each batch is a decode step, and anything else a prompt."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

from opgold import declare
from opgold.declare import TILING, UNCHECKED, ErrorStatus, Ints, Rule, Status, TensorSpec, dtypes

from . import _masks
from ._layouts import PACKED, Axes, axes_of, has_axes
from ._masks import BAND, COMPRESSED, DEFAULT, UNLIMITED, Window

TRANSPOSING = "BNSD_BSND"
LAYOUTS = ("BNSD", "BSND", "BSH", TRANSPOSING, PACKED)
_OTHER_LAYOUTS = ("NSD", "BNSD_NBSD", "BSND_NBSD", "BSH_NBSD", "TND_NTD", "NTD_TND")
_LONGEST_STRIDE = 65535  # elements, in a copy to the cube unit
# The function knows some quantised dtypes, which tiling then refuses for want of their scales.
WRONG_DTYPE = ErrorStatus((161002, 561002), by_tiling=True)


@dataclass(frozen=True)
class Call:
    """Its properties have a meaning once the rules before the one that asks hold."""

    query: TensorSpec
    key: tuple[TensorSpec, ...]
    value: tuple[TensorSpec, ...]
    atten_mask: TensorSpec | None
    block_table: TensorSpec | None
    actual_seq_lengths: Ints | None
    actual_seq_lengths_kv: Ints | None
    num_heads: int
    num_key_value_heads: int
    input_layout: str
    sparse_mode: int
    pre_tokens: int
    next_tokens: int
    inner_precise: int
    block_size: int

    @classmethod
    def of(cls, given: declare.Arguments) -> "Call":
        return cls(**{name: given[name] for name in cls.__dataclass_fields__})

    @property
    def layout(self) -> str:
        return self.input_layout.partition("_")[0]

    @property
    def output_layout(self) -> str:
        return self.input_layout.rpartition("_")[2]

    @cached_property
    def queries(self) -> Axes:
        return axes_of(self.query.shape, self.layout, self.num_heads)

    @property
    def kv_heads(self) -> int:
        return self.num_key_value_heads or self.num_heads

    @property
    def is_decode(self) -> bool:
        return self.layout != PACKED and self.queries.length == 1

    @property
    def key_layout(self) -> str:
        """In a paged cache, B counts blocks."""
        return self.layout if not self.block_table else "BSH" if self.key[0].rank == 3 else "BNSD"

    @cached_property
    def keys(self) -> list[Axes]:
        return [axes_of(each.shape, self.key_layout, self.kv_heads) for each in self.key]

    @cached_property
    def capacities(self) -> list[int]:
        """The most keys of each batch, or of all."""
        return (
            [self.block_table.shape[1] * self.block_size] if self.block_table else [each.length for each in self.keys]
        )

    @cached_property
    def rows(self) -> list[int]:
        return self._lengths(None if self.is_decode else self.actual_seq_lengths, [self.queries.length])

    @cached_property
    def columns(self) -> list[int]:
        return self._lengths(self.actual_seq_lengths_kv, self.capacities)

    def _lengths(self, given: Ints | None, whole: list[int]) -> list[int]:
        """Of each sequence, or one for all."""
        if self.layout == PACKED:
            return [end - start for start, end in pairwise((0, *(given or ())))]
        return list(given[: max(self.queries.batch, 1)]) if given else whole


def paired(first: list[int], second: list[int]) -> list[tuple[int, int]]:
    count = max(len(first), len(second))
    return list(zip(first * (count // len(first)), second * (count // len(second)), strict=True))


def _status(words: str, is_checked: Callable[[Call], bool]) -> Status:
    """Tiling leaves early for an empty key."""

    def is_unchecked(**given: Any) -> bool:
        return not (all(each and each.size for each in given["key"] or [None]) and is_checked(Call.of(given)))

    return declare.unchecked_if(f"{words}if key is empty", is_unchecked, TILING)


_ALWAYS = _status("", lambda call: True)
IN_A_PROMPT = _status("in a decode step, with TND, or ", lambda call: call.layout != PACKED and not call.is_decode)
_IN_A_DECODE_STEP = _status("in a prompt, or ", lambda call: call.is_decode)
_WITHOUT_TND = _status("with TND, or ", lambda call: call.layout != PACKED)
WRONG_SHAPE = declare.unchecked_if("with BSND", lambda input_layout: input_layout == "BSND", TILING)
_KNOWN_LAYOUT = _status("for a layout that is not modelled, or ", lambda call: call.input_layout not in _OTHER_LAYOUTS)


def _rule(text: str, status: Status, *needs: Rule | str) -> Callable[[Callable[[Call], bool]], Rule]:
    def made(holds: Callable[[Call], bool]) -> Rule:
        uses = ("query", "key", "value")
        return Rule(holds.__name__, text, lambda **given: holds(Call.of(given)), status, needs, uses=uses)

    return made


@_rule(
    "input_layout is BNSD, BSND, BSH, TND or, for a prompt, BNSD_BSND; query has the rank of that layout", _KNOWN_LAYOUT
)
def layout(call: Call) -> bool:
    is_known = call.input_layout in LAYOUTS and call.query.rank == len(call.layout)
    return is_known and not (call.input_layout == TRANSPOSING and call.query.shape[2] == 1)


@_rule("num_heads is positive, and num_key_value_heads is 0 or divides num_heads", _ALWAYS, layout)
def head_counts(call: Call) -> bool:
    return call.num_heads > 0 and call.kv_heads > 0 and call.num_heads % call.kv_heads == 0


@_rule("num_heads is at most 256, and at most 64 heads share their keys", IN_A_PROMPT, head_counts)
def head_limits(call: Call) -> bool:
    return call.num_heads <= min(256, 64 * call.kv_heads)


@_rule("query has num_heads heads", UNCHECKED, head_counts)
def query_heads(call: Call) -> bool:
    return call.queries.size > 0 and has_axes(call.query, call.layout, call.queries._replace(heads=call.num_heads))


@_rule(
    "a head has at most 512 elements; in a prompt, the number is a multiple of 16; with TND, it is 64 or 128",
    _WITHOUT_TND,
    query_heads,
)
def head_size(call: Call) -> bool:
    size = call.queries.size
    return size in (64, 128) if call.layout == PACKED else size <= 512 and (call.is_decode or size % 16 == 0)


@_rule("with a block_table, block_size is at most 512, and is a multiple of 16 (of 128 in a prompt)", _ALWAYS, layout)
def block_size(call: Call) -> bool:
    return not call.block_table or (
        0 < call.block_size <= 512 and call.block_size % (16 if call.is_decode else 128) == 0
    )


@_rule("block_table has a row of blocks for each batch; not with TND", IN_A_PROMPT, query_heads)
def block_table_shape(call: Call) -> bool:
    table = call.block_table
    return not table or (
        call.layout != PACKED and table.rank == 2 and table.shape[0] == call.queries.batch and table.size > 0
    )


@_rule(
    "key and value are alike, and have num_key_value_heads heads; each is one tensor with the batch size of query, or "
    "one tensor for each batch; with a block_table, each is one tensor of (blocks, block_size, H), or for BNSD of "
    "(blocks, N, block_size, D)",
    UNCHECKED,
    block_size,
    block_table_shape,
)
def key_shapes(call: Call) -> bool:
    is_plain, is_paged = call.key_layout == call.layout, bool(call.block_table)
    if any(not each or each.rank != len(call.key_layout) for each in call.key) or (
        is_paged and call.key_layout == "BNSD" and not is_plain
    ):
        return False
    is_list = len(call.key) == call.queries.batch > 1 and not is_paged and call.layout != PACKED
    for spec, axes in zip(call.key, call.keys, strict=True):
        batch = axes.batch if is_paged else 1 if is_list else call.queries.batch
        wanted = Axes(batch, call.kv_heads, call.block_size if is_paged else axes.length, call.queries.size)
        if not has_axes(spec, call.key_layout, wanted):
            return False
    return (is_list or len(call.key) == 1) and [each.shape for each in call.key] == [
        each and each.shape for each in call.value
    ]


@_rule(
    "a list of lengths has one length for all batches or one for each batch, and the lengths fit the tensor or the "
    "blocks; a block_table needs the lengths of the keys; with TND, both lists give the end of each sequence, and the "
    "last end is T",
    _ALWAYS,
    key_shapes,
)
def lengths(call: Call) -> bool:
    queries, keys = None if call.is_decode else call.actual_seq_lengths, call.actual_seq_lengths_kv
    if call.layout == PACKED:
        is_listed = len(queries or ()) == len(keys or ()) > 0 and min(call.rows + call.columns) >= 0
        return is_listed and (sum(call.rows), sum(call.columns)) == (call.queries.length, call.keys[0].length)
    if any(1 < len(each or ()) < call.queries.batch for each in (queries, keys)) or (call.block_table and not keys):
        return False
    pairs = [*paired(call.rows, [call.queries.length]), *paired(call.columns, call.capacities)]
    return all(0 <= length <= most for length, most in pairs)


@_rule("the cache has as many blocks as all sequences need", IN_A_PROMPT, lengths)
def enough_blocks(call: Call) -> bool:
    if not call.block_table:
        return True
    needed = (-(-length // call.block_size) for length, _ in paired(call.columns, [0] * call.queries.batch))
    return sum(needed) <= call.keys[0].batch


@_rule("a paged cache of three axes has at most 65535 elements in H", _ALWAYS, key_shapes)
def cache_width(call: Call) -> bool:
    return not call.block_table or call.key_layout != "BSH" or call.key[0].shape[2] <= _LONGEST_STRIDE


@_rule("in a prompt, all tensors in the list of keys are empty, or none is", TILING, key_shapes)
def empty_members(call: Call) -> bool:
    return call.is_decode or len({each.size == 0 for each in call.key}) == 1


@_rule(
    "sparse_mode is 0; in a prompt with a mask, it may be 0 to 4; with TND and a mask, it is 3 or 4", UNCHECKED, layout
)
def sparse_mode(call: Call) -> bool:
    if call.layout == PACKED:
        return call.sparse_mode in ((_masks.CAUSAL_FROM_THE_END, BAND) if call.atten_mask else (DEFAULT,))
    return call.sparse_mode in (_masks.MODES if call.atten_mask and not call.is_decode else (DEFAULT,))


@_rule(
    "with a sparse_mode of 2 to 4, atten_mask is 2048 by 2048; otherwise its last axes cover the queries and all key "
    "positions, and its leading axes are (B) or (B, 1), or in a prompt also (1), (1, 1) or absent",
    UNCHECKED,
    key_shapes,
    sparse_mode,
)
def atten_mask_shape(call: Call) -> bool:
    if not (mask := call.atten_mask):
        return True
    if call.sparse_mode in COMPRESSED:
        return mask.shape in [(*outer, *_masks.TRIANGLE) for outer in ((), (1,), (1, 1))]
    batch, _, rows, _ = call.queries
    outer = [(batch,), (batch, 1), *([] if call.is_decode else [(), (1,), (1, 1)])]
    has_rows = mask.rank > 1 and (mask.shape[-2] == 1 if call.is_decode else mask.shape[-2] >= rows)
    return has_rows and mask.shape[:-2] in outer and mask.shape[-1] >= max(call.capacities)


@_rule("in a prompt with a mask, the window overlaps the scores of each sequence", UNCHECKED, lengths, sparse_mode)
def window(call: Call) -> bool:
    if not call.atten_mask or call.is_decode:
        return True
    before, after, from_the_end = Window.of(call.sparse_mode, call.pre_tokens, call.next_tokens)
    for rows, columns in paired(call.rows, call.columns):
        limits = (rows, columns) if from_the_end else (columns, rows)
        if any(reach < 0 and -reach >= limit for reach, limit in zip((before, after), limits, strict=True)):
            return False
        if call.layout == PACKED and call.sparse_mode == _masks.CAUSAL_FROM_THE_END and rows > columns:
            return False
    return before + after >= 0


@_rule("inner_precise is 0 or 1, or in a prompt up to 3", _IN_A_DECODE_STEP, layout)
def inner_precise(call: Call) -> bool:
    return 0 <= call.inner_precise <= (1 if call.is_decode else 3)


@_rule("with TND, query is bfloat16", _ALWAYS, layout, "dtype")
def packed_dtype(call: Call) -> bool:
    return call.layout != PACKED or call.query.dtype == dtypes.BFLOAT16


RULES = (
    layout,
    head_counts,
    head_limits,
    query_heads,
    head_size,
    block_size,
    block_table_shape,
    key_shapes,
    lengths,
    enough_blocks,
    sparse_mode,
    atten_mask_shape,
    window,
    inner_precise,
    packed_dtype,
    cache_width,
    empty_members,
)


def within_documented_limits(**given: Any) -> bool:
    """
    aclnnFusedInferAttentionScoreV3.md allows at most 65,536 batches, 256 tensors in a list, and in TND 4,096 sequences
    and 2^20 queries or keys. The document ignores `pre_tokens` in a decode step, but incre_flash_attention_tiling.cpp
    may use it as a window.
    """
    call = Call.of(given)
    numbers = (call.num_heads, call.num_key_value_heads, call.block_size, call.inner_precise, call.pre_tokens)
    if max(map(abs, (*numbers, call.next_tokens))) > UNLIMITED:
        return False
    if not (call.query and call.input_layout in LAYOUTS and call.query.rank == len(call.layout)):
        return True
    if call.layout == PACKED:
        tokens = (each.shape[0] for each in (call.query, *(call.key or ())) if each and each.rank)
        return len(call.actual_seq_lengths or ()) <= 4096 and max(tokens) <= 2**20
    has_window = (call.pre_tokens, call.next_tokens) != (UNLIMITED, UNLIMITED)
    return call.queries.batch <= 65536 and len(call.key or ()) <= 256 and not (call.is_decode and has_window)


def tokens_are_short(query: TensorSpec, input_layout: str, block_table: TensorSpec | None) -> bool:
    """
    BSH or BSND with more than 65535 elements in a token. prompt_flash_attention_tiling.cpp only warns that this
    exceeds the stride of a copy, and aclnnFusedInferAttentionScoreV3.md advises against it.
    """
    is_paged_decode = bool(block_table) and query.shape[1:2] == (1,)
    return input_layout not in ("BSH", "BSND") or is_paged_decode or math.prod(query.shape[2:]) <= _LONGEST_STRIDE


def is_precise(query: TensorSpec, inner_precise: int, input_layout: str) -> bool:
    """A float16 prompt with an odd `inner_precise`, whose scores prompt_flash_attention_tiling.cpp keeps in 16 bits."""
    is_decode = query.shape[input_layout.find("S") :][:1] == (1,)
    return query.dtype != dtypes.FLOAT16 or inner_precise % 2 == 0 or is_decode
