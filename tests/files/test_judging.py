import numpy as np
import pytest

from opgold import run_cases
from opgold.golden.compare.judge import judge
from opgold.golden.compare.power import powers_of
from opgold.golden.data.independence import looks_independent
from opgold.golden.expected import generate, generate_inputs
from opgold.golden.spec.tolerances import Tolerances
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT32
from opgold.golden.tensor.tensors import Tensor
from tests.helpers import shaped

SHAPE = (48, 4096)
NORMAL = np.random.default_rng(1).standard_normal(SHAPE)
CORRELATED = {
    "constant": np.full(SHAPE, 0.1),
    "one sign": 1 + NORMAL / 100,
    "sorted": np.sort(NORMAL),
    "walk": NORMAL.cumsum(1),
    "channels": NORMAL[:, :1] + NORMAL / 50,
    "equal rows": np.broadcast_to(NORMAL[0], SHAPE),
    "alternating": (1 + np.abs(NORMAL)) * np.resize([1, -1], SHAPE),
}
REAL = {**CORRELATED, "relu": np.maximum(NORMAL, 0), "outliers": np.where(np.abs(NORMAL) > 3.3, 2000, 1) * NORMAL}


def in_lanes(x, lanes):
    return np.add.accumulate(x.reshape(len(x), -1, lanes), axis=1)[:, -1].sum(1)


def passes(case, actual):
    [expected] = generate(case).expected.values()
    return judge(Tensor(FLOAT32, actual), expected, Tolerances().budget(FLOAT32)).passed


@pytest.mark.parametrize("data", [{}, {"range": [0, 1]}, {"normal": [0, 3]}])
def test_a_slightly_wrong_sum_fails_on_the_same_bytes_generated_and_from_a_file(case_of, tmp_path, data):
    generated = case_of("sum", self=shaped("float32", *SHAPE, **data), dim=[1])
    np.save(tmp_path / "x.npy", x := generate_inputs(generated)["self"].data)
    read = case_of("sum", self={"file": "x.npy"}, dim=[1])
    assert powers_of(read, generate(read).expected) == powers_of(generated, generate(generated).expected)
    assert read.record == generated.record
    for case in (generated, read):
        assert passes(case, in_lanes(x, 1))
        assert not passes(case, x.sum(1) * np.float32(1.0002))
        assert not passes(case, x[:, :-1].sum(1))


@pytest.mark.parametrize("kind", REAL)
def test_on_real_looking_data_correct_sums_pass_and_wrong_ones_fail(case_of, tmp_path, kind):
    np.save(tmp_path / "x.npy", x := REAL[kind].astype(np.float32))
    np.save(tmp_path / "w.npy", np.abs(x).T)
    case = case_of("sum", self={"file": "x.npy"}, dim=[1])
    assert all(passes(case, in_lanes(x, lanes)) for lanes in (1, 2, 64))
    assert not passes(case, x[:, :-17].sum(1))
    others = [
        case_of("matmul", self={"file": "x.npy"}, mat2={"file": "w.npy"}),
        case_of("softmax", self={"file": "x.npy"}, dim=1),
        case_of("rms_norm", x={"file": "x.npy"}, gamma=shaped("float32", SHAPE[1])),
    ]
    assert list(run_cases(others)["outcome"]) == ["pass"] * 3


@pytest.mark.parametrize("dtype", [FLOAT32, BFLOAT16])
def test_independence_is_measured(dtype):
    for x in (NORMAL, NORMAL.T, NORMAL[0, :200], np.abs(NORMAL), NORMAL.reshape(6, 8, 64, 64)):
        assert looks_independent(dtype, dtype.round(x))
    for kind, x in CORRELATED.items():
        assert not looks_independent(dtype, dtype.round(x)), kind
        assert not looks_independent(dtype, dtype.round(x).T), kind
