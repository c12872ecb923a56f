"""-k: plain texts, and expressions as pytest has them."""

import itertools

import pytest
from _pytest.mark.expression import Expression

from opgold.cases.loader.keywords import matcher_of
from opgold.system.errors import InputError
from tests.helpers import load, spawn

NAMES = ("band", "floor", "knot", "Upper", "x(1)", "x1", "a=b,c", "形状")
SUITE = "op: exp\ncases:\n" + "".join(f"  '{name}': {{self: {{dtype: float32, shape: [2]}}}}\n" for name in NAMES)


@pytest.mark.parametrize(
    ("keyword", "names"),
    [
        ("and", ["band"]),
        ("or", ["floor"]),
        ("not", ["knot"]),
        ("Upper", ["Upper"]),
        ("(1)", ["x(1)"]),
        ("x(", ["x(1)"]),
        ("=b,", ["a=b,c"]),
        ("形状 or a=b,c", ["a=b,c", "形状"]),
        ("upper or band", ["band"]),
        ("/x and not x1", ["x(1)"]),
        ("(band)or(knot)", ["band", "knot"]),
        (" band ", ["band"]),
    ],
)
def test_what_is_selected(keyword, names):
    assert [case.name for case in load(SUITE, keyword=keyword)] == names


def test_each_short_expression_means_what_it_does_to_pytest():
    ids = ["-", "x", "y", "xy"]
    words = ("x", "y", "and", "or", "not", "(", ")")
    for text in (" ".join(each) for length in range(2, 6) for each in itertools.product(words, repeat=length)):
        try:
            theirs = Expression.compile(text)
        except Exception:  # its class depends on the version
            with pytest.raises(InputError, match="expected"):
                matcher_of(text)
        else:
            assert list(map(matcher_of(text), ids)) == [theirs.evaluate(each.__contains__) for each in ids], text


@pytest.mark.parametrize(
    ("keyword", "message"),
    [
        ("exp and", "expected a part of an id at the end"),
        ("exp base", "expected `and` or `or` at column 5, not 'base'"),
        ("(exp or base", "or `)` at the end"),
        ("not " * 500 + "exp", "nested more than"),
    ],
    ids=range(4),
)
def test_a_malformed_expression_is_named(keyword, message):
    done = spawn("list", "--op", "exp", "-k", keyword)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
