"""Small calls of torch, each with the operators that it must give: forward, and then backward."""

import torch
from torch.nn import functional as F


def index(limit, *shape):
    return torch.arange(torch.Size(shape).numel()).remainder(limit).view(shape)


# By name: the shapes of the float inputs, the function, and the operators.
CALLS = {
    "linear": ([(2, 5, 8), (6, 8), (6,)], F.linear, "addmm", "matmul sum"),
    "matmul": ([(2, 3, 5, 8), (2, 3, 8, 4)], torch.matmul, "bmm", "bmm"),
    "mv": ([(5, 8), (8,)], torch.mv, "matmul", "mul"),
    "conv1d": ([(2, 4, 9), (6, 4, 3)], lambda x, w: F.conv1d(x, w, padding=1), "conv1d", "convolution_backward"),
    "conv2d": (
        [(2, 4, 9, 8), (6, 2, 3, 3), (6,)],
        lambda x, w, b: F.conv2d(x, w, b, stride=2, padding=(1, 2), groups=2),
        "conv2d",
        "convolution_backward",
    ),
    "channels_last": (
        [(2, 9, 8, 4), (6, 4, 3, 3)],
        lambda x, w: F.conv2d(x.permute(0, 3, 1, 2), w),
        "conv2d",
        "convolution_backward",
    ),
    "conv3d": ([(1, 2, 5, 6, 7), (3, 2, 2, 3, 3)], F.conv3d, "conv3d", "convolution_backward"),
    "conv_transpose": (
        [(1, 4, 5, 6), (4, 3, 3, 3)],
        lambda x, w: F.conv_transpose2d(x, w, stride=2, output_padding=1),
        "conv_transpose",
        "convolution_backward",
    ),
    "layer_norm": ([(3, 4, 8), (8,), (8,)], lambda x, w, b: F.layer_norm(x, (8,), w, b, 1e-3), "layer_norm", ""),
    "rms_norm": ([(3, 16), (16,)], lambda x, w: F.rms_norm(x, (16,), w, 1e-4), "rms_norm", ""),
    "softmax": ([(3, 4, 5)], lambda x: x.softmax(1), "softmax", "softmax_backward"),
    "max_pool2d": ([(2, 3, 9, 8)], lambda x: F.max_pool2d(x, 3, 2, 1), "max_pool", "max_pool_backward"),
    "max_pool3d": ([(1, 2, 4, 6, 8)], lambda x: F.max_pool3d(x, 2), "max_pool", "max_pool_backward"),
    "avg_pool2d": ([(2, 3, 9, 8)], lambda x: F.avg_pool2d(x, 2, ceil_mode=True), "avg_pool", "avg_pool_backward"),
    "avg_pool3d": ([(1, 2, 4, 6, 8)], lambda x: F.avg_pool3d(x, 2), "avg_pool", "avg_pool_backward"),
    "global_pool": ([(2, 3, 5, 4)], lambda x: F.adaptive_avg_pool2d(x, 1), "mean", "div"),
    "adaptive_pool": (
        [(2, 3, 5, 7)],
        lambda x: F.adaptive_avg_pool2d(x, (2, 3)),
        "adaptive_avg_pool2d",
        "adaptive_avg_pool2d_backward",
    ),
    "nearest": (
        [(2, 3, 5, 4)],
        lambda x: F.interpolate(x, scale_factor=2),
        "upsample_nearest2d",
        "upsample_nearest2d_backward",
    ),
    "bilinear": (
        [(2, 3, 5, 4)],
        lambda x: F.interpolate(x, (7, 9), mode="bilinear"),
        "upsample_bilinear2d",
        "upsample_bilinear2d_backward",
    ),
    "grid_sample": (
        [(2, 3, 5, 4), (2, 6, 7, 2)],
        lambda x, grid: F.grid_sample(x, grid, align_corners=False),
        "grid_sampler_2d",
        "grid_sampler_2d_backward",
    ),
    "truth": ([(5, 7)], lambda x: x.detach().any(1).all(), "any all", ""),
    "spread": ([(5, 7)], lambda x: x.detach().std(1).logsumexp(0), "std logsumexp", ""),
    "norm": ([(5, 7)], lambda x: x.detach().norm(dim=1).amax(0), "linalg_vector_norm amax", ""),
    "constant_pad": ([(2, 3, 5)], lambda x: F.pad(x, (1, 2, 0, 3), value=1.5), "pad_v2", "pad_v2"),
    "reflect": ([(2, 3, 5, 6)], lambda x: F.pad(x, (1, 2, 0, 3), "reflect"), "reflection_pad", "reflection_pad_grad"),
    "replicate": ([(2, 3, 5)], lambda x: F.pad(x, (1, 2), "replicate"), "replication_pad", "replication_pad_grad"),
    "circular": ([(2, 3, 5, 6)], lambda x: F.pad(x, (1, 2, 1, 1), "circular"), "circular_pad", ""),
    "embedding": ([(11, 8)], lambda w: F.embedding(index(11, 2, 7), w, 3), "index_select", "embedding_backward"),
    "index_select": ([(4, 9)], lambda x: x.index_select(1, index(9, 5)), "index_select", "index_add"),
    "gather": ([(4, 9)], lambda x: x.gather(1, index(9, 4, 3)), "gather", "scatter_add"),
    "scatter": ([(4, 9), (4, 3)], lambda x, src: x.scatter(1, index(9, 4, 3), src), "scatter", "scatter gather"),
    "index_copy": ([(6, 4), (3, 4)], lambda x, src: x.index_copy(0, index(6, 3), src), "index_copy", "index_fill"),
    "index_put": ([(6, 4), (3, 4)], lambda x, src: x.index_put((index(6, 3),), src), "index_put", "index_put"),
    "index": ([(6, 4)], lambda x: x[:, index(4, 7)], "index", "index_put_accumulate"),
    "put": ([(6, 4), (3,)], lambda x, src: x.put(index(24, 3), src), "put", "put"),
    "masks": ([(5, 7), (7,)], lambda a, b: torch.where(a > 0, a, b).masked_fill(b > 0, 2), "where masked_fill", ""),
    "copies": ([(5, 7)], lambda x: x.flip(0).roll(2, 1).tril().repeat(2, 1), "flip roll tril repeat", "flip roll"),
    "stack": ([(2, 3), (2, 3)], lambda a, b: torch.stack([a, b], -1), "stack", ""),
    "unfold": ([(2, 9)], lambda x: x.unfold(-1, 3, 2) * 2, "mul", "unfold_grad"),
    "repeat": ([(2, 3, 4)], lambda x: x.repeat_interleave(3, dim=1), "repeat_interleave", "sum"),
    "cat": ([(2, 3), (2, 5)], lambda a, b: torch.cat([a, b], -1), "cat", ""),
    "contiguous": ([(2, 3, 4)], lambda x: x.permute(2, 0, 1).contiguous(), "permute", ""),
    "cast": ([(5, 7)], lambda x: x.half(), "cast", "cast"),
    "arithmetic": ([(5, 7), (7,)], lambda a, b: torch.add(a, b, alpha=2) * 0.5 / b, "add mul div", "sum mul div"),
    "in_place": ([(5, 7)], lambda x: (x * 2).add_(1).tanh_(), "mul add tanh", "mul"),
    "rounding": ([(5, 7)], lambda x: torch.div(x, 0.125, rounding_mode="floor"), "div", ""),
    "pow": ([(5, 7)], lambda x: x**3 + (x * x + 1) ** 0.5, "pow add mul", "pow"),
    "gelu": ([(5, 7)], lambda x: F.gelu(x) + F.gelu(x, approximate="tanh"), "gelu add", ""),
    "softplus": ([(5, 7)], lambda x: F.softplus(x, 2).exp(), "softplus exp", "mul"),
    "reductions": ([(5, 7)], lambda x: x.cumsum(1).var(0).sum(), "cumsum var sum", "cumsum"),
    "ordering": ([(5, 70)], lambda x: x.topk(3).values.sort(0, descending=True).values, "topk sort", "scatter"),
    "count": ([(5, 7)], lambda x: (x > 0).sum(1), "gt_scalar sum", ""),
    "differences": ([(5, 7), (7,)], lambda a, b: (1 - a) - (b - 2), "rsubs subs sub", "neg"),
    "activations": ([(5, 7)], lambda x: F.silu(x.relu()).sigmoid(), "relu silu sigmoid", "threshold_backward"),
    "limits": ([(5, 7), (7,)], lambda a, b: (a.clamp(min=-0.5) < b) ^ True, "clamp lt bitwise_xor", ""),
    "extremes": ([(5, 7)], lambda x: x.argmax() + x.argmin(1), "argmax argmin add", ""),
}
