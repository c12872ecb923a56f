"""What is learnt from an example and its reference."""

import pytest
import torch
import torch.nn.functional as F

from opgold.cases.grown.example import Example, drawn, specs_in
from opgold.cases.grown.form import Form
from opgold.cases.grown.learning import learned
from opgold.cases.grown.probe import Probe
from tests.kernels import corpus
from tests.kernels.corpus import randn


def form_of(reference, *args, accepts=None):
    return learned(Form.fixed(Probe(Example.of(reference, args, {}), reference, accepts)))


def ties_of(*args, **options):
    ties = form_of(*args, **options).ties.ties
    return {
        (" ".join(sorted(f"{name}{'' if axis is None else axis}" for name, axis in tie.slots)), tie.unit)
        for tie in ties
    }


def test_equal_lengths_are_tied_only_where_the_reference_wants_it():
    assert ties_of(lambda a, b: a @ b, randn(8, 8), randn(8, 8)) == {("a0", 1), ("a1 b0", 1), ("b1", 1)}


def test_a_large_example_is_probed_by_its_shapes_or_else_on_its_data():
    a, b = torch.ones(1024, 1024), torch.ones(1024, 16)
    assert ties_of(lambda a, b: a @ b, a, b) == {("a0", 1), ("a1 b0", 1), ("b1", 1)}
    assert ties_of(lambda a, b: a @ b * b.max().item(), a, b) == {("a0", 1), ("a1 b0", 1), ("b1", 1)}


def test_halves_and_groups():
    assert ties_of(corpus.swiglu, randn(3, 8)) == {("x0", 1), ("x1", 2)}
    assert ("table1 x2", 2) in ties_of(corpus.rotary, *corpus.rotary_tables(torch.float32))
    assert {("q1", 2), ("k1 q1 v1", 1)} < ties_of(corpus.attention, randn(3, 8, 5, 7), *randn(2, 3, 2, 5, 7))

    def grouped(x, scales):
        return x.unflatten(1, (-1, 32)) * scales[..., None]

    assert ("scales1 x1", 32) in ties_of(grouped, randn(3, 64), randn(3, 2))


def test_halves_stay_equal_where_the_reference_would_take_an_odd_length():
    def rotate_half(x):
        return torch.cat([-x[:, x.shape[1] // 2 :], x[:, : x.shape[1] // 2]], 1)

    assert ties_of(rotate_half, randn(4, 8)) == {("x0", 1), ("x1", 2)}
    assert ties_of(lambda x: x[:, :4], randn(4, 8)) == {("x0", 1), ("x1", 1)}


def test_two_tables_of_one_length_keep_one_length():
    assert ("cos0 sin0", 1) in ties_of(lambda cos, sin, at: cos[at] + sin[at], *randn(2, 9, 4), torch.tensor([5, 2]))


def test_positions_that_only_enter_a_formula_grow_large():
    form = form_of(lambda x, positions: x * (positions / 10).cos(), randn(5), torch.arange(5))
    kinds = {"positions": form.data["positions"].kinds[-1]}
    assert drawn(specs_in(form.arguments(form.ties.lengths((50,)), kinds, 0)), 0)["positions"].data.max() > 2**16


def test_an_integer_follows_the_length_that_it_must_equal_but_an_axis_does_not():
    def normalised(x, shape, dim):
        return F.layer_norm(x, shape).softmax(dim)

    assert ties_of(normalised, randn(2, 5, 6), [6], 2) == {("x0", 1), ("x1", 1), ("shape_0 x2", 1)}


def test_a_count_that_only_the_kernel_reads_follows_too():
    form = form_of(lambda x, n, block: x + 1, randn(4, 8), 32, 8)
    arguments = form.arguments(form.ties.lengths((3, 5)), {}, 0)
    assert (arguments["x"].shape, arguments["n"], arguments["block"]) == ((3, 5), 15, 8)


def test_a_batch_of_one_grows_but_an_axis_that_broadcasts_does_not():
    assert ties_of(lambda x, table: x * table, randn(1, 5, 3), randn(1, 5, 1)) == {
        ("x0", 1),
        ("table1 x1", 1),
        ("x2", 1),
    }


def test_the_predicate_gives_the_step():
    assert ("x1", 16) in ties_of(
        lambda x: x + 1, randn(3, 64), accepts=lambda x: x.shape[1] % 16 == 0 and x.shape[1] <= 64
    )


@pytest.mark.parametrize(
    ("reference", "values", "role"),
    [
        (lambda x, n: x[n], [3, 0, 7], "indices"),
        (lambda x, n: torch.stack([x[:each].sum(0) for each in n.tolist()]), [3, 1, 7], "lengths"),
        (lambda x, n: (torch.arange(len(x)) < n[:, None]).float() @ x / n[:, None], [3, 1, 7], "lengths"),
        (corpus.segment_sums, [0, 4, 9, 12], "ends"),
        (lambda x, n: torch.stack([each.sum(0) for each in x.split(n.tolist())]), [6, 2, 4], "counts"),
    ],
)
def test_integers_stay_within_the_length_that_they_are_about(reference, values, role):
    form = form_of(reference, randn(12, 12), torch.tensor(values))
    name, data = list(form.data.items())[1]
    assert (data.role, list(map(str, data.limit))) == (role, ["x.shape[0]"])
    counts = tuple(300 if str(tie.slots[0]) == "x.shape[0]" else 9 for tie in form.ties.ties)
    grown = drawn(specs_in(form.arguments(form.ties.lengths(counts), {}, 0)), 0)[name].data
    assert (grown.sum() if role == "counts" else grown.max()) == 300 - (role == "indices")


def test_a_table_with_equal_halves_keeps_them_and_a_scale_keeps_its_sign():
    form = form_of(lambda x, cos, scale: x * cos * scale, randn(4, 8), randn(4, 4).repeat(1, 2), torch.rand(8) + 1)
    for kind in form.data["scale"].kinds:
        grown = drawn(specs_in(form.arguments(form.ties.lengths((3, 10)), {"scale": kind}, 0)), 0)
        assert (grown["cos"].data[:, :5] == grown["cos"].data[:, 5:]).all()
        assert (grown["scale"].data > 0).all()


def test_the_work_of_attention_grows_with_the_square_of_its_length():
    form = form_of(corpus.attention, *randn(3, 2, 3, 16, 4))
    [at] = (at for at, tie in enumerate(form.ties.ties) if str(tie.slots[0]) == "q.shape[2]")
    assert form.work.at([4096 if place == at else count for place, count in enumerate(form.base)]) >= 4096**2
