"""The short declaration, as a user writes it."""

import csv
import inspect
import re

import pytest
import yaml

from opgold import declare
from opgold.declare import FLOATS, TensorSpec, dtypes, like, socs, tensor
from opgold.golden.spec import contract
from opgold.golden.spec.calls import given_by

F16, F32, I32 = dtypes.FLOAT16, dtypes.FLOAT32, dtypes.INT32
ANY = tensor(dtypes=FLOATS)


def spec(*shape, dtype=F32, **more):
    return TensorSpec(dtype, shape, **more)


def declared(reference=lambda: None, *, out=None, rules=(), aclnn=(), **inputs):
    outputs = {"out": out or like("x")}
    return declare.operator(name="mine", inputs=inputs, outputs=outputs, rules=rules, aclnn=aclnn)(reference)


def completed(declaration, soc=socs.ASCEND950, **given):
    return contract.complete(declaration.operator, given, soc, lambda _, each: each)


def validated(declaration, soc=socs.ASCEND950, **given):
    return contract.validate(declaration.operator, completed(declaration, soc, **given), soc)


def factors_of(declaration):
    return list(inspect.signature(declaration.operator.build).parameters)


def with_attributes(dim=0, groups=2, size=(5, 6)):
    pass


@pytest.mark.parametrize(
    ("patterns", "x", "w", "out", "wrong_w"),
    [
        (("*batch m k", "k n", "*batch m n"), (2, 3, 4), (4, 5), (2, 3, 5), (3, 5)),
        (("*batch m k", "k n", "*batch m n"), (3, 0), (0, 5), (3, 5), (0, 5, 1)),
        (("*rows +axes", "+axes", "*rows *axes=1"), (2, 3, 4), (3, 4), (2, 1, 1), ()),
        (("*rows 2*n", "n 3", "*rows n"), (5, 8), (4, 3), (5, 4), (4, 2)),
        (("*outer n@dim *inner", "n", "*outer 1 *inner"), (2, 3, 4), (3,), (2, 1, 4), (4,)),
        (("n c", "groups c", "n *size"), (7, 3), (2, 3), (7, 5, 6), (3, 3)),
    ],
)
def test_symbolic_shapes_give_the_output_and_a_rule(patterns, x, w, out, wrong_w):
    first, second, result = patterns
    mine = declared(with_attributes, x=tensor(first, FLOATS), w=tensor(second, like="x"), out=tensor(result, like="x"))
    given = {"x": spec(*x), "w": spec(*w), "dim": -2}
    assert completed(mine, **given)["out"].shape == out
    assert validated(mine, **given).broken == ()
    assert validated(mine, **given | {"w": spec(*wrong_w)}).broken == ("w_shape",)
    assert validated(mine, **given | {"w": spec(*w, dtype=F16)}).broken == ("w_dtype",)
    assert validated(mine, **given | {"w": None}).broken == ("not_null",)
    assert validated(mine, **given, out={"shape": (*out, 2)}).broken == ("out_shape",)
    assert validated(mine, **given, out={"dtype": F16}).broken == ("out_dtype",)


@pytest.mark.parametrize(
    ("pattern", "good", "bad", "rule"),
    [
        ("n n", (3, 3), (3, 4), "x_shape"),
        ("+axes", (3,), (), "x_shape"),
        ("*rows 2*n", (3, 4), (3, 5), "x_shape"),
        ("*outer n@dim *inner", (3, 4), (3,), "dim_range"),
    ],
)
def test_one_shape_alone_gives_a_rule_with_its_status(pattern, good, bad, rule):
    mine = declared(with_attributes, x=tensor(pattern, FLOATS, wrong_shape=declare.TILING))
    assert validated(mine, x=spec(*good), dim=1).broken == ()
    found = validated(mine, x=spec(*bad), dim=1)
    assert (found.broken, found.statuses) == ((rule,), (561002,))


def test_symbols_optional_inputs_and_dtypes_become_factors():
    mine = declared(
        lambda alpha=0.5: None,
        x=tensor("m k", FLOATS),
        w=tensor("k n", like="x"),
        bias=tensor("n", (F32, F16), optional=True),
    )
    assert factors_of(mine) == ["dtype", "shape", "rank", "alpha", "n", "bias", "bias_dtype", "range"]
    base = {"dtype": F16, "shape": (2, 3)}
    assert mine.operator.build(**base) == {"x": spec(2, 3, dtype=F16), "w": spec(3, 4, dtype=F16), "alpha": 0.5}
    call = mine.operator.build(**base, n=7, bias=True, bias_dtype=F16)
    assert (call["w"].shape, call["bias"]) == ((3, 7), spec(7, dtype=F16))


def test_a_second_run_of_axes_is_counted_by_a_factor():
    mine = declared(x=tensor("*rows +axes", FLOATS), w=tensor("+axes", like="x"))
    shapes = [mine.operator.build(dtype=F32, shape=(2, 3, 4), axes=axes)["w"].shape for axes in (1, 2)]
    assert shapes == [(4,), (3, 4)]


def test_own_factors_decide_arguments_and_can_name_usual_ones():
    mine = declared(lambda count=1: None, x=tensor("m k", FLOATS), w=tensor("k n", like="x"))

    @mine.factors
    def _(shape, n: declare.Count = 2, every_row: declare.Flag = False):
        return {"count": shape[0]} if every_row else {}

    calls = [mine.operator.build(dtype=F32, shape=(5, 3), **more) for more in ({}, {"every_row": True, "n": 9})]
    assert [(call["count"], call["w"].shape) for call in calls] == [(1, (3, 2)), (5, (3, 9))]


def test_the_older_socs_have_no_bfloat16():
    x = spec(2, dtype=dtypes.BFLOAT16)
    assert [validated(declared(x=ANY), soc, x=x).broken for soc in (socs.ASCEND910B, socs.ASCEND910)] == [
        (),
        ("dtype",),
    ]


@pytest.mark.parametrize(
    ("rule", "name", "good", "bad"),
    [
        (declare.dtype_in("w", [F16, F32]), "w_dtype", spec(dtype=F16), spec(dtype=I32)),
        (declare.same_dtype("w", "x"), "w_dtype", spec(), spec(dtype=F16)),
        (declare.dtype_supported("w", {socs.ASCEND950: [I32]}), "w_dtype", spec(dtype=I32), spec()),
        (declare.format_in(["x", "w"], declare.LIKE_ND), "format", spec(format="NCHW"), spec(format="HWCN")),
        (declare.no_private_format(["x", "w"]), "format", spec(format="HWCN"), spec(format="FRACTAL_NZ")),
        (declare.same_format(["x", "w"]), "same_format", spec(), spec(format="NCHW")),
        (declare.rank_at_most(["x", "w"]), "max_rank", spec(*[1] * 8), spec(*[1] * 9)),
        (declare.rank_at_least(["x", "w"], 2), "min_rank", spec(1, 1), spec(1)),
        (declare.rank_in("w", (1, 3)), "w_rank", spec(1, 1, 1), spec(1, 1)),
        (declare.same_rank("w", "x"), "same_rank", spec(5, 5), spec(6)),
        (declare.same_shape("w", "x"), "w_shape", spec(2, 3), spec(3, 2)),
        (declare.one_rank(["x", "w"], (1, 2)), "rank", spec(5, 5), spec(6)),
        (declare.dtype_supported("w", {socs.ASCEND950: [I32]}, or_like="x"), "w_dtype", spec(), spec(dtype=F16)),
        (declare.same_rank("w", "x").unless("w is empty", lambda w: not w.size), "same_rank", spec(0), spec(6)),
        (declare.not_empty("w"), "w_not_empty", spec(), spec(2, 0)),
    ],
)
def test_a_constraint_on_tensors_accepts_and_rejects(rule, name, good, bad):
    mine = declared(x=ANY, w=tensor(optional=True), rules=[rule])
    assert [validated(mine, x=spec(2, 3), w=w).broken for w in (good, None, bad)] == [(), (), (name,)]


@pytest.mark.parametrize(
    ("rules", "name", "good", "bad"),
    [
        ([declare.axis_in_range("a", "x")], "a_range", [-2, 1, (0, 1)], [-3, 2, (0, 2)]),
        ([declare.axis_in_range("a", "x"), declare.axes_distinct("a", "x")], "a_distinct", [(0, -1)], [(1, -1)]),
        ([declare.between("a", 0, 1)], "a_range", [0, 1, (0, 1)], [-1, 2, (0, 2), float("nan")]),
        ([declare.at_least("a", 1)], "a_range", [1, 2**62], [0]),
        ([declare.one_of("a", ("sum", "mean"))], "a_range", ["mean"], ["max"]),
        ([declare.count_in("a", (2,)), declare.each_positive("a")], "a_positive", [(1, 9)], [(1, 0)]),
        ([declare.count_in("a", (2,)), declare.none_negative("a")], "a_not_negative", [(0, 9)], [(1, -1)]),
        ([declare.shape_is("x", "a")], "x_shape", [(2, 3)], [(3, 2), (6,)]),
        ([declare.count_in("a", (0, 2))], "a_count", [(), (7, 7)], [(7,)]),
    ],
)
def test_a_constraint_on_an_attribute_accepts_and_rejects(rules, name, good, bad):
    mine = declared(lambda a=0: None, x=ANY, rules=rules)
    found = [validated(mine, x=spec(2, 3), a=value).broken for value in (*good, *bad)]
    assert found == [()] * len(good) + [(name,)] * len(bad)


def test_a_rule_takes_the_place_of_the_one_with_its_name():
    mine = declared(x=ANY, rules=[declare.loose_shape("out")])
    assert [validated(mine, x=spec(1), out={"shape": shape}).broken for shape in ((1, 1), (2,))] == [(), ("out_shape",)]


def test_a_rule_waits_for_those_it_needs_and_holds_on_its_socs():
    @declare.rule("the axis is even", declare.UNCHECKED, needs=["dim_range"], socs=[socs.ASCEND950])
    def even(x, dim):
        return x.shape[dim] % 2 == 0

    mine = declared(with_attributes, x=tensor("*outer n@dim *inner", FLOATS), rules=[even])
    assert [validated(mine, x=spec(2, 3), dim=dim).broken for dim in (0, 1, 2)] == [(), ("even",), ("dim_range",)]
    assert validated(mine, x=spec(3)).unchecked == ("even",)
    assert validated(mine, socs.ASCEND910B, x=spec(3)).broken == ()


def test_a_prototype_from_a_header_finds_its_arguments():
    text = """ACLNN_API aclnnStatus aclnnMineGetWorkspaceSize(const aclTensor* self, const aclTensor *biasOptional,
        bool keepDim, aclTensor *out, uint64_t *workspaceSize, aclOpExecutor **executor);"""
    mine = declared(x=ANY, bias=like("x", optional=True), aclnn=declare.aclnn(text, {"self": "x"}, in_place=True))
    assert {api.name: [each.source for each in api.parameters] for api in mine.operator.apis} == {
        "aclnnMine": ["x", "bias", "keep_dim", "out"],
        "aclnnInplaceMine": ["x", "bias", "keep_dim"],
    }
    chosen = [validated(mine, x=spec(2), keep_dim=True, **more).api for more in ({}, {"in_place": True})]
    assert chosen == ["aclnnMine", "aclnnInplaceMine"]


def test_a_parameter_that_ends_in_ref_holds_the_output():
    [api] = declared(x=ANY, aclnn="aclnnMine(aclTensor *xRef)").operator.apis
    assert api.overwritten == {"x": "out"}


SOURCE = """from opgold.declare import FLOATS, NameMap, aclnn, at_least, like, operator, tensor, within

@operator(
    aclnn="aclnnMine(aclTensor *x, aclTensor *w, double scale, int64_t dim, aclTensor *out)",
    graph=NameMap("mine_v2", {"a": "x", "b": "w", "axis": "dim"}, {"factor": "scale"}, fixed={"mode": 0}),
    inputs={"x": tensor("*rows n", FLOATS), "w": tensor("n", like="x")},
    outputs={"out": like("x")},
    rules=[at_least("scale", 0)],
    defaults={"dim": 0},
)
def mine(x, w, scale=1.0):
    return within(x.wide() * w.wide() * scale, 1e-3)
"""


def test_a_name_map_exports_a_row_and_imports_it_again(tmp_path, opgold):
    (tmp_path / "mine.py").write_text(SOURCE)
    (tmp_path / "mine.yaml").write_text("op: mine\nbase: {dtype: float16, shape: [2, 3], scale: 2.5, dim: -1}")
    assert opgold("export", "--ops", tmp_path, "--op", "mine", "--out", tmp_path / "ttk").returncode == 0
    tables = {path: list(csv.DictReader(path.read_text().splitlines())) for path in (tmp_path / "ttk").glob("*.csv")}
    [(table, row)] = [(path, rows[0]) for path, rows in tables.items() if rows[0].get("op_name") == "mine_v2"]
    assert "'factor': 2.5" in row["attributes"]
    assert opgold("import", table, "--ops", tmp_path, "--out", tmp_path / "back.yaml").returncode == 0
    [case] = yaml.safe_load((tmp_path / "back.yaml").read_text())["cases"].values()
    assert (case["x"]["shape"], case["w"]["shape"], case["scale"], case["dim"]) == ([2, 3], [3], 2.5, -1)
    table.write_text(table.read_text().replace("'factor'", "'mode': 1, 'factor'"))
    ended = opgold("list", table, "--ops", tmp_path)
    assert "it takes no mode of 1" in ended.stdout + ended.stderr


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("aclnnMine(", "Mine(", "is not a prototype such as"),
        ("double scale", "size_t scale", "'size_t scale' needs .* one of the types"),
        ("double scale", "double", "needs a name of its own"),
        ("aclTensor *w", "aclTensor *weight", "weight is none of x, w, out; say which it is in `names`"),
        ('aclnn="', 'aclnn=aclnn("aclnnA(aclTensor *x)", {"self": "x"}), summary="', "has no parameter 'self'"),
        ('"*rows n"', '"... n"', r"mine.py:6: .* has '\.\.\.'; write n, 3"),
        ('"*rows n"', '"*rows n@axis"', "x names 'axis', which is none of"),
        (", FLOATS)", ")", "a first input with its dtypes"),
        ('like="x"', 'like="x", optinal=True', "w has the option 'optinal'; an input takes .*optional"),
        ('like("x")', 'like("y")', "out names 'y', which is none of"),
        ('like("x")', 'tensor("*rows m", like="x")', "has 'm', which no input and no attribute gives"),
        ('like("x")', 'tensor("*rows", FLOATS)', "out needs one dtype"),
        ('like("x")', 'tensor(like="x")', "out needs a shape"),
        ('like("x")', 'tensor(lambda y: y.shape, like="x")', "the shape of out takes 'y'"),
        ('"scale", 0)', '"scale", 0).but(needs=["rank"])', "needs the rule 'rank', which is none of"),
        ('"b": "w"', '"b": "q"', "mine_v2 names 'q', which is neither an input nor an attribute"),
        ('{"dim": 0}', '{"axis": 0}', "defaults has 'axis', which is none of"),
        ("    defaults=", '    no_factors=["size"],\n    defaults=', "no_factors has 'size'"),
        ("    defaults=", '    statuses={"rank": None},\n    defaults=', "statuses has 'rank', which is none of"),
        ("mine(x, w, ", "mine(x, weight, ", "weight is not an input"),
        ("def mine", "def other", "with the name 'mine'"),
        ("1e-3)\n", "1e-3)\n@mine.factors\ndef _(k=1): ...", "the factor k needs an annotation"),
    ],
)
def test_a_slip_is_named_with_its_file(tmp_path, opgold, old, new, cause):
    (tmp_path / "mine.py").write_text(SOURCE.replace(old, new))
    ended = opgold("ops", "mine", "--ops", tmp_path)
    assert (ended.returncode, "mine.py" in ended.stderr) == (2, True)
    assert re.search(cause, ended.stderr), ended.stderr


def test_an_operator_without_a_prototype_has_none_on_its_page(tmp_path, opgold):
    pages = []
    for source in (SOURCE, re.sub(r"    aclnn=.*\n", "", SOURCE).replace("scale=1.0", "scale=1.0, dim=0")):
        (tmp_path / "mine.py").write_text(source)
        pages.append(opgold("ops", "mine", "--ops", tmp_path).stdout)
    assert [("```c" in page, "## Rules" in page) for page in pages] == [(True, True), (False, True)]


def test_a_pointer_without_an_argument_is_always_null():
    nulls = {"maskOptional": None, "sizes": None}
    prototype = declare.aclnn(
        "aclnnMine(aclTensor *x, aclTensor *maskOptional, aclIntArray *sizes, aclTensor *out)", nulls
    )
    operator = declared(x=ANY, aclnn=prototype).operator
    assert (list(operator.problems()), operator.attributes) == ([], ())
    assert given_by(operator, operator.apis[0], {"x": spec(3), **nulls}) == {"x": spec(3)}
    with pytest.raises(declare.NotCoveredError, match="it passes null for sizes"):
        given_by(operator, operator.apis[0], {"x": spec(3), "sizes": (1,)})
