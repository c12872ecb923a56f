"""Goldens and bounds from a torch function."""

import math

import pytest
import torch
import torch.nn.functional as F

import opgold
from opgold.golden.traced.goldens import Reference
from opgold.golden.traced.modes import widening

FLOATS = [torch.float32, torch.float16, torch.bfloat16]


def randn(*shape, dtype=torch.float32):
    return torch.randn(shape, generator=torch.Generator().manual_seed(math.prod(shape))).to(dtype)


def in_parts(x):
    out = torch.empty(x.shape[1], x.shape[0], dtype=x.dtype)
    out[::2], out[1::2] = x.T[::2].exp(), x.T[1::2] * 3
    out.T[0].mul_(out.T[1])
    return out


def turned(x):
    turns = torch.polar(torch.ones(32, dtype=torch.float32), x[0, :32].float())
    return torch.view_as_real(torch.view_as_complex(x.float().reshape(6, 32, 2)) * turns.conj()).to(x.dtype)


def gradient(x):
    x = x.detach().requires_grad_()
    return torch.autograd.grad(F.silu(x.float()).softmax(-1), x, x.detach().float())[0]


ROWS = torch.tensor([4, 0, 4, 2])
REFERENCES = {
    "gelu": lambda x: F.gelu(x) + F.gelu(x, approximate="tanh") * F.mish(x) - F.softplus(x, 2),
    "powers": lambda x: x**3 + (x.abs() + 0.1) ** -0.5 + 2**x + x.abs().pow(1.7),
    "layer_norm": lambda x: F.layer_norm(x, [64], x[0], x[1]),
    "group_norm": lambda x: F.group_norm(x.view(2, 6, 32), 3),
    "statistics": lambda x: (*torch.var_mean(x, 1, unbiased=False), x.std(0), x.norm(dim=1)),
    "loss": lambda x: F.cross_entropy(x, torch.arange(6), reduction="none") + x.logsumexp(1),
    "scans": lambda x: (x.cumsum(1), x.sigmoid().cumprod(1), x.logcumsumexp(1), (x * 3).cummax(1).values),
    "products": lambda x: (F.linear(x, x, x[0, :6]), torch.einsum("ij,kj->ik", x.tanh(), x), x @ x[0]),
    "attention": lambda x: F.scaled_dot_product_attention(*x.view(3, 1, 2, 8, 8), is_causal=True),
    "convolution": lambda x: F.avg_pool2d(F.conv2d(x.view(1, 6, 8, 8), x[:2, :54].reshape(2, 6, 3, 3)), 2),
    "moves": lambda x: F.pad(torch.cat([x.exp()[ROWS], x.flip(0)]).tril(3), [1, 2], value=0.3),
    "writes": lambda x: (x.index_add(0, ROWS, x[:4] * 3), F.embedding_bag(ROWS, x, torch.tensor([0, 3]))),
    "masks": lambda x: torch.where(x > 0.3, x * 0.7, x / 3).masked_fill(x < -1, 2).clamp(max=1.7),
    "in parts": in_parts,
    "complex": turned,
    "gradient": gradient,
    "float64": lambda x: (x.double() @ x.double().T).to(x.dtype),
}


@pytest.mark.parametrize("dtype", FLOATS, ids=str)
@pytest.mark.parametrize("name", REFERENCES)
def test_torch_lies_within_the_derived_bound_and_a_wrong_result_does_not(name, dtype):
    if (name, dtype) == ("products", torch.bfloat16) and torch.__version__ < "2.2":
        pytest.skip("this torch rounds more often than a product may")
    reference, x = REFERENCES[name], randn(6, 64, dtype=dtype)
    assert Reference(lambda given: reference(given["x"]), lambda: {"x": x.clone()}).golden().strays == 0
    with widening():
        results = reference(x)
    results = list(results) if isinstance(results, tuple) else [results]
    opgold.assert_matches(results, reference, x)
    share = {torch.float32: 1e-4, torch.float16: 0.01, torch.bfloat16: 0.08}[dtype]
    for at, result in enumerate(results):
        with pytest.raises(AssertionError, match="elements are bad"):
            opgold.assert_matches([*results[:at], result * (1 + share), *results[at + 1 :]], reference, x)


def test_a_reference_in_float64_allows_a_kernel_in_float32():
    x = randn(4, 5000)
    opgold.assert_matches(x.cumsum(1)[:, -1], lambda x: x.double().sum(1).float(), x)
    with pytest.raises(AssertionError):
        opgold.assert_matches(x.sum(1).double(), lambda x: x.sum(1), x.double())


def test_a_reference_in_16_bits_allows_a_kernel_that_keeps_more():
    x = randn(4, 64, dtype=torch.float16) * 300
    exact = (x.double() / x.double().square().mean(1, True).sqrt()).half()
    opgold.assert_matches(exact / 100, lambda x: x / 100 / (x / 100).square().mean(1, True).sqrt() / 100, x)


def test_a_kernel_may_round_to_a_subnormal_before_its_last_product():
    def gated(gate, up):
        return (F.silu(gate.float()) * up.float()).half()

    gate, up = randn(999, dtype=torch.float16) / 30000, torch.full([999], 300.0).half()
    opgold.assert_matches(F.silu(gate) * up, gated, gate, up)
    with pytest.raises(AssertionError):
        opgold.assert_matches(F.silu(gate) * up * 1.01, gated, gate, up)


def test_a_kernel_may_scale_a_row_and_its_maximum_apart():
    x = torch.tensor([58.0, 135.5, 118.5, 99.0])
    scaled = x * math.log2(math.e)
    opgold.assert_matches((scaled - scaled.max()).exp2(), lambda x: (x - x.max()).exp(), x)


def test_a_rounding_may_go_either_way_only_next_to_a_tie():
    def quantise(x):
        return (x / 3).round().to(torch.int8)

    x = torch.tensor([7.5, 7.6])
    for first in (2, 3):
        opgold.assert_matches(torch.tensor([first, 3], dtype=torch.int8), quantise, x)
    with pytest.raises(AssertionError):
        opgold.assert_matches(torch.tensor([2, 2], dtype=torch.int8), quantise, x)


def test_packed_integers_keep_both_sides_of_a_tie():
    def packed(x):
        whole = (x / 3).round().to(torch.int32)
        return whole[0] | whole[1] << 4

    x = torch.tensor([7.5, 3.0])
    for low in (2, 3):
        opgold.assert_matches(torch.tensor(16 + low, dtype=torch.int32), packed, x)
    with pytest.raises(AssertionError):
        opgold.assert_matches(torch.tensor(16 + 4, dtype=torch.int32), packed, x)


def test_a_cast_to_8_bits_and_a_count_are_exact():
    x = randn(64)
    codes = x.to(torch.float8_e4m3fn).view(torch.uint8)
    with pytest.raises(AssertionError):
        opgold.assert_matches((codes ^ 1).view(torch.float8_e4m3fn), lambda x: x.to(torch.float8_e4m3fn), x)
    with pytest.raises(AssertionError):
        opgold.assert_matches((x > 0).sum() - 1, lambda x: (x > 0).float().sum().long(), x)


@pytest.mark.parametrize(("indices", "is_right"), [([1, 3], True), ([3, 2], True), ([1, 1], False), ([1, 0], False)])
def test_elements_that_tie_may_come_in_any_order(indices, is_right):
    def chosen(x, table):
        places = x.topk(2).indices
        return places, table[places] * 2

    x, table, indices = torch.tensor([0.0, 5, 5, 5]), torch.arange(4.0), torch.tensor(indices)
    if is_right:
        opgold.assert_matches((indices, table[indices] * 2), chosen, x, table)
    with pytest.raises(AssertionError):
        opgold.assert_matches((indices, table[indices] * (3 if is_right else 2)), chosen, x, table)


def test_of_two_writes_to_one_place_either_may_be_the_last():
    def put(x, places):
        return torch.zeros(3).index_put((places,), x)

    x, places = torch.tensor([1.0, 2, 3]), torch.tensor([0, 0, 1])
    opgold.assert_matches(torch.tensor([1.0, 3, 0]), put, x, places)
    with pytest.raises(AssertionError):
        opgold.assert_matches(torch.tensor([1.0, 3, 1]), put, x, places)


@pytest.mark.parametrize(
    ("reference", "named"),
    [
        (lambda x: x.lgamma() + 1, "lgamma"),
        (lambda x: torch.fft.rfft(x).real, "fft"),
        (lambda x: x + torch.rand(4), "rand"),
        (lambda x: x * x.sum().item(), r"item\(\)"),
        (lambda x: torch.from_numpy(x.numpy() * 3), r"numpy\(\)"),
        (lambda x: (x * 3.3).view(torch.int32), "view"),
        (lambda x: x.view(3), "the reference raised"),
        (lambda x: None, "neither returns"),
    ],
)
def test_what_has_no_bound_is_named_and_is_no_verdict(reference, named):
    with pytest.raises(ValueError, match=named):
        opgold.assert_matches(randn(4), reference, randn(4))


def test_an_operation_without_a_bound_does_no_harm_where_no_result_depends_on_it():
    def linear(x):
        layer = torch.nn.Linear(4, 4, bias=False)
        layer.weight.data.copy_(x)
        return layer(x)

    opgold.assert_matches(randn(4, 4) @ randn(4, 4).T, linear, randn(4, 4))


def test_a_reference_may_test_its_inputs():
    def checked(x):
        assert x.equal(x.T.T)
        assert x.isfinite().all()
        return x * x.abs().max().item()

    opgold.assert_matches(checked(randn(9, 9)), checked, randn(9, 9))


def test_a_bound_that_would_pass_zeros_is_no_verdict():
    with pytest.raises(ValueError, match="inconclusive"):
        opgold.assert_matches(torch.zeros(4).half(), lambda x: (x + 2000) - 2000, torch.full([4], 0.7).half())


@pytest.mark.parametrize("wrong", [lambda y: y.double(), lambda y: y[None], lambda y: (y, y), lambda y: None])
def test_another_dtype_shape_or_count_is_wrong(wrong):
    with pytest.raises(AssertionError):
        opgold.assert_matches(wrong(randn(4) * 2), lambda x, factor: x * factor, randn(4), factor=2)


def test_a_reference_in_place_leaves_the_arguments_alone_and_inference_mode_changes_nothing():
    x = randn(4, 8, dtype=torch.float16)
    with torch.inference_mode():
        opgold.assert_matches((x.double().T.reshape(-1) / 3).float(), lambda x: x.div_(3).T.reshape(-1).float(), x)
    assert x.equal(randn(4, 8, dtype=torch.float16))
