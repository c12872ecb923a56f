"""FusedInferAttentionScore: attention for inference, on a prompt or one new token, also with a paged cache."""

from itertools import accumulate
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    Arguments,
    Array,
    BoundedArray,
    Count,
    DTypeName,
    Flag,
    Int,
    Ints,
    Number,
    Range,
    Shape,
    Tensor,
    TensorSpec,
    dtypes,
    socs,
    torch,
)

from . import _attention, _factors, _inference, _layouts, _masks
from ._inference import WRONG_DTYPE, Call
from ._inference_functions import PROTOTYPES, Function
from ._layouts import PACKED, Axes
from ._masks import COMPRESSED, DEFAULT, UNLIMITED

DTYPES = dict.fromkeys(socs.A2_A3, (dtypes.FLOAT16, dtypes.BFLOAT16))
_LENGTHS = ("actual_seq_lengths", "actual_seq_lengths_kv")
_PORTS = (
    *("query", "key", "value", "pse_shift", "atten_mask", *_LENGTHS, "dequant_scale1", "quant_scale1"),
    *("dequant_scale2", "quant_scale2", "quant_offset2", "antiquant_scale", "antiquant_offset", "block_table"),
)


@declare.rule("with softmax_lse_flag, softmax_lse is not null", declare.NULL_POINTER)
def softmax_lse_given(softmax_lse: TensorSpec | None, softmax_lse_flag: bool) -> bool:
    return bool(softmax_lse) or not softmax_lse_flag


def _attended(query: TensorSpec, input_layout: str) -> Shape:
    return Axes(*query.shape).shape("BSND") if input_layout == _inference.TRANSPOSING else query.shape


def _log_totals(query: TensorSpec, input_layout: str, num_heads: int, softmax_lse_flag: bool) -> TensorSpec | None:
    axes = _layouts.axes_of(query.shape, input_layout.partition("_")[0], num_heads)._replace(size=1)
    return (
        TensorSpec(dtypes.FLOAT32, axes.shape(PACKED if input_layout == PACKED else "BNSD"))
        if softmax_lse_flag
        else None
    )


def _any_blocks(block_table: TensorSpec, key: tuple[TensorSpec, ...]) -> Any:
    blocks = key[0].shape[0] if key[0] and key[0].rank else 0
    return declare.indices.default_fill(block_table.dtype, blocks)


def _work(**given: Any) -> int:
    call = Call.of(given)
    is_packed = call.layout == PACKED
    queries = call.queries._replace(batch=len(call.rows), length=max(call.rows)) if is_packed else call.queries
    return _layouts.work_of(queries, max(call.columns))


def _build(
    dtype: DTypeName,
    layout: Literal["BNSD", "BSND", "BSH", "BNSD_BSND", "TND"] = "BNSD",
    batch: Count = 2,
    kv_heads: Count = 2,
    group: Count = 1,
    q_length: Count = 19,
    kv_length: Count = 37,
    head_size: Count = 16,
    lengths: _factors.Lengths = "whole",
    cache: Literal["plain", "list", "paged", "paged_by_head"] = "plain",
    block_size: Int = 128,
    mask: Literal["none", "shared", "by_batch"] = "none",
    mask_dtype: DTypeName = dtypes.BOOL,
    sparse_mode: Int = DEFAULT,
    pre_tokens: Int = UNLIMITED,
    next_tokens: Int = UNLIMITED,
    inner_precise: Int = 0,
    softmax_lse: Flag = False,
    scale: Number | None = None,
    range: Range | None = None,
    function: Function = "v3",
) -> Arguments:
    """
    `group` is how many heads of query share one head of key. `q_length` and `kv_length` are the longest lengths. A
    paged cache has its blocks in a shuffled order, and has one unused block. A `sparse_mode` of 2 to 4 also adds the
    mask that it needs.
    """
    heads, own_layout = kv_heads * group, layout.partition("_")[0]
    given: dict[str, Any] = {"input_layout": layout, "num_heads": heads, "num_key_value_heads": kv_heads}
    given |= {"sparse_mode": sparse_mode, "pre_tokens": pre_tokens, "next_tokens": next_tokens}
    given |= {"inner_precise": inner_precise, "softmax_lse_flag": softmax_lse, "function": function}
    given["scale_value"] = _factors.scale_of(scale, head_size)
    rows, columns = (_factors.lengths_of(lengths, batch, longest) for longest in (q_length, kv_length))
    queries, keys = Axes(batch, heads, q_length, head_size), [Axes(batch, kv_heads, kv_length, head_size)]
    key_layout, capacity = own_layout, kv_length
    if layout == PACKED:
        given |= {name: tuple(accumulate(each)) for name, each in zip(_LENGTHS, (rows, columns), strict=True)}
        queries, keys = queries._replace(length=sum(rows)), [keys[0]._replace(length=sum(columns))]
    elif lengths != "whole" or cache.startswith("paged"):
        given |= {_LENGTHS[0]: None if lengths == "whole" else rows, _LENGTHS[1]: columns}
    if cache == "list":
        keys = [keys[0]._replace(batch=1, length=length) for length in columns[:257] or (kv_length,)]
    elif cache != "plain":
        each = -(-kv_length // max(block_size, 1))
        key_layout, capacity = "BSH" if cache == "paged" else "BNSD", each * max(block_size, 0)
        keys = [keys[0]._replace(batch=batch * each + 1, length=max(block_size, 0))]
        table = declare.indices.tensor(dtypes.INT32, (batch, each), keys[0].batch, "distinct")
        given |= {"block_table": table, "block_size": block_size}
    given["query"] = _factors.tensor(dtype, queries, own_layout, range)
    given |= dict.fromkeys(("key", "value"), tuple(_factors.tensor(dtype, each, key_layout, range) for each in keys))
    if mask != "none" or sparse_mode in COMPRESSED:
        shape = (*((batch, 1) if mask == "by_batch" else ()), q_length, capacity)
        given["atten_mask"] = TensorSpec(mask_dtype, _masks.TRIANGLE if sparse_mode in COMPRESSED else shape)
    return given


def _write(scale_value: float, **given: Any) -> Arguments:
    lengths = {name: declare.constant(dtypes.INT64, given[name]) for name in _LENGTHS if given[name]}
    plain = ["num_heads", "pre_tokens", "next_tokens", "input_layout", "num_key_value_heads", "sparse_mode"]
    plain += ["inner_precise", "block_size", "softmax_lse_flag"]
    return lengths | {name: given[name] for name in plain} | {"scale": scale_value}


def _gathered(cache: tuple[Tensor, ...], block_table: Tensor | None, call: Call) -> Array:
    """As BNSD. A block that the cache lacks holds NaN."""
    parts = [_layouts.as_bnsd(each.wide(), call.key_layout, call.kv_heads) for each in cache]
    if block_table:
        blocks = np.pad(parts[0], ((0, 1), (0, 0), (0, 0), (0, 0)), constant_values=np.nan)
        numbers = block_table.data[:, : -(-max(call.columns) // call.block_size)]
        chosen = blocks[np.where((numbers < 0) | (numbers >= len(blocks)), -1, numbers)].swapaxes(1, 2)
        return chosen.reshape(*chosen.shape[:2], numbers.shape[1] * call.block_size, chosen.shape[4])
    if call.layout == PACKED:
        return _attention.unpacked(parts[0], np.array(call.columns))
    longest = max(call.capacities)
    return np.concatenate([np.pad(each, ((0, 0), (0, 0), (0, longest - each.shape[2]), (0, 0))) for each in parts])


@declare.operator(
    aclnn=PROTOTYPES,
    graph=declare.Kernel(
        "fused_infer_attention_score",
        {port: port if port in ("query", "key", "value", "atten_mask", "block_table") else None for port in _PORTS},
        write=_write,
        node=declare.Node(in_tables=False),
    ),
    inputs={
        "query": declare.tensor(None, DTYPES),
        "key": declare.tensor(like="query", wrong_dtype=WRONG_DTYPE, listed=True),
        "value": declare.tensor(like="query", wrong_dtype=WRONG_DTYPE, listed=True),
        "atten_mask": declare.tensor(
            None,
            (dtypes.BOOL, dtypes.INT8, dtypes.UINT8),
            wrong_dtype=declare.UNCHECKED,
            optional=True,
            fill=_masks.fill,
        ),
        "block_table": declare.tensor(None, dtypes.INT32, wrong_dtype=WRONG_DTYPE, optional=True, fill=_any_blocks),
    },
    outputs={
        "attention_out": declare.tensor(_attended, like="query", needs=["layout"], wrong_shape=_inference.WRONG_SHAPE),
        "softmax_lse": declare.tensor(
            _log_totals, needs=["query_heads"], wrong_shape=_inference.IN_A_PROMPT, optional=True
        ),
    },
    attributes=[declare.Attribute("function", Function, "v3")],
    rules=[*_inference.RULES, softmax_lse_given, declare.same_dtype("attention_out", "query", WRONG_DTYPE)],
    dtype_status=WRONG_DTYPE,
    accuracy="sum",
    skips_empty=True,
    build=_build,
    work=_work,
    well_defined=[
        _inference.within_documented_limits,
        _inference.is_precise,
        _inference.tokens_are_short,
        _masks.mask_agrees,
        declare.contiguous_outputs("attention_out", "softmax_lse"),
    ],
    notes=(
        "A call with one query in each batch is a decode step, which ignores `actual_seq_lengths`. Any other call is "
        "a prompt.",
        "`function` chooses the version of the aclnn function. All versions have the same contract for the modes that "
        "are modelled.",
        _masks.NOTE,
        "`attention_out` is 0 beyond the queries of a sequence, and for a sequence without keys; `softmax_lse` is "
        "unjudged there. A sequence that uses a block outside the cache is unjudged too. Unused entries of "
        "`block_table` may have any value.",
        _attention.BOUND_NOTE
        + " A float16 prompt with an odd `inner_precise` has no error bound, so its result is inconclusive.",
        _attention.SPECIAL_VALUES_NOTE,
        "These are not modelled, so the rules exclude them: quantised tensors, `pse_shift`, left padding, a shared "
        "prefix, the ropes of MLA, the layouts that put N first, a smaller head of value, TND with a paged cache or "
        "heads of 192, a decode step with a `sparse_mode` or a mask of two axes, and the learnable sink of V4.",
    ),
)
def fused_infer_attention_score(
    query: Tensor,
    key: tuple[Tensor, ...],
    value: tuple[Tensor, ...],
    atten_mask: Tensor | None,
    block_table: Tensor | None,
    num_heads: int,
    input_layout: str = "BSH",
    scale_value: float = 1,
    num_key_value_heads: int = 0,
    actual_seq_lengths: Ints | None = None,
    actual_seq_lengths_kv: Ints | None = None,
    sparse_mode: int = DEFAULT,
    pre_tokens: int = UNLIMITED,
    next_tokens: int = UNLIMITED,
    inner_precise: int = 0,
    block_size: int = 0,
    softmax_lse_flag: bool = False,
) -> tuple[BoundedArray, BoundedArray]:
    call = Call(
        query.spec,
        tuple(each.spec for each in key),
        tuple(each.spec for each in value),
        atten_mask.spec if atten_mask else None,
        block_table.spec if block_table else None,
        *(actual_seq_lengths, actual_seq_lengths_kv),
        *(num_heads, num_key_value_heads),
        input_layout,
        *(sparse_mode, pre_tokens, next_tokens, inner_precise, block_size),
    )
    rows, columns = np.array(_inference.paired(call.rows, call.columns)).T
    q, k, v = (
        _layouts.as_bnsd(query.wide(), call.layout, num_heads),
        *(_gathered(x, block_table, call) for x in (key, value)),
    )
    q = _attention.unpacked(q, rows) if call.layout == PACKED else q
    mode = (DEFAULT, UNLIMITED, UNLIMITED) if call.is_decode else (sparse_mode, pre_tokens, next_tokens)
    masking = _masks.Masking(atten_mask, *mode)
    found = _attention.of_sequences(q, k, v, rows, columns, query.dtype, scale_value, masking)
    is_rough = not _inference.is_precise(query.spec, inner_precise, input_layout)
    is_idle = ~_attention.within(np.where(columns > 0, rows, 0), q.shape[2])[:, None, :, None]
    out = _attention.zero_where(is_idle, found.out).unspecified(is_rough)
    log_total = found.log_total.unspecified(is_idle | is_rough)
    if call.layout == PACKED:
        out, log_total = _attention.packed(out, rows), _layouts.from_bnsd(_attention.packed(log_total, rows), PACKED)
    return _layouts.from_bnsd(out, call.output_layout), log_total


@fused_infer_attention_score.in_torch
def _in_torch(
    query: "torch.Tensor",
    key: tuple["torch.Tensor", ...],
    value: tuple["torch.Tensor", ...],
    atten_mask: "torch.Tensor | None",
    block_table: "torch.Tensor | None",
    input_layout: str,
    actual_seq_lengths: Ints | None,
    actual_seq_lengths_kv: Ints | None,
    **given: Any,
) -> tuple["torch.Tensor", ...]:
    layout, kv_heads = input_layout[:4], given["num_key_value_heads"] or given["num_heads"]
    q = _layouts.torch_bnsd(query, layout, given["num_heads"])
    out, log_total = q.new_zeros(q.shape, dtype=torch.float32), q.new_zeros(*q.shape[:3], 1, dtype=torch.float32)

    def place(at: int, lengths: Ints | None) -> tuple[slice, ...]:
        if lengths and layout == PACKED:
            return slice(None), slice(None), slice((0, *lengths)[at], lengths[at])
        return slice(at, at + 1), slice(None), slice(lengths[at % len(lengths)] if lengths else None)

    def cached(cache: tuple["torch.Tensor", ...], at: int) -> "torch.Tensor":
        batch, *rest = place(at, actual_seq_lengths_kv)
        if block_table is None:
            tensor = _layouts.torch_bnsd(cache[at % len(cache)], layout, kv_heads)
            return tensor[(batch if len(cache) == 1 else slice(None), *rest)]
        blocks = cache[0][block_table[at].long().clamp(0, len(cache[0]) - 1)] if len(cache[0]) else cache[0]
        blocks = blocks if blocks.ndim == 4 else _layouts.torch_bnsd(blocks, "BSH", kv_heads)
        return blocks.transpose(0, 1).flatten(1, 2)[None][(slice(None), *rest)]

    mode = given["sparse_mode"], given["pre_tokens"], given["next_tokens"]
    for at in range(len(actual_seq_lengths or ()) if layout == PACKED else len(q)):
        rows = place(at, None if q.shape[2] == 1 and layout != PACKED else actual_seq_lengths)
        k, v, visible = cached(key, at), cached(value, at), None
        if atten_mask is not None:
            mask = atten_mask[at % len(atten_mask)] if atten_mask.ndim > 2 else atten_mask
            visible = _masks.torch_visible(mask, *mode, q[rows].shape[2], k.shape[2])
        out[rows], largest, total = _attention.in_tiles(q[rows], k, v, given["scale_value"], visible)
        log_total[rows] = largest + total.log()
    log_total = _layouts.torch_from_bnsd(log_total, PACKED) if layout == PACKED else log_total
    return _layouts.torch_from_bnsd(out, input_layout[-4:]), log_total
