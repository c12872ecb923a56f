"""Each quick way gives what the plain one does."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from opgold.golden.compare import chunks
from opgold.golden.compare import judge as judging
from opgold.golden.compare.judge import judge
from opgold.golden.compare.policies.plain import Summariser
from opgold.golden.data.random_inputs import CHUNK, generate_tensor
from opgold.golden.data.uniform_floats import UniformFloats
from opgold.golden.expected import Expected
from opgold.golden.numerics.results import UNDEFINED, within
from opgold.golden.spec.tolerances import Budget
from opgold.golden.tensor.dtypes import BFLOAT16, FLOAT16, FLOAT32, INT8
from opgold.golden.tensor.fills import Uniform
from opgold.golden.tensor.narrowing import narrow
from opgold.golden.tensor.tensors import Tensor, TensorSpec
from opgold.system import threads

BUDGETS = [Budget(), Budget(), Budget(ulp=2.5), Budget(rtol=1e-3, atol=1e-6)]


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16])
def test_narrowing_rounds_once_at_and_beside_every_tie(dtype):
    exact = dtype.widen(np.arange(2**16, dtype=np.uint16).view(dtype.storage))
    exact = np.sort(exact[np.isfinite(exact)])
    ties = (exact[:-1] + exact[1:]) / 2
    values = np.concatenate([exact, *(ties * (1 + step) for step in (0, 2.0**-50, -(2.0**-50), 2.0**-22, -(2.0**-22)))])
    found = np.empty(values.size, dtype.storage)
    narrow(dtype, values.astype(np.float32), values.__getitem__, found, np.empty(values.size, np.float32))
    assert found.tobytes() == dtype.round(values).tobytes()


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16])
def test_the_default_range_is_rounded_once_at_and_beside_every_tie(dtype):
    exact = dtype.widen(np.arange(2**16, dtype=np.uint16).view(dtype.storage))
    exact = np.sort(exact[np.abs(np.nan_to_num(exact, nan=2)) <= 1])
    ties = np.floor((exact[:-1] + exact[1:]) * 2.0**30 + 2.0**31)
    words = np.add.outer(ties, [-129, -64, -33, -2, -1, 0, 1, 2, 32, 63, 128]).ravel().clip(0, 2**32 - 1)
    found = np.empty(words.size, dtype.storage)
    UniformFloats(dtype, Uniform(-1, 1), words.size).fill([words.astype(np.uint32)], found)
    assert found.tobytes() == dtype.round((words + 0.5) * 2.0**-31 - 1).tobytes()


def test_drawn_bytes_do_not_depend_on_the_threads(monkeypatch):
    found = set()
    for cores in (1, 3):
        monkeypatch.setattr(threads, "cores", lambda cores=cores: cores)
        found.add(
            generate_tensor(TensorSpec(FLOAT16, (25 * CHUNK + 7,), Uniform(-1, 3)), 0, "op/case", "x").data.tobytes()
        )
    assert len(found) == 1


def awkward_pair(random, dtype, count):
    """With zeros, subnormals, the largest values, errors of every size, and now and then what is not plain."""
    wanted = random.uniform(-1, 1, count) * 10.0 ** random.choice([0, 0, 2, -5, -8, -42], count)
    wanted[random.random(count) < random.choice([0, 0.1])] = 0
    wanted[random.random(count) < random.choice([0, 0, 0.02])] = random.choice([dtype.bounds[1], np.inf, np.nan, 1e39])
    sums = within(wanted, np.abs(wanted) * random.choice([0, 1e-7, 1e-2]) + random.choice([0, 0, 1e-9]))
    sums = sums.flagged(random.random(count) < random.choice([0, 0, 0.01]), UNDEFINED)
    golden = dtype.round(wanted)
    steps = random.choice(random.choice([1, 2, 2, 3, 20, 600]), count) * (
        random.random(count) < random.choice([0.05, 1])
    )
    steps *= (wanted != 0) | (random.random() < 0.3)
    bits = golden.view(f"u{dtype.bits // 8}")
    actual = (bits + steps).astype(bits.dtype).view(dtype.storage)
    return Tensor(dtype, actual), Expected(Tensor(dtype, golden), sums if random.random() < 0.6 else None)


@pytest.mark.parametrize("dtype", [FLOAT16, BFLOAT16, FLOAT32])
def test_plain_stretches_get_the_verdict_of_the_general_way(dtype, monkeypatch):
    random, summary, taken, outcomes = np.random.default_rng(7), Summariser.summary, [], set()

    def watched(self, chunk):
        taken.append(summary(self, chunk))
        return taken[-1]

    monkeypatch.setattr(chunks, "CHUNK", 16)
    monkeypatch.setattr(chunks, "_SUMMARISED_AT_ONCE", 1)
    monkeypatch.setattr(Summariser, "summary", watched)
    for turn in range(150):
        actual, expected = awkward_pair(random, dtype, 300 if turn < 5 else 40)
        quick = judge(actual, expected, BUDGETS[turn % 4])
        with monkeypatch.context() as patch:
            patch.setattr(judging, "may_be_plain", lambda expected: False)
            general = judge(actual, expected, BUDGETS[turn % 4])
        assert quick.errors.rmse == pytest.approx(general.errors.rmse, rel=1e-12, abs=0)
        quick = replace(quick, errors=replace(quick.errors, rmse=general.errors.rmse))
        np.testing.assert_equal(asdict(quick), asdict(general))
        outcomes.add((quick.passed, quick.passes_cann))
    assert len(outcomes) >= 3
    assert 0.5 < sum(map(bool, taken)) / len(taken) < 1


@pytest.mark.parametrize("place", [0, 2**20 - 1, 2**20, 9 * 2**20 + 5, 2**25, 2**25 + 2])
def test_one_wrong_byte_is_found_in_any_block_of_any_thread(place):
    golden = np.zeros(2**25 + 3, np.int8)
    actual = golden.copy()
    actual[place] = 1
    verdict = judge(Tensor(INT8, actual), Expected(Tensor(INT8, golden)), None)
    assert (verdict.bad, verdict.worst.index, sum(verdict.errors.ulp_histogram)) == (1, (place,), golden.size)
