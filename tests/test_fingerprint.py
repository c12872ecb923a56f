"""A golden depends on exactly the code that its operator imports."""

import pytest

from tests.helpers import CATALOGUE, ROOT

OPERATOR = """
from opgold import declare
{imports}

@declare.operator(inputs={{"x": declare.tensor(dtypes=declare.FLOATS)}}, outputs={{"out": declare.like("x")}})
def scaled(x):
    {inside}
    return declare.within({factor} * x.wide(), 1e-6)
"""


@pytest.mark.parametrize(
    ("imports", "inside", "factor"),
    [
        ("from .common.maths import FACTOR", "", "FACTOR"),
        ("from .common import maths", "", "maths.FACTOR"),
        ("from . import common", "", "common.FACTOR"),
        ("", "from .common.maths import FACTOR", "FACTOR"),
        ("import importlib", "", "importlib.import_module('.common.maths', __package__).FACTOR"),
    ],
)
def test_an_edit_in_a_sub_package_makes_goldens_stale(tmp_path, opgold, imports, inside, factor):
    files = {
        "scaled.py": OPERATOR.format(imports=imports, inside=inside, factor=factor),
        "scaled.yaml": "op: scaled\nbase: {dtype: float32, shape: [4]}",
        "common/__init__.py": "from .maths import FACTOR",
        "common/maths.py": "FACTOR = 2",
        "common/unused.py": "",
    }
    (tmp_path / "ops/common").mkdir(parents=True)
    for name, text in files.items():
        (tmp_path / "ops" / name).write_text(text)

    def gen():
        said = opgold("gen", "--ops", tmp_path / "ops", "--op", "scaled", "--out", tmp_path / "out", "-j", 1).stdout
        return "stale" in said, (tmp_path / "out/scaled/base/out.bin").read_bytes()

    _, first = gen()
    if "importlib" not in imports:  # it could import any file
        (tmp_path / "ops/common/unused.py").write_text("# edited")
    assert gen() == (False, first)
    (tmp_path / "ops/common/maths.py").write_text("FACTOR = 3.0")
    is_stale, second = gen()
    assert is_stale
    assert second != first


def code_of(op):
    return {file.relative_to(ROOT.resolve()).as_posix() for file in CATALOGUE.source_of(op).code_files}


@pytest.mark.parametrize("op", CATALOGUE.names)
def test_an_operator_depends_on_no_other_family_and_no_other_operator(op):
    path = CATALOGUE.source_of(op).path
    own = [file.split("/")[2:] for file in code_of(op) if file.startswith("golden/ops/")]
    assert {family for family, _ in own} == {path.parent.name}
    assert [name for _, name in own if not name.startswith("_")] == [path.name]


def test_it_depends_on_the_shared_code_in_any_folder():
    shared = {"golden/data/random_inputs.py", "golden/tensor/number_types.py", "golden/numerics/bounded/summation.py"}
    assert code_of("softmax") >= {*shared, "golden/ops/normalization/_tensors.py"}
    assert "golden/ops/products/_arithmetic.py" in code_of("bmm") - code_of("softmax")
    assert not [file for file in code_of("softmax") if file.startswith(("runners", "reports", "cases"))]
