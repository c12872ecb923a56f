"""Kernels in several correct forms, and with narrow bugs that their example does not show. All are our own."""

import math
from dataclasses import dataclass, field
from functools import partial

import torch
import torch.nn.functional as F

HALF, BRAIN = torch.float16, torch.bfloat16
LOG2E = math.log2(math.e)


@dataclass
class Family:
    reference: object
    example: object  # from a dtype to arguments
    right: dict = field(default_factory=dict)
    wrong: dict = field(default_factory=dict)


def randn(*shape, dtype=torch.float32):
    return torch.randn(shape).to(dtype)


def in_blocks(x, size=64):
    return x.split(size, -1) if x.shape[-1] else [x]


def running_sum(x, dtype=torch.float32):
    total = torch.zeros((*x.shape[:-1], 1), dtype=dtype)
    for block in in_blocks(x, max(64, x.shape[-1] // 256)):
        total = (total + block.sum(-1, keepdim=True)).to(dtype)
    return total.float()


def rms_norm(x, weight, eps):
    y = x.float()
    return (y * torch.rsqrt(y.pow(2).mean(-1, keepdim=True) + eps) * weight.float()).to(x.dtype)


def rms_with(scale):
    return lambda x, weight, eps: (x.float() * scale(x.float(), eps) * weight.float()).to(x.dtype)


def rstd(squares, count, eps):
    return (squares / count + eps).rsqrt()


def rms_rows_in_8_bits(x, weight, eps):
    return rms_norm(x[torch.arange(len(x)) % 256], weight, eps)


def rms_unwritten_tail(x, weight, eps):
    out, rows = torch.empty_like(x), len(x) - (len(x) > 48 and len(x) % 8 == 1)
    out[:rows] = rms_norm(x[:rows], weight, eps)
    return out


def layer_norm_with(statistics):
    def kernel(x, weight, bias):
        mean, variance = statistics(x.float())
        scale = (variance + 1e-5).rsqrt() * weight.float()
        return (x.float() * scale + (bias.float() - mean * scale)).to(x.dtype)

    return kernel


def two_passes(y, padded_to=1):
    mean = running_sum(y) / y.shape[-1]
    return mean, running_sum((F.pad(y, (0, -y.shape[-1] % padded_to)) - mean) ** 2) / y.shape[-1]


def one_pass(y):
    mean = y.mean(-1, keepdim=True)
    return mean, ((y * y).mean(-1, keepdim=True) - mean * mean).clamp_min(0)


def online_softmax(x, start=-math.inf, rescales=True):
    top, total = torch.full((len(x), 1), start), torch.zeros(len(x), 1)
    for block in in_blocks(x.float(), max(128, x.shape[-1] // 64)) if x.numel() else ():
        new = torch.maximum(top, block.amax(-1, keepdim=True))
        total = total * ((top - new).exp() if rescales else 1) + (block - new).exp().sum(-1, keepdim=True)
        top = new
    return ((x.float() - top).exp() * (1 / total)).to(x.dtype)


def softmax_with(power):
    def kernel(x):
        powers = power(x.float())
        return (powers / powers.sum(-1, keepdim=True)).to(x.dtype)

    return kernel


def swiglu_with(silu):
    def kernel(x):
        half = x.shape[-1] // 2
        return (silu(x[..., :half].float()).float() * x[..., half:].float()).to(x.dtype)

    return kernel


def swiglu(x):
    gate, up = x.float().chunk(2, -1)
    return (F.silu(gate) * up).to(x.dtype)


def quantise(x):
    scale = x.float().abs().amax(-1, keepdim=True).clamp_min(1e-10) / 127
    return (x.float() / scale).round().clamp(-128, 127).to(torch.int8), scale.squeeze(-1)


def quantise_with(largest=lambda y: y.abs().amax(-1, keepdim=True).clamp_min(1e-10)):
    def kernel(x):
        top = largest(x.float())
        return (x.float() * (127 / top)).round().to(torch.int8), top.squeeze(-1) * (1 / 127)

    return kernel


def static_quantise(x, scale, rounded=torch.round, least=-128):
    return rounded(x.float() / scale).clamp(least, 127).to(torch.int8)


def split_product(a, b, holder=torch.float32, step=32, skips=False):
    total = torch.zeros(len(a), b.shape[1], dtype=holder)
    step = max(step, a.shape[1] // 128)
    for start in range(0, a.shape[1] - (step - 1 if skips else 0), step):
        total = (total + a[:, start : start + step].float() @ b[start : start + step].float()).to(holder)
    return total.to(a.dtype)


def product_wrong_in_large_tiles(a, b):
    out = split_product(a, b)
    if len(a) > 128 and b.shape[1] > 128:
        out[-1, -1] = 0
    return out


def int8_product(x, weight, x_scale, weight_scale):
    return ((x.float() @ weight.float()) * x_scale[:, None] * weight_scale).to(HALF)


def attention(q, k, v):
    k, v = (each.repeat_interleave(q.shape[1] // k.shape[1], 1) for each in (k, v))
    scores = q.float() @ k.float().transpose(-1, -2) / math.sqrt(q.shape[-1])
    hidden = torch.ones(q.shape[2], q.shape[2], dtype=torch.bool).triu(1)
    return (scores.masked_fill(hidden, -math.inf).softmax(-1) @ v.float()).to(q.dtype)


def flash(q, k, v, step=64, rescales=True, masked=-math.inf, heads=torch.repeat_interleave):
    if not q.numel():
        return torch.empty_like(q)
    order = heads(torch.arange(k.shape[1]), q.shape[1] // k.shape[1])
    k, v, scaled = k[:, order].float(), v[:, order].float(), q.float() * (LOG2E / math.sqrt(q.shape[-1]))
    top, total, out = torch.full((*q.shape[:3], 1), -math.inf), 0, 0
    for start in range(0, k.shape[2], step):
        scores = scaled @ k[:, :, start : start + step].transpose(-1, -2)
        hidden = torch.arange(start, start + scores.shape[-1]) > torch.arange(q.shape[2])[:, None]
        new = torch.maximum(top, (scores := scores.masked_fill(hidden, masked)).amax(-1, keepdim=True))
        powers, shrink, top = (scores - new).exp2(), (top - new).exp2(), new
        total = total * shrink + powers.sum(-1, keepdim=True)
        out = out * (shrink if rescales else 1) + powers.to(q.dtype).float() @ v[:, :, start : start + step]
    return (out / total).to(q.dtype)


def rotary(x, table, positions):
    cos, sin = table[positions].float()[:, None].chunk(2, -1)
    first, second = x.float().chunk(2, -1)
    return torch.cat([first * cos - second * sin, second * cos + first * sin], -1).to(x.dtype)


def complex_rotary(x, table, positions):
    turns = torch.complex(*table[positions].float()[:, None].chunk(2, -1))
    turned = torch.complex(*x.float().chunk(2, -1)) * turns
    return torch.cat([turned.real, turned.imag], -1).to(x.dtype)


def rotary_tables(dtype):
    angles = torch.arange(200)[:, None] * 1e4 ** -(torch.arange(16) / 16)
    return randn(6, 4, 32, dtype=dtype), torch.cat([angles.cos(), angles.sin()], -1).to(dtype), torch.arange(6)


def segment_sums(x, offsets, skips_empty=False):
    out = torch.empty(len(offsets) - 1, x.shape[1], dtype=x.dtype)
    for at, (start, end) in enumerate(zip(offsets[:-1].tolist(), offsets[1:].tolist(), strict=True)):
        if end > start or not skips_empty:
            out[at] = x[start:end].float().sum(0)
    return out


def added_rows(table, ids, rows, accumulate=True):
    return table.float().index_put((ids,), rows.float(), accumulate=accumulate).to(table.dtype)


def masked_mean(x, lengths):
    kept = torch.arange(x.shape[1]) < lengths[:, None]
    return ((x.float() * kept[..., None]).sum(1) / lengths.clamp_min(1)[:, None]).to(x.dtype)


def blocked_cumsum(x, carried=torch.float32, blocks=math.inf):
    parts, carry = [], 0
    for at, block in enumerate(in_blocks(x.float(), max(128, x.shape[-1] // 64))):
        parts.append(block.cumsum(-1) + carry)
        carry = parts[-1][..., -1:].to(carried).float() if at + 1 < blocks else 0
    return torch.cat(parts, -1).to(x.dtype)


def recurrence(gate, x):
    state, states = torch.zeros_like(x[:, 0]).float(), []
    for step in range(x.shape[1]):
        states.append(state := gate[:, step].float() * state + x[:, step].float())
    return torch.stack(states, 1).to(x.dtype)


def doubling_recurrence(gate, x, most=math.inf):
    a, b, step = gate.float().clone(), x.float().clone(), 1
    while step < min(x.shape[1], most):
        a[:, step:], b[:, step:] = a[:, step:] * a[:, :-step], a[:, step:] * b[:, :-step] + b[:, step:]
        step *= 2
    return b.to(x.dtype)


def recurrence_by_division(gate, x):
    decay = gate.float().cumprod(1)
    return (decay * (x.float() / decay).cumsum(1)).to(x.dtype)


def routed(logits, k):
    weights, experts = logits.float().softmax(-1).topk(k)
    return weights / weights.sum(-1, keepdim=True), experts.int()


def routed_by_sorting(logits, k):
    experts = logits.shape[-1] - 1 - logits.flip(-1).argsort(dim=-1, descending=True, stable=True)[:, :k]
    return logits.gather(-1, experts).float().softmax(-1), experts.int()


def routed_with_repeats(logits, k):
    values = logits.topk(k).values
    return values.float().softmax(-1), (logits[:, None] == values[..., None]).int().argmax(-1).int()


FAMILIES = {
    "rms_norm": Family(
        rms_norm,
        lambda dtype: (randn(8, 128, dtype=dtype), torch.ones(128, dtype=dtype), 1e-6),
        {
            "blocks": rms_with(lambda y, eps: 1 / torch.sqrt(running_sum(y * y) * (1 / max(y.shape[-1], 1)) + eps)),
            "norm": rms_with(lambda y, eps: rstd(y.norm(dim=-1, keepdim=True) ** 2, y.shape[-1], eps)),
            "rounded before the weight": lambda x, weight, eps: rms_norm(x, torch.ones(1), eps) * weight,
        },
        {
            "padded count": rms_with(lambda y, eps: rstd(running_sum(y * y), -(-y.shape[-1] // 16) * 16, eps)),
            "eps outside": rms_with(lambda y, eps: 1 / (y.pow(2).mean(-1, keepdim=True).sqrt() + eps / 2)),
            "squares in float16": rms_with(
                lambda y, eps: rstd((y * y).where(y.abs() < 256, math.inf).sum(-1, True), y.shape[-1], eps)
            ),
            "one tile": rms_with(lambda y, eps: rstd(running_sum(y[:, :32768] ** 2), y.shape[-1], eps)),
            "no weight": lambda x, weight, eps: rms_norm(x, torch.ones(1), eps),
            "rows in 8 bits": rms_rows_in_8_bits,
            "unwritten tail": rms_unwritten_tail,
        },
    ),
    "layer_norm": Family(
        lambda x, weight, bias: F.layer_norm(x.float(), weight.shape, weight.float(), bias.float()).to(x.dtype),
        lambda dtype: (randn(4, 8, 64, dtype=dtype), randn(64, dtype=dtype), randn(64, dtype=dtype)),
        {
            "folded": layer_norm_with(two_passes),
            "torch": lambda x, weight, bias: F.layer_norm(x, weight.shape, weight, bias),
        },
        {"one pass": layer_norm_with(one_pass), "padding counts": layer_norm_with(partial(two_passes, padded_to=32))},
    ),
    "softmax": Family(
        lambda x: torch.softmax(x, -1),
        lambda dtype: (torch.rand(8, 128).to(dtype),),
        {
            "online": online_softmax,
            "exp2": softmax_with(lambda y: (y * LOG2E - (y * LOG2E).amax(-1, keepdim=True)).exp2()),
            "logsumexp": lambda x: (x.float() - x.float().logsumexp(-1, keepdim=True)).exp().to(x.dtype),
        },
        {
            "no maximum": softmax_with(torch.exp),
            "maximum from 0": partial(online_softmax, start=0.0),
            "maximum from -1e4": partial(online_softmax, start=-1e4),
            "no rescaling": partial(online_softmax, rescales=False),
            "maximum of one tile": softmax_with(lambda y: (y - y[:, :1024].amax(-1, keepdim=True)).exp()),
        },
    ),
    "swiglu": Family(
        swiglu,
        lambda dtype: (randn(8, 256, dtype=dtype),),
        {
            "quotient": swiglu_with(lambda gate: gate / (1 + (-gate).exp())),
            "tanh": swiglu_with(lambda gate: gate * 0.5 * (1 + (gate / 2).tanh())),
        },
        {
            "overflow": swiglu_with(lambda gate: gate * gate.exp() / (1 + gate.exp())),
            "clamped": swiglu_with(lambda gate: F.silu(gate.clamp(max=50))),
            "aligned half": lambda x: swiglu(x if x.shape[-1] % 16 == 0 else x.roll(1, -1)),
        },
    ),
    "quantise": Family(
        quantise,
        lambda dtype: (randn(8, 128, dtype=dtype),),
        {"reciprocal": quantise_with()},
        {
            "no floor": quantise_with(lambda y: y.abs().amax(-1, keepdim=True)),
            "one tile": quantise_with(lambda y: y[:, :8192].abs().amax(-1, keepdim=True).clamp_min(1e-10)),
        },
    ),
    "static_quantise": Family(
        static_quantise,
        lambda dtype: (randn(8, 128, dtype=dtype), torch.rand(128) / 10 + 0.05),
        {"reciprocal": lambda x, scale: (x.float() * (1 / scale.float())).clamp(-128, 127).round().to(torch.int8)},
        {
            "ties away": partial(static_quantise, rounded=lambda y: (y.abs() + 0.5).floor() * y.sign()),
            "symmetric": partial(static_quantise, least=-127),
        },
    ),
    "product": Family(
        torch.matmul,
        lambda dtype: (randn(64, 64, dtype=dtype), randn(64, 64, dtype=dtype)),
        {"split": split_product},
        {
            "no tail": partial(split_product, skips=True),
            "narrow accumulator": partial(split_product, holder=HALF, step=64),
            "two large axes": product_wrong_in_large_tiles,
        },
    ),
    "int8_product": Family(
        int8_product,
        lambda _: (*torch.randint(-127, 128, (2, 32, 32), dtype=torch.int8), *(torch.rand(2, 32) / 100 + 0.001)),
        {
            "scaled first": lambda x, weight, row, column: ((x * row.float()[:, None]) @ (weight * column.float())).to(
                HALF
            )
        },
        {"no -128": lambda x, *rest: int8_product(x.clamp_min(-127), *rest)},
    ),
    "attention": Family(
        attention,
        lambda dtype: (randn(2, 4, 32, 16, dtype=dtype), *randn(2, 2, 2, 32, 16, dtype=dtype)),
        {
            "flash": flash,
            "torch": lambda q, k, v: F.scaled_dot_product_attention(
                q, *(each.repeat_interleave(q.shape[1] // k.shape[1], 1) for each in (k, v)), is_causal=True
            ),
        },
        {
            "no rescaling": partial(flash, rescales=False),
            "mask of -1e4": partial(flash, masked=-1e4),
            "groups of two": partial(
                flash, heads=lambda heads, group: torch.arange(len(heads) * group) // 2 % len(heads)
            ),
        },
    ),
    "rotary": Family(
        rotary,
        rotary_tables,
        {"complex": complex_rotary},
        {
            "positions in order": lambda x, table, positions: rotary(x, table, torch.arange(len(x)) % len(table)),
            "positions in 12 bits": lambda x, table, positions: rotary(x, table, positions % 4096),
        },
    ),
    "embedding": Family(
        lambda ids, table: F.embedding(ids, table),
        lambda dtype: (torch.randint(90, (4, 6)), randn(100, 32, dtype=dtype)),
        {"indexed": lambda ids, table: table[ids]},
        {
            "no last row": lambda ids, table: table[ids.clamp(max=max(len(table) - 2, 0))],
            "ids in 16 bits": lambda ids, table: table[ids.short().long()],
        },
    ),
    "added_rows": Family(
        lambda table, ids, rows: table.float().index_add(0, ids, rows.float()).to(table.dtype),
        lambda dtype: (torch.zeros(50, 16, dtype=dtype), torch.tensor([3, 9, 1, 40]), randn(4, 16, dtype=dtype)),
        {"put": added_rows},
        {"race": lambda table, ids, rows: table + added_rows(torch.zeros_like(table), ids, rows, accumulate=False)},
    ),
    "segment_sums": Family(
        segment_sums,
        lambda dtype: (randn(20, 16, dtype=dtype), torch.tensor([0, 3, 11, 20])),
        wrong={"empty segment": partial(segment_sums, skips_empty=True)},
    ),
    "masked_mean": Family(
        masked_mean,
        lambda dtype: (randn(3, 40, 32, dtype=dtype), torch.tensor([7, 30, 12], dtype=torch.int32)),
        {
            "sliced": lambda x, lengths: torch.stack(
                [row.narrow(0, 0, n).float().sum(0) / max(n, 1) for row, n in zip(x, lengths.tolist(), strict=True)]
            ).to(x.dtype)
        },
        {"lengths in 8 bits": lambda x, lengths: masked_mean(x, lengths % 256)},
    ),
    "cumsum": Family(
        lambda x: x.cumsum(-1),
        lambda dtype: (randn(4, 100, dtype=dtype),),
        {"blocks": blocked_cumsum},
        {"narrow carry": partial(blocked_cumsum, carried=BRAIN), "16 blocks": partial(blocked_cumsum, blocks=16)},
    ),
    "recurrence": Family(
        recurrence,
        lambda dtype: (torch.rand(2, 16, 8).to(dtype), randn(2, 16, 8, dtype=dtype)),
        {"doubling": doubling_recurrence},
        {"division": recurrence_by_division, "256 steps": partial(doubling_recurrence, most=256)},
    ),
    "routing": Family(
        routed,
        lambda dtype: (randn(6, 16, dtype=dtype), 4),
        {"last of a tie": routed_by_sorting},
        {"one expert twice": routed_with_repeats},
    ),
}
