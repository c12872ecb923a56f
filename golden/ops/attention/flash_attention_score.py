"""FlashAttentionScore: attention for training, which also gives the largest score and the sum of each softmax."""

from itertools import accumulate, pairwise
from typing import Any, Literal

import numpy as np

from opgold import declare
from opgold.declare import (
    FLOATS,
    UNCHECKED,
    Arguments,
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

from . import _attention, _factors, _layouts, _masks, _training_functions
from ._layouts import PACKED, Axes, axes_of, has_axes
from ._masks import CAUSAL_FROM_THE_END, COMPRESSED, DEFAULT, UNLIMITED, Window
from ._training_functions import BY_TOKEN, ENDS, SCALE_THEN_SHIFT, SHIFT_THEN_SCALE, Function

DTYPES = dict.fromkeys(socs.A2_A3, FLOATS)
Layout = Literal["BNSD", "BSND", "BSH", "SBH", "TND"]
_LAYOUTS = ("BNSD", "BSND", "BSH", "SBH", PACKED)
_REPEATS = 8  # each figure of a softmax fills a block of 32 bytes
_BY_API = declare.unchecked_if_empty("query")
_WRONG_OUTPUT = declare.unchecked_if_empty("query", otherwise=declare.ErrorStatus((161001, 161002)))
_WRONG_DTYPE = declare.unchecked_if(
    "with TND in the first function and V4, or if query is empty",
    lambda query, input_layout, function: (input_layout == PACKED and function in ("v1", "v4")) or not query.size,
)
_WITH_HEAD_AXIS = declare.unchecked_if(
    "with BSH and SBH, or if query is empty", lambda query, input_layout: "H" in input_layout or not query.size
)


def _dtype_status(query: TensorSpec) -> declare.ErrorStatus:
    """
    161002 according to the document. The code has no such check, so the second phase finds no kernel and gives 561000.
    For an 8-bit float, the first phase fails to copy the result and gives 161001. Not checked if query is empty.
    """
    if not query.size:
        return UNCHECKED
    return declare.ErrorStatus((161001, 161002) if query.dtype in dtypes.FLOAT8S else (161002, 561000))


def _axes(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str, head_num: int) -> tuple[Axes, ...]:
    queries = axes_of(query.shape, input_layout, head_num)
    heads = key.shape[-1] // max(queries.size, 1)
    return queries, axes_of(key.shape, input_layout, heads), axes_of(value.shape, input_layout, heads)


def _lengths(ends: Ints | None, axes: Axes) -> list[int]:
    """Of each sequence, or one for all."""
    return [axes.length] if ends is None else [end - start for start, end in pairwise((0, *ends))]


@declare.rule(
    "input_layout is BNSD, BSND, BSH or SBH, or TND if lengths are given; query has the rank of that layout", _BY_API
)
def layout(query: TensorSpec, input_layout: str, actual_seq_qlen: Ints | None, actual_seq_kvlen: Ints | None) -> bool:
    has_lengths = actual_seq_qlen is not None or actual_seq_kvlen is not None
    return input_layout in ((PACKED,) if has_lengths else _LAYOUTS) and query.rank == len(input_layout)


@declare.rule(
    "query has head_num heads, and key and value have the rank of query", UNCHECKED, needs=["layout", "head_num_range"]
)
def query_heads(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str, head_num: int) -> bool:
    axes = axes_of(query.shape, input_layout, head_num)._replace(heads=head_num)
    return axes.size > 0 and has_axes(query, input_layout, axes) and query.rank == key.rank == value.rank


@declare.rule("a head has at most 768 elements", _BY_API, needs=[query_heads])
def head_size_limit(query: TensorSpec, input_layout: str, head_num: int) -> bool:
    return axes_of(query.shape, input_layout, head_num).size <= 768


@declare.rule(
    "a head of key is as large as a head of query, and a head of value is no larger",
    _WITH_HEAD_AXIS,
    needs=[query_heads],
)
def head_sizes(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str, head_num: int) -> bool:
    queries, keys, values = _axes(query, key, value, input_layout, head_num)
    return queries.size == keys.size >= values.size


@declare.rule(
    "key and value have the batch size of query, the same length, and the same number of heads, which divides head_num",
    UNCHECKED,
    needs=[head_sizes],
)
def shapes_agree(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str, head_num: int) -> bool:
    queries, keys, values = _axes(query, key, value, input_layout, head_num)
    keys = keys._replace(batch=queries.batch)
    is_grouped = keys.heads > 0 and head_num % keys.heads == 0 and values.size > 0
    return (
        is_grouped
        and has_axes(key, input_layout, keys)
        and has_axes(value, input_layout, keys._replace(size=values.size))
    )


@declare.rule(
    "with TND, both lists of lengths give the end of each sequence, and the last end is T",
    UNCHECKED,
    needs=[shapes_agree],
)
def lengths(
    query: TensorSpec, key: TensorSpec, input_layout: str, actual_seq_qlen: Ints | None, actual_seq_kvlen: Ints | None
) -> bool:
    if input_layout != PACKED or not (actual_seq_qlen and actual_seq_kvlen):
        return input_layout != PACKED
    pairs = ((actual_seq_qlen, query), (actual_seq_kvlen, key))
    is_cumulative = all(ends[-1] == spec.shape[0] and sorted((0, *ends)) == [0, *ends] for ends, spec in pairs)
    return is_cumulative and len(actual_seq_qlen) == len(actual_seq_kvlen)


def _sequences(given: Arguments) -> tuple[Axes, list[int], list[int]]:
    """The axes of query, and the lengths of queries and keys."""
    queries, keys, _ = declare.by_name.call(_axes, given)
    return queries, _lengths(given["actual_seq_qlen"], queries), _lengths(given["actual_seq_kvlen"], keys)


@declare.rule(
    "with a sparse_mode of 2 to 4, atten_mask is 2048 by 2048; otherwise its last axes are the longest lengths of "
    "query and key, and without TND it may have the leading axes (1, 1), (B, 1) or (B, N)",
    UNCHECKED,
    needs=[lengths],
)
def atten_mask_shape(atten_mask: TensorSpec, sparse_mode: int, input_layout: str, **given: Any) -> bool:
    queries, rows, columns = _sequences(given | {"input_layout": input_layout})
    outer = [(), (1, 1), (queries.batch, 1), queries[:2]][: 1 if input_layout == PACKED else None]
    plain = [(*each, max(rows), max(columns)) for each in outer]
    return atten_mask.shape in ([_masks.TRIANGLE] if sparse_mode in COMPRESSED else plain)


@declare.rule(
    "with a mask, sparse_mode is 0 to 4, and its window overlaps the scores; with TND, the window has a key for each "
    "query",
    UNCHECKED,
    needs=[lengths],
)
def window(atten_mask: TensorSpec, sparse_mode: int, pre_tokens: int, next_tokens: int, **given: Any) -> bool:
    before, after, from_the_end = Window.of(sparse_mode, pre_tokens, next_tokens)
    if sparse_mode not in _masks.MODES or before + after < 0:
        return False
    _, rows, columns = _sequences(given)
    if given["input_layout"] != PACKED:
        surplus = columns[0] - rows[0] if from_the_end else 0
        return sparse_mode == CAUSAL_FROM_THE_END or (surplus - before < columns[0] and -surplus - after < rows[0])
    surpluses = [keys - queries for queries, keys in zip(rows, columns, strict=True) if queries]
    if sparse_mode == DEFAULT:
        return after >= 0 and min(surpluses, default=0) + before >= 0
    return not from_the_end or (before >= 0 and min(surpluses, default=0) + after >= 0)


@declare.rule(
    "real_shift has the shape (B or 1, N, the length of query or 1, the length of key); it is not given with TND",
    UNCHECKED,
    needs=[lengths],
)
def real_shift_shape(real_shift: TensorSpec, **given: Any) -> bool:
    (batch, heads, rows, _), _, columns = _sequences(given)
    shapes = [(outer, heads, inner, columns[0]) for outer in (1, batch) for inner in (1, rows)]
    return given["input_layout"] != PACKED and real_shift.shape in shapes


def within_documented_limits(query: TensorSpec, head_num: int, actual_seq_qlen: Ints | None, **given: Any) -> bool:
    """aclnnFlashAttentionScore.md has unchecked limits: 256 heads, 2^20 tokens, and 2,048 sequences in TND."""
    tokens = (
        spec.shape[given["input_layout"].replace("T", "S").find("S")]
        for spec in (query, given["key"])
        if spec and spec.rank > 2
    )
    is_short = max(tokens, default=0) <= 2**20 and max(abs(given["pre_tokens"]), abs(given["next_tokens"])) <= UNLIMITED
    return head_num <= 256 and is_short and len(actual_seq_qlen or ()) <= 2048 and 0 <= given["inner_precise"] <= 2


def empty_key_is_plain(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str) -> bool:
    """An empty key with TND, without heads, or with smaller values, which aclnn_flash_attention_score.cpp skips."""
    return bool(key.size) or (key.shape[-1:] == value.shape[-1:] != (0,) and input_layout != PACKED)


def _figures(query: TensorSpec, input_layout: str, head_num: int) -> Shape:
    axes = axes_of(query.shape, input_layout, head_num)._replace(heads=head_num, size=_REPEATS)
    return axes.shape(PACKED if input_layout == PACKED else "BNSD")


def _attended(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str, head_num: int) -> Shape:
    queries, _, values = _axes(query, key, value, input_layout, head_num)
    return queries._replace(size=values.size).shape(input_layout)


def _work(**given: Any) -> int:
    queries, rows, columns = _sequences(given)
    return _layouts.work_of(queries._replace(batch=queries.batch * len(rows), length=max(rows)), max(columns))


def _build(
    dtype: DTypeName,
    layout: Layout = "BNSD",
    batch: Count = 2,
    kv_heads: Count = 2,
    group: Count = 1,
    q_length: Count = 19,
    kv_length: Count = 37,
    head_size: Count = 16,
    value_size: Count | None = None,
    lengths: _factors.Lengths = "ragged",
    mask: Literal["none", "shared", "by_batch", "by_head"] = "none",
    mask_dtype: DTypeName = dtypes.BOOL,
    sparse_mode: Int = DEFAULT,
    pre_tokens: Int = UNLIMITED,
    next_tokens: Int = UNLIMITED,
    shift: Literal["none", "whole", "shared", "by_key"] = "none",
    scale: Number | None = None,
    range: Range | None = None,
    function: Function | None = None,
    shift_after_scale: Flag = False,
    figures_by_token: Flag = False,
    rope_size: Count | None = None,
) -> Arguments:
    """
    `group` is how many heads of query share one head of key. `lengths` is used only with TND, and `q_length` and
    `kv_length` are then the longest lengths. A `sparse_mode` of 2 to 4 also adds the mask that it needs.
    `shift_after_scale` sets `pse_type`, and `figures_by_token` sets `softmax_out_layout`. `function` is by default the
    first function that accepts the call.
    """
    heads, scores = kv_heads * group, (q_length, kv_length)
    given: dict[str, Any] = {
        "input_layout": layout,
        "head_num": heads,
        "scale_value": _factors.scale_of(scale, head_size),
    }
    given |= {"sparse_mode": sparse_mode, "pre_tokens": pre_tokens, "next_tokens": next_tokens}
    if layout == PACKED:
        ends = [tuple(accumulate(_factors.lengths_of(lengths, batch, longest))) for longest in scores]
        given |= {"actual_seq_qlen": ends[0], "actual_seq_kvlen": ends[1]}
        q_length, kv_length = (max(each, default=0) for each in ends)
    keys = Axes(batch, kv_heads, kv_length, head_size)
    values = keys._replace(size=head_size if value_size is None else value_size)
    tensors = {"query": Axes(batch, heads, q_length, head_size), "key": keys, "value": values}
    given |= {name: _factors.tensor(dtype, axes, layout, range) for name, axes in tensors.items()}
    if rope_size is not None:
        ropes = {f"{name}_rope": tensors[name]._replace(size=rope_size) for name in ("query", "key")}
        given |= {name: _factors.tensor(dtype, axes, layout, range) for name, axes in ropes.items()}
    if mask != "none" or sparse_mode in COMPRESSED:
        outer = {"by_batch": (batch, 1), "by_head": (batch, heads)}.get(mask, ())
        given["atten_mask"] = TensorSpec(mask_dtype, _masks.TRIANGLE if sparse_mode in COMPRESSED else outer + scores)
    if shift != "none":
        shape = (1 if shift == "shared" else batch, heads, 1 if shift == "by_key" else q_length, kv_length)
        given["real_shift"] = TensorSpec(dtype, shape)
    first = "v3" if rope_size is not None else "v4" if figures_by_token else "v2" if shift_after_scale else "v1"
    given["pse_type"] = SCALE_THEN_SHIFT if shift_after_scale else SHIFT_THEN_SCALE
    return given | {"function": function or first, "softmax_out_layout": BY_TOKEN if figures_by_token else ""}


def _with_rope(heads: Tensor, rope: Tensor | None) -> declare.Array:
    return np.concatenate([heads.wide(), rope.wide()], -1) if rope else heads.wide()


def _write(**given: Any) -> Arguments:
    ends = {name: declare.constant(dtypes.INT64, given[name]) for name in ENDS if given[name]}
    plain = {name: given[name] for name in ("scale_value", "head_num", "input_layout", "inner_precise", "sparse_mode")}
    plain |= {name: given[name] for name in ("pse_type", "softmax_out_layout")}
    return ends | plain | {"pre_tockens": given["pre_tokens"], "next_tockens": given["next_tokens"]}


def _is_padded(query: TensorSpec, key: TensorSpec, value: TensorSpec, input_layout: str, head_num: int) -> bool:
    queries, _, values = _axes(query, key, value, input_layout, head_num)
    stride = head_num * queries.size * (queries.batch if input_layout == "SBH" else 1)
    return not _training_functions.is_aligned(queries.size) or queries.size != values.size or stride > 65535


_TENSORS = ("query", "key", "value", "real_shift", "atten_mask", "query_rope", "key_rope")
_PORTS = (
    *("query", "key", "value", "real_shift", "drop_mask", "padding_mask", "atten_mask", "prefix", *ENDS),
    *("q_start_idx", "kv_start_idx", "d_scale_q", "d_scale_k", "d_scale_v", "query_rope", "key_rope"),
)
_FIGURES = declare.tensor(_figures, dtypes.FLOAT32, needs=[query_heads], wrong_shape=UNCHECKED)


@declare.operator(
    aclnn=_training_functions.PROTOTYPES,
    graph=declare.Kernel(
        "flash_attention_score",
        {port: port if port in _TENSORS else None for port in _PORTS},
        write=_write,
        node=declare.Node(
            {
                "softmax_max": "softmax_max",
                "softmax_sum": "softmax_sum",
                "softmax_out": lambda query: TensorSpec(query.dtype, (0, 0, 0, 0)),
                "attention_out": "attention_out",
            },
            not_sent={"the aclnn function would pad or transpose the heads": _is_padded},
            in_tables=False,
        ),
    ),
    inputs={
        "query": declare.tensor(None, DTYPES),
        "key": declare.tensor(like="query", wrong_dtype=_WRONG_DTYPE),
        "value": declare.tensor(like="query", wrong_dtype=_WRONG_DTYPE),
        "real_shift": declare.tensor(like="query", wrong_dtype=_WRONG_DTYPE, optional=True),
        "atten_mask": declare.tensor(
            None, (dtypes.BOOL, dtypes.UINT8), wrong_dtype=UNCHECKED, optional=True, fill=_masks.fill
        ),
        "query_rope": declare.tensor(optional=True),
        "key_rope": declare.tensor(optional=True),
    },
    outputs={
        "softmax_max": _FIGURES,
        "softmax_sum": _FIGURES,
        "attention_out": declare.tensor(_attended, like="query", needs=[query_heads], wrong_shape=UNCHECKED),
    },
    attributes=[declare.Attribute("function", Function, "v1")],
    rules=[
        declare.at_least("head_num", 1, _BY_API),
        *(layout, query_heads, head_size_limit, head_sizes, shapes_agree, lengths),
        *(atten_mask_shape, window, real_shift_shape),
        *(declare.dtype_in(name, [dtypes.FLOAT32], _WRONG_OUTPUT) for name in ("softmax_max", "softmax_sum")),
        declare.same_dtype("attention_out", "query", _WRONG_OUTPUT),
        *_training_functions.RULES,
    ],
    dtype_status=_dtype_status,
    accuracy="sum",
    skips_empty=True,
    build=_build,
    work=_work,
    well_defined=[within_documented_limits, empty_key_is_plain, _masks.mask_agrees],
    notes=(
        "The scores are `scale_value` * (`query` `key`^T + `real_shift`). With a `pse_type` of 0, `real_shift` is "
        "added after the scale. Without a mask, `sparse_mode` has no effect.",
        _training_functions.NOTE,
        _masks.NOTE,
        "`softmax_max` and `softmax_sum` repeat each value eight times. With TND their shape is T by N by 8, but they "
        "store N by S by 8 for each sequence in turn, unless `softmax_out_layout` is `same_as_input`. A sequence "
        "without keys gives 0 in all three outputs.",
        _attention.BOUND_NOTE,
        _attention.SPECIAL_VALUES_NOTE,
        "The API ignores the status of tiling, so no status is expected for a rule that only tiling checks.",
        "These are not modelled, so the rules exclude them: dropout, the prefixes and splits of `sparse_mode` 5 to 8, "
        "a compressed `real_shift`, a `real_shift` with TND, a mask of T by T, and the ALiBi of `pse_type` 2 and 3 "
        "with its start indices.",
    ),
)
def flash_attention_score(
    query: Tensor,
    key: Tensor,
    value: Tensor,
    real_shift: Tensor | None,
    atten_mask: Tensor | None,
    query_rope: Tensor | None,
    key_rope: Tensor | None,
    head_num: int,
    input_layout: str,
    scale_value: float = 1,
    pre_tokens: int = UNLIMITED,
    next_tokens: int = UNLIMITED,
    inner_precise: int = 0,
    sparse_mode: int = DEFAULT,
    actual_seq_qlen: Ints | None = None,
    actual_seq_kvlen: Ints | None = None,
    pse_type: int = SHIFT_THEN_SCALE,
    softmax_out_layout: str = "",
) -> tuple[BoundedArray, ...]:
    axes = _axes(query.spec, key.spec, value.spec, input_layout, head_num)
    operands = (_with_rope(query, query_rope), _with_rope(key, key_rope), value.wide())
    q, k, v = (_layouts.as_bnsd(x, input_layout, of.heads) for x, of in zip(operands, axes, strict=True))
    rows, columns = np.array(_lengths(actual_seq_qlen, axes[0])), np.array(_lengths(actual_seq_kvlen, axes[1]))
    if input_layout == PACKED:
        q, k, v = _attention.unpacked(q, rows), _attention.unpacked(k, columns), _attention.unpacked(v, columns)
    mask = _masks.Masking(atten_mask, sparse_mode, pre_tokens, next_tokens)
    shift = _attention.Shift(real_shift.wide(), pse_type == SHIFT_THEN_SCALE) if real_shift else None
    found = _attention.of_sequences(q, k, v, rows, columns, query.dtype, scale_value, mask, shift)
    largest, total, out = (
        _attention.zero_where(columns.reshape(-1, 1, 1, 1) == 0, each)
        for each in (found.largest, found.total, found.out)
    )
    if input_layout == PACKED and softmax_out_layout == BY_TOKEN:
        largest, total = (_layouts.from_bnsd(_attention.packed(each, rows), PACKED) for each in (largest, total))
    elif input_layout == PACKED:
        is_row = np.broadcast_to(_attention.within(rows, q.shape[2])[:, None], q.shape[:3])
        largest, total = (each.moved(lambda x: x[is_row].reshape(-1, head_num, 1)) for each in (largest, total))
    out = _attention.packed(out, rows) if input_layout == PACKED else out
    return *(each.moved(lambda x: x.repeat(_REPEATS, -1)) for each in (largest, total)), _layouts.from_bnsd(
        out, input_layout
    )


@flash_attention_score.in_torch
def _in_torch(
    query: "torch.Tensor",
    key: "torch.Tensor",
    value: "torch.Tensor",
    real_shift: "torch.Tensor | None",
    atten_mask: "torch.Tensor | None",
    softmax_max: TensorSpec,
    input_layout: str,
    **given: Any,
) -> tuple["torch.Tensor", ...]:
    if given["query_rope"] is not None:
        query, key = torch.cat([given["query_rope"], query], 2), torch.cat([given["key_rope"], key], 2)
    q = _layouts.torch_bnsd(query, input_layout, given["head_num"])
    scale, scales_shift = given["scale_value"], given["pse_type"] == SHIFT_THEN_SCALE
    k, v = (_layouts.torch_bnsd(each, input_layout, key.shape[-1] // q.shape[3]) for each in (key, value))
    cuts = [list(given[name] or (0,))[:-1] for name in (ENDS[0], ENDS[1], ENDS[1])]
    mode, found = (given["sparse_mode"], given["pre_tokens"], given["next_tokens"]), []
    for queries, keys, values in zip(
        *(each.tensor_split(at, 2) for each, at in zip((q, k, v), cuts, strict=True)), strict=True
    ):
        rows, columns = queries.shape[2], keys.shape[2]
        visible = None if atten_mask is None else _masks.torch_visible(atten_mask, *mode, rows, columns)
        found.append(_attention.in_tiles(queries, keys, values, scale, visible, real_shift, scales_shift=scales_shift))
    outs, *figures = zip(*found, strict=True)
    if given["softmax_out_layout"] == BY_TOKEN:
        figures = [tuple(each.transpose(1, 2) for each in parts) for parts in figures]
    repeated = (torch.cat([each.flatten() for each in parts]).repeat_interleave(_REPEATS) for parts in figures)
    return *(each.view(softmax_max.shape) for each in repeated), _layouts.torch_from_bnsd(
        torch.cat(outs, 2), input_layout
    )
